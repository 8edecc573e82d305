// Saves that someone else's decision got ahead of. Each waits, also across a reload, for a choice.

import { button, count, h } from "./dom.js";
import { termConflictInWords } from "./terms/term-verdicts.js";

export class Conflicts {
  constructor(session, storage) {
    this.session = session;
    this.key = `curalink-conflicts-${storage}`;
    this.open = JSON.parse(sessionStorage.getItem(this.key) ?? "[]");
  }

  add(operation, theirs) {
    const text = theirs.summary !== undefined ? this.onOther(operation, theirs) : theirs.verdicts ? termConflictInWords(operation, theirs.verdicts, this.session.concepts) : this.onMentions(operation, theirs);
    this.store([...this.open, { operation, theirs, text }]);
  }

  onOther({ about }, { curator, summary }) {
    return `Conflict on “${about.text}”${about.document ? ` in ${about.document}` : ""}. ${curator} saved meanwhile: ${summary}. Yours isn't saved.`;
  }

  onMentions(operation, theirs) {
    const among = operation.also?.length ? ` (${count(theirs.mentions.length, "mention")} of ${operation.also.length + 1})` : "";
    const place = theirs.mentions ? `“${operation.about.text}” in ${operation.about.document}${among}` : `“${operation.text}”`;
    return `Conflict on ${place}. ${theirs.curator} saved meanwhile: ${this.said(theirs)}. Yours isn't saved: ${this.said(operation)}.`;
  }

  said({ verdict, link, note, shape, type, words, about }) {
    if (shape || words) return `${shape?.type ?? type ?? about.type} “${shape?.text ?? words}”`;
    if (verdict === "unsure") return note ? `unsure (${note})` : "unsure";
    return verdict === "not_entity" ? "not an entity" : this.session.concepts.names(link);
  }

  useMine(conflict) {
    const { operation, theirs } = conflict;
    const seen = theirs.verdicts ? { seenVerdicts: [...(operation.seenVerdicts ?? []), ...theirs.verdicts.map((verdict) => verdict.action)] } : { seen: theirs.seen };
    const reshaped = theirs.shape && { shown: null };
    this.resolve(conflict, { ...operation, ...seen, ...reshaped });
  }

  // The mentions that nobody else touched still get the decision.
  keepTheirs(conflict) {
    const { operation, theirs } = conflict;
    if (!theirs.mentions) return this.resolve(conflict, null);
    const [item, ...also] = [operation.item, ...(operation.also ?? [])].filter((id) => !theirs.mentions.includes(id));
    const verdict = operation.verdict === "split" ? "choose" : operation.verdict;
    const moved = item !== operation.item && { verdict, parts: [], everywhere: false, shown: null };
    this.resolve(conflict, item && { ...operation, ...moved, item, also });
  }

  resolve(conflict, operation) {
    const { session } = this;
    if (operation) session.outbox.add(operation);
    // What the server knows as the last step is now newer than this page's own.
    if (operation) session.history = [];
    this.store(this.open.filter((each) => each !== conflict));
    session.send();
    session.changed();
  }

  store(open) {
    this.open = open;
    sessionStorage.setItem(this.key, JSON.stringify(open));
  }

  render() {
    return this.open.map((conflict) =>
      h(
        ".note.error.row.conflict",
        { role: "alert", "data-operation": `${conflict.operation.client} ${conflict.operation.seq}` },
        h("span.grow", {}, conflict.text),
        button("Keep theirs", null, () => this.keepTheirs(conflict)),
        button("Use mine", null, () => this.useMine(conflict)),
      ),
    );
  }
}
