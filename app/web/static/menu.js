// The dialogs behind the masthead: links, scenes and the game master's downloads.
import { showDialog } from "viewer/dialog.js";
import { alertBox, byId, el, fill } from "viewer/dom.js";
import { say } from "viewer/words.js";
import { address, get, post } from "./api.js";
import { copyable } from "./copyable.js";
import { sceneList } from "./scene-list.js";
import { onSubmit } from "./submitting.js";

export function wireMenu(gameMaster) {
  byId("show-scenes").onclick = () => showDialog(say("scenes"), () => sceneList(gameMaster));
  if (!gameMaster) return;
  byId("show-links").onclick = () => showDialog(say("player-links"), links);
  for (const item of document.querySelectorAll("[data-download]")) {
    item.onclick = () => showDialog(item.textContent, () => downloads(item.dataset.download));
  }
}

async function links() {
  const answer = await get("links");
  const { links: paths, base, local, absent, names } = answer;
  const cards = (players) => el("ul.links", players.map((player) => linkCard(el("li", { data: { link: player } }), player, names[player] ?? player, base + paths[player])));
  return [
    el("p", say(Object.keys(paths).length ? "links.about" : "links.none")),
    local && el("p.notice-box", say("links.local")),
    cards(present(answer)),
    absent.length > 0 && el("section", el("h3", say("links.absent")), cards(absent)),
  ];
}

const present = ({ links: paths, absent }) => Object.keys(paths).filter((player) => !absent.includes(player));

function linkCard(card, player, name, link, withdrawn = false) {
  const form = el("form", el("button.quiet", { name: "withdraw" }, say("links.withdraw")), alertBox());
  onSubmit(form, async () => {
    if (!confirm(say("links.withdraw-sure", { player: name }))) return;
    const { links: paths, base } = await post("withdraw", { player });
    linkCard(card, player, name, base + Object.values(paths)[0], true).querySelector("input").focus();
  });
  // A code is as good as the link, so each is shown only to the one who is about to scan it.
  const code = el("details", { name: "code" }, el("summary", say("links.code")));
  const src = address("qr.svg", { player, drawn: Date.now() });
  code.addEventListener("toggle", () => code.append(el("img.qr", { src, alt: say("links.code-of", { player: name }) })), { once: true });
  return fill(card, copyable(name, link), withdrawn && el("p.good", { role: "status" }, say("links.withdrawn")), code, form);
}

async function downloads(file) {
  const link = (player, words) => el("p", el("a", { href: address(file, { as: player }), download: "" }, words));
  const links = await get("links");
  return [
    el("p.notice-box", { role: "alert" }, say("download.warning")),
    present(links).map((player) => link(player, say("as-known-by", { player: links.names[player] ?? player }))),
    link(null, say("with-every-secret")),
  ];
}
