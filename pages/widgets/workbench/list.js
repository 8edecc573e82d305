// The list on the left: documents with their status, or the queue of composites.

import { button, fill, h } from "./dom.js";

const FILTERS = {
  new: "New",
  started: "Started",
  done: "Done",
  unlabeled: "Unlabeled",
  one_id: "One id",
  no_parts: "No parts",
};
const STATUS_SIGNS = { new: "○", started: "◐", done: "✓" };
const LIST_PAUSE_MS = 250;

export class ItemList {
  constructor(session) {
    this.session = session;
    const query = h("input", {
      type: "search",
      placeholder: "Find by id or words",
      "aria-label": "Find documents",
      oninput: () => {
        clearTimeout(this.timer);
        this.timer = setTimeout(() => session.list({ query: query.value, page: 0 }), LIST_PAUSE_MS);
      },
      onkeydown: (event) => ["Enter", "Escape"].includes(event.key) && query.blur(),
    });
    this.filters = h(".filters");
    this.items = h(".items");
    this.pager = h(".pager");
    this.element = h("nav.list", {}, session.isReview && query, this.filters, this.items, this.pager);
  }

  render() {
    const { session } = this;
    const { counts, page, pages, filter = session.view.filter } = session.data.list;
    fill(
      this.filters,
      Object.entries(counts).map(([key, number]) =>
        button(`${FILTERS[key]} ${number.toLocaleString("en")}`, null, () => session.filter(key), {
          kind: "chip",
          "aria-pressed": String(key === filter),
        }),
      ),
    );
    const items = session.listed();
    fill(this.items, items.length ? items.map((item) => this.row(item)) : h("p.hint", {}, "None here."));
    const turn = (label, by, name) =>
      button(label, null, () => session.list({ page: session.data.list.page + by }), {
        disabled: page + by < 0 || page + by >= pages,
        "aria-label": name,
      });
    fill(this.pager, pages > 1 && [turn("‹", -1, "Previous page"), `${page + 1} of ${pages}`, turn("›", 1, "Next page")]);
    const current = this.items.querySelector("[aria-current]");
    if (current && current.dataset.item !== this.shown) current.scrollIntoView({ block: "nearest" });
    this.shown = current?.dataset.item;
  }

  row(item) {
    const { session } = this;
    const current = session.isReview ? item.document === session.view.document : item.mention === session.cursor;
    const status = item.status && `${STATUS_SIGNS[item.status]} ${item.decided}/${item.mentions}`;
    return h(
      "button.item",
      {
        "aria-current": current && "true",
        "data-item": item.mention ?? item.document,
        onclick: () => session.open(item.document, item.mention ?? null),
      },
      h("span.row.hint", {}, h("span.grow", {}, item.document, item.split && ` · ${item.split}`), h("span", { title: item.status }, status)),
      h("span.clamp", {}, item.title),
    );
  }
}
