// A move changes some numbers in a region, and none of its structure. Comparing its HTML as text
// finds them, so that only they are parsed. Any other change is left to `morph`.

// The templates escape every other < and >.
const PIECES = /<[^>]*>|[^<]+/g;

const isEndTag = (piece) => piece.startsWith("</");
const nameIn = (piece) => (piece[0] === "<" ? piece.match(/^<([^\s>]*)/)[1] : "#text");

class Region {
  show(element, html) {
    if (!element || (element === this.element && html === this.html)) return;
    const pieces = html.match(PIECES) ?? [];
    if (element !== this.element || !this.patch(pieces)) {
      morph(element, html);
      this.nodes = nodesFor(pieces, element);
    }
    Object.assign(this, { element, html, pieces });
  }

  // Returns false, having changed nothing, if the structure differs.
  patch(pieces) {
    if (!this.nodes || pieces.length !== this.pieces.length) return false;
    const changed = [...pieces.keys()].filter((at) => pieces[at] !== this.pieces[at]);
    if (changed.some((at) => nameIn(pieces[at]) !== nameIn(this.pieces[at]) || isEndTag(pieces[at]))) return false;
    const parsed = parseApart(changed.map((at) => pieces[at]));
    const pairs = changed.map((at, place) => [this.nodes[at], parsed[place]]);
    if (pairs.some(([node, wanted]) => keepOf(node) !== keepOf(wanted))) return false;
    for (const [node, wanted] of pairs) {
      if (node.nodeType === Node.TEXT_NODE) node.data = wanted.textContent;
      else morphAttributes(node, wanted);
    }
    return true;
  }
}

// An element for each piece, with its text or its attributes. In SVG, viewBox keeps its capital.
function parseApart(pieces) {
  const elements = pieces.map((piece) => (piece[0] === "<" ? piece.replace(/^<[^\s>]*/, "<g") : `<g>${piece}`));
  return [...parse(`<svg>${elements.join("</g>")}`).firstChild.children];
}

// The node that each piece became; or null if the parser added or dropped any, as it may a tbody.
function nodesFor(pieces, element) {
  const inOrder = (parent) => [...parent.childNodes].flatMap((node) => (keepOf(node) ? [node] : [node, ...inOrder(node)]));
  const waiting = inOrder(element).reverse();
  const nodes = pieces.map((piece) => (isEndTag(piece) ? null : waiting.pop()));
  const agree = pieces.every((piece, at) => isEndTag(piece) || nodes[at]?.nodeName.toLowerCase() === nameIn(piece));
  return agree && !waiting.length ? nodes : null;
}
