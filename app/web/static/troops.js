// A card for each troop of a fight, with a control for each of its dials.
import { el } from "viewer/dom.js";
import { say } from "viewer/words.js";
import { planEditor } from "./plan-editor.js";
import { Setting, numberIn, numberInput } from "./settings.js";

export const dialWords = ({ kind, ability }) => say(`tune.dial.${kind}`, { ability });

function settingOf(troop, dial, value = dial.value) {
  const terms = { name: dial.name, label: dialWords(dial), usual: dial.value };
  if (dial.kind === "plan") {
    const { element, read } = planEditor(value, troop);
    return new Setting({ ...terms, read, isGroup: true }, element);
  }
  const input = dial.kind === "damage" ? el("input", { value, spellcheck: false, autocapitalize: "off", autocomplete: "off" }) : numberInput(value);
  return Object.assign(new Setting({ ...terms, read: () => (dial.kind === "damage" ? input.value.trim() : numberIn(input)) }, input), { input });
}

/** A troop's `element` and its `settings`, which start with some `changes`. */
export function troopCard(troop, changes = {}) {
  const settings = troop.dials.map((dial) => Object.assign(settingOf(troop, dial, changes[dial.name]), { dial }));
  const ofKinds = (...kinds) => settings.filter(({ dial }) => kinds.includes(dial.kind));
  const folded = (key, some) =>
    some.length > 0 && el("details", { open: some.some(({ isChanged }) => isChanged) }, el("summary", say(`tune.${key}`)), el(`div.${key}`, some.map(({ element }) => element)));
  const element = el(
    "section.panel.troop",
    { ariaLabel: troop.name, data: { troop: troop.name } },
    el("div.numbers", el("h3", troop.name), ofKinds("count", "health", "defence").map((one) => one.element)),
    el("div.folds", folded("attacks", ofKinds("bonus", "damage")), folded("tactics", ofKinds("plan"))),
  );
  return { name: troop.name, element, settings };
}
