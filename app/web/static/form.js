// The form for one move. What was typed or chosen outlives a refusal, steps that others take meanwhile,
// and any way of closing the form but its Cancel button.
import { alertBox, button, byId, el, fill } from "viewer/dom.js";
import { say } from "viewer/words.js";
import { draftOf, dropDraft, keepDraft } from "./drafts.js";
import { control } from "./fields.js";
import { moveWords } from "./move-words.js";
import { givenTo, withBuilder } from "./nested.js";
import { OddsLine } from "./odds.js";
import { onSubmit } from "./submitting.js";
import { choicesOf, commandValue, currentValue, heldValue, inCommon, keyOf, narrowedBlank, renamedRows, valueSoFar } from "./values.js";

// Folded away in a long form, unless the move needs them or they hold something.
const RARE = [
  ...["hold", "secret", "technical", "stakes", "helpers", "retry_of", "reason", "spend", "label", "approach", "groups", "methods"],
  ...["extra_actions", "hand_size", "luck", "reduction", "resists", "vulnerable", "immune", "side", "like", "numbered_from"],
  ...["then", "each", "each_round", "plan", "saves"],
  ...["unaffected", "recharge", "short_rest", "death_saves", "notes", "ties", "bonus_actions", "reactions"],
];

/** Give an element these children, without moving those that it has already, which would lose the focus. */
function arrange(parent, children) {
  for (const child of [...parent.children]) if (!children.includes(child)) child.remove();
  children.forEach((child, at) => parent.children[at] !== child && parent.insertBefore(child, parent.children[at] ?? null));
}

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
  #controls = new Map();
  #draft;
  #askedAboutCards = false;

  /**
   * A form starts with the fields in `start`, or with what was typed in an `earlier` form, as far as that fits.
   * `send(command, initial, renamed)` is also given the command that it started as, before the changes in `asked`,
   * and the rows of each table that have new names.
   */
  constructor(move, cast, { send, cancel, start = {}, asked = {}, earlier }) {
    move = withBuilder(move);
    const { title, hint } = moveWords(move);
    const held = (fields) => new Map(move.blanks.map((blank) => [keyOf(blank), heldValue(blank, givenTo(blank, fields))]));
    [this.#move, this.#cast, this.#typed] = [move, cast, held(start)];
    const initial = this.#command();
    // The form for a past step is in the dialog, whose title says which step.
    const step = move.past ? byId("dialog-title").textContent : move.step;
    this.#draft = JSON.stringify([move.id, move.command, step, title, start, asked]);
    const draft = !earlier && draftOf(this.#draft);
    this.#typed = earlier || draft ? new Map(earlier?.#typed ?? draft) : held({ ...start, ...asked });
    const holding = move.blanks.filter((blank) => blank.shape === "table" ? this.#typed.get(keyOf(blank))?.length : commandValue(blank, this.#value(blank)) !== undefined);
    this.#filled = [...holding.map(({ name }) => name), ...Object.keys(initial)].filter((name) => initial[name] !== "0" || draft);
    this.element.ariaLabel = title;
    this.element.dataset.form = move.id;
    const discard = () => {
      dropDraft(this.#draft);
      cancel();
    };
    const buttons = el("div.buttons", this.#button, button("", { name: "cancel", onclick: discard }, say("cancel")));
    const foot = el("div.foot", this.#notice, alertBox(), this.#odds.element, buttons);
    fill(this.element, this.#heading, hint && el("p.hint", hint), draft && el("p.notice-box", { role: "status" }, say("draft-is-back")), this.#fields, this.#more, foot);
    this.element.addEventListener("keydown", ({ key }) => key === "Escape" && cancel());
    onSubmit(this.element, async () => {
      if (!this.#isMeant()) return;
      await send(this.#command(), initial, this.#renamed());
      // A form that stays open, as a correction's does over its preview, is not done with yet.
      if (!move.past || !this.element.closest("dialog")?.open) dropDraft(this.#draft);
    });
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
    const blank = this.#blanks.find((one) => one.name === name);
    return blank && { ...blank, value: this.#value(blank) };
  }

  pick(name, choice) {
    this.#controls.delete(name);
    const blank = this.blank(name);
    const others = [blank.value].flat().filter((other) => other !== choice);
    const toggled = () => (others.length < blank.value.length ? others : [...others, choice].slice(0, blank.most));
    this.#set(blank, blank.shape === "many" ? toggled() : choice);
    this.#button.focus();
  }

  /** The move as it is offered now, if it is. Where that would change a choice, the form stays as it was. */
  update(move, cast) {
    this.#offered = [withBuilder(move), cast];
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
    const picked = this.#blanks.filter(({ shape }) => ["one", "many", "cards"].includes(shape));
    return picked.map((blank) => [keyOf(blank), this.#value(blank)]).filter(([, value]) => value.length > 0);
  }

  /** The blanks as what is chosen so far leaves them. */
  get #blanks() {
    const { command, blanks } = this.#move;
    const narrowed = (blank) => narrowedBlank(blank, (name) => {
      const other = blanks.find((one) => keyOf(one) === name);
      const asked = other && narrowed(other);
      return other ? asked && this.#value(asked) : command[name];
    });
    return blanks.map(narrowed).filter(Boolean);
  }

  get #character() {
    const blank = this.#move.blanks.find(({ name, shape }) => name === "who" && ["one", "many"].includes(shape));
    const who = [blank ? currentValue(blank, this.#typed.get("who")) : this.#move.command.who].flat();
    return inCommon(this.#cast.filter(({ name }) => who.includes(name)));
  }

  #value(blank) {
    return currentValue(blank, this.#typed.get(keyOf(blank)), this.#character);
  }

  #draw() {
    const [move, character] = [this.#move, this.#character];
    const focused = this.element.contains(document.activeElement) && document.activeElement;
    const isAsked = (blank) => {
      const choices = ["one", "cards"].includes(blank.shape) && choicesOf(blank, character).length;
      return choices !== 0 && !(choices === 1 && blank.required && blank.name === "who");
    };
    const [asked, isLong] = [this.#blanks.filter(isAsked), move.blanks.filter(isAsked).length > 6];
    const isPrice = (name) => ["each", "then"].includes(name) && move.command.do === "open" && move.command.kind !== "initiative";
    const isRare = ({ name, required, shape, default: usual }) =>
      !required && !(usual && move.command.do === "open") && shape !== "cards" && !isPrice(name) && !this.#filled.includes(name) && (move.brief || name === "to" || (RARE.includes(name) && isLong));
    const owner = !asked.some(({ name }) => name === "who") && character?.name;
    fill(this.#heading, moveWords(move).title, owner && el("span.badge", owner));
    arrange(this.#fields, asked.filter((blank) => !isRare(blank)).map((blank) => this.#control(blank, character)));
    arrange(this.#rareFields, asked.filter(isRare).map((blank) => this.#control(blank, character)));
    this.#more.hidden = !asked.some(isRare);
    if (focused && focused !== document.activeElement) [...this.element.elements].find(({ name, value }) => name === focused.name && value === focused.value)?.focus();
  }

  /** A control is made anew only when its choices have changed, so that an open list or a caret is left alone. */
  #control(blank, character) {
    const drawn = JSON.stringify([blank, choicesOf(blank, character), character?.name]);
    if (this.#controls.get(keyOf(blank))?.drawn !== drawn) {
      const redraw = () => (this.#controls.delete(keyOf(blank)), this.#draw());
      const host = { command: () => this.#command(valueSoFar), redraw, isPast: this.#move.past };
      const element = control(blank, this.#value(blank), { command: this.#move.command.do, character, host }, (value) => this.#set(blank, value));
      this.#controls.set(keyOf(blank), { drawn, element });
    }
    return this.#controls.get(keyOf(blank)).element;
  }

  #set(blank, value) {
    this.#typed.set(keyOf(blank), value);
    keepDraft(this.#draft, this.#typed);
    this.#askedAboutCards = false;
    this.update(...this.#offered);
    this.onchange();
  }

  #drawFoot() {
    fill(this.#notice, this.outdated ? say("moved-on") : this.#askedAboutCards && say("no-card-sure"));
    fill(this.#button, this.#askedAboutCards ? say("no-card") : moveWords(this.#move).button);
    const lacks = (blank) => blank.required && !["id", "who"].includes(blank.name) && commandValue(blank, this.#value(blank)) === undefined;
    try {
      const command = this.outdated || this.#move.past || this.#blanks.some(lacks) ? null : this.#command();
      this.#odds.update(command, { withDice: Boolean(this.blank("faces")) });
    } catch {
      this.#odds.update(null); // A row is half typed.
    }
  }

  #renamed() {
    const tables = this.#move.blanks.filter(({ shape }) => shape === "table");
    return Object.fromEntries(tables.map((blank) => [blank.name, renamedRows(this.#value(blank))]));
  }

  #command(read = commandValue) {
    const command = { ...this.#move.command };
    for (const blank of this.#blanks) {
      const value = read(blank, this.#value(blank));
      if (value === undefined) continue;
      if (blank.keys) Object.assign(command, value);
      else if (blank.of) ((command.tests ??= Object.create(null))[blank.of] ??= {})[blank.name] = value;
      else command[blank.name] = value;
    }
    return command;
  }
}
