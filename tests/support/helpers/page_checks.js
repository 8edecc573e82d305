// What axe-core leaves undecided: the contrast of all text, in marks, placeholders and charts too, and what is cut off.

const LEAST_CONTRAST = 4.5;
const PAINT = /** @type {CanvasRenderingContext2D} */ (
  document.createElement("canvas").getContext("2d", { willReadFrequently: true })
);
// These show their whole text elsewhere: in a tooltip, on a card, or once they are selected.
const SHORTENED_ON_PURPOSE = ".clamp, .definition, .words-chosen, .rows, .rows *";
// Disabled controls, but not the tiles that are figures; icons; and what floats above its parent's background.
const NEEDS_NO_CONTRAST = `:is(:disabled, [disabled], [data-disabled], [aria-disabled=true]):not(.board-tiles *),
  [data-testid=stIconMaterial], [role=img], .hoverlayer, #js-plotly-tester, [data-testid=stSliderThumbValue],
  [data-testid=stDataFrame] canvas`;
/** @type {Record<string, string>} */
const PSEUDO_TEXTS = {
  "::before": "mark[data-end]",
  "::after": "mark[data-badge]",
  "::placeholder": ":placeholder-shown",
};

/** @typedef {number[]} Rgb */

/**
 * @param {ParentNode} root
 * @returns {Element[]}
 */
function shownElements(root = document.body) {
  return [...root.querySelectorAll("*")].flatMap((element) => [
    ...(element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) ? [element] : []),
    ...(element.shadowRoot ? shownElements(element.shadowRoot) : []),
  ]);
}

/** @param {Element} element */
function parentOf(element) {
  return element.parentNode instanceof ShadowRoot ? element.parentNode.host : element.parentElement;
}

/**
 * What is a pixel in size is there for screen readers alone.
 * @param {Element | null} element
 * @returns {boolean}
 */
function isUnseen(element) {
  return element !== null && (element.clientWidth === 1 || isUnseen(parentOf(element)));
}

/**
 * @param {Rgb} below
 * @param {string} colour
 * @returns {Rgb}
 */
function paintOver(below, colour, opacity = 1) {
  PAINT.globalAlpha = 1;
  PAINT.fillStyle = `rgb(${below})`;
  PAINT.fillRect(0, 0, 1, 1);
  PAINT.globalAlpha = opacity;
  PAINT.fillStyle = colour;
  PAINT.fillRect(0, 0, 1, 1);
  return [...PAINT.getImageData(0, 0, 1, 1).data.slice(0, 3)];
}

/** @param {Rgb} rgb */
function luminance(rgb) {
  const [r, g, b] = rgb
    .map((value) => value / 255)
    .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
  return 0.2126 * r + 0.7152 * g + 0.0722 * b;
}

/**
 * A heat map's cells are one picture, which lies under its numbers.
 * @param {Element} label
 */
async function cellColour(label) {
  const cells = /** @type {SVGImageElement} */ (label.closest(".hm")?.querySelector("image"));
  const picture = Object.assign(new Image(), { src: cells.href.baseVal });
  await picture.decode();
  const [whole, own] = [cells.getBoundingClientRect(), label.getBoundingClientRect()];
  const x = ((own.x + own.width / 2 - whole.x) / whole.width) * picture.width;
  const y = ((own.y + own.height / 2 - whole.y) / whole.height) * picture.height;
  PAINT.globalAlpha = 1;
  PAINT.drawImage(picture, x, y, 1, 1, 0, 0, 1, 1);
  return [...PAINT.getImageData(0, 0, 1, 1).data.slice(0, 3)];
}

/** @typedef {{ background: Rgb, opacity: number }} Backdrop */

/**
 * @param {Backdrop} below
 * @param {CSSStyleDeclaration} style
 * @returns {Backdrop}
 */
function layOver(below, style) {
  const opacity = below.opacity * Number(style.opacity);
  return { opacity, background: paintOver(below.background, style.backgroundColor, opacity) };
}

/**
 * @param {Element | null} element
 * @param {Map<Element | null, Backdrop>} known It starts with the window's own, under null.
 * @returns {Backdrop}
 */
function backdrop(element, known) {
  let found = known.get(element);
  if (!found) {
    const own = /** @type {Element} */ (element);
    found = layOver(backdrop(parentOf(own), known), getComputedStyle(own));
    known.set(element, found);
  }
  return found;
}

/**
 * @param {Element} element
 * @param {string | null} pseudo
 * @param {Backdrop} behind
 */
async function contrast(element, pseudo, behind) {
  const style = getComputedStyle(element, pseudo);
  const own = pseudo ? layOver(behind, style) : behind;
  const background = element.closest(".heatmap-label") ? await cellColour(element) : own.background;
  const [colour, opacity] = element instanceof SVGElement ? [style.fill, Number(style.fillOpacity)] : [style.color, 1];
  const text = paintOver(background, colour, own.opacity * opacity);
  const [darker, lighter] = [luminance(text), luminance(background)].sort((a, b) => a - b);
  return (lighter + 0.05) / (darker + 0.05);
}

/** @param {Element} element */
function describe(element) {
  const words =
    element.textContent ||
    (element instanceof HTMLInputElement && element.value) ||
    element.getAttribute("placeholder");
  return `${element.getAttribute("data-testid") ?? element.localName}.${element.classList[0] ?? ""} “${words?.slice(0, 50)}”`;
}

/**
 * Its own words, as null, and the pseudo-elements that show some.
 * @param {Element} element
 */
function textsOf(element) {
  const hasWords = [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
  return [
    ...(hasWords ? [null] : []),
    ...Object.keys(PSEUDO_TEXTS).filter((pseudo) => element.matches(PSEUDO_TEXTS[pseudo])),
  ];
}

export async function faintTexts() {
  /** @type {Map<Element | null, Backdrop>} */
  const known = new Map([[null, { background: [255, 255, 255], opacity: 1 }]]);
  const faint = [];
  for (const element of shownElements()) {
    for (const pseudo of element.closest(NEEDS_NO_CONTRAST) ? [] : textsOf(element)) {
      const ratio = await contrast(element, pseudo, backdrop(element, known));
      if (ratio < LEAST_CONTRAST) faint.push(`contrast ${ratio.toFixed(2)}: ${describe(element)}${pseudo ?? ""}`);
    }
  }
  return faint;
}

/** @param {Element} element */
function isCutOff(element) {
  const { left, right, width, height } = element.getBoundingClientRect();
  if (!width || !height) return false;
  if (element.matches(SHORTENED_ON_PURPOSE) || element.closest("[role=progressbar], #js-plotly-tester")) return false;
  if (element.closest("[data-testid=stDataFrame]") && !element.matches(".dvn-scroller")) return false;
  if (element instanceof SVGTextElement) {
    const chart = element.ownerSVGElement?.getBoundingClientRect();
    return chart !== undefined && (left < chart.left - 1 || right > chart.right + 1);
  }
  if (!(element instanceof HTMLElement)) return false;
  const style = getComputedStyle(element);
  if (element instanceof HTMLInputElement && element.matches(":placeholder-shown")) {
    PAINT.font = `${style.fontSize} ${style.fontFamily}`;
    const room = element.clientWidth - Number.parseFloat(style.paddingLeft) - Number.parseFloat(style.paddingRight);
    return PAINT.measureText(element.placeholder).width > room + 1;
  }
  const hidesPart = style.overflowX !== "visible" && element.scrollWidth > element.clientWidth + 1;
  return hidesPart || left < -1 || right > innerWidth + 1;
}

export function cutOff() {
  return shownElements()
    .filter((element) => isCutOff(element) && !isUnseen(element))
    .map((element) => `cut off: ${describe(element)}`);
}
