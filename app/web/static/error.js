// The page of a request that was turned away. An address that was sent round lands here first.
import { followOfferedSeat, followSharedStep } from "./sharing.js";

function follow() {
  followSharedStep();
  followOfferedSeat();
}

follow();
addEventListener("hashchange", follow);
