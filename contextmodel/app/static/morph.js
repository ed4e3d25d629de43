// Makes an element match new HTML, changing only what differs, so focus and scrolling survive.
// An element with data-keep owns its children for as long as that attribute stays the same.

const parse = (html) => Object.assign(document.createElement("template"), { innerHTML: html }).content;

const morph = (element, html) => morphChildren(element, parse(html));

// For whatever runs in each frame. The browser remembers what it found by a class or a tag, whereas
// a selector searches the whole page again.
const withClass = (parent, name) => [...parent.getElementsByClassName(name)];
const withTag = (parent, name) => [...parent.getElementsByTagName(name)];

const keepOf = (node) => node.getAttribute?.("data-keep") ?? null;

function morphChildren(parent, wantedParent) {
  let node = parent.firstChild;
  for (let wanted = wantedParent.firstChild, next; wanted; wanted = next) {
    next = wanted.nextSibling;
    const current = node;
    node = node?.nextSibling;
    if (!current) parent.append(wanted);
    else if (current.isEqualNode(wanted)) continue;
    else if (current.nodeName !== wanted.nodeName || keepOf(current) !== keepOf(wanted)) current.replaceWith(wanted);
    else if (current.nodeType === Node.ELEMENT_NODE) morphElement(current, wanted);
    else current.data = wanted.data;
  }
  while (node) {
    const extra = node;
    node = node.nextSibling;
    extra.remove();
  }
}

function morphElement(element, wanted) {
  morphAttributes(element, wanted);
  if (!keepOf(element)) morphChildren(element, wanted);
}

function morphAttributes(element, wanted) {
  for (const name of wanted.getAttributeNames()) {
    const value = wanted.getAttribute(name);
    if (element.getAttribute(name) !== value) element.setAttribute(name, value);
  }
  if (keepOf(element)) return;
  // These are not the HTML's to take away: a menu is opened by hand, and a slider's value comes apart.
  const own = element.hasAttribute("data-parameter") ? "value" : "open";
  for (const name of element.getAttributeNames()) {
    if (name !== own && !wanted.hasAttribute(name)) element.removeAttribute(name);
  }
}
