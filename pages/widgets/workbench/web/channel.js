// The exchange with the server. Each message says all that the browser wants, and carries its outbox.

import { Concepts } from "./concepts.js";
import { Conflicts } from "./conflicts.js";
import { afterPaint } from "./dom.js";
import { Outbox, isSame } from "./outbox.js";

const REST_MS = 350;
export const OPENING_POLL_MS = 700;

export class Channel {
  concepts = new Concepts();
  history = [];
  // The last message sent, the last one answered, and the last that changed the view.
  sent = 0;
  answered = 0;
  viewChanged = 0;
  quietUntil = 0;
  cursor = null;
  message = null;
  // Set where the cursor goes somewhere that keys pressed earlier weren't meant for.
  dropsHeldKeys = false;

  constructor(data, changed) {
    this.data = data;
    this.changed = changed;
    const storage = `${data.workspace}-${data.owner}`;
    this.outbox = new Outbox(data);
    this.conflicts = new Conflicts(this, storage);
  }

  get waiting() {
    return this.answered < this.sent;
  }

  // While another page may be opening, only what the curator does is worth a message.
  get isQuiet() {
    return Date.now() < this.quietUntil || !location.pathname.endsWith(`/${this.data.mode}`);
  }

  // One message at a time: a second would interrupt the first one's run, and lose its answer.
  send() {
    this.owesMessage = true;
    // Streamlit takes a while to send, and the message should have the cursor's new place.
    afterPaint(() => {
      if (this.waiting || !this.owesMessage) return;
      this.waitingSince = Date.now();
      this.sendNow();
    });
  }

  sendNow() {
    this.owesMessage = false;
    this.sentAt = Date.now();
    this.transmit({
      nonce: { client: this.outbox.client, seq: ++this.sent },
      operations: this.outbox.pending,
      view: this.view,
      search: this.searching,
      ...this.wishes(),
    });
  }

  receive(data) {
    const seq = data.nonce?.client === this.outbox.client ? data.nonce.seq : 0;
    if (seq < this.answered) return this.send();
    if (seq > this.answered) this.waitingSince = Date.now();
    this.answered = seq;
    this.concepts.learn(data.concepts, data.notes);
    // An answer about a view that the curator has left says nothing about the open one.
    const isCurrent = seq >= this.viewChanged;
    const before = this.data;
    this.data = isCurrent ? data : { ...this.data, receipt: data.receipt };
    for (const refusal of this.outbox.settle(data.receipt)) {
      this.history = this.history.filter((each) => !isSame(each, refusal));
      if (refusal.conflict) this.conflicts.add(refusal.operation, refusal.conflict);
      else this.message = { tone: "error", text: `Not saved: ${refusal.reason}` };
    }
    if (isCurrent) {
      if (data.problem) this.message = { tone: "error", text: data.problem };
      this.show(data, before);
    } else {
      this.salvage?.(data);
    }
    this.search.arrived();
    if (this.owesMessage) this.send();
    this.changed();
  }

  // For an operation that the server keeps failing on, and that holds up those after it.
  discard(operation) {
    this.outbox.discard(operation);
    this.history = this.history.filter((each) => !isSame(each, operation));
    this.send();
    this.changed();
  }

  // A notice about the last step says nothing about another place.
  dropNotice() {
    if (this.message?.tone === "info") this.message = null;
  }

  watch(change) {
    this.view = { ...this.view, ...change };
    this.viewChanged = this.sent + 1;
    this.send();
  }

  list(change) {
    this.watch(change);
    this.changed();
  }

  // Suggestions take the server a moment, so they are asked for only where the cursor rests.
  rest(wanted, after = REST_MS) {
    clearTimeout(this.resting);
    this.isResting = false;
    this.resting = setTimeout(() => {
      if (this.isQuiet || this.waiting) return this.rest(wanted);
      this.isResting = true;
      if (wanted()) this.send();
    }, after);
  }
}
