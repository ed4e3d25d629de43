// Plotly takes 10 ms or more to redraw a figure. In a drag only points, colours and numbers
// change, and setting those on what plotly has drawn takes a tenth of a millisecond.

// All of a figure that `nudge` cannot change. Which points are undefined is part of it.
function shapeOf({ data, layout }) {
  const gaps = (values) => values?.map((value) => value === null);
  const traces = data.map((trace) => {
    if (trace.meta === "moving") return { ...trace, x: gaps(trace.x), y: gaps(trace.y) };
    if (trace.type === "bar") return { ...trace, marker: { ...trace.marker, color: null } };
    if (trace.mode === "text") return { ...trace, text: null, textfont: trace.textfont.size };
    if (trace.type === "heatmap") return { ...trace, z: [trace.z.length, trace.z[0].length] };
    if (trace.mode === "markers" && trace.error_y) return { ...trace, x: gaps(trace.x) };
    if (trace.mode === "markers") return { ...trace, x: gaps(trace.x), y: gaps(trace.y), hovertext: null, customdata: null };
    return trace;
  });
  return JSON.stringify([traces, layout]);
}

// Returns false if the drawing is not as expected, as another version of plotly's may not be.
function nudge(place, figure) {
  try {
    return changeInPlace(place, figure);
  } catch {
    return false;
  }
}

function changeInPlace(place, { data }) {
  const [layer] = withClass(place, "cartesianlayer");
  const groups = new Map([...withClass(layer, "trace"), ...withClass(layer, "hm")].map((group) => [group.__data__[0].trace.index, group]));
  const changes = [];
  for (const [index, trace] of data.entries()) {
    const [find, change] = NUDGES[trace.meta === "moving" ? "line" : (trace.mode ?? trace.type)] ?? [];
    if (!change) continue;
    const nodes = find(groups.get(index));
    if (nodes.length !== (trace.z || trace.line ? 1 : trace.x.length)) return false;
    if (trace.z && !trace.zsmooth && !nodes[0].style.imageRendering) return false;
    changes.push(() => change(nodes, trace, groups.get(index), axesOf(trace, place._fullLayout), place.data[index]));
  }
  for (const change of changes) change();
  place.data = data;
  return true;
}

const axesOf = ({ xaxis = "x", yaxis = "y" }, layout) => ({ xaxis: layout[`xaxis${xaxis.slice(1)}`], yaxis: layout[`yaxis${yaxis.slice(1)}`] });

const pixel = (axis, value) => Math.round(100 * axis.l2p(value)) / 100;

const NUDGES = {
  line: [(group) => withClass(group, "js-line"), ([path], { x, y }, _, { xaxis, yaxis }) => {
    path.setAttribute("d", `M${x.map((value, at) => `${pixel(xaxis, value)},${pixel(yaxis, y[at])}`).join("L")}`);
  }],
  bar: [(group) => withClass(group, "point").map((cell) => cell.firstChild), (cells, { marker }) => {
    const colours = marker.color.map(colouring(marker.colorscale, marker.cmin, marker.cmax));
    cells.forEach((cell, at) => (cell.style.fill = `rgb(${colours[at]})`));
  }],
  text: [(group) => withTag(group, "text"), (labels, { text, textfont }, _, __, shown) => {
    labels.forEach((label, at) => {
      if (label.textContent !== text[at]) {
        label.firstChild.data = text[at];
        label.setAttribute("data-unformatted", text[at]);
      }
      if (textfont.color[at] !== shown.textfont.color[at]) label.style.fill = textfont.color[at];
      if (textfont.weight[at] !== shown.textfont.weight[at]) label.style.fontWeight = textfont.weight[at];
    });
  }],
  markers: [(group) => withClass(group, "point"), (points, { x, y }, group, { xaxis, yaxis }) => {
    points.forEach((point, at) => point.setAttribute("transform", `translate(${pixel(xaxis, x[at])},${pixel(yaxis, y[at])})`));
    for (const bar of withClass(group, "yerror")) {
      bar.setAttribute("d", bar.getAttribute("d").replace(/^M[^,]+/, `M${pixel(xaxis, x[bar.parentNode.__data__.i])}`));
    }
  }],
  // The image has one pixel for each cell.
  heatmap: [(group) => withTag(group, "image"), ([image], { z, colorscale, zmin, zmax, reversescale }, _, { yaxis }) => {
    const colour = reversescale ? colouring(colorscale, zmax, zmin) : colouring(colorscale, zmin, zmax);
    const cells = (yaxis.range[0] < yaxis.range[1] ? [...z].reverse() : z).flat();
    const pixels = new ImageData(z[0].length, z.length);
    cells.forEach((value, at) => value === null || pixels.data.set([...colour(value), 255], 4 * at));
    const canvas = Object.assign(document.createElement("canvas"), { width: pixels.width, height: pixels.height });
    canvas.getContext("2d", { willReadFrequently: true }).putImageData(pixels, 0, 0);
    image.setAttributeNS("http://www.w3.org/1999/xlink", "href", canvas.toDataURL());
  }],
};

// From a value to its red, green and blue.
function colouring(scale, low, high) {
  const stops = scale.map(([stop, colour]) => [stop, [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16))]);
  return (value) => {
    const level = Math.min(1, Math.max(0, (value - low) / (high - low)));
    const upper = Math.max(1, stops.findIndex(([stop]) => stop >= level));
    const [from, first] = stops[upper - 1];
    const [to, second] = stops[upper];
    const share = (level - from) / (to - from);
    return first.map((channel, at) => Math.round((1 - share) * channel + share * second[at]));
  };
}
