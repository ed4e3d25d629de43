// A field shows what the page says, except while it is being typed in. Leaving it by any route
// sends what was typed, and the answer puts the state's value in it, taken or not.

const FIELDS = ":is(input, select)[data-act]";

function watchFields(root, send) {
  root.addEventListener("input", ({ target }) => (target.typedFor = target.type === "text" && target.dataset.act));
  root.addEventListener("change", ({ target }) => {
    target.typedFor = null;
    if (target.matches(FIELDS)) send(...JSON.parse(target.dataset.act), target.type === "checkbox" ? target.checked : target.value);
  });
  const giveUp = (field) => {
    if (!field.typedFor) return;
    field.typedFor = null;
    resetField(field);
  };
  root.addEventListener("focusout", ({ target }) => giveUp(target));
  root.addEventListener("keydown", ({ target, key }) => key === "Escape" && giveUp(target));
  // Sliders, plots and, on phones, buttons do not take the focus when they are pressed.
  root.addEventListener("pointerdown", ({ target }) => {
    const field = document.activeElement;
    if (field?.typedFor && field !== target) field.blur();
  }, true);
  // A click selects a slider's whole number, ready to be typed over.
  root.addEventListener("mousedown", (event) => {
    if (!event.target.matches(".cm-value") || event.target.typedFor) return;
    event.preventDefault();
    event.target.focus();
    event.target.select();
  });
}

function resetFields(root) {
  for (const field of [...withTag(root, "input"), ...withTag(root, "select")]) {
    if (field.matches(FIELDS)) resetField(field);
  }
}

function resetField(field) {
  if (field.type === "checkbox") field.checked = field.defaultChecked;
  else if (field.options) {
    const chosen = Math.max(0, [...field.options].findIndex((option) => option.defaultSelected));
    if (field.selectedIndex !== chosen) field.selectedIndex = chosen;
  } else if (field.typedFor !== field.dataset.act && field.value !== field.defaultValue) {
    const selected = field === document.activeElement && field.selectionEnd - field.selectionStart === field.value.length;
    Object.assign(field, { typedFor: null, value: field.defaultValue });
    if (selected) field.select();
  }
}
