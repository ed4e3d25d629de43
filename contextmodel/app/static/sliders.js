// Puts each ipywidgets slider in its row of the sidebar.

class SliderViews {
  constructor(root, manager, onMove) {
    Object.assign(this, { root, manager, onMove, views: new Map() });
  }

  mount() {
    const places = [...this.root.querySelectorAll("[data-slider]")];
    const wanted = new Set(places.map((place) => place.dataset.slider));
    for (const id of this.views.keys()) {
      if (!wanted.has(id)) this.remove(id);
    }
    for (const place of places.filter((place) => !place.firstChild)) {
      const id = place.dataset.slider;
      if (!this.views.has(id)) this.views.set(id, this.create(id));
      this.views.get(id).then((view) => view && place.append(view.el));
    }
  }

  // The stock view sends back any value that it is shown, snapped to its step, so 2.5/3 would
  // become 0.83. This one sends only what the user does.
  async create(id) {
    if (!this.manager.has_model(id)) return null; // already replaced, by a newer page on its way
    const model = await this.manager.get_model(id);
    const proxy = Object.create(model);
    proxy.get = (name) => (name === "continuous_update" ? false : model.get(name));
    const View = await this.manager.loadViewClass(model.get("_view_name"), model.get("_view_module"), model.get("_view_module_version"));
    const view = new View({ model: proxy, options: {} });
    view.render();
    view.model = model;
    const slider = view.$slider.noUiSlider;
    slider.off("update");
    slider.off("change");
    let slid = false;
    slider.on("slide", (values, handle) => {
      slid = true;
      view.handleSliderUpdateEvent(values, handle);
    });
    slider.on("change", (values, handle) => {
      if (slid) view.handleSliderChangeEvent(values, handle);
      slid = false;
    });
    view.stringToValue = (text) =>
      text === view.valueToString(model.get("value")) ? model.get("value") : Number(text.replace(",", ".").replace("−", "-").trim() || NaN);
    view.listenTo(model, "change:value", this.onMove);

    const name = model.get("description");
    const handle = view.el.querySelector("[role=slider]");
    handle.setAttribute("aria-label", name);
    slider.on("update", () => {
      for (const part of ["now", "text"]) handle.setAttribute(`aria-value${part}`, model.get("value"));
    });
    view.readout.setAttribute("role", "textbox");
    view.readout.setAttribute("aria-label", `Value of ${name}`);
    view.readout.addEventListener("focus", () => getSelection().selectAllChildren(view.readout));
    return view;
  }

  remove(id) {
    this.views.get(id).then((view) => {
      view?.$slider.noUiSlider.destroy();
      view?.remove();
    });
    this.views.delete(id);
  }

  close() {
    for (const id of this.views.keys()) this.remove(id);
  }
}
