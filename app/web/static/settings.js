// Controls that change a value, show that it has changed, and name a fault beside themselves.
import { el, fill } from "viewer/dom.js";
import { sentence } from "viewer/words.js";

let faultsMade = 0;

export const options = (choices, chosen) => Object.entries(choices).map(([value, words]) => el("option", { value, selected: value === chosen }, words));

export const numberInput = (value, properties) => el("input", { type: "number", step: "any", value, ...properties });

/** A number as the server takes it. Anything else goes as it was typed, for the server to name the fault. */
export const numberIn = (input) => (Number.isNaN(input.valueAsNumber) ? input.value : input.valueAsNumber);

/** A control with its label. `read` gives its value, which is a change unless it is the `usual` one. */
export class Setting {
  #fault = el("p.fault", { id: `fault-${++faultsMade}`, ariaLive: "polite" });

  constructor({ name, label, usual, read, isGroup = false }, ...controls) {
    Object.assign(this, { name, usual, read });
    const labelled = isGroup ? el("fieldset.field", el("legend", label), controls) : el("label.field", el("span", label), controls);
    this.element = el("div.setting", { data: { setting: name } }, labelled, this.#fault);
  }

  get isChanged() {
    return JSON.stringify(this.read()) !== JSON.stringify(this.usual);
  }

  mark(fault) {
    this.element.classList.toggle("changed", this.isChanged);
    fill(this.#fault, fault && sentence(fault));
    for (const control of this.element.querySelectorAll("input, select")) {
      control.ariaInvalid = fault ? "true" : null;
      control.setAttribute("aria-describedby", this.#fault.id);
    }
  }
}

export const changesIn = (settings) => Object.fromEntries(settings.filter((one) => one.isChanged).map((one) => [one.name, one.read()]));
