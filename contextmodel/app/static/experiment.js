// Shows the experiment's screens one at a time. The participant's record lives in this browser,
// and is sent again and again until the kernel acknowledges it.

function randomId() {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

class Participation {
  constructor(root, send) {
    Object.assign(this, { root, send, key: "", acknowledged: -1 });
    for (const type of ["input", "click", "pointerup", "keydown"]) root.addEventListener(type, (event) => this.answer(event));
    root.addEventListener("submit", (event) => {
      event.preventDefault();
      this.advance(event.target);
    });
  }

  get record() {
    return this.key ? JSON.parse(localStorage.getItem(`contextmodel-${this.key}`)) : null;
  }

  set record(record) {
    localStorage.setItem(`contextmodel-${this.key}`, JSON.stringify(record));
  }

  follow(key) {
    if (key !== this.key) {
      Object.assign(this, { key, acknowledged: -1 });
      this.resend();
    }
    this.show();
  }

  begin() {
    this.record ??= { id: randomId(), order: null, step: 0, fields: {} };
    this.acknowledged = -1;
    this.resend();
  }

  forget() {
    if (!confirm("Start again? Your answers will be gone from this browser.")) return;
    this.record = null;
    this.send("forget");
  }

  resend() {
    const record = this.record;
    if (record && record.step > this.acknowledged) this.send("record", this.key, record);
  }

  receive({ key, id, step, order }) {
    const record = this.record;
    if (key !== this.key || record?.id !== id) return;
    this.acknowledged = Math.max(this.acknowledged, step);
    this.record = { ...record, order };
  }

  // A rating counts once it is moved, tapped, or confirmed with the space bar.
  answer({ type, target, key }) {
    if (!target.name || !target.closest("[data-screens]")) return;
    const given = target.type === "range" ? type === "input" || type === "pointerup" || key === " " : type === "click";
    if (!given) return;
    const record = this.record;
    if (target.name.startsWith("practice") && target.name in record.fields) return;
    record.fields[target.name] = target.value;
    this.record = record;
    this.show();
    if (target.type === "button") target.form.querySelector(".cm-next button").focus();
  }

  advance(form) {
    const record = this.record;
    const screens = [...form.parentElement.children];
    if (screens.indexOf(form) === record.step && this.isComplete(form, record)) {
      this.record = { ...record, step: record.step + 1 };
      this.resend();
    }
    this.show();
  }

  isComplete(form, record) {
    return [...form.elements].every(({ name }) => !name || name in record.fields);
  }

  show() {
    const screens = this.root.querySelector("[data-screens]")?.children;
    const record = screens && this.record;
    const form = record && screens[record.step];
    if (!form) return;
    for (const field of [...form.elements].filter(({ name }) => name)) {
      const value = record.fields[field.name];
      if (field.type === "button") {
        field.setAttribute("aria-pressed", value === field.value);
      } else if (value !== undefined) {
        field.value = field.previousElementSibling.value = value;
        field.classList.add("cm-touched");
      }
    }
    const next = form.querySelector(".cm-next button");
    if (next) next.disabled = !this.isComplete(form, record);
    if (form.hidden) {
      for (const screen of screens) screen.hidden = screen !== form;
      form.querySelector("h2").focus({ preventScroll: true });
      this.root.scrollIntoView({ block: "start" });
    }
  }
}
