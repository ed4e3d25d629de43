// Keeps the work in this tab while its page reloads. Python says what the work is: see keeping.py.

const KEPT_PARTS = ["now", "rest", "studies"];

const keptKey = (model) => `contextmodel-${location.pathname}-${model.get("kept_as")}`;

function keptWork(model) {
  try {
    return model.get("kept_as") ? JSON.parse(sessionStorage.getItem(keptKey(model))) : null;
  } catch {
    return null; // storage is blocked
  }
}

function keepWork(model, send) {
  // Returns whether a reload would now lose nothing.
  function store() {
    if (!model.get("kept_now")) return true; // what is stored has not been brought back yet
    const work = Object.fromEntries(KEPT_PARTS.map((part) => [part, model.get(`kept_${part}`)]));
    try {
      sessionStorage.setItem(keptKey(model), JSON.stringify(work));
      return model.get("kept_whole");
    } catch {
      return !JSON.parse(work.rest).past.length;
    }
  }

  // The dashboard's own page passes the first event on as the second.
  for (const type of ["beforeunload", "contextmodel-leaving"]) addEventListener(type, (event) => store() || event.preventDefault());
  // Phones leave without asking.
  addEventListener("pagehide", store);
  document.addEventListener("visibilitychange", store);

  const arrival = performance.getEntriesByType("navigation")[0]?.type;
  send("restore", keptWork(model), arrival !== "navigate");
}
