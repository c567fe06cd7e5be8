// The moves that are open now, with a form for the one that is chosen.
import { byId, el, fill } from "./dom.js";
import { MoveForm } from "./form.js";
import { onSubmit } from "./submitting.js";
import { GROUPS, moveWords } from "./words.js";

const idOf = (move) => JSON.stringify(move.command);

export class Moves {
  #sender;
  #table;
  #chosen = null;

  constructor(sender) {
    this.#sender = sender;
    onSubmit(byId("line"), async () => {
      await sender.send({ line: byId("line-text").value });
      byId("line").reset();
    });
  }

  /** The move that is due opens by itself, but never over one that someone is busy with. */
  update(table) {
    this.#table = table;
    const chosen = this.#chosen;
    const same = table.moves.find((move) => idOf(move) === chosen?.id);
    const due = table.moves.find((move) => move.due);
    const busy = chosen?.form.touched || chosen?.form.element.ariaBusy === "true";
    if (same && (busy || chosen.byHand || same === due)) chosen.form.update(same, table.board.cast);
    else if (!busy) this.#choose(due, false);
    byId("line").hidden = table.moves.length === 0;
    this.#drawButtons();
  }

  #choose(move, byHand) {
    const hadFocus = byId("form").contains(document.activeElement);
    const form = move && new MoveForm(move, this.#table.board.cast, (command) => this.#send(command, form));
    this.#chosen = move ? { id: idOf(move), form, byHand } : null;
    fill(byId("form"), form?.element);
    if (byHand) form.focus();
    else if (hadFocus) byId("moves").focus({ preventScroll: true });
  }

  async #send(command, form) {
    await this.#sender.send({ command });
    if (this.#chosen?.form !== form) return;
    this.#chosen = null;
    this.update(this.#table);
    byId("story-scroll").scrollIntoView({ block: "nearest" }); // On a phone, the result may be off the screen.
  }

  #drawButtons() {
    const { moves, board } = this.#table;
    const focused = document.activeElement.dataset.move;
    const [now, ...others] = GROUPS.map((group) => {
      const members = moves.filter((move) => moveWords(move).group === group);
      return members.length > 0 && el("section.group", el("h2", group), el("div.chips", members.map((move) => this.#button(move))));
    });
    const waiting = board.turns ? `It is ${board.turns.current}’s turn.` : "Nothing is waiting for you.";
    fill(byId("due"), now || (moves.length > 0 && !this.#chosen && el("p.idle", waiting)));
    fill(byId("others"), others);
    if (focused) [...byId("side").querySelectorAll(".chip")].find((chip) => chip.dataset.move === focused)?.focus();
  }

  #button(move) {
    const onclick = () => {
      this.#choose(move, true);
      this.#drawButtons();
    };
    const ariaPressed = String(idOf(move) === this.#chosen?.id);
    const button = el(`button.chip${move.due ? ".due" : ""}`, { type: "button", ariaPressed, onclick }, moveWords(move).title);
    button.dataset.move = idOf(move);
    return button;
  }
}
