// Draws the plotly figure in each element's data-figure. Python decides all that is in it.

const PLOT_CONFIG = { displayModeBar: false, doubleClick: false, typesetMath: false };

// The dashboard's page loads plotly.js itself. Elsewhere the kernel sends it, once per page.
function loadPlotly(send) {
  window.contextmodelPlotly ??= {};
  const shared = window.contextmodelPlotly;
  shared.ready ??= new Promise((resolve) => (shared.resolve = resolve));
  if (!shared.provided) send("plotly");
  return shared.ready;
}

async function receivePlotly(gzipped) {
  const shared = window.contextmodelPlotly;
  if (shared.provided) return;
  shared.provided = true;
  const source = new Blob([gzipped]).stream().pipeThrough(new DecompressionStream("gzip"));
  const parts = ["const exports = {}, module = { exports }, define = undefined;", await new Response(source).blob(), "\nexport default module.exports;"];
  const address = URL.createObjectURL(new Blob(parts, { type: "text/javascript" }));
  shared.resolve((await import(address)).default);
  URL.revokeObjectURL(address);
}

class Figures {
  constructor(root, send, Plotly) {
    Object.assign(this, { root, send, Plotly, drawn: new Map() });
    this.sizes = new ResizeObserver((entries) => {
      for (const { target } of entries) {
        const last = this.drawn.get(target);
        if (last) this.drawOne(target, { ...last, width: target.clientWidth, height: target.clientHeight });
      }
    });
  }

  draw(dark, pictures) {
    this.pictures = pictures;
    for (const place of this.drawn.keys()) {
      if (!this.root.contains(place)) this.forget(place);
    }
    for (const { firstElementChild: place } of withClass(this.root, "cm-figure")) {
      let last = this.drawn.get(place);
      if (!last) {
        last = { width: place.clientWidth, height: place.clientHeight };
        this.sizes.observe(place);
      }
      this.drawOne(place, { ...last, json: place.dataset.figure, dark });
    }
  }

  drawOne(place, wanted) {
    const last = this.drawn.get(place);
    this.drawn.set(place, wanted);
    const { json, dark, width, height } = wanted;
    const sameFrame = last && last.dark === dark && last.width === width && last.height === height;
    if (!width || !height || (sameFrame && last.json === json)) return;
    try {
      delete place.parentElement.dataset.failed;
      this.redraw(place, wanted, sameFrame && last);
    } catch (error) {
      wanted.shape = null;
      place.parentElement.dataset.failed = `This could not be drawn. ${error}`;
    }
  }

  redraw(place, wanted, last) {
    const { json, dark } = wanted;
    const figure = JSON.parse(dark ? json.replace(/#[0-9a-f]{6}/g, (colour) => DARK[colour] ?? colour) : json);
    const shape = shapeOf(figure);
    Object.assign(wanted, { figure, shape, nudged: last && last.shape === shape && nudge(place, figure) });
    if (!wanted.nudged) this.plot(place);
  }

  plot(place) {
    const drawn = this.drawn.get(place);
    const first = !place.listening;
    drawn.nudged = false;
    this.Plotly.react(place, drawn.figure.data, { ...this.pictured(drawn.figure.layout), width: drawn.width, height: drawn.height }, PLOT_CONFIG);
    if (!first) return;
    place.listening = true;
    place.on("plotly_click", ({ points }) => this.clicked(place, points[0]));
    place.on("plotly_hover", ({ points, event }) => this.hovered(place, points[0], event));
    place.addEventListener("pointerleave", () => this.tip?.remove());
    place.on("plotly_unhover", () => this.tip?.remove());
    // Plotly must know where the points are before one is hovered over or clicked.
    for (const type of ["pointermove", "pointerdown"]) {
      place.addEventListener(type, (event) => {
        if (this.drawn.get(place).nudged && (type === "pointerdown" || !event.buttons)) this.plot(place);
      }, true);
    }
  }

  // Python names each picture by a key.
  pictured(layout) {
    return { ...layout, images: layout.images?.map((image) => ({ ...image, source: this.pictures[image.source] })) };
  }

  hovered(place, point, event) {
    this.tip?.remove();
    const key = this.drawn.get(place).figure.pictures?.[point.customdata?.[0]];
    if (!key || !event) return;
    const frame = place.parentElement.getBoundingClientRect();
    const zoom = frame.width / place.parentElement.offsetWidth;
    this.tip = Object.assign(document.createElement("i"), { className: `cm-picture cm-tip cm-p${key}` });
    Object.assign(this.tip.style, { left: `${(event.clientX - frame.left) / zoom}px`, top: `${(event.clientY - frame.top) / zoom}px` });
    place.parentElement.append(this.tip);
  }

  clicked(place, point) {
    const action = place.dataset.click;
    if (action === "jump") this.send("jump", point.x, point.y);
    else if (action && point.customdata) this.send(action === "block" ? action : "select", ...point.customdata);
    else if (action === "select") this.send("select", point.y, point.x);
  }

  // Pictures are always light, and show no selection, as they go into papers and slides.
  savePicture(place, format) {
    const { width, height } = this.drawn.get(place);
    const options = { format, width, height, scale: format === "png" ? 3 : 1, filename: place.dataset.keep };
    const { data, layout } = JSON.parse(place.dataset.figure);
    if (data[0].marker?.line && data[0].type === "bar") data[0].marker.line.width = 0;
    if (layout.meta) {
      layout.margin.b += 24;
      layout.title = { text: layout.meta, font: { size: 12 }, x: 0.02, y: 0.02, yanchor: "bottom" };
      options.height += 24;
    }
    this.Plotly.downloadImage({ data: data.filter(({ meta }) => meta !== "selection"), layout: this.pictured(layout), config: PLOT_CONFIG }, options);
  }

  forget(place) {
    this.sizes.unobserve(place);
    this.drawn.delete(place);
    this.Plotly.purge(place);
  }

  close() {
    for (const place of this.drawn.keys()) this.forget(place);
  }
}
