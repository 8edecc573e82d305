// Each message carries all the verdicts that the server hasn't acknowledged, since Streamlit keeps only the newest.

/**
 * @typedef {{client: string, seq: number}} Numbered
 * @typedef {{verdict: string, curator: string, action: number}} Verdict
 * @typedef {Numbered & {kind: "judge", position: number, mention: number, verdict: string, seen: number}} Judge
 * @typedef {Numbered & {kind: "undo", position: number, of: Numbered}} Undo
 * @typedef {{id: string, name: string, synonyms: string[], definition: string}} Concept
 * @typedef {{position: number, mention: number, document: string, title: string, pieces: string[], text: string,
 *   type: string, concepts: Concept[], parts: [string, string][]}} Item
 * @typedef {{seen: number, curator: string, summary: string}} Conflict
 * @typedef {{acknowledged: Record<string, number>, failure: string | null,
 *   refused: (Numbered & {reason: string, conflict: Conflict | null})[]}} Receipt
 * @typedef {{place: string, owner: string, nonce: Numbered | null, receipt: Receipt,
 *   verdicts: (Verdict | null)[], items: Item[]}} Reply
 */

const RESEND_MS = 2000;

/**
 * @param {Numbered} first
 * @param {Numbered} second
 */
export function isSame(first, second) {
  return first.client === second.client && first.seq === second.seq;
}

/** Sends operations until they are acknowledged, and keeps them across a reload of the tab. */
export class Exchange {
  client = `check-${crypto.getRandomValues(new BigUint64Array(1))[0].toString(36)}`;
  seq = 0;
  sent = 0;
  answered = 0;
  sentAt = 0;
  waitingSince = 0;
  isOwed = false;
  /** @type {(message: object) => void} */
  transmit = () => {};

  /**
   * @param {Reply} reply
   * @param {() => number[]} wanted
   */
  constructor(reply, wanted) {
    this.place = reply.place;
    this.storage = `curalink-check-${reply.place}-${reply.owner}`;
    this.wanted = wanted;
    /** @type {(Judge | Undo)[]} */
    this.pending = JSON.parse(sessionStorage.getItem(this.storage) ?? "[]");
  }

  get isWaiting() {
    return this.answered < this.sent;
  }

  next() {
    return { client: this.client, seq: ++this.seq };
  }

  /** @param {Judge | Undo} operation */
  add(operation) {
    this.keep([...this.pending, operation]);
    this.isOwed = true;
  }

  /** @param {(Judge | Undo)[]} pending */
  keep(pending) {
    this.pending = pending;
    sessionStorage.setItem(this.storage, JSON.stringify(pending));
  }

  /** One message at a time: a second would interrupt the first one's run. */
  sendIfDue() {
    const isLate = Date.now() - this.sentAt > RESEND_MS;
    const want = this.wanted();
    if (this.isWaiting ? !isLate : !(this.isOwed || want.length || (this.pending.length && isLate))) return;
    if (!this.isWaiting) this.waitingSince = Date.now();
    this.isOwed = false;
    this.sentAt = Date.now();
    const nonce = { client: this.client, seq: ++this.sent };
    this.transmit(structuredClone({ place: this.place, operations: this.pending, want, nonce }));
  }

  /**
   * Drops what was dealt with, and returns the refusals, each with its operation.
   * @param {Reply} reply
   */
  settle({ nonce, receipt }) {
    if (nonce?.client === this.client) this.answered = Math.max(this.answered, nonce.seq);
    const refused = this.pending.flatMap((operation) =>
      receipt.refused.filter((refusal) => isSame(refusal, operation)).map((refusal) => ({ operation, refusal })),
    );
    this.keep(this.pending.filter(({ client, seq }) => seq > (receipt.acknowledged[client] ?? 0)));
    // The server reads the last message again at each run of the page, and must not try these again.
    if (refused.length) this.isOwed = true;
    return refused;
  }
}
