// The live table: the server's stream feeds the viewer and the moves.
import { button, byId, complain, el, fill, untoned } from "viewer/dom.js";
import { Viewer } from "viewer/viewer.js";
import { called, listed, say } from "viewer/words.js";
import { get } from "./api.js";
import { checkReceipts, showAudit } from "./audit.js";
import { boardTools } from "./board-tools.js";
import { correctionTools } from "./correcting.js";
import { follow } from "./feed.js";
import { Forecast } from "./forecast.js";
import { giveWayTo, reload } from "./leaving.js";
import { wireLine } from "./line.js";
import { wireMenu } from "./menu.js";
import { showPost } from "./post.js";
import { Moves } from "./moves.js";
import { Receipts } from "./receipts.js";
import { goLive } from "./scene-list.js";
import { Sender } from "./sender.js";
import { shareStep } from "./share-step.js";
import { rememberSeat, resumeAwaitedStep } from "./sharing.js";

// After these there is no scene to show, and the page that the server then gives says why.
const GONE = ["no-access", "no-campaign-file", "no-scene-yet", "scene-not-found"];
// The first search in a language indexes the whole campaign.
const INDEXING_MS = 300_000;

const main = document.querySelector("main");
const { scene, identity, role } = main.dataset;
const receipts = new Receipts({ scene, identity });
const sender = new Sender(refresh);
const moves = new Moves(sender);
const forecast = new Forecast();
let shown = null;
let checked = false;

const viewer = new Viewer({
  at: (to) => get("table", { to }),
  earlier: async (before, to) => (await get("steps", { before, to })).story,
  explain,
  find,
  manyScenes: true,
  boardTools: (table) => (table.step === shown.last ? boardTools(moves, forecast, table) : null),
  stepTools: (entry) => [correctionTools(moves, entry), button(".chip", { onclick: () => shareStep(shown, entry.step) }, say("share-step"))],
  rewound(flag) {
    const playable = shown.moves.length > 0;
    byId("rewound").hidden = !flag || !playable;
    byId("more").hidden = flag;
    byId("moves").dataset.past = flag;
    byId("line").hidden = flag || !playable;
  },
});

async function find(text, { offset, here }) {
  const found = await get("find", { words: text, offset, scene: here ? scene : null }, { patience: INDEXING_MS });
  const address = (one) => `${one.scene === scene ? "" : `./?${new URLSearchParams({ scene: one.scene })}`}#step=${one.step}`;
  return { ...found, steps: found.steps.map((one) => ({ ...one, address: address(one) })) };
}

/** Only the browser that sent a nonce can say that the log has the same one. */
async function explain(step) {
  const { sections } = await get(`steps/${step}`);
  const nonce = receipts.kept.nonces[step];
  if (nonce === undefined) return sections;
  const { story } = await get("steps", { before: step + 1 });
  const verdict =
    story.at(-1).nonce === nonce
      ? [say("witness.same"), "good"]
      : [say("witness.other", { nonce }), "bad"];
  return sections.toSpliced(-1, 0, { heading: say("witness"), lines: [[verdict]] });
}

function show(entries, table) {
  if (table.scene_id !== identity || table.scene !== scene || (shown?.prepared && !table.prepared)) return replaced(table);
  if (table.last < shown?.last) return; // The stream and a request have crossed.
  const { rules, player, characters, notices } = table;
  const fresh = entries.filter(({ step }) => step > shown?.last);
  if (table.on_table !== shown?.on_table) drawAside(table.on_table);
  shown = table;
  table.prepared ? receipts.keepNone() : receipts.keep(table);
  sender.saw(entries, table);
  moves.update(table, entries);
  forecast.update(table);
  viewer.advance(entries, table);
  const seat = say(player === null ? "game-master" : characters.length ? "playing-as" : "watching", { player, who: listed(characters) });
  fill(byId("seat"), `${seat} · ${called("game", rules)}`);
  fill(byId("notices"), notices.map((notice) => el("p.notice-box", say(`notice.${notice}`))));
  fill(byId("announcer"), fresh.slice(-3).flatMap(({ lines }) => lines.map(untoned)).join(" "));
}

/** Another history has taken this one's place. Whoever prepared a scene goes with it to the table. */
function replaced(table) {
  if (shown?.prepared && table.on_table) return giveWayTo("./");
  history.replaceState(null, "", location.pathname + location.search); // The step in the address was the last scene's.
  reload();
}

function drawAside(onTable) {
  const parts = [el("p", say("off-the-table"), " ", el("a", { href: "./" }, say("go-to-table"))), role === "game-master" && goLive(scene, ".primary")];
  fill(byId("aside"), !onTable && parts);
}

async function refresh() {
  try {
    const { story, table } = await get("table");
    show(story, table);
  } catch {
    // The stream says what is wrong.
  }
}

function connection(state, error) {
  fill(byId("connection"), say(`connection.${state}`)).dataset.state = state;
  if (state === "lost") return;
  main.hidden = Boolean(error?.params.altered);
  (error ? complain(byId("trouble"), error) : fill(byId("trouble"))).dataset.cause = main.hidden ? "altered" : "outage";
}

follow({
  async news(entries, table) {
    connection("live");
    show(entries, table);
    checked ||= !table.prepared && Boolean(await checkReceipts(receipts));
  },
  replaced,
  trouble: (error) => (GONE.includes(error.code) ? reload() : connection("trouble", error)),
  lost() {
    connection("lost");
    // A browser does not say why a stream was refused.
    get("steps", { before: 0 }).catch((error) => GONE.includes(error.code) && reload());
  },
});
moves.onform = () => viewer.redrawBoard();
moves.onsent = () => viewer.followStory();
sender.resume();
rememberSeat();
resumeAwaitedStep();
wireLine(moves);
wireMenu(role === "game-master");
byId("show-post").onclick = () => showPost(identity);
byId("show-audit").onclick = () => showAudit(receipts, { prepared: shown?.prepared });
