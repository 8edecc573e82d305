// @ts-check
// What the Search screen's keys need beyond Streamlit's shortcuts, which ignore a focused checkbox.

const TICKS = ".st-key-hits input[type=checkbox]";
const FIELD = "[role=dialog] input:not([type=checkbox])";

/** @param {KeyboardEvent} event */
function onKey(event) {
  const { target, key } = event;
  if (!(target instanceof HTMLElement) || event.ctrlKey || event.metaKey || event.altKey) return;
  const ticks = [...document.querySelectorAll(TICKS)];
  const at = ticks.indexOf(target);
  const isTyping = at < 0 && target.matches("input, textarea");
  if (!document.querySelector(".st-key-search-form")) return;
  if (document.querySelector("[role=dialog]")) {
    // The buttons behind it would still take their letters.
    if (!isTyping && /^[a-z]$/i.test(key)) event.stopPropagation();
  } else if (isTyping) {
    if (key === "Escape" && target.getAttribute("aria-expanded") !== "true") target.blur();
  } else if (key === "/") focusOn(document.querySelector(".st-key-search-words input"), event);
  else if (key === "j" || (key === "ArrowDown" && at >= 0)) focusOn(ticks[at + 1], event);
  else if (key === "k" || (key === "ArrowUp" && at >= 0)) focusOn(ticks[at - 1], event);
  else if (at >= 0 && /^[a-z]$/.test(key)) {
    const button = document.querySelector(`[class*="st-key-shortcut-${key}"] button:not([disabled])`);
    if (button instanceof HTMLElement) button.click();
  }
}

/**
 * @param {Element | null | undefined} element
 * @param {Event} [event]
 */
function focusOn(element, event) {
  event?.preventDefault();
  if (element instanceof HTMLElement) element.focus();
}

/** The dialogs whose first field has had the focus. */
const entered = new WeakSet();

function enterDialog() {
  const field = document.querySelector(".st-key-search-form") && document.querySelector(FIELD);
  const dialog = field?.closest("[role=dialog]");
  if (!dialog || entered.has(dialog)) return;
  entered.add(dialog);
  focusOn(field);
}

document.addEventListener("keydown", onKey, true);
new MutationObserver(enterDialog).observe(document.body, { childList: true, subtree: true });
