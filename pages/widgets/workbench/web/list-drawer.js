// In a narrow window the text and the panel stay side by side, and the list opens over the text.

import { h } from "./dom.js";

export class ListDrawer {
  isOpen = false;

  /** @param {HTMLElement} workbench */
  constructor(workbench) {
    this.workbench = workbench;
    // The list stays in the order of Tab while it is closed, and opens when it gets the focus.
    workbench.addEventListener("focusin", (event) => isWithin(event, ".list") && this.show(true));
    workbench.addEventListener("focusin", (event) => isWithin(event, ".list, .opens-list") || this.show(false));
    workbench.addEventListener("click", (event) => isWithin(event, ".list .item") && this.show(false));
  }

  button() {
    const onclick = () => this.show(!this.isOpen);
    return h("button.plain.opens-list", { type: "button", onclick, "aria-expanded": String(this.isOpen) }, "List");
  }

  /** @param {boolean} isOpen */
  show(isOpen) {
    if (isOpen === this.isOpen) return;
    this.isOpen = isOpen;
    // An attribute that only the narrow layout reads, so a wide one isn't laid out again.
    this.workbench.toggleAttribute("data-list-open", isOpen);
    this.workbench.querySelector(".opens-list")?.setAttribute("aria-expanded", String(isOpen));
  }
}

/**
 * @param {Event} event
 * @param {string} selector
 */
function isWithin({ target }, selector) {
  return target instanceof Element && target.closest(selector) !== null;
}
