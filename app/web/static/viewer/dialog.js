// The one dialog, and the explanations that it shows.
import { alertBox, byId, complain, el, fill, toned } from "viewer/dom.js";
import { say } from "viewer/words.js";

let dialogsOpened = 0;
// What was typed in each dialog that was dismissed, by its title. A move's form keeps its own draft.
const leftTyped = new Map();
let edited = new Set();

export const closeDialog = () => byId("dialog").close();

const boxes = () => [...byId("dialog-body").querySelectorAll("textarea, input:not([type=checkbox], [type=radio], [type=file])")].filter((box) => !box.closest(".move-form"));

function dismiss() {
  const typed = boxes().flatMap((box, at) => (edited.has(box) ? [[at, box.name, box.value]] : []));
  leftTyped.set(byId("dialog-title").textContent, typed);
  closeDialog();
}

function bringBack(title) {
  edited = new Set();
  for (const [at, name, value] of leftTyped.get(title) ?? []) {
    const box = boxes()[at];
    if (box?.name === name) Object.assign(box, { value }).dispatchEvent(new Event("input", { bubbles: true }));
  }
  leftTyped.delete(title);
}

byId("dialog-close").onclick = byId("dialog").oncancel = dismiss;
byId("dialog").addEventListener("input", ({ target }) => edited.add(target));
byId("dialog").addEventListener("click", (event) => event.target === byId("dialog") && dismiss());
byId("dialog").addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || event.target.type !== "search") return;
  event.preventDefault(); // The browser would empty the box.
  dismiss();
});

// While an input method composes a character, the keys are its own. Safari tells of the last one only by its code.
addEventListener("keydown", (event) => {
  if (!event.isComposing && event.keyCode !== 229) return;
  event.stopImmediatePropagation();
  if (event.key === "Escape") event.preventDefault();
}, { capture: true });

/** Open at once, and fill in when `content` is ready, unless another dialog has been opened since. */
export async function showDialog(title, content) {
  const mine = ++dialogsOpened;
  fill(byId("dialog-title"), title);
  fill(byId("dialog-body"), el("p.faint", say("one-moment")));
  if (!byId("dialog").open) byId("dialog").showModal();
  const body = await content().catch((error) => complain(alertBox(), error));
  if (mine !== dialogsOpened) return;
  fill(byId("dialog-body"), body).querySelector("[autofocus]")?.focus();
  bringBack(title);
}

export const drawSections = (sections) =>
  sections.map(({ heading, lines, aligned }) =>
    el("section", el("h3", heading), aligned ? sumTable(lines) : lines.map((spans) => el("p.told", toned(spans)))),
  );

/** Columns that were padded for a terminal: an amount, a label and perhaps a faint reason. */
function sumTable(lines) {
  const rows = lines.map(([[amount], ...rest]) => {
    const reason = rest.at(-1)[1] === "faint" && rest.at(-1)[0].startsWith("  ") ? rest.pop()[0].trim() : "";
    const cells = [el("th", { scope: "row" }, amount.trim()), el("td", toned(rest)), el("td.faint", reason)];
    return el(amount.includes("=") ? "tr.total" : "tr", cells);
  });
  return el("table.sum", el("tbody", rows));
}
