// The document's text with its mentions. All offsets count code points, as on the server.

import { h } from "./dom.js";

export class Characters {
  constructor(blocks) {
    this.blocks = blocks.map((block) => ({ ...block, characters: Array.from(block.text) }));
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

  blockAt(offset) {
    return this.blocks.findLast((block) => block.start <= offset) ?? this.blocks[0];
  }
}

export class DocumentText extends Characters {
  pieces = [];
  // Each text node, with the offset that it starts at.
  starts = new Map();
  paragraphs = new Map();

  constructor({ blocks, mentions, sections }, typeStyles, onpick) {
    super(blocks);
    this.types = [...new Set(mentions.map((mention) => mention.type))].sort();
    this.styleOf = styleFinder(typeStyles);
    this.onpick = onpick;
    const headings = new Set(sections.filter((each) => each.isHeading).map((each) => each.passage));
    for (const block of this.blocks) {
      if (!this.paragraphs.has(block.passage)) {
        this.paragraphs.set(block.passage, h(headings.has(block.passage) ? "p.title" : "p", { dir: "auto" }));
      }
      const paragraph = this.paragraphs.get(block.passage);
      if (paragraph.hasChildNodes()) paragraph.append(" ");
      for (const piece of this.cut(block, mentions)) paragraph.append(piece);
    }
    this.element = h(".text", {}, [...this.paragraphs.values()]);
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
      const text = new Text(block.characters.slice(edges[n] - first, end - first).join(""));
      this.starts.set(text, edges[n]);
      const covering = spans.filter((span) => span.start <= edges[n] && span.end >= end).map((s) => s.mention);
      covering.sort((a, b) => extent(b) - extent(a));
      if (!covering.length) return text;
      const element = h(
        "mark",
        { style: this.styleOf(covering.at(-1).type).style, onclick: () => this.clicked(covering), title: covering.map((m) => `${m.semanticTypes?.join(" · ") || m.type}: ${m.text}`).join("\n") },
        text,
      );
      const ending = covering.filter((mention) => mention.fragments.at(-1)[1] === end).reverse();
      this.pieces.push({ element, covering, ending, start: edges[n], end });
      return element;
    });
  }

  // The innermost comes first, as it has no other words to click. Clicking again goes outwards.
  clicked(covering) {
    if (this.selected()) return;
    // Rejected mentions come last, as those over them hide them.
    const stands = (mention) => this.signOf?.(mention) !== "✕";
    const stacked = [...covering.filter((mention) => !stands(mention)), ...covering.filter(stands)];
    const position = stacked.findIndex((mention) => mention.id === this.cursor);
    this.onpick(stacked.at(Math.max(position, 0) - 1).id);
  }

  // The selected words, without the blanks around them.
  selected() {
    const root = this.element.getRootNode();
    const selection = getSelection();
    if (!(root instanceof ShadowRoot) || !selection.rangeCount) return null;
    const chosen = selection.getComposedRanges?.({ shadowRoots: [root] })[0] ?? selection.getRangeAt(0);
    if (chosen.collapsed || !this.element.contains(chosen.startContainer) || !root.contains(chosen.endContainer)) return null;
    const range = new Range();
    range.setStart(chosen.startContainer, chosen.startOffset);
    range.setEnd(chosen.endContainer, chosen.endOffset);
    const nodes = [...this.starts.keys()].filter((node) => range.intersectsNode(node));
    if (!nodes.length) return null;
    const offset = (node, units) => this.starts.get(node) + Array.from(node.data.slice(0, units)).length;
    const [first, last] = [nodes[0], nodes.at(-1)];
    const start = offset(first, first === range.startContainer ? range.startOffset : 0);
    const end = offset(last, last === range.endContainer ? range.endOffset : last.length);
    const visible = this.characters(start, end).map((character) => /\S/u.test(character));
    return visible.includes(true) ? [start + visible.indexOf(true), start + visible.lastIndexOf(true) + 1] : null;
  }

  // `signOf` gives a mention's state as a sign, so that colour never stands alone.
  update(cursor, signOf, moreSignsOf) {
    this.signOf = signOf;
    let current = null;
    for (const { element, covering, ending, start, end } of this.pieces) {
      const fragments = covering.find((mention) => mention.id === cursor)?.fragments;
      if (fragments) current ??= element;
      const standing = covering.filter((mention) => signOf(mention) !== "✕");
      element.classList.toggle("current", Boolean(fragments));
      element.classList.toggle("opens", Boolean(fragments?.some(([from]) => from === start)));
      element.classList.toggle("closes", Boolean(fragments?.some(([, to]) => to === end)));
      element.classList.toggle("overlap", standing.length > 1);
      element.classList.toggle("deep", standing.length > 2);
      element.classList.toggle("decided", standing.length > 0 && standing.every((mention) => ["✓", "≈"].includes(signOf(mention))));
      element.classList.toggle("removed", !standing.length);
      // A rejected mention's sign would seem to be about the one that now has its last word.
      const signed = ending.filter((mention) => !standing.length || standing.includes(mention) || mention.id === cursor);
      const badge = signed.map((mention) => this.styleOf(mention.type).badge + signOf(mention) + moreSignsOf(mention)).join(" ");
      if (element.dataset.badge !== badge) element.dataset.badge = badge;
    }
    if (cursor !== this.cursor) current?.scrollIntoView({ block: "nearest" });
    this.cursor = cursor;
  }

  // Numbers the mentions of each end of a relation, and brings its sentence or its first mention into view.
  light(ends, sentence) {
    const shown = `${ends.join(";")} ${sentence}`;
    if (shown === this.lit) return;
    this.lit = shown;
    this.element.classList.toggle("lighting", ends.length > 0);
    const lit = [];
    for (const { element, covering, start, end } of this.pieces) {
      const own = covering.filter((mention) => ends.some((ids) => ids.includes(mention.id)));
      const opening = own.filter((mention) => mention.fragments[0][0] === start);
      const numbers = ends.flatMap((ids, n) => (opening.some((mention) => ids.includes(mention.id)) ? [n + 1] : []));
      element.classList.toggle("lit", own.length > 0);
      if (numbers.length) element.dataset.end = numbers.join(",");
      else delete element.dataset.end;
      if (own.length && (!sentence || (start < sentence[1] && end > sentence[0]))) lit.push(element);
    }
    lit[0]?.scrollIntoView({ block: "nearest" });
  }

  legend() {
    return this.types.map((type) => h("mark", { style: this.styleOf(type).style, "data-badge": this.styleOf(type).badge }, type));
  }
}

function extent({ fragments }) {
  return fragments.at(-1)[1] - fragments[0][0];
}

// The server gives each type its colour and its badge, and keeps them.
export function styleFinder(typeStyles) {
  const styles = new Map(typeStyles.map(([type, colour, badge]) => [type, { style: `--hue: ${colour}`, badge }]));
  return (type) => styles.get(type) ?? { style: "--hue: gray", badge: type };
}
