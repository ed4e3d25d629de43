// Records what each frame shows, and when it was painted. It knows nothing of how a page draws.
window.frames_seen = [];
(() => {
  const read = (selector, of) => [...document.querySelectorAll(selector)].map(of).join();
  const tail = (image) => image.getAttribute("href") ?? image.getAttribute("xlink:href");
  const picture = () => {
    const [heatmap, scatter] = [...document.querySelectorAll(".js-plotly-plot")].map((plot) => {
      const cells = [...plot.querySelectorAll(".barlayer path")].map((cell) => cell.style.fill);
      const images = [...plot.querySelectorAll(".heatmaplayer image")].map(tail);
      const points = [...plot.querySelectorAll(".scatterlayer .point")].map((point) => point.getAttribute("transform"));
      return [cells, images, points].join();
    });
    return { heatmap, scatter, text: read(".readout, .cm-r", (text) => text.textContent) };
  };
  // A ResizeObserver runs after every animation-frame callback and just before the paint.
  const marker = document.createElement("div");
  marker.style.cssText = "position: fixed; top: 0; height: 1px; contain: strict";
  document.body.append(marker);
  const afterPaint = new MessageChannel();
  let last = picture(), waiting = [], width = 1;
  afterPaint.port1.onmessage = () => frames_seen.push({ ...waiting.shift(), time: performance.now() });
  new ResizeObserver(() => {
    const now = picture();
    const changed = Object.fromEntries(Object.keys(now).map((part) => [part, now[part] !== last[part]]));
    last = now;
    if (!Object.values(changed).includes(true)) return;
    waiting.push(changed);
    afterPaint.port2.postMessage(0);
  }).observe(marker);
  const mutations = new MutationObserver(() => (marker.style.width = `${(width = (width % 500) + 1)}px`));
  for (const part of document.querySelectorAll(".js-plotly-plot, .readout, .cm-r")) {
    mutations.observe(part, { subtree: true, childList: true, attributes: true, characterData: true });
  }
  addEventListener("keydown", (event) => (window.pressed_at = event.timeStamp), true);

  // Moves a slider's handle a little in every frame, to and fro, as a hand would.
  window.drag = async (handle, frames) => {
    const track = handle.closest(".noUi-base").getBoundingClientRect();
    const box = handle.getBoundingClientRect();
    let x = box.left + box.width / 2, way = 1;
    const mouse = (type, target) =>
      target.dispatchEvent(new MouseEvent(type, { bubbles: true, clientX: x, clientY: box.top + 5, buttons: type === "mouseup" ? 0 : 1 }));
    mouse("mousedown", handle);
    const start = performance.now();
    for (let frame = 0; frame < frames; frame++) {
      await new Promise(requestAnimationFrame);
      if (x > track.left + 0.85 * track.width) way = -1;
      if (x < track.left + 0.15 * track.width) way = 1;
      x += way * 0.02 * track.width;
      mouse("mousemove", handle);
    }
    mouse("mouseup", handle);
    return [start, performance.now()];
  };
})();
