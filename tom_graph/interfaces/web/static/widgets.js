// Parts that several views use.

import { h } from "./dom.js";
import { FROM_THE_TOP, NOTHING_CHOSEN, adjust, get, go, href } from "./state.js";
import { count } from "./words.js";
import { mind, world } from "./world.js";

const TYPING_PAUSE_MS = 150;

export const notice = (title, ...advice) => h("div.notice", h("strong", title), h("p", advice));
export const problem = (error) => h("p.problem", { role: "alert" }, error.message);
export const badge = (kind, label) => h(`span.badge.${kind}`, label);

export function pager({ what, first, size, shown, total, more = first + shown < total, turn }) {
  if (!first && !more) return null;
  const button = (label, sign, isOpen, start) =>
    h(
      "button",
      {
        "aria-label": `${label} ${what}`,
        "aria-disabled": !isOpen && "true",
        "data-key": `${label} ${what}`,
        onclick: () => isOpen && turn(start),
      },
      sign,
    );
  const range = shown ? `${count(first + 1)}–${count(first + shown)}` : "none here";
  return h(
    "div.pager",
    h("span", `${what} ${range}`, total !== undefined && ` of ${count(total)}`),
    button("Previous", "‹", first > 0, Math.max(0, first - size)),
    button("Next", "›", more, first + size),
  );
}

/** A search box for one key of the state. */
export function searchBox(key, label) {
  let timer;
  const oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      timer = null;
      adjust({ [key]: element.value, row: null, column: null });
    }, TYPING_PAUSE_MS);
  };
  const element = h("input", { type: "search", placeholder: label, "aria-label": label, oninput });
  return { element, refresh: () => timer || (element.value = get(key) ?? "") };
}

export function searchBoxes() {
  const boxes = [searchBox("agents", "Find an agent"), searchBox("subjects", "Find a subject")];
  return {
    elements: boxes.map((box) => box.element),
    refresh: () => boxes.forEach((box) => box.refresh()),
  };
}

export const searched = () => ({ agents: get("agents") ?? "", subjects: get("subjects") ?? "" });

export const hrefOfMind = (chain) => href({ ...FROM_THE_TOP, mind: chain, agents: null });

export function breadcrumbs() {
  const chain = mind();
  const crumb = (name, depth) => {
    const current = depth === chain.length && "page";
    const link = {
      href: hrefOfMind(chain.slice(0, depth)),
      "aria-current": current,
      "data-key": `crumb ${depth}`,
    };
    return h("li", h("a", link, name));
  };
  const top = !world.caller.agent && crumb("Everyone", 0);
  return h(
    "nav.crumbs",
    { "aria-label": "Minds" },
    h(
      "ol",
      top,
      chain.map((name, at) => crumb(name, at + 1)),
    ),
  );
}

/** The panel beside a view, for whatever is chosen in it. */
export function sidePanel(...children) {
  const close = h(
    "button.close",
    { "aria-label": "Close", onclick: () => go(NOTHING_CHOSEN) },
    "×",
  );
  return h("aside.panel", { "aria-label": "Details", hidden: true }, close, children);
}
