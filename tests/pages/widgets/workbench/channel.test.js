// The channel, with the shell whose clock makes it send again.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Channel } from "../../../../pages/widgets/workbench/web/channel.js";
import { Shell } from "../../../../pages/widgets/workbench/web/shell.js";
import { fillStorage, openTab } from "./browser.js";
import { decision, receiptUpTo, refusalOf, reply } from "./messages.js";

/** @import { AnyRequest, DocumentReply, MentionConflict } from "#protocol" */

const FRAME_MS = 20;
const SCRIPT_IS_RUNNING = "[data-test-script-state=running]";

/** A session that only records the replies that it is given to show. */
class RecordingSession extends Channel {
  /** @type {DocumentReply[]} */
  shown = [];
  /** @type {DocumentReply[]} */
  salvaged = [];
  search = { arrived() {} };
  wishes = () => ({ have: ["token"] });
  /** @param {DocumentReply} data */
  show = (data) => this.shown.push(data);
  /** @param {DocumentReply} data */
  salvage = (data) => this.salvaged.push(data);
}

/** A page load, with the first reply. */
class Screen extends Shell {
  session = new RecordingSession(reply(), () => {});
  element = document.createElement("div");
  /** @type {AnyRequest[]} */
  requests = [];
  renderToolbar = () => {};
  place = () => ({});

  constructor() {
    super();
    this.deliver(reply());
  }

  /** @param {DocumentReply} data */
  deliver(data) {
    this.receive(data, (/** @type {AnyRequest} */ request) => this.requests.push(structuredClone(request)));
  }

  /**
   * Replies to a request, by default the last.
   * @param {Partial<DocumentReply>} fields
   */
  answer(fields = {}, request = this.requests.at(-1)) {
    this.deliver(reply({ nonce: request?.nonce, ...fields }));
  }

  /** @param {number} mention */
  decide(mention) {
    const operation = this.session.outbox.add({ ...decision(mention), about: { text: "fits", document: "S01" } });
    this.session.history.push(operation);
    this.session.send();
    return operation;
  }

  /** The operations of each request so far. */
  get sent() {
    return this.requests.map((request) => request.operations);
  }
}

test("what happens within one frame leaves in one request, after the frame", (t) => {
  const { clock } = openTab(t);
  const screen = new Screen();
  const operations = [screen.decide(7), screen.decide(8)];
  screen.session.watch({ document: "S02" });
  assert.equal(screen.requests.length, 0);
  clock.tick(FRAME_MS);
  const nonce = { client: screen.session.outbox.client, seq: 1 };
  /** @type {AnyRequest} */
  const expected = { nonce, operations, view: { document: "S02" }, search: undefined, have: ["token"] };
  assert.deepEqual(screen.requests, [expected]);
});

test("a hidden tab, which draws no frames, still sends", (t) => {
  const { clock, document } = openTab(t);
  const screen = new Screen();
  document.hidden = true;
  const operation = screen.decide(7);
  clock.tick(1);
  assert.deepEqual(screen.sent, [[operation]]);
});

test("a request waits for the last one's reply, and carries all that isn't acknowledged", (t) => {
  const { clock } = openTab(t);
  const screen = new Screen();
  const first = screen.decide(7);
  clock.tick(FRAME_MS);
  const later = [screen.decide(8), screen.decide(9)];
  clock.tick(FRAME_MS);
  assert.deepEqual([screen.sent, screen.session.waiting], [[[first]], true]);
  screen.answer({ receipt: receiptUpTo(first) });
  clock.tick(FRAME_MS);
  assert.deepEqual(screen.sent, [[first], later]);
  screen.answer({ receipt: receiptUpTo(later[1]) });
  clock.tick(5000);
  assert.deepEqual([screen.sent.length, screen.session.waiting, screen.session.outbox.pending], [2, false, []]);
});

test("after 2 s of silence the operations are sent again, and the page is run again", (t) => {
  const { clock, elements } = openTab(t);
  let reconnects = 0;
  elements.set(".st-key-reconnect button", { click: () => reconnects++ });
  const screen = new Screen();
  const operation = screen.decide(7);
  clock.tick(2000);
  assert.deepEqual([screen.sent, reconnects], [[[operation]], 0]);
  clock.tick(500);
  assert.deepEqual([screen.sent, reconnects], [[[operation], [operation]], 1]);
  assert.equal(screen.requests[1].nonce?.seq, 2);
});

test("nothing is sent again while the server is still working", (t) => {
  const { clock, elements } = openTab(t);
  const screen = new Screen();
  screen.decide(7);
  elements.set(SCRIPT_IS_RUNNING, {});
  clock.tick(30_000);
  assert.equal(screen.requests.length, 1);
  elements.delete(SCRIPT_IS_RUNNING);
  clock.tick(500);
  assert.equal(screen.requests.length, 2);
});

test("an operation that the server failed on is sent again until it is discarded", (t) => {
  const { clock } = openTab(t);
  const screen = new Screen();
  const [stuck, next] = [screen.decide(7), screen.decide(8)];
  clock.tick(FRAME_MS);
  const failure = { receipt: receiptUpTo(null, { failure: "The server failed on it.", failed: stuck }) };
  screen.answer(failure);
  clock.tick(2500);
  screen.answer(failure);
  screen.session.discard(stuck);
  clock.tick(FRAME_MS);
  assert.deepEqual(screen.sent, [[stuck, next], [stuck, next], [next]]);
  assert.deepEqual(screen.session.history, [next]);
});

test("after a reload the unsaved operations are sent without a key press", (t) => {
  const { clock } = openTab(t);
  const closed = new Screen();
  const operation = closed.decide(7);
  closed.close();
  const screen = new Screen();
  clock.tick(500);
  assert.deepEqual(screen.sent, [[operation]]);
});

test("an operation that a full storage didn't take still reaches the server", (t) => {
  const { clock } = openTab(t);
  const screen = new Screen();
  fillStorage();
  assert.throws(() => screen.decide(7), /QuotaExceededError/);
  clock.tick(500);
  assert.deepEqual([screen.sent.length, screen.sent[0]?.[0]?.seq], [1, 1]);
});

test("the tab warns before it closes only while something is unsaved", (t) => {
  openTab(t);
  const screen = new Screen();
  const closesQuietly = () => window.dispatchEvent(new Event("beforeunload", { cancelable: true }));
  const operation = screen.decide(7);
  assert.equal(closesQuietly(), false);
  screen.answer({ receipt: receiptUpTo(operation) });
  assert.equal(closesQuietly(), true);
});

test("an idle screen asks for news every 10 s, unless it is hidden or another page is open", (t) => {
  const { clock, document, location } = openTab(t);
  const screen = new Screen();
  clock.tick(1000);
  screen.answer();
  clock.tick(9000);
  assert.equal(screen.requests.length, 1);
  clock.tick(2000);
  screen.answer();
  document.hidden = true;
  clock.tick(20_000);
  document.hidden = false;
  location.pathname = "/history";
  clock.tick(20_000);
  assert.equal(screen.requests.length, 2);
});

test("a reply to another page load doesn't count as this one's", (t) => {
  const { clock } = openTab(t);
  const screen = new Screen();
  screen.decide(7);
  clock.tick(FRAME_MS);
  screen.answer({ nonce: { client: "earlier", seq: 9 } });
  assert.equal(screen.session.waiting, true);
});

test("a reply older than the last one is dropped, and a new one is requested", (t) => {
  const { clock } = openTab(t);
  const screen = new Screen();
  screen.session.send();
  clock.tick(2500);
  screen.answer({ seen: 2 });
  screen.answer({ seen: 1 }, screen.requests[0]);
  clock.tick(FRAME_MS);
  assert.deepEqual([screen.session.data.seen, screen.session.shown.at(-1)?.seen], [2, 2]);
  assert.equal(screen.requests.length, 3);
});

test("a reply about a view that the curator has left isn't shown, but its receipt counts", (t) => {
  const { clock } = openTab(t);
  const screen = new Screen();
  const { session } = screen;
  const receipt = receiptUpTo(screen.decide(7));
  clock.tick(FRAME_MS);
  session.watch({ document: "S02" });
  screen.answer({ seen: 1, receipt, problem: "There is no such document." });
  assert.deepEqual([session.outbox.pending, session.message], [[], null]);
  assert.deepEqual(session.data, reply({ receipt }));
  assert.deepEqual([session.shown.length, session.salvaged[0].seen], [1, 1]);
  clock.tick(FRAME_MS);
  screen.answer({ seen: 2, problem: "The model is damaged." });
  assert.equal(session.shown.at(-1)?.seen, 2);
  assert.deepEqual(session.message, { tone: "error", text: "The model is damaged." });
});

test("a refusal is an error that outlasts a move, and leaves nothing to undo", (t) => {
  const { clock } = openTab(t);
  const screen = new Screen();
  const [saved, refused] = [screen.decide(7), screen.decide(8)];
  clock.tick(FRAME_MS);
  screen.answer({ receipt: refusalOf(refused) });
  screen.session.dropNotice();
  assert.deepEqual(screen.session.message, { tone: "error", text: "Not saved: It is gone." });
  assert.deepEqual([screen.session.history, screen.session.outbox.pending], [[saved], []]);
});

test("a conflict survives a reload, and “Use mine” sends the decision as having seen theirs", (t) => {
  const { clock } = openTab(t);
  const closed = new Screen();
  /** @type {MentionConflict} */
  const theirs = { mentions: [7], seen: 12, curator: "bo", verdict: "no_concept", link: [], note: null, shape: null };
  const concepts = { "MESH:D012640": { id: "MESH:D012640", name: "Seizures", definition: "" } };
  const operation = closed.decide(7);
  clock.tick(FRAME_MS);
  closed.answer({ receipt: refusalOf(operation, theirs), concepts });
  closed.close();
  const screen = new Screen();
  const { conflicts, outbox } = screen.session;
  const [conflict] = conflicts.open;
  assert.equal(
    conflict.text,
    "Conflict on “fits” in S01. bo saved meanwhile: no concept. Yours isn't saved: Seizures.",
  );
  conflicts.useMine(conflict);
  clock.tick(FRAME_MS);
  assert.deepEqual([screen.sent, conflicts.open], [[[{ ...operation, client: outbox.client, seen: 12 }]], []]);
});

test("suggestions are requested once the cursor rests and no reply is awaited", (t) => {
  const { clock } = openTab(t);
  const screen = new Screen();
  screen.decide(7);
  screen.session.rest(() => true);
  clock.tick(1000);
  assert.equal(screen.session.isResting, false);
  screen.answer();
  screen.session.rest(() => true);
  clock.tick(300);
  assert.equal(screen.requests.length, 1);
  clock.tick(50 + FRAME_MS);
  assert.deepEqual([screen.requests.length, screen.session.isResting], [2, true]);
});
