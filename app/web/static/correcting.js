// Putting an earlier step right. The game master sees what would change before it does; a player can ask.
import { closeDialog, showDialog } from "viewer/dialog.js";
import { button, el, fill } from "viewer/dom.js";
import { say } from "viewer/words.js";
import { get } from "./api.js";
import { MoveForm } from "./form.js";
import { preview } from "./preview.js";
import { amended, amendment } from "./values.js";

// The step may have a `reason` of its own.
const WHY = { name: "why", shape: "text", required: true };

/** The buttons for a step of the story. */
export function correctionTools(moves, { step, command, affects, stands, correctable }) {
  const { player, characters, board, voidable, moves: offered } = moves.table;
  if (board.closed || offered.length === 0) return [];
  const chip = (key, show) => button(".chip", { onclick: () => show(moves, { step }), name: key }, say(`move.${key}`));
  if (player !== null) {
    if (!stands) return [];
    if (characters.includes(command.who)) return [chip("appeal", showCorrection)];
    const who = affects.find((one) => characters.includes(one));
    return who === undefined ? [] : [chip("appeal", () => showObjection(moves, { step, who }))];
  }
  // A correction can be taken back only while nothing has been played since.
  return [correctable && chip("amend", showCorrection), (stands || step === voidable) && chip("take-back", showTakingBack)];
}

/** The form starts with what is `set` and `unset` already, as in a player's request. */
export function showCorrection(moves, { step, set, unset = [], reason }) {
  const key = moves.table.player === null ? "amend" : "appeal";
  showDialog(say("step", { step }), async () => {
    const { command, blanks } = await get(`steps/${step}/form`);
    const asked = { ...amended(command, set, unset), why: reason };
    const fixed = { do: command.do, ...(!blanks.some(({ name }) => name === "who") && { who: command.who }) };
    return steps(moves, { command: fixed, blanks: [...blanks, WHY], words: { key } }, { start: command, asked }, ({ why, ...now }, was) => {
      const changed = amendment(was, now);
      if (key === "appeal") return { do: "appeal", who: command.who, step, reason: why, ...changed };
      return { do: "correct", step, reason: why, ...changed };
    });
  });
}

/** An appeal against someone else's step, which gives only a reason. */
function showObjection(moves, { step, who }) {
  const move = { command: { do: "appeal", who }, blanks: [WHY], words: { key: "appeal" }, about: say("about.objection") };
  showDialog(say("step", { step }), async () => steps(moves, move, {}, ({ why }) => ({ do: "appeal", who, step, reason: why })));
}

function showTakingBack(moves, { step }) {
  const move = { command: { do: "void" }, blanks: [WHY], words: { key: "take-back" } };
  showDialog(say("step", { step }), async () => steps(moves, move, {}, ({ why }) => ({ do: "void", step, reason: why })));
}

/** A form, and under it what its command would do. `read` makes that command of the form's fields. */
function steps(moves, move, options, read) {
  const outcome = el("div.preview", { data: { preview: "" }, tabIndex: -1 });
  const send = (...written) => {
    const command = read(...written);
    return command.do === "appeal" ? moves.send({ command }).then(closeDialog) : preview(moves, command, outcome);
  };
  const form = new MoveForm({ ...move, id: "amendment", past: true }, moves.table.board.cast, { ...options, send, cancel: closeDialog });
  form.onchange = () => fill(outcome);
  return [form.element, outcome];
}
