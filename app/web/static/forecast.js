// The chance that the party wins the fight from here, for the game master.
import { el, fill } from "viewer/dom.js";
import { say } from "viewer/words.js";
import { get } from "./api.js";
import { percentages } from "./odds.js";

// The forecast waits for a lull, so that the server's time goes first to the moves.
const LULL_MS = 1000;
const RUNS = 500;

export class Forecast {
  element = el("p.forecast", { data: { forecast: "" } });
  #timer;
  #receipt;

  update({ player, receipt, moves }) {
    if (receipt === this.#receipt) return;
    this.#receipt = receipt;
    clearTimeout(this.#timer);
    if (player !== null || !moves.some(({ command }) => command.do === "fight")) return void fill(this.element);
    this.element.ariaBusy = "true";
    this.#timer = setTimeout(() => this.#ask(receipt), LULL_MS);
  }

  async #ask(receipt) {
    const { sides, runs, unused = {} } = await get("forecast", { runs: RUNS }).catch(() => ({}));
    if (receipt !== this.#receipt) return;
    // Playing it out some hundred times cannot show that anything is certain, so it never says 0% or 100%.
    const key = Object.keys(unused).length > 0 ? "party-wins-by-attacks" : "party-wins";
    const words = runs > 0 && say(key, { chance: percentages([`${sides.players ?? 0}/${runs}`])[0] });
    Object.assign(fill(this.element, words), { ariaBusy: "false", title: words ? say("party-wins-how", { runs }) : "" });
  }
}
