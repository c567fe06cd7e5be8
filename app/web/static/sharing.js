// Addresses that are sent round. None holds a link: the browser that opens one goes on from a seat of its own.
import { load, save } from "viewer/stored.js";

const LAST_TABLE = "own link";
const TABS_SEAT = "own seat";
const AWAITED_STEP = "awaited step";
// The game master may take an evening to send the link.
const AWAITED_MS = 24 * 60 * 60 * 1000;

/** A page is at `/at/TABLE/SEAT/`. One level up, the server offers a browser the seats that it holds. */
export function rememberSeat() {
  save("localStorage", LAST_TABLE, new URL("..", location).pathname);
  save("sessionStorage", TABS_SEAT, location.pathname);
}

export const stepAddress = (scene, step) => `${location.origin}/#${new URLSearchParams({ scene, step })}`;

/** The `scene` and `step` that this page's address names, if it has a step. With no scene, it means the one on the table. */
function placeInAddress() {
  const [query, fragment] = [new URLSearchParams(location.search), new URLSearchParams(location.hash.slice(1))];
  const step = fragment.get("step");
  return /^\d{1,9}$/.test(step) ? { scene: fragment.get("scene") ?? query.get("scene"), step } : null;
}

const goToPlace = (page, { scene, step }) => location.replace(`${page}${scene ? `?${new URLSearchParams({ scene })}` : ""}#step=${step}`);

/** Go on from a shared address to the table at which this browser last played, and say if there is one. */
export function followSharedStep() {
  const [place, table] = [placeInAddress(), load("localStorage", LAST_TABLE)];
  if (location.pathname !== "/" || !table || !place) return false;
  goToPlace(table, place);
  return true;
}

/** Keep the step in the address until this browser opens a link, and say if it was kept. */
export function awaitLink() {
  const place = placeInAddress();
  if (place) save("localStorage", AWAITED_STEP, { ...place, until: Date.now() + AWAITED_MS });
  return Boolean(place && load("localStorage", AWAITED_STEP));
}

/** Go, once, to the step that waited for a link, unless the link came with a place of its own. */
export function resumeAwaitedStep() {
  const place = load("localStorage", AWAITED_STEP);
  save("localStorage", AWAITED_STEP, null);
  const placed = placeInAddress() || new URLSearchParams(location.search).has("scene");
  if (place?.until > Date.now() && !placed) goToPlace(location.pathname, place);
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
