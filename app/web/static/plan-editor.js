// A character's plan as an ordered list of what to use, on whom and when.
import { button, el, fill } from "viewer/dom.js";
import { say } from "viewer/words.js";
import { numberInput, options } from "./settings.js";

const TARGETS = ["weakest-foe", "strongest-foe", "random-foe", "weakest-ally", "self"];
const SIGNS = { "<": "<", "<=": "≤", "==": "=", "!=": "≠", ">=": "≥", ">": ">" };
const AMOUNTS = ["target_health", "health", "round", "foes", "allies"];
const READY_MADE = { "": "always", "target_health * 2 < target_most": "target-hurt", "health * 2 < most": "user-hurt" };
const TYPED = "…";

/** The controls of an entry's `when`. One that they cannot show is offered as it is written. */
function whenControls(entry, resources) {
  const amounts = Object.fromEntries([
    ...AMOUNTS.map((name) => [name, say(`plan.when.${name}`)]),
    ...Object.entries(resources).map(([key, name]) => [key, say("plan.when.resource", { name })]),
  ]);
  const written = entry.when ?? "";
  const [, name, sign = "<", number = 1] = /^(\S+?)\s*([<>=!]=|[<>])\s*(\d+)$/.exec(written) ?? [];
  const choices = { ...Object.fromEntries(Object.entries(READY_MADE).map(([when, key]) => [when, say(`plan.when.${key}`)])), ...amounts, [TYPED]: say("plan.when.typed") };
  const what = el("select", { ariaLabel: say("plan.when") }, options(choices, Object.hasOwn(READY_MADE, written) ? written : Object.hasOwn(amounts, name) ? name : TYPED));
  const compared = el("select.sign", { ariaLabel: say("plan.comparison") }, options(SIGNS, sign));
  const amount = numberInput(number, { ariaLabel: say("house.number") });
  const typed = el("input.typed", { ariaLabel: say("plan.when.typed"), value: written, spellcheck: false, autocapitalize: "off" });
  const fit = () => {
    compared.hidden = amount.hidden = !Object.hasOwn(amounts, what.value);
    typed.hidden = what.value !== TYPED;
  };
  const oninput = () => {
    fit();
    if (typed.hidden) typed.value = amount.hidden ? what.value : `${what.value} ${compared.value} ${amount.value}`;
    entry.when = typed.value.trim() || null;
  };
  fit();
  return el("div.when", { oninput }, what, compared, amount, typed);
}

/** Gives the editor's `element`, and `read`, which gives the plan. Every change fires `input`. */
export function planEditor(plan, { deeds, resources }) {
  const entries = plan.map((entry) => ({ ...entry }));
  const list = el("ol.plan");
  const add = button(".chip", { onclick: () => change(() => entries.push({ use: Object.keys(deeds)[0], target: TARGETS[0], when: null }), entries.length) }, say("plan.add"));

  function change(deed, focused) {
    deed();
    draw();
    (list.children[focused]?.querySelector("select") ?? add).focus();
    list.dispatchEvent(new Event("input", { bubbles: true }));
  }

  function row(entry, at) {
    const select = (key, choices) => el("select", { ariaLabel: say(`plan.${key}`), oninput: ({ target }) => (entry[key] = target.value) }, options(choices, entry[key]));
    const tool = (key, mark, deed, focused, disabled = false) => button(".quiet", { ariaLabel: say(`plan.${key}`), title: say(`plan.${key}`), disabled, onclick: () => change(deed, focused) }, mark);
    return el(
      "li",
      select("use", deeds),
      select("target", Object.fromEntries(TARGETS.map((name) => [name, say(`word.${name}`)]))),
      tool("earlier", "↑", () => entries.splice(at - 1, 2, entry, entries[at - 1]), at - 1, at === 0),
      whenControls(entry, resources),
      tool("remove", "×", () => entries.splice(at, 1), at),
    );
  }

  const draw = () => fill(list, entries.map(row));
  draw();
  return { element: el("div", list, add), read: () => entries.map((entry) => ({ ...entry })) };
}
