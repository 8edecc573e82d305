// The Queue: a list of cards, the mentions on one of them in context, and a panel for its answer.

import { bulkNotice, spreadNotice } from "../notices.js";
import { CardFilters, FILTER_FIELDS } from "./card-filters.js";
import { CardSession } from "./card-session.js";
import { button, count, fill, fillRows, h, reviewLink, scrolling } from "../dom.js";
import { revealCurrent } from "../list.js";
import { EDITOR_HELP, Panel, RULING_HELP } from "../panel.js";
import { Shell } from "../shell.js";
import { Characters, styleFinder } from "../text.js";

export class CardScreen extends Shell {
  keys = /^([acghijknopsuvxz1-9 ]|Escape|ArrowUp|ArrowDown)$/;
  help = [...RULING_HELP, ["j k", "Next or previous card"], ["↑ ↓", "Go through its mentions"], ["Space", "Leave one out, or take it back"], ...EDITOR_HELP];

  constructor(data) {
    super();
    const session = (this.session = new CardSession(data, () => this.render()));
    this.filters = new CardFilters(session);
    this.panel = new Panel(session, this);
    for (const name of ["items", "pager", "legend"]) this[name] = h(`.${name}`);
    this.reader = scrolling(".reader", "Mentions on this card");
    this.element = h(
      ".workbench.queue",
      {},
      h("nav.list", { "aria-label": "Cards" }, this.filters.element, this.items, this.pager, session.guidelines.button()),
      session.guidelines.element,
      h(".middle", {}, this.toolbar, this.notices, this.reader, this.legend),
      this.panel.element,
    );
  }

  place() {
    const { view, loading, source } = this.session;
    const filters = Object.fromEntries(FILTER_FIELDS.map((name) => [name, view[name]]));
    return loading ? filters : { ...filters, mention: source?.members[0].id };
  }

  act(key) {
    const { session } = this;
    const members = session.source?.members ?? [];
    if (key === "z") session.undo();
    if (key === "g") session.guidelines.toggle();
    if (key === "h") session.keepToOnePlace();
    if (key === "j" || key === "k") session.step(key === "j" ? 1 : -1);
    if (key.startsWith("Arrow")) {
      session.row = Math.max(Math.min(session.row + (key === "ArrowDown" ? 1 : -1), members.length - 1), 0);
      this.render();
      this.rows[session.row]?.scrollIntoView({ block: "nearest" });
    }
    if (key === " " && members[session.row]) this.toggle(members[session.row]);
    this.panel.act(key);
  }

  toggle({ id }) {
    this.session.tick([id], this.session.leftOut.has(id));
  }

  render() {
    const { session } = this;
    const { source, loading } = session;
    this.element.classList.toggle("loading", loading);
    if (this.shown !== source) {
      this.rows = source?.members.map((each) => this.member(each)) ?? [];
      const more = source?.more > 0 && h("p.hint.footer", {}, `${count(source.more, "more mention")} will follow on another card.`);
      fill(this.reader);
      fill(this.reader, this.rows, more);
      this.reader.scrollTop = 0;
    }
    this.shown = source;
    if (!source) fill(this.reader, !loading && h("p.empty", {}, this.emptyQueueText()));
    source?.members.forEach(({ id }, n) => {
      this.rows[n].firstChild.setAttribute("aria-checked", String(!session.leftOut.has(id)));
      this.rows[n].classList.toggle("pointed", n === session.row);
    });
    this.renderLegend();
    this.panel.render();
    session.guidelines.render(this.element);
    this.renderToolbar();
    this.renderRestSoon();
  }

  member(mention) {
    const { session } = this;
    const { context, fragments, imported, decision } = mention;
    const text = new Characters([context]);
    const last = context.start + text.blocks[0].characters.length;
    const edges = [context.start, ...fragments.flat(), last].map((edge) => Math.min(edge, last));
    const { style } = styleFinder(session.data.typeStyles)(mention.type);
    const pieces = edges.slice(1).map((end, n) => {
      const words = text.words([[edges[n], Math.max(end, edges[n])]]);
      return n % 2 ? h("mark", { style, title: mention.semanticTypes.join(" · ") || null }, words) : words;
    });
    const onclick = (event) => event.target.closest("a") || getSelection().toString() || this.toggle(mention);
    return h(
      ".member",
      { "data-mention": String(mention.id), onclick },
      h("span.tick", { role: "checkbox", "aria-label": `“${mention.text}” in ${mention.document}` }),
      h(
        "span.grow",
        { dir: "auto" },
        pieces,
        " ",
        reviewLink(session.data.corpusName, mention.document, mention.id),
        session.differs(mention) && h("span.hint.flag", {}, `≠ imported: ${session.concepts.names(imported.link)}`),
        decision?.verdict === "unsure" && h("span.hint.flag", {}, `? ${decision.curator}: ${decision.note ?? "no note"}`),
      ),
    );
  }

  renderLegend() {
    const { session } = this;
    const all = (wanted) => () => session.tick(session.source.members.map((each) => each.id), wanted);
    fill(
      this.legend,
      session.source?.members.length > 1 && [
        h("span.grow", {}, "The decision goes to the ticked mentions. Click one to leave it out, or use ", h("kbd", {}, "↓"), h("kbd", {}, "Space")),
        button("Tick all", null, all(true), { kind: "link" }),
        button("None", null, all(false), { kind: "link" }),
      ],
    );
  }

  renderRest() {
    const { session } = this;
    this.filters.render();
    const { offset, total } = session.data.list;
    const rows = session.listed().map((item) =>
      h(
        "button.item",
        {
          "aria-current": item.token === session.source?.token && "true",
          "data-item": item.token,
          onclick: () => session.goTo(session.data.list.offset + session.listed().findIndex(({ token }) => token === item.token)),
        },
        h("span.row", {}, h("span.clamp.one.grow", {}, item.text), h("span.hint", { title: `${item.errors.toFixed(1)} errors expected` }, `×${item.mentions}`)),
        h("span.hint.clamp.one", {}, session.concepts.names(item.link)),
      ),
    );
    fillRows(this.items, rows, h("p.hint", {}, "None here."));
    const place = Math.min((session.view.position ?? offset) + 1, total);
    fill(this.pager, total > 0 && `Card ${place.toLocaleString("en")} of ${total.toLocaleString("en")}`, place > 1 && button("To the top", null, () => session.goTo(0), { kind: "link" }));
    revealCurrent(this.items);
  }

  emptyQueueText() {
    const { open, unsure } = this.session.data.progress;
    if (open || this.filters.only.includes("unsure")) return "No card passes these filters.";
    return unsure ? "Only unsure mentions are left; the list's filter “Unsure” shows them." : "No mention is open. Retrain to learn from the decisions, or export them.";
  }

  emptyText() {
    return this.session.source ? "Tick the mentions that share an answer." : "";
  }

  position() {
    const { ticked, source } = this.session;
    const documents = count(new Set(ticked.map((each) => each.document)).size, "document");
    return `${ticked.length < source.members.length ? `${ticked.length} of ` : ""}${count(source.members.length, "mention")} in ${documents}`;
  }

  renderToolbar() {
    const { session } = this;
    const { mentions, open, unsure, unlisted, errors } = session.data.progress;
    const decided = mentions - open - unsure - unlisted;
    const share = (100 * errors) / Math.max(mentions - unlisted, 1);
    const left = errors < 1 ? "under 1 error" : `about ${count(Math.round(errors), "error")}`;
    fill(
      this.toolbar,
      this.drawer.button(),
      h(
        "span.grow.progress",
        {},
        h("b", { title: "The sum of the open mentions' chances of having a wrong link, or of being no mention" }, `Left: ${left} (${share.toFixed(1)}%)`),
        h("span.hint", {}, `${decided.toLocaleString("en")} of ${count(mentions, "mention")} decided`),
        h("progress", { max: String(mentions), value: String(decided), "aria-label": "Decided" }),
      ),
      this.savedAndUndo(),
    );
    const refresh = () => session.reload({ mention: session.source.members[0].id });
    this.renderNotices(
      bulkNotice(session),
      spreadNotice(session),
      session.isOutdated && h("p.note.row", {}, h("span.grow", {}, "This card has changed since you opened it."), button("Show it as it is now", null, refresh)),
      unlisted > 0 && h("p.note", {}, `Not in the queue: ${count(unlisted, "mention")} under blind annotation, or without a prediction yet.`),
    );
  }
}
