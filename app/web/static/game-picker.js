// Choosing a scene's game and its house rules, beside a chart of the chances that they give.
import { button, byId, complain, el, fill, refill } from "viewer/dom.js";
import { say } from "viewer/words.js";
import { post } from "./api.js";
import { readText } from "./files.js";
import { Latest } from "./latest.js";
import { chartBars, chartTable } from "./outcome-chart.js";
import { Setting, changesIn, numberIn, numberInput, options } from "./settings.js";

const PAUSE_MS = 200;
const PATIENCE_MS = 60_000;
const MOST_MEGABYTES = 0.2;
const LAST_PLAYED = "last played";

const last = JSON.parse(byId("last-game").textContent);
const [gameFile, gameText] = [byId("game-file"), byId("game-text")];

function settingOf({ name, shape, label, value: usual, choices, subject, anchor }, value = usual) {
  const made = (read, control) => new Setting({ name, label, usual, read, isGroup: shape === "threshold" }, control);
  if (shape === "threshold") {
    const sign = el("select", { ariaLabel: `${label}: ${subject}` }, options(choices, value.sign));
    const number = numberInput(value.number, { ariaLabel: `${label}: ${anchor ?? say("house.number")}` });
    return made(() => ({ sign: sign.value, number: numberIn(number) }), el("div.phrase", el("span", subject), sign, anchor && el("span", anchor), number));
  }
  const text = { value, spellcheck: false, autocapitalize: "off", autocomplete: "off" };
  const control = shape === "choice" ? el("select", options(choices, value)) : shape === "number" ? numberInput(value) : el("input", text);
  return made(() => (shape === "number" ? numberIn(control) : control.value), control);
}

function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/toml" }));
  el("a", { href, download: `${name}.toml` }).click();
  setTimeout(() => URL.revokeObjectURL(href), PATIENCE_MS);
}

export class GamePicker {
  #form;
  #latest = new Latest((isNewest) => this.#refresh(isNewest), PAUSE_MS);
  /** The unchanged game as the server takes it, its settings, and the changes that those start with. */
  #game;
  /** The changes to each game that was left for another, in case it is picked again. */
  #left = new Map([[last.name, last.changes]]);
  #roll = {};
  #rollControls = el("div.roll");
  #bars = byId("chances");
  #readBack = byId("read-back");
  #figures = el("div.scrolls");
  #notes = el("div");

  constructor(form) {
    this.#form = form;
    fill(byId("details"), this.#notes, this.#rollControls, el("details", el("summary", say("house.figures")), this.#figures));
    for (const radio of form.elements.rules) radio.onchange = () => this.#pick();
    gameText.oninput = () => this.#pick({ isTyping: true });
    gameFile.onchange = () => this.#showFile();
    byId("house").oninput = () => this.#ask();
    // Enter in a house rule would start the scene.
    byId("house").onkeydown = (event) => event.key !== "Enter" || !event.target.matches("input, select");
    this.#pick();
  }

  /** The `rules` and `options` of a setup, as the controls stand now. Throws if any is wrong. */
  async chosen() {
    const game = this.#game;
    const question = { rules: await this.#unchanged(game), changes: this.#changes(), options: this.#options() };
    if (Object.keys(question.changes).length === 0) return { rules: question.rules, options: question.options };
    const { rules, faults } = await post("house-rules", question, { patience: PATIENCE_MS });
    const wrong = game.settings?.find(({ name }) => name in faults);
    wrong?.element.querySelector("input, select").focus();
    if (Object.keys(faults).length > 0) throw new Error(say("house.put-right"));
    return { rules, options: question.options };
  }

  #pick({ isTyping = false } = {}) {
    const key = this.#form.elements.rules.value;
    if (this.#game?.key) this.#left.set(this.#game.key, this.#changes());
    this.#game = { key, start: this.#left.get(key) ?? {} };
    this.#roll = {};
    byId("game-upload").hidden = key !== "";
    fill(byId("controls"));
    for (const group of this.#form.querySelectorAll("[data-options]")) group.hidden = group.dataset.options !== (key === LAST_PLAYED ? "" : key);
    this.#ask({ atOnce: !isTyping });
  }

  /** The file's text goes in the box, where a mistake can be put right. */
  async #showFile() {
    try {
      if (gameFile.files[0]) gameText.value = (await readText(gameFile.files[0], MOST_MEGABYTES)).text;
      this.#pick();
    } catch (error) {
      gameText.value = "";
      this.#pick();
      this.#game.unread = error;
    }
  }

  /** A listed game's name, or else its table, which the server reads from the text of a file. */
  async #unchanged(game) {
    if (game.key) return game.key === LAST_PLAYED ? last.table : game.key;
    if (!gameText.value.trim()) throw game.unread ?? Object.assign(new Error(say("start.no-file")), { isBlank: true });
    return (game.table ??= (await post("game", { text: gameText.value, file: gameFile.files[0]?.name })).game);
  }

  #changes() {
    return this.#game.settings ? changesIn(this.#game.settings) : this.#game.start;
  }

  #options() {
    const controls = [...this.#form.querySelector("[data-options]:not([hidden])").elements];
    return Object.fromEntries(controls.map(({ name, type, checked, value }) => [name, type === "checkbox" ? checked : value || null]));
  }

  #ask(when) {
    this.#bars.ariaBusy = "true";
    this.#latest.ask(when);
  }

  async #refresh(isNewest) {
    const game = this.#game;
    try {
      const question = { rules: await this.#unchanged(game), changes: this.#changes(), options: this.#options(), ...this.#roll };
      const answer = await post("house-rules", question, { patience: PATIENCE_MS });
      if (!isNewest()) return;
      fill(byId("game-fault"));
      this.#show(game, answer);
    } catch (error) {
      if (!isNewest()) return;
      error.isBlank ? fill(byId("game-fault")) : complain(byId("game-fault"), error);
      for (const part of [this.#bars, this.#readBack, this.#notes, this.#figures]) fill(part);
    }
    byId("house").hidden = !game.settings && !game.key;
    this.#bars.ariaBusy = "false";
  }

  #show(game, { title, controls, faults, sentences, warnings, rules, file, chart }) {
    if (!game.settings) {
      game.settings = controls.map((control) => settingOf(control, game.start[control.name]));
      fill(byId("controls"), game.settings.map(({ element }) => element));
      this.#drawRoll(chart);
    }
    for (const setting of game.settings) setting.mark(faults[setting.name]);
    const tools = [
      file && button(".chip", { onclick: () => download(`${rules.name ?? rules}-house-rules`, file), data: { key: "download" } }, say("house.download")),
      button(".chip", { onclick: () => this.#undo() }, say("house.undo")),
    ];
    fill(this.#bars, chartBars(title, chart));
    fill(this.#readBack, sentences.map((one) => el("p", one)), Object.keys(faults).length > 0 && el("p.bad", say("house.left-out")));
    refill(this.#notes, sentences.length > 0 && el("div.chips", tools), [...warnings, ...chart.notes].map((note) => el("p.hint", note)));
    fill(this.#figures, chartTable(chart));
  }

  #undo() {
    Object.assign(this.#game, { settings: undefined, start: {} });
    this.#latest.ask({ atOnce: true }).then(() => byId("controls").querySelector("input")?.focus());
  }

  /** Which roll the chart is of. These change no rule. */
  #drawRoll({ nd, kind, kinds, takes_edge }) {
    const worded = (group, names) => Object.fromEntries(names.map((name) => [name, say(`house.${group}.${name || "none"}`)]));
    const field = (key, control, read) => {
      control.oninput = () => (this.#roll[key] = read(control));
      return el("label.field", say(`house.${key}`), control);
    };
    fill(
      this.#rollControls,
      nd !== null && field("nd", numberInput(nd), ({ valueAsNumber }) => (Number.isInteger(valueAsNumber) ? valueAsNumber : null)),
      kinds.length > 1 && field("kind", el("select", options(worded("kind", kinds), kind)), ({ value }) => value),
      takes_edge && field("edge", el("select", options(worded("edge", ["", "advantage", "disadvantage"]), this.#roll.edge)), ({ value }) => value || null),
    );
  }
}
