// A query's results: rows, a yes or a no, or a graph.

import { fill, h } from "./dom.js";
import { notice, pager } from "./widgets.js";
import { count } from "./words.js";

const PAGE = 100;
const MOST_CHARACTERS = 200_000;

export function resultsView({ head, results, boolean, turtle }) {
  if (turtle !== undefined) {
    const cut =
      turtle.length > MOST_CHARACTERS &&
      h("p.lead", `The first ${count(MOST_CHARACTERS)} characters.`);
    return [cut, h("pre.sheet", turtle.slice(0, MOST_CHARACTERS))];
  }
  if (!results)
    return notice(boolean ? "Yes" : "No", `The pattern has ${boolean ? "a" : "no"} match.`);
  if (!results.bindings.length) return notice("No rows", "The query ran, and nothing matched.");
  return pagedRows(head.vars, results.bindings);
}

function pagedRows(names, rows) {
  const element = h("div");
  function turn(first) {
    const page = rows.slice(first, first + PAGE);
    const pages = pager({
      what: "rows",
      first,
      size: PAGE,
      shown: page.length,
      total: rows.length,
      turn,
    });
    const head = h(
      "thead",
      h(
        "tr",
        names.map((name) => h("th", { scope: "col" }, name)),
      ),
    );
    const body = h(
      "tbody",
      page.map((row) =>
        h(
          "tr",
          names.map((name) => term(row[name])),
        ),
      ),
    );
    fill(element, h("div.pagers", pages), h("div.sheet", h("table.results", head, body)));
  }
  turn(0);
  return element;
}

/** An IRI shows its last part, and is never a link: it may be anybody's. */
function term({ type, value = "" } = {}) {
  if (type === "uri") return h("td.iri", { title: value }, value.match(/[^/#]+$/)?.[0] ?? value);
  return h("td", typeof value === "string" ? value : JSON.stringify(value));
}
