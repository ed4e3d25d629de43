// Puts each ipywidgets slider in its row of the sidebar.

const SWIPE_PIXELS = 6;
// An event of the window, as a slider and a button may be in different widgets.
const ACTING = "contextmodel-acting";

class SliderViews {
  constructor(root, manager, send, onMove) {
    Object.assign(this, { root, manager, send, onMove, views: new Map() });
    leaveScrollingAlone(root);
  }

  mount() {
    const places = withClass(this.root, "cm-track").map((track) => track.firstElementChild);
    const wanted = new Set(places.map((place) => place.dataset.slider));
    for (const id of this.views.keys()) {
      if (!wanted.has(id)) this.remove(id);
    }
    for (const place of places.filter((place) => !place.firstChild)) {
      const id = place.dataset.slider;
      // It fails only if the slider has been closed since, by a newer page that is on its way.
      if (!this.views.has(id)) this.views.set(id, this.create(id).catch(() => null));
      this.views.get(id).then((view) => view && place.append(view.el));
    }
  }

  async create(id) {
    const model = await exactSlider(this.manager, id, this.send);
    const view = await this.manager.create_view(model);
    view.listenTo(model, "change:value", this.onMove);

    // The handle tells screen readers of where it stands, to one decimal. They need the value.
    const handle = view.el.querySelector("[role=slider]");
    const describe = () => {
      const value = String(Number(model.get("value").toPrecision(12)));
      for (const name of ["aria-valuenow", "aria-valuetext"]) {
        if (handle.getAttribute(name) !== value) handle.setAttribute(name, value);
      }
    };
    handle.setAttribute("aria-label", model.get("description"));
    new MutationObserver(describe).observe(handle, { attributeFilter: ["aria-valuenow"] });
    describe();
    return view;
  }

  remove(id) {
    this.views.get(id).then((view) => {
      view?.model.off(null, null, view);
      view?.remove();
    });
    this.views.delete(id);
  }

  close() {
    for (const id of this.views.keys()) this.remove(id);
  }
}

// A slider's view rounds any value that it is shown to its step, and sets that on its model, so
// 2.5/3 would become 0.83. Less than half a step is no move, unless a key press asked for it.
async function exactSlider(manager, id, send) {
  const model = await manager.get_model(id);
  if (Object.hasOwn(model, "set")) return model;
  const { set } = model;
  const catchUp = () => sendWaitingMove(model);
  model.set = (name, value, options) => {
    const view = name === "value" && options?.updated_view;
    if (view) addEventListener(ACTING, catchUp, { once: true });
    if (!view || Math.abs(value - model.get("value")) > 0.501 * model.get("step")) return set.call(model, name, value, options);
    const { type, target } = window.event ?? {};
    const pressed = type === "keydown" && target.matches("[role=slider]") && view.el.contains(target);
    if (pressed) send("value", model.get("description"), value.toPrecision(12));
    queueMicrotask(() => view.update()); // its readout has been rounded too
    return model;
  };
  return model;
}

// ipywidgets holds a slider's newest value back until the kernel is done with the last one. Undo or
// Save must not overtake it.
function sendWaitingMove(model) {
  if (!model._msg_buffer) return;
  const unanswered = model._pending_msgs;
  model._pending_msgs = 1;
  model._handle_status({ content: { execution_state: "idle" } });
  model._pending_msgs += unanswered;
}

// A slider takes any touch as a move. It must hear only of a sideways drag of its handle; a tap on
// its track reaches it afterwards, as a click.
function leaveScrollingAlone(root) {
  let start, sideways;
  const options = { capture: true, passive: true };
  root.addEventListener("touchstart", (event) => {
    start = event.target.closest(".cm-track") && event.touches[0];
    sideways = undefined;
    if (start && !event.target.closest("[role=slider]")) event.stopPropagation();
  }, options);
  root.addEventListener("touchmove", (event) => {
    if (!start) return;
    const [x, y] = ["clientX", "clientY"].map((axis) => Math.abs(event.touches[0][axis] - start[axis]));
    if (Math.max(x, y) > SWIPE_PIXELS) sideways ??= x > y;
    if (!sideways) event.stopPropagation();
  }, options);
}
