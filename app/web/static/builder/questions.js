// The plain questions that make an ability, a condition or a list of consequences. The outline supplies every other field.
import { button, el } from "viewer/dom.js";
import { called, say, sentence } from "viewer/words.js";
import { addButton, cards, Group, options, question } from "./controls.js";

const OF_A_REACTION = ["moment", "on", "targeted", "auto", "melee"];
const ROLLS = ["test", "save", "parts"];

const fields = (...parts) => el("div.fields", parts);
const answers = (about, ...values) => values.filter(Boolean).map((value) => [value, say(`builder.${about}.${value}`)]);

export function ability(group) {
  const { editor, value } = group;
  const isReaction = group.has("moment") || group.has("on");
  const roll = ROLLS.find((name) => group.has(name)) ?? "none";
  group.unlessSet(...ROLLS, ...(roll === "parts" ? ["then", "targets"] : []), ...(isReaction ? ["targets", "bonus_action"] : []));
  const then = () => editor.listOf("consequence", value.then ?? [], "then", { after: roll, keep: (list) => group.set("then", list) });
  const attribute = editor.namesOf("attribute", true).find((name) => /^\p{L}+$/u.test(name));
  const asksThen = roll !== "parts" || group.has("then");
  group.took("then");
  return [
    timing(group),
    question("cost", "cost", fields(group.fields("cost", "bonus_action", "uses"))),
    !isReaction && roll !== "parts" && group.specs.targets && reach(group),
    deciding(group, roll, isReaction),
    asksThen && question("then", "then", then(), attribute && el("p.hint", say("builder.amounts", { attribute }))),
    fields(group.filled(), group.more()),
  ];
}

function timing(group) {
  const { editor, value } = group;
  const picked = value.moment ?? (group.has("on") ? "on" : "turn");
  const pick = (now) => {
    const auto = now === "hit" || group.earlier("auto") !== "to-miss" ? group.earlier("auto") : undefined;
    const keys = {
      turn: { targets: group.earlier("targets"), bonus_action: group.earlier("bonus_action") },
      on: { on: group.earlier("on") ?? [""], targeted: group.earlier("targeted"), auto },
      hit: { moment: now, auto, melee: group.earlier("melee") },
    };
    group.switchTo([...OF_A_REACTION, "targets", "bonus_action"], keys[now] ?? { moment: now, auto });
    editor.rearranged();
  };
  group.took("moment");
  group.unlessSet(...OF_A_REACTION.filter((name) => !{ on: ["on", "targeted"], hit: ["melee"] }[picked]?.includes(name) && (name !== "auto" || picked === "turn")));
  const all = answers("timing", group.specs.targets && "turn", ...group.specs.moment.choices, "on");
  return question("timing", "moment", options("moment", picked, all, pick), picked === "on" && fields(group.field("on", { isOpenEnded: true }), group.field("targeted")));
}

function reach(group) {
  const { targets = 1 } = group.value;
  const picked = targets === 0 ? "self" : targets === 1 ? "one" : "several";
  const pick = (now) => {
    group.set("targets", { self: 0, several: 3 }[now]);
    const { test } = group.value;
    if (test && now !== "self") delete test.nd;
    else if (test && group.editor.outline.nd) test.nd ??= group.editor.outline.nd;
    group.editor.rearranged();
  };
  const most = picked === "several" && fields(group.field("targets"));
  group.took("targets");
  return question("reach", "targets", options("reach", picked, answers("reach", "one", "several", "self"), pick), most);
}

function deciding(group, roll, isReaction) {
  const { editor, value } = group;
  const pick = (now) => {
    const fresh = { parts: () => [""], test: () => ({ ...editor.fresh("test"), ...(value.targets === 0 && editor.outline.nd && { nd: editor.outline.nd }) }), save: () => editor.fresh("save") };
    const beside = now === "parts" ? {} : { then: group.earlier("then"), targets: isReaction ? undefined : roll === "parts" ? group.earlier("targets") : value.targets };
    group.switchTo([...ROLLS, "then", "targets"], { ...beside, ...(now !== "none" && { [now]: group.earlier(now) ?? fresh[now]() }) });
    editor.rearranged();
  };
  const all = answers("roll", "none", ...ROLLS.filter((name) => group.specs[name]));
  if (value.targets === 0) all[1][1] = say("builder.roll.own-test");
  let terms = roll === "parts" && group.field("parts");
  if (roll === "test" || roll === "save") {
    const check = group.inner(roll);
    if (roll === "test") check.unlessSet(...(value.targets === 0 ? [] : ["nd"]), ...(value.moment === "hit" ? [] : ["against"]));
    terms = editor.fieldsOf(check);
  }
  return question("roll", ["test", "save"].includes(roll) ? roll : "roll", options("roll", roll, all, pick), fields(terms));
}

/** A test or a save. */
export const check = (group) => [group.fields("attribute", "nd", ...(group.model === "test" ? ["skill"] : [])), group.filled(), group.more()];

export function condition(group) {
  const ask = (key, ...names) => {
    const controls = group.fields(...names).filter(Boolean);
    return controls.length > 0 && question(key, key, fields(controls));
  };
  const ticks = group.editor.listOf("consequence", group.value.each_turn ?? [], "each_turn", { onBearer: true, keep: (list) => group.set("each_turn", list) });
  group.took("each_turn");
  return [
    question("rolls", "modifier", fields(group.fields("modifier", "attribute"), el("div.flags.wide", group.fields("advantage", "disadvantage")), group.field("rolls"))),
    ask("attacks", "defence", "attackers"),
    question("each-turn", "each_turn", ticks),
    ask("ending", "rounds", "until", "ends_on"),
    fields(group.filled(), group.more()),
  ];
}

/**
 * A list of consequences. They come `after` a `test`, a `save`, a `price`'s own roll, or no roll.
 * `keep` is given the list when it gains an entry, and undefined once it has none.
 */
export function consequences(editor, list, path, { after = "none", onBearer = false, keep }) {
  const add = (kind) => {
    const needs = after === "price" ? { when: editor.failures() } : {};
    list.push({ ...needs, [kind]: firstValue(editor, kind) });
    editor.unfolded.delete(path);
    keep(list);
    editor.rearranged(`${path ? `${path}.` : ""}${list.length}.${kind}`);
  };
  const isOpen = editor.unfolded.get(path) ?? false;
  const toggle = () => (editor.unfolded.set(path, !isOpen), editor.redraw());
  const kinds = Object.keys(editor.outline.kinds).filter((kind) => kind !== "cancel" || (editor.value.moment === "hit" && !onBearer));
  const offer = (kind) => button(".chip", { name: `${path} add ${kind}`, onclick: () => add(kind) }, say(`builder.kind.${kind}`));
  return [
    cards(editor, list, path, (item, here, tools) => consequence(editor, item, here, tools, { after, onBearer }), () => keep(undefined)),
    Object.assign(addButton(path, "", toggle, say("builder.add-consequence")), { ariaExpanded: String(isOpen) }),
    isOpen && el("div.chips.kinds", kinds.map(offer)),
  ];
}

function firstValue(editor, kind) {
  const { shape, model } = editor.outline.models.consequence[kind];
  if (shape === "formula") return kind === "change" ? -1 : "1d6";
  return shape === "flag" ? true : model ? editor.fresh(model) : "";
}

function consequence(editor, value, path, tools, { after, onBearer }) {
  const { kinds, models, conditions, outcomes, endings } = editor.outline;
  const kind = Object.keys(kinds).find((name) => value[name] !== undefined && value[name] !== false) ?? Object.keys(kinds)[0];
  const ofOthers = Object.entries(kinds).flatMap(([other, further]) => [other, ...further]).filter((name) => name !== kind && !kinds[kind].includes(name));
  const only = Object.keys(models.consequence).filter((name) => !ofOthers.includes(name) || value[name] !== undefined);
  const group = new Group(editor, value, "consequence", path, { only, inherited: (Object.hasOwn(conditions, value.condition) && conditions[value.condition]) || {} });
  const hasRoll = ["test", "save", "price"].includes(after);
  group.unlessSet(...(hasRoll ? [] : ["when", "half"]), ...(onBearer || after === "price" ? ["to"] : []));
  const when = () => group.field("when", {
    choices: [...Object.keys(after === "price" ? endings : hasRoll ? outcomes : {}), "always"],
    wordFor: (word) => (word === "always" ? say("word.always") : called("outcome", word)),
    hint: ["test", "save"].includes(after) && say(`builder.usually.${after}`),
  });
  const parts = [after === "price" && when()];
  if (kind === "save") {
    const save = group.inner("save");
    const then = editor.listOf("consequence", value.then ?? [], group.pathOf("then"), { after: "save", onBearer, keep: (list) => group.set("then", list) });
    group.took("then");
    parts.push(el("div.fields.wide", { data: { path: save.path } }, save.fields("attribute", "nd"), save.filled(), save.more(say("builder.more-of-save"))));
    parts.push(el("fieldset.field.wide", { data: { path: group.pathOf("then") } }, el("legend", say("builder.after-save")), then));
  } else if (models.consequence[kind].shape === "flag") group.took(kind);
  else parts.push(group.field(kind, { needed: true }));
  if (kind === "condition") {
    const long = ["each_turn", "ends_on"];
    const short = kinds[kind].filter((name) => group.has(name) && !long.includes(name));
    parts.push(group.fields("rounds", ...short), group.field("each_turn", { onBearer: true }), group.field("ends_on"));
  } else parts.push(group.fields(...kinds[kind]));
  const isSet = group.has("when");
  const whenControl = when();
  parts.push(isSet && whenControl, group.filled());
  const more = group.more(say("builder.more"), !isSet && whenControl);
  return [el("header", el("h3", sentence(say(`builder.kind.${kind}`))), tools), fields(parts, more)];
}
