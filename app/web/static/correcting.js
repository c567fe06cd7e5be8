// Putting an earlier step right. The game master sees what would change before it does; a player can ask.
import { closeDialog, drawSections, showDialog } from "viewer/dialog.js";
import { alertBox, button, el, fill } from "viewer/dom.js";
import { listed, say } from "viewer/words.js";
import { get, post } from "./api.js";
import { MoveForm } from "./form.js";
import { onSubmit } from "./submitting.js";
import { amended, amendment } from "./values.js";

// The step may have a `reason` of its own.
const WHY = { name: "why", shape: "text", required: true };

/** The buttons for a step of the story. */
export function correctionTools(moves, { step, command, affects, voided }) {
  const { player, characters, board, moves: offered } = moves.table;
  if (step === 0 || voided || board.closed || offered.length === 0) return [];
  const chip = (key, show) => button(".chip", { onclick: () => show(moves, { step }), name: key }, say(`move.${key}`));
  if (player !== null) {
    if (characters.includes(command.who)) return command.do === "appeal" ? [] : [chip("appeal", showCorrection)];
    const who = affects.find((one) => characters.includes(one));
    return who === undefined ? [] : [chip("appeal", () => showObjection(moves, { step, who }))];
  }
  return [command.do !== "correct" && chip("amend", showCorrection), chip("take-back", showTakingBack)];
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

async function preview(moves, command, outcome) {
  const { sections, refused, later, receipt } = await post("preview", { command });
  const inTheWay = refused.map(({ step }) => step);
  const words = inTheWay.length ? say("drop-too", { count: inTheWay.length, steps: listed(inTheWay.map(String)) }) : say("make-it-so");
  const blocked = later.some((scene) => scene.refused.length > 0);
  const form = el("form.foot", alertBox(),
    later.length > 0 && button("", { name: "alone", onclick: () => preview(moves, { ...command, alone: true }, outcome) }, say("only-this-scene")),
    el("button.primary", { name: inTheWay.length ? "drop" : "apply", disabled: blocked && !inTheWay.length }, words));
  onSubmit(form, async () => {
    if (inTheWay.length) return preview(moves, { ...command, drop: [...(command.drop ?? []), ...inTheWay] }, outcome);
    try {
      // With this receipt, it lands only on the table that was previewed.
      await moves.send({ command, seen: receipt });
      closeDialog();
    } catch (error) {
      if (error.code !== "stale") throw error;
      await preview(moves, command, outcome);
      outcome.prepend(el("p.notice-box", { role: "alert" }, say("previewed-again")));
    }
  });
  fill(outcome, drawSections(sections), el("p.faint", say("reason-is-public")), form).focus();
  outcome.scrollIntoView({ block: "nearest" });
}
