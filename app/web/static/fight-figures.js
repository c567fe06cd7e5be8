// What the runs of a fight came to: a table beside the unchanged fight, and a chart across one number.
import { button, el } from "viewer/dom.js";
import { say } from "viewer/words.js";

const SHIFTS = { 1: ["▲", "tune.higher"], [-1]: ["▼", "tune.lower"] };

const estimate = (found) => (found ? [el("b", found.text), " ", el("span.faint", found.margin)] : "—");

const shiftMark = (shift) => shift in SHIFTS && el("span.shift", { role: "img", ariaLabel: say(SHIFTS[shift][1]) }, SHIFTS[shift][0]);

export const headline = ({ label, unchanged, changed, shift }) => [
  el("span", label),
  " ",
  el("span.change", changed && `${unchanged.text} → `, shiftMark(shift), estimate(changed ?? unchanged)),
];

export function figureTable({ rows, runs, steps }) {
  const isChanged = steps.length > 0;
  const headings = ["", say("tune.unchanged"), isChanged && say("tune.changed")].filter((text) => text !== false);
  const row = ({ path, label, unchanged, changed, shift }) =>
    el("tr", { data: { figure: path } }, el("th", { scope: "row" }, label), el("td", estimate(unchanged)), isChanged && el("td", shiftMark(shift), estimate(changed)));
  return [
    el("table.figure-table", el("thead", el("tr", headings.map((text) => el(text ? "th" : "td", { scope: "col" }, text)))), el("tbody", rows.map(row))),
    el("p.hint", say("tune.how", { runs }), isChanged && ` ${say("tune.marks")}`),
  ];
}

/** A column for each value, with a whisker for its margin. Pressing one calls `pick` with its value. */
export function columns(side, points, present, pick) {
  const runs = Math.min(...points.filter(({ chance }) => chance).map((point) => point.runs));
  const placed = (selector, from, to) => {
    const part = el(selector);
    Object.assign(part.style, { bottom: `${100 * from}%`, height: `${100 * (to - from)}%` });
    return part;
  };
  const column = ({ label, value, chance }) =>
    button(
      ".column",
      { ariaLabel: chance && `${label}: ${chance.text} ${chance.margin}`, ariaPressed: String(value === present), onclick: () => pick(value), data: { key: `column ${value}` } },
      el("span", chance?.text ?? "…"),
      el("span.plot", chance && [placed("span.filled", 0, chance.value), placed("span.whisker", chance.low, chance.high)]),
      el("b", label),
    );
  return [el("div.columns", points.map(column)), el("p.hint", say("tune.chart-how", { side, runs }))];
}
