// The thread of comments on the current mention.

import { fill, h } from "../dom.js";
import { keyButton } from "./controls.js";

/** @import { CommentView, MentionInDocument } from "#protocol" */

const LONGEST_COMMENT = 2000;

export class CommentThread {
  /** @type {Map<number, string>} What was typed and not sent, by mention. */
  drafts = new Map();

  /** @param {any} session The Review session, which is untyped. */
  constructor(session) {
    this.session = session;
    this.input = h("input", {
      placeholder: "Ask or answer",
      "aria-label": "Comment",
      maxlength: String(LONGEST_COMMENT),
      oninput: () => this.drafts.set(session.cursor, this.input.value),
      onkeydown: (/** @type {KeyboardEvent} */ event) => {
        if (event.isComposing) return;
        if (event.key === "Enter") this.save(event.shiftKey);
        if (event.key === "Escape") this.close();
      },
    });
    this.buttons = h(".buttons");
    this.form = h(".stack", { hidden: true }, this.input, this.buttons);
    this.list = h(".stack");
    this.element = h(".stack.thread", {}, this.list, this.form);
  }

  /**
   * @param {MentionInDocument} mention
   * @returns {Partial<CommentView>[]} With those on their way, which have no curator yet.
   */
  of(mention) {
    const { source, outbox } = this.session;
    /** @type {{ kind: string, item: number, text: string, resolves: boolean }[]} */
    const waiting = outbox.pending.length ? outbox.standing : [];
    const unsaved = waiting.filter((each) => each.kind === "comment" && each.item === mention.id);
    return [...(source.threads[mention.id] ?? []), ...unsaved];
  }

  /** @param {MentionInDocument} mention */
  isOpen(mention) {
    return this.of(mention).at(-1)?.resolves === false;
  }

  open() {
    const { session } = this;
    if (!session.mention || session.source.locked) return;
    this.input.value = this.drafts.get(session.cursor) ?? "";
    this.form.hidden = false;
    session.changed();
    this.input.focus();
  }

  close() {
    this.input.blur();
    this.form.hidden = true;
    this.render();
  }

  /** @param {boolean} resolves */
  save(resolves) {
    const { session } = this;
    const { mention } = session;
    const text = this.form.hidden ? "" : this.input.value.trim();
    if (mention && (text || (resolves && this.isOpen(mention)))) {
      const fields = { kind: "comment", ...session.about(mention, session.source.name), text, resolves };
      session.record(fields, `your comment on “${mention.text}”`, {});
      this.drafts.delete(mention.id);
    }
    this.close();
    session.changed();
  }

  render() {
    const { mention, editor, source } = this.session;
    const comments = mention && !editor ? this.of(mention) : [];
    const isOpen = comments.length > 0 && this.isOpen(mention);
    this.element.hidden = !comments.length && this.form.hidden;
    const offers = this.form.hidden && !source?.locked;
    fill(
      this.list,
      comments.length > 0 &&
        h(
          `section.card${isOpen ? ".differs" : ""}`,
          {},
          h(
            ".row",
            {},
            h("h4.grow", {}, isOpen ? "✎ Open question" : "Resolved question"),
            offers && keyButton("Reply", "q", () => this.open(), { kind: "link" }),
            offers && isOpen && keyButton("Resolve", null, () => this.save(true), { kind: "link" }),
          ),
          comments.map(commentLine),
        ),
    );
    fill(
      this.buttons,
      keyButton("Comment", "Enter", () => this.save(false), { kind: "primary" }),
      isOpen && keyButton("Resolve", "Shift+Enter", () => this.save(true)),
      keyButton("Close", "Esc", () => this.close()),
    );
  }
}

/** @param {Partial<CommentView>} comment */
function commentLine({ curator, createdAt, text, resolves }) {
  const day = createdAt && new Date(createdAt).toLocaleDateString(undefined, { dateStyle: "medium" });
  const by = curator ? `${curator}${resolves ? " resolved it" : ""} · ${day}` : "Saving…";
  return h("p.comment", {}, h("span.hint", {}, by), text);
}
