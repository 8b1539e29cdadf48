// The view of the messages that reached a mind.

import { post } from "./api.js";
import { fill, h } from "./dom.js";
import { noMatch, searchBoxes, searched, trail } from "./finding.js";
import { isSearching, loader } from "./loader.js";
import { getCount, go } from "./state.js";
import { link, notice, pager } from "./widgets.js";
import { mindName, timeText } from "./words.js";
import { mind, moment } from "./world.js";

const PAGE = 25;

export function messagesView() {
  const [minds, lead, list] = [trail(), h("p.lead"), h("div")];
  const searches = searchBoxes("Find a speaker", "Find words");
  const refreshList = loader(list, load, show, isSearching);

  function refresh() {
    minds.refresh();
    searches.refresh();
    fill(
      lead,
      mind().length
        ? `The messages that reached ${mindName(mind())}, the latest first.`
        : "Every message, the latest first. Look inside a mind for those that reached it.",
    );
    return refreshList();
  }
  return { content: [minds.element, lead, h("div.tools", searches.elements), list], refresh };
}

function load() {
  const { agents, subjects: words } = searched();
  const page = { first: getCount("row"), count: PAGE };
  return post("explorer/message-page", { ...moment(), mind: mind(), agents, words, ...page });
}

function show(page) {
  if (!page.total && !page.searching)
    return noMatch() ?? notice("No messages", "None had arrived at this moment.");
  return [
    h(
      "div.pagers",
      pager("message", page, PAGE, (row) => go({ row })),
    ),
    h("ul.cards", page.items.map(card)),
  ];
}

function card({ id, speaker, to, at, text }) {
  return h(
    "li.card",
    { "data-key": id },
    h(
      "p.badges",
      h("b", speaker),
      h(
        "span.figure",
        to?.length > 0 && `to ${to.join(", ")}`,
        at !== null && ` · ${timeText(at)}`,
      ),
      h("span.figure", link({ at: id, row: null }, "Go to this moment")),
    ),
    h("p.message", { dir: "auto" }, new Text(text)),
  );
}
