// The dialogs behind the masthead: links, scenes and the game master's downloads.
import { showDialog } from "viewer/dialog.js";
import { alertBox, byId, el, fill } from "viewer/dom.js";
import { listed, moment, say } from "viewer/words.js";
import { address, get, post } from "./api.js";
import { copyable } from "./copyable.js";
import { goTo } from "./leaving.js";
import { onSubmit } from "./submitting.js";

export function wireMenu(gameMaster) {
  byId("show-scenes").onclick = () => showDialog(say("scenes"), () => scenes(gameMaster));
  if (!gameMaster) return;
  byId("show-links").onclick = () => showDialog(say("player-links"), links);
  for (const item of document.querySelectorAll("[data-download]")) {
    item.onclick = () => showDialog(item.textContent, () => downloads(item.dataset.download));
  }
}

/** A button that puts a scene on the table for everyone. */
export function goLive(scene, classes = "") {
  const form = el("form.go-live", el(`button${classes}`, { name: "live" }, say("go-live")), alertBox());
  onSubmit(form, async () => {
    await post("live", { scene });
    goTo("./");
  });
  return form;
}

async function links() {
  const { links: paths, base, local } = await get("links");
  const cards = Object.entries(paths).map(([player, path]) => linkCard(el("li", { data: { link: player } }), player, base + path));
  return [el("p", say(cards.length ? "links.about" : "links.none")), local && el("p.notice-box", say("links.local")), el("ul.links", cards)];
}

function linkCard(card, player, link, withdrawn = false) {
  const form = el("form", el("button.quiet", { name: "withdraw" }, say("links.withdraw")), alertBox());
  onSubmit(form, async () => {
    if (!confirm(say("links.withdraw-sure", { player }))) return;
    const { links: paths, base } = await post("withdraw", { player });
    linkCard(card, player, base + Object.values(paths)[0], true).querySelector("input").focus();
  });
  // A code is as good as the link, so each is shown only to the one who is about to scan it.
  const code = el("details", { name: "code" }, el("summary", say("links.code")));
  const src = address("qr.svg", { player, drawn: Date.now() });
  code.addEventListener("toggle", () => code.append(el("img.qr", { src, alt: say("links.code-of", { player }) })), { once: true });
  return fill(card, copyable(player, link), withdrawn && el("p.good", { role: "status" }, say("links.withdrawn")), code, form);
}

async function scenes(gameMaster) {
  const row = ({ scene, title, started, players, last, on_table, unseen }) =>
    el(
      "li",
      { data: { listed: scene } },
      el(
        "div",
        el("a", { href: on_table ? "./" : `./?${new URLSearchParams({ scene })}` }, title),
        on_table && el("span.badge", say("on-the-table")),
        unseen && el("span.badge", say("unseen")),
        el("p.faint", [started && moment(started), listed(players), say("steps", { count: last })].filter(Boolean).join(" · ")),
      ),
      gameMaster && !on_table && goLive(scene),
    );
  return [
    gameMaster && el("p", el("a.chip", { href: "start" }, say("prepare-next"))),
    el("ul.scenes", (await get("scenes")).scenes.reverse().map(row)),
  ];
}

async function downloads(file) {
  const link = (player, words) => el("p", el("a", { href: address(file, { as: player }), download: "" }, words));
  return [
    el("p.notice-box", { role: "alert" }, say("download.warning")),
    Object.keys((await get("links")).links).map((player) => link(player, say("as-known-by", { player }))),
    link(null, say("with-every-secret")),
  ];
}
