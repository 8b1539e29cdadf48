// The view of conflicts, with the proof and the reviews of the chosen one beside it.

import { post } from "./api.js";
import { h } from "./dom.js";
import { noMatch, searchBoxes, searched } from "./finding.js";
import { isSearching, loader } from "./loader.js";
import { proofView } from "./proof.js";
import { reviewForm, reviewsView } from "./review.js";
import { FROM_THE_TOP, get, getCount, go, href, remember } from "./state.js";
import { badge, link, notice, pager, picker, sidePanel } from "./widgets.js";
import { depthNote, spaced } from "./words.js";
import { listingDepth, moment, world } from "./world.js";

const PAGE = 20;
const STATUSES = ["open", "detected", "under-review", "resolved"];

const status = () => get("status") ?? "open";

export function conflictsView() {
  const [list, details] = [h("div"), h("div")];
  const filter = (key, label) => picker(label, (value) => go({ ...FROM_THE_TOP, [key]: value }));
  const [kinds, statuses] = [filter("kind", "Kind"), filter("status", "Status")];
  const searches = searchBoxes("Find an agent", "Find a subject");
  const review = reviewForm(refresh);
  const panel = sidePanel(details, review.element);
  const refreshList = loader(list, loadList, showList, isSearching);
  const refreshDetails = loader(details, loadDetails, (found) => {
    review.show(found.conflict);
    return showDetails(found);
  });

  function loadDetails() {
    const chosen = { conflict: get("conflict"), subject: get("subject"), depth: listingDepth() };
    return post("explorer/conflict", { ...moment(), ...chosen }).catch((error) => {
      review.show(null);
      throw error;
    });
  }

  function refresh() {
    const options = (values) => values.map((value) => [value, spaced(value)]);
    kinds.show([["", "Any kind"], ...options(world.conflict_kinds)], get("kind") ?? "");
    statuses.show([...options(STATUSES), ["any", "any status"]], status());
    searches.refresh();
    panel.hidden = !get("conflict");
    return Promise.all([refreshList(), panel.hidden || refreshDetails()]);
  }
  const lead = h(
    "p.lead",
    "Where a mind clashes with reality, another mind, itself or a directive.",
  );
  const tools = h("div.tools", searches.elements, kinds.element, statuses.element);
  return { content: [h("h1", "Conflicts"), lead, tools, list], panel, refresh };
}

const loadList = () =>
  post("explorer/conflict-page", {
    ...moment(),
    ...searched(),
    kind: get("kind"),
    status: status() === "any" ? null : status(),
    depth: listingDepth(),
    first: getCount("row"),
    count: PAGE,
    keep: get("conflict"),
  });

const badges = ({ kind, status }) =>
  h("p.badges", badge(kind, spaced(kind)), badge(status, spaced(status)));

function showList(page) {
  const what = [status() !== "any" && status(), get("kind"), "conflict"].filter(Boolean).join(" ");
  const isShallow = listingDepth() === 1;
  const reach = h(
    "p.source",
    depthNote(listingDepth()),
    " ",
    isShallow && link({ depth: 2 }, "Look deeper"),
  );
  if (!page.total && !page.searching)
    return [
      noMatch() ??
        notice(
          `No ${what}s${isShallow ? ", one mind deep" : ""}`,
          "None that you may see, at this moment.",
        ),
      reach,
    ];
  if (!page.searching) remember({ row: page.first });
  return [
    h(
      "div.pagers",
      pager(what, page, PAGE, (row) => go({ ...FROM_THE_TOP, row })),
    ),
    h("ul.cards", page.items.map(card)),
    reach,
  ];
}

function card(conflict) {
  const { id, subject, description } = conflict;
  const link = {
    href: href({ conflict: id, subject }),
    "aria-current": id === get("conflict") && "true",
  };
  return h("li", { "data-key": id }, h("a.card", link, badges(conflict), h("p", description)));
}

function showDetails({ conflict, proof, reviews }) {
  const { subject, predicate, kind, current } = conflict;
  return [
    h("h2", `Conflict on ${subject}`),
    badges(conflict),
    proofView(proof),
    kind === "possible-clash" &&
      h(
        "p.source",
        `Nothing says whether “${predicate}” has one value or many. Declaring that settles it.`,
      ),
    !current && h("p.source", "Its cause has gone, so it is resolved."),
    reviewsView(reviews),
  ];
}
