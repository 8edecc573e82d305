// Small pieces that the attributes, comments, relations and guidelines share.

import { button, h } from "../dom.js";

/** @type {(label: string, key: string | null, onclick: () => void, properties?: Record<string, unknown>) => unknown} */
export const keyButton = button;

/** @param {string} name A name of the schema, which has underscores for spaces. */
export function spaced(name) {
  return name.replaceAll("_", " ");
}

/**
 * @param {string} name
 * @param {string} value
 */
export function valueInWords(name, value) {
  return value === "true" ? spaced(name) : `${spaced(name)}: ${spaced(value)}`;
}

/**
 * Links to another screen, in a new tab and under the same curator's name.
 * @param {string} page
 * @param {Record<string, string>} parameters
 * @param {string} label
 */
export function screenLink(page, parameters, label) {
  const curator = new URL(location.href).searchParams.get("curator");
  const query = new URLSearchParams({ ...parameters, ...(curator && { curator }) });
  return h("a", { href: `${page}?${query}`, target: "_blank" }, label);
}
