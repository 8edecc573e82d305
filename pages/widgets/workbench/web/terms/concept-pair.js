// Two concepts of one vocabulary that may be duplicates: side by side, and the verdicts on them.

import { button, fact, h } from "../dom.js";

/** @import { ShownCandidate, ShownConcept } from "#protocol" */

/**
 * @typedef {object} Pair
 * @property {string} termConcept
 * @property {string | null} matched
 * @property {ShownCandidate[]} candidates Its one candidate is the concept to keep.
 * @typedef {{ known: Map<string, ShownConcept | null>, show(link: string[]): unknown }} PairConcepts
 */

/** @type {Record<string, [key: string, label: string]>} */
const PAIR_VERDICTS = {
  same: ["a", "Duplicates"],
  different: ["x", "Not the same"],
  broader: ["b", "The right-hand one is broader"],
  narrower: ["w", "The right-hand one is narrower"],
  unsure: ["u", "Unsure"],
};

/** @param {string | null} key */
export function isPair(key) {
  return Boolean(key?.startsWith("pair "));
}

/**
 * @param {Pair} pair
 * @param {PairConcepts} concepts
 */
export function pairView({ termConcept, matched, candidates: [kept] }, concepts) {
  /** @type {(id: string, heading: string, name?: string | null) => unknown} */
  const side = (id, heading, name) => {
    const concept = concepts.known.get(id);
    return h(
      "section.card.stack",
      {},
      h("h4", {}, heading),
      concepts.show([id]),
      fact("Matched name", name),
      fact("Parents", concept?.parents.join(" · ")),
      fact("Types", concept?.types.join(" · ")),
      fact("Definition", concept?.definition),
      fact("Also called", concept?.synonyms.join(" · ")),
    );
  };
  const score =
    kept.score && h("span.hint", { title: "How alike they are, from 0 to 1" }, `Score ${kept.score.toFixed(2)}`);
  return [
    h("header.row", {}, h("h3.grow", {}, "Are these one concept?"), score),
    h(
      ".pair",
      {},
      side(termConcept, "The duplicate, if so", matched),
      side(kept.concept, "The one to keep", kept.matched),
    ),
  ];
}

/** @param {(key: string) => void} press */
export function pairButtons(press) {
  /** @type {(key: string, label: string) => unknown} */
  const choice = (key, label) => button(label, key, () => press(key), { kind: key === "a" ? "primary" : "plain" });
  return [
    h("h4", {}, "The two concepts"),
    h(
      ".choices",
      {},
      Object.values(PAIR_VERDICTS).map(([key, label]) => choice(key, label)),
    ),
    h("h4", {}, "Before you decide"),
    h(".choices", {}, choice("f", "Swap them, to keep the other"), choice("v", "The right-hand one's card")),
  ];
}
