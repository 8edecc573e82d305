// A document's relations, and the suggested ones, in the panel's place.

import { fill, h } from "../dom.js";
import { keyButton, screenLink, spaced } from "./controls.js";
import { relationCard, relationInWords } from "./relation-card.js";
import { RelationForm } from "./relation-form.js";

/** @import { MentionInDocument, RelationView, SuggestedRelationView } from "#protocol" */
/** @import { Row, StatementView } from "./relation-card.js" */
/** @import { Stated } from "./relation-form.js" */

const STOP_KEY = "curalink-stop-at-relations";
const RELATION_KINDS = ["relate", "turn_down", "change_relation", "remove_relation"];

export class RelationList {
  isOpen = false;
  /** @type {string | null} The key of the current row. It names what was said, so it outlasts a save. */
  cursor = null;
  /** @type {RelationForm | null} */
  form = null;
  /** @type {string | null} The row that was last scrolled to. */
  revealed = null;
  awaitsFirst = false;
  stopsHere = sessionStorage.getItem(STOP_KEY) === "yes";

  /** @param {any} session The Review session, which is untyped. */
  constructor(session) {
    this.session = session;
    this.top = h(".stack.top");
    this.middle = h(".stack");
    this.bottom = h(".stack");
    const parts = [this.top, this.middle, this.bottom];
    this.element = h("aside.panel.relations", { hidden: true, "aria-label": "Relations" }, parts);
  }

  /** Whether the corpus or this document has anything to do with relations. */
  get isInUse() {
    return this.session.data.corpusSchema.relations.length > 0 || this.session.source?.relations.length > 0;
  }

  /** @returns {Row[]} */
  get rows() {
    const { source, loading } = this.session;
    if (!source || loading) return [];
    /** @type {RelationView[]} */
    const relations = source.relations;
    /** @type {SuggestedRelationView[]} */
    const found = source.suggestedRelations?.found ?? [];
    return [
      ...relations.map((relation) => ({ key: relationKey(relation), relation, said: relation })),
      ...found.map((suggested) => ({ key: relationKey(suggested), suggested, said: suggested })),
    ];
  }

  get current() {
    return this.rows.find((row) => row.key === this.cursor);
  }

  /** @returns {{ kind: string, row: string, corpus: number, about: { document: string } }[]} */
  get unsaved() {
    const { outbox, source, data } = this.session;
    return outbox.standing.filter(
      (/** @type {any} */ each) =>
        RELATION_KINDS.includes(each.kind) && each.corpus === data.corpus && each.about.document === source?.name,
    );
  }

  /** @param {string | null} key The row to start on. */
  open(key = null) {
    const { session } = this;
    this.isOpen = true;
    session.closeFields();
    this.moveTo(key ?? this.rows[0]?.key ?? null);
    this.awaitsFirst = !this.cursor;
    session.send();
  }

  /** Opens on no row, since the next key may still have been meant for a mention. */
  stop() {
    this.open();
    [this.cursor, this.awaitsFirst] = [null, false];
    this.session.message = {
      tone: "info",
      text: "Now the relations: j goes to the first, and d to the next document.",
    };
    this.session.changed();
  }

  close() {
    [this.isOpen, this.form, this.cursor] = [false, null, null];
  }

  /** In a document without relations, the cursor goes to the first suggestion when that comes. */
  arrived() {
    if (!this.isOpen || !this.awaitsFirst || !this.session.source?.suggestedRelations) return;
    this.awaitsFirst = false;
    this.moveTo(this.cursor ?? this.rows[0]?.key ?? null);
  }

  /** @param {string | null} key */
  moveTo(key) {
    this.cursor = key;
    // A colleague's change that turns up under the cursor counts as unseen.
    this.seen = this.session.source.seen;
    this.session.changed();
  }

  /** @param {string} key */
  act(key) {
    const { rows, current, session } = this;
    if (key === "Escape" && this.form) this.form = null;
    else if (key === "l" || key === "Escape") this.close();
    else if (this.form) this.form.focus();
    else if (key === "j" || key === "k") this.step(rows, key === "j" ? 1 : -1);
    else if (key === "e" && !session.source.locked) this.edit(null);
    else if (current && !session.source.locked && !this.isSaving(current)) this.decide(key, current);
    session.changed();
  }

  /**
   * @param {Row[]} rows
   * @param {number} by
   */
  step(rows, by) {
    const position = rows.findIndex((row) => row.key === this.cursor);
    const next = position < 0 ? rows.at(by > 0 ? 0 : -1) : rows[position + by];
    if (next) this.moveTo(next.key);
  }

  /**
   * @param {string} key
   * @param {Row} row
   */
  decide(key, row) {
    const { relation, suggested, said } = row;
    const { name, suggestedRelations } = this.session.source;
    const stated = { item: name, type: said.type, ends: said.ends.map((end) => end.id), values: said.values };
    const model = suggestedRelations?.model;
    if (key === "c" && relation && said.ends.length === 2) return this.edit(relation);
    if (key === "a" && suggested) this.record(row, { kind: "relate", ...stated, model }, "accepting");
    else if (key === "x" && suggested) this.record(row, { kind: "turn_down", ...stated, model }, "turning down");
    else if (key === "x" && relation) this.record(row, { kind: "remove_relation", item: relation.id }, "removing");
    else return;
    this.step(this.rows, 1);
  }

  /** @param {RelationView | null} relation */
  edit(relation) {
    const { session } = this;
    /** @type {{ level: string }[]} */
    const types = session.data.corpusSchema.relations;
    const level = typeof relation?.ends[0].id === "string" ? "concepts" : "mentions";
    if (!types.some((each) => !relation || each.level === level)) return;
    if (!relation) this.seen = session.source.seen;
    /** @type {(stated: Stated, directed: boolean) => boolean} */
    const isThere = ({ type, ends, values }, directed) => {
      const keys = [ends, ...(directed ? [] : [ends.toReversed()])].map((order) => [type, ...order].join(" "));
      const other = this.rows.find((row) => row.relation && row.relation.id !== relation?.id && keys.includes(row.key));
      if (!other || this.isSaving(other)) return false;
      // Adding it again with the same values confirms it.
      return (
        Boolean(relation) || Object.entries(values).some(([name, value]) => value !== (other.said.values[name] ?? null))
      );
    };
    this.form = new RelationForm(session, relation, (stated) => this.submit(relation, stated), isThere);
    session.changed();
    this.form.focus();
  }

  /**
   * @param {RelationView | null} relation
   * @param {Stated | null} stated
   */
  submit(relation, stated) {
    const { session } = this;
    const labels = this.form?.chosen.map((end) => end?.label);
    this.form = null;
    if (stated) {
      const key = [stated.type, ...stated.ends].join(" ");
      const words = `${labels?.[0]} → ${spaced(stated.type)} → ${labels?.[1]}`;
      const changes = Object.entries(stated.values).filter(
        ([name, value]) => value !== (relation?.values[name] ?? null),
      );
      const values = Object.fromEntries(changes);
      const target = relation
        ? { kind: "change_relation", item: relation.id }
        : { kind: "relate", item: session.source.name };
      const isAsItWas = relation && key === relationKey(relation) && !changes.length;
      if (!isAsItWas)
        this.save(
          { ...target, ...stated, values },
          relation ? relationKey(relation) : key,
          words,
          relation ? "changing" : "adding",
        );
      [session.lastRelationType, this.cursor] = [stated.type, key];
    }
    session.changed();
  }

  /**
   * @param {Row} row
   * @param {object} fields
   * @param {string} doing
   */
  record(row, fields, doing) {
    this.save(fields, row.key, relationInWords(this.session, row.said), doing);
  }

  /**
   * @param {object} fields
   * @param {string} row
   * @param {string} text
   * @param {string} doing
   */
  save(fields, row, text, doing) {
    const { session } = this;
    const about = { text, document: session.source.name };
    const back = { restores: {}, place: [session.source.name, session.cursor], relation: row };
    session.act({ ...fields, row, about, seen: this.seen }, `${doing} the relation ${text}`, back);
  }

  /** @param {Row} row */
  isSaving(row) {
    return this.unsaved.some((each) => each.row === row.key);
  }

  /** @returns {(readonly number[])[]} The mentions of each end of the relation that is in hand. */
  get lit() {
    if (!this.isOpen) return [];
    const ends = this.form ? this.form.chosen : (this.current?.said.ends ?? []);
    return ends.map((end) => end?.mentions ?? []);
  }

  /**
   * The relations that a mention takes part in, for its own panel.
   * @param {MentionInDocument} mention
   */
  ofMention(mention) {
    const own = this.rows.filter((row) => row.relation?.ends.some((end) => end.mentions.includes(mention.id)));
    const links = own.map((row) =>
      keyButton(relationInWords(this.session, row.said), null, () => this.open(row.key), { kind: "link" }),
    );
    return own.length > 0 && h("section.stack.own-relations", {}, h("h4", {}, "Its relations"), links);
  }

  button() {
    const toggle = () => (this.isOpen ? this.act("l") : this.open());
    /** @type {RelationView[]} */
    const relations = this.session.source?.relations ?? [];
    const label = `Relations ${relations.length || ""}${relations.some((each) => each.problem) ? " ⚠" : ""}`.trim();
    return this.isInUse && keyButton(label, "l", toggle, { "aria-pressed": String(this.isOpen) });
  }

  render() {
    this.element.hidden = !this.isOpen;
    if (!this.isOpen) return;
    const { session, rows, form } = this;
    const { source, data } = session;
    const canAdd = data.corpusSchema.relations.length > 0 && !source.locked && !form;
    const add = canAdd && keyButton("Add", "e", () => this.act("e"));
    fill(
      this.top,
      h(
        ".row",
        {},
        h("h3.grow", {}, "Relations"),
        add,
        keyButton("Back", "l", () => this.act("l")),
      ),
    );
    if (this.middle.firstChild !== (form?.element ?? null))
      this.middle.replaceChildren(...(form ? [form.element] : []));
    const [stated, suggested] = [rows.filter((row) => row.relation), rows.filter((row) => row.suggested)];
    const adding = this.unsaved.filter((each) => each.kind === "relate" && !rows.some((row) => row.key === each.row));
    const schema = screenLink("guidelines", { corpus: data.corpusName, view: "schema" }, "Define one");
    fill(
      this.bottom,
      !data.corpusSchema.relations.length && h("p.hint", {}, "The corpus has no type of relation yet. ", schema, "."),
      stated.map((row) => this.row(row)),
      adding.length > 0 && h("p.hint", {}, "Saving…"),
      !stated.length && !adding.length && h("p.hint", {}, "This document has none."),
      !source.unaided && !source.locked && data.corpusSchema.relations.length > 0 && this.suggestions(suggested),
      session.isReview && this.stopChoice(),
    );
    if (this.revealed !== this.cursor)
      this.bottom.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
    this.revealed = this.cursor;
  }

  /** @param {Row[]} rows */
  suggestions(rows) {
    const { suggestedRelations: answer } = this.session.source;
    const none = answer?.model
      ? "None beyond these. Suggestions come from the mentions that are linked."
      : "The active model suggests none. Retrain once some documents have relations.";
    return [
      h("h4", {}, `Suggested${answer?.model ? ` · v${answer.model}` : ""}`),
      rows.length ? rows.map((row) => this.row(row)) : h("p.hint", {}, answer ? none : "Looking…"),
    ];
  }

  stopChoice() {
    const toggle = () => {
      this.stopsHere = !this.stopsHere;
      sessionStorage.setItem(STOP_KEY, this.stopsHere ? "yes" : "");
      this.session.changed();
    };
    const label = `${this.stopsHere ? "✓ " : ""}Come here after each document's last mention`;
    return h(
      ".filters.footer",
      {},
      keyButton(label, null, toggle, { kind: "chip", "aria-pressed": String(this.stopsHere) }),
    );
  }

  /** @param {Row} row */
  row(row) {
    const isCurrent = row.key === this.cursor && (!this.form || Boolean(this.form.relation));
    return relationCard(this.session, row, {
      isCurrent,
      isSaving: this.isSaving(row),
      canAct: isCurrent && !this.form && !this.session.source.locked,
      act: (key) => this.act(key),
      onclick: (event) => this.clicked(event, row),
    });
  }

  /**
   * @param {Event} event
   * @param {Row} row
   */
  clicked(event, row) {
    const isOnControl = event.target instanceof Element && event.target.closest("button, .info");
    if (!isOnControl && !this.form && row.key !== this.cursor) this.moveTo(row.key);
  }
}

/** @param {StatementView & { id?: number }} said */
function relationKey({ type, ends, id }) {
  // Several may have lost a mention, and then say the same.
  const own = ends.every((end) => end.mentions.length) ? [] : [id];
  return [type, ...ends.map((end) => end.id), ...own].join(" ");
}
