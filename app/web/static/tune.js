// The page that tunes a fight. Nothing is stored until its changes are applied, as ordinary steps.
import { alertBox, byId, complain, el, fill, refill } from "viewer/dom.js";
import { say } from "viewer/words.js";
import { deliver, get, post, randomHex } from "./api.js";
import { columns, figureTable, headline } from "./fight-figures.js";
import { Latest } from "./latest.js";
import { changesIn } from "./settings.js";
import { onSubmit } from "./submitting.js";
import { dialWords, troopCard } from "./troops.js";

const PAUSE_MS = 350;
const PATIENCE = { patience: 60_000 };
// Runs are played in one batch, which a busy host may not finish in time. A smaller one is then tried.
const RUNS = [2000, 200];
const RUNS_A_COLUMN = 1000;
// The server may run out of time, and a handful of runs says too little to be shown as a chance.
const FEWEST_RUNS = 20;

const [form, across] = [byId("apply"), byId("across")];
const latest = new Latest(refresh, PAUSE_MS);
/** The `sides` as the server gave them, and a card for each of their troops. */
let shown = { cards: [] };
/** The server's answer for the controls as they stand, or null while that is awaited. */
let tuned = null;
/** The numbers that can be charted, in the order of their options. */
let chartable = [];

document.querySelector("main").dataset.scene = byId("tuning").dataset.scene;

const changes = () => Object.fromEntries(shown.cards.map(({ name, settings }) => [name, changesIn(settings)]).filter(([, some]) => Object.keys(some).length > 0));

/** Draw the cards anew. They start with the `kept` changes, as far as the scene still has those dials. */
function drawSides({ sides }, kept) {
  const cards = sides.map(({ troops }) => troops.map((troop) => troopCard(troop, Object.hasOwn(kept, troop.name) ? kept[troop.name] : {})));
  const before = chartable[across.selectedIndex];
  shown = { sides, cards: cards.flat() };
  fill(byId("sides"), sides.map(({ title }, at) => [el("h2", title), cards[at].map(({ element }) => element)]));
  chartable = shown.cards.flatMap(({ name, settings }) => settings.filter(({ input }) => input).map((setting) => ({ who: name, setting })));
  fill(across, chartable.map(({ who, setting }) => el("option", say("tune.of-troop", { who, dial: dialWords(setting.dial) }))));
  const same = chartable.findIndex(({ who, setting }) => who === before?.who && setting.name === before.setting.name);
  across.selectedIndex = same >= 0 ? same : Math.max(0, chartable.findLastIndex(({ setting }) => setting.name === "count"));
}

function ask(when) {
  tuned = null;
  form.elements.apply.disabled = true;
  byId("undo").disabled = Object.keys(changes()).length === 0;
  for (const id of ["figures", "columns", "headline"]) byId(id).ariaBusy = "true";
  return latest.ask(when);
}

async function refresh(isNewest) {
  try {
    if (!tuned) await refreshFigures(isNewest);
  } catch (error) {
    if (isNewest()) showNoFigures(complain(alertBox(), error));
  }
  if (!isNewest()) return;
  byId("figures").ariaBusy = byId("headline").ariaBusy = "false";
  byId("sweep").hidden = !(tuned?.runs > 0);
  if (!byId("sweep").hidden) await refreshChart(isNewest);
}

async function refreshFigures(isNewest) {
  const scene = await get("tuning");
  if (!isNewest()) return;
  if (JSON.stringify(scene.sides) !== JSON.stringify(shown.sides)) {
    const kept = changes();
    if (Object.keys(kept).length > 0) fill(byId("applied"), el("span.notice", say("tune.moved-on")));
    drawSides(scene, kept);
  }
  let answer;
  for (const runs of RUNS) {
    answer = await post("tuning", { changes: changes(), runs }, PATIENCE);
    if (!isNewest()) return;
    if (answer.runs === 0 || answer.runs >= FEWEST_RUNS) break;
  }
  tuned = answer;
  const faults = new Map(Object.entries(tuned.faults));
  for (const { name, settings } of shown.cards) for (const setting of settings) setting.mark(faults.get(name)?.[setting.name]);
  form.elements.apply.disabled = faults.size > 0 || tuned.steps.length === 0;
  fill(byId("remarks"), tuned.remarks.join(" "));
  if (tuned.runs < FEWEST_RUNS) return showNoFigures(el("p", say(tuned.runs ? "tune.too-slow" : "tune.no-fight")));
  fill(byId("figures"), figureTable(tuned));
  fill(byId("headline"), faults.size > 0 ? el("span.bad", say("tune.put-right")) : headline(tuned.rows[0]));
}

function showNoFigures(why) {
  fill(byId("figures"), why);
  fill(byId("headline"), why.firstChild.textContent);
}

async function refreshChart(isNewest) {
  const { who, setting } = chartable[across.selectedIndex];
  const pick = (value) => {
    setting.input.value = value;
    setting.input.closest("details")?.toggleAttribute("open", true);
    setting.input.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const question = { changes: changes(), who, dial: setting.name, runs: RUNS_A_COLUMN };
  const show = (drawn) => (refill(byId("columns"), drawn).ariaBusy = "false");
  try {
    for (let played = [], isWhole = false; !isWhole; ) {
      const { side, points } = await post("tuning/chart", { ...question, skip: played.length }, PATIENCE);
      if (!isNewest()) return;
      played = [...played, ...points.filter(({ chance }) => chance)];
      if (played.some(({ runs }) => runs < FEWEST_RUNS)) throw new Error(say("tune.too-slow"));
      isWhole = played.length >= points.length;
      show(points.length > 0 ? columns(side, [...played, ...points.slice(played.length)], setting.read(), pick) : el("p", say("tune.no-range")));
    }
  } catch (error) {
    if (isNewest()) show(complain(alertBox(), error));
  }
}

/** Each step is tied to the one before it, so none lands on a scene that the figures were not for. */
async function apply() {
  const { steps, receipt } = tuned;
  const doubt = () => fill(byId("applied"), say("sent.unknown"));
  let [seen, landed] = [receipt, 0];
  byId("sides").inert = byId("sweep").inert = true;
  try {
    for (const command of steps) {
      ({ receipt: seen } = await deliver("steps", { command, seen, request: randomHex() }, { doubt }));
      landed += 1;
    }
    fill(byId("applied"), say("tune.applied", { count: landed }));
  } catch (error) {
    const cause = error.code === "stale" ? say("tune.stale") : error.message;
    fill(byId("applied"));
    throw new Error(landed > 0 ? say("tune.partly-applied", { landed, all: steps.length, cause }) : cause);
  } finally {
    byId("sides").inert = byId("sweep").inert = false;
    if (landed > 0) shown = { cards: [] };
    ask({ atOnce: true });
  }
}

byId("sides").oninput = ({ target }) => {
  fill(byId("applied"));
  const edited = chartable.findIndex(({ setting }) => setting.input === target);
  if (edited >= 0) across.selectedIndex = edited;
  ask();
};
across.oninput = () => {
  byId("columns").ariaBusy = "true";
  latest.ask({ atOnce: true });
};
byId("undo").onclick = () => {
  drawSides(shown, {});
  ask({ atOnce: true });
};
onSubmit(form, apply);
ask({ atOnce: true });
