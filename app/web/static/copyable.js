// A text to be copied, with its button.
import { button, el } from "viewer/dom.js";
import { say } from "viewer/words.js";

export const copyable = (label, value) => {
  const box = el("input", { value, readOnly: true });
  return el("div.beside", el("label.field", label, box), copyButton(box));
};

/** A button that copies what a box holds. If the browser will not, the text is left selected. */
export function copyButton(box) {
  const onclick = async ({ target }) => {
    box.select();
    // The clipboard API is missing on plain http, and may be refused elsewhere.
    const written = await navigator.clipboard?.writeText(box.value).then(() => true, () => false);
    if (!written && !document.execCommand("copy")) return;
    target.textContent = say("copied");
    box.dispatchEvent(new Event("copy"));
  };
  return button("", { onclick }, say("copy"));
}
