// A character on the board: how they are doing at a glance, and their sheet a tap away.
import { el } from "viewer/dom.js";
import { say, sentence } from "viewer/words.js";

const MOST_MARKS = 16;
const MOST_PIPS = 6;
const PIPS = { actions: "◆", bonus_actions: "▲", reactions: "↺" };

// Sheets stay open while the board is drawn anew.
const unfolded = new Map();

/** A label and a figure, with a bar of `parts`, each a tone and a count. A few are drawn one by one. */
export function gauge({ label, figure, parts, smooth }) {
  return el("p.gauge", el("span", label), bar(parts, smooth), el("b", figure));
}

export function bar(parts, smooth) {
  const few = !smooth && parts.reduce((sum, [, count]) => sum + count, 0) <= MOST_MARKS;
  const marks = parts.map(([tone, count]) => {
    if (few) return Array.from({ length: count }, () => el(`i.${tone}`));
    const stretch = el(`i.${tone}`);
    stretch.style.flexGrow = count;
    return stretch;
  });
  return el(`span.bar${few ? ".marks" : ""}`, marks);
}

const resourceGauges = ({ resources, death_saves }) => [resources.map((one) => gauge({ ...one, smooth: true })), death_saves.map(gauge)];

/** What someone in the order has left to spend. */
function pips({ actions, allowances }) {
  const left = Object.entries({ actions, ...allowances }).filter(([, count]) => count > 0);
  const inWords = left.map(([what, count]) => say(`${what}-left`, { count })).join(", ");
  const marks = left.map(([what, count]) => (count <= MOST_PIPS ? PIPS[what].repeat(count) : `${PIPS[what]} ${count}`));
  return left.length > 0 && el("span.pips", { role: "img", ariaLabel: inWords, title: inWords }, marks.join(" "));
}

export const allowancePips = ({ allowances }) => pips({ actions: 0, allowances });

const conditionRow = ({ name, does, lasts }) => el("li", { data: { condition: name } }, el("b", name), does && ` ${does}`, lasts && [" ", el("i", lasts)]);

const stateTags = ({ down, temporary, holding }) => [
  down && el("span.tag.down", say("down")),
  temporary > 0 && el("span.tag.temporary", say("temporary-points", { count: temporary })),
  holding && el("span.tag", say("holds-a-roll")),
];

export function characterCard(character, seat, mine, tools = {}) {
  const { name, player, side, hand, down, hidden } = character;
  const heading = [
    el(`span.token${side === "players" ? ".party" : ""}`, { ariaHidden: "true" }, [...name][0], /\d{1,2}$/.exec(name)?.[0]),
    el("h3", name),
    (mine || player) && el("span.faint", mine ? say("you") : player),
    hidden && el("span.faint", say(hidden === "wholly" ? "wholly-hidden" : "hidden-sheet")),
    seat && !down && pips(seat),
  ];
  const glance = [
    el("div.heading", heading),
    resourceGauges(character),
    el("div.tags", stateTags(character), seat?.notes.map((note) => el("span.tag", note))),
    character.conditions.length > 0 && el("ul.conditions", character.conditions.map(conditionRow)),
  ];
  const sheet = sheetOf(character, tools.changes);
  const ontoggle = ({ target }) => unfolded.set(name, target.open);
  return el(
    `li.panel.character${mine ? ".mine" : ""}${down ? ".fallen" : ""}`,
    { ariaCurrent: seat?.current ? "true" : null, data: { character: name, ...(seat && { seat: name }) } },
    sheet
      ? el("details", { open: unfolded.get(name) ?? mine, ontoggle }, el("summary.glance", { data: { key: `sheet ${name}` } }, glance), sheet)
      : el("div.glance", glance),
    hand.length > 0 && el("div.hand", hand.map(playingCard)),
    tools.moves?.length > 0 && el("div.chips", tools.moves),
    tools.handle,
    tools.target,
  );
}

function sheetOf({ attributes, skills, facts, abilities, notes }, changes = []) {
  const traits = [...attributes, ...skills];
  const parts = [
    traits.length > 0 && el("dl", traits.map(([trait, value]) => el("div", el("dt", trait), el("dd", value)))),
    facts.length > 0 && el("p.faint", facts.map(sentence).join(" · ")),
    ...abilities.map(([name, words]) => el("p.ability", el("b", name), ` ${words}`)),
    ...notes.map(([heading, text]) => el("p.ability.sheet-note", el("b", heading), ` ${text}`)),
    changes.length > 0 && el("div.chips", changes),
  ];
  return parts.some(Boolean) && el("div.character-sheet", parts);
}

export function playingCard({ code, face: [text, tone], value }) {
  if (code === null) return el("span.card.face-down", { role: "img", ariaLabel: say("face-down") });
  return el(`span.card.${tone}`, el("b", text.replace("JK", "")), value !== null && el("small", say("worth", { value })));
}
