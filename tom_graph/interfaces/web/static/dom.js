// Making elements, and keeping them up to date. A string is always a text node, never markup.

const RIGHT_TO_LEFT = "\\u0590-\\u08ff\\ufb1d-\\ufdff\\ufe70-\\ufefc";
/** A quotation in such a script, or a name in it. Two names side by side would change places. */
const ISOLATED = new RegExp(
  `((?<=“)[${RIGHT_TO_LEFT}][^”]*(?=”)|[${RIGHT_TO_LEFT}]+(?:[ _-][${RIGHT_TO_LEFT}\\d]+)*)`,
);
/** Attributes that follow what the reader does, and no redrawing resets. */
const READERS_OWN = ["open", "style"];
const handlers = new WeakMap();

/** `h("p.quiet", {onclick, title}, ...children)`. Absent attributes and children are skipped. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  const listeners = {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) listeners[name.slice(2)] = value;
    else if (isPresent(value)) element.setAttribute(name, value === true ? "" : value);
  }
  if (classes.length) element.classList.add(...classes);
  listen(element, listeners);
  element.append(...(tag === "option" ? children : nodes(children)));
  return element;
}

/**
 * Make an element's content like that of some new children, changing as little as it can. Focus,
 * scrolling, a selection and a click that has begun all outlast it. `data-key` tells siblings apart.
 */
export function fill(element, ...children) {
  const hadFocus = element.contains(document.activeElement);
  match(element, nodes(children));
  if (hadFocus && !element.contains(document.activeElement))
    (element.querySelector("[tabindex='0']") ?? element.closest("[tabindex]"))?.focus();
}

function match(parent, wanted) {
  const unused = Map.groupBy([...parent.childNodes].reverse(), identity);
  const kept = wanted.map((node) => unused.get(identity(node))?.pop());
  for (const node of [...unused.values()].flat()) node.remove();
  let next = parent.firstChild;
  wanted.forEach((node, index) => {
    const placed = kept[index] ?? node;
    if (placed === next) next = next.nextSibling;
    else parent.insertBefore(placed, next);
    if (placed !== node) update(placed, node);
  });
}

function update(old, fresh) {
  if (old instanceof Text) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  for (const name of old.getAttributeNames())
    if (!READERS_OWN.includes(name) && !fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes)
    if (!READERS_OWN.includes(name) && old.getAttribute(name) !== value)
      old.setAttribute(name, value);
  listen(old, handlers.get(fresh) ?? {});
  match(old, [...fresh.childNodes]);
}

function listen(element, listeners) {
  handlers.set(element, listeners);
  for (const type of Object.keys(listeners)) element.addEventListener(type, dispatch);
}

const dispatch = (event) => handlers.get(event.currentTarget)[event.type]?.(event);
const identity = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;
const isPresent = (value) => value !== undefined && value !== null && value !== false;
const nodes = (children) =>
  children
    .flat(Infinity)
    .filter(isPresent)
    .flatMap((child) => (child instanceof Node ? child : texts(String(child))));
const texts = (text) =>
  text.split(ISOLATED).map((part, at) => (at % 2 ? h("bdi", new Text(part)) : new Text(part)));
