// The filters above the queue's list. Their values live in the page's link.

import { button, fill, h } from "../dom.js";
import { LIST_PAUSE_MS } from "../list.js";

export const FILTER_FIELDS = ["text", "concept", "type", "least", "most", "only"];
const ONLY = { composite: "Composite", disagrees: "Differs from imported", unsure: "Unsure" };

export class CardFilters {
  constructor(session) {
    this.session = session;
    const percent = { type: "number", min: "0", max: "100" };
    this.types = h("select", {
      "aria-label": "Type",
      onchange: () => {
        session.filter({ type: this.types.value });
        this.types.blur();
      },
    });
    this.concept = h("span.hint");
    this.chips = h(".filters");
    this.element = h(
      ".stack.card-filters",
      {},
      h(".row", {}, this.field("text", { type: "search", placeholder: "Text", "aria-label": "Text" }), this.types),
      this.field("concept", { type: "search", placeholder: "Concept: its name or id", "aria-label": "Concept" }),
      this.concept,
      h(
        ".row",
        {},
        h("span.hint.inline", {}, "Confidence, %"),
        this.field("least", { ...percent, placeholder: "0", "aria-label": "Least confidence" }),
        "–",
        this.field("most", { ...percent, placeholder: "100", "aria-label": "Most confidence" }),
      ),
      this.chips,
    );
  }

  field(name, properties) {
    const { session } = this;
    let timer;
    const apply = () => {
      clearTimeout(timer);
      if (input.value !== (session.view[name] ?? "")) session.filter({ [name]: input.value });
    };
    const input = h("input", {
      ...properties,
      value: session.view[name],
      oninput: () => {
        clearTimeout(timer);
        timer = setTimeout(apply, LIST_PAUSE_MS);
      },
      onkeydown: (event) => !event.isComposing && ["Enter", "Escape"].includes(event.key) && (apply(), input.blur()),
    });
    return input;
  }

  get only() {
    return (this.session.view.only ?? "").split(",").filter(Boolean);
  }

  toggle(key) {
    const { only } = this;
    this.session.filter({ only: (only.includes(key) ? only.filter((each) => each !== key) : [...only, key]).join(",") });
  }

  render() {
    const { view, data, concepts } = this.session;
    const types = [...new Set([...data.types, view.type].filter(Boolean))];
    fill(this.types, h("option", { value: "" }, "All types"), types.map((type) => h("option", { value: type }, type)));
    this.types.value = view.type ?? "";
    this.concept.hidden = !data.list.concept;
    fill(this.concept, data.list.concept && concepts.show(data.list.concept));
    const label = (key) => (key === "unsure" ? `${ONLY[key]} ${data.progress.unsure.toLocaleString("en")}` : ONLY[key]);
    fill(this.chips, Object.keys(ONLY).map((key) => button(label(key), null, () => this.toggle(key), { kind: "chip", "aria-pressed": String(this.only.includes(key)) })));
  }
}
