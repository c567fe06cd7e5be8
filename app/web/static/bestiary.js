// The game master's bestiary: choosing a file of creatures, searching it, and adding some to the scene.
import { closeDialog, showDialog } from "viewer/dialog.js";
import { alertBox, button, complain, el, fill } from "viewer/dom.js";
import { say } from "viewer/words.js";
import { post } from "./api.js";
import { keepFile, keptFile, readText } from "./files.js";
import { onSubmit } from "./submitting.js";

const KEY = "bestiary";
// The server takes 4 MB, and a text grows as it is quoted for the request.
const MOST_MEGABYTES = 3.5;
const PATIENCE_MS = 120_000;
const MOST_SHOWN = 40;
const HIDINGS = { open: false, sheet: true, wholly: "wholly" };
const CAVEATS = ["prose", "partly", "first", "unconditional", "disputed"];

/** The file that this page last read, as `{file, creatures, isKept}`. */
let book = null;

const loosely = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim();

export const bestiaryChip = (moves) =>
  button(".chip", { onclick: () => showDialog(say("bestiary.title"), async () => shelf(moves)), data: { bestiary: "", key: KEY } }, say("bestiary.open"));

function shelf(moves) {
  const [head, refusal, body] = [el("div.shelf"), alertBox(), el("div.bestiary")];
  const chooser = el("input", { type: "file", accept: ".json,.toml", onchange: choose });
  let turn = 0;

  function choose() {
    const [file] = chooser.files;
    if (file) open(() => readText(file, MOST_MEGABYTES), { isNew: true });
    chooser.value = ""; // So that the same file can be chosen again, once it is put right.
  }

  /** A file that cannot be used leaves the earlier one in its place. */
  async function open(read, { isNew = false } = {}) {
    const mine = ++turn;
    fill(refusal);
    fill(body, el("p.faint", { role: "status" }, say("one-moment")));
    try {
      const upload = await read();
      const listing = upload && (await post("bestiary", upload, { patience: PATIENCE_MS }));
      if (mine !== turn) return;
      if (listing) book = { file: upload.file, ...listing, isKept: !isNew || (await keepFile(KEY, upload)) };
    } catch (error) {
      if (mine !== turn) return;
      complain(refusal, { ...error, message: error.message, params: { path: error.params?.file } });
    }
    draw();
  }

  async function forget() {
    await keepFile(KEY, (book = null));
    draw();
  }

  function draw() {
    const about = book ? say(book.isKept ? "bestiary.kept" : "bestiary.not-kept", { file: book.file, count: book.creatures.length }) : say("bestiary.about");
    const label = el("label.pick", chooser, el("span.chip", say(book ? "bestiary.choose-another" : "bestiary.choose")));
    fill(head, el("p.hint", about), label, book && button(".chip", { onclick: forget }, say("bestiary.forget")));
    fill(body, book && browser(book.creatures, moves));
    setTimeout(() => body.querySelector("input")?.focus());
  }

  book ? draw() : open(() => keptFile(KEY));
  return [head, refusal, body];
}

function browser(creatures, moves) {
  const [list, tally] = [el("ul"), el("p.hint", { role: "status" })];
  const search = el("input", { type: "search", name: "search", autocomplete: "off", oninput: draw });

  function draw() {
    const wanted = loosely(search.value);
    const rank = ({ name }) => (loosely(name) === wanted ? 0 : loosely(name).startsWith(wanted) ? 1 : 2);
    const found = creatures.filter(({ name }) => wanted.split(/\s+/).every((word) => loosely(name).includes(word))).sort((one, other) => rank(one) - rank(other));
    fill(list, found.slice(0, MOST_SHOWN).map((creature) => row(creature, moves, found.length === 1)));
    fill(tally, found.length === 0 ? say("bestiary.none") : found.length > MOST_SHOWN && say("bestiary.more", { shown: MOST_SHOWN, found: found.length }));
  }

  draw();
  return [el("label.field", say("bestiary.search"), search), list, tally];
}

function row(creature, moves, isOpen) {
  const figures = ["rating", "health", "defence"].filter((key) => creature[key] !== null).map((key) => el("span", `${say(`bestiary.${key}`)} `, el("b", String(creature[key]))));
  const summary = el("summary", el("strong", creature.name), el("span.figures", figures));
  const details = el("details", { name: "creature", open: isOpen, data: { creature: creature.name } }, summary);
  const unfold = () => details.children.length === 1 && details.append(...(creature.sheet ? [adding(creature, moves), ...features(creature)] : [el("p.refusal", creature.refused)]));
  details.ontoggle = () => {
    if (!details.open) return;
    unfold();
    details.scrollIntoView({ block: "nearest" });
  };
  return el("li", details);
}

function features({ actions, caveats }) {
  const section = (key, some, classes) =>
    some?.length > 0 && el(`section${classes}`, { data: { features: key } }, el("h3", say(`bestiary.${key}`)), some.map(({ name, text }) => el("p", el("b", name), " ", text)));
  return [section("actions", actions, ""), ...CAVEATS.map((kind) => section(kind, caveats[kind], ".notice-box"))].filter(Boolean);
}

function adding({ name, sheet }, moves) {
  const who = el("input", { name: "who", value: name, required: true, maxLength: 190 });
  const count = el("input", { name: "count", type: "number", value: 1, min: 1, max: 500, required: true });
  const hidden = el("select", { name: "hidden" }, Object.entries(HIDINGS).map(([value, means]) => el("option", { value, selected: means === sheet.hidden }, say(`bestiary.hiding.${value}`))));
  const field = (key, control) => el("label.field", say(key), control);
  const form = el("form.adding", field("bestiary.name", who), field("field.count", count), field("bestiary.hiding", hidden), el("button.primary", { name: "add" }, say("bestiary.add")), alertBox());
  onSubmit(form, async () => {
    const called = who.value.trim();
    const copies = numbering(called, count.valueAsNumber, moves.table.board.cast);
    const { player, ...unplayed } = sheet;
    const fields = called === name && !copies ? sheet : unplayed; // As in any `join`, a copy has no player.
    await moves.send({ command: { ...fields, do: "join", who: called, ...copies, hidden: HIDINGS[hidden.value] } });
    closeDialog();
  });
  return form;
}

/** Copies are numbered on from those in the scene. Null for one who is the first of that name. */
function numbering(who, count, cast) {
  const numberOf = ({ name }) => {
    const [, stem, number] = /^(.*?)(?: (\d+))?$/s.exec(name);
    return loosely(stem) === loosely(who) ? Number(number ?? 1) : Number(loosely(name) === loosely(who));
  };
  const highest = Math.max(0, ...cast.map(numberOf));
  return count === 1 && highest === 0 ? null : { count, numbered_from: highest + 1 };
}
