// The recap page. The server does not know the viewer's time zone, so the dates are written here.
import { byId, complain } from "viewer/dom.js";
import { keepPlaceInLanguages } from "viewer/languages.js";
import { day } from "viewer/words.js";
import { get } from "./api.js";

/** The viewer's offset from UTC at a time, such as `-03:00`. */
function offsetAt(date) {
  const minutes = Math.round(-date.getTimezoneOffset());
  const digits = (number) => String(number).padStart(2, "0");
  return `${minutes < 0 ? "-" : "+"}${digits(Math.floor(Math.abs(minutes) / 60))}:${digits(Math.abs(minutes) % 60)}`;
}

/** The text for a chat is asked for again if it has another date here than in UTC. */
async function redateText(at) {
  if (at.getDate() === at.getUTCDate()) return;
  const [box, scene] = [byId("as-text").querySelector("textarea"), new URLSearchParams(location.search).get("scene")];
  box.value = "";
  try {
    box.value = (await get("recap", { scene, night: at.toISOString(), utc_offset: offsetAt(at) })).markdown;
  } catch (error) {
    complain(byId("as-text").querySelector(".refusal"), error);
  }
}

for (const time of document.querySelectorAll("time[data-at]")) {
  time.textContent = day(Number(time.dataset.at), time.dataset.dateOnly === "true", "long");
}
const told = document.querySelector(".recap time[data-date-only=false]");
if (told) redateText(new Date(Number(told.dataset.at)));

const list = document.querySelector(".nights details");
list?.addEventListener("toggle", () => list.open && list.querySelector("[aria-current]").scrollIntoView({ block: "nearest" }));
keepPlaceInLanguages();
