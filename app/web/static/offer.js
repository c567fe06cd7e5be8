// One move in the bar: what it does, the choices that it leaves, its odds, and the button that makes it.
import { playingCard } from "viewer/character.js";
import { button, el } from "viewer/dom.js";
import { called, listed, say, sentence, translated } from "viewer/words.js";
import { barredChoices, choiceLabel, remarkOn } from "./fields.js";
import { moveWords } from "./move-words.js";
import { OddsLine } from "./odds.js";
import { NONE } from "./picks.js";

const ASKED = ["who", "attribute", "skill", "target", "cards"];

/*
 * Each function takes the move's `picks`, and the `bar`. That has `sender(picks, classes, choice, …face)` and
 * `opener(move, classes, words)`, which make buttons, `keep(picks)`, `chanceOf(command)` and `playsMany`.
 */

/** A move that the table waits for. With nothing to pick, it is one button. */
export function offer(picks, bar) {
  const { move, command, questions } = picks;
  const { title, price } = moveWords(move);
  const isMinor = ["pass", "boost"].includes(command.do);
  const about = move.about && (!move.outlook || command.do !== "react") && el("p.hint", move.about);
  if (!picks.fitsTheBar) return el("div.offer", bar.opener(move, isMinor ? "" : ".primary"), command.do === "boost" && about);
  // With one roller left there is no row of names, so the button itself says whose move it is.
  const who = bar.playsMany && !questions.some(({ blank }) => blank.name === "who") && command.who;
  const notes = [who, price, move.spends].filter(Boolean).join(" · ");
  const outlook = move.outlook && el("span.outlook", move.outlook);
  if (questions.length === 0) {
    const face = [el("span", title, notes && [" ", el("small", notes)]), outlook];
    return el("div.offer", bar.sender(picks, isMinor ? "" : ".primary", NONE, face), options(move, bar), about, odds(picks));
  }
  const heading = el("p", el("b", title), notes && [" ", el("small", notes)]);
  return el("div.offer.several", { role: "group", ariaLabel: title }, heading, options(move, bar), about, outlook, asked(picks, bar), foot(picks, bar));
}

/** An attack, an ability or a roll in a clock that has been chosen from the row. */
export function aiming(picks, bar, cancel) {
  const { move, command } = picks;
  const heading = el("p", el("b", command.name ? translated(command.name) : moveWords(move).title), bar.playsMany && [" ", el("small", command.who)]);
  return el(
    "div.aiming",
    { role: "group", ariaLabel: moveWords(move).title, onkeydown: ({ key }) => key === "Escape" && cancel() },
    el("header", heading, options(move, bar), button(".quiet.options", { name: "cancel", onclick: cancel, data: { key: "cancel" } }, say("cancel"))),
    el("div.choices", { data: { scroll: `aiming ${move.id}` } }, el("p.hint", move.about), asked(picks, bar)),
    foot(picks, bar),
  );
}

function options(move, bar) {
  if (!move.blanks.some((blank) => !blank.required || blank.default || blank.name === "target")) return null;
  return Object.assign(bar.opener(move, ".quiet.options", say("options")), { ariaLabel: say("options-for", { move: moveWords(move).title }) });
}

function odds({ command }) {
  const line = new OddsLine();
  line.update(command);
  return line.isAsking && line.element;
}

/** The odds and the button that makes the move, unless a tap on a choice does that. */
function foot(picks, bar) {
  const { move, command, questions, unanswered } = picks;
  const isByTap = questions.length > 0 && questions.every(({ most }) => most === 1) && (move.intent ?? "attack") === "attack";
  if (unanswered) return !isByTap && el("div.go", button(".primary", { disabled: true }, question(unanswered.blank)));
  const words = command.do === "play" && command.cards ? say("play-cards", { count: command.cards.length }) : moveWords(move).button;
  return el("div.go", odds(picks), bar.sender(picks, ".primary", NONE, words));
}

const question = ({ name }) => (ASKED.includes(name) ? say(`ask.${name}`) : sentence(called("field", name)));

function asked(picks, bar) {
  return picks.questions.map((one) => {
    const words = instruction(picks, one);
    const barred = (choice) => button(".choice", { disabled: true }, el("span", choiceLabel(one.blank, choice)), el("small", remarkOn(one.blank, choice)));
    const choices = one.choices.map((choice) => choiceButton(picks, one, choice, bar));
    return el("div.picking", { role: "group", ariaLabel: words, data: { question: one.blank.name } }, el("p", { ariaHidden: "true" }, words), el("div.chips", choices, barredChoices(one.blank).map(barred)));
  });
}

function instruction(picks, asking) {
  const { blank, choices, picked, most } = asking;
  if (blank.shape === "each") return say("ask.parts", { parts: listed(blank.parts.map(translated)) });
  if (blank.shape === "cards" && most > 1) return say("ask.together");
  if (blank.shape === "cards" && choices.some((choice) => picks.isMadeBy(asking, choice))) return say("ask.card");
  if (blank.name !== "target") return question(blank);
  if (most > 1) return say("ask.targets", { count: picked.length, most });
  return choices.some((choice) => picks.isMadeBy(asking, choice)) ? say("ask.foe") : question(blank);
}

function choiceButton(picks, asking, choice, bar) {
  const { blank, picked, most } = asking;
  const [next, isPicked] = [picks.after(asking, choice), picked.includes(choice)];
  const isDown = blank.name === "target" && picks.cast.find(({ name }) => name === choice).down;
  const face = [faceOf(picks, blank, choice), isDown && el("small", say("down"))];
  if (picks.isMadeBy(asking, choice)) {
    const isRoll = ["target", "attribute", "skill"].includes(blank.name);
    return bar.sender(next, blank.shape === "cards" ? ".bare" : ".choice.primary", choice, face, isRoll && bar.chanceOf(next.command));
  }
  const parts = blank.parts?.filter((_, at) => picked.length > 0 && (picked[at] ?? picked.at(-1)) === choice).map(translated);
  const properties = {
    ariaPressed: String(isPicked),
    disabled: !isPicked && most > 1 && picked.length >= most && blank.shape !== "each",
    onclick: () => bar.keep(next),
    data: { pick: choice, key: `pick ${picks.move.id} ${blank.name} ${choice}` },
  };
  return button(blank.shape === "cards" ? ".bare" : `.choice${isDown && !picks.helps(choice) ? ".is-down" : ""}`, properties, face, parts?.length > 0 && el("small", parts.join(", ")));
}

function faceOf({ actor, move, command }, blank, choice) {
  if (blank.shape === "cards") return playingCard(actor.hand.find(({ code }) => code === choice));
  if (choice !== NONE) return el("span", choiceLabel(blank, choice));
  const repeats = move.repeats && (blank.name === "attribute" || !command.attribute);
  return el("span", say(repeats ? "as-before" : blank.name === "skill" ? "no-skill" : "no-attribute"));
}
