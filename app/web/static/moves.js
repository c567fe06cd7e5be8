// The moves that are open now: those that are due, the list of the rest, and the form of the one that is chosen.
import { button, byId, complain, el, fill, refill, untoned } from "viewer/dom.js";
import { say } from "viewer/words.js";
import { get, post } from "./api.js";
import { bestiaryChip } from "./bestiary.js";
import { builderChips } from "./builder/ways-in.js";
import { showCorrection } from "./correcting.js";
import { Due } from "./due.js";
import { MoveForm } from "./form.js";
import { GROUPS, groupOf, isHazard, moveWords } from "./move-words.js";
import { Result } from "./result.js";

// The words for a roll that the table waits for, by what it is and the command that makes it.
const AWAITED = { save: { test: "test-save", play: "play-save" }, test: { test: "test-test", play: "play-test" } };

/** The move with some blanks filled in, and `only` some others left. Undefined if it does not allow those values. */
function narrowed(move, { fixed = {}, only, ...rest }) {
  const allows = ({ name, choices, shape }) => !(name in fixed) || !["one", "many"].includes(shape) || choices.includes(fixed[name]);
  if (!move?.blanks.every(allows)) return undefined;
  const blanks = move.blanks.filter(({ name }) => !(name in fixed) && (only?.includes(name) ?? true));
  return { ...move, ...rest, command: { ...move.command, ...fixed }, blanks };
}

/** The rules would take a challenge that can never end, or an attack that can never be made. A form does not. */
async function rehearse(command) {
  if (!["open", "join", "edit"].includes(command.do)) return;
  const { stuck, cause } = await post("rehearsal", { command });
  if (stuck !== null) throw new Error(command.do === "open" ? say("never-ends", { who: stuck, cause }) : cause);
}

export class Moves {
  /** Called when the open form, or what is picked in it, may have changed. */
  onform = () => {};
  /** Called when a move of the viewer's has landed. */
  onsent = () => {};
  #sender;
  #table;
  #chosen = null;
  #scenes = [];
  #result = new Result();
  #due = new Due((command) => this.sendNow(command), (move, shape) => this.open(move, shape));

  constructor(sender) {
    this.#sender = sender;
  }

  get table() {
    return this.#table;
  }

  get form() {
    return this.#chosen?.form;
  }

  /** The moves on offer that have these fields, or have them among their choices. */
  offered(fixed) {
    const fits = ({ command, blanks }) => Object.entries(fixed).every(([name, value]) => command[name] === value || blanks.some((one) => one.name === name));
    return this.#table.moves.filter((move) => fits(move) && narrowed(move, { fixed }));
  }

  /** A form is opened only by hand and closed only by hand or by its own move, whatever others do. */
  update(table, entries = []) {
    this.#result.saw(entries);
    const hasPast = document.querySelector("main").dataset.past === "true";
    const moves = table.moves.filter(({ command }) => hasPast || command.do !== "carry").map((move) => this.#prepared(move, table));
    this.#table = { ...table, moves };
    if (this.#chosen) {
      const { id, step, form, shape } = this.#chosen;
      form.update(narrowed(moves.find((move) => move.id === id && move.step === step), shape), table.board.cast);
    }
    const called = this.#due.update(this.#table);
    if (called && table.last > this.#result.step) this.#result.clear();
    if (called) this.form?.element.classList.add("overtaken");
    if (called && !this.#chosen) this.#bringIntoView();
    this.#drawList();
  }

  #prepared(move, table) {
    const does = move.command.do;
    const labels = Object.fromEntries(this.#scenes.map(({ scene, title }) => [scene, title]));
    // A prepared scene that names none takes the party from whichever is played last before it.
    const blanks = move.blanks.map((blank) => (blank.refers === "scene" ? { ...blank, shape: "one", required: !table.prepared, choices: this.#scenes.map(({ scene }) => scene), labels } : blank));
    const { waiting } = table.board;
    const isAnswer = Boolean(waiting) && ["test", "play", "react", "pass"].includes(does);
    const awaitedRoll = isAnswer && waiting.awaits !== "reaction" && { words: { key: AWAITED[waiting.awaits][does] }, about: untoned(waiting.words) };
    // A fall has the same command as a character's damage, which is on offer beside it.
    const id = JSON.stringify(does === "damage" && isHazard(move) ? { ...move.command, who: null } : move.command);
    const brief = does === "attack" || isAnswer || (does === "use" && "name" in move.command);
    // A void is of the step that was the latest when its form was opened, and of no other.
    return { ...move, blanks, id, brief, isAnswer, ...awaitedRoll, step: does === "void" ? table.voidable : undefined };
  }

  /**
   * Choosing the open move again loses nothing that was typed in it. `shape` is as for `narrowed`.
   * The form begins with `start`, and `read(command, initial, renamed)` gives what is sent.
   */
  async open(move, { start, read = (command) => command, ...shape } = {}) {
    if (move.command.do === "correct") return showCorrection(this, move.command);
    if (move.command.do === "carry") move = await this.#withScenes(move);
    const same = this.#chosen?.id === move.id && JSON.stringify(this.#chosen.shape) === JSON.stringify(shape);
    const earlier = same ? this.form : undefined;
    if (!earlier || (earlier.outdated && !earlier.element.ariaBusy)) {
      const send = async (...written) => {
        const command = read(...written);
        await rehearse(command);
        await this.send({ command });
        if (this.form === form) this.#show(null);
      };
      const form = new MoveForm(narrowed(move, shape), this.#table.board.cast, { send, cancel: () => this.#show(null), start, earlier });
      form.onchange = () => this.onform();
      this.#show({ id: move.id, step: move.step, form, shape });
    }
    this.form.element.classList.remove("overtaken");
    this.form.focus();
  }

  begin(move) {
    this.#due.begin(move);
  }

  /** The latest comes first. Only the server knows of other scenes. */
  async #withScenes({ id }) {
    const { scenes } = await get("scenes").catch(() => ({ scenes: [] }));
    // A prepared scene will come after all that have been played, and nobody can be carried from one.
    const place = this.#table.prepared ? scenes.length : scenes.findIndex(({ scene }) => scene === this.#table.scene);
    this.#scenes = scenes.slice(0, Math.max(0, place)).filter(({ unseen }) => !unseen).reverse();
    this.update(this.#table);
    return this.#table.moves.find((move) => move.id === id);
  }

  /** `move` is `{command}` or `{line}`. Its story appears in the place of the button that made it. */
  async send(move) {
    for (const id of ["result", "refusal"]) fill(byId(id));
    const entry = await this.#sender.send(move);
    this.#result.show(entry);
    this.onsent();
    return entry;
  }

  /** For a move that has no form to show a refusal in. True if it landed. */
  async sendNow(command) {
    byId("due").ariaBusy = "true";
    const refusal = await this.send({ command }).then(() => null, (error) => error);
    if (refusal && !refusal.inBanner) complain(byId("refusal"), refusal);
    byId("due").ariaBusy = null;
    if (document.activeElement === document.body) byId("moves").focus({ preventScroll: true });
    return !refusal;
  }

  #show(chosen) {
    const hadFocus = byId("form").contains(document.activeElement);
    this.#chosen = chosen;
    fill(byId("form"), chosen?.form.element);
    if (chosen) for (const id of ["result", "refusal"]) fill(byId(id));
    if (hadFocus) byId("moves").focus({ preventScroll: true });
    this.#bringIntoView();
    this.onform();
  }

  #bringIntoView() {
    byId("form").scrollTop = byId("moves").parentElement.scrollTop = 0;
  }

  #drawList() {
    const gameMaster = this.#table.player === null;
    // A game master has these on each character's card.
    const isOnCard = ({ command }) => gameMaster && (["attack", "edit"].includes(command.do) || (command.do === "use" && "who" in command));
    // A turn is ended with one tap, which leaves no room to say whose is next.
    const passing = this.#table.moves.filter(({ due, command }) => due && command.do === "end-turn").map((move) => ({ ...move, words: { key: "pass-to" } }));
    const listed = [...this.#table.moves.filter((move) => !move.due && !isOnCard(move)), ...passing];
    const chip = (move) => builderChips(this, move) ?? button(".chip", { onclick: () => this.open(move), data: { move: move.id, key: move.id } }, moveWords(move).title);
    const groups = GROUPS.map((group) => {
      const members = listed.filter((move) => groupOf(move, gameMaster) === group);
      return members.length > 0 && el("section.group", el("h2", say(`group.${group}`)), el("div.chips", members.map(chip), group === "cast" && bestiaryChip(this)));
    });
    refill(byId("others"), groups);
  }
}
