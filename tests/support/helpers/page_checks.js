// What axe-core leaves undecided: the contrast of marks, placeholders and charts, and text that is cut off.

const LEAST_CONTRAST = 4.5;
const PAINT = /** @type {CanvasRenderingContext2D} */ (
  document.createElement("canvas").getContext("2d", { willReadFrequently: true })
);
// These show their whole text elsewhere: in a tooltip, on a card, or once they are selected.
const SHORTENED_ON_PURPOSE = ".clamp, .definition, .words-chosen, .rows, .rows *";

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

/**
 * The element and those around it, from the outermost.
 * @param {Element} element
 * @returns {Element[]}
 */
function lineage(element) {
  const parent = element.parentNode instanceof ShadowRoot ? element.parentNode.host : element.parentElement;
  return parent ? [...lineage(parent), element] : [element];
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
  const [r, g, b] = rgb.map((value) => value / 255).map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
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

/**
 * @param {Element} element
 * @param {string | null} pseudo
 */
async function contrast(element, pseudo) {
  const styles = lineage(element).map((each) => getComputedStyle(each));
  if (pseudo) styles.push(getComputedStyle(element, pseudo));
  const isDarkPage = styles[0].colorScheme.includes("dark") && matchMedia("(prefers-color-scheme: dark)").matches;
  let [background, opacity] = [isDarkPage ? [18, 18, 18] : [255, 255, 255], 1];
  for (const style of styles) {
    opacity *= Number(style.opacity);
    background = paintOver(background, style.backgroundColor, opacity);
  }
  if (element.closest(".heatmap-label")) background = await cellColour(element);
  const own = styles[styles.length - 1];
  const text = paintOver(background, element instanceof SVGElement ? own.fill : own.color, opacity);
  const [darker, lighter] = [luminance(text), luminance(background)].sort((a, b) => a - b);
  return (lighter + 0.05) / (darker + 0.05);
}

/** @param {Element} element */
function describe(element) {
  const words = element.textContent || (element instanceof HTMLInputElement && element.value) || element.getAttribute("placeholder");
  return `${element.getAttribute("data-testid") ?? element.localName}.${element.classList[0] ?? ""} “${words?.slice(0, 50)}”`;
}

export async function faintTexts() {
  /** @type {[string, string | null][]} */
  const kinds = [
    ["mark, kbd, .js-plotly-plot text:not(.hoverlayer *), .board-tiles button > *", null],
    ["mark[data-badge]", "::after"],
    ["mark[data-end]", "::before"],
    [":placeholder-shown", "::placeholder"],
  ];
  const faint = [];
  for (const element of shownElements()) {
    if (element.closest(":disabled:not(.board-tiles *), .loading, .stale")) continue;
    for (const [, pseudo] of kinds.filter(([selector]) => element.matches(selector))) {
      const ratio = await contrast(element, pseudo);
      if (ratio < LEAST_CONTRAST) faint.push(`contrast ${ratio.toFixed(2)}: ${describe(element)}${pseudo ?? ""}`);
    }
  }
  return faint;
}

/** @param {Element} element */
function isCutOff(element) {
  const { left, right, width, height } = element.getBoundingClientRect();
  // What is a pixel in size is there for screen readers alone.
  if (lineage(element).some((each) => each.clientWidth === 1) || !width || !height) return false;
  if (element.matches(SHORTENED_ON_PURPOSE) || element.closest("[data-testid=stDataFrame]")) return false;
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
    .filter(isCutOff)
    .map((element) => `cut off: ${describe(element)}`);
}
