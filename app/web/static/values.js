// What a form's controls hold, and the fields of a command that it stands for.
// A control holds text, a flag, a list of texts, the very value of a `nested` blank, or for a table a list of `[key, value, first key]` rows.
// A row that a person added has no first key.
import { called, say, translated } from "viewer/words.js";

export const keyOf = ({ name, of }) => (of ? `${name} of ${of}` : name);

const isOfCards = (name) => ["cards", "draws"].includes(name);

/** A card's code as the reader writes it: `QD` is `D♦` in French. */
const cardName = (code) => code.replace(/^(10|\w)([HDSC])$/, (_, rank, suit) => called("rank", rank) + called("suit", suit));

/** Faces and cards are quicker typed in one box than in a row each. */
export const isTypedList = ({ shape, name, entry }) => shape === "list" && (isOfCards(name) || entry?.[0].shape === "number");

/** What a blank picks from. `character` is the sheet of whoever makes the move. */
export function choicesOf({ shape, choices, refers, cases = [] }, character) {
  const own = cases.find(({ on, holds, only }) => on === "who" && only && holds?.includes(character?.name));
  if (own || choices) return own?.only ?? choices;
  if (shape === "cards") return character?.hand.map((card) => card.code) ?? [];
  return character?.names[refers] ?? [];
}

/** The blank as its `cases` leave it, or null if it must stay empty. `valueOf(name)` gives what another field holds. */
export function narrowedBlank({ cases = [], other_than: other, ...blank }, valueOf) {
  const held = (name) => [valueOf(name)].flat().filter(Boolean).map(String);
  for (const { on, holds, only, required, most, why } of cases) {
    const values = held(on);
    if (holds ? !(values.length ? values : [""]).some((value) => holds.includes(value)) : values.length === 0) continue;
    if (why) blank.barred = [...(blank.barred ?? []), ...blank.choices.filter((choice) => !only.includes(choice)).map((choice) => [choice, why])];
    if (only) blank.choices = blank.choices?.filter((choice) => only.includes(choice)) ?? only;
    if (required) blank.required = true;
    if (most) blank.most = most;
  }
  if (other) blank.choices = blank.choices.filter((choice) => !held(other).includes(choice));
  return (cases.length > 0 || other) && blank.choices?.length === 0 ? null : blank;
}

/** True for a number that can only take something away. A person types how much, with no sign. */
export const isSpending = ({ shape, most }) => shape === "number" && most < 0;

/** Several characters as one, who has only what they all have. */
export function inCommon([first, ...others]) {
  if (others.length === 0) return first;
  const shared = ([subject, names]) => [subject, names.filter((name) => others.every((other) => other.names[subject].includes(name)))];
  return { hand: [], names: Object.fromEntries(Object.entries(first.names).map(shared)) };
}

/** The blanks of a table's entry. Those that name something on a sheet are typed, as the sheet may be new. */
export const entryBlanks = ({ entry }) => entry.map((one) => (one.shape === "one" && !one.choices ? { ...one, shape: "name" } : one));

/** The entries that the game gives a table or a list, unless the form says otherwise. */
export const usualNames = ({ usual = [] }) => usual.map(([name]) => name);

/** What a control holds: what was typed if it still fits, or else where it starts. */
export function currentValue(blank, typed, character) {
  const choices = choicesOf(blank, character);
  switch (blank.shape) {
    case "flag":
      return typed ?? blank.default ?? false;
    case "many":
    case "cards":
      return (typed ?? usualNames(blank)).filter((choice) => choices.includes(choice)).slice(0, blank.most);
    case "each":
      return blank.parts.map((_, at) => (choices.includes(typed?.[at]) ? typed[at] : ""));
    case "one": {
      // Nobody is attacked for coming first in a list, or for being all that is left in it.
      const first = blank.required && (blank.name !== "target" || (choices.length === 1 && !blank.unlikely)) ? choices[0] : "";
      return choices.includes(typed) ? typed : (blank.default ?? first ?? "");
    }
    case "table":
      return typed ?? usualNames(blank).map((name) => [name, {}]);
    case "list":
      return typed ?? (isTypedList(blank) ? "" : usualNames(blank));
    case "number":
      return typed ?? (blank.required && blank.most >= 0 ? String(blank.default ?? "") : "");
    default:
      return typed ?? (blank.shape === "text" && blank.required ? translated(blank.default ?? "") : "");
  }
}

/** The other way round from `commandValue`, for a form that starts with a sheet or an earlier step in it. */
export function heldValue(blank, value) {
  if (value === undefined || value === null) return undefined;
  if (blank.shape === "nested") return value.length === 0 ? undefined : value;
  if (blank.shape === "difficulty") return [value].flat().join(",");
  if (isTypedList(blank)) return [value].flat().map((one) => (isOfCards(blank.name) ? cardName(one) : one)).join(" ");
  if (["many", "cards", "list"].includes(blank.shape)) return [value].flat().map(String);
  if (blank.shape !== "table") return blank.shape === "flag" ? value : typeof value === "object" ? undefined : String(value);
  const held = (entry) => Object.fromEntries(entryBlanks(blank).map((one) => [one.name, heldValue(one, one.name ? entry[one.name] : entry)]));
  return Object.entries(value).map(([key, entry]) => [key, held(entry), key]);
}

/** Undefined if the field is left out. Numbers go as text: the server reads them, and says what is wrong. */
export function commandValue(blank, value) {
  if (value === false || value === true) return value || (blank.default ? false : undefined);
  if (blank.shape === "table") return tableValue(blank, value);
  if (blank.shape === "nested") return value || undefined;
  if (isSpending(blank)) value = value.trim().replace(/^(?=\d)/, "-");
  if (isTypedList(blank)) value = value.split(/[,;]/.test(value) && isOfCards(blank.name) ? /[,;]/ : /[\s,;]/);
  const given = typeof value === "string" ? value.trim() : value.map((item) => item.trim()).filter(Boolean);
  if (blank.usual && same(given, usualNames(blank))) return undefined;
  return given.length || blank.usual ? given : undefined;
}

/** As `commandValue`, but a table's half-typed rows are left out. */
export function valueSoFar(blank, value) {
  if (blank.shape !== "table") return commandValue(blank, value);
  const whole = (row) => {
    try {
      return tableValue(blank, [row]);
    } catch {
      return undefined;
    }
  };
  const rows = value.map(whole).filter(Boolean);
  return rows.length > 0 ? Object.assign({}, ...rows) : undefined;
}

function tableValue(blank, rows) {
  const table = new Map();
  for (const [written, held] of rows) {
    const name = written.trim();
    const fields = entryBlanks(blank).map((one) => [one.name, commandValue(one, currentValue(one, held[one.name]))]);
    const given = Object.fromEntries(fields.filter(([, value]) => value !== undefined));
    if ((!name || usualNames(blank).includes(name)) && Object.keys(given).length === 0) continue;
    if (!name) throw new Error(say("row.needs-name"));
    if (table.has(name)) throw new Error(say("row.twice", { name }));
    if (fields[0][0] === "" && !("" in given)) throw new Error(say("row.needs-value", { name }));
    table.set(name, given[""] ?? given);
  }
  return table.size ? Object.fromEntries(table) : undefined;
}

/** The rows of a table that have been given other names, as old name → new name. */
export const renamedRows = (rows) =>
  Object.fromEntries(rows.map(([key, , first]) => [first, key.trim()]).filter(([first, key]) => first && key && key !== first));

const RENAMEABLE = ["attributes", "skills", "resources", "attacks", "abilities"];

const isTable = (value) => value?.constructor === Object;
const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** The fields that are new or other than `before`, and the names of those that are gone. */
export function differences(before, after) {
  const set = Object.fromEntries(Object.entries(after).filter(([name, value]) => !same(value, before[name])));
  return { set, unset: Object.keys(before).filter((name) => !Object.hasOwn(after, name)) };
}

/** What to `set` and `unset`. A correction merges tables by key, so one that lost an entry is unset and given whole (K14). */
export function amendment(before, after) {
  const { set, unset } = differences(before, after);
  const shrank = (was, now) => isTable(was) && isTable(now) && Object.keys(was).some((key) => !Object.hasOwn(now, key) || shrank(was[key], now[key]));
  return { set, unset: [...unset, ...Object.keys(set).filter((name) => shrank(before[name], set[name]))] };
}

/** The fields that a correction would change, as a form holds them. One that goes is null. */
export function amended(command, set = {}, unset = []) {
  const without = (table, [name, ...rest]) => Object.fromEntries(Object.entries(table).flatMap(([key, value]) => {
    if (key.toLowerCase() !== name.toLowerCase()) return [[key, value]];
    return rest.length && isTable(value) ? [[key, without(value, rest)]] : [];
  }));
  const merged = (old, now) => (isTable(old) && isTable(now)
    ? { ...old, ...Object.fromEntries(Object.entries(now).map(([key, value]) => [key, merged(old[key], value)])) }
    : now);
  const after = merged(unset.reduce((table, path) => without(table, path.split(".")), command), set ?? {});
  const changed = differences(command, after);
  return { ...Object.fromEntries(changed.unset.map((name) => [name, null])), ...changed.set };
}

/** A table with its entries under their new `names`. */
function withNames(table, names) {
  const named = new Map();
  for (const [old, entry] of Object.entries(table)) {
    const name = Object.hasOwn(names, old) ? names[old] : old;
    // An edit renames before it removes, so the name of a row that goes is not free yet.
    if (named.has(name)) throw new Error(say("row.still-taken", { name }));
    named.set(name, entry);
  }
  return Object.fromEntries(named);
}

/**
 * An edit merges tables by key, so it names only what has changed, and the paths to `remove` (P8).
 * `renamed` has each table's `renamedRows`, which keep their places and what is left of them.
 */
export function sheetEdit(before, after, renamed = {}) {
  const rename = Object.entries(renamed).filter(([table, names]) => RENAMEABLE.includes(table) && !same(names, {}));
  const start = { ...before, ...Object.fromEntries(rename.map(([table, names]) => [table, withNames(before[table], names)])) };
  const remove = [];
  function changes(was, now, path) {
    const emptied = Object.keys(was).filter((name) => !Object.hasOwn(now, name) && (was[name] === true || (!path && isTable(was[name]))));
    const { set, unset } = differences(was, { ...now, ...Object.fromEntries(emptied.map((name) => [name, was[name] === true ? false : {}])) });
    remove.push(...unset.map((name) => path + name));
    const inner = Object.entries(set).map(([name, value]) => [name, isTable(was[name]) ? changes(was[name], value, `${path}${name}.`) : value]);
    return Object.fromEntries(inner.filter(([name, value]) => !(isTable(was[name]) && same(value, {}))));
  }
  return { ...(rename.length > 0 && { rename: Object.fromEntries(rename) }), ...changes(start, after, ""), ...(remove.length > 0 && { remove }) };
}
