// The form for one move. What was typed or chosen outlives a refusal, and steps that others take meanwhile.
import { alertBox, button, el, fill } from "viewer/dom.js";
import { say } from "viewer/words.js";
import { control } from "./fields.js";
import { moveWords } from "./move-words.js";
import { withTextsRead } from "./nested.js";
import { OddsLine } from "./odds.js";
import { onSubmit } from "./submitting.js";
import { choicesOf, commandValue, currentValue, heldValue, inCommon, keyOf, renamedRows } from "./values.js";

// Folded away in a long form, unless the move needs them or they hold something.
const RARE = [
  ...["hold", "secret", "technical", "stakes", "helpers", "retry_of", "reason", "spend", "label", "approach", "groups", "methods"],
  ...["extra_actions", "hand_size", "luck", "reduction", "resists", "vulnerable", "immune", "side", "like", "numbered_from"],
  ...["then", "each", "each_round", "knows", "plan", "saves", "rolls", "attackers", "halves", "helpless", "ends_on", "until", "sustained", "auto"],
  ...["unaffected", "recharge", "short_rest", "death_saves", "notes", "ties", "bonus_actions", "reactions"],
  ...["ranged_attackers", "critical_hits", "fails_saves", "hinders_saves"],
];

export class MoveForm {
  element = el("form.move-form");
  /** Called when a person has changed a field. */
  onchange = () => {};
  #typed;
  #filled;
  #notice = el("p.notice-box", { role: "alert" });
  #button = el("button.primary", { name: "send" });
  #heading = el("h2");
  #fields = el("div.fields");
  #rareFields = el("div.fields");
  #more = el("details", el("summary", say("more-options")), this.#rareFields);
  #odds = new OddsLine();
  #offered;
  #move;
  #cast;
  #drawn;
  #askedAboutCards = false;

  /**
   * A form starts with the fields in `start`, or with what was typed in an `earlier` form, as far as that fits.
   * `send(command, initial, renamed)` is also given the command that it started as, before the changes in `asked`,
   * and the rows of each table that have new names.
   */
  constructor(move, cast, { send, cancel, start = {}, asked = {}, earlier }) {
    const { title, hint } = moveWords(move);
    const held = (fields) => new Map(move.blanks.map((blank) => [keyOf(blank), heldValue(blank, fields[blank.name])]));
    [this.#move, this.#cast, this.#typed] = [move, cast, held(start)];
    const initial = this.#command();
    this.#typed = earlier ? new Map(earlier.#typed) : held({ ...start, ...asked });
    this.#filled = Object.keys({ ...this.#command(), ...initial }).filter((name) => initial[name] !== "0");
    this.element.ariaLabel = title;
    this.element.dataset.form = move.id;
    const buttons = el("div.buttons", this.#button, button("", { name: "cancel", onclick: cancel }, say("cancel")));
    const foot = el("div.foot", this.#notice, alertBox(), this.#odds.element, buttons);
    fill(this.element, this.#heading, hint && el("p.hint", hint), this.#fields, this.#more, foot);
    this.element.addEventListener("keydown", ({ key }) => key === "Escape" && cancel());
    onSubmit(this.element, async () => this.#isMeant() && send(await withTextsRead(this.#command()), initial, this.#renamed()));
    this.update(move, cast);
  }

  get outdated() {
    return this.#button.disabled;
  }

  /** A phone's keyboard would cover the form, so there the focus goes to its heading. */
  focus() {
    const first = !matchMedia("(pointer: coarse)").matches && this.#fields.querySelector("input, select, button");
    (first || Object.assign(this.#heading, { tabIndex: -1 })).focus();
  }

  /** What the board may fill in: the choices for the blank of this name, and which is picked. */
  blank(name) {
    const blank = this.#move.blanks.find((one) => one.name === name);
    return blank && { ...blank, value: this.#value(blank) };
  }

  pick(name, choice) {
    this.#drawn = null;
    const blank = this.blank(name);
    const others = [blank.value].flat().filter((other) => other !== choice);
    const toggled = () => (others.length < blank.value.length ? others : [...others, choice].slice(0, blank.most));
    this.#set(blank, blank.shape === "many" ? toggled() : choice);
    this.#button.focus();
  }

  /** The move as it is offered now, if it is. Where that would change a choice, the form stays as it was. */
  update(move, cast) {
    this.#offered = [move, cast];
    const before = [this.#move, this.#cast];
    const chosen = this.#chosen();
    for (const [key, value] of chosen) this.#typed.set(key, value);
    if (move) [this.#move, this.#cast] = this.#offered;
    const now = new Map(this.#chosen());
    const fits = Boolean(move) && chosen.every(([key, value]) => String(now.get(key)) === String(value));
    if (!fits) [this.#move, this.#cast] = before;
    this.#button.disabled = !fits;
    this.#draw();
    this.#drawFoot();
  }

  /** Playing no card is allowed, and is more often a slip. An ability that is given none asks for them later. */
  #isMeant() {
    const cards = !["discard", "use", "react", "continue"].includes(this.#move.command.do) && this.blank("cards");
    if (!cards || cards.value.length > 0 || !this.#character?.hand.length || this.#askedAboutCards) return true;
    this.#askedAboutCards = true;
    this.#drawFoot();
    return false;
  }

  /** What is picked from lists, whether by a person or by coming first. */
  #chosen() {
    const picked = this.#move.blanks.filter(({ shape }) => ["one", "many", "cards"].includes(shape));
    return picked.map((blank) => [keyOf(blank), this.#value(blank)]).filter(([, value]) => value.length > 0);
  }

  get #character() {
    const blank = this.#move.blanks.find(({ name, shape }) => name === "who" && ["one", "many"].includes(shape));
    const who = [blank ? currentValue(blank, this.#typed.get("who")) : this.#move.command.who].flat();
    return inCommon(this.#cast.filter(({ name }) => who.includes(name)));
  }

  #value(blank) {
    return currentValue(blank, this.#typed.get(keyOf(blank)), this.#character);
  }

  /** Only when its choices have changed, so that an open list or a caret is left alone. */
  #draw() {
    const [move, character] = [this.#move, this.#character];
    const drawn = JSON.stringify([move.blanks, move.blanks.map((blank) => choicesOf(blank, character)), character?.name]);
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    const focused = this.element.contains(document.activeElement) && document.activeElement;
    const asked = move.blanks.filter((blank) => {
      const choices = ["one", "cards"].includes(blank.shape) && choicesOf(blank, character).length;
      return choices !== 0 && !(choices === 1 && blank.required && blank.name === "who");
    });
    const isRare = ({ name, required, shape, default: usual }) =>
      !required && !(usual && move.command.do === "open") && shape !== "cards" && !this.#filled.includes(name) && (move.brief || name === "to" || (RARE.includes(name) && asked.length > 6));
    const place = { command: move.command.do, character };
    const controls = (blanks) => blanks.map((blank) => control(blank, this.#value(blank), place, (value) => this.#set(blank, value)));
    const owner = !asked.some(({ name }) => name === "who") && character?.name;
    fill(this.#heading, moveWords(move).title, owner && el("span.badge", owner));
    fill(this.#fields, controls(asked.filter((blank) => !isRare(blank))));
    fill(this.#rareFields, controls(asked.filter(isRare)));
    this.#more.hidden = !asked.some(isRare);
    if (focused) [...this.element.elements].find(({ name, value }) => name === focused.name && value === focused.value)?.focus();
  }

  #set(blank, value) {
    this.#typed.set(keyOf(blank), value);
    this.#askedAboutCards = false;
    this.update(...this.#offered);
    this.onchange();
  }

  #drawFoot() {
    fill(this.#notice, this.outdated ? say("moved-on") : this.#askedAboutCards && say("no-card-sure"));
    fill(this.#button, this.#askedAboutCards ? say("no-card") : moveWords(this.#move).button);
    const lacks = (blank) => blank.required && !["id", "who"].includes(blank.name) && commandValue(blank, this.#value(blank)) === undefined;
    try {
      const command = this.outdated || this.#move.past || this.#move.blanks.some(lacks) ? null : this.#command();
      this.#odds.update(command, { withDice: Boolean(this.blank("faces")) });
    } catch {
      this.#odds.update(null); // A row is half typed.
    }
  }

  #renamed() {
    const tables = this.#move.blanks.filter(({ shape }) => shape === "table");
    return Object.fromEntries(tables.map((blank) => [blank.name, renamedRows(this.#value(blank))]));
  }

  #command() {
    const command = { ...this.#move.command };
    for (const blank of this.#move.blanks) {
      const value = commandValue(blank, this.#value(blank));
      if (value === undefined) continue;
      if (blank.of) ((command.tests ??= Object.create(null))[blank.of] ??= {})[blank.name] = value;
      else command[blank.name] = value;
    }
    return command;
  }
}
