// The chances of a game's outcomes, as a bar for each bonus and as a table.
import { el } from "viewer/dom.js";
import { say, sentence } from "viewer/words.js";

const SHADES = 4;

/** The classes of each band. Its hue says whether it succeeds, and its shade deepens away from a tie. */
function colours(bands) {
  const hues = bands.map(({ worth }) => (worth > 0 ? "wins" : worth < 0 ? "loses" : "ties"));
  const depth = (hue, at) => (hue === "wins" ? hues.lastIndexOf(hue) - at : at - hues.indexOf(hue));
  return hues.map((hue, at) => `.${hue}.shade-${depth(hue, at) % SHADES}`);
}

function drawBar({ chances, figures }, bands, isUnchanged) {
  const classes = colours(bands);
  const parts = chances.map((chance, at) => {
    const part = el(`span.band${classes[at]}`, { title: `${bands[at].label} ${figures[at]}` }, !isUnchanged && el("span", figures[at]));
    part.style.width = `${100 * chance}%`;
    return chance > 0 && part;
  });
  return el(isUnchanged ? "div.stack.unchanged" : "div.stack", parts);
}

/** The figure of a band that is the same at every bonus, as a critical's mostly is. Its bar is too narrow to hold it. */
function constant(rows, at) {
  const same = (key) => new Set(rows.map((row) => row[key]?.figures[at])).size === 1 && rows[0][key]?.figures[at];
  const [now, before] = [same("bar"), same("unchanged")];
  return now && [" ", before && before !== now && el("span.faint", `${before} → `), el("b", now)];
}

export function chartBars(title, { nd, kind, bands, rows }) {
  const row = ({ bonus, bar, unchanged }) =>
    el(
      "div.bonus-row",
      { data: { bonus } },
      el("b", bonus),
      el("div", { ariaHidden: "true" }, bar && drawBar(bar, bands, false), unchanged && drawBar(unchanged, bands, true)),
      el("span", unchanged && unchanged.succeeds !== bar?.succeeds && el("span.faint", `${unchanged.succeeds} → `), el("b", bar?.succeeds ?? "—")),
    );
  const legend = colours(bands).map((classes, at) => el("li", el(`span.band${classes}`), sentence(bands[at].label), constant(rows, at)));
  const roll = say(`house.kind.${kind}`);
  return el(
    "figure.outcomes",
    el("figcaption", say(nd === null ? "house.caption" : "house.caption-nd", { title, roll, nd })),
    el("ul.legend", { data: { legend: "" } }, legend, rows.some(({ unchanged }) => unchanged) && el("li", el("span.band.thin"), say("house.thin-bars"))),
    el("div.bonus-row.faint", el("span", say("house.bonus")), el("span"), el("span", say("house.succeeds"))),
    rows.map(row),
  );
}

export function chartTable({ bands, rows }) {
  const cell = (now = "—", before = now) => el("td", now, before !== now && el("div.faint", say("house.before", { figure: before })));
  const row = ({ bonus, bar, unchanged }) => el("tr", el("th", { scope: "row" }, bonus), bands.map((_, at) => cell(bar?.figures[at], unchanged?.figures[at])));
  const headings = [say("house.bonus"), ...bands.map(({ label }) => sentence(label))];
  return el("table.figure-table", el("thead", el("tr", headings.map((text) => el("th", { scope: "col" }, text)))), el("tbody", rows.map(row)));
}
