// The first page of a playground: what this is, and examples to start from.

import { read } from "./api.js";
import { h } from "./dom.js";
import { loader } from "./loader.js";
import { AFRESH, go } from "./state.js";

const OWN = {
  title: "Write your own",
  summary: "Type a story, or drop a table or records anywhere on this page.",
  text: "",
};
const RESUMED = { title: "Go on with your own", summary: "What you typed is still here." };
const SENTENCES = [
  "Ann and Bob entered the kitchen.",
  "Ann put the key in the drawer.",
  "Bob left the kitchen.",
  "Ann moved the key to the jar. Bob secretly watched this.",
  "Ann told Bob that the key is in the jar.",
  "Ann lied to Cy that the key is in the car.",
  "Cy thinks that the party is on Friday.",
  "Cy wants the key.",
];

export function startView(draft) {
  async function begin(text, ask) {
    const replacing = text !== undefined && { text, format: null };
    if (await draft.open({ ...replacing, alone: true }))
      go({ ...AFRESH, view: null, wrong: null, ask });
  }

  const card = ({ title, summary, text, question }) =>
    h(
      "li",
      h(
        "button.card",
        { onclick: () => begin(text, question) },
        h("b", title),
        h("span.lead", summary),
      ),
    );
  const list = h("div");
  const show = (examples) =>
    h("ul.examples", [...examples, draft.hasWork() ? RESUMED : OWN].map(card));
  const content = h(
    "div.start",
    h("h1", "Who knows what, who is wrong, and why"),
    h(
      "p",
      "Tell tom-graph what happened: who was there, what was moved, what was said. It works out what each person believes, what each thinks that the others believe, and proves every answer.",
    ),
    h(
      "p.lead",
      "Choose an example and change it. The minds follow as you type, and nothing is stored.",
    ),
    list,
    h("h3", "Sentences that it reads"),
    h(
      "ul.sentences",
      SENTENCES.map((sentence) => h("li", sentence)),
    ),
  );
  return { content, refresh: loader(list, () => read("explorer/examples"), show) };
}
