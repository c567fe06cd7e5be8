// The scene in a replay file, which answers the viewer as a server would. Its data comes from replay_data.py.
import { untoned } from "viewer/dom.js";
import { openPacket } from "viewer/packets.js";
import { folded } from "viewer/words.js";

const STEPS_AT_A_TIME = 100;

/** A `source` for the viewer, with the number of its `last` step. */
export async function openReplay(language) {
  const { contents, value } = await openPacket(`table.${language}`);
  const { tellings, boards, voidMarks, revised, inAPacket } = contents;
  const last = boards.length - 1;

  /** A step as it was known at step `to`. */
  function entry(step, to) {
    const [, lines] = tellings[step].findLast(([since]) => since <= to);
    const voided = (voidMarks[step] ?? []).filter((mark) => mark <= to).length % 2 === 1;
    return { step, lines: value(lines), voided, revised: revised[step] ?? null };
  }

  function storyBefore(before, to) {
    const first = Math.max(0, before - STEPS_AT_A_TIME);
    return Array.from({ length: before - first }, (_, index) => entry(first + index, to));
  }

  return {
    last,
    async at(wanted) {
      const step = wanted ?? last;
      return { table: { step, last, board: value(boards[step]) }, story: storyBefore(step + 1, step) };
    },
    earlier: async (before, to) => storyBefore(before, to),
    async explain(step) {
      const why = await openPacket(`why.${Math.floor(step / inAPacket)}`);
      return why.value(why.contents[step % inAPacket][language]).map(([heading, lines, aligned]) => ({ heading, lines, aligned }));
    },
    async find(text, { offset }) {
      const words = folded(text).split(/\s+/);
      const holdsAll = (story) => words.every((word) => story.includes(word));
      const found = boards.map((_, step) => entry(step, last)).filter(({ lines }) => holdsAll(folded(lines.map(untoned).join(" "))));
      const latest = found.reverse().slice(offset, offset + STEPS_AT_A_TIME);
      return { steps: latest.map((one) => ({ ...one, address: `#step=${one.step}` })), total: found.length };
    },
  };
}
