// @ts-check
// Notices about what is stored and what isn't. Each lasts only as long as it is true.

import { button, count, h } from "./dom.js";

/**
 * @typedef {{ client: string, seq: number }} Numbered
 * @typedef {object} Session
 * @property {{ receipt: { failure: string | null, failed: Numbered | null } }} data
 * @property {{ stranded: unknown[], discardStranded: () => void }} outbox
 * @property {(operation: Numbered) => void} discard
 * @property {() => void} changed
 * @property {() => { bulk?: string | null, summary: string } | null} undoable
 * @property {() => void} undo
 * @property {() => { summary: string, canLimit: boolean } | null} spread
 * @property {() => void} keepToOnePlace
 */

/**
 * Confirms a bulk action while it is the curator's last.
 * @param {Session} session
 */
export function bulkNotice(session) {
  const last = session.undoable();
  return last?.bulk && withButton("info", `✓ ${last.summary}.`, `Undo bulk ${last.bulk}`, () => session.undo());
}

/**
 * Says where an added mention was offered, or how many repeats a rejection withdrew.
 * @param {Session} session
 */
export function spreadNotice(session) {
  const spread = session.spread();
  if (!spread) return null;
  const limit = spread.canLimit && button("Only that place", "h", () => session.keepToOnePlace());
  return h("p.note.row.spread", {}, h("span.grow", {}, `${spread.summary}.`), limit);
}

/**
 * Says why decisions aren't saved.
 * @param {Session} session
 */
export function unsavedNotices(session) {
  const { failure, failed } = session.data.receipt;
  const { outbox } = session;
  const lost = `Not saved: ${count(outbox.stranded.length, "decision")} that this tab made before a restore, or in another workspace.`;
  const dismiss = () => {
    outbox.discardStranded();
    session.changed();
  };
  return [
    failure && withButton("error", `Not saved yet: ${failure}`, failed && "Discard that decision", () => failed && session.discard(failed)),
    outbox.stranded.length > 0 && withButton("error", lost, "Discard", dismiss),
  ];
}

/**
 * @param {string} tone
 * @param {string} text
 * @param {string | null} label
 * @param {() => void} onclick
 */
function withButton(tone, text, label, onclick) {
  return h(`p.note.${tone}.row`, {}, h("span.grow", {}, text), label && button(label, null, onclick));
}
