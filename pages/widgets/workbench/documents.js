// Review and Composites: a list, a document, and a panel for the current mention.

import { button, fill, h } from "./dom.js";
import { ItemList } from "./list.js";
import { Panel } from "./panel.js";
import { Session } from "./session.js";
import { Shell } from "./shell.js";

export class DocumentScreen extends Shell {
  keys = /^([acdijknopsz1-9]|Escape)$/;

  constructor(data) {
    super();
    const session = (this.session = new Session(data, () => this.render()));
    this.list = new ItemList(session);
    this.panel = new Panel(session);
    this.reader = h(".reader");
    this.legend = h(".legend");
    const middle = h("main", {}, this.toolbar, this.notices, this.reader, this.legend);
    this.element = h(`.workbench.${data.mode}`, {}, this.list.element, middle, this.panel.element);
  }

  place() {
    const { session } = this;
    return session.loading || !session.isReview ? {} : { document: session.view.document, mention: session.cursor };
  }

  act(key) {
    const { session } = this;
    const { editor, mention } = session;
    if (key === "z") return session.undo();
    if (!session.document) return;
    if (key === "j" || key === "k") return session.step(key === "j" ? 1 : -1);
    if (key === "d") return session.finishDocument();
    if (editor) {
      if (key === "p") editor.saveParts();
      if (key === "o") editor.link.length > 1 ? editor.saveOneEntity() : editor.saveNotComposite();
      if (key === "Escape" && session.isReview) session.edit(false);
    } else if (mention) {
      if (key === "a") session.choose(0);
      if (/\d/.test(key)) session.choose(Number(key));
      if (key === "i") session.keep();
      if (key === "n") session.decide("no_concept", { link: [] });
      if (key === "s") session.search.open();
      if (key === "c") session.edit(true);
    }
  }

  render() {
    const { session } = this;
    const { text } = session;
    this.element.classList.toggle("loading", session.loading);
    if (text && this.reader.firstChild !== text.element) this.reader.replaceChildren(text.element);
    if (!text) fill(this.reader, !session.loading && h("p.empty", {}, this.emptyText()));
    if (this.shown !== session.document?.name) this.reader.scrollTop = 0;
    this.shown = session.document?.name;
    if (!session.loading) text?.update(session.cursor, (mention) => this.sign(mention));
    const keys = h("span", {}, h("kbd", {}, "j"), h("kbd", {}, "k"), " move");
    fill(this.legend, text && [text.legend(), h("span", {}, "✓ decided"), h("span", {}, "≠ imported and predicted differ"), keys]);
    this.list.render();
    this.panel.render();
    this.renderToolbar();
  }

  emptyText() {
    const left = Object.values(this.session.data.list.counts).some((number) => number);
    return left
      ? "None of this kind is left. The other lists on the left have more."
      : "No composite needs a look. Retrain to learn from the ones that you relabelled.";
  }

  sign(mention) {
    const { session } = this;
    if (session.isReviewed(mention)) return "✓";
    const [best] = session.candidates(mention);
    return best && mention.imported.link && !session.concepts.same(best.link, mention.imported.link) ? "≠" : "";
  }

  renderToolbar() {
    const { session } = this;
    const { document: open, data } = session;
    const unsaved = session.outbox.pending.length;
    const decided = open?.mentions.filter((mention) => session.isReviewed(mention)).length;
    const progress = open && session.isReview && !session.loading && `${decided} of ${open.mentions.length} decided`;
    fill(
      this.toolbar,
      h("span.grow", {}, open && h("b.name", {}, open.name), " ", h("span.hint.inline", {}, progress)),
      this.savedAndUndo(),
      data.list.markedBy && !unsaved && button("Reopen", null, () => session.reopenDocument()),
      session.isReview && button("Done, next", "d", () => session.finishDocument()),
    );
    this.renderNotices(open?.split === "test" && h("p.note", {}, "Test split: decisions here correct its labels, and are never trained on."));
  }
}
