// The panel on the right: the current mention's links, and what can be done with it.

import { confidence } from "./concepts.js";
import { button, fill, h } from "./dom.js";

export class Panel {
  constructor(session) {
    this.session = session;
    this.top = h(".stack");
    this.bottom = h(".stack");
    this.element = h("aside.panel", {}, this.top, session.search.element, this.bottom);
  }

  render() {
    const { session } = this;
    const { mention, editor, search } = session;
    // Another mention or editor gets new elements, and with them new handlers.
    if (this.shown !== (editor ?? mention)) {
      for (const part of [this.top, this.bottom]) fill(part);
      this.element.scrollTop = 0;
    }
    this.shown = editor ?? mention;
    search.element.hidden = !mention || Boolean(editor && !search.choose);
    search.render();
    if (!mention) {
      fill(this.top, h("p.hint", {}, this.emptyText()));
      fill(this.bottom);
    } else if (editor) {
      const leave = session.isReview
        ? button("Back", "Esc", () => session.edit(false))
        : button("Skip", "j", () => session.step(1));
      fill(this.top, this.heading(mention), !search.choose && editor.render());
      const back = () => (search.reset(), session.changed());
      fill(this.bottom, h(".buttons", {}, search.choose ? button("Back", "Esc", back) : leave));
    } else {
      fill(this.top, this.heading(mention), this.decision(mention), this.prediction(mention), this.imported(mention));
      fill(
        this.bottom,
        h(
          ".buttons",
          {},
          button("No concept", "n", () => session.decide("no_concept", { link: [] })),
          !mention.misplaced && button("Parts or several ids", "c", () => session.edit(true)),
        ),
        !session.searching && [this.alternatives(mention), this.suggestions(mention)],
      );
    }
  }

  emptyText() {
    const { session } = this;
    if (session.loading) return "Opening…";
    if (!session.document) return "";
    if (!session.document.mentions.length) return "This document has no mentions.";
    return session.isReview
      ? "Nothing is left to decide here. Click a mention to look at it again."
      : "Choose a composite from the list, or click a mention to edit it.";
  }

  heading(mention) {
    const { mentions } = this.session.document;
    const { role, link } = this.session.label(mention);
    const kind = role === "CompositeMention" ? "composite" : !role && link?.length > 1 && "unlabeled composite";
    const facts = [mention.type, kind, `${mentions.indexOf(mention) + 1} of ${mentions.length}`];
    return h(
      "header",
      {},
      h("h3", {}, mention.text),
      h("p.hint", {}, facts.filter(Boolean).join(" · ")),
      mention.misplaced && h("p.flag", {}, "⚠ The file's offsets don't match this text."),
    );
  }

  decision(mention) {
    const decision = this.session.decision(mention);
    if (!decision) return null;
    const by = decision.curator ? `✓ Decided by ${decision.curator}${decision.bulk ? ", in bulk" : ""}` : "Saving…";
    const oneEntity = decision.verdict === "one_entity" && h("p.hint", {}, "One entity that needs several ids.");
    return h("section.card.decision", {}, h("h4", {}, by), this.label(decision), oneEntity);
  }

  prediction(mention) {
    const { session } = this;
    const [best] = session.candidates(mention);
    if (!best) return h("section.card", {}, h("p.hint", {}, `No prediction: no vocabulary serves ${mention.type}.`));
    return h(
      "section.card.prediction",
      {},
      h(".row", {}, h("h4.grow", {}, `Prediction · ${session.document.modelName}`), confidence(best.confidence)),
      this.label(best),
      session.concepts.definition(best.link),
      h(".row", {}, h("p.hint.grow", {}, best.reason), button("Accept", "a", () => session.choose(0), { kind: "primary" })),
    );
  }

  imported(mention) {
    const { session } = this;
    const { imported } = mention;
    if (!imported.link) return h("p.hint", {}, "The file gave no link.");
    const [best] = session.candidates(mention);
    const agrees = session.concepts.same(best?.link, imported.link);
    const relation = !best ? "" : agrees ? " · = the prediction" : " · ≠ the prediction";
    return h(
      `section.card.imported${best && !agrees ? ".differs" : ""}`,
      {},
      h(".row", {}, h("h4.grow", {}, `Imported${relation}`), button("Keep", "i", () => session.keep())),
      this.label(imported),
    );
  }

  alternatives(mention) {
    const { session } = this;
    const others = session.candidates(mention).slice(1, 10);
    const rows = others.map((candidate, n) =>
      h(
        "button.option",
        { onclick: () => session.choose(n + 1) },
        h("kbd", {}, String(n + 1)),
        h("span.grow", {}, session.concepts.show(candidate.link), h("span.hint.clamp.one", { title: candidate.reason }, candidate.reason)),
        confidence(candidate.confidence),
      ),
    );
    return rows.length > 0 && h("section.alternatives", {}, h("h4", {}, "Alternatives"), rows);
  }

  suggestions(mention) {
    const { session } = this;
    const { suggested } = session;
    const own = suggested?.mention === mention.id && suggested;
    const rows = (own?.found ?? []).map(({ link, matched, score }) =>
      h(
        "button.option",
        { onclick: () => session.decide("choose", { link }) },
        h("span.grow", {}, session.concepts.show(link), matched !== session.concepts.name(link[0]) && h("span.hint.clamp.one", {}, `as “${matched}”`)),
        confidence(score),
      ),
    );
    const note = own && (own.problem ?? (own.opening ? "Opening the model and its index…" : !rows.length && "None."));
    return h("section.suggestions", {}, h("h4", {}, `Synonymy suggestions${own?.models ? ` · ${own.models}` : ""}`), rows, note && h("p.hint", {}, note));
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
