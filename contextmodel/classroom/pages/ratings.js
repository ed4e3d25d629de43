// Tells of a rating once it is meant: moved, tapped, or confirmed with the space bar.
// A browser moves a slider to a finger as soon as it lands, even if it only goes on to scroll.

const TAP_PX = 8;

function watchRatings(root, rate, restore) {
  const sliderOf = ({ target }) => target.matches?.("[data-screens] input[type=range]") && target;
  let touch = null;

  function rateAt(slider, x) {
    const { left, width } = slider.getBoundingClientRect();
    const along = (x - left - 12) / (width - 24); // half a thumb at each end
    slider.value = Number(slider.min) + along * (slider.max - slider.min);
    rate(slider);
  }

  root.addEventListener("touchstart", (event) => {
    const slider = sliderOf(event);
    const { clientX: x, clientY: y } = event.changedTouches[0];
    touch = slider && { slider, x, y, way: null };
  }, { capture: true, passive: true });
  root.addEventListener("touchmove", ({ changedTouches: [{ clientX, clientY }] }) => {
    if (!touch) return;
    const [across, down] = [Math.abs(clientX - touch.x), Math.abs(clientY - touch.y)];
    if (Math.max(across, down) > TAP_PX) touch.way ??= across > 2 * down ? "across" : "scroll";
    if (touch.way === "across") rateAt(touch.slider, clientX);
  }, { passive: true });
  for (const type of ["touchend", "touchcancel"]) {
    root.addEventListener(type, () => {
      const ended = touch;
      if (!ended) return;
      if (!ended.way && type === "touchend") rateAt(ended.slider, ended.x);
      restore();
      setTimeout(() => touch === ended && (touch = null), 100); // the browser's own events lag
    });
  }

  root.addEventListener("pointerdown", (event) => {
    if (event.pointerType !== "touch") touch = null;
    else if (sliderOf(event)) touch = { slider: event.target, x: event.clientX, y: event.clientY, way: null };
  }, true);
  root.addEventListener("input", (event) => sliderOf(event) && (touch ? restore() : rate(event.target)));
  root.addEventListener("pointerup", (event) => sliderOf(event) && event.pointerType !== "touch" && rate(event.target));
  root.addEventListener("keydown", (event) => {
    touch = null;
    if (sliderOf(event) && event.key === " ") {
      event.preventDefault();
      rate(event.target);
    }
  }, true);
}
