// What the workbench's screens share: staying mounted, keys, and the clock that sends again.

import { afterPaint, button, count, fill, h, modal } from "./dom.js";
import { HeldKeys, heldName, keyName } from "./held-keys.js";
import { KeptPlace } from "./kept-place.js";
import { ListDrawer } from "./list-drawer.js";
import { unsavedNotices } from "./notices.js";

const RESEND_MS = 2000;
const REFRESH_MS = 10000;
const SILENCE_MS = 10000;
const QUIET_MS = 3000;
const REMOUNT_MS = 1000;

export class Shell {
  held = new HeldKeys(this);
  toolbar = h(".toolbar");
  notices = h(".notices", { role: "status" });
  overlay = modal("Keys");

  constructor() {
    this.listeners = new AbortController();
    const options = { signal: this.listeners.signal };
    window.addEventListener("keydown", (event) => this.pressed(event), options);
    window.addEventListener("pointerdown", (event) => this.clicked(event), options);
    window.addEventListener("beforeunload", (event) => this.session.outbox.pending.length && event.preventDefault(), options);
    // After a choice of corpus or vocabulary, the keys belong here and not to that box.
    document.activeElement?.blur();
    this.clock = setInterval(() => this.tick(), 500);
  }

  attach(parent) {
    clearTimeout(this.closing);
    if (this.element.parentNode === parent) return;
    // Else a click here gives the focus to the page, which the next key then draws a frame around.
    this.element.tabIndex = -1;
    parent.append(this.element);
    this.fitWindow();
    this.kept ??= new KeptPlace(this.element);
    this.kept.restore();
  }

  // Streamlit takes a component down and puts it up again when a run is interrupted.
  detach(forget) {
    const held = this.held.pressedAway;
    this.closing = setTimeout(() => {
      if (this.element.isConnected) return;
      // A new workbench would take the rest of a search or a note for commands.
      if (this.held.pressedAway > held) return this.detach(forget);
      this.close();
      forget();
    }, REMOUNT_MS);
  }

  close() {
    this.listeners.abort();
    clearInterval(this.clock);
    clearTimeout(this.closing);
    clearTimeout(this.session.resting);
    this.element.remove();
  }

  receive(data, transmit) {
    const { session } = this;
    session.transmit = transmit;
    session.receive(data);
    if (session.dropsHeldKeys) this.held.drop();
    session.dropsHeldKeys = false;
    this.held.replay();
  }

  get drawer() {
    return (this.listDrawer ??= new ListDrawer(this.element));
  }

  get isOnScreen() {
    return location.pathname.endsWith(`/${this.session.data.mode}`);
  }

  get openCard() {
    const card = this.session.conceptCard;
    return card.element.open ? card : null;
  }

  tick() {
    const { session } = this;
    if (!this.element.isConnected) return;
    const idle = Date.now() - (session.sentAt ?? 0);
    const working = document.querySelector("[data-test-script-state=running]");
    // A click outside may take longer to answer than the quiet that it asked for.
    if (working && Date.now() < session.quietUntil) session.quietUntil = Math.max(session.quietUntil, Date.now() + REMOUNT_MS);
    if ((session.waiting || session.outbox.pending.length) && idle > RESEND_MS && !working) {
      // A restarted server doesn't know this fragment until the whole page has run again.
      if (session.waiting) document.querySelector(".st-key-reconnect button")?.click();
      session.sendNow();
    } else if (idle > REFRESH_MS && !document.hidden && !working && !session.isQuiet) {
      // Asking now and then brings a new model's predictions, and a colleague's work.
      session.send();
    }
    if (this.held.isOverdue) this.held.drop();
    this.renderToolbar();
    this.fitWindow();
    this.remember();
  }

  // The list can follow a frame later, so that the next item is shown sooner. The link can't:
  // a reload may come before that frame.
  renderRestSoon() {
    this.remember();
    if (this.restIsDue) return;
    this.restIsDue = true;
    afterPaint(() => {
      this.restIsDue = false;
      this.renderRest();
    });
  }

  // It takes the height that the page's header and notices leave.
  fitWindow() {
    const scrolled = document.querySelector("[data-testid=stMain]")?.scrollTop ?? 0;
    this.element.style.setProperty("--top", `${Math.round(this.element.getBoundingClientRect().top + scrolled)}px`);
  }

  // The link always names the current place, so that a reload returns to it.
  remember() {
    if (!this.isOnScreen) return;
    const url = new URL(location.href);
    for (const [name, value] of Object.entries(this.place())) {
      if (value) url.searchParams.set(name, value);
      else url.searchParams.delete(name);
    }
    try {
      if (url.href !== location.href) history.replaceState(history.state, "", url);
    } catch {
      // Safari refuses more than 100 changes in 10 seconds; the clock tries again.
    }
  }

  // A message that crosses a click on a link would make Streamlit run this page again instead.
  clicked(event) {
    this.held.drop();
    if (event.composedPath().includes(this.element)) return;
    this.session.quietUntil = Date.now() + QUIET_MS;
    if (this.kept) this.kept.focused = null;
  }

  pressed(event) {
    const typing = event.composedPath()[0].matches?.("input, textarea, select, [contenteditable]");
    const covered = document.querySelector("[data-testid=stDialog] [role=dialog], [data-testid=stPopoverBody]");
    const key = keyName(event.key);
    if (event.key === "Enter" && event.target.closest?.(".st-key-curator-field")) event.target.blur();
    // Many keyboards type brackets with AltGr, which counts as Ctrl and Alt.
    const modified = event.metaKey || ((event.ctrlKey || event.altKey) && !/^[[\]{}]$/.test(key));
    if (typing || modified || covered?.checkVisibility() || !this.isOnScreen) return;
    if (!this.element.isConnected) return this.held.takesWhileAway(heldName(event)) && event.preventDefault();
    const dialog = this.element.querySelector("dialog[open]");
    const card = this.openCard;
    if (dialog && !card) return ["?", "v"].includes(key) && dialog.close();
    const isCommand = card ? card.isCommand(event, key) : this.keys.test(key) && (!event.repeat || /^([jk]|Arrow.+)$/.test(key));
    const isHeld = this.held.takes(heldName(event), isCommand);
    if (isHeld || isCommand) event.preventDefault();
    if (isHeld) return;
    if (card) return (isCommand || ["?", "v"].includes(key)) && card.act(key);
    if (isCommand || key === "Escape") this.drawer.show(false);
    if (isCommand) this.act(key);
    if (key === "?") this.showHelp();
  }

  showHelp() {
    const rows = [...this.help, ["z", "Undo, also after a reload"], ["?", "Show or hide this list"]].map(([keys, does]) =>
      h(".row", {}, h("span.keys", {}, keys.split(" ").map((key) => (key === "…" ? " …" : h("kbd", {}, key)))), h("span.grow", {}, does)),
    );
    const close = button("Close", "Esc", () => this.overlay.close());
    fill(this.overlay, h(".stack", {}, h(".row", {}, h("h3.grow", {}, "Keys"), close), h(".columns", {}, rows)));
    this.element.append(this.overlay);
    this.overlay.showModal();
  }

  savedAndUndo() {
    const { session } = this;
    const unsaved = session.outbox.pending.length;
    const undoable = session.undoable();
    return [
      h("span.saved", { "data-unsaved": String(unsaved) }, unsaved ? `● ${unsaved} unsaved` : session.outbox.stranded.length ? "" : "✓ Saved"),
      button("Undo", "z", () => session.undo(), { disabled: !undoable, title: undoable && `Undo: ${undoable.summary}` }),
      button("Keys", "?", () => this.showHelp()),
    ];
  }

  renderNotices(...more) {
    const { session } = this;
    const { message } = session;
    const unsaved = session.outbox.pending.length;
    const silent = session.waiting && Date.now() - session.waitingSince > SILENCE_MS;
    const kept = unsaved ? ` This tab keeps your ${count(unsaved, "unsaved decision")}, also through a reload.` : "";
    fill(
      this.notices,
      silent && h("p.note.error.row", {}, h("span.grow", {}, `The server isn't answering.${kept}`), button("Reload", null, () => location.reload())),
      unsavedNotices(session),
      session.conflicts.render(),
      message && h(`p.note.${message.tone}`, {}, message.text),
      more,
    );
  }
}
