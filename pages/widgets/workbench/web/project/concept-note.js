// The team's note on a concept, on the concept's card.

import { fill, h } from "../dom.js";
import { keyButton } from "./controls.js";

const LONGEST_CONCEPT_NOTE = 1000;

export class ConceptNote {
  /** @type {{ concept: string, seen: number } | null} */
  editing = null;

  /** @param {any} session Only one that decides on mentions can save a note. */
  constructor(session) {
    this.session = session;
    this.input = h("input", {
      placeholder: "When to use it, and when not",
      "aria-label": "Note on the concept",
      maxlength: String(LONGEST_CONCEPT_NOTE),
      onkeydown: (/** @type {KeyboardEvent} */ event) => {
        if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
        // Escape would close the card too.
        event.preventDefault();
        event.stopPropagation();
        if (event.key === "Enter") this.save();
        else this.close();
      },
    });
    const save = keyButton("Save", "Enter", () => this.save(), { kind: "primary" });
    this.form = h(".row", { hidden: true }, this.input, save);
    this.shown = h(".row");
    this.element = h(".stack", {}, this.shown, this.form);
  }

  /** @param {string} concept */
  text(concept) {
    return this.session.concepts.notes.get(concept) ?? "";
  }

  /** @param {string} concept */
  edit(concept) {
    const { session } = this;
    if (!session.savesNotes) return;
    this.editing = { concept, seen: session.data.seen };
    this.input.value = this.text(concept).replaceAll("\n", " ");
    this.render(concept);
    this.input.focus();
  }

  save() {
    const { session, editing } = this;
    const text = this.input.value.trim();
    if (editing && text !== this.text(editing.concept)) {
      const { concept, seen } = editing;
      const name = session.concepts.name(concept);
      const fields = { kind: "concept_note", item: session.concepts.resolve(concept), text, seen };
      session.act({ ...fields, about: { text: name } }, `your note on ${name}`, { restores: {} });
    }
    this.close();
    session.changed();
  }

  close() {
    const concept = this.editing?.concept;
    this.editing = null;
    if (concept) this.render(concept);
    this.session.conceptCard.tree.list.focus();
  }

  /** @param {string} concept */
  render(concept) {
    if (this.editing?.concept !== concept) this.editing = null;
    const text = this.text(concept);
    const label = text ? "Edit the note" : "Add a note for the team";
    const edit = this.session.savesNotes && keyButton(label, "n", () => this.edit(concept), { kind: "link" });
    fill(this.shown, text && h("span.concept-note.grow", {}, text), edit);
    this.shown.hidden = Boolean(this.editing);
    this.form.hidden = !this.editing;
  }
}
