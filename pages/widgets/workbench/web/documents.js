// Review and Composites: a list, a document, and a panel for the current mention.

import { bulkNotice, spreadNotice } from "./notices.js";
import { button, fill, h, scrolling } from "./dom.js";
import { ItemList } from "./list.js";
import { EDITOR_HELP, Panel, RULING_HELP } from "./panel.js";
import { Session } from "./session.js";
import { Shell } from "./shell.js";
import { SpanTools } from "./spans.js";

const FEWEST_SECTIONS = 3;
const SIGNS = { "✓": "decided", "≈": "in bulk", "?": "unsure", "✕": "no entity", "≠": "imported and predicted differ", "¬": "negated", "†": "has an attribute", "!": "attribute suggested", "✎": "open question" };
const REVIEW_HELP = [
  ...RULING_HELP,
  ["r", "Apply to this mention, its document or the corpus"],
  ["j k", "Next or previous mention"],
  [". ,", "Next or previous section"],
  ["d", "Mark the document done"],
  ["e", "Add the selected words, and offer them elsewhere"],
  ["m f", "Move the mention to them, or add them to it"],
  ["[ ]", "Take in the word before, or after"],
  ["{ }", "Drop the first word, or the last"],
  ["t", "Change the type"],
  ["y w", "A suggested attribute is right, or wrong"],
  ["b", "Attributes; then a number sets one or takes it away"],
  ["q", "Comment; Shift+Enter resolves the question"],
  ["l", "Relations. There j k move, a accepts, x removes, e adds and c changes"],
];

export class DocumentScreen extends Shell {
  keys = /^([a-z1-9,.[\]{}]|Escape)$/;

  constructor(data) {
    super();
    const session = (this.session = new Session(data, () => this.render()));
    this.help = [...(session.isReview ? REVIEW_HELP : [["j k", "Next or previous composite"]]), ...EDITOR_HELP];
    this.list = new ItemList(session);
    this.panel = new Panel(session, this);
    this.spans = session.isReview ? new SpanTools(session, this.listeners.signal) : null;
    this.reader = scrolling(".reader", "Text");
    this.legend = h(".legend");
    // Below the text, so that no word moves while it is being selected.
    this.prompts = h(".notices", { role: "status" });
    this.sections = h("select", {
      "aria-label": "Section",
      onchange: () => {
        this.goToSection(this.sections.selectedIndex);
        this.sections.blur();
      },
    });
    const middle = h(".middle", {}, this.toolbar, this.notices, this.sections, this.reader, this.prompts, this.spans?.element, this.legend);
    this.element = h(`.workbench.${data.mode}`, {}, this.list.element, session.guidelines.element, middle, this.panel.element, session.relations.element);
  }

  place() {
    const { session } = this;
    return session.loading ? {} : { document: session.view.document, mention: session.cursor, relation: session.relations.isOpen && session.relations.current?.relation?.id };
  }

  act(key) {
    const { session } = this;
    if (key === "z") return session.undo();
    if (key === "h") return session.keepToOnePlace();
    if (key === "g") return session.guidelines.toggle();
    if (!session.source) return;
    if (session.relations.isOpen) return key === "d" && !session.relations.form ? session.finishDocument() : session.relations.act(key);
    if (key === "l" && session.isReview) return session.relations.open();
    if (session.attributes.act(key)) return;
    const { scopes, scope } = session;
    if (key === "j" || key === "k") session.step(key === "j" ? 1 : -1);
    if (key === "." || key === ",") this.goToSection(this.sections.selectedIndex + (key === "." ? 1 : -1));
    if (key === "d") session.finishDocument();
    if (key === "r" && session.isReview) session.setScope(scopes[(scopes.indexOf(scope) + 1) % scopes.length]);
    if (/^([emft[\]{}]|Escape)$/.test(key) && !session.editor) this.spans?.act(key);
    this.panel.act(key);
  }

  sectionOf(mention) {
    const { source, text } = this.session;
    const { passage } = text.blockAt(mention.fragments[0][0]);
    return source.sections.findLastIndex((each) => each.passage <= passage);
  }

  goToSection(position) {
    const { session } = this;
    const { sections, mentions } = session.source;
    if (!sections[position]) return;
    const first = session.isReview && mentions.find((each) => this.sectionOf(each) === position);
    if (first) session.moveTo(first.id);
    else if (session.isReview) session.parkAt(session.text.blocks.find((each) => each.passage === sections[position].passage).start);
    this.sections.selectedIndex = position;
    const top = (element) => element.getBoundingClientRect().top;
    this.reader.scrollTop += top(session.text.paragraphs.get(sections[position].passage)) - top(this.reader) - 8;
  }

  render() {
    const { session } = this;
    const { text, source, mention } = session;
    this.element.classList.toggle("loading", session.loading);
    if (this.shown !== source) this.renderDocument();
    if (!text) fill(this.reader, !session.loading && h("p.empty", {}, this.emptyQueueText()));
    if (mention && mention.id !== text.cursor && !this.sections.hidden) this.sections.selectedIndex = Math.max(this.sectionOf(mention), 0);
    const unsaved = session.unsaved();
    const signs = new Map(source?.mentions.map((each) => [each, this.sign(each, unsaved)]));
    const extras = new Map(source?.mentions.map((each) => [each, session.attributes.signs(each) + (session.thread.isOpen(each) ? "✎" : "")]));
    const used = new Set(["✓", ...signs.values(), ...[...extras.values()].join("")]);
    fill(this.legend, text && [text.legend(), Object.entries(SIGNS).map(([sign, means]) => used.has(sign) && h("span", {}, `${sign} ${means}`))]);
    this.spans?.render();
    const { relations } = session;
    this.panel.render();
    relations.render();
    this.panel.element.hidden = relations.isOpen;
    session.guidelines.render(this.element);
    this.renderToolbar();
    if (!session.loading) text?.update(relations.isOpen ? null : session.cursor, (each) => signs.get(each), (each) => extras.get(each));
    if (!session.loading) text?.light(relations.lit, relations.isOpen && !relations.form && relations.current?.suggested?.sentence);
    this.renderRestSoon();
  }

  renderRest() {
    this.list.render();
  }

  renderDocument() {
    const { text, source } = this.session;
    const top = this.shown?.name === source?.name ? this.reader.scrollTop : 0;
    this.shown = source;
    this.spans?.take();
    this.sections.hidden = !(source?.sections.length >= FEWEST_SECTIONS);
    if (!text) return;
    text.cursor = undefined;
    this.sections.replaceChildren(...source.sections.map((each) => h("option", {}, each.title)));
    this.reader.replaceChildren(text.element);
    this.reader.scrollTop = top;
  }

  emptyQueueText() {
    const left = Object.values(this.session.data.list.counts).some((number) => number);
    return left
      ? "None of this kind is left. The list's other filters have more."
      : "No composite needs a look. Retrain to learn from the ones that you relabelled.";
  }

  emptyText() {
    const { source, isReview } = this.session;
    if (!source) return "";
    if (!source.mentions.length) return `This document has no mentions.${source.locked ? "" : " Select words to add one."}`;
    if (this.session.awaitsMisses) return "Read the text once more for mentions that were missed. Click a mention to look at it again.";
    if (this.session.parked !== null) return "There is no mention here. Press j for the next one.";
    return isReview ? "Nothing is left to decide here. Click a mention to look at it again." : "Choose a composite from the list, or click a mention to edit it.";
  }

  position(mention) {
    const { mentions } = this.session.source;
    return `${mentions.indexOf(mention) + 1} of ${mentions.length}`;
  }

  nesting(mention) {
    const { session } = this;
    const isInside = (inner, outer) => inner !== outer && inner.fragments.every(([start, end]) => outer.fragments.some(([from, to]) => from <= start && end <= to));
    const others = session.source.mentions.filter((each) => (isInside(mention, each) || isInside(each, mention)) && session.decision(each)?.verdict !== "not_entity");
    const link = (each) => [" ", button(`“${each.text}”`, null, () => session.moveTo(each.id), { kind: "link" })];
    const row = (label, listed) => listed.length > 0 && h("p.hint.nesting", {}, label, listed.map(link));
    return [row("Inside", others.filter((each) => isInside(mention, each))), row("Holds", others.filter((each) => !isInside(mention, each)))];
  }

  reach(mention) {
    const { session } = this;
    const here = session.repeats(mention).length + 1;
    const labels = { mention: "This mention", document: `Document ×${here}`, corpus: `Corpus ×${(mention.repeats + here).toLocaleString("en")}` };
    const titles = { document: "Also its repeats here that have no decision of their own", corpus: "Also those in other documents, which are recorded as bulk" };
    const choice = (scope) => button(labels[scope], null, () => session.setScope(scope), { kind: "chip", title: titles[scope], "aria-pressed": String(scope === session.scope) });
    return session.isReview && h(".filters.scope", { role: "group", "aria-label": "Apply to" }, h("span.hint", {}, "Apply to ", h("kbd", {}, "r")), session.scopes.map(choice));
  }

  sign(mention, unsaved) {
    const { session } = this;
    const decision = session.decision(mention, unsaved);
    if (session.isBeingWithdrawn(mention, unsaved)) return "✕";
    if (decision && !decision.open) return { unsure: "?", not_entity: "✕" }[decision.verdict] ?? (decision.bulk ? "≈" : "✓");
    const best = mention.imported.link && session.candidates(mention, unsaved)[0];
    return best && !session.concepts.same(best.link, mention.imported.link) ? "≠" : "";
  }

  renderToolbar() {
    const { session } = this;
    const { source: open } = session;
    const unsaved = session.unsaved();
    const decided = open?.mentions.filter((each) => !session.isOpen(each, unsaved) && session.decision(each, unsaved)?.verdict !== "unsure").length;
    const progress = open && session.isReview && !session.loading && `${decided} of ${open.mentions.length} decided`;
    fill(
      this.toolbar,
      this.drawer.button(),
      h("span.grow.place", {}, open && h("b.name", {}, open.name), " ", h("span.hint.inline", {}, progress)),
      session.isReview && session.relations.button(),
      this.savedAndUndo(),
      open?.markedBy && !open.locked && !session.outbox.pending.length && button("Reopen", null, () => session.reopenDocument()),
      session.isReview && button(open?.locked ? "Next" : "Done, next", "d", () => session.finishDocument(), { kind: session.awaitsMisses ? "primary" : "plain" }),
    );
    const misses = ["Any missed? Select its words and press ", h("kbd", {}, "e"), ". When none is left, press ", h("kbd", {}, "d"), " to mark the document done."];
    fill(this.prompts, spreadNotice(session), session.awaitsMisses && h("p.note.misses", {}, open.mentions.length > 0 && h("b", {}, "No mention is left to decide. "), misses));
    const hidden = open?.unaided ? " Predictions and imported links are hidden." : "";
    this.renderNotices(
      open?.blind && h("p.note", {}, `Blind: you see only your own work, which counts once it is adjudicated.${hidden}`),
      open?.locked && h("p.note", {}, "Others are annotating this document blind. Until it is adjudicated, you can only read it."),
      !session.isReview && bulkNotice(session),
      open?.split === "test" && h("p.note", {}, "Test split: decisions here correct its labels, and are never trained on."),
    );
  }
}
