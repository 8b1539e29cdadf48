// How minds, subjects and answers are worded.

const MOST_POSSIBLE = 4;

export const count = (number) => number.toLocaleString("en");
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const percent = (share) =>
  share > 0 && share < 0.005 ? "under 1%" : `${Math.round(100 * share)}%`;
export const spaced = (word) => word.replaceAll("-", " ");
export const mindName = (chain) => (chain.length ? chain.join(" › ") : "Reality");
export const scenarioName = ({ name, instance }) =>
  [name, instance].filter(Boolean).join(" · ") || "Default scenario";
export const timeText = (at) =>
  String(at).replace(/^(\d{4}-\d\d-\d\d)T(\d\d:\d\d)(?::00|(:[\d.]+))Z$/, "$1 $2$3 UTC");

export function columnNote([, predicate, qualifier]) {
  const words = predicate === "located_in" ? "where" : predicate;
  return qualifier ? `${words} (${qualifier})` : words;
}

export function valueText({ values, ruled_out, unit, possible }) {
  const options = Object.keys(possible ?? {});
  if (values.length) return [values.join(", "), unit].filter(Boolean).join(" ");
  if (options.length > MOST_POSSIBLE) return `one of ${count(options.length)}`;
  if (options.length) return options.join(" or ");
  return ruled_out.length ? `not ${ruled_out.join(", ")}` : "–";
}

const STATUSES = {
  known: "✓ known",
  believed: "○ believed",
  uncertain: "? uncertain",
  unknown: "unknown",
  "false-belief": "✗ false belief",
  misattributed: "≠ misattributed",
};

/** A nested answer can be false, or unlike what the other really holds, or both. */
export function verdicts({ mind, status, mistaken }) {
  if (!mind.length) return [];
  const kinds = mistaken && mind.length > 1 ? [status, "misattributed"] : [status];
  return kinds.map((kind) => ({ kind, label: STATUSES[kind] }));
}

/** What a list that follows events only so far has left out. */
export const depthNote = (depth) =>
  depth === 1
    ? "Events were followed one mind deep, not into what one agent thinks that another believes."
    : `Events were followed ${depth} minds deep.`;
