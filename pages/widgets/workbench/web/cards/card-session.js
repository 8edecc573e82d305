// The card that the curator is on, and their place in the queue. A card never changes under the keys.

import { count } from "../dom.js";
import { Rulings } from "../rulings.js";
import { Characters } from "../text.js";

const CARD_KEY = "curalink-card";

export class CardSession extends Rulings {
  // By token: the listed cards that the server has sent in full.
  cards = new Map();
  source = null;
  leftOut = new Set();
  // The row that the space bar ticks.
  row = -1;

  constructor(data, changed) {
    super(data, changed);
    this.view = { ...data.view };
  }

  get ticked() {
    return (!this.loading && this.source?.members.filter((each) => !this.leftOut.has(each.id))) || [];
  }

  get mention() {
    return this.ticked[0] ?? null;
  }

  get text() {
    return new Characters([this.mention.context]);
  }

  get isOutdated() {
    const { source, loading, outbox, data } = this;
    return Boolean(source && !source.isOwn && !loading && !outbox.pending.length && source.seen < data.seen);
  }

  tokens() {
    return [...this.cards.keys()];
  }

  show(data, before) {
    super.show(data);
    const sent = new Map(data.cards.map((card) => [card.token, this.arranged(card)]));
    const known = data.list.items.map(({ token }) => this.cards.get(token) ?? sent.get(token)).filter(Boolean);
    this.cards = new Map(known.map((card) => [card.token, Object.assign(card, { seen: data.seen })]));
    const own = this.cards.get(this.source?.token);
    if (own && !this.source.isOwn) this.source.seen = own.seen;
    const afterBulk = data.undoable?.bulk && data.undoable.action > before.seen;
    if (!this.sent && this.loading && this.restoreCard()) return this.send();
    const position = this.indexOfCard();
    if (this.loading || afterBulk || !this.source) this.goTo(data.list.position, true);
    else if (position >= 0) this.view.position = data.list.offset + position;
  }

  // Mentions whose imported link says otherwise come first, and those without one last. The parts are those of `first`.
  arranged(card) {
    const differs = (each) => Number(this.differs(each, card)) + Number(Boolean(each.imported.link));
    return { ...card, first: card.members[0], members: card.members.toSorted((a, b) => differs(b) - differs(a)) };
  }

  differs({ imported }, card = this.source) {
    return Boolean(imported.link) && !this.concepts.same(imported.link, card.candidates[0]?.link);
  }

  listed() {
    const waiting = new Set(this.unsaved().flatMap((each) => [each.item, ...(each.also ?? [])]));
    const isTouched = ({ first, token }) => waiting.has(first) || this.cards.get(token)?.members.some((each) => waiting.has(each.id));
    return this.data.list.items.filter((item) => !waiting.size || !isTouched(item));
  }

  indexOfCard() {
    return this.listed().findIndex((item) => item.token === this.source?.token);
  }

  upcoming() {
    return this.cards.get(this.listed()[this.indexOfCard() + 1]?.token)?.members[0];
  }

  decision(mention) {
    return mention.decision;
  }

  reached() {
    return this.ticked.slice(1);
  }

  candidates(mention) {
    const { candidates, first, decided } = this.source;
    return this.ranked(mention, mention.id === first.id ? candidates : candidates.map((each) => ({ ...each, parts: [] })), decided);
  }

  goTo(position, isAnswer = false) {
    const [{ offset }, items] = [this.data.list, this.listed()];
    if (isAnswer) position = Math.max(Math.min(position, offset + items.length - 1), 0);
    const card = this.cards.get(items[position - offset]?.token);
    if (!card && !(isAnswer && !items.length)) return this.reload({ position });
    const decided = card && this.offered(card.first);
    this.put(decided ? { ...card, decided, isOwn: true } : (card ?? null), position);
    // The server sends the cards near the position that it knows.
    if (!isAnswer && items.slice(position - offset, position - offset + 6).some(({ token }) => !this.cards.has(token))) this.send();
  }

  put(card, position, leftOut = []) {
    this.dropNotice();
    Object.assign(this, { source: card, loading: false, leftOut: new Set(leftOut), row: -1 });
    this.view = { ...this.view, position, mention: null };
    this.tick([]);
  }

  // The link can't name ticks, or a card of mentions that were left out.
  storeCard() {
    const { source: card, leftOut, view, concepts, data } = this;
    if (!card?.isOwn && !leftOut.size) return sessionStorage.removeItem(CARD_KEY);
    const ids = [...card.candidates, card.decided, ...card.members.map((each) => each.imported)].flatMap((each) => each?.link ?? []);
    const named = Object.fromEntries(ids.map((id) => [id, concepts.known.get(id)]));
    const notes = Object.fromEntries(ids.map((id) => [id, concepts.notes.get(id)]));
    const where = `${data.workspace} ${data.corpus} ${card.members[0].id}`;
    sessionStorage.setItem(CARD_KEY, JSON.stringify({ where, card, named, notes, position: view.position, leftOut: [...leftOut] }));
  }

  restoreCard() {
    const { where, card, named, notes, position, leftOut } = JSON.parse(sessionStorage.getItem(CARD_KEY) ?? "{}");
    if (where !== `${this.data.workspace} ${this.data.corpus} ${this.view.mention}`) return false;
    this.concepts.learn(named, notes ?? {});
    this.put(card, position, leftOut);
    return true;
  }

  reload(change) {
    this.dropNotice();
    this.loading = true;
    this.editor = null;
    this.search.reset();
    this.list({ mention: null, ...change });
  }

  filter(change) {
    this.dropsHeldKeys = true;
    this.reload({ ...change, position: 0 });
  }

  step(by) {
    const position = this.view.position + (by > 0 && this.indexOfCard() < 0 ? 0 : by);
    const { total, items } = this.data.list;
    if (position >= 0 && position < total - items.length + this.listed().length) this.goTo(position);
  }

  tick(ids, wanted) {
    for (const id of ids) this.leftOut[wanted ? "delete" : "add"](id);
    this.storeCard();
    this.moveTo(this.mention?.id ?? null);
  }

  decide(verdict, fields) {
    const { source, mention, leftOut } = this;
    if (!mention) return;
    const { position } = this.view;
    const others = this.reached().filter((each) => verdict !== "keep" || each.imported.link);
    const reach = { also: others.map((each) => each.id), leftOut: [...leftOut] };
    const summary = `your decision on ${count(others.length + 1, "mention")} of “${mention.text}”`;
    this.act({ kind: "decide", verdict, ...this.about(mention, mention.document), ...reach, ...fields }, summary, { card: source, position, leftOut: [...leftOut] });
    const members = source.members.filter((each) => each !== mention && !others.includes(each));
    if (!members.length) return this.goTo(position);
    // Those that were left out need another answer, so they come next, with the same choices.
    this.put({ ...source, members, token: null, isOwn: true }, position);
    const why = members.length === leftOut.size ? "that you left out" : "without an imported link, or left out";
    this.message = { tone: "info", text: `Now the ${count(members.length, "mention")} ${why}.` };
    this.changed();
  }

  returnTo({ card, position, leftOut, place }) {
    if (!card) return this.reload({ position: 0, mention: place?.[1] ?? null });
    this.put({ ...card, isOwn: true }, position, leftOut);
  }
}
