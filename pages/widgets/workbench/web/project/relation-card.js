// Shows one relation, as a card or in a line of words.

import { confidence } from "../concepts.js";
import { h } from "../dom.js";
import { keyButton, spaced, valueInWords } from "./controls.js";

/** @import { EndView, RelationView, SuggestedRelationView } from "#protocol" */

/** @typedef {RelationView | SuggestedRelationView} StatementView */
/** @typedef {{ key: string, relation?: RelationView, suggested?: SuggestedRelationView, said: StatementView }} Row */

/**
 * @param {any} session The Review session, which is untyped.
 * @param {Row} row
 * @param {object} inList
 * @param {boolean} inList.isCurrent
 * @param {boolean} inList.isSaving
 * @param {boolean} inList.canAct
 * @param {(key: string) => void} inList.act
 * @param {(event: Event) => void} inList.onclick
 */
export function relationCard(session, row, { isCurrent, isSaving, canAct, act, onclick }) {
  const { relation, suggested, said } = row;
  const ends = said.ends.map((end, n) =>
    h("span.row.end", {}, h("span.number", {}, String(n + 1)), h("span.grow", {}, shownEnd(session, end))),
  );
  const values = Object.entries(said.values).map(([name, value]) => valueInWords(name, value));
  const origin = relation && (relation.curator ? `✓ ${relation.curator}` : "imported");
  /** @type {{ name: string, directed: boolean }[]} */
  const types = session.data.corpusSchema.relations;
  const eitherWay = types.some((each) => each.name === said.type && !each.directed) && "either way";
  const facts = [eitherWay, ...values, origin, relation?.hasFollowed && "followed a relink"]
    .filter(Boolean)
    .join(" · ");
  /** @type {(label: string, key: string, kind?: string) => unknown} */
  const action = (label, key, kind = "plain") => keyButton(label, key, () => act(key), { kind });
  const actions = suggested
    ? [action("Accept", "a", "primary"), action("Turn down", "x")]
    : [said.ends.length === 2 && action("Change", "c"), action("Remove", "x")];
  return h(
    "section.card.relation",
    { "aria-current": isCurrent && "true", "data-relation": row.key, onclick },
    h(
      ".row",
      {},
      h("b", {}, spaced(said.type)),
      h("span.hint.grow", {}, facts),
      suggested && confidence(suggested.confidence),
    ),
    ends,
    relation?.problem && h("p.hint.flag", {}, `⚠ ${relation.problem}`),
    suggested && h(`p.evidence${isCurrent ? "" : ".clamp"}`, {}, session.text.words([suggested.sentence])),
    isSaving ? h("p.hint", {}, "Saving…") : canAct && h(".buttons", {}, actions),
  );
}

/**
 * @param {any} session
 * @param {StatementView} said
 */
export function relationInWords(session, { type, ends }) {
  const [first, ...others] = ends.map((end) => endWords(session, end));
  return `${first} → ${spaced(type)} → ${others.join(", ")}`;
}

/**
 * A concept that the vocabularies lack is shown by the words of its first mention.
 * @param {any} session
 * @param {EndView} end
 */
function shownEnd(session, end) {
  const { concepts } = session;
  if (typeof end.id !== "string") return h("b", {}, endWords(session, end));
  if (!end.words || concepts.known.get(end.id)) return concepts.show([end.id]);
  return h(
    "span.concept",
    {},
    h("b", {}, endWords(session, end)),
    " ",
    h("span.id", {}, `${end.id}, not in the vocabulary`),
  );
}

/**
 * @param {any} session
 * @param {EndView} end
 */
function endWords({ concepts }, { id, words }) {
  if (typeof id === "string" && (!words || concepts.known.get(id))) return concepts.name(id);
  return words ? `“${words}”` : "a mention that is gone";
}
