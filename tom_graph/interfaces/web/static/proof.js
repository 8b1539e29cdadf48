// A proof: its conclusion, then the steps that lead to it.

import { h } from "./dom.js";

export function proofView({ tree, rule, row }) {
  return [
    h("p.conclusion", tree.text),
    tree.because.length ? [h("h3", "Why"), steps(tree.because)] : null,
    rule && h("p.source", "Rule ", h("code", rule), row ? `, row ${row}` : null),
  ];
}

function steps(reasons) {
  const step = ({ kind, text, item, because }) =>
    h(
      `li.${kind}`,
      h("span.kind", { title: item }, kind),
      h("p", text),
      because.length ? steps(because) : null,
    );
  return h("ol.steps", reasons.map(step));
}
