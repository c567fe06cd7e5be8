// The chances of a move, shown before it is made.
import { el, fill } from "viewer/dom.js";
import { called, decimal, percent, say, sentence } from "viewer/words.js";
import { post } from "./api.js";

const PAUSE_MS = 200;
const PACE_MS = 120;
const FINE = 1_000_000n;

/** The commands to ask about, or null for a move that neither succeeds nor fails. */
function question({ faces, damage_faces, draws, hold, ...command }) {
  if (command.do === "open") {
    const id = command.id ?? "…";
    return [{ ...command, id }, { do: "finish", challenge: id }];
  }
  return ["test", "play", "attack", "use", "help", "finish", "react", "pass"].includes(command.do) && !faces ? [command] : null;
}

/** Whole points that add up to 100: the largest remainders are rounded up. A fraction can be far too long for a float. */
export function percentages(fractions) {
  const exact = fractions.map((fraction) => {
    const [top, bottom = 1n] = fraction.split("/").map(BigInt);
    return Number((top * 100n * FINE) / bottom) / Number(FINE);
  });
  const points = exact.map(Math.floor);
  const spare = Math.round(exact.reduce((sum, one, at) => sum + one - points[at], 0));
  const byRemainder = [...exact.keys()].sort((one, other) => (exact[other] % 1) - (exact[one] % 1));
  for (const at of byRemainder.slice(0, spare)) points[at]++;
  return points.map((one, at) => (one === 0 ? `<${percent(1)}` : one === 100 && fractions[at] !== "1" ? `>${percent(99)}` : percent(one)));
}

function chances({ outcomes, winners, target, down }) {
  const endings = Object.entries(outcomes).filter(([outcome]) => !["won", "ordered"].includes(outcome));
  const rows = [
    ...Object.entries(winners).map(([who, fraction]) => [say(outcomes.ordered ? "goes-first" : "wins", { who }), fraction]),
    ...endings.map(([outcome, fraction]) => [called("outcome", outcome), fraction]),
  ];
  const shown = percentages(rows.map(([, fraction]) => fraction));
  const chance = (figure, label) => el("span.chance", el("b", figure), ` ${label}`);
  // This figure is part of the chance of a hit, so it stands apart from the figures that add up.
  const fall = down && down !== "0" && el("span.wide", say("brings-down", { who: target, chance: percentages([down])[0] }));
  return [rows.map(([label], at) => chance(shown[at], label)), fall];
}

/** What an ability may do to each character. The outcomes of its first roll are shown only if it changes nobody's health. */
function effects(odds, { do: does, target }) {
  const harm = (who, mean, down) => (down && down !== "0" ? say("mean-damage-and-fall", { who, mean, chance: percentages([down])[0] }) : say("mean-damage", { who, mean }));
  const fate = ([who, { mean, healed, down }]) => [mean > 0 && harm(who, decimal(mean), down), healed > 0 && say("mean-healing", { who, mean: decimal(healed) })];
  const lines = Object.entries(odds.fates).flatMap(fate).filter(Boolean);
  if (![null, "0", "1"].includes(odds.cancelled)) lines.unshift(say("stops-the-hit", { chance: percentages([odds.cancelled])[0] }));
  const hasOneRoll = does === "use" && [target].flat().length === 1 && Object.keys(odds.outcomes).every((outcome) => Number.isNaN(Number(outcome)));
  return lines.length > 0 ? lines.map((line) => el("span.wide", line)) : hasOneRoll && chances(odds);
}

/** Which dice to pick up, since in some games that depends on the bonus. */
function diceToRoll({ dice }) {
  const groups = Object.entries(dice).map(([die, count]) => `${count}${die}`);
  return groups.length > 0 && el("span.wide", { data: { dice: "" } }, say("dF" in dice ? "fate-dice-to-roll" : "dice-to-roll", { dice: groups.join(" + ") }));
}

export class OddsLine {
  element = el("output.odds", { ariaLabel: say("odds") });
  #timer;
  #latest;

  /** False for a move that has no odds, and so needs no room for them. */
  get isAsking() {
    return Boolean(this.#latest);
  }

  /** `command` is null while the form is not complete enough to ask about. `withDice` is for a form that takes real ones. */
  update(command, { withDice = false } = {}) {
    clearTimeout(this.#timer);
    const commands = (this.#latest = command && question(command));
    this.element.ariaBusy = String(Boolean(commands));
    if (commands) this.#timer = setTimeout(() => this.element.isConnected && this.#ask(commands, withDice), PAUSE_MS);
    else fill(this.element);
  }

  async #ask(commands, withDice) {
    let shown;
    try {
      const odds = await post("odds", { commands });
      shown = ["use", "react", "pass"].includes(commands[0].do) ? effects(odds, commands[0]) : [chances(odds), withDice && diceToRoll(odds)];
    } catch (error) {
      // Whoever sets a challenge wants to know why it has no odds. A roll often has none, and that is no news.
      shown = commands.length > 1 && el("span.faint", say("no-odds", { cause: sentence(error.message) }));
      if (error.code === "sealed" && commands[0].do === "use") shown = el("span.faint", say("odds-unseen"));
    }
    if (commands === this.#latest) fill(this.element, shown).ariaBusy = "false";
  }
}

/** The chance of success on each of many buttons. They are asked for one by one, to leave the link's allowance for moves. */
export class ChanceLabels {
  #receipt;
  #known = new Map();
  #queue = Promise.resolve();

  /** Chances hold for the table that has this receipt. */
  forget(receipt) {
    if (receipt !== this.#receipt) [this.#receipt, this.#known] = [receipt, new Map()];
  }

  label(command) {
    const [key, known] = [JSON.stringify(command), this.#known];
    const element = el("small.chance", known.get(key));
    this.#queue = this.#queue.then(async () => {
      if (!element.isConnected) return;
      if (!known.has(key)) {
        const { success } = await post("odds", { commands: question(command) }).catch(() => ({}));
        known.set(key, success && percentages([success])[0]);
        await new Promise((wake) => setTimeout(wake, PACE_MS));
      }
      fill(element, known.get(key));
    });
    return element;
  }
}
