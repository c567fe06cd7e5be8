// The bar: the moves that the table waits for, and a row of the viewer's attacks and abilities.
import { button, byId, el, fill, refill } from "viewer/dom.js";
import { translated } from "viewer/words.js";
import { ownCharacters, prompt } from "./glance.js";
import { moveWords } from "./move-words.js";
import { ChanceLabels } from "./odds.js";
import { aiming, offer } from "./offer.js";
import { NONE, Picks } from "./picks.js";

const SETTLE_MS = 500;
const BUZZ_MS = 150;
// These are a choice to make, and not what the table is waiting for above all.
const LESSER = ["help", "abstain", "act", "adjust", "reroll", "dismiss", "end-rounds"];

const isAbility = ({ command }) => ["attack", "use"].includes(command.do) && Boolean(command.who && command.name);
/** A roll that anyone may make and nobody is waited for, as in a clock. */
const isFreeRoll = ({ command, due }) => !due && ["test", "play"].includes(command.do) && Boolean(command.challenge);
const isAction = (move) => isAbility(move) || isFreeRoll(move);

/** A player also has their attacks, abilities and help at hand, and a game master the end of a fight that is won. */
function isInTheBar(move, { player, board }) {
  if (move.due) return true;
  return player === null ? move.command.do === "end-rounds" && board.turns.victors.length > 0 : isAction(move) || move.command.do === "help";
}

export class Due {
  playsMany = false;
  #send;
  #open;
  #title = document.title;
  #chances = new ChanceLabels();
  #moves = [];
  #cast = [];
  /** What has been picked so far, by the id of its move. */
  #picked = new Map();
  /** The id of the attack or ability that is being aimed. */
  #aimed = null;
  #scrolled = new Map();
  #drawn = "";
  #called = null;
  #settled = 0;

  /** `send(command)` makes a move at once and says if it landed, and `open(move, shape)` opens its form. */
  constructor(send, open) {
    [this.#send, this.#open] = [send, open];
    byId("due").addEventListener("scroll", ({ target }) => this.#scrolled.set(target.dataset.scroll, [target.scrollLeft, target.scrollTop]), true);
  }

  /** True if the viewer is newly called on. */
  update(table) {
    const due = table.moves.filter((move) => move.due);
    const { words, besides } = prompt(due, table);
    fill(byId("me"), ownCharacters(table));
    if (byId("prompt").textContent !== words) fill(byId("prompt"), words);
    fill(byId("besides"), besides);
    Object.assign(byId("moves").dataset, { due: due.length > 0, answering: due.some(({ isAnswer }) => isAnswer) });
    this.playsMany = table.player === null || table.characters.length > 1;
    this.#chances.forget(table.receipt);
    this.#offer(table.moves.filter((move) => isInTheBar(move, table)), table.board.cast);

    const before = this.#called;
    this.#called = due.length > 0 && words;
    document.title = this.#called ? `● ${words} · ${this.#title}` : this.#title;
    const fresh = before !== null && Boolean(this.#called) && this.#called !== before;
    if (fresh && table.player !== null && navigator.userActivation?.hasBeenActive) navigator.vibrate?.(BUZZ_MS);
    // What the table newly wants must not lie hidden behind an ability that is half aimed.
    if (fresh && this.#aimed) this.#aim(null);
    return fresh;
  }

  keep({ move, picked, command, fitsTheBar }) {
    if (!fitsTheBar) return this.#open(move, { start: command });
    this.#picked.set(move.id, picked);
    this.#draw();
  }

  /** Ask in the bar for what a move leaves open, or else in its form. */
  begin(move) {
    if (this.#moves.some(({ id }) => id === move.id) && this.#picksOf(move).fitsTheBar) this.#aim(move.id);
    else this.#open(move);
  }

  chanceOf(command) {
    return this.#chances.label(command);
  }

  /** A button that makes a move. */
  sender({ move, command }, classes, choice, ...face) {
    const element = button(classes, { data: { tap: move.id, choice, key: `tap ${move.id} ${choice}` } }, face);
    element.onclick = async ({ detail }) => {
      if (detail > 1 || element.ariaDisabled || !(await this.#send(command))) return;
      this.#picked.delete(move.id);
      this.#aim(this.#aimed === move.id ? null : this.#aimed);
    };
    const wait = this.#settled - performance.now();
    if (wait > 0) {
      element.ariaDisabled = "true";
      setTimeout(() => (element.ariaDisabled = null), wait);
    }
    return element;
  }

  /** A button that opens a move's form. A move that is not due has another in the list of moves. */
  opener(move, classes, words) {
    const { title, price } = moveWords(move);
    const data = { [move.due ? "move" : "offer"]: move.id, key: `bar ${move.id}` };
    return button(classes, { onclick: () => this.#open(move), data }, words ?? [title, price && el("small", price)]);
  }

  #offer(moves, cast) {
    [this.#moves, this.#cast] = [moves, cast];
    const isOffered = (id) => moves.some((move) => move.id === id);
    for (const id of this.#picked.keys()) if (!isOffered(id)) this.#picked.delete(id);
    if (!isOffered(this.#aimed)) this.#aimed = null;
    const drawn = JSON.stringify(moves.map((move) => [move.id, this.#picksOf(move).command, this.#picksOf(move).questions.map(({ choices }) => choices)]));
    // A tap may be on its way to the button that was here, so new ones wait a moment.
    if (this.#drawn !== "" && drawn !== this.#drawn) this.#settled = performance.now() + SETTLE_MS;
    this.#drawn = drawn;
    this.#draw();
  }

  #picksOf(move) {
    return new Picks(move, this.#cast, this.#picked.get(move.id));
  }

  #aim(id) {
    const [before, hadFocus] = [this.#aimed, byId("due").contains(document.activeElement)];
    if (id !== before) this.#picked.delete(before);
    this.#aimed = id;
    this.#draw();
    if (!hadFocus || id === before) return;
    const next = id ? byId("due").querySelector(".choices button, .go button") : [...byId("due").querySelectorAll("[data-action]")].find(({ dataset }) => dataset.action === before);
    (next ?? byId("moves")).focus({ preventScroll: true });
  }

  #draw() {
    const ending = this.#moves.find(({ command }) => command.do === "end-turn");
    refill(byId("end"), ending && this.sender(this.#picksOf(ending), "", NONE, moveWords(ending).title));
    const aimed = this.#moves.find(({ id }) => id === this.#aimed);
    refill(byId("due"), aimed ? aiming(this.#picksOf(aimed), this, () => this.#aim(null)) : this.#resting(this.#moves.filter((move) => move !== ending)));
    for (const one of byId("due").querySelectorAll("[data-scroll]")) one.scrollTo(...(this.#scrolled.get(one.dataset.scroll) ?? [0, 0]));
  }

  #resting(moves) {
    const [actions, others] = [moves.filter(isAction), moves.filter((move) => !isAction(move))];
    const [greater, lesser] = [false, true].map((flag) => others.filter(({ command }) => LESSER.includes(command.do) === flag));
    const scrolling = (selector, scroll, children) => children.length > 0 && el(selector, { data: { scroll } }, children);
    const [row, chips] = [actions.map((move) => this.#action(move)), lesser.map((move) => this.#lesser(move))];
    if (greater.length === 0) return [scrolling("div.strip", "actions", row), scrolling("div.strip", "lesser", chips)];
    // What the table waits for needs the room, so all the rest shares one row.
    const offers = greater.map((move) => offer(this.#picksOf(move), this));
    return [scrolling("div.offers", `offers ${greater.map(({ id }) => id)}`, offers), scrolling("div.strip", "rest", [...chips, ...row])];
  }

  #action(move) {
    const { do: does, who, name } = move.command;
    const properties = { onclick: () => this.begin(move), ariaLabel: [moveWords(move).title, this.playsMany && who].filter(Boolean).join(", "), data: { action: move.id, key: `action ${move.id}` } };
    const mark = el("span", { ariaHidden: "true" }, does === "attack" ? "⚔\ufe0e" : "✦");
    return button(`.chip.${does}`, properties, mark, name ? translated(name) : moveWords(move).title, this.playsMany && !move.due && el("small", who));
  }

  #lesser(move) {
    const picks = this.#picksOf(move);
    return picks.fitsTheBar && picks.questions.length === 0 ? this.sender(picks, ".chip", NONE, moveWords(move).title) : this.opener(move, ".chip");
  }
}
