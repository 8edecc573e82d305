// Holds each operation until the server says that it is committed, also across a reload.

export class Outbox {
  constructor(workspace) {
    this.key = `curalink-outbox-${workspace}`;
    // A copied tab inherits the storage, so each page load numbers its operations under a new id.
    this.client = Array.from(crypto.getRandomValues(new Uint32Array(4)), (n) => n.toString(36)).join("");
    this.seq = 0;
    this.pending = JSON.parse(sessionStorage.getItem(this.key) ?? "[]");
  }

  add(fields) {
    const operation = { client: this.client, seq: ++this.seq, ...fields };
    this.pending.push(operation);
    this.store();
    return operation;
  }

  // Returns the refusals among the operations that were still waiting.
  settle({ acknowledged, refused }) {
    const refusals = refused.filter((each) => this.pending.some((waiting) => isSame(waiting, each)));
    this.pending = this.pending.filter(({ client, seq }) => seq > (acknowledged[client] ?? 0));
    this.store();
    return refusals;
  }

  store() {
    sessionStorage.setItem(this.key, JSON.stringify(this.pending));
  }
}

export function isSame(first, second) {
  return first.client === second.client && first.seq === second.seq;
}
