// What this browser keeps about a scene, so that it can tell later if the log was rewritten.

const MOST_KEPT = 500;

export class Receipts {
  #key;
  #kept = { receipts: [], nonces: {} };

  constructor(scene) {
    this.#key = `scenelog ${location.pathname} ${scene}`;
    this.#change(() => {});
  }

  get all() {
    return this.#kept.receipts;
  }

  /** The nonce that this browser sent for a step, if it sent one. */
  nonce(step) {
    return this.#kept.nonces[step];
  }

  /** A receipt pins every step before it, so the oldest can go when there are too many. */
  keep(receipt) {
    this.#change((kept) => (kept.receipts = [...new Set([...kept.receipts, receipt])].slice(-MOST_KEPT)));
  }

  keepNonce(step, nonce) {
    this.#change((kept) => (kept.nonces[step] = nonce));
  }

  /** Read again first, since another tab may have written. Without storage, they last as long as the page. */
  #change(edit) {
    try {
      this.#kept = JSON.parse(localStorage.getItem(this.#key)) ?? this.#kept;
    } catch {}
    edit(this.#kept);
    try {
      localStorage.setItem(this.#key, JSON.stringify(this.#kept));
    } catch {}
  }
}
