// Puts the workbench together: layout, keys, and the clock that sends again what is unanswered.

import { button, count, fill, h } from "./dom.js";
import { ItemList } from "./list.js";
import { Panel } from "./panel.js";
import { Session } from "./session.js";

const RESEND_MS = 2000;
const REFRESH_MS = 10000;
const SILENCE_MS = 10000;
const REMOUNT_MS = 1000;

class Workbench {
  // Keys that were pressed while a document was on its way.
  held = [];

  constructor(data) {
    const session = (this.session = new Session(data, () => this.render()));
    this.list = new ItemList(session);
    this.panel = new Panel(session);
    this.toolbar = h(".toolbar");
    this.notices = h(".notices", { role: "status" });
    this.reader = h(".reader");
    this.legend = h(".legend");
    const middle = h("main", {}, this.toolbar, this.notices, this.reader, this.legend);
    this.element = h(`.workbench.${data.mode}`, {}, this.list.element, middle, this.panel.element);

    this.listeners = new AbortController();
    const options = { signal: this.listeners.signal };
    window.addEventListener("keydown", (event) => this.pressed(event), options);
    window.addEventListener("beforeunload", (event) => session.outbox.pending.length && event.preventDefault(), options);
    // After a choice of corpus, the keys belong here and not to that box.
    document.activeElement?.blur();
    this.clock = setInterval(() => this.tick(), 500);
  }

  attach(parent) {
    clearTimeout(this.closing);
    if (this.element.parentNode === parent) return;
    parent.append(this.element);
    this.restore?.();
  }

  // Streamlit takes a component down and puts it up again when a run is interrupted.
  detach(forget) {
    const focused = this.element.getRootNode().activeElement;
    const scrolled = [this.reader, this.list.items].map((each) => [each, each.scrollTop]);
    this.restore = () => {
      focused?.focus();
      for (const [each, top] of scrolled) each.scrollTop ||= top;
    };
    this.closing = setTimeout(() => this.element.isConnected || (this.close(), forget()), REMOUNT_MS);
  }

  close() {
    this.listeners.abort();
    clearInterval(this.clock);
    clearTimeout(this.closing);
    this.element.remove();
  }

  receive(data, transmit) {
    const { session } = this;
    session.transmit = transmit;
    session.receive(data);
    if (session.searching && !session.search.picksOnArrival) this.held = [];
    while (this.held.length && !session.awaits(this.held[0])) this.act(this.held.shift());
  }

  tick() {
    const { session } = this;
    if (!this.element.isConnected) return;
    const idle = Date.now() - (session.sentAt ?? 0);
    const working = document.querySelector("[data-test-script-state=running]");
    if ((session.waiting || session.outbox.pending.length) && idle > RESEND_MS && !working) {
      // A restarted server doesn't know this fragment until the whole page has run again.
      if (session.waiting) document.querySelector(".st-key-reconnect button")?.click();
      session.sendNow();
    } else if (idle > REFRESH_MS && !document.hidden && !working) {
      // Asking now and then brings a new model's predictions, and a colleague's work.
      session.send();
    }
    this.renderToolbar();
    this.remember();
  }

  // The link always names the current place, so that a reload returns to it.
  remember() {
    const { session } = this;
    if (session.loading || !session.isReview || !location.pathname.endsWith("/review")) return;
    const url = new URL(location.href);
    url.searchParams.set("document", session.view.document);
    if (session.cursor) url.searchParams.set("mention", session.cursor);
    else url.searchParams.delete("mention");
    if (url.href !== location.href) history.replaceState(history.state, "", url);
  }

  pressed(event) {
    const typing = event.composedPath()[0].matches?.("input, textarea, select, [contenteditable]");
    const elsewhere = !location.pathname.endsWith(`/${this.session.data.mode}`) || document.querySelector("[data-testid=stDialog] [role=dialog]");
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    if (event.key === "Enter" && event.target.closest?.(".st-key-curator-field")) event.target.blur();
    if (typing || elsewhere || event.ctrlKey || event.metaKey || event.altKey) return;
    if (!/^([acdijknopsz1-9]|Escape)$/.test(key) || (event.repeat && !"jk".includes(key))) return;
    event.preventDefault();
    if (!this.held.length && !this.session.awaits(key)) this.act(key);
    // Keys pressed at a silent server would later decide mentions that nobody saw.
    else if (Date.now() - this.session.waitingSince < RESEND_MS) this.held.push(key);
  }

  act(key) {
    const { session } = this;
    const { editor, mention } = session;
    if (key === "z") return session.undo();
    if (!session.document) return;
    if (key === "j" || key === "k") return session.step(key === "j" ? 1 : -1);
    if (key === "d") return session.finishDocument();
    if (editor) {
      if (key === "p") editor.saveParts();
      if (key === "o") editor.link.length > 1 ? editor.saveOneEntity() : editor.saveNotComposite();
      if (key === "Escape" && session.isReview) session.edit(false);
    } else if (mention) {
      if (key === "a") session.choose(0);
      if (/\d/.test(key)) session.choose(Number(key));
      if (key === "i") session.keep();
      if (key === "n") session.decide("no_concept", { link: [] });
      if (key === "s") session.search.open();
      if (key === "c") session.edit(true);
    }
  }

  render() {
    const { session } = this;
    const { text } = session;
    this.element.classList.toggle("loading", session.loading);
    if (text && this.reader.firstChild !== text.element) this.reader.replaceChildren(text.element);
    if (!text) fill(this.reader, !session.loading && h("p.empty", {}, this.emptyText()));
    if (this.shown !== session.document?.name) this.reader.scrollTop = 0;
    this.shown = session.document?.name;
    if (!session.loading) text?.update(session.cursor, (mention) => this.sign(mention));
    const keys = h("span", {}, h("kbd", {}, "j"), h("kbd", {}, "k"), " move");
    fill(this.legend, text && [text.legend(), h("span", {}, "✓ decided"), h("span", {}, "≠ imported and predicted differ"), keys]);
    this.list.render();
    this.panel.render();
    this.renderToolbar();
  }

  emptyText() {
    const left = Object.values(this.session.data.list.counts).some((number) => number);
    return left
      ? "None of this kind is left. The other lists on the left have more."
      : "No composite needs a look. Retrain to learn from the ones that you relabelled.";
  }

  sign(mention) {
    const { session } = this;
    if (session.isReviewed(mention)) return "✓";
    const [best] = session.candidates(mention);
    return best && mention.imported.link && !session.concepts.same(best.link, mention.imported.link) ? "≠" : "";
  }

  renderToolbar() {
    const { session } = this;
    const { document: open, message, data } = session;
    const unsaved = session.outbox.pending.length;
    const undoable = session.undoable();
    const decided = open?.mentions.filter((mention) => session.isReviewed(mention)).length;
    const progress = open && session.isReview && !session.loading && `${decided} of ${open.mentions.length} decided`;
    fill(
      this.toolbar,
      h("span.grow", {}, open && h("b.name", {}, open.name), " ", h("span.hint.inline", {}, progress)),
      h("span.saved", { "data-unsaved": String(unsaved) }, unsaved ? `● ${unsaved} unsaved` : "✓ Saved"),
      button("Undo", "z", () => session.undo(), { disabled: !undoable, title: undoable && `Undo: ${undoable.summary}` }),
      data.list.markedBy && !unsaved && button("Reopen", null, () => session.reopenDocument()),
      session.isReview && button("Done, next", "d", () => session.finishDocument()),
    );
    const silent = session.waiting && Date.now() - session.waitingSince > SILENCE_MS;
    const kept = unsaved ? ` This tab keeps your ${count(unsaved, "unsaved decision")}, also through a reload.` : "";
    if (silent) this.held = [];
    fill(
      this.notices,
      silent && h("p.note.error.row", {}, h("span.grow", {}, `The server isn't answering.${kept}`), button("Reload", null, () => location.reload())),
      data.receipt.failure && h("p.note.error", {}, `Not saved yet: ${data.receipt.failure}`),
      message && h(`p.note.${message.tone}`, {}, message.text),
      open?.split === "test" && h("p.note", {}, "Test split: decisions here correct its labels, and are never trained on."),
    );
  }
}

// Streamlit runs this again whenever the data changes, without the clean-up in between.
export default function ({ data, parentElement, setStateValue }) {
  const place = `${data.workspace} ${data.corpus} ${data.mode}`;
  if (window.curalink?.place !== place) {
    window.curalink?.workbench.close();
    window.curalink = { place, workbench: new Workbench(data) };
  }
  const { workbench } = window.curalink;
  workbench.attach(parentElement);
  workbench.receive(data, (message) => setStateValue("message", structuredClone(message)));
  return () => window.curalink?.workbench === workbench && workbench.detach(() => delete window.curalink);
}
