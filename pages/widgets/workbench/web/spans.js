// The bar under the text: adding a mention, and changing one's words or type.

import { button, fill, h } from "./dom.js";
import { IN_A_WORD } from "./editor.js";

const BOUNDARIES = {
  "[": { side: -1, outwards: true, title: "Take in the word before" },
  "{": { side: -1, outwards: false, title: "Drop the first word" },
  "}": { side: 1, outwards: false, title: "Drop the last word" },
  "]": { side: 1, outwards: true, title: "Take in the word after" },
};

const MOST_TYPE_BUTTONS = 8;

export class SpanTools {
  selection = null;
  lastType = null;

  constructor(session, signal) {
    this.session = session;
    this.tools = h(".row.wrap.grow");
    this.other = h("input.short", {
      placeholder: "Other type…",
      "aria-label": "Other type",
      maxlength: "100",
      list: "more-types",
      onkeydown: (event) => {
        if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
        const type = this.other.value.trim();
        if (event.key === "Enter" && type) this.give(type);
        this.other.value = "";
        this.other.blur();
      },
    });
    // Pressing a button would otherwise end the selection that it is to act on.
    this.tools.addEventListener("mousedown", (event) => event.preventDefault());
    this.moreTypes = h("datalist", { id: "more-types" });
    this.element = h(".spans.row", {}, this.tools, this.other, this.moreTypes);
    document.addEventListener("selectionchange", () => this.read(), { signal });
  }

  read() {
    if (this.other.matches(":focus")) return;
    this.selection = (!this.session.loading && this.session.text?.selected()) || null;
    this.render();
  }

  take() {
    const { selection } = this;
    this.selection = null;
    if (selection) getSelection().removeAllRanges();
    return selection;
  }

  get types() {
    const { data, text } = this.session;
    return [...new Set([...data.types, ...text.types])];
  }

  // Dozens of buttons would crowd the text out. The field for another type offers the rest.
  get typesWithButtons() {
    const { types, session } = this;
    const likeliest = [...new Set([this.usualType, session.mention?.type, ...session.text.types, ...types].filter(Boolean))].slice(0, MOST_TYPE_BUTTONS);
    return types.filter((type) => likeliest.includes(type));
  }

  get usualType() {
    return this.lastType ?? this.session.mention?.type ?? this.types[0];
  }

  act(key) {
    const { session, types } = this;
    const { mention } = session;
    this.read();
    if (key === "e" && this.selection) this.usualType ? this.give(this.usualType) : this.other.focus();
    if (key === "Escape") this.take();
    if (!mention) return;
    if (key === "m" && this.selection) session.reshape({ fragments: [this.take()] });
    if (key === "f" && this.selection) session.reshape({ fragments: [...mention.fragments, this.take()] });
    if (key === "t" && types.length > 1) session.reshape({ type: types[(types.indexOf(mention.type) + 1) % types.length] });
    if (key in BOUNDARIES) this.shift(mention, BOUNDARIES[key]);
  }

  give(type) {
    const { session } = this;
    if (this.selection) session.add((this.lastType = type), this.take());
    else if (session.mention && type !== session.mention.type) session.reshape({ type });
  }

  shift(mention, { side, outwards }) {
    const fragments = mention.fragments.map((span) => [...span]);
    const span = fragments.at(side < 0 ? 0 : -1);
    const { start, characters } = this.session.text.blockAt(span[0]);
    const way = outwards ? side : -side;
    const [low, high] = outwards ? [start, start + characters.length] : span;
    let edge = span[side < 0 ? 0 : 1];
    const canMove = () => (way < 0 ? edge > low : edge < high);
    const passesWord = () => IN_A_WORD.test(characters[edge - start - (way < 0 ? 1 : 0)] ?? "");
    // Either way, the edge comes to rest beside a word.
    for (const overWord of outwards ? [false, true] : [true, false]) {
      if (!canMove()) return;
      while (canMove() && passesWord() === overWord) edge += way;
    }
    span[side < 0 ? 0 : 1] = edge;
    if (span[0] < span[1]) this.session.reshape({ fragments });
  }

  render() {
    const { session, selection } = this;
    const { mention, text } = session;
    this.other.hidden = !selection && !mention;
    this.element.hidden = Boolean(session.source?.locked) || session.relations.isOpen;
    if (!text) return;
    const tool = (label, key) => button(label, key, () => this.act(key));
    const typeChoice = (type, key, properties) => button(type, key, () => this.give(type), properties);
    const types = this.typesWithButtons;
    fill(this.moreTypes, types.length < this.types.length && this.types.map((type) => h("option", { value: type })));
    if (selection) {
      fill(
        this.tools,
        h("span.words-chosen", {}, `Add “${text.words([selection])}” as`),
        types.map((type) => (type === this.usualType ? typeChoice(type, "e", { kind: "primary" }) : typeChoice(type))),
        mention && [h("span.words-chosen.hint", {}, `or for “${mention.text}”`), tool("Move here", "m"), tool("As a fragment", "f")],
      );
    } else {
      fill(
        this.tools,
        h("span.hint.grow", {}, "Select words to add a mention."),
        mention && [
          h("span.row.tight", {}, Object.entries(BOUNDARIES).map(([key, { title }]) => button(null, key, () => this.act(key), { kind: "link", title, "aria-label": title }))),
          types.map((type) => typeChoice(type, null, { kind: "chip", title: "Its type (t)", "aria-pressed": String(type === mention.type) })),
        ],
      );
    }
  }
}
