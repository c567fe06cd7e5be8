// Addresses that are sent round. None holds a link: the browser that opens one goes on from a seat of its own.
import { load, save } from "./stored.js";

const LAST_TABLE = "own link";
const TABS_SEAT = "own seat";

/** A page is at `/at/TABLE/SEAT/`. One level up, the server offers a browser the seats that it holds. */
export function rememberSeat() {
  save("localStorage", LAST_TABLE, new URL("..", location).pathname);
  save("sessionStorage", TABS_SEAT, location.pathname);
}

export const stepAddress = (scene, step) => `${location.origin}/#${new URLSearchParams({ scene, step })}`;

export function followSharedStep() {
  const [asked, table] = [new URLSearchParams(location.hash.slice(1)), load("localStorage", LAST_TABLE)];
  if (location.pathname !== "/" || !table || !asked.has("scene")) return;
  location.replace(`${table}?${new URLSearchParams({ scene: asked.get("scene") })}#step=${Number(asked.get("step"))}`);
}

/** The step in the address goes along. A tab that has lost its own seat never takes another unasked. */
export function followOfferedSeat() {
  const own = load("sessionStorage", TABS_SEAT);
  const lost = own && location.pathname.startsWith(own);
  for (const link of document.querySelectorAll("[data-offered]")) {
    link.hash = location.hash;
    if (!lost && link.dataset.offered === "obvious") location.replace(link.href);
  }
}
