// Messages for the tests, typed with what `make lint-js` generates from the pydantic models.

/** @import { DocumentReply, Operation, Receipt } from "#protocol" */

/**
 * An operation before the outbox numbers it.
 * @template Kind
 * @typedef {Omit<Extract<Operation, { kind: Kind }>, "client" | "seq" | "workspace">} Fields
 */

/** @typedef {NonNullable<Receipt["failed"]>} OperationId */

/**
 * @param {number} mention
 * @returns {Fields<"decide">}
 */
export function decision(mention) {
  return { kind: "decide", corpus: 1, item: mention, verdict: "choose", link: ["MESH:D012640"] };
}

/**
 * @param {OperationId} operation
 * @returns {Fields<"undo">}
 */
export function undoOf({ client, seq }) {
  return { kind: "undo", item: { client, seq } };
}

/**
 * Acknowledges all that its client sent up to this operation.
 * @param {OperationId | null} operation
 * @param {Partial<Receipt>} fields
 * @returns {Receipt}
 */
export function receiptUpTo(operation, fields = {}) {
  const acknowledged = operation ? { [operation.client]: operation.seq } : {};
  return { acknowledged, refused: [], failure: null, failed: null, ...fields };
}

/**
 * @param {OperationId} operation
 * @param {Receipt["refused"][number]["conflict"]} conflict
 */
export function refusalOf({ client, seq }, conflict = null) {
  return receiptUpTo({ client, seq }, { refused: [{ client, seq, reason: "It is gone.", conflict }] });
}

/**
 * The page adds `owner` to each reply.
 * @param {Partial<DocumentReply>} fields
 * @returns {DocumentReply & { owner: string }}
 */
export function reply(fields = {}) {
  return {
    owner: "ada",
    mode: "review",
    workspace: "w1",
    corpus: 1,
    corpusName: "sample",
    nonce: null,
    receipt: receiptUpTo(null),
    seen: 0,
    types: ["Disease"],
    undoable: null,
    spread: null,
    search: null,
    proposal: null,
    suggestions: {},
    conceptCard: null,
    guidelines: null,
    concepts: {},
    notes: {},
    problem: null,
    list: { items: [], page: 0, pages: 1, counts: {}, next: null, markedBy: null },
    corpusSchema: { attributes: [], relations: [] },
    focus: null,
    focusedRelation: null,
    sheet: null,
    ahead: null,
    ...fields,
  };
}
