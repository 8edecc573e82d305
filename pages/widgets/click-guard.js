// @ts-check
// Drops the second click of a double click on a button, on every screen.
//
// By then the first click has put the next item, or another button, under the pointer. So the
// second is known by its time and place, not by its target. Keys never pass through here.

const DOUBLE_CLICK_MS = 600;
const TOO_QUICK_TO_READ_MS = 250;
const STEADY_RHYTHM = 1.5;
const SAME_PLACE_PX = 8;
const BUTTONS = "button, a[href], [role=button], [role=option]";
// These only turn pages or step a value, so each of their clicks is meant.
const STEPPERS = ".pager, [data-repeats], [class*=st-key-pager-], [data-testid=stNumberInput]";

/**
 * The last click of a series at one place, which began on a button.
 * `gap` is the time since the click before it, and is null for the first.
 * @type {{x: number, y: number, time: number, gap: number | null} | null}
 */
let last = null;
/** @type {number | null} */
let gap = null;
let isDropping = false;

/**
 * @param {Event} event
 * @param {string} selector
 */
function isOn(event, selector) {
  return event.composedPath().some((node) => node instanceof Element && node.matches(selector));
}

/** @param {MouseEvent} event */
function forgetIfMoved(event) {
  if (last && Math.hypot(event.clientX - last.x, event.clientY - last.y) > SAME_PLACE_PX) last = null;
}

/** @param {PointerEvent} event */
function judgePress(event) {
  forgetIfMoved(event);
  isDropping = false;
  gap = null;
  if (!last || event.button !== 0) return;
  const since = event.timeStamp - last.time;
  if (since > DOUBLE_CLICK_MS) return;
  // A third click in the rhythm of the first two is a series, and a later one starts anew.
  isDropping = last.gap === null || since < TOO_QUICK_TO_READ_MS;
  if (isDropping || since < STEADY_RHYTHM * (last.gap ?? 0)) gap = since;
}

/** @param {MouseEvent} event */
function filter(event) {
  // A click that a key or a script made has no count.
  if (!event.isTrusted || (event.type === "click" && event.detail === 0)) return;
  // The system's own double click can be set slower than ours.
  if (last?.gap === null && event.detail === 2) isDropping = true;
  if (event.type === "click") {
    const isGuarded = isDropping || (isOn(event, BUTTONS) && !isOn(event, STEPPERS));
    last = isGuarded ? { x: event.clientX, y: event.clientY, time: event.timeStamp, gap } : null;
  }
  if (!isDropping) return;
  event.stopImmediatePropagation();
  // Cancelling a pointer event would keep the mouse events back, which move the focus.
  if (!event.type.startsWith("pointer")) event.preventDefault();
}

/** @param {KeyboardEvent} event */
function filterKey(event) {
  last = null;
  // A held Enter presses the focused button again and again.
  if (event.repeat && event.key === "Enter" && isOn(event, BUTTONS)) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

window.addEventListener("pointermove", forgetIfMoved, true);
window.addEventListener("pointerdown", judgePress, true);
window.addEventListener("keydown", filterKey, true);
for (const type of /** @type {const} */ (["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick"])) {
  window.addEventListener(type, filter, true);
}
