// Sending a move so that it lands once, on the table that its sender saw, and saying what is known of it.
import { byId, fill } from "viewer/dom.js";
import { say } from "viewer/words.js";
import { deliver, randomHex } from "./api.js";
import { Receipts } from "./receipts.js";
import { load, save } from "./stored.js";

const MOST_TRIES = 4;
const SLOW_MS = 1500;
const FADE_MS = 20_000;
// These mean the same after someone else's step. `void` or `end-turn` would not, so a person decides.
const SAFE_TO_RESEND = ["test", "play", "help", "roll", "damage", "note", "abstain", "open", "join", "deal"];
const OUTBOX = `scenelog outbox ${location.pathname}`;

let fading;

function tell(fate, words = "") {
  clearTimeout(fading);
  fill(byId("outbox"), words).dataset.fate = fate;
  if (fate === "landed") fading = setTimeout(() => tell("none"), FADE_MS);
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

  /** `move` is `{command}` or `{line}`, perhaps with the receipt that was `seen`. */
  async send(move) {
    if (this.#awaited) throw new Error(say("sent.unanswered"));
    for (let tries = 1; ; tries++) {
      const { scene, scene_id: identity, prepared, player, last, receipt } = this.#table;
      // Only a player's nonce is a witness: the game master is the host whom it guards against.
      const body = { seen: receipt, ...move, request: randomHex(), nonce: player === null ? null : randomHex() };
      try {
        return await this.#deliver({ scene, identity, prepared, body }, false);
      } catch (error) {
        if (error.code !== "stale") throw error;
        await this.#refresh();
        // A host that says `stale` when no step has landed may be fishing for a nonce that suits it.
        const overtaken = this.#table.last > last;
        if (!overtaken || tries === MOST_TRIES || !SAFE_TO_RESEND.includes(move.command?.do)) throw error;
      }
    }
  }

  /** Find out what became of a move that this tab had sent when it was loaded again. */
  async resume() {
    const letter = load("sessionStorage", OUTBOX);
    if (letter) await this.#deliver(letter, true).catch(({ message }) => tell("refused", say("sent.refused", { message })));
  }

  /** With `seen` in it, a copy that the network holds back cannot land on a later table. */
  async #deliver({ scene, identity, prepared, body }, unanswered) {
    const heard = new Promise((hear) => (this.#awaited = { request: body.request, hear }));
    const slow = setTimeout(() => unanswered || tell("sending", say("sent.sending")), SLOW_MS);
    const doubt = () => {
      unanswered = true;
      tell("unknown", say("sent.unknown"));
    };
    save("sessionStorage", OUTBOX, { scene, identity, prepared, body });
    unanswered ? doubt() : tell("none");
    try {
      const entry = await deliver("steps", body, { query: { scene }, doubt, unanswered, heard });
      if (!prepared) new Receipts({ scene, identity }).keep(entry, entry.nonce && body.nonce);
      unanswered ? tell("landed", say("sent.landed", entry)) : tell("none");
      setTimeout(() => this.#table?.last < entry.step && this.#refresh(), SLOW_MS);
      return entry;
    } catch (error) {
      tell("none");
      throw error;
    } finally {
      clearTimeout(slow);
      save("sessionStorage", OUTBOX, null);
      this.#awaited = null;
    }
  }
}
