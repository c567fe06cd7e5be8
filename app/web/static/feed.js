// The live stream. It always resumes from the last event that it handled.
import { Refusal, address } from "./api.js";
import { reload } from "./leaving.js";

const RETRY_MS = 1000;
// The server sends its status every five seconds.
const SILENCE_MS = 12_000;

/**
 * `news(entries, table)` is called for each run of steps, `replaced(table)` when another history has taken this one's
 * place, `trouble(refusal)` while the server cannot show the scene, and `lost()` when the stream fails or falls silent.
 */
export function follow({ news, replaced = reload, trouble = () => {}, lost = () => {} }) {
  let source, timer;
  let after = null;
  let wasReset = false;
  const entries = [];

  function wait(milliseconds, action) {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  }

  function drop() {
    source?.close();
    lost();
    wait(RETRY_MS, connect);
  }

  function on(kind, handle) {
    source.addEventListener(kind, ({ data, lastEventId }) => {
      wait(SILENCE_MS, drop);
      after = lastEventId || after;
      handle(JSON.parse(data));
    });
  }

  function leave(table) {
    source.close();
    replaced(table);
  }

  function connect() {
    // A browser has six connections to a host, so a tab that nobody is looking at gives its own up.
    if (document.hidden) return;
    // Without a scene in the page's address, the stream follows whichever is on the table.
    source = new EventSource(address("api/events", { scene: new URLSearchParams(location.search).get("scene"), after, status: 1 }));
    source.onerror = drop;
    on("step", (entry) => entries.push(entry));
    on("table", (table) => (wasReset ? leave(table) : news(entries.splice(0), table)));
    on("status", ({ error }) => error && trouble(new Refusal(error)));
    on("reset", () => (wasReset = true));
    wait(SILENCE_MS, drop);
  }

  function restart() {
    drop();
    wait(0, connect);
  }

  document.addEventListener("visibilitychange", restart);
  addEventListener("online", restart);
  connect();
}
