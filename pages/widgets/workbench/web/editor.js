// The composite editor: each part gets its words and its concept.

import { button, h } from "./dom.js";

export const IN_A_WORD = /[\p{L}\p{N}\p{M}]/u;
const BETWEEN_WORDS = /[\s,;/]/u;

export class CompositeEditor {
  constructor(session, mention) {
    this.session = session;
    this.mention = mention;
    this.start = mention.fragments[0][0];
    this.characters = session.text.characters(this.start, mention.fragments.at(-1)[1]);
    const label = session.label(mention);
    this.link = [...(label.link ?? session.candidates(mention)[0]?.link ?? [])];
    this.byLetter = false;
    this.parts = [];
    this.source = "Finding a split…";
    this.awaitsProposal = !label.parts.length;
    if (label.parts.length) this.load(label.parts, "Click words to give them to a part, or take them away.");
  }

  propose(parts) {
    this.awaitsProposal = false;
    const none = this.session.source.unaided ? "No split is proposed while predictions are hidden." : "These words don't seem to split.";
    this.load(parts, parts.length ? "A proposed split. Click words to change it." : none);
  }

  load(parts, source) {
    this.source = source;
    this.parts = parts.map(({ fragments, link }) => ({
      link: [...link],
      positions: new Set(fragments.flatMap(([start, end]) => range(start - this.start, end - this.start))),
    }));
  }

  // Words, cut further wherever a part begins or ends inside one, as in "hypo- and hyper|calcemia".
  units() {
    const units = [];
    this.characters.forEach((character, at) => {
      if (BETWEEN_WORDS.test(character)) return;
      const last = units.at(-1);
      const joins =
        last?.at(-1) === at - 1 &&
        this.characters[at - 1] !== "-" &&
        (!IN_A_WORD.test(character) ||
          (!this.byLetter && this.parts.every(({ positions }) => positions.has(at) === positions.has(last[0]))));
      if (joins) last.push(at);
      else units.push([at]);
    });
    return units;
  }

  fragments({ positions }) {
    const spans = [];
    const chosen = range(0, this.characters.length).filter((at) => positions.has(at) && !BETWEEN_WORDS.test(this.characters[at]));
    for (const at of chosen) {
      const last = spans.at(-1);
      if (last && !IN_A_WORD.test(this.characters.slice(last[1], at).join(""))) last[1] = at + 1;
      else spans.push([at, at + 1]);
    }
    return spans.map(([start, end]) => {
      // The hyphen of "withdrawal-emergent" belongs to neither word; that of "hypo- and" hangs on.
      const joining = end - start > 1 && this.characters[end - 1] === "-" && IN_A_WORD.test(this.characters[end] ?? "");
      return [this.start + start, this.start + end - (joining ? 1 : 0)];
    });
  }

  replace(old, chosen) {
    const replaced = (link) => [...new Set(link.flatMap((id) => (this.session.concepts.same([id], [old]) ? chosen : id)))];
    this.link = replaced(this.link);
    for (const part of this.parts) part.link = replaced(part.link);
  }

  canSplit() {
    return this.parts.length > 1 && this.parts.every((part) => this.fragments(part).length);
  }

  saveParts() {
    if (!this.canSplit()) return;
    const parts = this.parts.map((part) => ({ fragments: this.fragments(part), link: part.link }));
    this.session.decide("split", { link: [...new Set(parts.flatMap((part) => part.link))], parts });
  }

  saveOneEntity() {
    if (this.link.length > 1) this.session.decide("one_entity", { link: this.link });
  }

  saveNotComposite() {
    if (this.link.length < 2) this.session.decide("not_composite", { link: this.link });
  }

  render() {
    const whole = this.parts.length ? "plain" : "primary";
    const { concepts } = this.session;
    const given = new Set(this.parts.flatMap((part) => part.link).map((id) => concepts.resolve(id)));
    const dropped = this.link.filter((id) => !given.has(concepts.resolve(id))).map((id) => concepts.name(id));
    return [
      h("section", {}, h("h4", {}, "Its concepts"), this.concepts()),
      h(
        "section",
        {},
        h(".row", {}, h("h4.grow", {}, "Its parts (individual mentions)"), this.parts.length > 0 && this.letterSwitch()),
        h("p.hint", {}, this.source),
        this.parts.map((_, n) => this.part(n)),
        button("+ Add a part", null, this.edit(() => this.addPart()), { kind: "link" }),
      ),
      h(
        ".buttons.verdicts",
        {},
        this.parts.length > 0 &&
          dropped.length > 0 &&
          h("p.flag", {}, `⚠ No part has ${dropped.join(" or ")}, so “Save parts” takes it off this mention.`),
        this.parts.length > 0 &&
          button("Save parts", "p", () => this.saveParts(), { kind: "primary", disabled: !this.canSplit() }),
        this.link.length > 1
          ? button("One entity that needs several ids", "o", () => this.saveOneEntity(), { kind: whole })
          : button("Not a composite", "o", () => this.saveNotComposite(), { kind: whole }),
      ),
    ];
  }

  addPart() {
    this.awaitsProposal = false;
    this.source = "Click words to give them to a part, or take them away.";
    do {
      const free = this.link.find((id) => !this.parts.some((part) => part.link.includes(id)));
      this.parts.push({ link: free ? [free] : [], positions: new Set() });
    } while (this.parts.length < 2);
  }

  letterSwitch() {
    const toggle = this.edit(() => (this.byLetter = !this.byLetter));
    return button(this.byLetter ? "Pick words" : "Pick letters", null, toggle, { kind: "link" });
  }

  // Handlers look their part up when they run, since unchanged elements outlive a redraw.
  part(n) {
    const part = this.parts[n];
    const words = this.units().map((unit) => {
      const chosen = part.positions.has(unit[0]);
      const toggle = this.edit(() => unit.forEach((at) => this.parts[n].positions[chosen ? "delete" : "add"](at)));
      const text = unit.map((at) => this.characters[at]).join("");
      return button(text, null, toggle, { kind: "word", "aria-pressed": String(chosen) });
    });
    const remove = button("✕", null, this.edit(() => this.parts.splice(n, 1)), {
      kind: "link",
      "aria-label": `Remove part ${n + 1}`,
    });
    return h(
      ".card.part",
      { role: "group", "aria-label": `Part ${n + 1}` },
      h(".row", {}, h(".words.grow", {}, words), remove),
      this.partConcept(n),
    );
  }

  partConcept(n) {
    const { concepts, search, text } = this.session;
    const { link } = this.parts[n];
    const assign = (chosen) => (this.parts[n].link = chosen);
    const find = () => {
      const words = text.words(this.fragments(this.parts[n])).replaceAll(" … ", " ");
      search.open(words, assign, `Concept of part ${n + 1}`);
    };
    const offers = this.link
      .filter((id) => !concepts.same([id], link))
      .map((id) => button(`Use ${concepts.name(id)}`, null, this.edit(() => assign([id])), { kind: "link" }));
    return [
      concepts.show(link),
      h(
        ".row.wrap",
        {},
        button("Search", null, find, { kind: "link" }),
        offers,
        link.length > 0 && button("None", null, this.edit(() => assign([])), { kind: "link" }),
      ),
    ];
  }

  concepts() {
    const { concepts, search } = this.session;
    const add = (chosen) => (this.link = [...new Set([...this.link, ...chosen])]);
    return [
      this.link.map((id) =>
        h(
          ".row",
          {},
          h("span.grow", {}, concepts.show([id])),
          button("✕", null, this.edit(() => (this.link = this.link.filter((each) => each !== id))), {
            kind: "link",
            "aria-label": `Remove ${concepts.name(id)}`,
          }),
        ),
      ),
      button("+ Add a concept", null, () => search.open("", add, "Concept to add"), { kind: "link" }),
    ];
  }

  edit(change) {
    return () => {
      change();
      this.session.changed();
    };
  }
}

function range(start, end) {
  return Array.from({ length: Math.max(end - start, 0) }, (_, n) => start + n);
}
