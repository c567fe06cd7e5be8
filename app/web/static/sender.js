// Sending a move so that it lands once, only if what it was made for is unchanged, and saying what became of it.
import { button, byId, el, fill } from "viewer/dom.js";
import { load, save, storedKeys } from "viewer/stored.js";
import { say } from "viewer/words.js";
import { Refusal, deliver, randomHex } from "./api.js";
import { Receipts, stepOf } from "./receipts.js";

const MOST_TRIES = 4;
const SLOW_MS = 1500;
const FADE_MS = 20_000;
// Moves under way, and the news of one that failed, are kept by seat. They outlast a reload and a closed tab.
const OUTBOX = `scenelog outbox ${location.pathname} `;
const FAILURE = `scenelog failure ${location.pathname}`;

let fading;

function tell(fate, ...words) {
  clearTimeout(fading);
  fill(byId("outbox"), words).dataset.fate = fate;
  if (fate === "landed") fading = setTimeout(() => tell("none"), FADE_MS);
}

/** The words stay until a person has seen them, and closed them or moved again. Null takes them away. */
function tellFailure(words) {
  save("localStorage", FAILURE, words);
  if (words === null) return tell("none");
  tell("refused", el("span", words), button(".quiet", { onclick: () => tellFailure(null) }, say("sent.noted")));
}

export class Sender {
  #refresh;
  #table;
  #awaited = null;

  /** `refresh` fetches the table and shows it, for when the stream is behind. */
  constructor(refresh) {
    this.#refresh = refresh;
  }

  /** The stream can tell of a move whose answer was lost. */
  saw(entries, table) {
    this.#table = table;
    const mine = entries.find(({ request }) => request === this.#awaited?.request);
    if (mine) this.#awaited.hear(mine);
  }

  /** `move` is `{command}` or `{line}`. With the receipt that was `seen`, it lands on that very table or not at all. */
  async send(move) {
    if (this.#awaited) throw new Error(say("sent.unanswered"));
    const { scene, scene_id: identity, prepared, on_table, player, receipt } = this.#table;
    // Only a player's nonce is a witness: the game master is the host whom it guards against.
    const body = { seen: receipt, on_table, ...move, request: randomHex(), nonce: player === null ? null : randomHex() };
    tellFailure(null);
    return this.#settle({ scene, identity, prepared, exact: "seen" in move, body }, false);
  }

  /** Find out what became of the moves that were under way when this seat's page was last left. */
  async resume() {
    const failure = load("localStorage", FAILURE);
    if (failure) tellFailure(failure);
    for (const key of storedKeys("localStorage").filter((one) => one.startsWith(OUTBOX))) {
      const letter = load("localStorage", key);
      if (letter) await this.#settle(letter, true).catch(() => {}); // The banner has told of it.
    }
  }

  /** See a move through. By the time that a `late` answer comes, the form that sent it may be gone. */
  async #settle(letter, late) {
    const { request } = letter.body;
    const heard = new Promise((hear) => (this.#awaited = { request, hear }));
    const options = { query: { scene: letter.scene }, heard, unanswered: late, doubt: () => wait("unknown") };
    function wait(fate) {
      clearTimeout(slow);
      late = true;
      tell(fate, say(`sent.${fate}`));
    }
    const slow = setTimeout(() => wait("sending"), SLOW_MS);
    if (late) wait("unknown");
    try {
      const entry = await this.#deliver(letter, options);
      late ? tell("landed", say("sent.landed", entry)) : tell("none");
      setTimeout(() => this.#table?.last < entry.step && this.#refresh(), SLOW_MS);
      return entry;
    } catch (cause) {
      const overtaken = cause.code === "stale" && !letter.exact;
      const error = overtaken ? new Refusal({ code: cause.code, message: say("sent.overtaken") }) : cause;
      const unsure = cause.code === "server-fault";
      error.inBanner = late || overtaken || unsure;
      if (error.inBanner) tellFailure(say(unsure ? "sent.unsure" : "sent.refused", error));
      if (cause.code === "stale") this.#refresh();
      throw error;
    } finally {
      clearTimeout(slow);
      save("localStorage", OUTBOX + request, null);
      this.#awaited = null;
    }
  }

  /** Every try has the same `request`, so at most one lands, and a `seen` that ties it to one table. */
  async #deliver(letter, options) {
    const receipts = letter.prepared ? null : new Receipts(letter);
    for (let { body } = letter, tries = 1; ; tries++) {
      save("localStorage", OUTBOX + body.request, { ...letter, body });
      try {
        const entry = await deliver("steps", body, options);
        // Another tab may have seen the same move through, with a nonce of its own.
        const theirs = entry.nonce !== body.nonce && receipts?.kept.nonces[entry.step];
        receipts?.keep(entry, entry.nonce && (theirs || body.nonce));
        return entry;
      } catch (error) {
        const seen = error.code === "stale" && !letter.exact && tries < MOST_TRIES && error.params.unchanged_at;
        // A host that says `stale` may be fishing for a nonce that suits it, so it is held to a later step's receipt.
        if (!seen || stepOf(seen) <= stepOf(body.seen)) throw error;
        receipts?.keep({ step: stepOf(seen), receipt: seen });
        body = { ...body, seen, nonce: body.nonce && randomHex() };
      }
    }
  }
}
