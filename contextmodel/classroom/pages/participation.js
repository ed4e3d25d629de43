// Takes one person through the screens. Their record lives in this browser, and only grows. It is
// sent again and again until its keeper acknowledges it.

function randomId() {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

function download(name, content) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content]));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function shuffled(rows) {
  return rows.map((row) => [Math.random(), row]).sort(([a], [b]) => a - b).map(([, row]) => row);
}

// How much of a record its keeper should have. Practice goes a block at a time.
const progressOf = (record) => `${record.condition}/${record.handed}/${record.testing}/${record.test.length}`;

class Participation {
  // `keeper.send(record, progress)` should lead to `receive`. It may also have `done` and `forget`.
  constructor(root, keeper) {
    Object.assign(this, { root, keeper, key: "", unkept: new Map() });
    watchRatings(root, (slider) => this.answer(slider), () => this.show());
    root.addEventListener("click", ({ target }) => {
      if (target.matches("[data-screens] button[name]")) this.answer(target);
      else if (target.dataset?.do) this[target.dataset.do]();
    });
    root.addEventListener("submit", (event) => {
      event.preventDefault();
      if (event.target.dataset.screen) this.advance(event.target);
    });
    addEventListener("storage", () => this.show());
  }

  get record() {
    try {
      if (!this.unkept.has(this.key)) return JSON.parse(localStorage.getItem(this.key));
    } catch {
      this.unkept.set(this.key, null);
    }
    return this.unkept.get(this.key);
  }

  set record(record) {
    try {
      localStorage.setItem(this.key, JSON.stringify(record));
      this.unkept.delete(this.key);
    } catch {
      this.unkept.set(this.key, record);
    }
  }

  follow(key) {
    const wanted = key && `contextmodel-run-${key}`;
    if (wanted !== this.key) {
      Object.assign(this, { key: wanted, acknowledged: null });
      this.resend();
    }
    this.show();
  }

  get screens() {
    return this.root.querySelector("[data-screens]");
  }

  get plans() {
    return JSON.parse(this.screens.dataset.screens);
  }

  // The keeper

  isAcknowledged(record) {
    return this.acknowledged === `${record.id}/${progressOf(record)}`;
  }

  resend() {
    const record = this.key && this.record;
    if (record && !this.isAcknowledged(record)) this.keeper.send(record, progressOf(record));
  }

  receive({ id, condition, progress }) {
    const record = this.record;
    if (record?.id !== id) return;
    if (record.condition === null) this.record = { ...record, condition };
    else if (progress === progressOf(record)) this.acknowledged = `${id}/${progress}`;
    if (record.condition === null) this.resend();
    this.complain("");
    this.show();
  }

  complain(words) {
    const place = this.screens?.querySelector("[data-trouble]");
    if (place) Object.assign(place, { textContent: words, hidden: !words });
  }

  // The way through

  // The screen that a record is at, and the words of its counter.
  position(record) {
    if (!record) return ["start"];
    if (record.condition === null) return ["waiting"];
    const plan = this.plans[record.condition];
    const at = plan.place;
    if (!record.studied && this.screens.querySelector(`[data-screen="cases-${at}"]`)) return [`cases-${at}`];
    if (!this.hasPractised(record, plan)) {
      const size = plan.block.length;
      if (!record.queue.length) this.record = Object.assign(record, { queue: shuffled(plan.block) });
      const [done, all] = plan.criterion ? [record.practice.length % size, size] : [record.practice.length, size * plan.blocks];
      const block = plan.criterion ? `Block ${Math.floor(record.practice.length / size) + 1}, trial` : "Practice";
      return [`practice-${at}-${record.queue[0]}`, block, done, all];
    }
    if (!record.testing) return [`pause-${at}`];
    if (record.queue.length) return [`test-${at}-${record.queue[0]}`, "Test", record.test.length, plan.names.items.length];
    return [this.isAcknowledged(record) ? "done" : "sending"];
  }

  hasPractised({ practice }, { block, blocks, criterion, run, right }) {
    const needed = criterion * run;
    const perfect = needed && practice.length >= needed && practice.slice(-needed).every(([row, label]) => right[row] === label);
    return practice.length % run === 0 && (perfect || practice.length >= blocks * block.length);
  }

  // Another tab may have gone on. Then this one's screen is stale, and must change nothing.
  isCurrent(form, record) {
    const [screen, , done] = this.position(record);
    return form.dataset.screen === screen && this.shownAt === `${record?.id}/${screen}/${done}/${record?.practice.length}`;
  }

  answer(field) {
    const record = this.record;
    const isFinal = field.form.matches(".cm-practice") && field.name in (record?.draft ?? {});
    if (this.isCurrent(field.form, record) && !isFinal) {
      this.record = { ...record, draft: { ...record.draft, [field.name]: Number(field.value) } };
    }
    this.show();
    if (field.type === "button" && !field.form.hidden) field.form.querySelector(".cm-next button").focus();
  }

  advance(form) {
    const record = this.record;
    if (this.isCurrent(form, record) && this.isComplete(form, record)) {
      this.record = this.advanced(record, form.dataset.screen.split("-")[0]);
      this.resend();
    }
    this.show();
  }

  advanced(record, stage) {
    if (stage === "start") {
      const names = Object.keys(this.plans);
      const condition = names.length > 1 ? null : names[0];
      return { id: randomId(), condition, studied: false, practice: [], handed: 0, testing: false, test: [], queue: [], draft: {} };
    }
    const plan = this.plans[record.condition];
    const [row, ...queue] = record.queue;
    const given = Object.values(record.draft);
    if (stage === "cases") return { ...record, studied: true };
    if (stage === "pause") return { ...record, testing: true, queue: shuffled([...plan.names.items.keys()]) };
    if (stage === "test") return { ...record, test: [...record.test, [row, given]], queue, draft: {} };
    const practice = [...record.practice, [row, given[0]]];
    // Where the learning itself is what is measured, no test follows.
    if (this.hasPractised({ practice }, plan)) return { ...record, practice, handed: practice.length, testing: !plan.tested, queue: [], draft: {} };
    return { ...record, practice, handed: !queue.length || practice.length === 1 ? practice.length : record.handed, queue, draft: {} };
  }

  isComplete(form, record) {
    return [...form.elements].every(({ name }) => !name || name in record.draft);
  }

  show() {
    const screens = this.key && this.screens;
    if (!screens) return;
    const record = this.record;
    const [screen, counter, done, all] = this.position(record);
    const form = screens.querySelector(`[data-screen="${screen}"]`);
    for (const field of [...form.elements].filter(({ name }) => name)) this.showField(field, record.draft[field.name]);
    const next = form.querySelector(".cm-next button");
    if (next) next.disabled = !this.isComplete(form, record);
    if (counter) {
      form.querySelector("[data-counter]").textContent = `${counter} ${done + 1} of ${all}`;
      Object.assign(form.querySelector("progress"), { max: all, value: done });
      next.textContent = counter === "Test" && done + 1 === all ? "Finish" : "Next";
    }
    screens.querySelector("[data-unkept]").hidden = !this.unkept.has(this.key) || screen === "done";
    const shownAt = `${record?.id}/${screen}/${done}/${record?.practice.length}`;
    if (shownAt === this.shownAt && !form.hidden) return;
    const isFirst = !screens.querySelector("form:not([hidden])");
    this.shownAt = shownAt;
    for (const other of screens.querySelectorAll("form")) other.hidden = other !== form;
    if (screen === "sending") this.resend(); // another tab may have finished it
    if (screen === "done") this.keeper.done?.(record);
    if (isFirst && !record) return;
    form.querySelector("h2").focus({ preventScroll: true });
    this.root.scrollIntoView({ block: "start" });
  }

  showField(field, value) {
    if (field.type === "button") return field.setAttribute("aria-pressed", value === Number(field.value));
    field.value = value ?? (Number(field.min) + Number(field.max)) / 2;
    field.previousElementSibling.value = value ?? "";
    field.classList.toggle("cm-touched", value !== undefined);
  }

  // The end

  forget() {
    if (!confirm("Start again? Your answers will be gone from this browser.")) return;
    this.record = null;
    this.keeper.forget?.();
    this.show();
  }

  // A row for each trial of practice, and then for each answer in the test.
  download() {
    const record = this.record;
    const { names, right, rated, block, tested } = this.plans[record.condition];
    // Part of the id tells classmates' files apart, and is of no use for answering.
    const who = { participant: `p-${record.id.slice(0, 8)}`, ...(record.condition && { condition: names.condition[0] }) };
    const trial = tested ? ["practice_block", "practice_choice", "practice_answer"] : ["block", "response", "feedback"];
    const answer = !tested ? [] : rated ? ["category", "rating"] : ["response"];
    const blank = { ...who, ...Object.fromEntries(["item", ...answer, ...trial].map((name) => [name, ""])) };
    const practice = record.practice.map(([row, label], done) => (
      { ...blank, item: names.exemplars[row], [trial[0]]: Math.floor(done / block.length) + 1, [trial[1]]: names.labels[label], [trial[2]]: names.labels[right[row]] }
    ));
    const test = record.test.flatMap(([row, given]) => given.map((value, column) => (
      { ...blank, item: names.items[row], ...(rated ? { category: names.columns[column], rating: value } : { response: names.columns[value] }) }
    )));
    const line = (cells) => cells.map((cell) => (/[",\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell)).join(",");
    const lines = [Object.keys(blank), ...[...practice, ...test].map(Object.values)].map(line);
    download(`responses-${record.id.slice(0, 8)}.csv`, `\ufeff${lines.join("\n")}\n`);
  }
}
