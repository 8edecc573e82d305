// Judges a release's sample, one mention at a time.
//
// A verdict names the mention that is on the screen, and no reply ever swaps that mention.

import { card, h } from "./card.js";
import { Exchange, isSame } from "./exchange.js";

/** @import { Conflict, Item, Judge, Reply } from "./exchange.js" */

/** @type {Record<string, string>} */
const VERDICTS = {
  right: "Right",
  wrong_link: "Wrong link",
  wrong_mention: "Wrong words or type",
  cant_tell: "Can't tell",
};
const TOO_QUICK_TO_READ_MS = 250;
const LEAST_VISIBLE_PX = 120;
const SILENCE_MS = 10000;
const AHEAD = 10;

class Checker {
  /** @type {Map<number, Item>} */
  items = new Map();
  /** @type {Judge[]} */
  undoable = [];
  /** @type {{operation: Judge, conflict: Conflict}[]} */
  conflicts = [];
  /** @type {number | null} */
  cursor = null;
  /**
   * The mention on the screen, with the verdict that it had when it appeared.
   * @type {{item: Item, since: number, seen: number} | null}
   */
  shown = null;
  pressedAt = 0;
  lostKeys = 0;
  problem = "";
  last = "";
  closing = new AbortController();
  element = h("div", { className: "checker", tabIndex: -1 });
  status = h("span", { className: "saved", role: "status" });
  bar = h("progress", { ariaLabel: "Judged" });
  count = h("span", { className: "count" });
  lastLine = h("span", { className: "hint grow" });
  warningsPlace = h("div", { className: "warnings" });
  cardPlace = h("div", { ariaLive: "polite" });
  /** @type {Map<HTMLElement, () => boolean>} */
  controls = new Map();

  /** @param {Reply} reply */
  constructor(reply) {
    this.reply = reply;
    this.exchange = new Exchange(reply, () => this.wanted());
    const top = h("div", { className: "row" }, this.bar, this.count, this.lastLine, this.status);
    this.element.append(top, this.buttons(), this.warningsPlace, this.cardPlace);
    const { signal } = this.closing;
    window.addEventListener("keydown", (event) => this.onKey(event), { signal });
    window.addEventListener("beforeunload", (e) => this.exchange.pending.length && e.preventDefault(), { signal });
    const timer = setInterval(() => this.tick(), 500);
    signal.addEventListener("abort", () => clearInterval(timer));
  }

  /** @param {Reply} reply */
  receive(reply) {
    this.reply = reply;
    for (const item of reply.items) this.items.set(item.position, item);
    for (const { operation, refusal } of this.exchange.settle(reply)) {
      this.undoable = this.undoable.filter((made) => !isSame(made, operation));
      this.last = "";
      const { conflict, reason } = refusal;
      if (conflict && operation.kind === "judge") this.conflicts.push({ operation, conflict });
      else this.problem = `Not saved: ${reason}`;
    }
    if (this.cursor === null || this.cursor >= reply.verdicts.length) this.open(this.unjudged()[0] ?? null);
    else this.render();
  }

  /** Lists the verdicts as they will be once all is saved. */
  verdicts() {
    const verdicts = this.reply.verdicts.map((stored) => stored?.verdict);
    for (const operation of this.exchange.pending) {
      if (operation.position >= verdicts.length) continue;
      verdicts[operation.position] = operation.kind === "judge" ? operation.verdict : undefined;
    }
    return verdicts;
  }

  unjudged() {
    return this.verdicts().flatMap((verdict, position) => (verdict ? [] : [position]));
  }

  wanted() {
    const size = this.reply.verdicts.length;
    const at = this.cursor ?? size;
    const conflicts = this.conflicts.map(({ operation }) => operation.position);
    const near = [at, at - 1, at + 1, ...conflicts, ...this.unjudged().slice(0, AHEAD)];
    return [...new Set(near)].filter((position) => position >= 0 && position < size && !this.items.has(position));
  }

  /** @param {number | null} position */
  open(position) {
    this.cursor = position;
    this.shown = null;
    this.render();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const target = event.composedPath()[0];
    const isElsewhere = target instanceof Element && target.closest("input, textarea, [role=dialog], [role=listbox]");
    if (isElsewhere || event.ctrlKey || event.metaKey || event.altKey || !this.element.isConnected) return;
    const verdict = /^[1-4]$/.test(event.key) && Object.keys(VERDICTS)[Number(event.key) - 1];
    const isHere = target === document.body || event.composedPath().includes(this.element);
    const step = isHere && { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!verdict && !step && event.key.toLowerCase() !== "z") return;
    event.preventDefault();
    if (step) this.step(step);
    else if (event.repeat) return;
    else if (verdict) this.judge(verdict, event.timeStamp);
    else this.undo();
  }

  /**
   * @param {string} verdict
   * @param {number} pressedAt A busy page may get to a key long after it was pressed.
   */
  judge(verdict, pressedAt) {
    const { shown } = this;
    // In a burst of keys, none was meant for a mention that appeared during it.
    const quietSince = Math.max(shown?.since ?? Infinity, this.pressedAt);
    this.pressedAt = pressedAt;
    if (!shown || pressedAt - quietSince < TOO_QUICK_TO_READ_MS) {
      this.lostKeys++;
      return this.render();
    }
    const { top, bottom } = this.cardPlace.getBoundingClientRect();
    if (bottom < LEAST_VISIBLE_PX || top > window.innerHeight - LEAST_VISIBLE_PX) {
      this.problem = "That key wasn't used: the mention was out of view.";
      this.render();
      return this.cardPlace.scrollIntoView({ block: "center" });
    }
    const { position, mention, text } = shown.item;
    this.save({ kind: "judge", position, mention, verdict, seen: shown.seen, ...this.exchange.next() });
    this.last = `${position + 1}. “${text}”: ${VERDICTS[verdict]}`;
    this.open(this.unjudged()[0] ?? null);
  }

  /** @param {Judge} operation */
  save(operation) {
    this.exchange.add(operation);
    this.undoable.push(operation);
    this.lostKeys = 0;
    this.problem = "";
  }

  undo() {
    const made = this.undoable.pop();
    this.problem = made ? "" : "There is nothing to undo here. History has the earlier verdicts.";
    if (!made) return this.render();
    const { client, seq, position } = made;
    this.exchange.add({ kind: "undo", position, of: { client, seq }, ...this.exchange.next() });
    this.lostKeys = 0;
    this.last = `Undid the verdict on number ${position + 1}`;
    this.open(position);
  }

  /**
   * Goes back or forth, but not past a mention without a verdict: the order is the sample's.
   * @param {number} by
   */
  step(by) {
    const size = this.reply.verdicts.length;
    const to = Math.max(0, Math.min((this.cursor ?? size) + by, this.unjudged()[0] ?? size));
    if (to !== this.cursor) this.open(to < size ? to : null);
  }

  /**
   * @param {{operation: Judge, conflict: Conflict}} raised
   * @param {boolean} overrules
   */
  resolve(raised, overrules) {
    this.conflicts = this.conflicts.filter((other) => other !== raised);
    if (overrules) this.save({ ...raised.operation, seen: raised.conflict.seen, ...this.exchange.next() });
    this.render();
  }

  tick() {
    const { exchange } = this;
    exchange.sendIfDue();
    const count = exchange.pending.length;
    const isSilent = exchange.isWaiting && Date.now() - exchange.waitingSince > SILENCE_MS;
    const cause = this.reply.receipt.failure ?? (isSilent ? "No answer; this tab keeps them if you reload it." : "");
    const text = count ? `${count} unsaved. ${cause}`.trim() : "✓ Saved";
    if (this.status.textContent !== text) this.status.textContent = text;
  }

  /** Replaces only what has changed, since a reply may come during a click or a scroll. */
  render() {
    const item = this.cursor === null ? undefined : this.items.get(this.cursor);
    const verdicts = this.verdicts();
    if (item && !this.shown) this.show(item, verdicts[item.position]);
    if (!item) this.cardPlace.replaceChildren(this.emptyCard());
    const judged = verdicts.filter(Boolean).length;
    Object.assign(this.bar, { max: verdicts.length, value: judged });
    this.count.textContent = `${judged} of ${verdicts.length} judged`;
    this.lastLine.textContent = this.last;
    for (const [button, isOff] of this.controls) button.ariaDisabled = String(isOff());
    const warnings = this.warnings();
    const said = warnings.map((warning) => warning.textContent).join("");
    if (said !== this.warningsPlace.textContent) this.warningsPlace.replaceChildren(...warnings);
    this.tick();
  }

  /**
   * @param {Item} item
   * @param {string | undefined} verdict
   */
  show(item, verdict) {
    const stored = this.reply.verdicts[item.position];
    const by = stored && stored.verdict === verdict ? ` by ${stored.curator}` : "";
    const shown = { item, since: Infinity, seen: stored?.action ?? 0 };
    this.shown = shown;
    requestAnimationFrame(() => {
      shown.since = performance.now();
    });
    this.cardPlace.replaceChildren(card(item, verdict ? `Judged${by}: ${VERDICTS[verdict]}` : ""));
    const passage = this.cardPlace.querySelector(".passage");
    const mark = passage?.querySelector("mark");
    if (passage && mark) passage.scrollTop = mark.offsetTop - passage.clientHeight / 2;
  }

  emptyCard() {
    const done = "Every mention of the sample has a verdict. The estimate is below.";
    return h("p", { className: "finished" }, this.cursor === null ? done : "Loading the next mention…");
  }

  /** They come before the text, so that they stay in their place whatever its length. */
  buttons() {
    /** @type {(label: string, key: string, act: (event: Event) => void, isOff: () => boolean) => HTMLElement} */
    const button = (label, key, act, isOff) => {
      const made = h("button", { onclick: act }, label, h("kbd", {}, key));
      this.controls.set(made, isOff);
      return made;
    };
    const isOver = () => this.cursor === null;
    const isAtStart = () => this.cursor === 0;
    const isAtFront = () => this.cursor === (this.unjudged()[0] ?? null);
    const hasNothingToUndo = () => !this.undoable.length;
    return h(
      "div",
      { className: "row" },
      ...Object.entries(VERDICTS).map(([verdict, label], number) =>
        button(label, String(number + 1), (event) => this.judge(verdict, event.timeStamp), isOver),
      ),
      h("span", { className: "grow" }),
      button("Undo", "z", () => this.undo(), hasNothingToUndo),
      button("Back", "←", () => this.step(-1), isAtStart),
      button("Next", "→", () => this.step(1), isAtFront),
    );
  }

  warnings() {
    /** @type {(...children: (Node | string)[]) => HTMLElement} */
    const warning = (...children) => h("div", { className: "row warning", role: "alert" }, "⚠", ...children);
    const warnings = this.conflicts.map((raised) => {
      const { operation, conflict } = raised;
      const mine = `Yours on number ${operation.position + 1}, “${VERDICTS[operation.verdict]}”, isn't saved.`;
      return warning(
        h("span", { className: "grow" }, `${conflict.curator} was first. ${conflict.summary}. ${mine}`),
        h("button", { onclick: () => this.resolve(raised, false) }, "Keep theirs"),
        h("button", { onclick: () => this.resolve(raised, true) }, "Use mine"),
      );
    });
    const keys = this.lostKeys === 1 ? "1 key wasn't" : `${this.lostKeys} keys weren't`;
    const why = this.cursor === null ? "no mention is left" : "too quick for this mention to have been read";
    const texts = [this.lostKeys ? `${keys} used: ${why}.` : "", this.problem].filter(Boolean);
    return [...warnings, ...texts.map((text) => warning(h("span", { className: "grow" }, text)))];
  }
}

/**
 * Streamlit runs this again whenever the data changes, without the clean-up in between.
 * @param {{data: Reply, parentElement: ShadowRoot, setStateValue: (name: string, value: object) => void}} component
 */
export default function ({ data, parentElement, setStateValue }) {
  const page = /** @type {{curalinkChecker?: Checker}} */ (window);
  const earlier = page.curalinkChecker;
  const isKept = earlier?.reply.place === data.place && earlier.reply.owner === data.owner;
  if (!isKept) {
    earlier?.closing.abort();
    earlier?.element.remove();
  }
  const checker = isKept ? earlier : new Checker(data);
  page.curalinkChecker = checker;
  if (!isKept && earlier?.exchange.pending.length) {
    checker.problem = "Some verdicts aren't saved: they were on another release, or from before a restore.";
  }
  checker.exchange.transmit = (message) => setStateValue("message", message);
  if (checker.element.parentNode !== parentElement) {
    parentElement.append(checker.element);
    checker.element.focus({ preventScroll: true });
  }
  checker.receive(data);
  return () => {
    if (page.curalinkChecker !== checker || checker.element.parentNode !== parentElement) return;
    checker.closing.abort();
    checker.element.remove();
    delete page.curalinkChecker;
  };
}
