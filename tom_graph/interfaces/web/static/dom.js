// Making elements. A string is always a text node, never markup.

/** `h("p.quiet", {onclick, title}, ...children)`. Absent attributes and children are skipped. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (isPresent(value)) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

/** Replace an element's children. Focus and scrolling pass to the new ones of the same `data-key`. */
export function fill(element, ...children) {
  const keyed = (key) => element.querySelector(`[data-key="${CSS.escape(key)}"]`);
  const focused = element.contains(document.activeElement) && document.activeElement.dataset.key;
  const { dataset, scrollLeft, scrollTop } = element.querySelector(".sheet[data-key]") ?? {};
  element.replaceChildren(...present(children));
  if (dataset) keyed(dataset.key)?.scrollTo(scrollLeft, scrollTop);
  if (focused) keyed(focused)?.focus({ preventScroll: true });
}

const isPresent = (value) => value !== undefined && value !== null && value !== false;
const present = (children) => children.flat(Infinity).filter(isPresent);
