// Finding steps by their words, or going to one by its number.
import { closeDialog, showDialog } from "viewer/dialog.js";
import { alertBox, button, complain, el, fill, toned } from "viewer/dom.js";
import { load, save } from "viewer/stored.js";
import { revisedLines, storyLines } from "viewer/story.js";
import { decimal, say } from "viewer/words.js";

/** The dialog opens with the tab's last search, even after a result has led to another scene's page. */
const LAST_SEARCH = `search ${location.pathname}`;

/**
 * `find(text, {offset, here})` gives the `total` of matches and, past the latest `offset`, some `steps`, each with its
 * `step`, `lines`, `address` and perhaps a `title`. It may add `notes` about scenes that it could not read.
 * If there are `manyScenes`, the reader can keep to the one that is `here`.
 */
export function showSearch({ find, manyScenes }) {
  const box = el("input", { type: "search", name: "words", required: true, autofocus: true, autocomplete: "off" });
  const here = el("input", { type: "checkbox", name: "here", onchange: () => box.value.trim() && start() });
  const [status, results, refusal] = [el("p.faint", { role: "status" }), el("ol.found"), alertBox()];
  const more = button("", { name: "more", hidden: true, onclick: async () => (await fetchMore())?.querySelector("a").focus() });
  let search;

  function start(event) {
    event?.preventDefault();
    const text = box.value.trim();
    search = { text, here: here.checked, offset: 0, shown: new Set() };
    save("sessionStorage", LAST_SEARCH, [text, here.checked]);
    const jump = /^\d{1,9}$/.test(text) && el("li", el("a", { href: `#step=${text}`, onclick: closeDialog }, say("go-to-step", { step: text })));
    fill(status, say("one-moment"));
    fill(results, jump);
    more.hidden = true;
    fetchMore();
  }

  /** Add the next results to the list, and give the first of them. */
  async function fetchMore() {
    const [mine, { text, offset, shown }] = [search, search];
    fill(refusal);
    try {
      const { steps, total, notes = [] } = await find(text, { offset, here: mine.here });
      if (mine !== search || offset !== mine.offset) return null;
      // A match that has been played since pushes the others on, so some may come twice.
      const fresh = steps.filter(({ address }) => !shown.has(address) && shown.add(address)).map(result);
      results.append(...(offset ? [] : notes.map((spans) => el("li", toned(spans)))), ...fresh);
      mine.offset += steps.length;
      more.hidden = mine.offset >= total;
      fill(more, say("found.show-more", { left: decimal(total - mine.offset) }));
      fill(status, more.hidden ? say("found", { count: total }) : say("found-more", { shown: decimal(shown.size), total: decimal(total) }));
      return fresh[0];
    } catch (error) {
      if (mine !== search) return null;
      if (!offset) fill(status);
      complain(refusal, error).scrollIntoView({ block: "nearest" });
      return null;
    }
  }

  const form = el("form.beside", { role: "search", onsubmit: start }, el("label.field", say("search-for"), box), el("button.primary", say("find")));
  showDialog(say("find"), async () => [form, manyScenes && el("label.only-here", here, say("found.only-here")), refusal, status, results, more]);
  [box.value, here.checked] = load("sessionStorage", LAST_SEARCH) ?? ["", false];
  if (box.value) start();
}

function result({ title, step, lines, voided, address, revised, revised_at: by = revised?.by }) {
  const place = title ? say("step-in-scene", { step, title }) : say("step", { step });
  // A server's lines tell the step as it now stands. Those of a replay file tell it as it was first taken.
  const told = revised ? revisedLines(lines, revised, closeDialog) : [storyLines(lines), by && el("a.badge", { href: address.replace(/\d+$/, by), onclick: closeDialog }, say("go-to-step", { step: by }))];
  return el(`li${voided ? ".voided" : ""}`, el("a", { href: address, onclick: closeDialog }, place), el("div.lines", told));
}
