// The concepts that the server has named, and how links are shown.

import { h } from "./dom.js";

export class Concepts {
  known = new Map();
  notes = new Map();
  // Opens a concept's card, on screens that have one.
  inspect = null;

  learn(concepts, notes) {
    for (const [id, concept] of Object.entries(concepts)) {
      this.known.set(id, concept);
      this.notes.set(id, notes[id] ?? "");
    }
  }

  resolve(id) {
    return this.known.get(id)?.id ?? id;
  }

  same(first, second) {
    if (!first || !second) return false;
    const [ours, theirs] = [first, second].map((link) => new Set(link.map((id) => this.resolve(id))));
    return ours.size === theirs.size && [...ours].every((id) => theirs.has(id));
  }

  name(id) {
    return this.known.get(id)?.name ?? id;
  }

  names(link) {
    return link.map((id) => this.name(id)).join(" + ") || "no concept";
  }

  show(link, { inButton = false } = {}) {
    if (!link.length) return h("span.concept", {}, h("em", {}, "No concept"));
    return link.map((id) => {
      const concept = this.known.get(id);
      const name = concept ? h("b", {}, concept.name) : h("span.flag", {}, "⚠ Not in the vocabulary");
      return h("span.concept", { title: concept?.definition || null }, name, " ", h("span.id", {}, id), !inButton && this.info([id]), this.notes.get(id) && h("span.concept-note", {}, this.notes.get(id)));
    });
  }

  // In a button it stands at the end, where a click that means to choose won't hit it.
  info(link) {
    const open = (event) => (event.stopPropagation(), this.inspect(link));
    return this.inspect && h("span.info", { title: "Open its card", onclick: open, "aria-hidden": !link.length && "true" });
  }

  definition(link) {
    const text = link.length === 1 && this.known.get(link[0])?.definition;
    return text && h("p.definition", {}, text);
  }
}

// No share stands for a link that repeats a decision, which is no estimate.
export function confidence(share) {
  const percent = share >= 0.995 ? ">99" : share < 0.005 ? "<1" : Math.round(share * 100);
  return h("span.confidence", { title: "Confidence" }, share === null ? "by decision" : `${percent}%`);
}
