// The form for one move. What was typed outlives a refusal, and steps that others take meanwhile.
import { el, fill } from "./dom.js";
import { choicesOf, commandValue, control, currentValue, keyOf } from "./fields.js";
import { OddsLine } from "./odds.js";
import { onSubmit } from "./submitting.js";
import { moveWords } from "./words.js";

// Folded away unless the move needs them.
const RARE = ["hold", "secret", "technical", "stakes", "helpers", "retry_of", "reason", "spend", "reuse", "extra_actions", "hand_size"];

export class MoveForm {
  element = el("form.panel.move-form");
  #typed = new Map();
  #heading = el("h2");
  #fields = el("div.fields");
  #rareFields = el("div.fields");
  #more = el("details", el("summary", "More"), this.#rareFields);
  #odds = new OddsLine();
  #move;
  #cast;
  #drawn;

  constructor(move, cast, send) {
    const { heading, button, hint } = moveWords(move);
    this.element.ariaLabel = heading;
    fill(
      this.element,
      this.#heading,
      hint && el("p.faint", hint),
      this.#fields,
      this.#more,
      el("p.refusal", { role: "alert" }),
      el("div.buttons", el("button.primary", button)),
    );
    onSubmit(this.element, () => send(this.#command()));
    this.update(move, cast);
  }

  get touched() {
    return this.#typed.size > 0;
  }

  focus() {
    this.element.scrollIntoView({ block: "nearest" });
    this.element.querySelector(":scope > .fields :is(input, select), .primary").focus({ preventScroll: true });
  }

  update(move, cast) {
    [this.#move, this.#cast] = [move, cast];
    this.#draw();
    this.#askOdds();
  }

  get #character() {
    const blank = this.#move.blanks.find(({ name, shape }) => name === "who" && shape === "one");
    const who = blank ? currentValue(blank, this.#typed.get("who")) : this.#move.command.who;
    return this.#cast.find(({ name }) => name === who);
  }

  #value(blank) {
    return currentValue(blank, this.#typed.get(keyOf(blank)), this.#character);
  }

  /** Only when something about it has changed, so that an open list or a caret is left alone. */
  #draw() {
    const [move, character] = [this.#move, this.#character];
    const drawn = JSON.stringify([move, character]);
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    const focused = this.element.contains(document.activeElement) && document.activeElement.name;
    const asked = move.blanks.filter((blank) => {
      const choices = blank.shape === "one" && choicesOf(blank, character).length;
      return choices !== 0 && !(choices === 1 && blank.required && blank.name === "who");
    });
    const isRare = (blank) => RARE.includes(blank.name) && !blank.required && move.blanks.length > 4;
    const controls = (blanks) =>
      blanks.map((blank) => control(blank, this.#value(blank), character, (value) => this.#set(blank, value)));
    const usual = asked.filter((blank) => !isRare(blank));
    const parts = controls(usual);
    const nd = usual.findIndex(({ shape }) => shape === "difficulty");
    this.#odds.element.classList.toggle("wide", nd < 0);
    parts[nd]?.classList.add("starts-row");
    parts.splice(nd < 0 ? parts.length : nd + 1, 0, this.#odds.element);
    const owner = !asked.some(({ name }) => name === "who") && character?.name;
    fill(this.#heading, moveWords(move).heading, owner && el("span.badge", owner));
    fill(this.#fields, parts);
    fill(this.#rareFields, controls(asked.filter(isRare)));
    this.#more.hidden = !asked.some(isRare);
    if (focused) [...this.element.elements].find(({ name }) => name === focused)?.focus();
  }

  #set(blank, value) {
    this.#typed.set(keyOf(blank), value);
    this.#draw();
    this.#askOdds();
  }

  #askOdds() {
    const lacks = (blank) => blank.required && !["id", "who"].includes(blank.name) && this.#value(blank).length === 0;
    try {
      this.#odds.update(this.#move.blanks.some(lacks) ? null : this.#command());
    } catch {
      this.#odds.update(null); // A modifier is half typed.
    }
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
