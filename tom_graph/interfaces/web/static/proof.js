// A proof: its conclusion, then the steps that lead to it.

import { h } from "./dom.js";

/** The rows of the status rule, from 1. */
const ROWS = [
  "Uncertain, as it is held beside a rival or was stated as uncertain.",
  "Unknown, as nothing is believed.",
  "A false belief, as it clashes with reality.",
  "Uncertain, as the confidence is too low.",
  "Known, as it is true and rests on strong evidence that still holds.",
  "Believed, as it is not shown to be false, and not shown to be known.",
];

export function proofView({ tree, rule, row }) {
  return [
    h("p.conclusion", tree.text),
    tree.because.length ? [h("h3", "Why"), steps(tree.because)] : null,
    rule && h("p.source", row && `${ROWS[row - 1]} `, "The rule is in ", h("code", rule), "."),
  ];
}

function steps(reasons) {
  const step = ({ kind, text, item, because }) =>
    h(
      "li",
      { class: kind },
      h("span.kind", { title: item }, kind),
      h("p", text),
      because.length ? steps(because) : null,
    );
  return h("ol.steps", reasons.map(step));
}
