// Deciding on mentions, whether they are in a document or on a card.

import { Channel, OPENING_POLL_MS } from "./channel.js";
import { ConceptCard } from "./concept-card.js";
import { CompositeEditor } from "./editor.js";
import { NoteField } from "./note.js";
import { GuidelinesPane } from "./project/guidelines.js";
import { ConceptSearch } from "./search.js";

const MOST_SUGGESTED = 200;
export const EDITS = ["add", "reshape", "limit"];

// A subclass gives `mention`, its `text`, the `source` that both came in, the `upcoming()` mention,
// the others that a decision has `reached()`, and what follows a decision.
export class Rulings extends Channel {
  editor = null;
  loading = true;
  // The synonymy model's suggestions, by mention.
  suggested = new Map();
  search = new ConceptSearch(this, (link) => this.decide("choose", { link }));
  note = new NoteField(this);
  conceptCard = new ConceptCard(this);
  guidelines = new GuidelinesPane(this);
  savesNotes = true;

  constructor(data, changed) {
    super(data, changed);
    this.concepts.inspect = (link) => this.conceptCard.open(link[0], link);
  }

  // Whether a key would act on something that the server has yet to send.
  awaits(key) {
    if (key === "z" && !this.undoable()) return this.outbox.pending.length > 0;
    if (key === "h") return this.outbox.pending.length > 0;
    return this.loading || this.search.picksOnArrival || Boolean(this.editor?.awaitsProposal);
  }

  lacksSuggestions(mention) {
    const own = this.suggested.get(mention?.id);
    return Boolean(mention && !this.editor && !this.source.unaided && (!own || own.opening));
  }

  needsSuggestions() {
    return this.lacksSuggestions(this.mention);
  }

  wishes() {
    return {
      have: this.tokens(),
      propose: this.editor?.awaitsProposal ? this.editor.mention.id : null,
      // Those for the next mention then come with the next save's answer, and need no message.
      suggest: this.mention && {
        mentions: [this.mention, this.upcoming()].filter((each) => this.lacksSuggestions(each)).map((each) => each.id),
        resting: this.isResting && !this.searching && !this.outbox.pending.length ? this.cursor : null,
      },
      concept: this.conceptCard.wish,
      guidelines: this.guidelines.wish,
    };
  }

  show(data) {
    if (this.suggested.size > MOST_SUGGESTED) this.suggested = new Map([...this.suggested].slice(-MOST_SUGGESTED / 2));
    for (const [id, each] of Object.entries(data.suggestions)) this.suggested.set(Number(id), each);
    if (this.suggested.get(this.cursor)?.opening) this.rest(() => this.needsSuggestions(), OPENING_POLL_MS);
    if (this.editor?.awaitsProposal && data.proposal?.mention === this.cursor) this.editor.propose(data.proposal.parts);
    this.conceptCard.receive(data.conceptCard);
    if (this.conceptCard.element.open) this.conceptCard.note.render(this.conceptCard.asked.concept);
    this.guidelines.receive(data.guidelines);
  }

  // This corpus's decisions on links that the server hasn't seen yet.
  unsaved() {
    return this.outbox.standing.filter((each) => each.corpus === this.data.corpus && each.kind === "decide");
  }

  label(mention) {
    return this.decision(mention) ?? mention.imported;
  }

  // The link that an unsaved decision gives to the same words.
  offered(mention, unsaved = this.unsaved()) {
    const last = unsaved.findLast((each) => each.link && isRepeat(each.about, mention));
    return last && { link: last.link, confidence: null, reason: `An earlier decision on “${last.about.text}” in document ${last.about.document}.` };
  }

  ranked(mention, candidates, decided) {
    const { link, parts } = this.label(mention);
    const own = decided && candidates.find((each) => this.concepts.same(each.link, decided.link));
    const ranked = !decided || (own && own === candidates[0]) ? candidates : [{ ...decided, parts: own?.parts ?? [] }, ...candidates.filter((each) => each !== own)];
    // Choosing the link that it has keeps the parts that it has, so those are the ones to show.
    return parts.length ? ranked.map((each) => (this.concepts.same(each.link, link) ? { ...each, parts } : each)) : ranked;
  }

  moveTo(mention, editing = false) {
    this.cursor = mention;
    // A colleague's decision that turns up under the cursor is easily missed, so it counts as unseen.
    this.seen = this.source?.seen;
    this.closeFields();
    this.rest(() => this.needsSuggestions());
    this.edit(editing);
  }

  closeFields() {
    this.search.reset();
    this.note.close();
  }

  edit(wanted) {
    this.editor = wanted && this.mention && !this.mention.misplaced ? new CompositeEditor(this, this.mention) : null;
    if (this.editor?.awaitsProposal) this.send();
    this.changed();
  }

  choose(rank) {
    const candidate = this.mention && this.candidates(this.mention)[rank];
    if (candidate) this.decide(rank ? "choose" : "accept", { link: candidate.link, parts: candidate.parts });
  }

  keep() {
    if (this.mention?.imported.link) this.decide("keep", { link: this.mention.imported.link });
  }

  // How many other imported links a Keep would leave as they are.
  otherImports() {
    const { imported } = this.mention;
    return this.reached().filter((each) => each.imported.link && !this.concepts.same(each.imported.link, imported.link)).length;
  }

  inspect() {
    const { mention } = this;
    const link = [this.decision(mention), this.candidates(mention)[0], mention.imported].find((each) => each?.link?.length)?.link;
    if (link) this.conceptCard.open(link[0], link);
  }

  // What a choice does on the card that is opened for one concept of a link.
  chooser(opened, link) {
    const { mention, editor, search } = this;
    if (!mention || this.source.locked) return null;
    const chooser = (label, choose) => ({ mention: mention.id, label, choose });
    const pick = (chosen) => search.pick({ link: chosen });
    if (search.choose) return chooser((name) => `Use ${name}`, pick);
    if (editor) return chooser((name) => `Use ${name} in place of ${this.concepts.name(opened)}`, (chosen) => editor.replace(opened, chosen));
    const isComposite = link.length > 1 || this.label(mention).link?.length > 1;
    return chooser((name) => `Link “${mention.text}” to ${name}${isComposite ? " alone" : ""}`, pick);
  }

  // What an operation on a mention says about it, and about what was on the screen.
  about(mention, document) {
    const { model, vocabularies } = this.source;
    const { id, text, type, key, shortForms } = mention;
    return { item: id, about: { text, type, key, shortForms, document }, shown: { text, type }, model, vocabularies, seen: this.seen };
  }

  // `back` is what an undo needs to put the screen back.
  act(fields, summary, back) {
    const { client, seq, kind, item } = this.outbox.add({ corpus: this.data.corpus, ...fields });
    this.history.push({ client, seq, kind, item, summary, ...back });
    this.message = null;
    this.send();
  }

  // What the last added or rejected mention did elsewhere, unless a change to that is on its way.
  spread() {
    const changes = (each) => each.kind !== "done" && (each.kind !== "decide" || each.verdict === "not_entity");
    return this.outbox.pending.some(changes) ? null : this.data.spread;
  }

  keepToOnePlace() {
    const spread = this.spread();
    if (!spread?.canLimit) return;
    this.act({ kind: "limit", item: { action: spread.action } }, "keeping it to one place", { restores: null });
    this.message = { tone: "info", text: "Kept to that one place. Its repeats are as they were before." };
    this.changed();
  }

  // This page's own last step or, after a reload or a bulk action, the last that the server knows.
  undoable() {
    const conflict = this.conflicts.open.at(-1);
    const isLast = conflict && !this.history.some((each) => each.client !== conflict.operation.client || each.seq > conflict.operation.seq);
    if (isLast) return { conflict, summary: `your unsaved change to “${conflict.operation.about.text}”` };
    const known = !this.outbox.pending.length && this.data.undoable;
    return (known?.bulk ? known : this.history.at(-1)) ?? (known || null);
  }

  undo() {
    const target = this.undoable();
    if (!target) return;
    const { action, client, seq, restores, conflict } = target;
    const message = (this.message = { tone: "info", text: `Undone: ${target.summary}.` });
    if (conflict) return this.conflicts.resolve(conflict, null);
    if (!action) this.history.pop();
    this.outbox.add({ corpus: this.data.corpus, kind: "undo", item: action ? { action } : { client, seq }, restores });
    this.send();
    if (target.kind !== "concept_note") this.returnTo(target);
    this.message = message;
    this.changed();
  }
}

export function isRepeat(first, second) {
  return first.key === second.key && first.type === second.type;
}
