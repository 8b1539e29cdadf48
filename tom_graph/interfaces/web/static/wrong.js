// The list of wrong beliefs, at every depth.

import { badges, choosing } from "./answer.js";
import { post } from "./api.js";
import { h } from "./dom.js";
import { noMatch, searched } from "./finding.js";
import { FROM_THE_TOP, get, getCount, go, href } from "./state.js";
import { link, notice, pager } from "./widgets.js";
import { columnNote, count, counted, depthNote, mindName, valueText } from "./words.js";
import { mind, moment } from "./world.js";

const PAGE = 25;
const DEEPEST = 10;
const MOST_UNFOLDED = 30;

export const loadWrong = () =>
  post("explorer/wrong-beliefs", {
    ...moment(),
    mind: mind(),
    ...searched(),
    depth: getCount("depth") || null,
    first: getCount("row"),
    count: PAGE,
  });

export function showWrong({ page, agents, depth, can_go_deeper }) {
  const further =
    can_go_deeper && depth < DEEPEST
      ? link({ depth: depth + 1 }, "Look deeper")
      : "To go further, look inside a mind.";
  const reach = depth !== null && h("p.source", depthNote(depth), " ", further);
  if (!page.total && !page.searching) {
    const title =
      depth === null
        ? "Nobody is wrong"
        : `Nobody is wrong, down to depth ${mind().length + depth}`;
    const where = mind().length ? `in or inside ${mindName(mind())}` : "at this moment";
    return [noMatch() ?? notice(title, `No belief ${where} is false or misattributed.`), reach];
  }
  return [
    holders(Object.entries(agents)),
    h(
      "div.pagers",
      pager("wrong belief", page, PAGE, (row) => go({ ...FROM_THE_TOP, row })),
    ),
    h("ul.cards", page.items.map(card)),
    reach,
  ];
}

function holders(tallies) {
  const chip = ([name, total]) => {
    const isOnly = name === get("agents");
    const only = {
      href: href({ ...FROM_THE_TOP, agents: !isOnly && name }),
      class: isOnly && "on",
    };
    return h(
      "li",
      { "data-key": name },
      h("a.chip", only, h("span", name), " ", h("b", count(total))),
    );
  };
  return h(
    "details.holders",
    { open: tallies.length <= MOST_UNFOLDED },
    h("summary", `In the minds of ${counted(tallies.length, "agent")}`),
    h("ul.chips", tallies.map(chip)),
  );
}

function card({ answer, against }) {
  const { mind: chain, subject, predicate, qualifier } = answer;
  const truth = (other) =>
    `${other.mind.length ? `${mindName(other.mind)} really holds` : "In reality"}: ${valueText(other)}`;
  return h(
    "li",
    { "data-key": JSON.stringify([chain, subject, predicate, qualifier]) },
    h(
      "a.card",
      choosing(answer),
      h("p.badges", h("b", mindName(chain)), badges(answer)),
      h(
        "p",
        `${subject}, ${columnNote([subject, predicate, qualifier])}: `,
        h("b", valueText(answer)),
        against.map((other) => h("span.truth", truth(other))),
      ),
    ),
  );
}
