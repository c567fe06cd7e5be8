// The story: a run of steps with no gap, oldest first.
import { button, byId, el, fill, isAside, toned, untoned } from "viewer/dom.js";
import { say } from "viewer/words.js";

const LONGEST_STORY = 400;
// How a roll was made safe is told when its step is tapped. Only dice that were typed in are marked here.
const JARGON = ["origin.committed", "origin.witnessed", "origin.seeded"].map((key) => `  ${say(key)}`);

export class Story {
  first = 0;
  last = -1;
  #list = byId("story");
  #scroller = byId("story-scroll");
  #explain;
  #following = true;
  /** The scroller's height and position when it was last looked at. */
  #seen = {};

  constructor(explain) {
    this.#explain = explain;
    this.#scroller.onscroll = () => {
      const { scrollHeight, scrollTop, clientHeight } = this.#scroller;
      // Only a reader who scrolls up leaves the end. The event also comes late, after the moves below have taken more room.
      const wentUp = clientHeight === this.#seen.clientHeight && scrollTop < this.#seen.scrollTop;
      if (clientHeight) this.#following = scrollHeight - scrollTop - clientHeight < 80 || (this.#following && !wentUp);
      this.#seen = { clientHeight, scrollTop };
      this.#noteIfRead();
    };
    // On a phone its height changes with the moves below it, and it may be on a tab that is not shown.
    new ResizeObserver(() => this.#follow()).observe(this.#scroller);
  }

  show(entries) {
    fill(this.#list, this.#items(entries));
    this.#span(entries[0].step, entries.at(-1).step);
    this.#following = true;
    this.#follow();
  }

  /** Follows the new steps down, unless the reader has scrolled up to look at something. */
  append(entries) {
    this.#list.append(...this.#items(entries, ".fresh"));
    while (this.#following && this.#list.childElementCount > LONGEST_STORY) this.#list.firstElementChild.remove();
    this.#span(this.#list.firstElementChild.value, this.last + entries.length);
    if (entries.length > 0) byId("latest").classList.add("has-news");
    this.#follow();
  }

  prepend(entries) {
    if (entries.at(-1)?.step !== this.first - 1) return;
    const below = this.#scroller.scrollHeight - this.#scroller.scrollTop;
    this.#list.prepend(...this.#items(entries));
    this.#span(entries[0].step, this.last);
    this.#scroller.scrollTop = this.#scroller.scrollHeight - below;
  }

  followAgain() {
    this.#following = true;
    this.#follow();
  }

  #follow() {
    if (this.#following) this.#scroller.scrollTop = this.#scroller.scrollHeight;
    this.#noteIfRead();
    const { clientHeight, scrollTop } = this.#scroller;
    this.#seen = { clientHeight, scrollTop };
  }

  #noteIfRead() {
    if (this.#following) byId("latest").classList.remove("has-news");
  }

  #span(first, last) {
    [this.first, this.last] = [first, last];
    byId("earlier").hidden = first === 0;
  }

  #items(entries, classes = "") {
    return entries.map((entry) => {
      const { step, voided, revised } = entry;
      // The title is followed by the id of the rule set, which the masthead gives in words.
      const lines = step === 0 ? entry.lines.with(0, entry.lines[0].filter((span) => !isAside(span))) : entry.lines;
      // Selecting a line to copy it, or following a link, is no request for an explanation.
      const onclick = ({ target }) => {
        if (getSelection().isCollapsed && !target.closest("a")) this.#explain(entry);
      };
      return el(
        `li.step${classes}${voided || revised?.how === "voided" ? ".voided" : ""}`,
        { value: step, data: { step, voided }, onclick },
        button(".number", { ariaLabel: say("explain-step", { step }) }, step),
        el("div.lines", revised ? revisedLines(lines, revised) : storyLines(lines)),
      );
    });
  }
}

/** A step that a later one changed: how it now stands, a link to that later step, and how it was first told. */
export function revisedLines(first, { how, by, lines }, onclick) {
  const mark = el("a.badge", { href: `#step=${by}`, onclick, data: { revised: how } }, say(`revised.${how}`, { step: by }));
  if (how === "voided") return [storyLines(first), mark];
  const was = first.filter((spans) => !lines.some((now) => untoned(now) === untoned(spans)));
  return [storyLines(lines), mark, el("del.before", storyLines(was))];
}

export const storyLines = (lines) => lines.map((spans) => storyLine(spans.filter(([text]) => !JARGON.includes(text))));

function storyLine(spans) {
  if (!untoned(spans).startsWith("  ")) return el("p", toned(spans));
  const [[indented, tone], ...rest] = spans;
  return el("p.detail", toned([[indented.trimStart(), tone], ...rest]));
}
