// Turns clicks, typing and pasting into actions. `local` holds those that need no kernel.

function listen(root, send, local) {
  const actionOf = (element) => JSON.parse(element.dataset.act);

  root.addEventListener("click", (event) => {
    const { target } = event;
    const button = target.closest("button");
    const trace = target.closest("[data-trace]");
    // The second click of a double click lands on whatever has moved up to take the first's place.
    if (button?.matches(".cm-once") && (event.detail > 1 || root.matches(".cm-unanswered-click"))) return;
    if (button?.matches(".cm-once")) root.classList.add("cm-unanswered-click");
    if (button?.dataset.act) send(...actionOf(button));
    else if (button?.dataset.local) local[button.dataset.local](button);
    else if (button?.dataset.picture) local.picture(button);
    else if (trace) send("revisit", visitAt(trace, event.clientX));
    for (const menu of root.querySelectorAll(".cm-menu[open]")) {
      if (button || !menu.contains(target)) menu.open = false;
    }
  });

  root.addEventListener("change", ({ target }) => target.dataset.upload && local.upload(target));

  root.addEventListener("paste", (event) => {
    const { target } = event;
    const text = event.clipboardData.getData("text/plain");
    if (target.dataset?.paste === "responses") send("pasted", text);
    else if (target.dataset?.paste === "table") send("paste_table", target.dataset.table, text);
    else if (target.dataset?.paste && /[\t\n\r]/.test(text)) send("edit", "paste", ...actionOf(target).slice(2), text);
    else return;
    event.preventDefault();
  });

  // Enter and the arrows go up and down a column, as in a spreadsheet.
  root.addEventListener("keydown", ({ target, key }) => {
    const cell = target.dataset?.paste === "cells" && target.parentElement;
    const way = { Enter: "nextElementSibling", ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[key];
    if (cell && way) cell.parentElement[way]?.cells[cell.cellIndex].firstElementChild.select();
  });

  root.addEventListener("keydown", (event) => {
    const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
    if (step && event.target.matches("[data-arrows]")) {
      event.preventDefault();
      send("step", ...step);
    }
    for (const menu of event.key === "Escape" ? root.querySelectorAll(".cm-menu[open]") : []) {
      menu.open = false;
      menu.firstElementChild.focus();
    }
  });
}

function visitAt(trace, x) {
  const [first, last, slots] = trace.dataset.trace.split(" ").map(Number);
  const { left, width } = trace.getBoundingClientRect();
  return Math.max(first, Math.min(last, first + Math.round(((x - left) / width) * slots)));
}

// The newer clipboard interface is absent on a classroom's plain http.
function copyNotice(button) {
  button.parentElement.querySelector("textarea").select();
  document.execCommand("copy");
  button.textContent = "Copied";
}
