// The Code screen: a table's strings, the rows of one, and the concepts to choose from.

import { fill, fillRows, h } from "../dom.js";
import { LIST_PAUSE_MS, pager, revealCurrent } from "../list.js";
import { Shell } from "../shell.js";
import { StringSession } from "./string-session.js";
import { control, stringCandidate, stringRows, stringStanding } from "./string-views.js";

/** @import { ListedString, StringStanding, StringsReply } from "#protocol" */

/** @type {[StringStanding, string][]} */
const STANDINGS = [
  ["doubtful", "Doubtful"],
  ["coded", "Coded"],
  ["decided", "Decided"],
];

export class StringScreen extends Shell {
  keys = /^([amnsvljkz1-9]|ArrowUp|ArrowDown)$/;
  help = [
    ["a", "Give its rows the selected concepts"],
    ["n", "No concept"],
    ["1 … 9 ↑ ↓", "Select a concept"],
    ["m", "Keep the selected concept, to add more"],
    ["s", "Search for another"],
    ["v", "View its card, and select among its parents and children"],
    ["l", "Look for a text in the list"],
    ["j k", "Next or previous text"],
  ];
  filters = h(".filters");
  items = h(".items");
  pager = h(".pager");
  reader = h(".reader.stack");
  standing = h(".stack");
  options = h(".stack", { role: "listbox", "aria-label": "Concepts" });
  choices = h(".verdicts.stack");
  source = h("p.hint");
  /** @type {unknown} The candidate that was last scrolled to. */
  revealed = null;

  /** @param {StringsReply} data */
  constructor(data) {
    super();
    this.session = new StringSession(data, () => this.render());
    this.query = h("input", {
      type: "search",
      placeholder: "Look for a text  (l)",
      "aria-label": "Look for a text",
      oninput: () => {
        clearTimeout(this.typing);
        this.typing = setTimeout(() => this.lookFor(), LIST_PAUSE_MS);
      },
      onkeydown: (/** @type {KeyboardEvent} */ event) => {
        if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
        if (event.key === "Escape") this.query.value = "";
        // At once, so that the next key waits for the text that was looked for.
        this.lookFor();
        this.query.blur();
      },
    });
    const { search, conceptCard } = this.session;
    this.element = h(
      ".workbench.coding",
      {},
      h("nav.list", { "aria-label": "Texts" }, this.query, this.filters, this.items, this.pager),
      h(".middle", {}, this.toolbar, this.reader, this.notices, this.source),
      h(
        "aside.panel",
        { "aria-label": "Decision" },
        this.standing,
        search.element,
        this.options,
        this.choices,
        conceptCard.element,
      ),
    );
  }

  place() {
    return {};
  }

  lookFor() {
    clearTimeout(this.typing);
    if (this.query.value !== this.session.view.query) this.session.reload({ query: this.query.value, page: 0 });
  }

  /** @param {string} key */
  act(key) {
    const { session } = this;
    const { selectedLink } = session;
    if (key === "z") session.undo();
    if (key === "l") this.query.select();
    if (key === "j" || key === "k") session.step(key === "j" ? 1 : -1);
    if (!session.string) return;
    if (key === "a" && session.chosen.length) session.decide(session.chosen);
    if (key === "n") session.decide([]);
    if (key === "m") session.toggleGathered(selectedLink);
    if (key.startsWith("Arrow")) session.select(session.selected + (key === "ArrowDown" ? 1 : -1));
    if (/^\d$/.test(key)) session.select(Number(key) - 1);
    if (key === "s") session.search.open();
    if (key === "v" && selectedLink.length) session.conceptCard.open(selectedLink[0], selectedLink);
  }

  render() {
    const { session } = this;
    const { string, search } = session;
    this.element.classList.toggle("loading", session.loading);
    this.renderList();
    this.renderToolbar();
    fill(this.source, session.data.source);
    if (session.loading) return;
    const isNew = this.drawn !== string;
    this.drawn = string;
    // Equal elements would keep the handlers of the string before.
    if (isNew) for (const part of [this.reader, this.standing, this.options, this.choices]) fill(part);
    fill(this.reader, string ? stringRows(session, string) : h("p.empty", {}, this.emptyText()));
    if (isNew) this.reader.querySelector("th.coded")?.scrollIntoView({ block: "nearest", inline: "nearest" });
    fill(this.standing, string && stringStanding(session, string));
    const options = session.candidates.map((candidate, position) => stringCandidate(session, candidate, position));
    fill(this.options, options.length ? options : string && h("p.hint", {}, "No suggestion. Search for its concept."));
    fill(this.choices, string && this.choiceButtons());
    const selected = session.candidates[session.selected];
    if (selected !== this.revealed) this.options.children[session.selected]?.scrollIntoView({ block: "nearest" });
    this.revealed = selected;
    search.element.hidden = !string;
    search.render();
  }

  renderToolbar() {
    const { counts, summary } = this.session.data;
    const progress = h("progress", {
      "aria-label": "Rows that aren't doubtful",
      value: String(counts.rows - counts.doubtful),
      max: String(counts.rows),
    });
    fill(
      this.toolbar,
      this.drawer.button(),
      h(".grow", {}, h("span.summary", {}, summary), progress),
      this.savedAndUndo(),
    );
    this.renderNotices();
  }

  renderList() {
    const { session } = this;
    const { list } = session.data;
    const chips = STANDINGS.map(([filter, label]) =>
      control(`${label} ${list.counts[filter].toLocaleString("en")}`, null, () => session.reload({ filter, page: 0 }), {
        kind: "chip",
        "aria-pressed": String(filter === session.view.filter),
      }),
    );
    fill(this.filters, chips);
    const rows = session.listed().map((item) => this.row(item));
    fillRows(this.items, rows, h("p.hint", {}, "None here."));
    const turn = (/** @type {number} */ by) => session.reload({ page: session.data.list.page + by });
    fill(this.pager, pager(list, turn));
    revealCurrent(this.items);
  }

  /** @param {ListedString} item */
  row({ key, text, rows, link }) {
    const { session } = this;
    const names = session.concepts.names(session.decision(key)?.link ?? link);
    return h(
      "button.item",
      { "aria-current": key === session.cursor && "true", "data-item": key, onclick: () => session.moveTo(key) },
      h("span.row", {}, h("span.clamp.grow", {}, text), h("span.hint", {}, `${rows.toLocaleString("en")}×`)),
      session.view.filter !== "doubtful" && h("span.hint.clamp.one", {}, names),
    );
  }

  emptyText() {
    const { filter, query } = this.session.view;
    if (query || filter !== "doubtful") return "No text is in this list.";
    return "No text is doubtful. Download the table, or check the model's work under “Coded”.";
  }

  choiceButtons() {
    const { session } = this;
    const { chosen, concepts, gathered, selectedLink } = session;
    const isKept = selectedLink.length > 0 && selectedLink.every((concept) => gathered.includes(concept));
    const kept = gathered.map((concept) =>
      control(`${concepts.name(concept)} ✕`, null, () => session.toggleGathered([concept]), {
        kind: "chip",
        title: "Take it out",
      }),
    );
    const label = chosen.length ? `Code as ${concepts.names(chosen)}` : "Code as …";
    return [
      kept.length > 0 && h(".filters", {}, h("span.hint.inline", {}, "Kept; select another to add it:"), kept),
      h(
        ".choices",
        {},
        control(label, "a", () => this.act("a"), { kind: "primary", disabled: !chosen.length }),
      ),
      h(
        ".buttons",
        {},
        control("No concept", "n", () => this.act("n")),
        control(isKept ? "Don't keep" : "Keep, and add more", "m", () => this.act("m"), {
          disabled: !selectedLink.length,
        }),
      ),
    ];
  }
}
