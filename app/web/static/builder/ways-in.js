// The buttons that build something new and send it, with no form in between.
import { button } from "viewer/dom.js";
import { say } from "viewer/words.js";
import { draftOf, dropDraft, keepDraft } from "../drafts.js";
import { draftIn, openBuilder } from "./dialog.js";

function wayIn(moves, { key, title, command, field, ...options }) {
  return async () => {
    const { value, name = "" } = draftOf(key) ?? {};
    const place = { command, field, name, isNew: true };
    const save = async (built, named) => {
      await moves.send({ command: draftIn({ ...place, name: named }, built).command });
      dropDraft(key);
    };
    const leave = (built, named) => keepDraft(key, { value: built, name: named });
    await openBuilder({ title, place, value, save, leave, discard: () => dropDraft(key), ...options });
  };
}

/** For a character's card. */
export function addAbility(moves, { name, sheet }) {
  const [key, title] = [`add-ability ${name}`, say("builder.ability-of", { who: name })];
  const onclick = wayIn(moves, { key, title, command: { do: "edit", who: name }, field: "abilities", sheet, isWhole: true });
  return button(".chip", { onclick, data: { key, tool: "add-ability" } }, say("builder.add-ability"));
}

/** The buttons that stand for a `define` or a `declare` in the list of moves. Any other move has none. */
export function builderChips(moves, { id, command, blanks }) {
  const chip = (field, title, options) => {
    const key = field ? JSON.stringify({ ...command, field }) : id;
    return button(".chip", { onclick: wayIn(moves, { key, title, command, field, ...options }), data: { move: key, key } }, title);
  };
  if (!blanks.some(({ shape, entry }) => [shape, entry?.[0].shape].includes("nested"))) return undefined;
  if (command.do === "define") return [chip("conditions", say("builder.define-condition")), chip("abilities", say("builder.define-ability"), { hint: say("about.define") })];
  return command.do === "declare" ? chip(undefined, say("move.declare"), { only: blanks.map(({ name }) => name) }) : undefined;
}
