// The page: shows what Python renders, and tells Python what the user does.

const SETTLE_MS = 250;
const KEYS_SETTLE_MS = 600; // a key that is held down takes half a second to repeat
const STILL_MS = 2000;

function sender(model, view) {
  return (action, ...values) => {
    dispatchEvent(new Event(ACTING));
    try {
      model.send({ action, view, arguments: values });
    } catch {
      // The kernel is gone, which the page's banner says.
    }
  };
}

// Runs once for each widget, whether it is shown or not.
function initialize({ model }) {
  const send = sender(model);
  const guard = (child) => exactSlider(model.widget_manager, child.replace("IPY_MODEL_", ""), send);
  const guardSliders = () => Promise.allSettled(model.get("children").map(guard));
  model.on("change:children", guardSliders);
  if (model.get("children").length) guardSliders().then(() => send("guarded"));
  if (model.get("kept_as")) keepWork(model, send);
}

function render({ model, el }) {
  const root = document.createElement("div");
  root.className = "cm-app tex2jax_ignore mathjax_ignore";
  // Keeps JupyterLab's shortcuts from taking the arrow keys and typed text, but not Ctrl+S.
  root.addEventListener("keydown", (event) => event.ctrlKey || event.metaKey || event.stopPropagation());
  const still = document.createElement("div");
  const pictures = document.createElement("style");
  el.append(root, still, pictures);

  const view = randomId();
  const send = sender(model, view);
  const page = () => root.firstElementChild;
  const shown = {};
  const regions = { controls: new Region(), panel: new Region(), working: new Region() };
  const restoring = Boolean(keptWork(model));
  let figures, frame, due, settling, held, byKeys;

  function settleSoon() {
    clearTimeout(settling);
    settling = setTimeout(() => send("settle", Boolean(held)), byKeys ? KEYS_SETTLE_MS : SETTLE_MS);
  }

  // A drag is one step of Undo, from the press to the release.
  const listening = new AbortController();
  root.addEventListener("keydown", ({ target }) => (byKeys = target.matches("[role=slider]")), true);
  root.addEventListener("pointerdown", ({ target }) => {
    byKeys = false;
    held = target.closest(".cm-track");
    if (held) send("settle");
  }, true);
  for (const type of ["pointerup", "pointercancel"]) {
    addEventListener(type, () => {
      if (held) settleSoon();
      held = null;
    }, { capture: true, signal: listening.signal });
  }

  const sliders = new SliderViews(root, model.widget_manager, send, settleSoon);
  const scrubber = new Scrubber(root, send);
  const participation = new Participation(root, {
    send: (record, progress) => send("record", page().dataset.record, record, progress),
    forget: () => send("forget"),
  });
  const connection = new Connection(model, () => "address" in page().dataset, send, (lost) => {
    root.classList.toggle("cm-disconnected", lost);
    if (lost) resetFields(root);
    else participation.resend();
  });

  // Everything changes in one go, so that no frame shows half an update.
  function paint() {
    due = false;
    const changed = (name) => shown[name] !== (shown[name] = model.get(name));
    const [pageChanged, answered] = [changed("page"), changed("answered")];
    if (changed("pictures")) {
      const rules = Object.entries(shown.pictures).map(([key, url]) => `.cm-p${key}{background-image:url(${url})}`);
      pictures.textContent = rules.join("");
    }
    if (pageChanged) morph(root, shown.page);
    for (const [name, region] of Object.entries(regions)) region.show(withClass(root, `cm-${name}`)[0], model.get(name));
    for (const field of withClass(root, "cm-value")) {
      const value = model.get("values")[field.dataset.parameter] ?? "";
      if (field.defaultValue !== value) field.defaultValue = value;
    }
    if (answered) root.classList.remove("cm-unanswered-click");
    root.classList.toggle("cm-restoring", restoring && !model.get("kept_now"));
    resetFields(root);
    sliders.mount();
    scrubber.show(answered);
    if ("draft" in page().dataset) settleSoon(); // a slider outside this view may have moved
    participation.follow(page().dataset.record);
    const dark = document.body.dataset.jpThemeLight === "false";
    root.classList.toggle("cm-dark", dark);
    figures?.draw(dark, shown.pictures);
    for (const bar of withTag(root, "progress")) {
      const fraction = model.get("progress")[bar.dataset.job];
      if (fraction) bar.value = fraction;
    }
    if (pageChanged) keepAddress(page().dataset.address);
  }

  // The first change since the last frame is drawn at once; any more wait for the next frame.
  function paintSoon() {
    if (due) return;
    due = true;
    if (frame) return;
    queueMicrotask(paint);
    frame = requestAnimationFrame(() => {
      frame = null;
      if (due) paint();
    });
  }

  for (const name of ["page", ...Object.keys(regions), "values", "pictures", "progress", "answered"]) model.on(`change:${name}`, paintSoon);
  model.on("msg:custom", (message, [content]) => {
    if (message.to !== view) return;
    connection.heard();
    showStill(false);
    if (message.kind === "plotly") receivePlotly(content);
    if (message.kind === "file") download(message.name, content);
    if (message.kind === "receipt" && message.key === page().dataset.record) participation.receive(message);
  });
  const theme = new MutationObserver(paintSoon);
  theme.observe(document.body, { attributeFilter: ["data-jp-theme-light"] });

  // A saved notebook holds this page too, but no kernel to answer it.
  const unanswered = model.get("still") && setTimeout(() => showStill(true), STILL_MS);
  function showStill(wanted) {
    clearTimeout(unanswered);
    root.hidden = wanted;
    if (wanted || still.firstChild) still.innerHTML = wanted ? model.get("still") : "";
  }
  if (unanswered) send("beat");

  watchFields(root, send);
  listen(root, send, {
    reload: () => location.reload(),
    link: () => send("link", location.origin + location.pathname),
    copy: copyNotice,
    play: () => scrubber.toggle(),
    picture: (button) => figures.savePicture(button.parentElement.previousElementSibling.firstElementChild, button.dataset.picture),
    upload: (input) => upload(input, model, view, send),
  });

  paint();
  loadPlotly(send).then((Plotly) => {
    figures = new Figures(root, send, Plotly);
    paint();
    settleSoon();
  });

  return () => {
    for (const part of [sliders, scrubber, connection, figures]) part?.close();
    theme.disconnect();
    listening.abort();
    clearTimeout(unanswered);
    clearTimeout(settling);
    cancelAnimationFrame(frame);
  };
}

// During the experiment the address names it, so that a reload comes back to it.
function keepAddress(query) {
  const now = new URLSearchParams(location.search);
  if (query === undefined || (!query && now.get("tab") !== "take-part")) return;
  const kept = [...now].filter(([name]) => name === "theme" || name === "token" || (!query && name === "study"));
  history.replaceState(null, "", `?${new URLSearchParams([...kept, ...new URLSearchParams(query)])}`);
}

export default { initialize, render };
