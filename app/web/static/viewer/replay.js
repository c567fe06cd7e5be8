// The offline replay. Its data comes from replay_file.py, where numbers point into a pool of shared values.
import { byId, untoned } from "viewer/dom.js";
import { Viewer } from "viewer/viewer.js";

const STEPS_AT_A_TIME = 100;
const { steps, pool } = JSON.parse(byId("scene").textContent);
const last = steps.length - 1;
const pooled = (numbers) => numbers.map((number) => pool[number]);
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** A step as it was known at step `to`. */
function entry(step, to) {
  const { tellings, voidMarks, revised } = steps[step];
  const [, lines] = tellings.findLast(([since]) => since <= to);
  return { step, lines: pooled(lines), voided: voidMarks.filter((mark) => mark <= to).length % 2 === 1, revised };
}

function storyBefore(before, to) {
  const first = Math.max(0, before - STEPS_AT_A_TIME);
  return Array.from({ length: before - first }, (_, index) => entry(first + index, to));
}

new Viewer({
  async at(wanted) {
    const step = wanted ?? last;
    const [waiting, turns, challenges, cast, piles, closed] = steps[step].board;
    const board = {
      waiting: pool[waiting],
      turns: pool[turns],
      challenges: pooled(pool[challenges]),
      cast: pooled(pool[cast]),
      piles: pool[piles],
      closed,
    };
    return { table: { step, last, board }, story: storyBefore(step + 1, step) };
  },
  earlier: async (before, to) => storyBefore(before, to),
  explain: async (step) =>
    pooled(steps[step].why).map(([heading, lines, aligned]) => ({ heading, lines: pooled(lines), aligned })),
  async find(text, { offset }) {
    const words = folded(text).split(/\s+/);
    const holdsAll = (story) => words.every((word) => story.includes(word));
    const found = steps.map((_, step) => entry(step, last)).filter(({ lines }) => holdsAll(folded(lines.map(untoned).join(" "))));
    const latest = found.reverse().slice(offset, offset + STEPS_AT_A_TIME);
    return { steps: latest.map((one) => ({ ...one, address: `#step=${one.step}` })), total: found.length };
  },
}).begin(last);
