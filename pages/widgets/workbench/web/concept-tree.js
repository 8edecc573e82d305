// A concept between its parents and its children, on its card. One row is highlighted.

import { fill, h } from "./dom.js";
import { pager } from "./list.js";

/** @import { ShownHierarchy, TreeRow } from "#protocol" */

/**
 * @typedef {object} TreeOwner
 * @property {(id: string) => void} visit
 * @property {(change: { filter?: string, page: number }, landing?: "first" | "last") => void} narrow
 * @property {() => void} render
 * @typedef {{ show(link: string[], options: { inButton: boolean }): unknown, resolve(id: string): string }} TreeNames
 */

const FEWEST_FILTERED = 8;

export class ConceptTree {
  /** @type {ShownHierarchy | null} */
  hierarchy = null;
  /** @type {TreeRow | null} */
  active = null;
  // The rows are those of an earlier concept, page or filter, so none may be chosen.
  isStale = true;

  /**
   * @param {TreeOwner} owner
   * @param {TreeNames} concepts
   */
  constructor(owner, concepts) {
    this.owner = owner;
    this.concepts = concepts;
    this.filter = h("input", {
      type: "search",
      placeholder: "Filter the children by name or id  (s)",
      "aria-label": "Filter the children",
      oninput: () => owner.narrow({ filter: this.filter.value.trim(), page: 0 }),
      onkeydown: (/** @type {KeyboardEvent} */ event) => this.pressedInFilter(event),
    });
    this.pages = h(".pager");
    this.list = h(".tree", { role: "listbox", tabindex: "0", "aria-label": "Parents and children" });
    this.element = h(".stack", {}, this.list, h(".row", {}, h(".grow", {}, this.filter), this.pages));
  }

  get rows() {
    return this.hierarchy ? [...this.hierarchy.parents, this.hierarchy.concept, ...this.hierarchy.children] : [];
  }

  get choice() {
    return this.isStale ? null : this.active;
  }

  /**
   * @param {ShownHierarchy} hierarchy
   * @param {string | null} wanted The concept to highlight, or else the first or the last child.
   */
  show(hierarchy, wanted) {
    this.hierarchy = hierarchy;
    this.isStale = false;
    const { concept, children } = hierarchy;
    const resolved = wanted && this.concepts.resolve(wanted);
    const named = this.rows.find((row) => this.concepts.resolve(row.link[0]) === resolved);
    const child = { first: children.at(0), last: children.at(-1) }[wanted ?? ""];
    this.active = named ?? child ?? concept;
  }

  /** @param {number} by */
  move(by) {
    if (this.isStale || !this.hierarchy || !this.active) return;
    const { rows } = this;
    const { page, pages, children } = this.hierarchy;
    const leavesPage = this.active === (by > 0 ? children.at(-1) : children.at(0));
    if (leavesPage && page + by >= 0 && page + by < pages) return this.turn(by, by > 0 ? "first" : "last");
    this.active = rows[rows.indexOf(this.active) + by] ?? this.active;
    this.owner.render();
  }

  /**
   * @param {number} by
   * @param {"first" | "last"} landing
   */
  turn(by, landing = "first") {
    if (this.isStale || !this.hierarchy) return;
    const page = this.hierarchy.page + by;
    if (page >= 0 && page < this.hierarchy.pages) this.owner.narrow({ page }, landing);
  }

  // Even for a few children, since the letters that follow would else be taken for commands.
  openFilter() {
    this.filter.hidden = false;
    this.filter.focus();
    this.filter.select();
  }

  /** @param {KeyboardEvent} event */
  pressedInFilter(event) {
    if (event.isComposing || !["Enter", "Escape", "ArrowDown"].includes(event.key)) return;
    // Escape leaves the field, and not the card.
    event.preventDefault();
    this.list.focus();
  }

  render() {
    const { hierarchy } = this;
    this.element.hidden = !hierarchy;
    if (!hierarchy) return;
    const { parents, concept, children, matching } = hierarchy;
    const some = matching < concept.children ? `${matching.toLocaleString("en")} of ` : "";
    const heading = concept.children ? `Children · ${some}${concept.children.toLocaleString("en")}` : "No children";
    this.list.classList.toggle("stale", this.isStale);
    fill(
      this.list,
      h("p.caption", { role: "none" }, parents.length ? "Parents" : "No parents"),
      parents.map((row) => this.row(row, "parent")),
      this.row(concept, "own"),
      h("p.caption.child", { role: "none" }, heading),
      children.map((row) => this.row(row, "child")),
    );
    this.list.setAttribute("aria-activedescendant", "highlighted-concept");
    this.list.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
    const isInUse = this.filter.value || this.filter.getRootNode().activeElement === this.filter;
    this.filter.hidden = concept.children < FEWEST_FILTERED && !isInUse;
    fill(
      this.pages,
      pager(hierarchy, (/** @type {number} */ by) => this.turn(by)),
    );
  }

  /**
   * @param {TreeRow} row
   * @param {"parent" | "own" | "child"} place
   */
  row(row, place) {
    const isActive = row === this.active;
    const below = row.children === 1 ? "1 child" : `${row.children.toLocaleString("en")} children`;
    return h(
      `.option.${place}`,
      {
        role: "option",
        id: isActive && "highlighted-concept",
        "aria-selected": String(isActive),
        onclick: () => this.isStale || this.owner.visit(row.link[0]),
      },
      h("span.grow", {}, this.concepts.show(row.link, { inButton: true })),
      row.caveat && h("span.hint.flag", {}, `⚠ ${row.caveat}`),
      place !== "own" && row.children > 0 && h("span.hint.inline", {}, `${below} ›`),
    );
  }
}
