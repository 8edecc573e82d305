// The list on the left: documents with their status, or the queue of composites.

import { button, fill, fillRows, h } from "./dom.js";

const FILTERS = {
  mine: "Mine",
  new: "New",
  started: "Started",
  unsure: "Unsure",
  done: "Done",
  unlabeled: "Unlabeled",
  one_id: "Only one concept",
  no_parts: "No parts yet",
  suspected: "Possibly composite",
};
const FILTER_MEANINGS = {
  unlabeled: "It has several concepts, but isn't marked as a composite",
  one_id: "It is marked as a composite, but has fewer than two concepts",
  no_parts: "It is a composite, but its words aren't shared out among its concepts",
  suspected: "It has one concept, but its words or the model suggest several",
};
const STATUS_SIGNS = { new: "○", started: "◐", unsure: "?", done: "✓" };
export const LIST_PAUSE_MS = 250;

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
    this.element = h("nav.list", { "aria-label": session.isReview ? "Documents" : "Composites" }, session.isReview && query, this.filters, this.items, this.pager, session.guidelines.button());
  }

  render() {
    const { session } = this;
    const { counts, page, pages, filter = session.view.filter } = session.data.list;
    fill(
      this.filters,
      Object.entries(counts).map(([key, number]) =>
        button(`${FILTERS[key]} ${number.toLocaleString("en")}`, null, () => session.filter(key), {
          kind: "chip",
          title: FILTER_MEANINGS[key],
          "aria-pressed": String(key === filter),
        }),
      ),
    );
    fillRows(this.items, session.listed().map((item) => this.row(item)), h("p.hint", {}, "None here."));
    fill(this.pager, pager({ page, pages }, (by) => session.list({ page: session.data.list.page + by })));
    revealCurrent(this.items);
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
      h("span.row.hint", {}, h("span.grow", {}, item.document, item.split && ` · ${item.split}`, item.mine && " · yours"), h("span", { title: item.status }, status)),
      h("span.clamp", {}, item.title),
    );
  }
}

export function pager({ page, pages }, turn) {
  const arrow = (label, by, name) => button(label, null, () => turn(by), { disabled: page + by < 0 || page + by >= pages, "aria-label": name });
  return pages > 1 && [arrow("‹", -1, "Previous page"), `${page + 1} of ${pages}`, arrow("›", 1, "Next page")];
}

// Only when the current item changes, so that the list can be scrolled away from it.
export function revealCurrent(items) {
  const current = items.querySelector("[aria-current]");
  if (current && current.dataset.item !== items.dataset.shown) current.scrollIntoView({ block: "nearest" });
  items.dataset.shown = current?.dataset.item ?? "";
}
