// What is shown. It lives in the URL's fragment, so it can be bookmarked, shared and gone back to.

const parameters = () => new URLSearchParams(location.hash.slice(1));

export const get = (name) => parameters().get(name);
export const getAll = (name) => parameters().getAll(name);
export const getCount = (name) => Math.max(0, Number.parseInt(get(name), 10) || 0);

/** The present state with changes. A list repeats its key; `null`, `false`, 0 and "" remove it. */
export function href(changes) {
  const next = parameters();
  for (const [name, value] of Object.entries(changes)) {
    next.delete(name);
    for (const each of [value].flat().filter(Boolean)) next.append(name, each);
  }
  return `#${next}`;
}

export function go(changes) {
  location.hash = href(changes);
}

/** Like `go`, for typing and dragging, which should not fill the history. */
export function adjust(changes) {
  location.replace(href(changes));
}

/** Note in the URL what is shown already. */
export function remember(changes) {
  if (href(changes) !== href({})) history.replaceState(null, "", href(changes));
}

/** Changes that close the side panel. */
export const NOTHING_CHOSEN = {
  of: null,
  subject: null,
  predicate: null,
  qualifier: null,
  then: null,
  conflict: null,
};
/** Changes that also turn back to the first page. */
export const FROM_THE_TOP = { ...NOTHING_CHOSEN, row: null, column: null };
/** Changes that also leave all that belongs to one scenario. */
export const AFRESH = {
  ...FROM_THE_TOP,
  ...Object.fromEntries(
    ["mind", "at", "agents", "subjects", "matter", "depth", "ask"].map((key) => [key, null]),
  ),
};
