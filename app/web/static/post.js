// Copy as a post: the public story since the last post that this browser copied.
import { showDialog } from "viewer/dialog.js";
import { alertBox, complain, el, fill } from "viewer/dom.js";
import { load, save } from "viewer/stored.js";
import { say } from "viewer/words.js";
import { get } from "./api.js";
import { copyButton } from "./copyable.js";

const FORMATS = ["markdown", "bbcode", "text"];
const FORMAT_KEY = "scenelog post format";

/** The place is kept by the scene's `identity`, which a new link, name or title leaves as it is. */
export const showPost = (identity) => showDialog(say("post.copy-as"), () => composer(`scenelog next post ${identity}`));

async function composer(placeKey) {
  const from = el("input", { type: "number", name: "from", min: 0, value: load("localStorage", placeKey) ?? 0 });
  const chosen = load("localStorage", FORMAT_KEY);
  const options = FORMATS.map((value) => el("option", { value, selected: value === chosen }, say(`post.format.${value}`)));
  const [format, refusal, result] = [el("select", { name: "format" }, options), alertBox(), el("div")];
  let asked = 0;

  async function refresh() {
    const mine = ++asked;
    fill(result); // An older text must not be copied in the meantime.
    const post = await get("post", { from: from.value || 0, format: format.value }).catch((error) => ({ error }));
    if (mine !== asked) return;
    if (post.error) return complain(refusal, post.error);
    const box = el("textarea", { name: "post", value: post.text, readOnly: true, rows: 12, ariaLabel: say("post.text") });
    box.oncopy = () => {
      save("localStorage", placeKey, post.next);
      save("localStorage", FORMAT_KEY, format.value);
    };
    fill(refusal);
    fill(result, box, copyButton(box));
  }

  from.oninput = format.onchange = refresh;
  await refresh();
  const fields = el("div.post-fields", el("label.field", say("post.from"), from), el("label.field", say("post.format"), format));
  return el("div.post", el("p", say("post.about")), fields, refusal, result);
}
