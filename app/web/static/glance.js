// The top of the bar: how the viewer's characters are doing, and whom the table waits for.
import { allowancePips, gauge } from "viewer/character.js";
import { el } from "viewer/dom.js";
import { listed, say } from "viewer/words.js";

const MOST_RESOURCES = 2;
const HELD_ROLL = ["settle", "boost", "adjust", "reroll"];

/** One character in full: whoever is awaited, or else the first. The others show only their health. */
export function ownCharacters({ board: { cast, turns }, characters, awaited }) {
  const mine = cast.filter(({ name }) => characters.includes(name));
  const main = mine.find(({ name }) => awaited.includes(name)) ?? mine[0];
  if (!main) return null;
  const { name, down, temporary, conditions, death_saves, resources: [health, ...resources] } = main;
  const seat = !down && turns?.seats.find(({ who }) => who === name);
  const figure = (label, value) => el("span.tag.plain", label, " ", el("b", value));
  return [
    el("div.me", el("b", name), health && gauge({ ...health, smooth: true }), seat && el("span.actions", say("actions-left", { count: seat.actions }), allowancePips(seat))),
    el(
      "div.tags",
      down && el("span.tag.down", say("down")),
      temporary > 0 && el("span.tag.temporary", say("temporary-points", { count: temporary })),
      conditions.map(({ name, does, lasts }) => el("span.tag", { title: [does, lasts].filter(Boolean).join(" · ") }, name)),
      [...death_saves, ...resources.slice(0, MOST_RESOURCES)].map((one) => figure(one.label, one.figure)),
      mine.filter((other) => other !== main).map((other) => figure(other.name, other.resources[0]?.figure)),
    ),
  ];
}

/** What the table wants of the viewer, and whom it waits for besides. `offered` are the viewer's moves that it waits for. */
export function prompt(offered, table) {
  // The game master may step in for a player whose roll is held, but it is the player who is waited for.
  const theirs = table.player === null ? table.board.cast.filter(({ name, player }) => player && table.awaited.includes(name)) : [];
  const due = offered.filter((move) => !theirs.some(({ name }) => isFor([move], name)) || !HELD_ROLL.includes(move.command.do));
  const [key, named = []] = wanted(due, table);
  const others = table.awaited.filter((who) => !named.includes(who) && !(due.length > 0 && isFor(due, who)));
  return { words: say(key, { who: listed(named) }), besides: others.length > 0 && say("also-waiting-for", { who: listed(others) }) };
}

const isFor = (moves, who) => moves.some(({ command, blanks }) => command.who === who || blanks.some(({ name, choices }) => name === "who" && choices?.includes(who)));

/** The key of the prompt, and the characters whom it names. */
function wanted(due, { board: { waiting, turns, closed }, awaited, player }) {
  const does = (name) => due.some(({ command }) => command.do === name);
  if (waiting && !closed) return [due.some(({ isAnswer }) => isAnswer) || does("deal") ? `must-answer.${waiting.awaits}` : "waiting-for", [waiting.who]];
  if (does("death-save")) return ["must-answer.death-save"];
  if (does("react")) return ["may-react"];
  if (does("end-turn")) return [player === null ? "turn-of" : "your-turn", [turns.current]];
  if (does("join")) return ["set-the-scene"];
  if (due.length > 0) return ["table-waits"];
  if (closed) return ["scene-closed"];
  if (turns) return ["turn-of", [turns.current]];
  return awaited.length > 0 ? ["waiting-for", awaited] : ["nothing-waits"];
}
