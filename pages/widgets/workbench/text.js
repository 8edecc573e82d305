// The document's text with its mentions. All offsets count code points, as on the server.

import { h } from "./dom.js";

const HUES = 6;

export class DocumentText {
  constructor(document_, onpick) {
    this.blocks = document_.blocks.map((block) => ({ ...block, characters: Array.from(block.text) }));
    this.types = [...new Set(document_.mentions.map((mention) => mention.type))].sort();
    this.pieces = [];
    this.onpick = onpick;
    const paragraphs = new Map();
    for (const block of this.blocks) {
      if (!paragraphs.has(block.passage)) {
        paragraphs.set(block.passage, h(/title|^front$/i.test(block.section) ? "p.title" : "p", { dir: "auto" }));
      }
      const paragraph = paragraphs.get(block.passage);
      if (paragraph.hasChildNodes()) paragraph.append(" ");
      for (const piece of this.cut(block, document_.mentions)) paragraph.append(piece);
    }
    this.element = h(".text", {}, [...paragraphs.values()]);
  }

  characters(start, end) {
    const result = Array(end - start).fill(" ");
    for (const block of this.blocks) {
      const last = Math.min(end, block.start + block.characters.length);
      for (let at = Math.max(start, block.start); at < last; at++) {
        result[at - start] = block.characters[at - block.start];
      }
    }
    return result;
  }

  words(fragments) {
    return fragments.map(([start, end]) => this.characters(start, end).join("")).join(" … ");
  }

  hue(type) {
    // The two commonest types keep their colours from one document to the next.
    const others = this.types.filter((each) => !["Disease", "Chemical"].includes(each));
    return ["Disease", "Chemical", ...others].indexOf(type) % HUES;
  }

  // Cuts at every fragment's edge, so that overlapping and discontinuous mentions need no nesting.
  cut(block, mentions) {
    const [first, last] = [block.start, block.start + block.characters.length];
    const spans = mentions.flatMap((mention) =>
      mention.fragments
        .filter(([start, end]) => start < last && end > first)
        .map(([start, end]) => ({ mention, start: Math.max(start, first), end: Math.min(end, last) })),
    );
    const edges = [...new Set([first, last, ...spans.flatMap(({ start, end }) => [start, end])])];
    edges.sort((a, b) => a - b);
    return edges.slice(1).map((end, n) => {
      const text = block.characters.slice(edges[n] - first, end - first).join("");
      const covering = spans.filter((span) => span.start <= edges[n] && span.end >= end).map((s) => s.mention);
      if (!covering.length) return text;
      const element = h(
        `mark.hue${this.hue(covering.at(-1).type)}`,
        { onclick: () => this.clicked(covering), title: covering.map((m) => `${m.type}: ${m.text}`).join("\n") },
        text,
      );
      element.classList.toggle("overlap", covering.length > 1);
      const ending = covering.filter((mention) => mention.fragments.at(-1)[1] === end);
      this.pieces.push({ element, covering, ending });
      return element;
    });
  }

  // Clicking again goes through the mentions that overlap there.
  clicked(covering) {
    const position = covering.findIndex((mention) => mention.id === this.cursor);
    this.onpick(covering[(position + 1) % covering.length].id);
  }

  // `signOf` gives a mention's state as a sign, so that colour never stands alone.
  update(cursor, signOf) {
    let current = null;
    for (const { element, covering, ending } of this.pieces) {
      const isCurrent = covering.some((mention) => mention.id === cursor);
      if (isCurrent) current ??= element;
      element.classList.toggle("current", isCurrent);
      element.classList.toggle("decided", covering.every((mention) => signOf(mention) === "✓"));
      const badge = ending.map((mention) => Array.from(mention.type)[0] + signOf(mention)).join(" ");
      if (element.dataset.badge !== badge) element.dataset.badge = badge;
    }
    if (cursor !== this.cursor) current?.scrollIntoView({ block: "nearest" });
    this.cursor = cursor;
  }

  legend() {
    return this.types.map((type) => h(`mark.hue${this.hue(type)}`, { "data-badge": Array.from(type)[0] }, type));
  }
}
