// The view of what agents will do next.

import { shares } from "./answer.js";
import { post } from "./api.js";
import { h } from "./dom.js";
import { hrefOfMind, noMatch, searchBoxes, searched, trail } from "./finding.js";
import { isSearching, loader } from "./loader.js";
import { getCount, go } from "./state.js";
import { badge, notice, pager } from "./widgets.js";
import { mindName, percent } from "./words.js";
import { mind, moment } from "./world.js";

const PAGE = 10;

export function predictionsView() {
  const [minds, list, search] = [trail(), h("div"), searchBoxes("Find an agent")];
  const refreshList = loader(list, load, show, isSearching);
  const lead = h(
    "p.lead",
    "What each will do next, going by what they want and believe, and whether it will work.",
  );

  function refresh() {
    minds.refresh();
    search.refresh();
    return refreshList();
  }
  return { content: [minds.element, lead, h("div.tools", search.elements), list], refresh };
}

function load() {
  const page = { agents: searched().agents, first: getCount("row"), count: PAGE };
  return post("explorer/forecast-page", { ...moment(), mind: mind(), ...page });
}

function show(page) {
  if (!page.total && !page.searching)
    return (
      noMatch(["agents"]) ??
      notice(
        "Nothing to predict",
        "Nobody here wants anything, or is seen to be after something. A story says so with “Sally wants the marble.”",
      )
    );
  return [
    h(
      "div.pagers",
      pager("agent", page, PAGE, (row) => go({ row })),
    ),
    h("ul.cards", page.items.map(card)),
  ];
}

function card({ mind: chain, forecast: { predictions, unplanned }, plans, goals, wishes }) {
  const name = mindName(chain);
  return h(
    "li.card",
    { "data-key": name },
    h("h2", h("a.way-in", { href: hrefOfMind(chain) }, h("span.value", name))),
    goals.length > 0 &&
      h(
        "div",
        h("h3", "Likely goals, to judge by their acts"),
        shares(goals.map(({ probability, why }, at) => [wishes[at], probability, why])),
      ),
    predictions.map((each, at) => prediction(each, plans[at])),
    unplanned.map(({ why }) => h("p.lead", why)),
  );
}

function prediction({ succeeds, confidence, why }, steps) {
  const outcome = succeeds ? badge("known", "✓ succeeds") : badge("false-belief", "✗ fails");
  return h(
    "div.prediction",
    h(
      "div.badges",
      h(
        "ol.plan",
        steps.map((step) => h("li", step)),
      ),
      succeeds !== null && outcome,
      h("span.figure", `${percent(confidence)} confidence`),
    ),
    h("p.lead", why),
  );
}
