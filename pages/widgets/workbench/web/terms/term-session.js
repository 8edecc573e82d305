// The term that an editor is looking at, its suggestions, and the verdicts on it.

import { Channel, OPENING_POLL_MS } from "../channel.js";
import { ConceptCard } from "../concept-card.js";
import { isSame } from "../outbox.js";
import { ConceptSearch } from "../search.js";
import { isPair } from "./concept-pair.js";
import { pairVerdictInWords, VERDICTS, verdictInWords } from "./term-verdicts.js";

const REJECTING = ["broader", "narrower", "different"];

export class TermSession extends Channel {
  // By key: each term with its context and its candidates.
  terms = new Map();
  selected = null;
  // The verdicts that were there when the cursor came to their term. One that slips in later is easily missed.
  noticed = new Set();
  loading = true;
  // Where in the list the cursor goes once it has loaded.
  landing = 0;

  constructor(data, changed) {
    super(data, changed);
    this.view = { queue: data.list.queue, filter: "open", page: 0, lookup: data.lookedUp?.term ?? null };
    this.newestQueue = data.newestQueue;
    this.search = new ConceptSearch(this, (link, matched) => this.offer(link[0], matched));
    this.conceptCard = new ConceptCard(this);
    this.concepts.inspect = (link) => this.conceptCard.open(link[0]);
  }

  // A choice on a concept's card selects it. The verdict is still to give.
  chooser() {
    const { term } = this;
    if (!term || isPair(term.key)) return null;
    const isRejected = (concept) => this.verdicts().some((verdict) => REJECTING.includes(verdict.relation) && verdict.concept === concept);
    return {
      label: (name) => `Select ${name} for “${term.term}”`,
      obstacle: ([concept]) => isRejected(concept) && "It was rejected for this term; undo that verdict first.",
      choose: (link) => this.search.pick({ link, matched: null }),
    };
  }

  get term() {
    return (!this.loading && this.terms.get(this.cursor)) || null;
  }

  awaits(key) {
    if (key === "z" && !this.undoable()) return this.outbox.pending.length > 0;
    return this.loading || this.search.picksOnArrival || (this.isBlank() && !this.isOpening);
  }

  isBlank() {
    return this.needsSuggestions() && !this.candidates().length;
  }

  needsSuggestions() {
    return Boolean(this.term && !this.term.complete && !isPair(this.cursor));
  }

  wishes() {
    const asks = this.isResting && this.needsSuggestions();
    return {
      have: [...this.data.list.items.map((item) => item.key), this.cursor].filter((key) => this.terms.has(key)),
      focus: this.cursor,
      suggest: asks ? { key: this.cursor, term: this.term.term, termConcept: this.term.termConcept } : null,
      concept: this.conceptCard.wish,
    };
  }

  show(data, before) {
    for (const term of data.terms) if (!this.terms.has(term.key)) this.terms.set(term.key, term);
    this.dropOutdatedRankings();
    this.reportOutcome(data, before);
    if (data.newestQueue > this.newestQueue) {
      this.newestQueue = data.newestQueue;
      // A queue mustn't change under the keys of an editor who is at work.
      if (!this.term || !(this.history.length || this.conceptCard.element.open)) return this.openQueue(data.newestQueue);
      this.message = { tone: "info", text: "A new queue is ready; choose it at the top of the list." };
    }
    this.view = { ...this.view, queue: data.list.queue, page: data.list.page };
    if (data.suggestions) this.merge(data.suggestions);
    this.conceptCard.receive(data.conceptCard);
    if (this.loading) {
      this.loading = false;
      if (data.lookedUp) this.terms.set(data.lookedUp.key, data.lookedUp);
      this.view.lookup = null;
      const items = this.listed();
      this.dropsHeldKeys ||= this.landing >= items.length;
      this.moveTo(data.lookedUp?.key ?? (items.at(this.landing) ?? items.at(-1))?.key ?? null);
      this.landing = 0;
    }
  }

  // The term on the screen keeps another model's ranking, under that model's name, until the new one comes.
  dropOutdatedRankings() {
    const { model, release, name } = this.data.ranker;
    for (const term of this.terms.values()) {
      if (!term.ranker || (term.ranker.model === model && term.ranker.release === release && term.ranker.name === name)) continue;
      Object.assign(term, { complete: false, awaitsNewOrder: true });
      if (term === this.term) this.rest(() => this.needsSuggestions());
      else Object.assign(term, { ranker: null, candidates: term.candidates.filter((each) => each.links).map((each) => ({ ...each, score: null })) });
    }
  }

  reportOutcome(data, before) {
    // After a refused undo, `z` mustn't go on to older work. The server knows what is still the last.
    if (this.undoing && data.receipt.refused.some((refusal) => isSame(refusal, this.undoing))) this.history = [];
    // The notice of a verdict would say that it stands.
    if (data.receipt.refused.some((refusal) => refusal.conflict)) this.dropNotice();
    const last = this.history.at(-1);
    const standing = last && data.verdicts[last.key];
    if (!standing || data.receipt.acknowledged[last.client] !== last.seq || this.message?.tone === "error") return;
    const replaced = before.verdicts[last.key]?.find((old) => old.curator !== data.curator && !standing.some((verdict) => verdict.action === old.action));
    const inWords = last.isPair ? pairVerdictInWords : verdictInWords;
    if (replaced) this.message = { tone: "info", text: `${last.summary}. This takes the place of ${replaced.curator}'s verdict: ${inWords(replaced, this.concepts)}.` };
  }

  // What is on the screen keeps its order, so that a key can't land on another concept.
  merge({ key, candidates, opening, problem }) {
    const term = this.terms.get(key);
    if (!term || term.complete) return;
    // These were ranked before the undo.
    if (this.outbox.pending.some((operation) => operation.kind === "undo" && operation.key === key)) return;
    this.isOpening = Boolean(opening);
    this.dropsHeldKeys ||= this.isOpening;
    if (opening) return this.rest(() => this.needsSuggestions(), OPENING_POLL_MS);
    const isRankedAnew = term === this.term && term.awaitsNewOrder && term.ranker && !problem && !this.selected;
    if (term.awaitsNewOrder && !problem) this.reorder(term, candidates);
    const known = new Map(term.candidates.map((each) => [each.concept, each]));
    for (const each of candidates) {
      const old = known.get(each.concept);
      if (old && old.score === null) Object.assign(old, { score: each.score, matched: each.matched });
      if (!old && (!term.ranked || each.score >= 0.05)) term.candidates.push(each);
    }
    Object.assign(term, { complete: true, problem, ranker: problem ? term.ranker : this.data.ranker });
    const best = this.candidates().findIndex((each) => each.concept === candidates[0]?.concept);
    if (isRankedAnew && best >= 0 && this.candidates()[best] !== this.candidate && this.message?.tone !== "error") {
      this.message = { tone: "info", text: `Ranked anew. The selected concept has stayed; ${best + 1} selects the likeliest now.` };
    }
  }

  // The selected concept stays selected, wherever the new ranking puts it.
  reorder(term, ranking) {
    if (term === this.term) this.selected = this.candidate?.concept ?? null;
    const isUnranked = (concept) => !ranking.some((candidate) => candidate.concept === concept);
    const leading = term.candidates.filter(({ concept, links }) => links || (term === this.term && concept === this.selected && isUnranked(concept)));
    Object.assign(term, { awaitsNewOrder: false, ranked: false, candidates: leading.map((candidate) => ({ ...candidate, score: null })) });
  }

  // The server's verdicts, with the operations that it hasn't seen yet on top.
  verdicts(key = this.cursor) {
    let verdicts = this.data.verdicts[key] ?? [];
    for (const each of this.outbox.pending) {
      if (each.key !== key || each.vocabulary !== this.data.vocabulary) continue;
      if (each.kind !== "undo") verdicts = [...(isPair(key) ? [] : verdicts), { termConcept: each.termConcept, relation: each.verdict, concept: each.concept }];
      else verdicts = verdicts.filter((old) => old.relation !== each.relation || (each.concept && old.concept !== each.concept));
    }
    return verdicts;
  }

  isSettled(key) {
    return this.verdicts(key).some((each) => each.relation !== "different" || isPair(key));
  }

  candidates() {
    const rejected = this.verdicts().filter((each) => REJECTING.includes(each.relation) && !isPair(this.cursor));
    return (this.term?.candidates ?? []).filter((each) => !rejected.some((verdict) => verdict.concept === each.concept));
  }

  get candidate() {
    const candidates = this.candidates();
    return candidates.find((each) => each.concept === this.selected) ?? candidates[0];
  }

  get isOpenList() {
    return this.view.filter === "open" && this.view.queue !== "judged";
  }

  listed() {
    return this.data.list.items.filter((item) => !this.isOpenList || !this.isSettled(item.key));
  }

  moveTo(key) {
    this.cursor = key;
    this.selected = null;
    for (const verdict of this.data.verdicts[key] ?? []) this.noticed.add(verdict.action);
    this.search.reset();
    this.rest(() => this.needsSuggestions());
    if (this.isBlank()) {
      this.isResting = true;
      this.send();
    }
    this.changed();
  }

  step(by) {
    const items = this.listed();
    const next = items[items.findIndex((item) => item.key === this.cursor) + by];
    const { page, pages } = this.data.list;
    if (next) this.moveTo(next.key);
    else if (page + by >= 0 && page + by < pages) {
      this.landing = by > 0 ? 0 : -1;
      this.reload({ page: page + by });
    }
  }

  select(position) {
    this.selected = this.candidates()[position]?.concept ?? this.selected;
    this.changed();
  }

  offer(concept, matched) {
    const { term } = this;
    if (!term) return;
    if (!term.candidates.some((each) => each.concept === concept)) term.candidates.unshift({ concept, matched, score: null });
    this.selected = concept;
    if (this.candidate?.concept !== concept) this.message = { tone: "info", text: "That concept was rejected for this term; undo that verdict first." };
  }

  swap() {
    const { term, candidate } = this;
    if (!term || !isPair(term.key)) return;
    const other = { ...candidate, concept: term.termConcept, matched: term.matched };
    Object.assign(term, { term: this.concepts.name(candidate.concept), termConcept: candidate.concept, matched: candidate.matched, candidates: [other] });
    this.changed();
  }

  reload(change) {
    this.loading = true;
    this.list(change);
  }

  openQueue(queue) {
    this.terms.clear();
    this.dropsHeldKeys = true;
    this.reload({ queue, page: 0, filter: "open" });
  }

  lookUp(text) {
    this.message = null;
    if (text.trim()) this.reload({ lookup: text });
  }

  judge(relation) {
    const { term } = this;
    const ofPair = isPair(this.cursor);
    const concept = VERDICTS[relation].alone && !ofPair ? null : this.candidate?.concept;
    if (!term || concept === undefined || (ofPair && relation === "new")) return;
    if (this.verdicts().some((each) => each.relation === relation && (!concept || each.concept === concept))) return;
    const position = this.listed().findIndex((item) => item.key === term.key);
    const { vocabulary } = this.data;
    const { release, model } = term.ranker ?? this.data.ranker;
    const seenVerdicts = (this.data.verdicts[term.key] ?? []).map((verdict) => verdict.action).filter((action) => this.noticed.has(action));
    const about = { key: term.key, relation, concept };
    const fields = { verdict: relation, item: term.key, term: term.term, termConcept: term.termConcept, isPair: ofPair };
    const { client, seq } = this.outbox.add({ kind: "judge", vocabulary, release, model, seenVerdicts, ...about, ...fields });
    const summary = ofPair ? `Judged: ${pairVerdictInWords({ ...about, ...fields }, this.concepts)}` : `“${term.term}” is ${verdictInWords(about, this.concepts)}`;
    this.history.push({ client, seq, summary, ...about, ...fields });
    if (relation === "new") this.refreshLocalConcepts();
    this.message = { tone: "info", text: `${summary}.` };
    this.send();
    const next = this.listed()[position + (this.isOpenList ? 0 : 1)];
    if ((relation === "different" && !ofPair) || position < 0 || (!next && !this.isOpenList)) this.moveTo(term.key);
    else if (next) this.moveTo(next.key);
    else {
      this.landing = position;
      this.reload({});
    }
  }

  // Terms that were seen before a concept was made, or undone, get their suggestions again.
  refreshLocalConcepts() {
    for (const term of this.terms.values()) {
      if (isPair(term.key)) continue;
      term.complete = false;
      term.candidates = term.candidates.filter((each) => each.links || !each.concept.startsWith(this.data.localPrefix));
    }
  }

  // This page's own last verdict or, after a reload, the editor's last that the server knows.
  undoable() {
    return this.history.at(-1) ?? ((!this.outbox.pending.length && this.data.undoable) || null);
  }

  undo(target = this.undoable()) {
    if (!target) return;
    const { action, client, seq, key, relation, concept } = target;
    const isTarget = (each) => (action ? each.key === key && each.relation === relation && (!each.concept || each.concept === concept) : isSame(each, target));
    this.history = this.history.filter((each) => !isTarget(each));
    const item = action ? { action } : { client, seq };
    this.undoing = this.outbox.add({ vocabulary: this.data.vocabulary, kind: "undo", item, key, relation, concept });
    this.message = { tone: "info", text: `Undone: ${target.summary}.` };
    if (!this.terms.has(key)) this.terms.set(key, { key, term: target.term, termConcept: target.termConcept, candidates: isPair(key) ? [{ concept }] : [] });
    const term = this.terms.get(key);
    term.complete = false;
    if (relation === "new") this.refreshLocalConcepts();
    this.send();
    this.loading = false;
    this.moveTo(key);
    // A concept that was rejected before its term was loaded has no place among the candidates yet.
    if (REJECTING.includes(relation) && !isPair(key) && !term.candidates.some((candidate) => candidate.concept === concept)) {
      term.awaitsNewOrder = true;
      this.offer(concept, null);
      this.isResting = true;
      this.changed();
    }
  }
}
