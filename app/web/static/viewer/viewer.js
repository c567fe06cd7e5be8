// The story, the board and the timeline, kept at one step together.
import { drawBoard } from "viewer/board.js";
import { closeDialog, drawSections, showDialog } from "viewer/dialog.js";
import { byId, complain, el, fill } from "viewer/dom.js";
import { keepPlaceInLanguages } from "viewer/languages.js";
import { showSearch } from "viewer/search.js";
import { revisedLines, Story } from "viewer/story.js";
import { say } from "viewer/words.js";

const REWRITES_THE_PAST = ["void", "reveal", "correct"];
const RELOAD_MS = 2000;

const tellFailure = (error) => complain(byId("timeline-failure"), error);

function stepInAddress() {
  const step = new URLSearchParams(location.hash.slice(1)).get("step");
  return /^\d{1,9}$/.test(step) ? Number(step) : null;
}

/**
 * `source` is the server or the data in a replay file. It has `at(step)`, where null means the latest,
 * `earlier(before, to)`, `explain(step)` and `find(text, options)`. A live table also has `manyScenes`, `rewound(flag)`,
 * `boardTools(table)` and `stepTools(entry)`.
 */
export class Viewer {
  #source;
  #story = new Story((entry) => this.#explain(entry));
  #last = 0;
  #wanted = null;
  #shown = 0;
  #table;
  #retry;
  #loading = false;
  #outdated = false;

  constructor(source) {
    this.#source = source;
    byId("timeline").oninput = (event) => this.go(event.target.valueAsNumber);
    byId("back").onclick = () => this.go(byId("timeline").valueAsNumber - 1);
    byId("forward").onclick = () => this.go(byId("timeline").valueAsNumber + 1);
    byId("show-search").onclick = () => showSearch(source);
    // Back may lead to an address with no step, which means the latest. A skip link's address means nothing.
    addEventListener("hashchange", () => (stepInAddress() !== null || !location.hash) && this.go(stepInAddress()));
    keepPlaceInLanguages();
    for (const tab of document.querySelectorAll("[data-tab]")) tab.onclick = () => showTab(tab.dataset.tab);
    byId("latest").onclick = () => this.go(null);
    byId("earlier").onclick = () =>
      source.earlier(this.#story.first, this.#story.last).then((found) => this.#story.prepend(found), tellFailure);
  }

  /** Show the step that the address names, or else the `last`. */
  begin(last) {
    this.#last = last;
    this.go(stepInAddress());
  }

  /** One request at a time, so dragging the slider skips steps instead of queueing them. */
  async go(step) {
    this.#wanted = step === null || step >= this.#last ? null : Math.max(0, step);
    this.#outdated = true;
    const busy = this.#loading;
    this.#loading = true;
    this.#drawTimeline();
    if (busy) return;
    clearTimeout(this.#retry);
    try {
      while (this.#outdated) {
        this.#outdated = false;
        const { table, story } = await this.#source.at(this.#wanted);
        this.#last = Math.max(this.#last, table.last);
        this.#drawBoard(table);
        this.#story.show(story);
      }
    } catch (error) {
      // The timeline goes back to the step that is on the page, so the two never disagree.
      if (this.#wanted !== null) this.#wanted = this.#shown < this.#last ? this.#shown : null;
      else this.#retry = setTimeout(() => this.go(null), RELOAD_MS);
      tellFailure(error);
    } finally {
      this.#loading = false;
      this.#drawTimeline();
    }
  }

  /** New steps have been taken, and this is the table after them. */
  advance(entries, table) {
    if (!this.#table && !this.#loading) return this.begin(table.last);
    this.#last = table.last;
    const unseen = entries.filter((entry) => entry.step > this.#story.last);
    const rewrites = unseen.some((entry) => REWRITES_THE_PAST.includes(entry.command.do));
    if (this.#wanted !== null) return rewrites ? this.go(this.#wanted) : this.#drawTimeline();
    const joinsUp = this.#story.last >= 0 && this.#story.last + unseen.length === table.last;
    if (this.#loading || !joinsUp || rewrites) {
      this.go(null);
    } else {
      this.#drawBoard(table);
      this.#story.append(unseen);
      this.#drawTimeline();
    }
  }

  redrawBoard() {
    if (!this.#table) return;
    const { board, characters, step } = this.#table;
    const rewound = step < this.#last && { step, latest: () => this.go(null) };
    drawBoard(board, characters, this.#source.boardTools?.(this.#table), rewound);
  }

  followStory() {
    this.#story.followAgain();
  }

  #drawBoard(table) {
    [this.#table, this.#shown] = [table, table.step];
    this.redrawBoard();
    fill(byId("timeline-failure"));
  }

  #drawTimeline() {
    const step = this.#loading ? (this.#wanted ?? this.#last) : this.#shown;
    byId("board").ariaBusy = byId("story").ariaBusy = String(this.#loading);
    Object.assign(byId("timeline"), { max: this.#last, value: step });
    fill(byId("position"), say("step-of", { step, last: this.#last }));
    const hash = this.#wanted === null ? "" : `#step=${this.#wanted}`;
    if (!this.#loading && hash !== location.hash) history.replaceState(null, "", location.href.split("#")[0] + hash);
    byId("latest").classList.toggle("primary", step < this.#last);
    this.#source.rewound?.(step < this.#last);
  }

  #explain(entry) {
    const { step, lines, revised } = entry;
    showDialog(say("step", { step }), async () => {
      const [first, ...others] = await this.#source.explain(step);
      const visit = el("a.chip", { href: `#step=${step}`, onclick: closeDialog }, say("table-at-step"));
      return [
        revised && el("section.lines", { data: { standing: revised.how } }, el("h3", say("as-it-stands")), revisedLines(lines, revised, closeDialog)),
        drawSections([{ ...first, heading: say(revised ? "what-first-happened" : "what-happened") }]),
        el("div.chips", this.#source.stepTools?.(entry), visit),
        drawSections(others),
      ];
    });
  }
}

/** A phone shows one part of the table at a time. */
export function showTab(name) {
  document.querySelector("main").dataset.shown = name;
  for (const tab of document.querySelectorAll("[data-tab]")) tab.ariaPressed = String(tab.dataset.tab === name);
}
