// How minds, subjects and answers are worded.

export const count = (number) => number.toLocaleString("en");
export const spaced = (word) => word.replaceAll("-", " ");
export const mindName = (chain) => (chain.length ? chain.join(" › ") : "Reality");

export function columnNote([, predicate, qualifier]) {
  const words = predicate === "located_in" ? "where" : predicate;
  return qualifier ? `${words} (${qualifier})` : words;
}

export function valueText({ values, ruled_out }) {
  if (values.length) return values.join(", ");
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
