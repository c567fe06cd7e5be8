// What each move is called, and where in the list it goes.
import { called, has, say, sentence, translated } from "viewer/words.js";
import { isSpending } from "./values.js";

const MEMBERS = {
  "any-time": [],
  challenges: ["open"],
  "stand-in": ["deal", "help", "abstain", "settle", "boost", "death-save", "continue", "react", "pass", "act", "end-turn", "delay"],
  hazards: [],
  rounds: ["trigger", "effect", "fight", "end-rounds", "declare", "reorder"],
  cast: ["join", "carry", "rest", "condition", "clear", "leave", "auto", "define"],
  referee: ["finish", "tick", "raise", "abandon", "ruling", "adjust", "reroll", "void", "dismiss", "reveal", "close", "reopen"],
};
export const GROUPS = Object.keys(MEMBERS);

/** A fall or a trap, which no character causes. */
export const isHazard = ({ command, blanks }) =>
  (command.do === "damage" || (command.do === "use" && "name" in command)) && !command.who && !blanks.some(({ name }) => name === "who");

export function groupOf(move, gameMaster) {
  const { command } = move;
  if (!gameMaster) return "any-time";
  if (isHazard(move)) return "hazards";
  if (move.isAnswer) return "stand-in";
  return GROUPS.find((group) => MEMBERS[group].includes(command.do)) ?? (command.challenge ? "stand-in" : "any-time");
}

/** The key of a move's words. A game's own `use` names no ability, and keeps the game's word. */
function keyFor(move) {
  const { do: does, challenge, name } = move.command;
  if (["test", "play"].includes(does) && challenge) return `${does}-for`;
  if (move.command.save) return `${does}-save`;
  if (does === "help" && !challenge) return "help-attack";
  if (does === "change" && move.blanks.some(isSpending)) return "spend";
  if (does === "use" && name) return "use-ability";
  return isHazard(move) ? "fall" : does;
}

export function moveWords(move) {
  const { command, step, cost, allowance, words, about } = move;
  const name = words?.key ?? keyFor(move);
  const params = { step, ...command, name: translated(command.name), ...words };
  const worded = (key) => has(key) && say(key, params);
  const title = sentence(name === "open" ? called("kind", command.kind) : worded(`move.${name}`) || called("move", name));
  const price = allowance ? say(`costs.${allowance}`) : cost !== undefined && cost !== null && (cost ? say("costs", { count: cost }) : say("costs-nothing"));
  return { title, price, button: worded(`send.${name}`) || say("confirm"), hint: about ?? (worded(`about.${name}`) || price) };
}
