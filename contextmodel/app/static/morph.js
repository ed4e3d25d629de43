// Makes an element match new HTML, changing only what differs, so focus and scrolling survive.
// An element with data-keep owns its children for as long as that attribute stays the same.

function morph(element, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  morphChildren(element, template.content);
}

function morphChildren(parent, wantedParent) {
  let node = parent.firstChild;
  for (const wanted of [...wantedParent.childNodes]) {
    if (!node) {
      parent.append(wanted);
    } else if (node.nodeName !== wanted.nodeName || node.dataset?.keep !== wanted.dataset?.keep) {
      node.replaceWith(wanted);
      node = wanted.nextSibling;
    } else {
      morphNode(node, wanted);
      node = node.nextSibling;
    }
  }
  while (node) {
    const extra = node;
    node = node.nextSibling;
    extra.remove();
  }
}

function morphNode(node, wanted) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.data !== wanted.data) node.data = wanted.data;
    return;
  }
  const kept = "keep" in node.dataset;
  if (!kept && !node.matches("input, select, textarea") && !node.firstElementChild && node.isEqualNode(wanted)) return;
  for (const { name, value } of wanted.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  if (kept) return;
  for (const name of node.getAttributeNames()) {
    if (name !== "open" && !wanted.hasAttribute(name)) node.removeAttribute(name);
  }
  const { value, checked } = wanted;
  morphChildren(node, wanted);
  if (node.matches("input:not([type=file]), select, textarea") && !node.beingTyped) {
    if (node.value !== value) node.value = value;
    if (node.type === "checkbox") node.checked = checked;
  }
}
