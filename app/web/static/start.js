// Starting a scene, from the form or from an example. Its cast is then added at the table.
import { byId, fill } from "viewer/dom.js";
import { say } from "viewer/words.js";
import { deliver, post, randomHex } from "./api.js";
import { onSubmit } from "./submitting.js";

const setup = byId("setup");
const { title, rules } = setup.elements;
const [gameFile, gameText] = [byId("game-file"), byId("game-text")];

let starting = false;

/** A scene that is on the table stays there. The new one opens for the game master alone, until they say so. */
async function start(form, asked) {
  if (starting) throw new Error(say("start.unanswered"));
  starting = true;
  const doubt = () => fill(form.querySelector(".refusal"), say("start.unknown"));
  try {
    const { scene, on_table } = await deliver("scenes", { ...asked, request: randomHex() }, { doubt });
    location.assign(on_table ? "./" : `./?${new URLSearchParams({ scene })}`);
  } finally {
    starting = false;
  }
}

function fitToRules() {
  for (const options of setup.querySelectorAll("[data-options]")) options.hidden = options.dataset.options !== rules.value;
}

function readOptions() {
  const controls = [...(setup.querySelector("[data-options]:not([hidden])")?.elements ?? [])].filter(({ name }) => name);
  return Object.fromEntries(controls.map(({ name, type, checked, value }) => [name, type === "checkbox" ? checked : value || null]));
}

/** A built-in game's name, or else the table that the server reads from the text of a game file. */
async function readRules() {
  if (rules.value) return rules.value;
  if (!gameText.value.trim()) throw new Error(say("start.no-file"));
  return (await post("game", { text: gameText.value, file: gameFile.files[0]?.name })).game;
}

/** The file's text goes in the box, where a mistake can be put right. */
async function showFile() {
  const [file] = gameFile.files;
  const refusal = fill(setup.querySelector(".refusal"));
  try {
    if (file) gameText.value = new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
  } catch {
    gameText.value = "";
    fill(refusal, say("start.not-text", { name: file.name }));
  }
}

onSubmit(setup, async ({ name }) =>
  start(setup, { setup: { title: title.value, rules: await readRules(), options: readOptions() }, live: name === "unseen" ? "later" : "if-free" }),
);
for (const form of document.querySelectorAll("[data-example]")) {
  onSubmit(form, ({ name }) =>
    start(form, { example: form.dataset.example, played: name === "played", live: name === "played" ? "later" : "if-free" }),
  );
}
gameFile.onchange = showFile;
setup.onchange = fitToRules;
fitToRules();
