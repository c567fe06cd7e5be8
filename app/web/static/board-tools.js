// Playing from the board: attacks, abilities and their targets, changes to a character, and the order of turns.
import { button, el } from "viewer/dom.js";
import { say, translated } from "viewer/words.js";
import { addAbility } from "./builder/ways-in.js";
import { moveWords } from "./move-words.js";
import { orderHandle } from "./reordering.js";
import { sheetEdit } from "./values.js";

const OF_A_CHARACTER = ["change", "condition", "clear", "auto", "leave"];

/** The controls that `drawBoard` asks for. */
export function boardTools(moves, forecast, { board, player }) {
  const chip = (move, key, shape, words = moveWords({ ...move, ...shape }).title, classes = "") =>
    button(`.chip${classes}`, { onclick: () => moves.open(move, shape), data: { key: `${move.id} ${key}`, tool: move.command.name ?? shape?.words?.key ?? move.command.do } }, words);

  function changes({ name, sheet, hidden }) {
    const fixed = { who: name };
    const each = (does, shape) => moves.offered({ do: does, ...shape.fixed }).map((move) => chip(move, name, shape));
    const edit = (command, initial, renamed) => ({ do: "edit", who: name, ...sheetEdit(initial, command, renamed) });
    return [
      each("edit", { fixed, start: sheet, read: edit }),
      moves.offered({ do: "edit", ...fixed }).map(() => addAbility(moves, { name, sheet })),
      each("join", { fixed: { like: name }, only: ["who", "count", "numbered_from"], start: copies(name, board.cast), words: { key: "copy" } }),
      hidden ? each("reveal", { fixed, only: [], words: { key: "reveal-sheet" } }) : [],
      OF_A_CHARACTER.flatMap((does) => each(does, { fixed })),
    ].flat();
  }

  function actions({ name }, does, mark) {
    const named = moves.offered({ do: does, who: name }).filter(({ command }) => command.name);
    return named.map((move) => chip(move, "", {}, [el("span.blade", { ariaHidden: "true" }, mark), translated(move.command.name)], `.${does}`));
  }

  function target({ name }) {
    const blank = !moves.form?.outdated && moves.form?.blank("target");
    if (!blank?.required || blank.shape === "each" || !blank.choices.includes(name)) return null;
    const onclick = () => moves.form.pick("target", name);
    const properties = { onclick, ariaLabel: say("aim-at", { who: name }), ariaPressed: String([blank.value].flat().includes(name)) };
    return button(".aim", { ...properties, data: { aim: name, key: `aim ${name}` } });
  }

  /** Rolling for everyone, and for a clock its ticks and a roll that nobody is waited for to make. */
  function ofChallenge({ id }) {
    const offered = (does) => moves.table.moves.filter(({ command }) => command.do === does && command.challenge === id);
    const tick = ({ command }, by, words) =>
      button(".chip", { onclick: () => moves.sendNow({ ...command, by }), data: { key: `tick ${id} ${by}`, tick: by } }, say(words));
    const ticks = offered("tick").map((move) => [tick(move, 1, "tick.fill"), tick(move, -1, "tick.empty")]);
    const rolls = ["test", "play"].flatMap(offered).filter(({ due }) => !due && (player !== null || ticks.length > 0));
    return [
      rolls.map((move) => Object.assign(chip(move, id, {}, moveWords(move).button), { onclick: () => moves.begin(move) })),
      ticks.length > 0 ? ticks : offered("finish").map((move) => chip(move, id, {}, say("send.finish"))),
    ].flat(2);
  }

  const order = board.turns?.seats.map(({ who }) => who);
  return {
    round: forecast.element,
    victors: moves.offered({ do: "end-rounds" }).map((move) => button(".chip", { onclick: () => moves.sendNow(move.command), data: { key: move.id } }, moveWords(move).title)),
    challenge: ofChallenge,
    character: (character) => ({
      moves: [...actions(character, "attack", "⚔\ufe0e"), ...actions(character, "use", "✦")],
      changes: changes(character),
      handle: player === null && moves.offered({ do: "reorder", who: character.name }).length > 0 && orderHandle(character.name, order, (command) => moves.sendNow(command)),
      target: target(character),
    }),
  };
}

/** More like `Rat 2` are called `Rat`, and numbered on from the highest so far. */
function copies(name, cast) {
  const parts = (full) => /^(.*?)(?: (\d+))?$/s.exec(full).slice(1);
  const [who] = parts(name);
  const numbers = cast.map((one) => parts(one.name)).filter(([stem]) => stem === who).map(([, number]) => Number(number ?? 1));
  return { who, count: 1, numbered_from: Math.max(...numbers) + 1 };
}
