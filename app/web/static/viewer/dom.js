// Building elements. Text only ever goes in as text nodes, so users' words cannot become markup.
import { drawMarks, isMarks } from "viewer/marks.js";
import { moment, say, sentence } from "viewer/words.js";

const RULE_NUMBERS = /\s\(([A-Z]\d+(?:, [A-Z]\d+)*)\)(?=[.?]?$)/;

export const byId = (id) => document.getElementById(id);

/** `el("p.faint", {hidden: true, data: {step: 3}}, "words")`. Children that are null, false or "" are left out. */
export function el(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  const { data, ...properties } = parts[0]?.constructor === Object ? parts.shift() : {};
  Object.assign(element, properties);
  Object.assign(element.dataset, data);
  return fill(element, parts);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** As `fill`, and whatever had the focus hands it on to its successor, which has the same `data-key`. */
export function refill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  fill(element, children);
  if (key) [...element.querySelectorAll("[data-key]")].find((one) => one.dataset.key === key)?.focus({ preventScroll: true });
  return element;
}

export const button = (classes, properties, ...children) => el(`button${classes}`, { type: "button", ...properties }, children);

export const alertBox = () => el("div.refusal", { role: "alert" });

/** Why something was refused, in plain words. The number of the rule is a tap away. */
export function complain(box, { message, params }) {
  const rule = RULE_NUMBERS.exec(message)?.[1];
  const source = rule && el("details", el("summary", say("which-rule")), say("rule-number", { rule }));
  const text = message.replace(RULE_NUMBERS, "");
  return fill(box, params?.path ? text : sentence(text), source); // A key keeps its spelling.
}

const isFace = (span) => span?.[1] === "die" || (span?.[1] === "faint" && span[0].startsWith("("));

export const isAside = ([text, tone]) => tone === "faint" && text.startsWith("  ");

const localTime = (dateTime) => el("time.faint", { dateTime }, moment(Date.parse(dateTime), "medium"));

const runOfMarks = (spans) => spans.slice(0, [...spans, ["", "plain"]].findIndex((span) => !isMarks(span)));

/** The narration's spans: pairs of a text and a tone. Faces are drawn as dice here, so they need no brackets. */
export const toned = (spans) =>
  spans.map(([text, tone], at) => {
    if ((text === "[" && isFace(spans[at + 1])) || (text === "]" && isFace(spans[at - 1]))) return null;
    if (isMarks(spans[at])) return at > 0 && isMarks(spans[at - 1]) ? null : drawMarks(runOfMarks(spans.slice(at)));
    if (tone === "moment") return localTime(text.replace(" UTC", "Z").replace(" ", "T"));
    return tone === "plain" ? text : el(`span.${tone}${isAside(spans[at]) ? ".aside" : ""}`, text);
  });

export const untoned = (spans) => spans.filter((span) => !isMarks(span)).map(([text]) => text).join("");
