// What the table is waiting for. Where the move leaves at most one thing to choose, a tap makes it.
import { conditionTags, pips, playingCard, resourceGauges } from "viewer/character.js";
import { button, byId, el, fill, refill } from "viewer/dom.js";
import { listed, say, translated } from "viewer/words.js";
import { choiceLabel } from "./fields.js";
import { moveWords } from "./move-words.js";
import { OddsLine } from "./odds.js";
import { choicesOf } from "./values.js";

const MOST_TAPS = 8;
const SETTLE_MS = 500;
const BUZZ_MS = 150;
// These are a choice to make, and not what the table is waiting for above all.
const LESSER = ["help", "abstain", "use", "act", "end-turn", "adjust", "reroll", "dismiss"];
const ASKS_FIRST = ["abstain", "carry", "help", "use", "correct"];

/** The commands that one tap could send, each with what is on its button. Null if the move needs its form. */
function taps({ command, blanks }, cast) {
  if (ASKS_FIRST.includes(command.do)) return null;
  const actors = blanks.find(({ name }) => name === "who")?.choices ?? [command.who];
  const actor = actors.length === 1 ? cast.find(({ name }) => name === actors[0]) : null;
  const fixed = { ...command };
  const open = [];
  for (const blank of blanks.filter(({ required, shape }) => required || ["cards", "flag"].includes(shape))) {
    if (blank.shape === "flag" || (blank.shape === "text" && blank.default)) {
      if (blank.default) fixed[blank.name] = translated(blank.default);
      continue;
    }
    const choices = choicesOf(blank, actor).filter((name) => blank.name !== "target" || isFoe(actor, cast.find((one) => one.name === name)));
    if (!["one", "cards"].includes(blank.shape) || choices.length === 0 || choices.length > MOST_TAPS) return null;
    if (choices.length === 1 && blank.shape === "one" && blank.name !== "target") fixed[blank.name] = choices[0];
    else open.push([blank, choices]);
  }
  if (open.length !== 1) return open.length ? null : [{ command: fixed }];
  const [[blank, choices]] = open;
  return choices.map((choice, at) =>
    blank.shape === "cards"
      ? { command: { ...fixed, cards: [choice] }, choice, face: playingCard(actor.hand[at]) }
      : { command: { ...fixed, [blank.name]: choice }, choice, face: choiceLabel(blank, choice) },
  );
}

const isFoe = (actor, other) => !other.down && other.side !== actor?.side;

/** What the table wants of the viewer, as a key and its parameters. */
function prompt(due, { board: { waiting, turns, challenges, closed }, characters, player }) {
  const does = (name) => due.some(({ command }) => command.do === name);
  if (waiting && !closed) {
    const isTheirs = due.some(({ isAnswer }) => isAnswer) || does("deal");
    return [isTheirs ? `must-answer.${waiting.awaits}` : "waiting-for", { who: waiting.who }];
  }
  if (does("death-save")) return ["must-answer.death-save"];
  if (does("react")) return ["may-react"];
  if (does("end-turn")) return [player === null ? "turn-of" : "your-turn", { who: turns.current }];
  if (does("join")) return ["set-the-scene"];
  if (due.length) return [due.every(({ command }) => command.do === "help") ? "may-help" : "table-waits"];
  if (closed) return ["scene-closed"];
  const awaited = [...new Set(challenges.flatMap(({ waiting, result }) => (result.length ? [] : waiting)))];
  if (turns) return ["turn-of", { who: turns.current }];
  return awaited.some((who) => !characters.includes(who)) ? ["waiting-for", { who: listed(awaited) }] : ["nothing-waits"];
}

export class Due {
  #send;
  #open;
  #title = document.title;
  #drawn = "";
  #called = null;
  #settled = 0;
  #playsMany = false;

  /** `send(command)` makes a move at once, and `open(move)` opens its form. */
  constructor(send, open) {
    [this.#send, this.#open] = [send, open];
  }

  /** True if the viewer is newly called on. */
  update(table) {
    const due = table.moves.filter((move) => move.due);
    const words = say(...prompt(due, table));
    const mine = table.board.cast.filter(({ name }) => table.characters.includes(name));
    const seatOf = ({ name }) => table.board.turns?.seats.find(({ who }) => who === name);
    fill(byId("me"), mine.map((one) => el("div.me", el("b", one.name), seatOf(one) && !one.down && pips(seatOf(one)), resourceGauges(one), el("div.tags", conditionTags(one)))));
    if (byId("prompt").textContent !== words) fill(byId("prompt"), words);
    byId("moves").dataset.due = due.length > 0;
    this.#playsMany = table.player === null || mine.length > 1;
    this.#draw(due, table.board.cast);

    const before = this.#called;
    this.#called = due.length > 0 && words;
    document.title = this.#called ? `● ${words} · ${this.#title}` : this.#title;
    const fresh = before !== null && Boolean(this.#called) && this.#called !== before;
    if (fresh && table.player !== null && navigator.userActivation?.hasBeenActive) navigator.vibrate?.(BUZZ_MS);
    return fresh;
  }

  #draw(due, cast) {
    const offers = due.map((move) => [move, taps(move, cast)]);
    const [greater, lesser] = [false, true].map((flag) => offers.filter(([{ command }]) => LESSER.includes(command.do) === flag));
    const drawn = JSON.stringify(offers.map(([{ id }, each]) => [id, each?.map(({ command }) => command)]));
    const shifted = this.#drawn !== "" && drawn !== this.#drawn;
    this.#drawn = drawn;
    // A tap may be on its way to the button that was here, so new ones wait a moment.
    if (shifted) this.#settled = performance.now() + SETTLE_MS;
    const minor = lesser.map(([move, each]) => (each?.length === 1 && !each[0].face ? this.#tap(move, each[0], ".chip") : this.#opener(move, ".chip")));
    refill(byId("due"), greater.map(([move, each]) => this.#offer(move, each)), minor.length > 0 && el("div.chips", minor));
  }

  #offer(move, each) {
    const weight = ["pass", "boost"].includes(move.command.do) ? "" : ".primary";
    const about = move.about && el("p.hint", move.about);
    if (!each) return el("div.offer", this.#opener(move, weight), move.command.do === "boost" && about);
    const { title, price } = moveWords(move);
    const hasOptions = move.blanks.some((blank) => !blank.required || blank.default);
    const options = hasOptions && this.#opener(move, ".quiet.options", say("options"));
    if (options) options.ariaLabel = say("options-for", { move: title });
    if (each[0].face) {
      const buttons = each.map((tap) => this.#tap(move, tap, tap.command.cards ? ".bare" : ".primary"));
      return el("div.offer.several", { role: "group", ariaLabel: title }, el("p", el("b", title), price && el("small", price)), options, about, el("div.chips", buttons));
    }
    const odds = new OddsLine();
    odds.update(each[0].command);
    return el("div.offer", this.#tap(move, each[0], weight), options, about, odds.isAsking && odds.element);
  }

  #tap(move, { command, choice = "", face }, classes) {
    const { title, price } = moveWords(move);
    const data = { tap: move.id, choice, key: `tap ${move.id} ${choice}` };
    // With one roller left there is no row of names, so the button itself says whose move it is.
    const notes = [this.#playsMany && command.do !== "end-turn" && command.who, price].filter(Boolean);
    const element = button(classes, { data }, face ?? [title, notes.length > 0 && el("small", notes.join(" · "))]);
    element.onclick = ({ detail }) => detail <= 1 && !element.ariaDisabled && this.#send(command);
    const wait = this.#settled - performance.now();
    if (wait > 0) {
      element.ariaDisabled = "true";
      setTimeout(() => (element.ariaDisabled = null), wait);
    }
    return element;
  }

  #opener(move, classes, words) {
    const { title, price } = moveWords(move);
    const onclick = () => this.#open(move);
    return button(classes, { onclick, data: { move: move.id, key: move.id } }, words ?? [title, price && el("small", price)]);
  }
}
