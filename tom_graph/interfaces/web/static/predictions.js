// The view of what agents will do next.

import { post } from "./api.js";
import { fill, h } from "./dom.js";
import { loader } from "./loader.js";
import { get, getCount, go } from "./state.js";
import { badge, breadcrumbs, hrefOfMind, notice, pager, searchBox } from "./widgets.js";
import { mindName } from "./words.js";
import { mind, moment } from "./world.js";

const PAGE = 10;

export function predictionsView() {
  const [heading, list, search] = [h("div"), h("div"), searchBox("agents", "Find an agent")];
  const refreshList = loader(list, load, show);
  const lead = h(
    "p.lead",
    "What each will do next, going by what they want and believe, and whether it will work.",
  );

  function refresh() {
    fill(heading, breadcrumbs());
    search.refresh();
    return refreshList();
  }
  return { parts: [h("section", heading, lead, h("div.tools", search.element), list)], refresh };
}

function load() {
  const page = { agents: get("agents") ?? "", first: getCount("row"), count: PAGE };
  return post("explorer/forecast-page", { ...moment(), mind: mind(), ...page });
}

function show({ items: forecasts, more }) {
  const pages = pager({
    what: "agents",
    first: getCount("row"),
    size: PAGE,
    shown: forecasts.length,
    more,
    turn: (row) => go({ row }),
  });
  const none = notice(
    "Nothing to predict",
    "Nobody here has a desire, a goal or an intention at this moment. A story gives one with “Sally wants the marble.”",
  );
  return [h("div.pagers", pages), forecasts.length ? h("ul.cards", forecasts.map(card)) : none];
}

function card({ mind: chain, predictions, unplanned }) {
  const name = mindName(chain);
  return h(
    "li.card",
    h("h2", h("a.way-in", { href: hrefOfMind(chain), "data-key": name }, h("span.value", name))),
    predictions.map(prediction),
    unplanned.map(({ why }) => h("p.lead", why)),
  );
}

function prediction({ plan, succeeds, confidence, why }) {
  const step = ({ action, target }) => h("li", h("b", action), target && ` ${target}`);
  const outcome = succeeds ? badge("known", "✓ succeeds") : badge("false-belief", "✗ fails");
  return h(
    "div.prediction",
    h(
      "div.badges",
      h("ol.plan", plan.map(step)),
      succeeds !== null && outcome,
      h("span.figure", `confidence ${Number(confidence.toFixed(2))}`),
    ),
    h("p.lead", why),
  );
}
