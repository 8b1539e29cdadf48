// The ways to narrow a view: search boxes, and the trail of minds.

import { fill, h } from "./dom.js";
import { afterPause } from "./loader.js";
import { FROM_THE_TOP, adjust, get, go, href } from "./state.js";
import { link, notice, picker } from "./widgets.js";
import { confinement, mind, world } from "./world.js";

const TYPING_PAUSE_MS = 150;

/** A box for agents, and one for the key `subjects` if it has a label. */
export function searchBoxes(agents, subjects) {
  const boxes = [searchBox("agents", agents), subjects && searchBox("subjects", subjects)];
  return {
    elements: boxes.map((box) => box?.element),
    refresh: () => boxes.forEach((box) => box?.refresh()),
  };
}

function searchBox(key, label) {
  const oninput = afterPause(TYPING_PAUSE_MS, () =>
    adjust({ [key]: element.value, row: null, column: null }),
  );
  const element = h("input", {
    type: "search",
    dir: "auto",
    placeholder: label,
    "aria-label": label,
    oninput,
  });
  function refresh() {
    const text = get(key) ?? "";
    if (!oninput.isWaiting() && element.value !== text) element.value = text;
  }
  return { element, refresh };
}

export const searched = () => ({ agents: get("agents") ?? "", subjects: get("subjects") ?? "" });

/** What an empty list says in place of a claim about the whole world, if it was searched. */
export const noMatch = (keys = ["agents", "subjects"]) =>
  keys.some((key) => get(key)?.trim())
    ? notice("Nothing matches", link({ agents: null, subjects: null }, "Clear the search"))
    : null;

const inside = (chain) => ({ ...FROM_THE_TOP, mind: chain, agents: null, depth: null });
export const hrefOfMind = (chain) => href(inside(chain));

/** The minds that lead to the one in view, and a way further in. */
export function trail() {
  const crumbs = h("nav.crumbs", { "aria-label": "Minds", tabindex: -1 });
  const deeper = picker("Look inside", (name) => go(inside([...mind(), name])));

  function refresh() {
    const chain = mind();
    const crumb = (name, depth) => {
      const current = depth === chain.length && "page";
      return h(
        "li",
        h("a", { href: hrefOfMind(chain.slice(0, depth)), "aria-current": current }, name),
      );
    };
    const top = !confinement() && crumb("Everyone", 0);
    fill(
      crumbs,
      h(
        "ol",
        top,
        chain.map((name, at) => crumb(name, at + 1)),
      ),
    );
    const others = world.agents.filter((name) => name !== chain.at(-1));
    deeper.show([["", "Look inside…"], ...others.map((name) => [name, name])], "");
    deeper.element.hidden = !others.length;
  }
  return { element: h("div.trail", crumbs, deeper.element), refresh };
}
