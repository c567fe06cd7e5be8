// The chance that the party wins the fight from here, for the game master. A tap shows how each character fares.
import { button, el, fill } from "viewer/dom.js";
import { say } from "viewer/words.js";
import { address, get } from "./api.js";
import { percentages } from "./odds.js";

// The forecast waits for a lull, so that the server's time goes first to the moves.
const LULL_MS = 1000;
const RUNS = 2000;
// The server may run out of time, and a handful of runs says too little to be shown as a chance.
const FEWEST_RUNS = 20;

function rosterRows({ title, columns, rows }) {
  const note = ({ label, items }) => el("p", el("span.faint", label), ` ${items.join(" · ")}`);
  const row = ({ name, cells, notes }) => [
    el("tr", el("th", { scope: "row" }, name), cells.map((cell) => el("td", cell))),
    notes.length > 0 && el("tr.notes", el("td", { colSpan: columns.length + 1 }, notes.map(note))),
  ];
  return el("tbody", el("tr.heads", [title, ...columns].map((text) => el("th", { scope: "col" }, text))), rows.map(row));
}

export class Forecast {
  #chance = button(".forecast", { ariaExpanded: "false", onclick: () => this.#toggle(), data: { forecast: "", key: "forecast" } });
  #details = el("div.rosters", { hidden: true, data: { rosters: "" } });
  #link = el("a.chip", { href: address("tune"), hidden: true, data: { key: "tune" } }, say("tune.link"));
  element = el("div.forecasts", this.#chance, this.#link, this.#details);
  #timer;
  #receipt;

  update({ player, receipt, moves }) {
    if (receipt === this.#receipt) return;
    this.#receipt = receipt;
    clearTimeout(this.#timer);
    this.#link.hidden = player !== null || !moves.some(({ command }) => command.do === "fight");
    if (this.#link.hidden) return this.#clear();
    this.element.ariaBusy = "true";
    this.#timer = setTimeout(() => this.#ask(receipt), LULL_MS);
  }

  #clear() {
    fill(this.#chance);
    fill(this.#details);
  }

  #toggle() {
    this.#details.hidden = !this.#details.hidden;
    this.#chance.ariaExpanded = String(!this.#details.hidden);
  }

  async #ask(receipt) {
    const { runs = 0, sides, unused, rosters, remarks } = await get("forecast", { runs: RUNS }).catch(() => ({}));
    if (receipt !== this.#receipt) return;
    this.element.ariaBusy = "false";
    if (runs < FEWEST_RUNS) return this.#clear();
    // Playing it out some hundred times cannot show that anything is certain, so it never says 0% or 100%.
    const key = Object.keys(unused).length > 0 ? "party-wins-by-attacks" : "party-wins";
    fill(this.#chance, say(key, { chance: percentages([`${sides.players ?? 0}/${runs}`])[0] }));
    fill(this.#details, el("table", rosters.map(rosterRows)), el("p.faint", [say("party-wins-how", { runs }), ...remarks].join(" ")));
  }
}
