// The live table: the server's stream feeds the viewer and the moves.
import { get } from "./api.js";
import { byId, el, fill, sentence, untoned } from "./dom.js";
import { follow } from "./feed.js";
import { wireMenu } from "./menu.js";
import { Moves } from "./moves.js";
import { Receipts } from "./receipts.js";
import { Sender } from "./sender.js";
import { Viewer } from "./viewer.js";

const NOTICES = {
  "read-only": "This scene can be read but not played on.",
  seeded: "This scene was seeded. A seed can be guessed, so it keeps no secrets.",
  "physical-deck": "This scene uses a real deck, so the game master types in the cards. With --typed-dice, players can too.",
};

let seat;

const viewer = new Viewer({
  at: (to) => get("table", { to }),
  earlier: async (before, to) => (await get("steps", { before, to })).story,
  explain,
  failed: (error) => fill(byId("position"), sentence(error.message)),
  rewound(flag) {
    byId("rewound").hidden = !flag || byId("line").hidden;
    byId("playing").hidden = byId("more").hidden = flag;
  },
});

/** Only the browser that sent a nonce can say that the log has the same one. */
async function explain(step) {
  const { sections } = await get(`steps/${step}`);
  const nonce = seat?.receipts.nonce(step);
  if (nonce === undefined) return sections;
  const { story } = await get("steps", { before: step + 1 });
  const verdict =
    story.at(-1).nonce === nonce
      ? ["✓ This browser made that nonce, so the host could not foresee the dice.", "good"]
      : [`✗ This browser sent the nonce ${nonce}, and the log has another.`, "bad"];
  return sections.toSpliced(-1, 0, { heading: "Your witness", lines: [[verdict]] });
}

function sitDown({ scene, player }) {
  const receipts = new Receipts(scene);
  const sender = new Sender(scene, receipts, { witness: player !== null });
  wireMenu(receipts);
  return { receipts, sender, moves: new Moves(sender) };
}

follow({
  connected(flag) {
    fill(byId("connection"), flag ? "Live" : "Reconnecting…").className = flag ? "good" : "bad";
  },
  news(entries, table) {
    const { rules, player, characters, notices } = table;
    seat ??= sitDown(table);
    seat.sender.saw(table);
    seat.moves.update(table);
    viewer.advance(entries, table);
    const role = characters.length ? `${player} as ${characters.join(", ")}` : `${player}, watching`;
    fill(byId("seat"), `${player === null ? "Game master" : role} · ${rules} ·`);
    fill(byId("notices"), notices.map((notice) => el("p.notice-box", NOTICES[notice])));
    fill(byId("announcer"), entries.slice(-3).flatMap(({ lines }) => lines.map(untoned)).join(" "));
  },
});
