// The corpus's guidelines, in the list's place beside the text.

import { fill, h } from "../dom.js";
import { keyButton, screenLink } from "./controls.js";

/** @import { GuidelinesView } from "#protocol" */

const GUIDELINES_KEY = "curalink-guidelines";

export class GuidelinesPane {
  isOpen = sessionStorage.getItem(GUIDELINES_KEY) === "open";
  /** @type {GuidelinesView | null} */
  known = null;

  /** @param {{ data: { corpusName: string }, send: () => void, changed: () => void }} session */
  constructor(session) {
    this.session = session;
    this.element = h("section.guidelines", { "aria-label": "Guidelines", tabindex: "0", hidden: true });
  }

  /** The action whose text it has, so that the server sends only a newer one. */
  get wish() {
    return this.isOpen ? (this.known?.action ?? -1) : null;
  }

  /** @param {GuidelinesView | null} guidelines */
  receive(guidelines) {
    this.known = guidelines ?? this.known;
    if (this.isOpen && !this.known) this.session.send();
  }

  toggle() {
    this.isOpen = !this.isOpen;
    sessionStorage.setItem(GUIDELINES_KEY, this.isOpen ? "open" : "");
    if (this.isOpen) this.session.send();
    this.session.changed();
  }

  button() {
    return keyButton("Guidelines", "g", () => this.toggle(), { kind: "link" });
  }

  /** @param {HTMLElement} workbench */
  render(workbench) {
    workbench.classList.toggle("with-guidelines", this.isOpen);
    this.element.hidden = !this.isOpen;
    if (!this.isOpen || (this.shown === this.known && this.element.hasChildNodes())) return;
    /** @type {GuidelinesView | null | undefined} */
    this.shown = this.known;
    const edit = screenLink("guidelines", { corpus: this.session.data.corpusName }, "Edit");
    const empty = this.known ? "This corpus has no guidelines yet. An admin can write them." : "Opening…";
    fill(
      this.element,
      h(
        ".row",
        {},
        h("h3.grow", {}, "Guidelines"),
        edit,
        keyButton("Close", "g", () => this.toggle()),
      ),
      this.known?.text ? guidelineParagraphs(this.known.text) : h("p.hint", {}, empty),
    );
  }
}

/**
 * A line that begins with # is a heading. Other signs stay, since Markdown would corrupt HLA-B*57:01.
 * @param {string} text
 */
function guidelineParagraphs(text) {
  const pieces = text.split(/^#+ +(.*)$/m).map((piece) => piece.replace(/^\n+|\n+$/g, ""));
  return pieces.map((piece, position) => piece && h(position % 2 ? "h4" : "p", { dir: "auto" }, piece));
}
