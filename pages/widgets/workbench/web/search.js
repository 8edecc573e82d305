// The concept search. The server searches, since a vocabulary is too large for the browser.

import { fill, h } from "./dom.js";

const TYPING_PAUSE_MS = 120;

export class ConceptSearch {
  // `picked` takes the link that the curator picks, and the name that matched.
  constructor(session, picked) {
    this.picked = picked;
    this.session = session;
    this.input = h("input", {
      type: "search",
      "aria-label": "Search the vocabulary",
      autocomplete: "off",
      spellcheck: "false",
      oninput: () => this.typed(),
      onkeydown: (event) => this.pressed(event),
    });
    this.results = h(".hits", { "aria-label": "Concepts found" });
    this.element = h(".search", {}, this.input, this.results);
    this.reset();
  }

  // `choose` takes the place of `picked`, for this one search.
  open(text = "", choose = null, prompt = null) {
    this.reset();
    this.choose = choose;
    if (prompt) this.input.placeholder = prompt;
    this.input.value = text;
    this.session.changed();
    this.input.focus();
    this.input.select();
    if (text) this.typed();
  }

  reset() {
    clearTimeout(this.timer);
    this.choose = null;
    this.active = 0;
    this.picksOnArrival = false;
    this.input.value = "";
    this.input.placeholder = "Search by name, synonym or id  (s)";
    this.input.blur();
    this.session.searching = null;
  }

  typed() {
    const text = this.input.value.trim();
    this.active = 0;
    this.picksOnArrival = false;
    this.session.searching = text ? { text, mention: this.session.cursor } : null;
    clearTimeout(this.timer);
    if (text) this.timer = setTimeout(() => this.session.send(), TYPING_PAUSE_MS);
    this.render();
  }

  pressed(event) {
    const hits = this.hits();
    if (event.key === "Escape") {
      this.reset();
      this.session.changed();
    } else if (event.key === "Enter" && !event.isComposing) {
      // Results for an earlier text must not be picked by a fast typist.
      this.picksOnArrival = !hits && Boolean(this.session.searching);
      if (hits?.length) this.pick(hits[this.active]);
      if (this.picksOnArrival) {
        this.input.blur();
        this.session.send();
      }
    } else if (hits?.length && ["ArrowDown", "ArrowUp"].includes(event.key)) {
      this.active = (this.active + (event.key === "ArrowDown" ? 1 : hits.length - 1)) % hits.length;
      this.render();
      this.results.children[this.active].scrollIntoView({ block: "nearest" });
    } else {
      return;
    }
    event.preventDefault();
  }

  hits() {
    const [asked, answer] = [this.session.searching, this.session.data.search];
    return asked && answer?.text === asked.text && answer.mention === asked.mention ? answer.hits : null;
  }

  pick({ link, matched }) {
    const choose = this.choose ?? this.picked;
    this.reset();
    choose(link, matched);
    this.session.changed();
  }

  arrived() {
    const hits = this.picksOnArrival && this.hits();
    if (!hits) return;
    this.picksOnArrival = false;
    // An id that the vocabulary lacks is shown with its warning first.
    if (hits[0]?.matched) return this.pick(hits[0]);
    this.session.dropsHeldKeys = true;
    this.input.focus();
  }

  render() {
    const hits = this.hits();
    this.results.classList.toggle("stale", !hits);
    if (!this.session.searching) fill(this.results);
    else if (hits) fill(this.results, hits.length ? hits.map((hit, n) => this.row(hit, n)) : nothingFound());
    else if (!this.results.children.length) fill(this.results, h("p.hint", {}, "Searching…"));
    const role = this.results.querySelector("[role=option]") ? "listbox" : "status";
    if (this.results.role !== role) this.results.role = role;
  }

  row({ link, matched }, position) {
    const { concepts } = this.session;
    const other = matched && matched !== concepts.name(link[0]);
    return h(
      "button.option",
      { role: "option", "aria-selected": String(position === this.active), onclick: () => this.pick({ link, matched }) },
      h("span.grow", {}, concepts.show(link, { inButton: true }), other && h("span.hint", {}, `as “${matched}”`)),
      concepts.info(link),
    );
  }
}

function nothingFound() {
  return h("p.hint", {}, "No concept has a name like it.");
}
