// The experiment as a page of its own: a class's, whose server keeps the answers, or a single file.

const RETRY_MS = 2000;
const POLL_MS = 5000;

const dark = matchMedia("(prefers-color-scheme: dark)");
document.body.classList.toggle("cm-dark", dark.matches);

async function post(what, content) {
  const response = await fetch(`/join/${what}${location.search}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ key: SETTINGS.key, ...content }),
  });
  const reply = await response.json();
  if (!response.ok) throw Object.assign(new Error(reply.trouble), { refused: true });
  return reply;
}

const server = {
  async send(record, progress) {
    fetchPictures();
    // One at a time, so that a slow network does not pile them up.
    if (this.sending > Date.now()) return;
    this.sending = Date.now() + 5 * RETRY_MS;
    try {
      const receipt = await post("record", { record });
      this.sending = 0;
      participation.receive({ ...receipt, progress });
      participation.resend();
    } catch (error) {
      this.sending = 0;
      if (error.refused) participation.complain(error.message);
    }
  },
  done: () => showResult(),
  forget: () => Object.assign(result, { innerHTML: "", fitted: false, allowed: null }),
};

const file = {
  send({ id }, progress) {
    const condition = shuffled(Object.keys(participation.plans))[0];
    queueMicrotask(() => participation.receive({ id, condition, progress }));
  },
};

function fetchPictures() {
  if (!SETTINGS.picturesLater || document.querySelector("link[rel=stylesheet]")) return;
  const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href: `/join/pictures.css${location.search}` });
  // Nobody is to answer about a picture that has not come.
  document.body.classList.add("cm-fetching");
  link.onload = () => document.body.classList.remove("cm-fetching");
  link.onerror = () => setTimeout(() => link.remove() || fetchPictures(), RETRY_MS);
  document.head.append(link);
}

// The result is asked for again only when the lecturer changes what may be seen.
async function showResult(fit = false) {
  const record = participation.record;
  if (result.closest("form").hidden || result.busy) return;
  result.busy = true;
  try {
    const { allowed } = await post("allowed", {});
    if (fit || allowed !== result.allowed) {
      const { html } = await post("result", { record, fit: fit || Boolean(result.fitted) });
      if (participation.record?.id === record.id) Object.assign(result, { innerHTML: html, allowed, fitted: fit || result.fitted });
      if (fit) result.querySelector(".cm-r")?.focus();
    }
    participation.complain("");
  } catch (error) {
    Object.assign(result, { allowed: null, fitted: fit || result.fitted });
    participation.complain(error.refused ? error.message : "The server does not answer. This page keeps trying.");
  }
  result.busy = false;
}

const result = document.querySelector("[data-result]");
const participation = new Participation(document.body, SETTINGS.inClass ? server : file);
participation.follow(SETTINGS.key);
if (SETTINGS.inClass) {
  setInterval(() => participation.resend(), RETRY_MS);
  setInterval(() => document.hidden || showResult(), POLL_MS);
  result.addEventListener("click", ({ target }) => {
    if (!target.matches("[data-fit]")) return;
    Object.assign(target, { disabled: true, textContent: "Fitting…" });
    Object.assign(result, { busy: false });
    showResult(true);
  });
}
