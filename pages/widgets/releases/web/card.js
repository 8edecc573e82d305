// A sampled mention in its passage, beside its concepts.

/** @import { Item } from "./exchange.js" */

/**
 * @param {string} tag
 * @param {Record<string, unknown>} properties
 * @param {...(Node | string | false | null | undefined)} children
 */
export function h(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => typeof child === "string" || child instanceof Node));
  return element;
}

/**
 * @param {Item} item
 * @param {string} said
 */
export function card(item, said) {
  const concepts = item.concepts.map(({ id, name, synonyms, definition }) =>
    h(
      "div",
      { className: "concept" },
      h("p", {}, h("b", {}, name || "Not in the vocabulary"), " ", h("span", { className: "hint" }, id)),
      synonyms.length > 0 && h("p", { className: "hint" }, synonyms.join(" · ")),
      definition !== "" && h("p", {}, definition),
    ),
  );
  const passage = item.pieces.map((piece, number) => (number % 2 ? h("mark", {}, piece) : piece));
  return h(
    "div",
    { className: "card" },
    h(
      "div",
      {},
      h("p", { className: "hint" }, `Number ${item.position + 1} · document ${item.document} · ${item.title}`),
      h("p", { className: "passage", tabIndex: 0 }, ...passage),
    ),
    h(
      "div",
      { className: "panel" },
      h("h2", {}, item.text),
      h("p", { className: "hint" }, `${item.type}, linked to`),
      ...(concepts.length ? concepts : [h("p", { className: "concept" }, h("b", {}, "No concept"))]),
      ...item.parts.map(([text, link]) => h("p", {}, `“${text}”: ${link}`)),
      said !== "" && h("p", { className: "said" }, said),
    ),
  );
}
