// Starting a scene, from the form or from an example. Its cast is then added at the table.
import { byId, fill } from "viewer/dom.js";
import { say } from "viewer/words.js";
import { deliver, randomHex } from "./api.js";
import { GamePicker } from "./game-picker.js";
import { onSubmit } from "./submitting.js";

const setup = byId("setup");
const picker = new GamePicker(setup);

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

onSubmit(setup, async ({ name }) =>
  start(setup, { setup: { title: setup.elements.title.value, ...(await picker.chosen()) }, live: name === "unseen" ? "later" : "if-free" }),
);
for (const form of document.querySelectorAll("[data-example]")) {
  onSubmit(form, ({ name }) =>
    start(form, { example: form.dataset.example, played: name === "played", live: name === "played" ? "later" : "if-free" }),
  );
}
