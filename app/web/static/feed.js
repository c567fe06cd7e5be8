// The live stream. It always resumes from the last event that it handled.
import { address } from "./api.js";

const RETRY_MS = 1000;

/** `news(entries, table)` is called for each run of steps, and `connected(flag)` when that changes. */
export function follow({ news, connected = () => {} }) {
  let source, retry;
  let after = null;
  const entries = [];

  function connect() {
    clearTimeout(retry);
    source?.close();
    // A browser has six connections to a host, so a tab that nobody is looking at gives its own up.
    if (document.hidden) return;
    source = new EventSource(address("events", { after }));
    source.addEventListener("step", (event) => {
      entries.push(JSON.parse(event.data));
      after = event.lastEventId;
    });
    source.addEventListener("table", (event) => {
      after = event.lastEventId;
      connected(true);
      news(entries.splice(0), JSON.parse(event.data));
    });
    source.addEventListener("reset", () => location.reload());
    source.onerror = () => {
      source.close();
      connected(false);
      retry = setTimeout(connect, RETRY_MS);
    };
  }

  document.addEventListener("visibilitychange", connect);
  addEventListener("online", connect);
  connect();
}
