// The page of a request that was turned away. An address that was sent round lands here first.
import { keepPlaceInLanguages } from "viewer/languages.js";
import { awaitLink, followOfferedSeat, followSharedStep } from "./sharing.js";

function follow() {
  if (followSharedStep()) return;
  followOfferedSeat();
  const notice = document.getElementById("step-awaits");
  // A page with a way to the table has a seat already.
  if (notice && !document.querySelector("a[href='./']")) notice.hidden = !awaitLink();
}

follow();
addEventListener("hashchange", follow);
keepPlaceInLanguages();
document.getElementById("try-again")?.addEventListener("click", () => location.reload());
