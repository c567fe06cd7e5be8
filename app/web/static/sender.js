// Sending a move so that it happens once, on the table that its sender saw.
import { get, post } from "./api.js";

const MOST_TRIES = 4;
// These mean the same after someone else's step. `void` or `end-turn` would not, so a person decides.
const SAFE_TO_RESEND = ["test", "play", "help", "roll", "damage", "note", "abstain", "open", "join", "deal"];

// crypto.randomUUID is missing on plain http.
const randomHex = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");

export class Sender {
  #scene;
  #receipts;
  #witness;
  #seen;
  #unanswered = null;

  /** Only a player's nonce is a witness: the game master is the host whom it guards against. */
  constructor(scene, receipts, { witness }) {
    this.#scene = scene;
    this.#receipts = receipts;
    this.#witness = witness;
  }

  saw({ step, receipt }) {
    if (!receipt.startsWith(`${this.#scene}/`)) return; // The table has moved on, and the page is about to.
    this.#receipts.keep(receipt);
    if (step >= (this.#seen?.step ?? 0)) this.#seen = { step, receipt };
  }

  /** `move` is `{command}` or `{line}`. */
  async send(move) {
    for (let tries = 1; ; tries++) {
      const seen = this.#seen.step;
      try {
        return await this.#sendOnce(move);
      } catch (error) {
        if (error.code !== "stale") throw error;
        this.saw((await get("table")).table);
        // A host that says `stale` when no step has landed may be fishing for a nonce that suits it.
        const overtaken = this.#seen.step > seen;
        if (!overtaken || tries === MOST_TRIES || !SAFE_TO_RESEND.includes(move.command?.do)) throw error;
      }
    }
  }

  /** A move that got no answer may have landed, so it goes again under the same request id. */
  async #sendOnce(move) {
    const text = JSON.stringify(move);
    const nonce = this.#witness ? randomHex() : null;
    const fresh = { ...move, request: randomHex(), nonce, seen: this.#seen.receipt };
    const body = this.#unanswered?.text === text ? this.#unanswered.body : fresh;
    this.#unanswered = null;
    try {
      const entry = await post("steps", body);
      this.saw(entry);
      if (entry.nonce !== null) this.#receipts.keepNonce(entry.step, body.nonce);
      return entry;
    } catch (error) {
      if (error.code === "unreachable") this.#unanswered = { text, body };
      throw error;
    }
  }
}
