// What the curator is looking at and doing. The cursor moves at once; the server catches up.

import { Channel, OPENING_POLL_MS } from "./channel.js";
import { CompositeEditor } from "./editor.js";
import { isSame } from "./outbox.js";
import { ConceptSearch } from "./search.js";
import { DocumentText } from "./text.js";

export class Session extends Channel {
  document = null;
  editor = null;
  loading = true;
  // The synonymy model's suggestions, for one mention.
  suggested = null;

  constructor(data, changed) {
    super(data, changed);
    this.isReview = data.mode === "review";
    this.view = { document: data.opened, mention: data.focus, query: "", filter: null, page: null };
    this.search = new ConceptSearch(this, (link) => this.decide("choose", { link }));
  }

  get mention() {
    return (!this.loading && this.document?.mentions.find((each) => each.id === this.cursor)) || null;
  }

  // Whether a key would act on something that the server has yet to send.
  awaits(key) {
    if (key === "z" && !this.undoable()) return this.outbox.pending.length > 0;
    return this.loading || this.search.picksOnArrival || Boolean(this.editor?.awaitsProposal);
  }

  needsSuggestions() {
    const { mention, suggested } = this;
    return Boolean(this.isReview && mention && (suggested?.mention !== mention.id || suggested.opening));
  }

  wishes() {
    return {
      have: this.document?.token ?? null,
      propose: this.editor?.awaitsProposal ? this.editor.mention.id : null,
      suggest: this.isResting && !this.searching && this.needsSuggestions() ? this.cursor : null,
    };
  }

  show(data, before) {
    const inQueue = (list) => list.items.some((item) => item.mention === this.cursor);
    const sameList = data.list.page === before.list.page && data.list.filter === before.list.filter;
    const settledElsewhere = !this.loading && sameList && inQueue(before.list) && !inQueue(data.list);
    this.suggested = data.suggestions ?? this.suggested;
    if (data.suggestions?.opening) this.rest(() => this.needsSuggestions(), OPENING_POLL_MS);
    if (data.document && data.document.token !== this.document?.token) {
      this.document = data.document;
      this.text = new DocumentText(data.document, (id) => id === this.cursor || this.moveTo(id));
    } else if (!data.opened) {
      this.document = this.text = null;
    }
    if (data.opened && data.opened !== this.document?.name) return this.send();
    if (this.loading || (!this.isReview && data.opened !== this.view.document)) {
      this.loading = false;
      this.view = { ...this.view, document: data.opened, filter: data.list.filter ?? this.view.filter };
      const mentions = this.document?.mentions ?? [];
      const wanted = mentions.find((each) => each.id === data.focus);
      const fallback = this.isReview && (mentions.find((each) => !this.isReviewed(each)) ?? mentions[0]);
      this.moveTo((wanted ?? fallback)?.id ?? null);
    }
    if (this.editor?.awaitsProposal && data.proposal?.mention === this.cursor) {
      this.editor.propose(data.proposal.parts);
    }
    if (settledElsewhere) this.open(null, null);
  }

  // The server's decisions, with the operations that it hasn't seen yet on top.
  decision(mention) {
    const { pending } = this.outbox;
    const undone = pending.filter((each) => each.verdict === "undo").map((each) => each.item);
    const own = pending.findLast(
      (each) => each.item === mention.id && each.corpus === this.data.corpus && !undone.some((item) => isSame(item, each)),
    );
    if (own) return { parts: [], ...own };
    const undoing = pending.find((each) => each.verdict === "undo" && each.mention === mention.id);
    return undoing ? undoing.restores : (this.data.decisions[mention.id] ?? null);
  }

  // A bulk action gives a role; it doesn't say that anyone checked the link.
  isReviewed(mention) {
    const decision = this.decision(mention);
    return Boolean(decision && !decision.bulk);
  }

  label(mention) {
    return this.decision(mention) ?? mention.imported;
  }

  candidates(mention) {
    const { link, parts } = this.label(mention);
    const decided = this.data.fromDecisions[mention.id];
    const own = mention.candidates.find((each) => this.concepts.same(each.link, decided?.link));
    const ranked =
      !decided || (own && own === mention.candidates[0])
        ? mention.candidates
        : [{ ...decided, parts: own?.parts ?? [] }, ...mention.candidates.filter((each) => each !== own)];
    // Choosing the link that it has keeps the parts that it has, so those are the ones to show.
    return ranked.map((each) => (parts.length && this.concepts.same(each.link, link) ? { ...each, parts } : each));
  }

  listed() {
    const waiting = new Set(this.outbox.pending.map((each) => each.item));
    return this.data.list.items.filter((item) => !waiting.has(item.mention));
  }

  moveTo(mention) {
    this.cursor = mention;
    this.view = { ...this.view, mention };
    this.search.reset();
    this.rest(() => this.needsSuggestions());
    this.edit(!this.isReview);
  }

  step(by) {
    if (this.isReview) {
      const { mentions } = this.document;
      const next = mentions[mentions.indexOf(this.mention) + by];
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

  edit(wanted) {
    this.editor = wanted && this.mention && !this.mention.misplaced ? new CompositeEditor(this, this.mention) : null;
    if (this.editor?.awaitsProposal) this.send();
    this.changed();
  }

  open(name, mention) {
    if (name && name === this.document?.name && !this.loading) {
      if (mention && mention !== this.cursor) this.moveTo(mention);
      return;
    }
    this.loading = true;
    this.editor = null;
    this.search.reset();
    this.list({ document: name, mention, page: this.isReview ? null : this.view.page });
  }

  filter(key) {
    if (this.isReview) return this.list({ filter: key === this.view.filter ? null : key, page: 0 });
    this.view = { ...this.view, filter: key, page: 0 };
    this.open(null, null);
  }

  choose(rank) {
    const candidate = this.mention && this.candidates(this.mention)[rank];
    if (candidate) this.decide(rank ? "choose" : "accept", { link: candidate.link, parts: candidate.parts });
  }

  keep() {
    if (this.mention?.imported.link) this.decide("keep", { link: this.mention.imported.link });
  }

  decide(verdict, fields) {
    const { mention } = this;
    if (!mention) return;
    const before = this.listed().findIndex((item) => item.mention === mention.id);
    const { model, vocabularies } = this.document;
    this.act({ verdict, item: mention.id, model, vocabularies, ...fields }, `your decision on “${mention.text}”`);
    if (this.isReview) return this.advance(mention);
    const next = this.listed()[Math.max(before, 0)];
    this.open(next?.document ?? null, next?.mention ?? null);
  }

  advance(from) {
    const { mentions, name } = this.document;
    const position = mentions.indexOf(from);
    const next = [...mentions.slice(position), ...mentions.slice(0, position)].find((each) => !this.isReviewed(each));
    if (next) return this.moveTo(next.id);
    // Correcting a document that was finished already is no reason to leave it.
    const { restores } = this.history.at(-1);
    if (restores && !restores.bulk) return this.moveTo(from.id);
    this.leave(`Every mention of ${name} is decided.`);
  }

  finishDocument() {
    if (this.loading || !this.isReview) return;
    const { name } = this.document;
    if (!this.data.list.markedBy) this.act({ verdict: "done", item: name }, `marking ${name} done`);
    this.leave(`${name} is done.`);
  }

  reopenDocument() {
    this.outbox.add({ corpus: this.data.corpus, verdict: "undo", item: { action: this.data.list.markedBy } });
    this.history = this.history.filter((each) => each.item !== this.document.name);
    this.send();
    this.changed();
  }

  leave(text) {
    const { next } = this.data.list;
    this.message = { tone: "info", text: next ? text : `${text} No unfinished document is left.` };
    if (next) this.open(next, null);
    else this.moveTo(null);
  }

  act(fields, summary) {
    const restores = fields.verdict === "done" ? null : this.decision(this.mention);
    const { client, seq, item } = this.outbox.add({ corpus: this.data.corpus, ...fields });
    this.history.push({ client, seq, item, summary, restores, place: [this.document.name, this.cursor] });
    this.message = null;
    this.send();
  }

  // This page's own last step or, after a reload or a bulk action, the last that the server knows.
  undoable() {
    const known = !this.outbox.pending.length && this.data.undoable;
    return (known?.bulk ? known : this.history.at(-1)) ?? (known || null);
  }

  undo() {
    const target = this.undoable();
    if (!target) return;
    const { action, client, seq, place, restores = null } = target;
    if (!action) this.history.pop();
    const item = action ? { action } : { client, seq };
    const mention = typeof target.item === "number" ? target.item : null;
    this.outbox.add({ corpus: this.data.corpus, verdict: "undo", item, mention, restores });
    this.message = { tone: "info", text: `Undone: ${target.summary}.` };
    this.send();
    if (place) this.open(...place);
    if (this.editor) this.edit(!this.isReview);
    this.changed();
  }
}
