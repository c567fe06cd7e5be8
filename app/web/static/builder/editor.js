// The fields of one draft, drawn from the server's outline of it.
import { button, complain, el, refill } from "viewer/dom.js";
import { say } from "viewer/words.js";
import { addButton, cards, Group } from "./controls.js";
import { ability, check, condition, consequences } from "./questions.js";
import { startingPoints } from "./starts.js";

const LAYOUTS = { ability, condition, test: check, save: check };
const ON_A_SHEET = { attribute: ["attributes"], skill: ["skills"], resource: ["resources"], ability: ["attacks", "abilities", "knows"] };

export const isEmpty = (value) => Object.keys(value ?? {}).length === 0;

export class Editor {
  element = el("div.questions");
  onchange = () => {};
  /** Which folds are open, by the table that they belong to or the path of a list. */
  unfolded = new Map();
  #putBy = new WeakMap();
  #offersStarts;
  #isChanged = false;

  /**
   * `sheet` has the fields of the draft's owner, if it has one, and `isWhole` says that it lacks none.
   * `only` limits the draft's own fields, and `inherited` has the values that hold where it gives none.
   */
  constructor(outline, value, { sheet, isWhole = false, name, only, inherited }) {
    Object.assign(this, { outline, sheet, isWhole, name, only, inherited });
    this.value = structuredClone(value ?? (outline.root.shape === "list" ? [] : {}));
    this.subject = (outline.root.inner ?? outline.root).model;
    this.#offersStarts = isEmpty(this.value) && isEmpty(inherited);
    this.redraw();
  }

  /** A starting point would replace what was written, so none can be picked after that. */
  changed() {
    this.#isChanged = true;
    this.element.querySelectorAll(".starts button").forEach((start) => (start.disabled = true));
    this.onchange();
  }

  /** After a change that adds or removes controls. The one with this key gets the focus. */
  rearranged(key) {
    this.changed();
    this.redraw(key);
  }

  redraw(key) {
    const { root } = this.outline;
    const fields = root.shape === "list"
      ? el("div.question", { data: { path: "" } }, this.listOf(this.subject, this.value, "", { after: "price", label: say("builder.entry"), keep: () => {} }))
      : this.fieldsOf(new Group(this, this.value, this.subject, "", this));
    refill(this.element, this.#starts(), root.shape === "list" || this.subject in LAYOUTS ? fields : el("div.fields", fields));
    const wanted = (one) => one.dataset.key === key || one.dataset.key.startsWith(`${key}.`);
    if (key) ([...this.element.querySelectorAll("[data-key]")].find(wanted) ?? this.element.querySelector(".adds"))?.focus();
  }

  fieldsOf(group) {
    return LAYOUTS[group.model]?.(group) ?? group.fields(...Object.keys(group.specs));
  }

  /** A list of tables. `keep` is given the list when it gains an entry, and undefined once it has none. */
  listOf(model, list, path, how) {
    if (model === "consequence") return consequences(this, list, path, how);
    const card = (item, here, tools) => [el("header", el("h3", here.split(".").at(-1)), tools), el("div.fields", this.fieldsOf(new Group(this, item, model, here)))];
    const add = () => {
      list.push({});
      how.keep(list);
      this.rearranged(`${path ? `${path}.` : ""}${list.length}`);
    };
    return [cards(this, list, path, card, () => how.keep(undefined)), addButton(path, how.label, add)];
  }

  /** The names to choose from, with the owner's first. What must be their `own` is offered from no other sheet. */
  namesOf(subject, own = false) {
    const keys = (entries = []) => (Array.isArray(entries) ? entries : Object.keys(entries).filter((name) => !entries[name].moment && !entries[name].on));
    const theirs = (ON_A_SHEET[subject] ?? []).flatMap((field) => keys(this.sheet?.[field]));
    const others = own && (this.isWhole || (this.sheet && subject === "ability")) ? [] : (this.outline.names[subject] ?? []);
    return [...new Set([...theirs, ...others])].filter((name) => subject !== "ability" || name !== this.name);
  }

  /** A table of this model as it starts. */
  fresh(model) {
    const [attribute] = this.namesOf("attribute", model === "test");
    const { nd } = this.outline;
    return ["test", "save"].includes(model) ? { ...(attribute && { attribute }), ...(model === "save" && nd && { nd }) } : {};
  }

  /** The outcomes after which a price is likely to fall. */
  failures() {
    const failing = Object.entries(this.outline.endings).filter(([, worth]) => worth < 0);
    return failing.length > 0 ? failing.map(([outcome]) => outcome) : ["always"];
  }

  /** The keys that were taken out of a table by another answer to a question. */
  putBy(table) {
    if (!this.#putBy.has(table)) this.#putBy.set(table, {});
    return this.#putBy.get(table);
  }

  #starts() {
    const start = ([key, draft]) => {
      const onclick = () => {
        this.value = structuredClone(draft);
        this.redraw();
        this.onchange();
      };
      return button(".chip", { name: `start ${key}`, onclick, disabled: this.#isChanged, data: { key: `start ${key}` } }, say(`builder.start.${key}`));
    };
    const starts = this.#offersStarts ? startingPoints(this.subject, this) : [];
    return starts.length > 0 && el("fieldset.starts", el("legend", say("builder.start-from")), el("div.chips", starts.map(start)));
  }
}

/** Put a fault beside the innermost field of a form that its path leads to, or clear the last. Returns that field. */
export function markFault(form, fault) {
  form.querySelector(".fault")?.remove();
  for (const control of form.querySelectorAll("[aria-invalid]")) control.ariaInvalid = null;
  if (!fault) return null;
  const holds = ({ dataset: { path } }) => `${fault.path}.`.startsWith(`${path}.`);
  const field = [...form.querySelectorAll("[data-path]")].filter(holds).sort((one, other) => one.dataset.path.length - other.dataset.path.length).at(-1);
  if (!field) return null;
  const said = complain(el("div.refusal.fault.wide", { role: "alert" }), fault);
  if (field.matches("label")) {
    field.after(said);
    field.querySelector("input, select").ariaInvalid = "true";
  } else field.append(said);
  for (let fold = field.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  return field;
}
