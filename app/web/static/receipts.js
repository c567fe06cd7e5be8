// What this browser keeps about a scene, so that it can tell later if the log was rewritten.
import { load, save, storedKeys } from "viewer/stored.js";
import { say } from "viewer/words.js";
import { post } from "./api.js";

const MOST_KEPT = 100;
export const MOST_SENT = 500;
const PREFIX = "scenelog receipts ";

// Without storage, they last as long as the page.
const unstored = new Map();

const nameOf = (receipt) => receipt.split("/")[0];
export const stepOf = (receipt) => Number(receipt.split("/")[1]);

/** A key that is equal for titles and names that a person would take for the same. */
const folded = (title) => title.normalize("NFKD").replace(/[^\p{L}\p{N}]/gu, "").toLowerCase();

/** Each receipt with whether the log `holds` it, or else the campaign does `elsewhere`. */
async function verdictsOn(receipts) {
  const verdicts = [];
  for (let first = 0; first < receipts.length; first += MOST_SENT) {
    verdicts.push(...(await post("receipts", { receipts: receipts.slice(first, first + MOST_SENT) })).receipts);
  }
  return verdicts;
}

/** Receipts are kept by the scene's identity, which a new link, name or title leaves as it is. */
export class Receipts {
  #key;
  #scene;

  constructor({ scene, identity }) {
    [this.#scene, this.#key] = [scene, PREFIX + identity];
  }

  /**
   * `receipts` in the order of their steps, `nonces` by step, the scene's `title`, and the keys of namesakes
   * that a person has called `unrelated`. Nothing is vouched for up to the step of the `first` receipt.
   */
  get kept() {
    return load("localStorage", this.#key) ?? unstored.get(this.#key) ?? { scene: this.#scene, receipts: [], nonces: {} };
  }

  /** The receipt of a table or a step that was seen, and the nonce that this browser sent for it, if any. */
  keep({ step, receipt, title }, nonce) {
    this.#change([receipt], (kept) => {
      kept.first ??= { step, at: Date.now() };
      kept.title ??= title;
      if (nonce) kept.nonces[step] = nonce;
    });
  }

  /** For a prepared scene, which is written anew when it goes on the table. */
  keepNone() {
    save("localStorage", this.#key, null);
  }

  /** Pasted receipts are compared and never kept, since nothing tells a typing slip from a rewritten log. */
  async compare(pasted) {
    const verdicts = await verdictsOn(pasted);
    const stray = verdicts.find(({ receipt, holds }) => !holds && nameOf(receipt) !== this.#scene);
    if (stray) throw new Error(say("receipts.stray", stray));
    return verdicts;
  }

  /** Take the log as it now stands. What was seen of the other one vouches for nothing in it. */
  forget(disputed) {
    this.#drop(disputed);
    this.#change([], (kept) => (kept.first = kept.receipts.length ? { step: stepOf(kept.receipts.at(-1)) } : undefined));
  }

  /** These namesakes are other scenes after all. Their own receipts stay. */
  callUnrelated(namesakes) {
    this.#change([], (kept) => (kept.unrelated = [...(kept.unrelated ?? []), ...namesakes.map(({ key }) => key)]));
  }

  /**
   * Compare them with the log. A receipt that holds pins every step before it, so older ones that hold can go.
   * None that is `disputed` ever does. `vanished` are the scenes of this name or title that the campaign has lost.
   */
  async check() {
    const vanished = await this.#vanishedNamesakes();
    const verdicts = await verdictsOn(this.kept.receipts);
    const those = (wanted) => verdicts.filter(({ holds }) => holds === wanted).map(({ receipt }) => receipt);
    this.#drop(those(true).slice(0, -MOST_KEPT));
    return { disputed: those(false), vanished };
  }

  /** Each as its `key` and its latest `receipt`. */
  async #vanishedNamesakes() {
    const namesakes = this.#namesakes();
    const verdicts = await verdictsOn(namesakes.map(({ receipts }) => receipts.at(-1)));
    const judged = namesakes.map((one, place) => ({ ...one, ...verdicts[place] }));
    for (const one of judged.filter(({ holds }) => holds)) this.#takeOver(one);
    return judged.filter(({ holds, elsewhere }) => !holds && !elsewhere);
  }

  #namesakes() {
    const { title = this.#scene, unrelated = [] } = this.kept;
    const isAlike = (other, name) => name === this.#scene || folded(other.title ?? name) === folded(title);
    return storedKeys("localStorage")
      .filter((key) => key.startsWith("scenelog ") && key !== this.#key && !unrelated.includes(key))
      .map((key) => ({ key, ...load("localStorage", key) }))
      .filter((other) => other.receipts?.length > 0 && !other.unrelated?.includes(this.#key) && isAlike(other, nameOf(other.receipts.at(-1))));
  }

  /** scenelog 1.0 kept receipts by link and name. Those that the log holds are this scene's after all. */
  #takeOver({ key, receipts, nonces }) {
    const step = stepOf(receipts[0]);
    this.#change(receipts, (kept) => {
      kept.nonces = { ...nonces, ...kept.nonces };
      if (!(kept.first?.step <= step)) kept.first = { step };
    });
    save("localStorage", key, null);
  }

  #drop(receipts) {
    this.#change([], (kept) => (kept.receipts = kept.receipts.filter((receipt) => !receipts.includes(receipt))));
  }

  /** Read afresh each time, since another tab may have written. */
  #change(added, edit) {
    const { kept } = this;
    kept.receipts = [...new Set([...kept.receipts, ...added])].sort((one, other) => stepOf(one) - stepOf(other));
    edit(kept);
    unstored.set(this.#key, kept);
    save("localStorage", this.#key, kept);
  }
}
