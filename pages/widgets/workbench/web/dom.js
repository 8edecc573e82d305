// Builds elements. Strings only ever become text nodes, so users' text is never read as markup.

export function h(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name || "div");
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(properties)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(key, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

// Leaves the old elements in place when nothing changed, so that an answer from the server can't
// take a button away between the press and the release of a click.
export function fill(element, ...children) {
  const fresh = present(children).map((child) => (child instanceof Node ? child : new Text(child)));
  const old = element.childNodes;
  if (fresh.length !== old.length || fresh.some((child, n) => !child.isEqualNode(old[n]))) {
    element.replaceChildren(...fresh);
  }
}

// Like `fill`, for rows with a `data-item`. Those that stay keep their layout, which is the slow part.
export function fillRows(element, rows, empty) {
  const old = new Map(Array.from(element.children, (each) => [each.dataset.item, each]));
  const wanted = rows.length ? rows.map((row) => (row.isEqualNode(old.get(row.dataset.item) ?? null) ? old.get(row.dataset.item) : row)) : [empty];
  for (const each of [...element.children]) if (!wanted.includes(each)) each.remove();
  wanted.forEach((row, n) => element.children[n] === row || element.insertBefore(row, element.children[n] ?? null));
}

export function button(label, key, onclick, { kind = "plain", ...properties } = {}) {
  return h(`button.${kind}`, { type: "button", onclick, ...properties }, label, key && h("kbd", {}, key));
}

// A part that scrolls must take the focus, or a keyboard couldn't scroll it.
export function scrolling(tag, label, ...children) {
  return h(tag, { role: "group", tabindex: "0", "aria-label": label }, children);
}

export function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

function present(children) {
  return children.flat(Infinity).filter((child) => child);
}

export function modal(label) {
  const dialog = h("dialog", { "aria-label": label, onclick: (event) => event.target === dialog && dialog.close() });
  return dialog;
}

export function fact(label, text) {
  return text && h("span.fact.clamp", { title: text }, h("span.hint.inline", {}, label), " ", text);
}

export function reviewLink(corpus, document, mention) {
  const curator = new URL(location.href).searchParams.get("curator");
  const place = new URLSearchParams({ corpus, document, mention, ...(curator && { curator }) });
  return h("a", { href: `review?${place}`, target: "_blank" }, document);
}

// For work that mustn't hold up the frame that answers a key. A hidden tab draws no frames.
export function afterPaint(work) {
  if (document.hidden) setTimeout(work);
  else requestAnimationFrame(() => setTimeout(work));
}
