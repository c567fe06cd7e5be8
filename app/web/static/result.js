// The story of the viewer's own last move, for as long as it stands as it was told.
import { byId, el, fill } from "viewer/dom.js";
import { storyLines } from "viewer/story.js";

const MOST_LINES = 12;
const MAY_OVERTURN = ["void", "correct", "dismiss", "reroll", "adjust", "ruling"];

export class Result {
  /** The step that is shown, or that was shown last. */
  step = 0;
  #overturnedAt = 0;

  /** The answer to a move can come after the news of a step that overturned it. */
  show({ step, lines: story, events }) {
    this.step = step;
    if (step < this.#overturnedAt) return;
    // Whom the table waits for is the prompt's to say, since that soon changes.
    const wait = events.some(({ type }) => type === "waiting") ? story.findLastIndex(([[, tone]]) => tone === "notice") : -1;
    const lines = story.filter((_, at) => at !== wait);
    fill(byId("result"), el("div", lines.length > MOST_LINES && el("p.faint", "…"), storyLines(lines.slice(-MOST_LINES))));
  }

  clear() {
    fill(byId("result"));
  }

  saw(entries) {
    const overturning = entries.filter(({ command }) => MAY_OVERTURN.includes(command.do));
    this.#overturnedAt = Math.max(this.#overturnedAt, ...overturning.map(({ step }) => step));
    if (this.#overturnedAt > this.step) this.clear();
  }
}
