// Sending a step round, and the game master's say over whether those who missed its scene may open it.
import { showDialog } from "viewer/dialog.js";
import { alertBox, el, fill } from "viewer/dom.js";
import { listed, say } from "viewer/words.js";
import { get, post } from "./api.js";
import { copyable } from "./copyable.js";
import { stepAddress } from "./sharing.js";
import { onSubmit } from "./submitting.js";

/** `table` is the latest that the server has sent. */
export function shareStep({ scene, player, prepared, on_table }, step) {
  showDialog(say("share-step"), async () => {
    if (prepared) return el("p.notice-box", say("share.prepared"));
    const address = [el("p", say("share-about")), copyable(say("step", { step }), stepAddress(scene, step))];
    if (player !== null) return [address, el("p.faint", say("share.who-may"))];
    const { shared, absent } = await get("share");
    if (!absent.length && !shared) return address;
    const who = el("p.notice-box", { role: "status" });
    const tell = (open) => fill(who, say(open ? "share.open" : on_table ? "share.absent-later" : "share.absent", { who: listed(absent) }));
    tell(shared);
    return [address, who, shareSwitch(scene, shared, tell)];
  });
}

/** A button that opens a scene to every player, or closes it again. `changed(shared)` is called after each. */
export function shareSwitch(scene, shared, changed, classes = "") {
  const words = () => say(shared ? "share.close" : "share.open-it");
  const control = el(`button${classes}`, { name: "share" }, words());
  const form = el("form", { data: { switch: scene } }, control, alertBox());
  form.addEventListener("switched", ({ detail }) => {
    shared = detail;
    fill(control, words());
    changed(shared);
  });
  onSubmit(form, async () => {
    const answer = await post("share", { shared: !shared }, { query: { scene } });
    // A scene of two nights is listed twice.
    const twins = [...document.querySelectorAll("[data-switch]")].filter((one) => one.dataset.switch === scene);
    for (const one of twins) one.dispatchEvent(new CustomEvent("switched", { detail: answer.shared }));
  });
  return form;
}
