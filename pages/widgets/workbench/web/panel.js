// The panel on the right: the current mention's links, and what can be done with it.

import { confidence } from "./concepts.js";
import { button, count, fill, h } from "./dom.js";

export const RULING_HELP = [
  ["a", "Accept the prediction"],
  ["1 … 9", "Choose an alternative"],
  ["i", "Keep the imported link"],
  ["s", "Search by name, synonym or id"],
  ["n", "No concept"],
  ["x", "Not an entity; its undecided repeats go too"],
  ["h", "Keep an adding or a rejection to its one place"],
  ["u", "Unsure, with a note"],
  ["c", "Give it parts, or several ids"],
  ["v", "View the concept's card, and choose among its parents and children"],
  ["g", "Show or hide the guidelines"],
];
export const EDITOR_HELP = [
  ["p", "Save a composite's parts"],
  ["o", "One entity, or not a composite"],
];

export class Panel {
  // The screen gives `position()` for the heading, `reach()` for below it, and `emptyText()`.
  constructor(session, screen) {
    this.session = session;
    this.screen = screen;
    this.top = h(".stack");
    this.bottom = h(".stack");
    this.element = h("aside.panel", { "aria-label": "Decision" }, this.top, session.note.element, session.thread?.element, session.search.element, this.bottom, session.conceptCard.element);
    // Setting the position makes the browser lay the page out, so it is set only when needed.
    this.element.addEventListener("scroll", () => (this.isScrolled = this.element.scrollTop > 0));
  }

  get onlyEdits() {
    return this.session.data.mode === "composites";
  }

  act(key) {
    const { session } = this;
    const { editor, mention } = session;
    if (!mention) return;
    if (key === "v") session.inspect();
    if (session.source.locked) return;
    if (editor) {
      if (key === "p") editor.saveParts();
      if (key === "o") editor.link.length > 1 ? editor.saveOneEntity() : editor.saveNotComposite();
      if (key === "Escape" && !this.onlyEdits) session.edit(false);
      return;
    }
    if (key === "a") session.choose(0);
    if (/\d/.test(key)) session.choose(Number(key));
    if (key === "i") session.keep();
    if (key === "n") session.decide("no_concept", { link: [] });
    if (key === "x") session.decide("not_entity", {});
    if (key === "u") session.note.open();
    if (key === "q") session.thread?.open();
    if (key === "s") session.search.open();
    if (key === "c") session.edit(true);
  }

  render() {
    const { session } = this;
    const { mention, editor, search } = session;
    // Another mention or editor gets new elements, and with them new handlers.
    if (this.shown !== (editor ?? mention)) {
      for (const part of [this.top, this.bottom]) fill(part);
      if (this.isScrolled) this.element.scrollTop = 0;
    }
    this.shown = editor ?? mention;
    search.element.hidden = !mention || session.source.locked || Boolean(editor && !search.choose);
    search.render();
    session.thread?.render();
    const action = (label, key) => button(label, key, () => this.act(key));
    if (!mention) {
      fill(this.top, h("p.hint", {}, session.loading ? "Opening…" : this.screen.emptyText()));
      fill(this.bottom);
    } else if (session.source.locked) {
      fill(this.top, this.heading(mention), session.attributes?.render(mention), this.decision(mention), mention.imported.link && h("section.card", {}, h("h4", {}, "Imported"), this.label(mention.imported)));
      fill(this.bottom);
    } else if (editor) {
      const leave = this.onlyEdits ? button("Skip", "j", () => session.step(1), { "data-repeats": true }) : button("Back", "Esc", () => session.edit(false));
      fill(this.top, this.heading(mention), !search.choose && editor.render());
      const back = () => (search.reset(), session.changed());
      fill(this.bottom, h(".buttons", {}, search.choose ? button("Back", "Esc", back) : leave));
    } else {
      const { unaided } = session.source;
      fill(this.top, this.heading(mention), session.attributes?.render(mention), this.decision(mention), !unaided && [this.prediction(mention), this.imported(mention)]);
      fill(
        this.bottom,
        h(".buttons", {}, action("No concept", "n"), action("Not an entity", "x"), action("Unsure", "u"), !mention.misplaced && action("Parts or several ids", "c"), session.thread && action("Comment", "q")),
        session.relations?.ofMention(mention),
        !session.searching && !unaided && [this.alternatives(mention), this.suggestions(mention)],
      );
    }
  }

  heading(mention) {
    const { role, link } = this.session.label(mention);
    const kind = role === "CompositeMention" ? "composite" : !role && link?.length > 1 && "unlabeled composite";
    return h(
      "header",
      {},
      h("h3", {}, mention.text),
      h("p.hint", {}, [mention.type, kind, this.screen.position(mention)].filter(Boolean).join(" · ")),
      mention.semanticTypes?.length > 0 && h("p.hint", {}, mention.semanticTypes.join(" · ")),
      this.screen.nesting?.(mention),
      mention.misplaced && h("p.flag", {}, "⚠ The file's offsets don't match this text."),
      !this.session.source.locked && this.screen.reach?.(mention),
    );
  }

  decision(mention) {
    const decision = this.session.decision(mention);
    if (!decision) return null;
    const { standing, verdict, curator, bulk, note, earlierLink } = decision;
    if (standing === "withheld") return h("p.hint", {}, "It was left out of a card's answer, so no answer in bulk reaches it.");
    if (standing === "reopened") {
      const earlier = earlierLink ? ` ${curator} had decided on ${this.session.concepts.names(earlierLink)}.` : "";
      return h("section.card.differs.reopened", {}, h("h4", {}, "Reopened: it has no link now"), h("p.hint", {}, `Its type or its words have changed.${earlier}`));
    }
    if (standing === "amended") {
      const what = verdict === "replace_ids" ? "Ids replaced" : "Role or parts given";
      return h("section.card.amended", {}, h("h4", {}, `${what} by ${curator}; the link isn't reviewed`), decision.link && this.label(decision));
    }
    if (verdict === "unsure") return h("section.card.differs.unsure", {}, h("h4", {}, curator ? `? ${curator} is unsure` : "Saving…"), note);
    const by = curator ? `✓ Decided by ${curator}${bulk ? ", in bulk" : ""}` : "Saving…";
    const oneEntity = verdict === "one_entity" && h("p.hint", {}, "One entity that needs several ids.");
    return h("section.card.decision", {}, h("h4", {}, by), decision.link ? this.label(decision) : h("em", {}, "Not an entity"), oneEntity);
  }

  prediction(mention) {
    const { session } = this;
    const [best] = session.candidates(mention);
    if (!best) return h("section.card", {}, h("p.hint", {}, `No prediction: the model has none for these words, or no vocabulary serves ${mention.type}.`));
    return h(
      "section.card.prediction",
      {},
      h(".row", {}, h("h4.grow", {}, `Prediction · ${session.source.modelName}`), confidence(best.confidence)),
      this.label(best),
      session.concepts.definition(best.link),
      h(".row", {}, h("p.hint.grow", {}, best.reason), button("Accept", "a", () => session.choose(0), { kind: "primary" })),
    );
  }

  imported(mention) {
    const { session } = this;
    const { imported } = mention;
    if (!imported.link) return h("p.hint", {}, this.origin(mention));
    const [best] = session.candidates(mention);
    const agrees = session.concepts.same(best?.link, imported.link);
    const others = session.otherImports();
    const relation = !best ? "" : agrees ? " · = the prediction" : " · ≠ the prediction";
    return h(
      `section.card.imported${best && !agrees ? ".differs" : ""}`,
      {},
      h(".row", {}, h("h4.grow", {}, `Imported${relation}`), button("Keep", "i", () => session.keep())),
      this.label(imported),
      others > 0 && h("p.hint", {}, `${count(others, "repeat")} came with another link. Keep gives each mention its own.`),
    );
  }

  origin({ detected, edited, offered, spanConfidence }) {
    if (edited) return "A curator added or edited it.";
    if (!detected) return "It came without a link.";
    if (offered) return "Offered, since a curator added these words elsewhere. Check them here.";
    const chance = spanConfidence === null ? "" : `, and ${Math.min(Math.round(100 * spanConfidence), 99)}% likely to be a mention`;
    return `Found automatically${chance}. Check its words too.`;
  }

  alternatives(mention) {
    const { session } = this;
    const others = session.candidates(mention).slice(1, 10);
    const rows = others.map((candidate, n) =>
      h(
        "button.option",
        { onclick: () => session.choose(n + 1) },
        h("kbd", {}, String(n + 1)),
        h("span.grow", {}, session.concepts.show(candidate.link, { inButton: true }), h("span.hint.clamp.one", { title: candidate.reason }, candidate.reason)),
        confidence(candidate.confidence),
        session.concepts.info(candidate.link),
      ),
    );
    return rows.length > 0 && h("section.alternatives", {}, h("h4", {}, "Alternatives"), rows);
  }

  suggestions(mention) {
    const { session } = this;
    const own = session.suggested.get(mention.id);
    const rows = (own?.found ?? []).map(({ link, matched, score }) =>
      h(
        "button.option",
        { onclick: () => session.decide("choose", { link }) },
        h("span.grow", {}, session.concepts.show(link, { inButton: true }), matched !== session.concepts.name(link[0]) && h("span.hint.clamp.one", {}, `as “${matched}”`)),
        confidence(score),
        session.concepts.info(link),
      ),
    );
    const note = own && (own.problem ?? (own.opening ? "Opening the model and its index…" : !rows.length && "None."));
    return h("section.suggestions", {}, h("h4", {}, `Concepts with similar names${own?.models ? ` · ${own.models}` : ""}`), rows, note && h("p.hint", {}, note));
  }

  label({ link, parts }) {
    const { concepts, text } = this.session;
    const ofParts = (parts ?? []).flatMap((part) => part.link);
    const rows = (parts ?? []).map((part) =>
      h(".individual", {}, h("span.hint", {}, `“${text.words(part.fragments)}”`), concepts.show(part.link)),
    );
    return [!(rows.length && concepts.same(link, ofParts)) && concepts.show(link), rows];
  }
}
