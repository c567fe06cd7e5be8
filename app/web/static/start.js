// Starting a scene, from the form or from an example.
import { post } from "./api.js";
import { byId } from "./dom.js";
import { readTable } from "./fields.js";
import { onSubmit } from "./submitting.js";

const setup = byId("setup");
const rules = setup.elements.rules;

async function start(body) {
  await post("scenes", body);
  location.assign("./");
}

function fitToRules() {
  for (const options of setup.querySelectorAll("[data-options]")) options.hidden = options.dataset.options !== rules.value;
  const example = rules.value === "attribute-dice" ? "Acuity d8+3, Might d6+1" : "Acuity 3, Might 1";
  for (const input of setup.querySelectorAll("[name=attributes]")) input.placeholder = example;
}

function addCharacter() {
  byId("cast").append(byId("character").content.cloneNode(true));
  fitToRules();
}

function readCast() {
  const cast = new Map();
  for (const { elements } of byId("cast").children) {
    const [who, player, attributes, skills] = [...elements].map((input) => input.value.trim());
    if (!(who || player || attributes || skills)) continue;
    if (!who) throw new Error("each character needs a name.");
    if (cast.has(who)) throw new Error(`“${who}” is named twice.`);
    cast.set(who, { player: player || null, attributes: readTable(attributes), skills: readTable(skills) });
  }
  return Object.fromEntries(cast);
}

function readOptions() {
  const controls = [...(setup.querySelector("[data-options]:not([hidden])")?.elements ?? [])];
  return Object.fromEntries(controls.map(({ name, type, checked, value }) => [name, type === "checkbox" ? checked : value]));
}

onSubmit(setup, () =>
  start({ setup: { title: setup.elements.title.value, rules: rules.value, cast: readCast(), options: readOptions() } }),
);
for (const form of document.querySelectorAll("[data-example]")) {
  onSubmit(form, (button) => start({ example: form.dataset.example, played: button.name === "played" }));
}
rules.onchange = fitToRules;
byId("add-character").onclick = () => {
  addCharacter();
  byId("cast").lastElementChild.elements.who.focus();
};
addCharacter();
addCharacter();
