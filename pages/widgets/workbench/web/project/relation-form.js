// The form that adds a relation, or changes one.

import { fill, h } from "../dom.js";
import { keyButton, spaced } from "./controls.js";

/** @import { MentionInDocument, RelationTypeView, RelationView } from "#protocol" */

/**
 * @typedef {string | number} EndId A concept's id, or a mention's.
 * @typedef {{ id: EndId, type: string, label: string, mentions: number[] }} EndChoice
 * @typedef {{ type: string, ends: EndId[], values: Record<string, string | null> }} Stated
 */

const CONTEXT = 24;

export class RelationForm {
  /** @type {Record<string, string>} */
  values = {};
  /** @type {(EndId | null)[]} */
  ends = [null, null];
  /** @type {EndChoice | undefined} */
  lastClicked;

  /**
   * @param {any} session The Review session, which is untyped.
   * @param {RelationView | null} relation The one to change.
   * @param {(stated: Stated | null) => void} done
   * @param {(stated: Stated, directed: boolean) => boolean} isThere Whether another relation says it.
   */
  constructor(session, relation, done, isThere) {
    this.isThere = isThere;
    this.session = session;
    this.relation = relation;
    this.done = done;
    /** @type {RelationTypeView[]} */
    const known = session.data.corpusSchema.relations;
    const level = typeof relation?.ends[0].id === "string" ? "concepts" : "mentions";
    /** @type {RelationTypeView[]} */
    this.types = relation ? known.filter((each) => each.level === level) : known;
    if (relation && !this.types.some((each) => each.name === relation.type)) {
      // The schema no longer offers its type, and Enter mustn't give it another.
      this.types = [{ name: relation.type, level, pairs: [["*", "*"]], directed: true, values: {} }, ...this.types];
    }
    /** @type {RelationTypeView} */
    this.type = this.types.find((each) => each.name === (relation?.type ?? session.lastRelationType)) ?? this.types[0];
    this.fields = h(".stack");
    this.problem = h("p.flag", { role: "alert" });
    this.element = h(
      "section.card.stack.relation-form",
      { onkeydown: (/** @type {KeyboardEvent} */ event) => this.pressed(event) },
      h("h4", {}, relation ? "Change the relation" : "New relation"),
      this.fields,
      this.problem,
      h(
        ".buttons",
        {},
        keyButton("Save", "Enter", () => this.save(), { kind: "primary" }),
        keyButton("Swap the ends", null, () => this.swap()),
        keyButton("Cancel", "Esc", () => done(null)),
      ),
      h("p.hint", {}, "Tab goes to the next box. Clicks on mentions in the text fill the ends too."),
    );
    if (relation) [this.ends, this.values] = [relation.ends.map((end) => end.id), { ...relation.values }];
    else if (session.mention) this.take(session.mention.id);
    for (const side of relation ? [] : [0, 1]) {
      const [only, ...others] = this.choices.filter((each) => this.fits(side, each, undefined));
      if (only && !others.length) this.ends[side] ??= only.id;
    }
    this.render();
  }

  /** @returns {EndChoice[]} What the document offers as ends, for the chosen type of relation. */
  get choices() {
    const { session } = this;
    /** @type {MentionInDocument[]} */
    const mentions = session.source.mentions;
    const standing = mentions.filter((mention) => {
      const decision = session.decision(mention);
      return decision ? decision.verdict !== "not_entity" : !mention.detected;
    });
    if (this.type.level === "mentions") return standing.map((mention) => this.mentionChoice(mention));
    /** @type {Map<string, EndChoice>} */
    const concepts = new Map();
    for (const mention of standing) {
      /** @type {{ link: string[] | null, parts: { link: string[] }[] }} */
      const { link, parts } = session.label(mention);
      for (const id of new Set([...(link ?? []), ...parts.flatMap((part) => part.link)])) {
        const name = session.concepts.name(id);
        const words = name.toLowerCase() === mention.text.toLowerCase() ? "" : ` (“${mention.text}”)`;
        if (!concepts.has(id)) concepts.set(id, { id, type: mention.type, label: `${name}${words}`, mentions: [] });
        concepts.get(id)?.mentions.push(mention.id);
      }
    }
    return [...concepts.values()];
  }

  /** @param {MentionInDocument} mention */
  mentionChoice({ id, type, text, fragments }) {
    const end = fragments[fragments.length - 1][1];
    const after = this.session.text.words([[end, end + CONTEXT]]).trimEnd();
    return { id, type, label: `${text} [${type}]${after}…`, mentions: [id] };
  }

  /**
   * @param {number} side
   * @param {EndChoice} choice
   * @param {EndChoice | undefined} other The end on the other side, if it is chosen.
   */
  fits(side, choice, other) {
    const { pairs, directed } = this.type;
    const orders = directed ? pairs : [...pairs, ...pairs.map(([first, second]) => [second, first])];
    /** @type {(wanted: string, end?: EndChoice) => boolean} */
    const suits = (wanted, end) => !end || wanted === "*" || wanted === end.type;
    return choice.id !== other?.id && orders.some((pair) => suits(pair[side], choice) && suits(pair[1 - side], other));
  }

  /** @returns {(EndChoice | undefined)[]} */
  get chosen() {
    const { choices } = this;
    return this.ends.map((id) => choices.find((each) => each.id === id));
  }

  /**
   * Puts a mention, or its concept, into the first empty end that it suits, or else into a filled one.
   * @param {number} mention
   */
  take(mention) {
    const { chosen } = this;
    const choice = this.choices.find((each) => each.mentions.includes(mention));
    const sides = choice ? [0, 1].filter((side) => this.fits(side, choice, chosen[1 - side])) : [];
    const side = sides.find((each) => !chosen[each]) ?? sides.at(-1);
    if (choice && side !== undefined) this.ends[side] = choice.id;
    return side !== undefined;
  }

  /** @param {number} mention */
  clicked(mention) {
    const choice = this.choices.find((each) => each.mentions.includes(mention));
    const earlier = this.lastClicked;
    // Where both ends may have one type, the last two clicks are the two ends.
    if (choice && earlier && earlier.id === this.ends[1] && this.fits(1, choice, earlier))
      this.ends = [earlier.id, null];
    const isTaken = this.take(mention);
    if (isTaken) this.lastClicked = choice;
    this.render();
    if (!isTaken) this.problem.textContent = `It isn't linked yet, or ${spaced(this.type.name)} doesn't take its type.`;
    this.focus();
    this.session.changed();
  }

  swap() {
    const [first, second] = this.chosen;
    if (first && second && this.fits(0, second, first)) this.ends.reverse();
    this.render();
    if (this.ends[0] !== second?.id) this.problem.textContent = "The schema doesn't allow the other direction.";
    this.session.changed();
  }

  focus() {
    /** @type {HTMLSelectElement[]} */
    const boxes = [...this.fields.querySelectorAll("select")];
    const isFresh = !this.relation && this.types.length > 1 && !this.ends.every(Boolean);
    (boxes.find((box, n) => (isFresh ? n === 0 : box.value === "" && box.dataset.end)) ?? boxes[0]).focus();
  }

  /** @param {KeyboardEvent} event */
  pressed(event) {
    const isOnButton = event.target instanceof HTMLButtonElement;
    if (event.key !== "Escape" && (event.key !== "Enter" || isOnButton)) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.key === "Enter") this.save();
    else this.done(null);
  }

  save() {
    const [first, second] = this.chosen;
    if (!first || !second || !this.fits(0, first, second)) {
      const pairs = this.type.pairs.map((pair) => pair.join(" to ").replaceAll("*", "anything")).join(", or ");
      this.problem.textContent = first && second ? `It relates ${pairs}.` : "Choose both ends.";
      return;
    }
    const names = Object.keys(this.type.values);
    const values = Object.fromEntries(names.map((name) => [name, this.values[name] || null]));
    const stated = { type: this.type.name, ends: [first.id, second.id], values };
    if (this.isThere(stated, this.type.directed)) this.problem.textContent = "The document has that relation already.";
    else this.done(stated);
  }

  render() {
    const { choices, type } = this;
    const focused = this.element.getRootNode().activeElement?.dataset?.field;
    /** @type {(side: number) => unknown} */
    const endBox = (side) => {
      const offered = choices.filter((each) => this.fits(side, each, undefined));
      const options = offered.map((each) => [String(each.id), each.label]);
      const prompt = offered.length ? "Choose…" : "None here is linked and of the right type";
      return this.box(["From", "To"][side], [["", prompt], ...options], String(this.ends[side] ?? ""), (value) => {
        this.ends[side] = offered.find((each) => String(each.id) === value)?.id ?? null;
      });
    };
    const types = this.types.map(({ name }) => [name, spaced(name)]);
    const typeBox = this.box("Relation", types, type.name, (name) => {
      this.type = this.types.find((each) => each.name === name) ?? type;
      const { chosen } = this;
      const suits = (/** @type {EndChoice} */ end) => this.fits(0, end, undefined) || this.fits(1, end, undefined);
      this.ends = chosen.map((end) => (end && suits(end) ? end.id : null));
      this.render();
    });
    const valueBoxes = Object.entries(type.values).map(([name, values]) => {
      const own = this.values[name] ?? "";
      const options = [...new Set(["", ...values, own])].map((value) => [value, spaced(value) || "Not said"]);
      return this.box(spaced(name), options, own, (value) => {
        this.values[name] = value;
      });
    });
    fill(this.fields);
    fill(this.fields, typeBox, endBox(0), endBox(1), valueBoxes);
    this.problem.textContent = "";
    for (const box of this.fields.querySelectorAll("select")) if (box.dataset.field === focused) box.focus();
  }

  /**
   * @param {string} label
   * @param {string[][]} options Each a value with its text.
   * @param {string} current
   * @param {(value: string) => void} changed
   */
  box(label, options, current, changed) {
    const onchange = () => {
      changed(box.value);
      this.session.changed();
    };
    const box = h(
      "select",
      { onchange, "data-field": label, "data-end": ["From", "To"].includes(label) && "true" },
      options.map(([value, text]) => h("option", { value, selected: value === current }, text)),
    );
    return h("label.row", {}, h("span.hint.caption", {}, label), box);
  }
}
