// What a correction would change, with a button for each way on: past missing dice, past steps in the way, or to make it.
import { closeDialog, drawSections } from "viewer/dialog.js";
import { alertBox, button, complain, el, fill } from "viewer/dom.js";
import { listed, say } from "viewer/words.js";
import { post } from "./api.js";
import { onSubmit } from "./submitting.js";

const FATE = -3;

/** Show in `outcome` what `command` would do. A preview rolls nothing, so asking it to roll only finds what is missing. */
export async function preview(moves, command, outcome, notice) {
  const rolling = command.missing_faces || moves.table.prepared ? command : { ...command, roll_missing: true };
  const answer = await post("preview", { command: rolling });
  const again = (changes, why) => preview(moves, { ...command, ...changes }, outcome, why);

  async function make(changes) {
    try {
      // With this receipt, it lands only on the table that was previewed.
      const { events } = await moves.send({ command: { ...command, ...changes }, seen: answer.receipt });
      return events.some(({ type }) => type === "postponed") ? again({}, say("preview.postponed")) : closeDialog();
    } catch (error) {
      if (error.code !== "stale") throw error;
      return again({}, say("previewed-again"));
    }
  }

  const { ways, boxes } = answer.missing && answer.refused.length === 0 ? pastMissingDice(answer, command, again, make) : { ways: pastSteps(answer, command, again, make) };
  if (answer.passing && !moves.table.prepared && !boxes) ways.splice(answer.refused.length ? 0 : 1, 0, passing(answer.passing, again));
  if (answer.later.length > 0) ways.push({ name: "alone", words: say("only-this-scene"), take: () => again({ alone: true }) });
  const form = formOf(ways, boxes);
  fill(outcome, drawSections(answer.sections), el("p.faint", say("reason-is-public")), notice && el("p.notice-box", { role: "alert" }, notice), form).focus({ preventScroll: true });
  form.scrollIntoView({ block: "nearest" });
}

const dropping = (command, steps, again) => ({
  name: "drop",
  words: say("drop-too", { count: steps.length, steps: listed(steps.map(String)) }),
  take: () => again({ drop: [...(command.drop ?? []), ...steps] }),
});

function pastSteps({ refused, later }, command, again, make) {
  if (refused.length > 0) return [dropping(command, refused.map(({ step }) => step), again)];
  return [{ name: "apply", words: say("make-it-so"), disabled: later.some((scene) => scene.refused.length > 0), take: make }];
}

function passing({ who, drop }, again) {
  const kept = who.length ? say("preview.pass", { who: listed(who) }) : say("preview.keep-turns");
  const words = [kept, drop.length > 0 && el("small", say("preview.but-for", { count: drop.length, steps: listed(drop.map(String)) }))];
  return { name: "pass", words, take: () => again({ pass_turns: true, ...(drop.length > 0 && { drop }) }) };
}

/** Faces are either all rolled or all typed in, so the offer to roll goes once one has been typed. */
function pastMissingDice({ missing: { step, dice } }, command, again, make) {
  const boxes = dice.map((sides) => el("input", { type: "number", name: "face", required: true, min: sides === FATE ? -1 : 1, max: sides === FATE ? 1 : sides }));
  const typed = () => again({ missing_faces: [...(command.missing_faces ?? []), ...boxes.map((box) => box.valueAsNumber)] });
  const ways = [
    !command.missing_faces && { name: "roll", words: [say("preview.roll"), el("small", say("preview.roll-is-kept"))], take: () => make({ roll_missing: true }) },
    { name: "type", words: say("preview.use-faces"), take: typed },
    step !== command.step && dropping(command, [step], again),
  ];
  return { ways: ways.filter(Boolean), boxes: boxes.map((box, at) => el("label.field", `d${dice[at] === FATE ? "F" : dice[at]}`, box)) };
}

/** The first way is the likeliest. Only typed faces are submitted, so that Enter in their boxes rolls nothing. */
function formOf(ways, boxes) {
  const form = el("form.ways", alertBox());
  const submitted = ways.find(({ name }) => name === "type") ?? ways[0];
  onSubmit(form, () => submitted.take());
  async function press(take) {
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    await take().catch((error) => complain(form.querySelector(".refusal"), error).scrollIntoView({ block: "nearest" }));
    form.ariaBusy = null;
  }
  for (const way of ways) {
    const { name, words, disabled = false, take } = way;
    const action = way === submitted ? { type: "submit" } : { onclick: ({ detail }) => detail <= 1 && press(take) };
    const control = button(way === ways[0] ? ".primary" : "", { name, disabled, ...action }, words);
    form.append(name === "type" ? el("fieldset.faces", el("legend", say("preview.type")), boxes, control) : control);
  }
  return form;
}
