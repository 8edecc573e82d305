// The document that the curator is in, and their place in it. The cursor moves at once; the server catches up.

import { count } from "./dom.js";
import { AttributeChoices } from "./project/attributes.js";
import { CommentThread } from "./project/comments.js";
import { RelationList } from "./project/relations.js";
import { EDITS, Rulings, isRepeat } from "./rulings.js";
import { DocumentText } from "./text.js";

export const SCOPES = ["mention", "document", "corpus"];
const SCOPE_KEY = "curalink-scope";

export class Session extends Rulings {
  // Documents with their decisions: the open one, and the one that comes after it.
  source = null;
  ahead = null;
  parked = null;
  wantedScope = sessionStorage.getItem(SCOPE_KEY) ?? SCOPES[0];
  attributes = new AttributeChoices(this);
  thread = new CommentThread(this);
  relations = new RelationList(this);

  constructor(data, changed) {
    super(data, changed);
    this.isReview = data.mode === "review";
    this.view = { document: data.sheet?.name ?? null, mention: data.focus, query: "", filter: null, page: null };
  }

  get mention() {
    return (!this.loading && this.source?.mentions.find((each) => each.id === this.cursor)) || null;
  }

  get text() {
    if (!this.source) return null;
    return (this.source.text ??= new DocumentText(this.source, this.data.typeStyles, (id) => this.pick(id)));
  }

  pick(mention) {
    const { form, isOpen } = this.relations;
    if (form) form.clicked(mention);
    else if (isOpen || mention !== this.cursor) this.moveTo(mention);
  }

  get scopes() {
    return SCOPES.slice(0, !this.isReview ? 1 : this.source?.blind ? 2 : 3);
  }

  get scope() {
    return this.scopes.includes(this.wantedScope) ? this.wantedScope : this.scopes.at(-1);
  }

  setScope(scope) {
    sessionStorage.setItem(SCOPE_KEY, (this.wantedScope = scope));
    this.changed();
  }

  // A new or changed mention gets its id, its key and its prediction from the server.
  awaits(key) {
    return super.awaits(key) || this.outbox.pending.some((each) => EDITS.includes(each.kind) || each.restores === null);
  }

  tokens() {
    return [this.source, this.ahead].filter(Boolean).map((each) => each.token);
  }

  wishes() {
    return { ...super.wishes(), relations: this.relations.isOpen };
  }

  closeFields() {
    super.closeFields();
    this.thread.close();
    this.attributes.isOpen = false;
  }

  show(data, before) {
    super.show(data);
    const inQueue = (list) => list.items.some((item) => item.mention === this.cursor);
    const sameList = data.list.page === before.list.page && data.list.filter === before.list.filter;
    const settledElsewhere = !this.loading && sameList && inQueue(before.list) && !inQueue(data.list);
    const old = this.source;
    const [source, ahead] = [data.sheet, data.ahead].map((sheet) => sheet && this.updated(sheet, data.seen));
    if (data.sheet && !source) return this.send();
    [this.source, this.ahead] = [source, ahead];
    if (source) Object.assign(source, { next: data.list.next ?? null, markedBy: data.list.markedBy });
    if (this.leaving) return this.leave(this.leaving);
    if (this.loading || source?.name !== old?.name) {
      this.view = { ...this.view, filter: data.list.filter ?? this.view.filter };
      this.arrive(data.focus);
      const linked = this.relations.rows.find((row) => row.relation?.id === data.focusedRelation);
      if (linked || this.reopens) this.relations.open(linked?.key ?? this.reopens);
      this.reopens = null;
    } else if (source !== old) {
      this.afterEdit(old);
    }
    this.relations.arrived();
    if (settledElsewhere) this.open(null, null);
  }

  // The operations that this answer acknowledges leave the outbox, so their decisions must show.
  salvage({ sheet, ahead, seen }) {
    for (const each of [sheet, ahead]) if (each) this.updated(each, seen);
  }

  updated({ token, document, ...state }, seen) {
    const known = [this.source, this.ahead].find((each) => each?.token === token) ?? document;
    return known && Object.assign(known, state, { seen });
  }

  arrive(focus) {
    this.loading = false;
    this.view = { ...this.view, document: this.source?.name ?? null };
    const mentions = this.source?.mentions ?? [];
    const wanted = mentions.find((each) => each.id === focus);
    const fallback = this.isReview && (mentions.find((each) => this.isOpen(each)) ?? mentions[0]);
    this.moveTo((wanted ?? fallback)?.id ?? null);
  }

  afterEdit(old) {
    const [was, now] = [old.mentions.find((each) => each.id === this.cursor), this.mention];
    const isNew = (mention) => !old.mentions.some((each) => each.id === mention.id);
    const added = this.source.mentions.find((each) => isNew(each) && !each.detected && each.fragments[0][0] === this.adding);
    if (added) this.adding = null;
    const wereFound = !old.mentions.length && this.source.mentions.length > 0;
    if (was?.detected && !now && !added) return this.afterWithdrawal(was);
    if (added || wereFound || (was && !now)) return this.arrive(added?.id);
    if (was?.text === now?.text && was?.type === now?.type) return;
    this.suggested.delete(this.cursor);
    this.moveTo(this.cursor);
  }

  // The next key was meant for that mention, and mustn't decide another.
  afterWithdrawal(mention) {
    this.dropsHeldKeys = true;
    this.message = { tone: "info", text: `A new search for mentions, or work on its words elsewhere, withdrew “${mention.text}”.` };
    this.parkAt(mention.fragments[0][0]);
  }

  // The state as the server derived it. An operation on its way shows as such, until the answer comes.
  decision(mention, unsaved = this.unsaved()) {
    const undoing = this.outbox.pending.findLast((each) => each.restores && mention.id in each.restores);
    const stored = undoing ? undoing.restores[mention.id] : (this.source.decisions[mention.id] ?? null);
    const isShown = (each) => each.item === mention.id || each.also?.includes(mention.id);
    const reaches = (each) => each.everywhere && isRepeat(each.about, mention) && each.about.document !== this.source.name && (each.verdict !== "keep" || mention.imported.link);
    const own = unsaved.findLast(isShown) ?? (!this.source.blind && !this.source.locked && (stored?.takesBulk ?? true) && unsaved.findLast(reaches));
    if (!own) return stored;
    const { verdict, note, link = null, parts = [] } = own;
    const label = { keep: mention.imported, unsure: stored ?? mention.imported }[verdict] ?? { link, parts: own.item === mention.id ? parts : [] };
    const bulk = !isShown(own);
    return { ...label, standing: verdict === "unsure" ? "unsure" : "decided", verdict, note, action: `${own.client} ${own.seq}`, bulk, takesBulk: bulk, open: false, curator: null };
  }

  isOpen(mention, unsaved) {
    return this.decision(mention, unsaved)?.open ?? !this.isBeingWithdrawn(mention, unsaved);
  }

  // A rejection is on its way that will take this suggestion with it, so the cursor passes it by.
  isBeingWithdrawn(mention, unsaved = this.unsaved()) {
    const wordings = [String(mention.shortForms), ...(mention.writtenOut ? [""] : [])];
    const isAlike = (about) => about.document === this.source.name && isRepeat(about, mention) && wordings.includes(String(about.shortForms));
    return mention.detected && !this.decision(mention, unsaved) && unsaved.some((each) => each.verdict === "not_entity" && isAlike(each.about));
  }

  candidates(mention, unsaved = this.unsaved()) {
    if (this.source.unaided) return [];
    const decided = this.isOpen(mention, unsaved) && (this.offered(mention, unsaved) ?? this.source.fromDecisions[mention.id]);
    return this.ranked(mention, mention.candidates, decided);
  }

  // A repeat that got a decision of its own keeps it.
  repeats(mention) {
    const action = this.decision(mention)?.action;
    return this.source.mentions.filter((each) => {
      if (each === mention || !isRepeat(each, mention)) return false;
      const decision = this.decision(each);
      return !decision || decision.takesBulk || (action && decision.action === action);
    });
  }

  reached() {
    return this.scope === "mention" ? [] : this.repeats(this.mention);
  }

  listed() {
    const waiting = new Set(this.unsaved().map((each) => each.item));
    return this.data.list.items.filter((item) => !waiting.has(item.mention));
  }

  // Between mentions, so that no key can decide one that is out of sight.
  parkAt(offset) {
    this.moveTo(null, offset);
  }

  moveTo(mention, parked = null) {
    this.parked = parked;
    this.relations.close();
    this.view = { ...this.view, mention };
    super.moveTo(mention, !this.isReview);
  }

  step(by) {
    this.dropNotice();
    if (this.isReview) {
      const { mentions } = this.source;
      const before = mentions.filter((each) => each.fragments[0][0] < this.parked).length;
      const next = mentions[this.mention ? mentions.indexOf(this.mention) + by : before - (by < 0)];
      if (next) this.moveTo(next.id);
    } else {
      const items = this.listed();
      const next = items[items.findIndex((item) => item.mention === this.cursor) + by];
      const { page, pages } = this.data.list;
      if (next) this.open(next.document, next.mention);
      else if (page + by >= 0 && page + by < pages) {
        this.view = { ...this.view, page: page + by };
        this.open(null, null);
      }
    }
  }

  open(name, mention) {
    this.leaving = null;
    this.dropNotice();
    if (name && name === this.source?.name && !this.loading) {
      if (mention && mention !== this.cursor) this.moveTo(mention);
      return;
    }
    if (name && name === this.ahead?.name) {
      [this.source, this.ahead] = [this.ahead, this.source];
      this.source.next = undefined;
      this.watch({ page: null });
      return this.arrive(mention);
    }
    this.loading = true;
    this.editor = null;
    this.relations.close();
    this.closeFields();
    this.list({ document: name, mention, page: this.isReview ? null : this.view.page });
  }

  filter(key) {
    this.dropNotice();
    if (this.isReview) return this.list({ filter: key === this.view.filter ? null : key, page: 0 });
    this.view = { ...this.view, filter: key, page: 0 };
    this.open(null, null);
  }

  decide(verdict, fields) {
    const { mention, scope } = this;
    if (!mention || this.source.locked) return;
    const before = this.listed().findIndex((item) => item.mention === mention.id);
    const wasOpen = this.isOpen(mention);
    const also = this.reached().filter((each) => verdict !== "keep" || each.imported.link);
    const reach = { also: also.map((each) => each.id), everywhere: scope === "corpus" && verdict !== "unsure" };
    const restores = Object.fromEntries([mention, ...also].map((each) => [each.id, this.decision(each)]));
    this.record({ kind: "decide", verdict, ...this.about(mention, this.source.name), ...reach, ...fields }, `your decision on “${mention.text}”`, restores);
    if (this.isReview) return this.advance(mention, wasOpen);
    const next = this.listed()[Math.max(before, 0)];
    this.open(next?.document ?? null, next?.mention ?? null);
  }

  add(type, span) {
    if (this.source.locked) return;
    [this.adding] = span;
    this.record({ kind: "add", item: this.source.name, type, fragments: [span] }, `adding “${this.text.words([span])}”`, null);
    this.changed();
  }

  reshape({ type, fragments }) {
    const { mention } = this;
    if (this.source.locked) return;
    const shape = { type, fragments, words: this.text.words(fragments ?? mention.fragments) };
    this.record({ kind: "reshape", ...this.about(mention, this.source.name), ...shape }, `your change to “${mention.text}”`, null);
    this.changed();
  }

  // `restores` has the decisions that an undo brings back, or is null where the server must tell.
  record(fields, summary, restores) {
    this.act(fields, summary, { restores, place: [this.source.name, this.cursor] });
  }

  returnTo({ place, relation }) {
    if (place) this.open(...place);
    if (this.loading) this.reopens = relation;
    else if (relation) this.relations.open(relation);
    if (this.editor) this.edit(!this.isReview);
  }

  openAfter(mention) {
    const { mentions } = this.source;
    const position = mentions.indexOf(mention);
    return [...mentions.slice(position + 1), ...mentions.slice(0, position)].find((each) => this.isOpen(each));
  }

  upcoming() {
    return this.openAfter(this.mention) ?? this.ahead?.mentions[0];
  }

  advance(from, wasOpen) {
    const { name } = this.source;
    const next = this.openAfter(from);
    // Correcting a document that was finished already is no reason to leave it.
    if (next || !wasOpen) this.moveTo((next ?? from).id);
    else if (this.relations.stopsHere && this.relations.isInUse) this.relations.stop();
    else if (this.source.needsMark && !this.source.markedBy) this.parkAt(from.fragments[0][0] + 1);
    else this.leave(`Every mention of ${name} is decided.`);
  }

  // Nothing in it is open, but the mentions that nobody found are still to add.
  get awaitsMisses() {
    const { source, loading, isReview } = this;
    if (!isReview || loading || !source?.needsMark || source.markedBy || source.locked) return false;
    const unsaved = this.unsaved();
    const isMarked = this.outbox.standing.some((each) => each.kind === "done" && each.item === source.name);
    return !isMarked && !source.mentions.some((each) => this.isOpen(each, unsaved));
  }

  finishDocument() {
    if (this.loading || !this.isReview) return;
    const { name, markedBy, locked } = this.source;
    if (locked) return this.leave(`${name} is left to its annotators.`);
    if (!markedBy) this.record({ kind: "done", item: name }, `marking ${name} done`, {});
    const open = this.source.mentions.filter((each) => each.detected && this.isOpen(each)).length;
    this.leave(open ? `${name} is done, but the detector learns fully from it only once its ${count(open, "suggested mention")} ${open > 1 ? "are" : "is"} decided.` : `${name} is done.`);
  }

  reopenDocument() {
    const { name } = this.source;
    this.record({ kind: "reopen", item: name }, `reopening ${name}`, {});
    this.changed();
  }

  leave(text) {
    const { next } = this.source;
    // In a document that was opened ahead of the server, what comes next isn't known yet.
    this.loading = next === undefined;
    this.leaving = this.loading ? text : null;
    if (this.loading) return this.changed();
    if (next) this.open(next, null);
    else this.moveTo(null);
    this.message = { tone: "info", text: next ? text : `${text} No unfinished document is left.` };
    this.changed();
  }
}
