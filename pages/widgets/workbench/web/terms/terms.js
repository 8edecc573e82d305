// The Synonyms screen: a queue of terms, the concepts suggested for one, and the verdicts.

import { confidence } from "../concepts.js";
import { button, count, fact, fill, fillRows, h, reviewLink } from "../dom.js";
import { pager, revealCurrent } from "../list.js";
import { Shell } from "../shell.js";
import { isPair, pairButtons, pairView } from "./concept-pair.js";
import { TermSession } from "./term-session.js";
import { pairVerdictInWords, VERDICTS } from "./term-verdicts.js";

export class TermScreen extends Shell {
  keys = /^([abwxnujklsvfz1-9]|ArrowUp|ArrowDown)$/;
  help = [
    ...Object.values(VERDICTS).map(({ key, label }) => [key, label]),
    ["1 … 9 ↑ ↓", "Select a concept"],
    ["s", "Search for another"],
    ["v", "View its card, and select among its parents and children"],
    ["f", "Swap two likely duplicates, to keep the other"],
    ["l", "Look up a term"],
    ["j k", "Next or previous term"],
  ];

  constructor(data) {
    super();
    const session = (this.session = new TermSession(data, () => this.render()));
    this.lookup = h("input", {
      type: "search",
      placeholder: "Type a term, then Enter  (l)",
      "aria-label": "Look up a term",
      maxlength: "1000",
      onkeydown: (event) => {
        if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
        if (event.key === "Enter") session.lookUp(this.lookup.value);
        this.lookup.blur();
      },
    });
    this.queues = h("select", {
      "aria-label": "Queue",
      onchange: () => {
        session.openQueue(Number(this.queues.value) || this.queues.value);
        this.queues.blur();
      },
    });
    for (const name of ["filters", "outdated", "items", "pager", "reader"]) this[name] = h(`.${name}`);
    [this.top, this.bottom] = [h(".stack"), h(".stack")];
    this.element = h(
      ".workbench.synonyms",
      {},
      h("nav.list", { "aria-label": "Terms" }, this.queues, this.filters, this.outdated, this.items, this.pager),
      h(".middle", {}, h(".row.lookup", {}, h(".grow", {}, this.lookup), this.toolbar), this.reader, this.notices),
      h("aside.panel", { "aria-label": "Verdict" }, this.top, session.search.element, this.bottom, session.conceptCard.element),
    );
  }

  place() {
    return { queue: this.session.view.queue, term: null };
  }

  act(key) {
    const { session } = this;
    const relation = Object.keys(VERDICTS).find((each) => VERDICTS[each].key === key);
    const position = session.candidates().indexOf(session.candidate);
    if (relation) session.judge(relation);
    if (key === "z") session.undo();
    if (key === "j" || key === "k") session.step(key === "j" ? 1 : -1);
    if (key.startsWith("Arrow")) session.select(position + (key === "ArrowDown" ? 1 : -1));
    if (/^\d$/.test(key)) session.select(Number(key) - 1);
    if (key === "s" && session.term && !isPair(session.cursor)) session.search.open();
    if (key === "v" && session.candidate) session.conceptCard.open(session.candidate.concept);
    if (key === "f") session.swap();
    if (key === "l") this.lookup.select();
  }

  render() {
    const { session } = this;
    this.remember();
    const { term, search } = session;
    this.element.classList.toggle("loading", session.loading);
    this.renderList();
    this.renderToolbar();
    if (session.loading) return;
    if (this.shown !== term) for (const part of [this.reader, this.top, this.bottom]) fill(part);
    this.shown = term;
    const ofPair = term && isPair(term.key);
    if (ofPair) fill(this.reader, pairView(term, session.concepts));
    else fill(this.reader, term ? [this.heading(term), this.suggestions(term)] : h("p.empty", {}, this.emptyText()));
    const selected = this.reader.querySelector("[aria-selected=true]");
    if (session.selected && session.selected !== this.scrolledTo) selected?.scrollIntoView({ block: "nearest" });
    this.scrolledTo = session.selected;
    search.element.hidden = !term || ofPair;
    search.render();
    fill(this.top, ofPair ? pairButtons((key) => this.act(key)) : term && this.verdictButtons());
    fill(this.bottom, term && this.verdictsSoFar(term), !ofPair && h("p.hint", {}, `Ranked by ${(term?.ranker ?? session.data.ranker).name}.`));
  }

  renderToolbar() {
    fill(this.toolbar, this.drawer.button(), this.savedAndUndo());
    this.renderNotices();
  }

  renderList() {
    const { session } = this;
    const { queues, counts } = session.data.list;
    fill(this.queues, queues.map(({ id, name }) => h("option", { value: String(id) }, name)));
    this.queues.value = String(session.view.queue);
    fill(
      this.filters,
      Object.entries(counts).map(([key, number]) =>
        button(`${key === "open" ? "Open" : "Done"} ${number.toLocaleString("en")}`, null, () => session.reload({ filter: key, page: 0 }), {
          kind: "chip",
          "aria-pressed": String(key === session.view.filter),
        }),
      ),
    );
    const rows = session.listed().map((item) =>
      h(
        "button.item.row",
        { "aria-current": item.key === session.cursor && "true", "data-item": item.key, onclick: () => session.moveTo(item.key) },
        h("span.clamp.grow", {}, item.term),
        h("span.hint", {}, session.isSettled(item.key) ? `✓ ${session.verdicts(item.key).at(-1).relation}` : item.note),
      ),
    );
    const outdated = session.data.list.ofPairs ? "These were found with an earlier model or release. “Find duplicates” looks again." : "This order is that of an earlier model or release, until the queue is ranked again.";
    fill(this.outdated, session.data.list.outdated && h("p.hint", {}, outdated));
    fillRows(this.items, rows, h("p.hint", {}, "None here."));
    fill(this.pager, pager(session.data.list, (by) => session.reload({ page: session.data.list.page + by })));
    revealCurrent(this.items);
  }

  emptyText() {
    const { counts, queue, ofPairs } = this.session.data.list;
    if (ofPairs && !counts.open) return counts.done ? "Every pair has a verdict. “Export” can merge the duplicates." : "No two concepts look like duplicates.";
    if (queue === "mentions" && !counts.open && !counts.done) {
      return "Type a term above, or add a list of terms. Linked mentions whose words this vocabulary lacks will queue here.";
    }
    return counts.done && !counts.open ? "Every term of this queue has a verdict. Export them, or retrain to learn from them." : "Type a term above, or choose another list.";
  }

  heading(term) {
    const places = (term.places ?? []).map((place) => reviewLink(...place));
    return h(
      "header.term",
      {},
      h("h3", {}, term.term, " ", term.termConcept && h("span.id", {}, term.termConcept)),
      facts(term),
      places.length > 0 && h("p.fact", {}, h("span.hint.inline", {}, "In "), places.map((each) => [each, " "])),
    );
  }

  suggestions(term) {
    const { session } = this;
    const candidates = session.candidates();
    const left = 1 - term.candidates.reduce((sum, each) => sum + (each.score ?? 0), 0);
    const opening = session.isOpening;
    return [
      h(".stack", { role: "listbox", "aria-label": "Suggestions" }, candidates.map((each, n) => this.card(each, n))),
      term.problem && h("p.note.error", {}, term.problem),
      !term.complete && (opening || !candidates.length) && h("p.hint.footer", {}, opening ? "Opening the model and its index…" : "Looking for concepts…"),
      term.complete && !candidates.length && h("p.hint.footer", {}, "No suggestion is left. Search for its concept, or make it a new one."),
      term.complete && !term.problem && h("p.hint.footer", {}, "None of these, so perhaps a new concept: ", confidence(Math.max(left, 0))),
    ];
  }

  card(candidate, position) {
    const { session } = this;
    const concept = session.concepts.known.get(candidate.concept) ?? {};
    const { matched, score, links } = candidate;
    return h(
      "button.card.suggestion",
      { role: "option", "aria-selected": String(candidate === session.candidate), onclick: () => session.select(position) },
      h(
        "span.row",
        {},
        position < 9 && h("kbd", {}, String(position + 1)),
        h("span.grow", {}, session.concepts.show([candidate.concept])),
        links && h("span.hint", {}, `linked ${count(links, "time")}`),
        score !== null && confidence(score),
      ),
      matched && matched !== concept.name && fact("Matched name", matched),
      facts({ ...concept, synonyms: concept.synonyms?.filter((name) => name !== matched) }),
    );
  }

  verdictButtons() {
    const { session } = this;
    const { candidate } = session;
    const buttons = (alone) =>
      Object.entries(VERDICTS)
        .filter(([, each]) => Boolean(each.alone) === alone)
        .map(([relation, { label, key }]) =>
          button(label, key, () => session.judge(relation), { kind: relation === "same" ? "primary" : "plain", disabled: !alone && !candidate }),
        );
    return [
      h("h4", {}, candidate ? `Compared with ${session.concepts.name(candidate.concept)}` : "Compared with a concept"),
      h(".choices", {}, buttons(false), button("Its parents and children", "v", () => this.act("v"), { disabled: !candidate })),
      h("h4", {}, "The term alone"),
      h(".choices", {}, buttons(true)),
    ];
  }

  verdictsSoFar(term) {
    const { session } = this;
    return session.verdicts().map((verdict) =>
      h(
        verdict.relation === "different" ? "section.card" : "section.card.decision",
        {},
        h(
          ".row",
          {},
          h("h4.grow", {}, `${VERDICTS[verdict.relation].label} · ${verdict.curator ?? "saving…"}`),
          verdict.action && button("Undo", null, () => session.undo({ ...verdict, key: term.key }), { kind: "link", "data-action": verdict.action }),
        ),
        isPair(term.key)
          ? h("p", {}, `${pairVerdictInWords(verdict, session.concepts)}.`)
          : verdict.concept && session.concepts.show([verdict.concept]),
      ),
    );
  }
}

function facts({ synonyms, definition, parents, types }) {
  return [
    fact("Also called", synonyms?.join(" · ")),
    fact("Definition", definition),
    fact("Parents", parents?.join(" · ")),
    fact("Types", types?.join(" · ")),
  ];
}
