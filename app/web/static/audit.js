// The audit: first what this browser can vouch for, and then what the log says of itself.
import { drawSections, showDialog } from "viewer/dialog.js";
import { alertBox, button, byId, el } from "viewer/dom.js";
import { moment, say } from "viewer/words.js";
import { post } from "./api.js";
import { copyable } from "./copyable.js";
import { MOST_SENT, stepOf } from "./receipts.js";
import { onSubmit } from "./submitting.js";

const PATIENCE_MS = 120_000;
const MOST_DISPUTES_SENT = 3;

/** Null if the log cannot be asked. The page warns for as long as a receipt is disputed. */
export async function checkReceipts(receipts) {
  const found = await receipts.check().catch(() => null);
  if (found) byId("disputed").hidden = found.disputed.length + found.vanished.length === 0;
  return found;
}

/** `pasted` are the verdicts on receipts that were just pasted in. A `prepared` scene has no receipts. */
export const showAudit = (receipts, options) => showDialog(say("audit"), () => audit(receipts, options));

async function audit(receipts, { prepared, pasted = [] }) {
  const again = (pasted) => showAudit(receipts, { prepared, pasted });
  const found = prepared ? null : await checkReceipts(receipts);
  const { disputed = [], vanished = [] } = found ?? {};
  const { receipts: all, first } = receipts.kept;
  const accused = disputed.length + vanished.length > 0;
  const doubted = accused || pasted.some(({ holds }) => !holds);
  // A receipt that this very log gave out proves nothing about the steps before it.
  const vouches = Boolean(found && first) && !doubted && stepOf(all.at(-1)) > first.step;
  const sawAll = vouches && first.step === 0;
  const sent = sawAll ? all.slice(-MOST_SENT) : disputed.slice(0, MOST_DISPUTES_SENT);
  const { sections } = await post("audit", { receipts: sent }, { patience: PATIENCE_MS });
  const comparison = el(
    "section",
    { data: { comparison: doubted ? "disputed" : vouches ? "made" : "none" } },
    el("h3", say("receipts.yours")),
    disputed.length > 0 && accusation("receipts.rewritten", disputed.at(-1), "forget", () => receipts.forget(disputed), again),
    vanished.length > 0 && accusation("receipts.vanished", vanished.at(-1).receipt, "unrelated", () => receipts.callUnrelated(vanished), again),
    prepared ? el("p.notice", say("receipts.prepared")) : !doubted && reach(first, vouches),
    pastedVerdict(pasted),
    !prepared && pasteForm(receipts, pasted, again),
    all.length > 0 && !accused && copyable(say("receipts.latest"), all.at(-1)),
    el("p.faint", say("receipts.offline")),
  );
  return [comparison, drawSections(sawAll ? sections : sections.map(unticked))];
}

/** From which step this browser vouches for the log. */
function reach(first, vouches) {
  if (!first) return el("p.notice", say("receipts.none"));
  const from = { step: first.step + 1 };
  return [
    vouches ? el("p.good", say("receipts.vouched", from)) : el("p.notice", say("receipts.none")),
    vouches ? first.step > 0 && el("p.notice", say("receipts.earlier")) : el("p", say("receipts.only-from", from), " ", say("receipts.earlier")),
    first.at && el("p.faint", say("receipts.since", { step: first.step, date: moment(first.at) })),
  ];
}

/** A log that was rewritten with care passes its own checks, so they earn a tick only from one who saw it all. */
function unticked(section) {
  const plain = ([text, tone]) => (tone === "good" ? [text.replace(/^✓\s*/, ""), "plain"] : [text, tone]);
  return { ...section, lines: section.lines.map((spans) => spans.map(plain)) };
}

/** What is wrong, the receipt that shows it, and a button by which a person can let it `rest`. */
function accusation(key, receipt, name, rest, showAgain) {
  const onclick = () => {
    if (!confirm(say(`receipts.${name}-sure`))) return;
    rest();
    showAgain();
  };
  return [el("p.bad", say(key)), copyable(say("receipts.disagrees"), receipt), el("p", button(".quiet", { name, onclick }, say(`receipts.${name}`)))];
}

function pastedVerdict(pasted) {
  const failed = pasted.find(({ holds }) => !holds);
  if (failed) return el("p.bad", { role: "status" }, say("receipts.pasted-fails", failed));
  const step = pasted.reduce((latest, { receipt }) => Math.max(latest, stepOf(receipt)), 0);
  return pasted.length > 0 && el("p", { role: "status" }, say("receipts.pasted-holds", { step }));
}

/** Receipts that failed stay in the box, where a slip can be put right. */
function pasteForm(receipts, pasted, show) {
  const value = pasted.filter(({ holds }) => !holds).map(({ receipt }) => receipt).join(" ");
  const box = el("input", { name: "receipts", value, required: true, autocomplete: "off", spellcheck: false });
  const form = el("form.beside", el("label.field", say("receipts.paste"), box), el("button", say("receipts.compare")), alertBox());
  onSubmit(form, async () => show(await receipts.compare(box.value.split(/[\s,;]+/).filter(Boolean))));
  return form;
}
