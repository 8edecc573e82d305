// A concept's card: its definition and synonyms, its parents and children, its use in the corpus, and its source.

import { ConceptTree } from "./concept-tree.js";
import { ConceptNote } from "./project/concept-note.js";
import { screenLink } from "./project/controls.js";
import { button, count, fill, h, modal, scrolling } from "./dom.js";

export class ConceptCard {
  element = modal("Concept");
  asked = null;
  // The other concepts of the link that it was opened for.
  link = [];
  // What was asked for before each step through the hierarchy, and the concept that the step led to.
  trail = [];

  // The session's `chooser(id, link)` says what a choice from the card would do, or gives null.
  constructor(session) {
    this.session = session;
    this.tree = new ConceptTree(this, session.concepts);
    this.note = new ConceptNote(session);
    [this.top, this.actions, this.bottom] = [h(".stack"), h(".stack"), h(".stack")];
    this.element.classList.add("concept-card");
    this.element.append(h(".stack", {}, this.top, this.note.element, this.tree.element, this.actions, this.bottom));
  }

  open(id, link = [id]) {
    [this.link, this.trail, this.cursor] = [link, [], this.session.cursor];
    this.chooser = this.session.chooser(id, link);
    this.tree.hierarchy = this.facts = this.note.editing = null;
    if (!this.element.open) this.element.showModal();
    this.ask({ concept: id });
  }

  ask({ concept, filter = "", page = 0 }, landing = null) {
    this.asked = { concept, mention: this.chooser?.mention ?? null, filter, page };
    this.landing = landing;
    this.tree.isStale = true;
    if (this.tree.filter.value.trim() !== filter) this.tree.filter.value = filter;
    this.render();
    this.session.send();
  }

  visit(id) {
    const { concepts } = this.session;
    if (concepts.same([id], [this.asked.concept])) {
      this.tree.active = this.tree.hierarchy.concept;
      return this.render();
    }
    this.trail.push([this.asked, id]);
    this.ask({ concept: id });
  }

  back() {
    if (this.trail.length) this.ask(...this.trail.pop());
  }

  narrow(change, landing = "first") {
    this.ask({ ...this.asked, ...change }, landing);
  }

  get wish() {
    return this.element.open && this.tree.isStale ? this.asked : null;
  }

  receive(facts) {
    if (!facts || !this.wish || Object.entries(this.asked).some(([field, value]) => facts.asked[field] !== value)) return;
    this.facts = facts;
    this.tree.show(facts.hierarchy, this.landing);
    this.render();
    if (this.element.getRootNode().activeElement !== this.tree.filter && !this.note.editing) this.tree.list.focus();
  }

  isCommand(event, key) {
    // A button that Tab has reached keeps its Enter.
    if (key === "Enter" && event.composedPath()[0].matches?.("button, a") && !this.tree.isStale) return false;
    return Boolean(this.command(key)) && !(key === "a" && event.repeat);
  }

  act(key) {
    if (["?", "v", "Escape"].includes(key)) this.element.close();
    else this.command(key)?.();
  }

  command(key) {
    const { tree } = this;
    const enter = () => tree.choice && this.visit(tree.choice.link[0]);
    return {
      ArrowDown: () => tree.move(1),
      ArrowUp: () => tree.move(-1),
      j: () => tree.move(1),
      k: () => tree.move(-1),
      PageDown: () => tree.turn(1),
      PageUp: () => tree.turn(-1),
      ArrowRight: enter,
      Enter: enter,
      ArrowLeft: () => this.back(),
      Backspace: () => this.back(),
      s: () => tree.openFilter(),
      a: () => this.choose(),
      n: () => this.note.edit(this.asked.concept),
    }[key];
  }

  // Why the highlighted concept can't be chosen.
  obstacle(row) {
    if (this.session.cursor !== this.cursor) return "The screen has moved on since this card was opened.";
    if (row.caveat) return `It is ${row.caveat}, so it can't be chosen.`;
    return row.known ? this.chooser.obstacle?.(row.link) : "An id that the vocabulary lacks can't be chosen here.";
  }

  choose() {
    const row = this.tree.choice;
    if (!row || !this.chooser) return;
    if (this.obstacle(row)) return this.render();
    this.element.close();
    this.chooser.choose(row.link);
    this.session.changed();
  }

  render() {
    const { concepts } = this.session;
    const asked = this.asked.concept;
    const facts = this.facts?.asked.concept === asked ? this.facts : null;
    const source = facts?.url && h("a", { href: facts.url, target: "_blank", rel: "noreferrer" }, `Open at ${new URL(facts.url).host}`);
    const others = this.trail.length ? [] : this.link.filter((id) => id !== asked);
    const before = this.trail.at(-1)?.[0].concept;
    fill(
      this.top,
      h(
        ".row",
        {},
        h("h3.grow", {}, concepts.name(asked)),
        before && button("Back", "←", () => this.back(), { title: `Back to ${concepts.name(before)}` }),
        button("Close", "Esc", () => this.element.close()),
      ),
      h(".row", {}, h("span.id.grow", {}, asked, facts?.types?.map((type) => ` · ${type}`)), source),
      scrolling(".stack.about", "About the concept", facts ? this.details(facts) : h("p.hint", {}, "Opening…")),
    );
    this.note.render(asked);
    this.tree.render();
    fill(this.actions, this.tree.hierarchy && this.choiceControls());
    fill(this.bottom, others.length > 0 && this.section("Linked together with", this.choices(others, this.link)));
  }

  choiceControls() {
    const row = this.tree.choice;
    const keys = h("span.hint.inline", {}, h("kbd", {}, "↑"), h("kbd", {}, "↓"), " highlight · ", h("kbd", {}, "→"), " or a click opens");
    if (!this.chooser) return keys;
    const obstacle = row && this.obstacle(row);
    const name = row ? this.session.concepts.name(row.link[0]) : "…";
    return [
      h(".row", {}, h(".grow", {}, button(this.chooser.label(name), "a", () => this.choose(), { kind: "primary", disabled: !row || Boolean(obstacle) })), keys),
      h("p.flag.obstacle", { role: "alert" }, obstacle && `⚠ ${obstacle}`),
    ];
  }

  details({ definition, synonyms, synonymCount, use }) {
    const more = synonymCount - synonyms?.length;
    const strings = use?.strings.map(([text, number]) => `“${text}” ${number.toLocaleString("en")}`).join(" · ");
    return [
      synonyms
        ? [
            this.section("Definition", definition),
            this.section("Synonyms", synonyms.length > 0 && h("p.synonyms", {}, synonyms.join(" · "), more > 0 && ` and ${more.toLocaleString("en")} more`)),
          ]
        : h("p.flag", {}, use ? "⚠ No vocabulary of this corpus has this id." : "⚠ The vocabulary has no concept with this id."),
      use && this.section("In this corpus", use.mentions ? [`${count(use.mentions, "mention")} in ${count(use.documents, "document")}: ${strings} · `, screenLink("search", { corpus: this.session.data.corpusName, concept: this.asked.concept }, "List them all")] : "No mention is linked to it."),
    ];
  }

  section(title, content) {
    return h("section", {}, h("h4", {}, title), content || h("p.hint", {}, "The vocabulary gives none."));
  }

  choices(ids, link) {
    const choice = (id) => button(this.session.concepts.name(id), null, () => this.open(id, link), { kind: "link", title: id });
    return h(".row.wrap", {}, ids.map(choice));
  }
}
