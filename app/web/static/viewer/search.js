// Finding steps by their words, or going to one by its number.
import { closeDialog, showDialog } from "viewer/dialog.js";
import { alertBox, complain, el, fill, toned } from "viewer/dom.js";
import { storyLines } from "viewer/story.js";
import { say } from "viewer/words.js";

/**
 * `find(text)` gives `steps`, each with its `step`, `lines`, `address` and perhaps a `title`, and if there are `more`.
 * It may add `notes` about scenes that it could not read.
 */
export function showSearch(find) {
  const box = el("input", { type: "search", name: "words", required: true, autofocus: true, autocomplete: "off" });
  const [status, results, refusal] = [el("p.faint", { role: "status" }), el("ol.found"), alertBox()];
  let asked = 0;

  async function onsubmit(event) {
    event.preventDefault();
    const [text, mine] = [box.value.trim(), ++asked];
    const jump = /^\d{1,9}$/.test(text) && el("li", el("a", { href: `#step=${text}`, onclick: closeDialog }, say("go-to-step", { step: text })));
    for (const part of [status, refusal]) fill(part);
    fill(results, jump);
    try {
      const { steps, more, notes = [] } = await find(text);
      if (mine !== asked) return;
      fill(status, say(more ? "found-more" : "found", { count: steps.length }));
      fill(results, jump, notes.map((spans) => el("li", toned(spans))), steps.map(result));
    } catch (error) {
      complain(refusal, error);
    }
  }

  const form = el("form.beside", { role: "search", onsubmit }, el("label.field", say("search-for"), box), el("button.primary", say("find")));
  showDialog(say("find"), async () => [form, refusal, status, results]);
}

function result({ title, step, lines, voided, address }) {
  const place = title ? say("step-in-scene", { step, title }) : say("step", { step });
  return el(`li${voided ? ".voided" : ""}`, el("a", { href: address, onclick: closeDialog }, place), el("div.lines", storyLines(lines)));
}
