// A `nested` blank in a form: what it holds, in words, and a button that opens the builder on it.
import { button, complain, el, fill, toned } from "viewer/dom.js";
import { say } from "viewer/words.js";
import { draftIn, openBuilder } from "./builder/dialog.js";
import { isEmpty } from "./builder/editor.js";
import { reading } from "./builder/readback.js";

// The commands that are an ability or a condition themselves, each with the blanks that stay in its form.
const BESIDE_THE_BUILDER = { declare: ["name", "why"], condition: ["who", "name", "rounds", "why"] };
const IN_WORDS = ["abilities", "conditions", "then", "each", "terms"];

const readings = new WeakMap();

/** The move with one blank in place of all that a builder asks for. That blank has their names as its `keys`. */
export function withBuilder(move) {
  const kept = move?.blanks.some(({ shape, keys }) => shape === "nested" && !keys) && BESIDE_THE_BUILDER[move.command.do];
  if (!kept) return move;
  const keys = move.blanks.map(({ name }) => name).filter((name) => !kept.includes(name));
  const blanks = move.blanks.filter(({ name }) => kept.includes(name));
  return { ...move, blanks: blanks.toSpliced(blanks.findIndex(({ name }) => name === "name") + 1, 0, { name: "terms", shape: "nested", keys }) };
}

/** What a command gives a blank. */
export function givenTo({ name, keys }, command) {
  if (!keys) return command[name];
  const given = Object.entries(command).filter(([key, value]) => keys.includes(key) && value !== null);
  return given.length > 0 ? Object.fromEntries(given) : undefined;
}

/** `host.command()` is the form's command so far, and `host.redraw()` draws the form anew. `row()` names a table's entry. */
export function nestedControl(blank, held, { label, host, row }, set) {
  const value = held || undefined;
  const place = () => {
    const { why, ...command } = host.command();
    for (const key of blank.keys ?? []) delete command[key];
    return { command, field: blank.keys ? undefined : blank.name, name: row?.(), merges: host.isPast && command.do === "edit" };
  };
  const onclick = () => {
    const at = place();
    const keep = (built) => (set(isEmpty(built) && !row ? "" : built), host.redraw());
    const sheet = ["join", "edit"].includes(at.command.do) ? at.command : undefined;
    const title = at.name || (blank.keys && at.command.name) || label;
    opener.value = at.name ?? "";
    openBuilder({ title, place: at, value, save: keep, leave: keep, only: blank.keys, sheet, isWhole: at.command.do === "edit" && !host.isPast });
  };
  const words = say(value ? "builder.change" : "builder.open");
  const opener = button(".chip", { name: `${blank.name} build`, value: row?.() ?? "", ariaLabel: say("field-of", { who: row?.() || label, field: words }), onclick }, words);
  const told = el("div.told", { data: { told: "" } });
  if (value) queueMicrotask(() => tell(told, blank, value, place));
  return el("div.nested.wide", told, opener);
}

async function tell(box, { name }, value, place) {
  if (!IN_WORDS.includes(name)) return fill(box, say("builder.entries", { count: Object.keys(value).length }));
  try {
    if (!readings.has(value)) readings.set(value, reading(draftIn(place(), value)));
    const { spans, fault } = await readings.get(value);
    if (fault) readings.delete(value); // Another field of the form may put it right.
    fill(box, fault ? complain(el("div.refusal"), fault) : toned(spans));
  } catch {
    readings.delete(value); // The builder says what is wrong, once it is opened.
  }
}
