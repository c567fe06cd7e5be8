// The story, the board and the timeline, kept at one step together.
import { drawBoard } from "./board.js";
import { drawSections, showDialog } from "./dialog.js";
import { byId, fill } from "./dom.js";
import { Story } from "./story.js";

const REWRITES_THE_PAST = ["void", "reveal"];

/**
 * `source` is the server or the data in a replay file. It has `at(step)`, `earlier(before, to)` and
 * `explain(step)`, where a null step means the latest, and may have `failed(error)` and `rewound(flag)`.
 */
export class Viewer {
  #source;
  #story = new Story((step) => this.#explain(step));
  #last = 0;
  #wanted = null;
  #loading = false;
  #outdated = false;

  constructor(source) {
    this.#source = source;
    byId("timeline").oninput = (event) => this.go(event.target.valueAsNumber);
    byId("back").onclick = () => this.go((this.#wanted ?? this.#last) - 1);
    byId("forward").onclick = () => this.go((this.#wanted ?? this.#last) + 1);
    byId("latest").onclick = () => this.go(null);
    byId("earlier").onclick = () =>
      source.earlier(this.#story.first, this.#story.last).then((found) => this.#story.prepend(found), source.failed);
  }

  /** One request at a time, so dragging the slider skips steps instead of queueing them. */
  async go(step) {
    this.#wanted = step === null || step >= this.#last ? null : Math.max(0, step);
    this.#drawTimeline();
    this.#outdated = true;
    if (this.#loading) return;
    this.#loading = true;
    try {
      while (this.#outdated) {
        this.#outdated = false;
        const { table, story } = await this.#source.at(this.#wanted);
        this.#last = Math.max(this.#last, table.last);
        drawBoard(table.board, table.characters);
        this.#drawTimeline();
        this.#story.show(story);
      }
    } catch (error) {
      this.#source.failed?.(error);
    } finally {
      this.#loading = false;
    }
  }

  /** New steps have been taken, and this is the table after them. */
  advance(entries, table) {
    this.#last = table.last;
    this.#drawTimeline();
    if (this.#wanted !== null) return;
    const unseen = entries.filter((entry) => entry.step > this.#story.last);
    const joinsUp = this.#story.last >= 0 && this.#story.last + unseen.length === table.last;
    if (this.#loading || !joinsUp || unseen.some((entry) => REWRITES_THE_PAST.includes(entry.command.do))) {
      this.go(null);
    } else {
      drawBoard(table.board, table.characters);
      this.#story.append(unseen);
    }
  }

  #drawTimeline() {
    const step = this.#wanted ?? this.#last;
    Object.assign(byId("timeline"), { max: this.#last, value: step });
    fill(byId("position"), `Step ${step} of ${this.#last}`);
    byId("latest").classList.toggle("primary", this.#wanted !== null);
    this.#source.rewound?.(this.#wanted !== null);
  }

  #explain(step) {
    showDialog(`Step ${step}`, async () => {
      const [first, ...others] = await this.#source.explain(step);
      return drawSections([{ ...first, heading: "What happened" }, ...others]);
    });
  }
}
