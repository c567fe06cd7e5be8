// The dialogs behind the masthead: links, scenes and the audit.
import { get, post } from "./api.js";
import { drawSections, showDialog } from "./dialog.js";
import { byId, el } from "./dom.js";

export function wireMenu(receipts) {
  byId("show-links")?.addEventListener("click", () => showDialog("Player links", links));
  byId("show-scenes").onclick = () => showDialog("Scenes", scenes);
  byId("show-audit").onclick = () => showDialog("Audit", () => audit(receipts.all));
}

async function links() {
  const found = Object.entries((await get("links")).links);
  const local = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
  return [
    el("p", found.length ? "Send each link only to its player. Whoever has it plays as them." : "No character has a player yet."),
    found.map(([player, path]) => copyable(player, el("input", { value: location.origin + path, readOnly: true }))),
    local && el("p.faint", "These open only on this computer. For phones, start scenelog serve with --host."),
  ];
}

function copyable(label, box) {
  const onclick = async ({ target }) => {
    box.select();
    // The clipboard API is missing on plain http.
    const copied = await (navigator.clipboard?.writeText(box.value).then(() => true, () => false) ?? document.execCommand("copy"));
    if (copied) target.textContent = "Copied";
  };
  return el("div.copyable", el("label.field", label, box), el("button", { type: "button", onclick }, "Copy"));
}

async function scenes() {
  const row = ({ scene, last, on_table }) =>
    el(
      "li",
      el("a", { href: on_table ? "./" : `./?${new URLSearchParams({ scene })}` }, scene),
      on_table && el("span.badge", "on the table"),
      el("span.faint", `${last} ${last === 1 ? "step" : "steps"}`),
    );
  return el("ul.scenes", (await get("scenes")).scenes.reverse().map(row));
}

async function audit(receipts) {
  const { sections } = await post("audit", { receipts });
  return [
    drawSections(sections),
    el(
      "section",
      el("h3", "Your receipts"),
      el("p.faint", "This browser keeps one whenever the table changes. With the latest, anyone can check an export: scenelog audit FILE --receipt …"),
      copyable("Latest receipt", el("input", { value: receipts.at(-1), readOnly: true })),
    ),
  ];
}
