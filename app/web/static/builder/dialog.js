// The wide dialog in which a draft is built, with its sentence and its odds beside it.
import { alertBox, button, complain, el, fill } from "viewer/dom.js";
import { say } from "viewer/words.js";
import { get } from "../api.js";
import { onSubmit } from "../submitting.js";
import { Editor, isEmpty } from "./editor.js";
import { isReadBack, Readback } from "./readback.js";

const UNNAMED = "…";

/** The body that asks about a draft. It goes in a `field` of the `command`, by `name` if that is a table, or else is the command's own fields. */
export function draftIn({ command, field, name, merges, isNew }, value) {
  const key = name === undefined ? undefined : name.trim() || UNNAMED;
  const placed = !field ? { ...value, ...(key && { name: key }) } : { [field]: key ? { ...command[field], [key]: value } : value };
  return { command: { ...command, ...placed }, field, name: field && key, merges, new: isNew };
}

/**
 * Build the draft at a `place`, as `draftIn` takes it, from `value`. A place that `isNew` asks for its name too.
 * `save(value, name)` may be refused. `leave(value, name)` is given the work when the dialog is closed by Escape.
 * The other options are an `Editor`'s.
 */
export async function openBuilder({ title, hint, place, value, save, leave, discard = () => {}, ...options }) {
  document.querySelector("dialog.builder")?.close();
  const [body, refusal] = [el("div.builder-body", el("p.faint", say("one-moment"))), alertBox()];
  const done = el("button.primary", { name: "done", disabled: true }, say(place.isNew ? "builder.save" : "builder.done"));
  const cancel = button(".quiet", { name: "discard", onclick: () => (discard(), dialog.close("settled")) }, say("cancel"));
  const form = el("form", el("header", el("h2", { id: "builder-title" }, title), cancel, done), refusal, body);
  const dialog = document.body.appendChild(el("dialog.builder", { onclose: () => dialog.remove(), data: { builder: "" } }, form));
  dialog.setAttribute("aria-labelledby", "builder-title");
  form.onsubmit = (event) => event.preventDefault();
  dialog.showModal();

  const { command, field } = place;
  const outline = await get("outline", { do: command.do, field: field ?? null, kind: command.kind ?? null }).catch((error) => {
    fill(body, complain(alertBox(), error));
  });
  if (!outline || !dialog.open) return;
  const inherited = !field && command.do === "condition" && Object.hasOwn(outline.conditions, command.name) ? outline.conditions[command.name] : undefined;
  const editor = new Editor(outline, value, { name: place.name, inherited, ...options });
  const nameBox = place.isNew && el("input", { name: "name", required: true, autocomplete: "off", value: place.name, oninput: () => editor.onchange() });
  const name = () => (nameBox ? nameBox.value.trim() : place.name);
  const readback = isReadBack(editor.subject) && new Readback(form, editor, () => draftIn({ ...place, name: name() }, editor.value));
  editor.onchange = () => (fill(refusal), readback && readback.update());
  const isBack = place.isNew && (!isEmpty(value) || Boolean(place.name));
  const naming = nameBox && el("div.fields", el("label.field.wide", { data: { path: "name" } }, say("field.name"), nameBox));
  fill(body, el("div.asking", { tabIndex: -1 }, hint && el("p.hint", hint), isBack && el("p.notice-box", say("draft-is-back")), naming, editor.element), readback && readback.element);
  dialog.classList.toggle("alone", !readback);
  done.disabled = false;
  (nameBox && !matchMedia("(pointer: coarse)").matches ? nameBox : body.firstElementChild).focus();
  editor.onchange();

  onSubmit(form, async () => {
    if (place.isNew && !(await readback.isSound())) return;
    if (!place.isNew) dialog.close("settled"); // The form behind takes the focus back.
    await save(editor.value, name());
    dialog.close("settled");
  });
  dialog.addEventListener("close", () => dialog.returnValue !== "settled" && leave(editor.value, name()));
}
