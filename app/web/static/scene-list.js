// The list of scenes: the one on the table, the prepared ones, and then the rest by night, latest first.
import { alertBox, el, fill } from "viewer/dom.js";
import { day, folded, listed, say } from "viewer/words.js";
import { get, post } from "./api.js";
import { goTo } from "./leaving.js";
import { shareSwitch } from "./share-step.js";
import { onSubmit } from "./submitting.js";

const LONG_LIST = 8;

/** A button that puts a scene on the table for everyone. */
export function goLive(scene, classes = "") {
  const form = el("form.go-live", el(`button${classes}`, { name: "live" }, say("go-live")), alertBox());
  onSubmit(form, async () => {
    await post("live", { scene });
    goTo("./");
  });
  return form;
}

export async function sceneList(gameMaster) {
  // If no scene can be read there are no nights, and the scenes must still be listed to be audited.
  const [{ scenes }, { nights }] = await Promise.all([get("scenes"), get("nights", { scene: null }).catch(noNightsIfAltered)]);
  const sections = grouped(scenes.reverse(), nights).map((group) => section(group, gameMaster));
  const prepare = gameMaster && el("a.chip", { href: "start" }, say("prepare-next"));
  const status = el("p.faint", { role: "status" });
  return [el("div.scene-tools", scenes.length > LONG_LIST && filter(sections, status), prepare), status, sections];
}

function noNightsIfAltered(error) {
  if (error.status !== 503) throw error;
  return { nights: [] };
}

/** Each group has a `heading` and `scenes`. One of play has its `night`, and a scene is under each of its nights. */
function grouped(latestFirst, nights) {
  const past = new Map(latestFirst.filter((one) => !one.on_table && !one.unseen).map((one) => [one.scene, one]));
  const played = nights.map((night) => ({
    night,
    at: night.began,
    heading: day(night.began, night.date_only),
    scenes: night.scenes.flatMap(({ scene }) => past.get(scene) ?? []).reverse(),
  }));
  const inANight = new Set(played.flatMap(({ scenes }) => scenes));
  const unplayed = new Map();
  for (const scene of [...past.values()].filter((one) => !inANight.has(one))) {
    const heading = scene.started ? day(scene.started) : say("scenes.undated");
    const group = played.findLast((one) => one.heading === heading) ?? unplayed.get(heading);
    if (group) group.scenes = [...group.scenes, scene].sort((one, other) => other.started - one.started);
    else unplayed.set(heading, { at: scene.started ?? 0, heading, scenes: [scene] });
  }
  return [
    { heading: say("scenes.on-table"), scenes: latestFirst.filter((one) => one.on_table) },
    { heading: say("scenes.prepared"), scenes: latestFirst.filter((one) => one.unseen) },
    ...[...played, ...unplayed.values()].sort((one, other) => other.at - one.at),
  ].filter(({ scenes }) => scenes.length);
}

function section({ heading, night, scenes }, gameMaster) {
  const href = night && `recap?night=${new Date(night.began).toISOString()}`;
  const recap = night && el("a", { href, ariaLabel: say("scenes.recap-of", { date: heading }) }, say("scenes.recap"));
  const rows = scenes.map((scene) => row(scene, heading, gameMaster));
  return el("section.scene-group", el("header", el("h3", heading), recap), el("ul.scenes", rows));
}

function row({ scene, title, players, unnamed, last, on_table, unseen, shared }, heading, gameMaster) {
  const badge = el("span.badge", shared && say("share.badge"));
  const mark = (open) => fill(badge, open && say("share.badge"));
  const tools = [goLive(scene, ".chip"), !unseen && shareSwitch(scene, shared, mark, ".chip")];
  return el(
    "li",
    { data: { listed: scene, words: folded([title, scene, heading, ...players].join(" ")) } },
    el(
      "div",
      el("a", { href: on_table ? "./" : `./?${new URLSearchParams({ scene })}` }, title),
      badge,
      el("p.faint", [listed(players.filter((player) => !unnamed.includes(player))), say("steps", { count: last })].filter(Boolean).join(" · ")),
    ),
    gameMaster && !on_table && el("div.chips", tools),
  );
}

function filter(sections, status) {
  function oninput({ target }) {
    const words = folded(target.value).split(/\s+/).filter(Boolean);
    const kept = new Set();
    for (const part of sections) {
      const rows = [...part.querySelectorAll("[data-listed]")];
      for (const one of rows) {
        one.hidden = !words.every((word) => one.dataset.words.includes(word));
        if (!one.hidden) kept.add(one.dataset.listed);
      }
      part.hidden = rows.every((one) => one.hidden);
    }
    fill(status, words.length > 0 && (kept.size ? say("scenes.matching", { count: kept.size }) : say("scenes.none")));
  }
  return el("label.field", say("scenes.filter"), el("input", { type: "search", name: "filter", autocomplete: "off", oninput }));
}
