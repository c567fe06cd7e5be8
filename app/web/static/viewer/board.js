// The table at one step: the open challenges, and the cast in the order of their turns.
import { characterCard, gauge } from "viewer/character.js";
import { button, byId, el, refill, toned } from "viewer/dom.js";
import { listed, say } from "viewer/words.js";

/**
 * `mine` are the viewer's own characters. A live table has `tools`, which give the controls for
 * the `round`, a `challenge(piece)`, a `character(piece)` and the `victors`. A board of the past is
 * `rewound` to a `step`, with a way back to the `latest`.
 */
export function drawBoard({ waiting, turns, challenges, cast, piles, closed }, mine = [], tools = null, rewound = null) {
  const seats = new Map(turns?.seats.map((seat, place) => [seat.who, { ...seat, place, current: seat.who === turns.current }]));
  const rank = ({ name }) => seats.get(name)?.place ?? seats.size + !mine.includes(name);
  const cards = cast
    .toSorted((one, other) => rank(one) - rank(other))
    .map((one) => characterCard(one, seats.get(one.name), mine.includes(one.name), tools?.character(one)));
  const challengeCards = (ended) =>
    challenges.filter(({ result }) => result.length > 0 === ended).map((one) => challengeCard(one, tools?.challenge(one)));
  refill(
    byId("board"),
    rewound && el("p.notice-box.with-button.rewound", { data: { rewound: rewound.step } }, el("b", say("board-at-step", rewound)), button(".chip", { onclick: rewound.latest }, say("to-the-present"))),
    closed && el("p.notice-box", say("scene-closed")),
    turns?.victors.length > 0 && el("p.notice-box.with-button", { data: { victors: "" } }, say("one-side-stands", { who: listed(turns.victors) }), tools?.victors),
    waiting && !closed && el("p.notice-box", { data: { awaited: waiting.who } }, toned(waiting.words)),
    challengeCards(false),
    el("header.round", el("h2", turns ? say("round", { round: turns.round }) : say("cast")), tools?.round),
    cast.length ? el("ol.cast", cards) : el("p.faint", say("no-cast")),
    piles.map((pile) => el("p.pile.faint", pile)),
    challengeCards(true),
  );
}

function challengeCard({ id, facts, difficulty, stakes, protagonist, gauges, waiting, result }, tools) {
  return el(
    `article.panel.challenge${result.length ? ".ended" : ""}`,
    { data: { challenge: id } },
    el("h2", id, difficulty && el("span.badge.nd", difficulty)),
    el("p.faint", facts),
    stakes && el("p.stakes", say("at-stake", { stakes })),
    protagonist && el("p", say("counted-for", { who: protagonist })),
    gauges.map(gauge),
    waiting.length > 0 && el("p.waiting", say("waiting-for", { who: listed(waiting) })),
    result.length > 0 && el("p.result", toned(result)),
    tools?.length > 0 && el("div.chips", tools),
  );
}
