// A control for each shape of blank.
import { playingCard } from "viewer/character.js";
import { button, el, fill } from "viewer/dom.js";
import { called, firstWorded, say, sentence, translated } from "viewer/words.js";
import { nestedControl } from "./nested.js";
import { choicesOf, currentValue, entryBlanks, isSpending, isTypedList, keyOf, usualNames } from "./values.js";

const MOST_SHOWN_CHOICES = 12;
const OF_THE_GAME = ["condition", "declared-condition", "reaction", "ability"];
const NUMBER_PAD = /^(segments|bonus_actions|reactions|count|cost|rounds|spend|times|luck|reduction|hand_size|helpers)$/;

let listsMade = 0;

/** A command may have its own word for a field: `target` is who is hit in one, and who is affected in another. */
function labelOf(blank, command) {
  const { name, shape, of, most } = blank;
  if (isSpending(blank)) return say("points-to-spend");
  if (command === "open" && name === "who" && shape === "many" && most !== 1) return say("who-takes-part");
  const label = firstWorded(`field.${command}.${name}`) ?? called("field", name);
  return of ? say("field-of", { who: of, field: label }) : sentence(label);
}

/** Names that users gave are shown as they are, unless the game has words for them. */
export const choiceLabel = ({ refers, labels }, choice) =>
  labels?.[choice] ?? (refers === "resource" && choice === "luck" ? say("field.luck") : refers === "outcome" ? called("outcome", choice) : OF_THE_GAME.includes(refers) ? translated(choice) : refers ? choice : called("word", choice));

/** What there is to say about a choice: why it is barred, or that someone is down. */
export function remarkOn({ barred = [], unlikely = [] }, choice) {
  const code = [...barred, ...unlikely].find(([name]) => name === choice)?.[1];
  return code && firstWorded(`remark.${code}`);
}

export const barredChoices = ({ barred = [] }) => [...new Set(barred.map(([choice]) => choice))];

/** `set` is called with the control's new value. `place` has the move's `command`, and the `character` who makes it. */
export function control(blank, value, place, set) {
  const [label, name] = [labelOf(blank, place.command), keyOf(blank)];
  const hint = firstWorded(`hint.${blank.name}`);
  const group = (...parts) => el("fieldset.field.wide", { name }, el("legend", label), hint && el("p.hint", hint), parts);
  const choices = choicesOf(blank, place.character);
  if (blank.shape === "flag") {
    return el("label.flag", el("input", { name, type: "checkbox", checked: value, oninput: ({ target }) => set(target.checked) }), label);
  }
  if (["many", "cards"].includes(blank.shape) || (blank.shape === "one" && blank.required && choices.length <= MOST_SHOWN_CHOICES)) {
    return group(el("div.chips", picks(blank, choices, value, place.character, set)), blank.led && el("p.hint", say("first-leads")), limit(blank, choices));
  }
  if (blank.shape === "each") return group(el("div.fields", oneForEachPart(blank, value, place, set)));
  if (blank.shape === "table" || (blank.shape === "list" && !isTypedList(blank))) return group(rows(blank, value, place, set));
  if (blank.shape === "nested") return group(nestedControl(blank, value, { ...place, label }, set));
  return el(`label.field${blank.shape === "text" ? ".wide" : ""}`, label, box(blank, value, place, set));
}

const limit = ({ most }, choices) => most < choices.length && el("p.hint", say("at-most", { count: most }));

function oneForEachPart(blank, value, place, set) {
  const picked = [...value];
  return blank.parts.map((part, at) => {
    const keep = (choice) => set([...Object.assign(picked, { [at]: choice })]);
    return el("label.field", part, box({ ...blank, name: `${blank.name} ${at + 1}`, shape: "one" }, picked[at], place, keep));
  });
}

function box(blank, value, { command, character }, set, properties = {}) {
  const common = { name: keyOf(blank), required: Boolean(blank.required), oninput: ({ target }) => set(target.value), ...properties };
  if (blank.shape === "one") {
    const words = (choice) => [choiceLabel(blank, choice), remarkOn(blank, choice)].filter(Boolean).join(" · ");
    const options = [
      choicesOf(blank, character).map((choice) => new Option(words(choice), choice, false, choice === value)),
      barredChoices(blank).map((choice) => el("option", { value: choice, disabled: true }, words(choice))),
    ];
    return el("select", common, (!blank.required || !value) && el("option", { value: "" }, "—"), options);
  }
  const placeholder = isSpending(blank) ? "" : String(blank.default ?? firstWorded(`example.${command}.${blank.name}`, `example.${blank.name}`) ?? "");
  if (blank.name === "notes") return el("textarea", { rows: 2, ...common, value });
  // A phone's number pad has no minus sign, so only counts get it.
  const inputMode = NUMBER_PAD.test(blank.name) || isSpending(blank) ? "numeric" : "text";
  const input = el("input", { placeholder, inputMode, ...common, value, autocomplete: "off" });
  if (!blank.choices) return input;
  const list = el("datalist", { id: `choices-${++listsMade}` }, blank.choices.map((choice) => new Option(translated(choice), choice)));
  input.setAttribute("list", list.id);
  return [input, list];
}

/** Several are kept in the order in which they were ticked, since the first can mean something. */
function picks(blank, choices, value, character, set) {
  const single = blank.shape === "one";
  let picked = [value].flat();
  const boxes = choices.map((choice) => {
    const oninput = ({ target }) => {
      picked = !target.checked ? picked.filter((other) => other !== choice) : single || blank.most === 1 ? [choice] : [...picked, choice];
      mark();
      set(single ? choice : picked);
    };
    const type = single ? "radio" : "checkbox";
    return el("input", { name: keyOf(blank), value: choice, type, required: single, checked: picked.includes(choice), oninput });
  });
  function mark() {
    for (const one of boxes) {
      one.classList.toggle("leads", Boolean(blank.led) && one.value === picked[0]);
      one.checked = picked.includes(one.value);
      one.disabled = !one.checked && blank.most > 1 && picked.length >= blank.most;
    }
    if (blank.shape === "cards" && blank.required) boxes[0]?.setCustomValidity(picked.length ? "" : say("pick-a-card"));
  }
  mark();
  const chip = (choice) => el("span.chip", choiceLabel(blank, choice), remarkOn(blank, choice) && el("small", remarkOn(blank, choice)));
  const barred = (value) => el("label.pick.barred", el("input", { name: keyOf(blank), value, type: single ? "radio" : "checkbox", disabled: true }), chip(value));
  return [
    boxes.map((one, at) => el("label.pick", one, blank.shape === "cards" && !blank.choices ? playingCard(character.hand[at]) : chip(one.value))),
    barredChoices(blank).map(barred),
  ];
}

/** A table or a list, with a row for each entry. */
function rows(blank, value, place, set) {
  const isTable = blank.shape === "table";
  const entries = isTable ? value.map(([key, held, first]) => [key, { ...held }, first]) : value.map((item) => [item]);
  const changed = () => set(isTable ? entries : entries.map(([item]) => item));
  const what = firstWorded(`entry.${place.command}.${blank.name}`, `entry.${blank.refers === "character" ? "who" : blank.name}`) ?? labelOf(blank, place.command);
  const list = el("div.rows");

  function row(entry) {
    const keep = (holder, key) => (typed) => ((holder[key] = typed), changed());
    const keyBlank = { name: `${blank.name} name`, shape: blank.choices ? "one" : "name", choices: blank.choices, refers: blank.refers };
    const example = firstWorded(`first.${blank.name}`) ?? "";
    // A table's usual entry cannot be renamed or taken out, only given another value.
    const usual = isTable && blank.usual?.[usualNames(blank).indexOf(entry[0])];
    const key = box(keyBlank, entry[0], place, keep(entry, 0), { ariaLabel: what, ...(usual && { readOnly: true, tabIndex: -1 }), ...(!blank.choices && { placeholder: example }) });
    const parts = (isTable ? entryBlanks(blank) : []).map((one) => {
      const [held, store] = [currentValue(one, entry[1][one.name]), keep(entry[1], one.name)];
      if (one.name || one.shape === "many") return control({ ...one, name: one.name || "who" }, held, { command: blank.name }, store);
      if (one.shape === "nested") return nestedControl({ ...one, name: blank.name }, held, { ...place, label: what, row: () => entry[0] }, store);
      const className = one.shape === "text" ? "wide" : "value";
      const properties = { name: `${blank.name} value`, ariaLabel: usual ? entry[0] : say("value"), className, ...(usual && { placeholder: usual[1] ?? "" }) };
      return box({ ...one, name: blank.name }, held, place, store, properties);
    });
    const onclick = () => {
      entries.splice(entries.indexOf(entry), 1);
      element.remove();
      add.focus();
      changed();
    };
    const remove = button(".quiet", { ariaLabel: say("row.remove"), disabled: Boolean(usual), onclick }, "×");
    const isShort = parts.every((part) => part.className === "value");
    const element = el("div.row", key, isShort && parts, remove, !isShort && el("div.fields", parts));
    return element;
  }

  const add = button(".quiet.add", { name: `${blank.name} add`, ariaLabel: say("row.add-to", { field: labelOf(blank, place.command) }) }, say("row.add"));
  add.onclick = () => {
    entries.push(["", {}]);
    list.appendChild(row(entries.at(-1))).firstElementChild.focus();
  };
  return [fill(list, entries.map(row)), add];
}
