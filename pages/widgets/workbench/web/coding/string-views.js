// The parts of the Code screen that show one string: its rows, its items and its candidates.

import { confidence } from "../concepts.js";
import { button, count, fact, h, scrolling } from "../dom.js";

/**
 * @import { ShownRow, ShownString, StringCandidate } from "#protocol"
 * @import { StringSession } from "./string-session.js"
 */

/** @type {(label: string, key: string | null, onclick: () => void, properties?: Record<string, unknown>) => unknown} */
export const control = button;

/**
 * @param {StringSession} session
 * @param {ShownString} string
 */
export function stringRows(session, string) {
  const { header, column } = session.data;
  const more = string.rows - string.shownRows.length;
  /** @type {(row: ShownRow, text: string, at: number) => unknown} */
  const cell = (row, text, at) => {
    if (at !== column) return h("td", { title: text }, text);
    const open = () => session.reload({}, row.key);
    const whole = row.key !== string.key && control(text, null, open, { kind: "link", title: "Open the whole cell" });
    return h("td.coded", {}, whole || text);
  };
  const titles = header.map((title, at) => h(at === column ? "th.coded" : "th", {}, title));
  const rows = string.shownRows.map((row) =>
    h(
      "tr",
      {},
      h("td.line", {}, String(row.line)),
      row.cells.map((text, at) => cell(row, text, at)),
    ),
  );
  return [
    h("header.row", {}, h("h3.grow.cell-text", {}, string.text), h("span.hint.inline", {}, count(string.rows, "row"))),
    stringItems(session, string),
    scrolling(
      ".rows",
      "Rows with this text",
      h("table", {}, h("thead", {}, h("tr", {}, h("th.line", {}, "Line"), titles)), h("tbody", {}, rows)),
    ),
    more > 0 && h("p.hint", {}, `A decision also reaches the other ${count(more, "row")}.`),
  ];
}

/**
 * @param {StringSession} session
 * @param {ShownString} string
 */
function stringItems(session, { items }) {
  const rows = items.map(({ key, text, link, confidence: share }) => {
    const isDoubtful = share < session.data.least || (!link.length && share < 1);
    return h(
      "li",
      {},
      control(text, null, () => session.reload({}, key), { kind: "link", title: "Open this item" }),
      isDoubtful ? h("span.flag", {}, " is doubtful") : ` is ${session.concepts.names(link)}`,
    );
  });
  return rows.length > 0 && h("section.fact", {}, h("h4", {}, "It is read as a list"), h("ul", {}, rows));
}

/**
 * @param {StringSession} session
 * @param {StringCandidate} candidate
 * @param {number} position
 */
export function stringCandidate(session, { link, confidence: share, reason }, position) {
  const isSelected = position === session.selected;
  const concept = isSelected && link.length === 1 && session.concepts.known.get(link[0]);
  return h(
    "button.card.suggestion",
    { role: "option", "aria-selected": String(isSelected), onclick: () => session.select(position) },
    h(
      "span.row",
      {},
      position < 9 && h("kbd", {}, String(position + 1)),
      h("span.grow", {}, session.concepts.show(link, { inButton: true })),
      share !== null && confidence(share),
      session.concepts.info(link),
    ),
    h("span.hint.clamp", {}, reason),
    concept && [fact("Definition", concept.definition), fact("Parents", concept.parents.join(" · "))],
  );
}

/**
 * Says what the string's rows get now.
 * @param {StringSession} session
 * @param {ShownString} string
 */
export function stringStanding(session, { key, text, candidates: [best] }) {
  const { concepts, data } = session;
  const decision = session.decision(key);
  if (!decision) {
    const isCoded = best && (best.confidence ?? 1) >= data.least;
    return h(
      "p.hint",
      {},
      isCoded ? `Its rows get ${concepts.names(best.link)}.` : "Its rows stay empty until you decide.",
    );
  }
  const { action, curator, holds, link } = decision;
  const undo = () => session.undo({ action, key, summary: `Coded “${text}” as ${concepts.names(link)}` });
  return h(
    holds ? "section.card.decision" : "section.card.differs",
    {},
    h(
      ".row",
      {},
      h("h4.grow", {}, `Decided · ${curator ?? "saving…"}`),
      action && control("Undo", null, undo, { kind: "link", "data-action": action }),
    ),
    concepts.show(link),
    !holds && h("p.hint", {}, "The vocabulary has lost this concept. The rows stay empty until you decide again."),
  );
}
