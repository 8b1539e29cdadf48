// One answer in full: its status, its possibilities, its proof, and the claims that its mind heard.

import { post } from "./api.js";
import { h } from "./dom.js";
import { loader } from "./loader.js";
import { proofView } from "./proof.js";
import { get, getAll, href } from "./state.js";
import { badge, link, sidePanel } from "./widgets.js";
import { mindName, percent, verdicts } from "./words.js";
import { mind, moment } from "./world.js";

/** The answer that the URL names, if any. */
export const chosenCell = () =>
  get("subject") &&
  get("predicate") && {
    mind: getAll("of"),
    subject: get("subject"),
    predicate: get("predicate"),
    qualifier: get("qualifier") ?? "",
  };

const keyOf = ({ mind, subject, predicate, qualifier }) =>
  JSON.stringify([mind, subject, predicate, qualifier]);

/** The attributes of a link that chooses an answer. */
export function choosing(answer, then = null) {
  const { mind: of, subject, predicate, qualifier } = answer;
  const isChosen = keyOf(answer) === keyOf(chosenCell() || {}) && then === get("then");
  return {
    href: href({ of, subject, predicate, qualifier, then }),
    "aria-current": isChosen && "true",
  };
}

export const badges = (answer) => verdicts(answer).map(({ kind, label }) => badge(kind, label));

export function answerPanel() {
  const content = h("div", { "aria-live": "polite" });
  const element = sidePanel(content);
  const load = () =>
    post("explorer/cell", {
      ...moment(),
      ...chosenCell(),
      ...(get("then") && { at: get("then") }),
    });
  const reload = loader(content, load, show);

  function refresh() {
    element.hidden = !chosenCell();
    return element.hidden || reload();
  }
  return { element, refresh };
}

function show({ answer, claims }) {
  const { mind: chain, subject, values, confidence, strength } = answer;
  const evidence = strength ? `evidence of strength ${percent(strength)}` : "no evidence behind it";
  const isHeld = chain.length > 0 && values.length > 0;
  const outer = chain.slice(0, -1);
  return [
    h("h2", `${mindName(chain)} on ${subject}`),
    h("p.badges", badges(answer)),
    isHeld && h("p.source", `Held with ${percent(confidence)} confidence, and ${evidence}.`),
    possibilities(answer),
    proofView(answer.proof),
    claims.length > 0 && [h("h3", "Claims heard"), h("ul.claims", claims.map(claim))],
    h(
      "p.tools",
      outer.length > mind().length &&
        link({ view: null, wrong: null, mind: outer, agents: null }, "Show in the grid"),
      get("view") !== "pictures" &&
        link(
          { view: "pictures", matter: [subject, answer.predicate, answer.qualifier] },
          "Show over time",
        ),
    ),
  ];
}

export function possibilities({ possible }) {
  const options = Object.entries(possible ?? {}).sort(([, one], [, other]) => other - one);
  return options.length > 1 && [h("h3", "Still possible"), shares(options)];
}

/** Pairs of a text and a number from 0 to 1. */
export const shares = (pairs) =>
  h(
    "ul.shares",
    pairs.map(([text, value, title]) =>
      h(
        "li",
        { title },
        h("span", text),
        h("progress", { value }),
        h("span.figure", percent(value)),
      ),
    ),
  );

function claim({ speaker, proposition: { object, unit, negated }, taken, why }) {
  const said = [negated && "not", String(object), unit].filter(Boolean).join(" ");
  const outcome = taken ? badge("known", "✓ taken") : badge("false-belief", "✗ refused");
  return h("li", h("p.badges", h("span", h("b", speaker), `: ${said}`), outcome), h("small", why));
}
