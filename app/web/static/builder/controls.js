// A control for each field of an outline. Each changes its own key of the draft in place, and leaves all others alone.
import { button, el } from "viewer/dom.js";
import { called, firstWorded, say, sentence, translated } from "viewer/words.js";

const NUMBERS = ["number", "formula", "difficulty", "rating"];
const OPEN_ENDED = ["declared-condition", "damage-type"];
const ANOTHER = "\n"; // No name can be this.

let listsMade = 0;

const joinedPath = (path, key) => (path ? `${path}.${key}` : String(key));
const named = (path) => ({ name: path, data: { key: path } });

/** A few options, of which one is picked. Each is a value and its words. */
export function options(path, picked, all, pick) {
  const option = ([value, words]) => {
    const input = el("input", { type: "radio", name: path, value, checked: value === picked, onchange: () => pick(value), data: { key: `${path} ${value}` } });
    return el("label.pick", input, el("span.chip", words));
  };
  return el("div.chips", all.filter(Boolean).map(option));
}

export const question = (key, path, ...parts) => el("fieldset.question", { data: { path } }, el("legend", say(`builder.ask.${key}`)), parts);

/** Cards in an order that matters. `card(item, path, tools)` draws one, with the buttons that move and remove it. */
export function cards(editor, list, path, card, emptied) {
  const drawn = list.map((item, at) => {
    const here = joinedPath(path, at + 1);
    const tool = (does, mark, onclick) => button(".quiet.tool", { ...named(`${here} ${does}`), ariaLabel: say(`builder.${does}`), title: say(`builder.${does}`), onclick }, mark);
    const up = () => {
      list.splice(at - 1, 2, item, list[at - 1]);
      editor.rearranged(`${joinedPath(path, at)} ${at > 1 ? "move-up" : "remove"}`);
    };
    const remove = () => {
      list.splice(at, 1);
      if (list.length === 0) emptied?.();
      editor.rearranged(`${path} add`);
    };
    return el("li.piece", { data: { path: here } }, card(item, here, el("span.tools", at > 0 && tool("move-up", "↑", up), tool("remove", "×", remove))));
  });
  return list.length > 0 && el("ol.pieces", drawn);
}

export const addButton = (path, label, onclick, words = say("row.add")) =>
  button(".chip.adds", { ...named(`${path} add`), ariaLabel: words === say("row.add") ? say("row.add-to", { field: label }) : null, onclick }, words);

/** One table of the draft, such as an ability or its save. Whatever no caller has asked for goes under `more`. */
export class Group {
  #shown = new Set();

  /** `only` limits its fields. `inherited` has the values that hold where it gives none. */
  constructor(editor, value, model, path, { only, inherited = {} } = {}) {
    Object.assign(this, { editor, value, model, path, inherited });
    this.specs = Object.fromEntries(Object.entries(editor.outline.models[model]).filter(([name]) => only?.includes(name) ?? true));
  }

  pathOf(name) {
    return joinedPath(this.path, name);
  }

  labelOf(name) {
    return sentence(firstWorded(`build.${this.model}.${name}`, `build.${name}`) ?? called("field", name));
  }

  has(name) {
    return this.value[name] !== undefined;
  }

  /** Undefined takes the key out. */
  set(name, value) {
    if (value === undefined) delete this.value[name];
    else this.value[name] = value;
    this.editor.changed();
  }

  /** Have these keys and none of the other `rivals`. What goes is put by, and comes back if it is chosen again. */
  switchTo(rivals, keys) {
    const putBy = this.editor.putBy(this.value);
    for (const name of rivals) {
      if (this.has(name)) putBy[name] = this.value[name];
      this.set(name, keys[name]);
    }
  }

  earlier(name) {
    return this.value[name] ?? this.editor.putBy(this.value)[name];
  }

  /** Mark some fields as dealt with. One that holds a value is never hidden by `unlessSet`. */
  took(...names) {
    for (const name of names) this.#shown.add(name);
  }

  unlessSet(...names) {
    this.took(...names.filter((name) => !this.has(name)));
  }

  inner(name) {
    this.took(name);
    return new Group(this.editor, this.value[name], this.specs[name].model, this.pathOf(name));
  }

  fields(...names) {
    return names.map((name) => this.field(name));
  }

  /** The fields that are left and hold a value. */
  filled() {
    return this.fields(...Object.keys(this.specs).filter((name) => this.has(name)));
  }

  /** A field's control, unless it is drawn already. A `needed` one keeps its key while it is empty. */
  field(name, how = {}) {
    const spec = this.specs[name];
    if (!spec || this.#shown.has(name)) return null;
    this.took(name);
    const [path, label, value] = [this.pathOf(name), this.labelOf(name), this.value[name]];
    const set = (now) => this.set(name, now ?? (how.needed ? "" : undefined));
    const own = ["uses", "parts", "use"].includes(name) || (this.model === "test" && name === "attribute");
    const place = { editor: this.editor, path, label, own, ...how };
    const group = (...parts) => el("fieldset.field.wide", { data: { path } }, el("legend", label), parts);
    if (spec.shape === "flag") return this.#flag(name);
    if (spec.shape === "group") return this.#optionalGroup(name);
    if (spec.shape === "table") return group(table(spec, value, place, set));
    if (spec.inner?.model) return group(this.editor.listOf(spec.inner.model, value ?? [], path, { label, keep: set, ...how }));
    if (spec.shape === "list") return group((how.choices ?? spec.inner.choices) ? ticks(spec, value, place, set) : rows(spec, value, place, set));
    const inherited = this.inherited[name];
    const placeholder = String(inherited ?? firstWorded(`builder.example.${name}`) ?? "");
    return el(`label.field${spec.shape === "text" ? ".wide" : ""}`, { data: { path } }, label, box(spec, value, { placeholder, inherited, ...place }, set));
  }

  /** The fields that are left, folded away after any `first` control. */
  more(words = say("builder.more"), first = null) {
    const rest = [first, ...this.fields(...Object.keys(this.specs))].filter(Boolean);
    const { unfolded } = this.editor;
    const ontoggle = ({ target }) => unfolded.set(this.value, target.open);
    const summary = el("summary", { data: { key: `${this.path} more` } }, words);
    return rest.length > 0 && el("details.wide", { open: unfolded.get(this.value) ?? false, ontoggle }, summary, el("div.fields", rest));
  }

  #checkbox(name, checked, onchange) {
    const input = el("input", { ...named(this.pathOf(name)), type: "checkbox", checked, onchange: ({ target }) => onchange(target.checked) });
    return el("label.flag", input, this.labelOf(name));
  }

  #flag(name) {
    const usual = this.inherited[name] ?? false;
    const box = this.#checkbox(name, this.value[name] ?? usual, (checked) => this.set(name, checked === usual ? undefined : checked));
    return el("div.flagged", { data: { path: this.pathOf(name) } }, box);
  }

  #optionalGroup(name) {
    const toggle = (checked) => {
      this.switchTo([name], checked ? { [name]: this.earlier(name) ?? this.editor.fresh(this.specs[name].model) } : {});
      this.editor.rearranged();
    };
    const fields = this.has(name) && el("div.fields.within", this.editor.fieldsOf(this.inner(name)));
    return el("div.wide", { data: { path: this.pathOf(name) } }, this.#checkbox(name, this.has(name), toggle), fields);
  }
}

/** One value. `set` is given undefined once it is empty. */
function box(spec, value, { editor, path, own, inherited, isOpenEnded, ariaLabel = null, placeholder = "", except = [] }, set) {
  const common = { ...named(path), ariaLabel };
  const read = (text) => (NUMBERS.includes(spec.shape) && /^[-+]?\d{1,15}$/.test(text) ? Number(text) : text || undefined);
  const oninput = ({ target }) => set(read(target.value.trim()), target);
  const input = () => el("input", { ...common, placeholder, value: value ?? "", autocomplete: "off", autocapitalize: "off", oninput });
  const names = spec.choices ?? editor.namesOf(spec.refers, own).filter((name) => !except.includes(name));
  if (names.length === 0) return input();
  const wordFor = (name) => (spec.choices ? (firstWorded(`builder.word.${name}`) ?? called("word", name)) : translated(name));
  if (OPEN_ENDED.includes(spec.refers) || isOpenEnded) {
    const list = el("datalist", { id: `names-${++listsMade}` }, names.map((name) => new Option(wordFor(name), name)));
    const typed = input();
    typed.setAttribute("list", list.id);
    return [typed, list];
  }
  const all = [...new Set([...names, value].filter(Boolean))];
  const onchange = ({ target }) => {
    if (target.value !== ANOTHER) return set(target.value || undefined, target);
    const typed = Object.assign(input(), { value: "" });
    target.replaceWith(typed);
    set(undefined, typed);
    typed.focus();
  };
  const none = new Option(inherited ? wordFor(inherited) : "—", "");
  const another = !spec.choices && new Option(say("builder.another"), ANOTHER);
  return el("select", { ...common, onchange }, none, all.map((name) => new Option(wordFor(name), name, false, name === value)), another);
}

/** Any of a few words. */
function ticks(spec, value, { path, choices = spec.inner.choices, wordFor = (word) => called("word", word), hint }, set) {
  let picked = [value ?? []].flat();
  const tick = (word) => {
    const onchange = ({ target }) => {
      picked = target.checked ? [...picked, word] : picked.filter((other) => other !== word);
      set(picked.length > 0 ? picked : undefined);
    };
    const input = el("input", { type: "checkbox", name: path, value: word, checked: picked.includes(word), onchange, data: { key: `${path} ${word}` } });
    return el("label.pick", input, el("span.chip", wordFor(word)));
  };
  return [el("div.chips", [...new Set([...choices, ...picked])].map(tick)), hint && el("p.hint", hint)];
}

const removeButton = (path, onclick) => button(".quiet", { ...named(`${path} remove`), ariaLabel: say("row.remove"), onclick }, "×");

/** A list of plain values, with a row for each. */
function rows(spec, value, place, set) {
  const { editor, path, label } = place;
  const list = [value ?? []].flat();
  const keep = () => set(list.length > 0 ? list : undefined);
  const row = (item, at) => {
    const here = joinedPath(path, at + 1);
    const typed = box({ refers: spec.refers, ...spec.inner }, item, { ...place, path: here, ariaLabel: label }, (now) => ((list[at] = now ?? ""), keep()));
    return el("div.row", typed, removeButton(here, () => (list.splice(at, 1), keep(), editor.rearranged(`${path} add`))));
  };
  const add = () => (list.push(""), keep(), editor.rearranged(joinedPath(path, list.length)));
  return el("div.entries", list.map(row), addButton(path, label, add));
}

/** Values by name, with a row for each. */
function table(spec, value, place, set) {
  const { editor, path, label, own } = place;
  const entries = Object.entries(value ?? {});
  const keys = () => entries.map(([key]) => key);
  const keep = () => set(entries.length > 0 ? Object.fromEntries(entries) : undefined);
  const row = (entry, at) => {
    const here = joinedPath(path, at + 1);
    const rename = (key = "", control) => {
      const isTaken = entries.some((other) => other !== entry && other[0] === key);
      control.setCustomValidity(isTaken ? say("row.twice", { name: key }) : "");
      if (isTaken) return control.reportValidity();
      entry[0] = key;
      keep();
    };
    const except = keys().filter((key) => key !== entry[0]);
    const key = box({ shape: "name", refers: spec.refers }, entry[0], { ...place, path: `${here} name`, ariaLabel: label, except }, rename);
    const remove = removeButton(here, () => (entries.splice(at, 1), keep(), editor.rearranged(`${path} add`)));
    if (spec.inner.model) return el("div.row", key, remove, el("div.fields", editor.fieldsOf(new Group(editor, entry[1], spec.inner.model, here))));
    const amount = box(spec.inner, entry[1], { editor, path: here, ariaLabel: say("value") }, (now) => ((entry[1] = now ?? ""), keep()));
    [amount].flat()[0].classList.add("value");
    return el("div.row", key, amount, remove);
  };
  const add = () => {
    // Health comes first, and is the least likely to be meant.
    const [health, ...others] = editor.namesOf(spec.refers, own);
    const key = [...others, health].find((name) => name && !keys().includes(name)) ?? "";
    if (!keys().includes(key)) entries.push([key, spec.inner.model ? {} : spec.inner.shape === "number" ? 1 : ""]);
    keep();
    editor.rearranged(`${joinedPath(path, entries.length)} name`);
  };
  return el("div.entries", entries.map(row), addButton(path, label, add));
}
