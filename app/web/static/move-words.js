// What each move is called, and where in the list it goes.
import { called, has, say, sentence } from "viewer/words.js";

const MEMBERS = {
  "any-time": [],
  challenges: ["open"],
  "stand-in": ["deal", "help", "abstain", "settle", "continue", "react", "act", "end-turn", "delay"],
  rounds: ["trigger", "effect", "fight", "end-rounds", "declare", "reorder"],
  cast: ["join", "carry", "rest", "condition", "clear", "leave"],
  referee: ["finish", "raise", "abandon", "ruling", "adjust", "reroll", "void", "dismiss", "reveal", "close", "reopen"],
};
export const GROUPS = Object.keys(MEMBERS);

export function groupOf({ command }, gameMaster) {
  if (!gameMaster) return "any-time";
  return GROUPS.find((group) => MEMBERS[group].includes(command.do)) ?? (command.challenge ? "stand-in" : "any-time");
}

export function moveWords({ command, step, cost, words }) {
  const name = words?.key ?? (["test", "play"].includes(command.do) && command.challenge ? `${command.do}-for` : command.do);
  const params = { step, ...command, ...words };
  const worded = (key) => has(key) && say(key, params);
  const title = sentence(name === "open" ? called("kind", command.kind) : worded(`move.${name}`) || called("move", name));
  const price = cost !== undefined && cost !== null && (cost ? say("costs", { count: cost }) : say("costs-nothing"));
  return { title, price, button: worded(`send.${name}`) || say("confirm"), hint: worded(`about.${name}`) || price };
}
