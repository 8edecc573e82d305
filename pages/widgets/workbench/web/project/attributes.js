// A mention's attributes, such as "negated", and those that its sentence suggests.

import { h } from "../dom.js";
import { keyButton, spaced, valueInWords } from "./controls.js";

/** @import { MentionInDocument, SchemaView } from "#protocol" */

/** @typedef {Record<string, string | null>} Values Null is a value that was taken away or turned down. */

export class AttributeChoices {
  isOpen = false;

  /** @param {any} session The Review session, which is untyped. */
  constructor(session) {
    this.session = session;
  }

  /**
   * As the server has them, with the changes that are on their way.
   * @param {MentionInDocument} mention
   * @returns {Values}
   */
  of(mention) {
    const { source, outbox } = this.session;
    const values = { ...source.attributes[mention.id] };
    for (const each of outbox.pending.length ? outbox.standing : []) {
      if (each.kind === "attribute" && each.item === mention.id) Object.assign(values, each.values);
    }
    return values;
  }

  /** @param {MentionInDocument} mention */
  suggested(mention) {
    if (!mention.cues.length || this.isRejected(mention)) return [];
    const values = this.of(mention);
    return mention.cues.filter((cue) => !Object.hasOwn(values, cue.attribute));
  }

  /** @param {MentionInDocument} mention */
  isRejected(mention) {
    return this.session.decision(mention)?.verdict === "not_entity";
  }

  /**
   * Each value that the schema offers it, and those that it has besides.
   * @param {MentionInDocument} mention
   * @returns {[string, string][]}
   */
  choices(mention) {
    /** @type {SchemaView} */
    const { attributes } = this.session.data.corpusSchema;
    const suited = attributes.filter(({ types }) => !types.length || types.includes(mention.type));
    /** @type {[string, string][]} */
    const offered = suited.flatMap(({ name, values }) => values.map((value) => [name, value]));
    for (const [name, value] of Object.entries(this.of(mention))) {
      if (value && !offered.some((each) => each[0] === name && each[1] === value)) offered.push([name, value]);
    }
    return offered;
  }

  /** @param {MentionInDocument} mention */
  signs(mention) {
    const names = Object.entries(this.of(mention)).flatMap(([name, value]) => (value ? [name] : []));
    const others = names.some((name) => name !== "negated");
    return `${names.includes("negated") ? "¬" : ""}${others ? "†" : ""}${this.suggested(mention).length ? "!" : ""}`;
  }

  /**
   * @param {string} key
   * @returns {boolean} Whether the key was one of these.
   */
  act(key) {
    const { session } = this;
    const { mention } = session;
    if (!mention || session.editor || session.source.locked || this.isRejected(mention)) return false;
    if (key === "y" || key === "w") {
      const names = this.suggested(mention).map((cue) => cue.attribute);
      if (names.length) this.set(mention, Object.fromEntries(names.map((name) => [name, key === "y" ? "true" : null])));
    } else if (key === "b" || (this.isOpen && key === "Escape")) {
      this.isOpen = !this.isOpen;
    } else if (this.isOpen && /^\d$/.test(key)) {
      const choice = this.choices(mention)[Number(key) - 1];
      if (choice) this.toggle(mention, ...choice);
    } else {
      return false;
    }
    session.changed();
    return true;
  }

  /**
   * @param {MentionInDocument} mention
   * @param {string} name
   * @param {string} value
   */
  toggle(mention, name, value) {
    this.isOpen = false;
    this.set(mention, { [name]: this.of(mention)[name] === value ? null : value });
    this.session.changed();
  }

  /**
   * @param {MentionInDocument} mention
   * @param {Values} values
   */
  set(mention, values) {
    const { session } = this;
    const fields = { kind: "attribute", ...session.about(mention, session.source.name), values };
    session.record(fields, `your change to the attributes of “${mention.text}”`, {});
  }

  /** @param {MentionInDocument} mention */
  render(mention) {
    if (this.isRejected(mention)) return null;
    const values = this.of(mention);
    const given = Object.entries(values).flatMap(([name, value]) => (value ? [valueInWords(name, value)] : []));
    const shown = given.map((words) => h("b.attribute", {}, words));
    if (this.session.source.locked) return given.length > 0 && h(".filters", {}, shown);
    const choices = this.choices(mention);
    /** @type {(choice: [string, string], position: number) => unknown} */
    const chip = ([name, value], position) =>
      keyButton(
        valueInWords(name, value),
        position < 9 ? String(position + 1) : null,
        () => this.toggle(mention, name, value),
        { kind: "chip", "aria-pressed": String(values[name] === value) },
      );
    const opener = keyButton(this.isOpen ? "Close" : "Attributes", "b", () => this.act("b"), { kind: "link" });
    return [
      this.suggestion(mention),
      choices.length > 0 &&
        h(".filters.attributes", { role: "group", "aria-label": "Attributes" }, [
          this.isOpen ? choices.map(chip) : shown,
          opener,
        ]),
    ];
  }

  /** @param {MentionInDocument} mention */
  suggestion(mention) {
    const cues = this.suggested(mention);
    if (!cues.length) return null;
    const words = [...new Set(cues.map((cue) => `“${cue.words}”`))].join(", ");
    const names = cues.map((cue) => spaced(cue.attribute)).join(" and ");
    return h(
      "section.card.differs.cue",
      {},
      h(
        ".row",
        {},
        h(
          "span.grow",
          {},
          h("b", {}, `${names[0].toUpperCase()}${names.slice(1)}?`),
          h("span.hint", {}, `By ${words}`),
        ),
        keyButton("Yes", "y", () => this.act("y")),
        keyButton("Wrong", "w", () => this.act("w")),
      ),
    );
  }
}
