// The scrubber through training. One place is asked for at a time, so that none piles up.

const PLAY_MS = 140;

class Scrubber {
  constructor(root, send) {
    Object.assign(this, { root, send });
    root.addEventListener("input", ({ target }) => {
      if (!target.matches("[data-scrub]")) return;
      this.pause();
      this.ask(Number(target.value));
    });
  }

  get bar() {
    return withClass(this.root, "cm-scrubber")[0];
  }

  get range() {
    return this.bar?.querySelector("[data-scrub]");
  }

  ask(place) {
    this.wanted = place;
    if (this.asked === undefined) this.send("scrub", (this.asked = place));
  }

  // After each paint.
  show(answered) {
    if (answered) {
      const [asked, wanted] = [this.asked, this.wanted];
      this.asked = this.wanted = undefined;
      if (wanted !== asked) this.ask(wanted);
    }
    if (!this.range) return this.pause();
    if (this.wanted === undefined) this.range.value = this.range.defaultValue;
    this.label();
  }

  label() {
    const [button, words] = [this.bar?.querySelector("[data-local=play]"), this.timer ? "Pause" : "Play"];
    if (button && button.textContent !== words) button.textContent = words;
  }

  toggle() {
    if (this.timer) return this.pause();
    if (this.range.value === this.range.max) this.ask(0);
    this.timer = setInterval(() => {
      if (this.asked !== undefined) return;
      if (this.range.value === this.range.max) this.pause();
      else this.ask(Number(this.range.value) + 1);
    }, PLAY_MS);
    this.label();
  }

  pause() {
    this.timer = clearInterval(this.timer);
    this.label();
  }

  close() {
    this.pause();
  }
}
