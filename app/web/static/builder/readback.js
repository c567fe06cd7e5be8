// What the server makes of a draft: its sentence or its fault, and its odds.
import { button, complain, el, fill, refill, toned } from "viewer/dom.js";
import { say, sentence } from "viewer/words.js";
import { post } from "../api.js";
import { markFault } from "./editor.js";

const PAUSE_MS = 250;
const SUBJECTS = ["ability", "condition", "consequence"];

/** True for the drafts that the server can put into words. */
export const isReadBack = (subject) => SUBJECTS.includes(subject);

/** A draft's sentence, or its fault. The server calls a draft that `isList` its `then`, and the page gives it no name. */
export async function reading(draft, isList) {
  const { sentence: spans, fault } = await post("draft", draft);
  const worded = spans.map(([text, tone], at) => [at === 0 && tone === "plain" ? sentence(text) : text, tone]);
  return { spans: worded, fault: fault && isList ? { ...fault, path: fault.path.replace(/^then\.?/, "") } : fault };
}

export class Readback {
  #sentence = el("div.sentence", { role: "status", data: { sentence: "" } });
  #pickers = el("div.pickers");
  #figures = el("div", { role: "status", ariaLabel: say("odds"), data: { figures: "" } });
  element = el("aside.readback", { ariaLabel: say("builder.readback"), tabIndex: 0 }, this.#sentence, this.#pickers, this.#figures);
  #form;
  #editor;
  #draft;
  #picked = {};
  #timer;
  #asked = 0;

  /** `draft()` gives the body to ask with. */
  constructor(form, editor, draft) {
    [this.#form, this.#editor, this.#draft] = [form, editor, draft];
  }

  /** Ask again after a pause. Any answer that is still on its way no longer counts. */
  update() {
    clearTimeout(this.#timer);
    this.#asked++;
    this.element.ariaBusy = "true";
    this.#timer = setTimeout(() => this.element.isConnected && this.#ask(), PAUSE_MS);
  }

  /** Show the draft's fault and go to it, if it has one. */
  async isSound() {
    const { fault } = await this.#read();
    if (fault) this.#goTo(this.#showFault(fault));
    return !fault;
  }

  #read() {
    return reading(this.#draft(), Array.isArray(this.#editor.value));
  }

  async #ask() {
    const mine = this.#asked;
    try {
      const { spans, fault } = await this.#read();
      if (mine !== this.#asked) return;
      this.#showFault(fault);
      if (!fault) {
        fill(this.#sentence, spans.length > 0 ? toned(spans) : el("span.faint", say("builder.nothing-yet")));
        const odds = await post("draft/odds", { ...this.#draft(), ...this.#picked });
        if (mine !== this.#asked) return;
        this.#showOdds(odds);
      }
    } catch (error) {
      if (mine !== this.#asked) return;
      fill(this.#figures, complain(el("div.refusal"), error));
    }
    this.element.ariaBusy = "false";
  }

  #showFault(fault) {
    const field = markFault(this.#form, fault);
    if (!fault) return null;
    const mend = field && button(".quiet.bad", { name: "mend", onclick: () => this.#goTo(field) }, say("builder.mend"));
    fill(this.#sentence, mend || complain(el("div.refusal", { role: "alert" }), fault));
    fill(this.#figures);
    return field;
  }

  #goTo(field) {
    field?.querySelector("input, select, button")?.focus({ preventScroll: true });
    this.#form.querySelector(".fault")?.scrollIntoView({ block: "center" });
  }

  #showOdds({ figures, user, target, remarks }) {
    const { subject, sheet, value, outline } = this.#editor;
    const picker = (name, key, shown, none) => {
      const onchange = ({ target: { value: who } }) => ((this.#picked[name] = who || undefined), this.update());
      const all = [...new Set([...outline.names.character, shown].filter(Boolean))];
      const choices = [(none || !shown) && new Option(none || "—", ""), all.map((who) => new Option(who, who, false, who === shown))];
      return all.length > 0 && el("label.field", say(`builder.try.${key}`), el("select", { name, onchange, data: { key: name } }, choices));
    };
    const role = subject === "condition" ? "bearer" : value.moment === "hit" ? "attacker" : "target";
    // A newcomer cannot be named as a target, and is one only by default.
    const known = (who) => (outline.names.character.includes(who) ? who : null);
    refill(this.#pickers, subject !== "consequence" && [
      subject === "ability" && !sheet && picker("user", "user", user, (!user || this.#picked.user) && "—"),
      value.targets !== 0 && picker("target", role, known(target), target && !known(target) && target),
    ]);
    const row = ({ label, figure, before }) => el("div", el("dt", sentence(label)), el("dd", before && el("span.faint", `${before} → `), el("b", figure)));
    fill(this.#figures, figures.length > 0 && el("dl", figures.map(row)), remarks.map((remark) => el("p.hint", remark)));
  }
}
