// The page: shows what Python renders, and tells Python what the user does.

const SETTLE_MS = 250;

function render({ model, el }) {
  const root = document.createElement("div");
  root.className = "cm-app tex2jax_ignore mathjax_ignore";
  // Keeps JupyterLab's shortcuts from taking the arrow keys and typed text, but not Ctrl+S.
  root.addEventListener("keydown", (event) => event.ctrlKey || event.metaKey || event.stopPropagation());
  el.append(root);

  const view = randomId();
  const send = (action, ...values) => model.send({ action, view, arguments: values });
  const page = () => root.firstElementChild;
  let figures, frame, due, settling, shownPage, shownPanel;

  function settleSoon() {
    clearTimeout(settling);
    const { classList } = root.querySelector(".cm-controls");
    classList.add("cm-moving");
    settling = setTimeout(() => {
      classList.remove("cm-moving");
      send("settle");
    }, SETTLE_MS);
  }

  const sliders = new SliderViews(root, model.widget_manager, settleSoon);
  const sitting = new Sitting(root, send);
  const connection = new Connection(model, () => "address" in page().dataset, send, (lost) => {
    root.classList.toggle("cm-disconnected", lost);
    if (!lost) sitting.resend();
  });

  // Everything changes in one go, so that no frame shows half an update.
  function paint() {
    due = false;
    const pageChanged = shownPage !== model.get("page");
    if (pageChanged) morph(root, (shownPage = model.get("page")));
    if (pageChanged || shownPanel !== model.get("panel")) {
      morph(root.querySelector(".cm-panel"), (shownPanel = model.get("panel")));
      sitting.follow(page().dataset.record);
    }
    const dark = document.body.dataset.jpThemeLight === "false";
    root.classList.toggle("cm-dark", dark);
    figures?.draw(dark);
    for (const bar of root.querySelectorAll("[data-job]")) {
      const fraction = model.get("progress")[bar.dataset.job];
      if (fraction) bar.value = fraction;
    }
    if (pageChanged) {
      resetFields(root);
      sliders.mount();
      keepAddress(page().dataset.address);
    }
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

  model.on("change:page change:panel change:progress", paintSoon);
  model.on("msg:custom", (message, [content]) => {
    if (message.to !== view) return;
    connection.heard();
    if (message.kind === "plotly") receivePlotly(content);
    if (message.kind === "file") download(message.name, content);
    if (message.kind === "receipt") sitting.receive(message);
  });
  const theme = new MutationObserver(paintSoon);
  theme.observe(document.body, { attributeFilter: ["data-jp-theme-light"] });

  listen(root, send, {
    reload: () => location.reload(),
    link: () => send("link", location.origin + location.pathname),
    copy: copyNotice,
    begin: () => sitting.begin(),
    forget: () => sitting.forget(),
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
    for (const part of [sliders, connection, figures]) part?.close();
    theme.disconnect();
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

export default { render };
