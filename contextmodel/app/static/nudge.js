// Plotly takes 10 ms or more to redraw a figure. In a drag only points, colours and numbers
// change, and setting those on what plotly has drawn takes a tenth of a millisecond.

// All of a figure that `nudge` cannot change. Which points are undefined is part of it.
function shapeOf({ data, layout }) {
  const gaps = (values) => values?.map((value) => value === null);
  const traces = data.map((trace) => {
    if (trace.type === "bar") return { ...trace, marker: { ...trace.marker, color: null } };
    if (trace.mode === "text") return { ...trace, text: null, textfont: trace.textfont.size };
    if (trace.mode === "markers") return { ...trace, x: gaps(trace.x) };
    return trace;
  });
  return JSON.stringify([traces, layout]);
}

// Returns false, having changed nothing, if the drawing is not laid out as expected.
function nudge(place, { data }) {
  const groups = new Map([...place.querySelectorAll(".cartesianlayer .trace")].map((group) => [group.__data__[0].trace.index, group]));
  const changes = [];
  for (const [index, trace] of data.entries()) {
    const [selector, change] = NUDGES[trace.mode ?? trace.type] ?? [];
    if (!change) continue;
    const nodes = groups.get(index)?.querySelectorAll(selector);
    if (nodes?.length !== trace.x.length) return false;
    changes.push(() => change(nodes, trace, groups.get(index), place._fullLayout.xaxis));
  }
  for (const change of changes) change();
  place.data = data;
  return true;
}

const NUDGES = {
  bar: [".point > path", (cells, { marker }) => {
    cells.forEach((cell, at) => (cell.style.fill = colourAt(marker, marker.color[at])));
  }],
  text: [".textpoint > text", (labels, { text, textfont }) => {
    labels.forEach((label, at) => {
      if (label.textContent !== text[at]) {
        label.firstChild.data = text[at];
        label.setAttribute("data-unformatted", text[at]);
      }
      Object.assign(label.style, { fill: textfont.color[at], fontWeight: textfont.weight[at] });
    });
  }],
  markers: [".point", (points, { x }, group, axis) => {
    const pixel = (at) => Math.round(100 * axis.l2p(x[at])) / 100;
    points.forEach((point, at) => point.setAttribute("transform", point.getAttribute("transform").replace(/\([^,]+/, `(${pixel(at)}`)));
    for (const bar of group.querySelectorAll(".yerror")) {
      bar.setAttribute("d", bar.getAttribute("d").replace(/^M[^,]+/, `M${pixel(bar.parentNode.__data__.i)}`));
    }
  }],
};

function colourAt({ colorscale, cmin, cmax }, value) {
  const level = Math.min(1, Math.max(0, (value - cmin) / (cmax - cmin)));
  const upper = Math.max(1, colorscale.findIndex(([stop]) => stop >= level));
  const [[from, first], [to, second]] = colorscale.slice(upper - 1);
  const share = (level - from) / (to - from);
  const channel = (colour, at) => parseInt(colour.slice(at, at + 2), 16);
  return `rgb(${[1, 3, 5].map((at) => Math.round((1 - share) * channel(first, at) + share * channel(second, at)))})`;
}
