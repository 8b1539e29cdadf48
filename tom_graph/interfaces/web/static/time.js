// The time slider, and the moments around the chosen one. The step after the last moment is now.

import { post } from "./api.js";
import { fill, h } from "./dom.js";
import { loader } from "./loader.js";
import { adjust, get, go, href } from "./state.js";
import { badge } from "./widgets.js";
import { count, timeText } from "./words.js";
import { moment, reading, world } from "./world.js";

const UNFOLDED = 20;
const MOST_NAMED = 5;
const PARTS = {
  by: "by",
  hearers: "to",
  witnesses: "witnesses:",
  secretly: "in secret:",
  distracted: "distracted:",
  unread: "unread by",
  read_late: "read late by",
};

export function timeline() {
  let [sought, isDragging, shownAt, unfold] = [null, false, undefined, UNFOLDED];
  // The list follows new events, unless the reader has scrolled away from its end.
  let isAtTheEnd = true;
  const onscroll = () => (isAtTheEnd = list.scrollTop + list.clientHeight >= list.scrollHeight - 2);
  const [list, place] = [h("div.moments", { onscroll }), h("span.figure")];
  const slider = h("input", {
    type: "range",
    min: 0,
    max: 0,
    "aria-label": "Time",
    oninput: seek,
    onpointerdown: () => (isDragging = false),
    onkeydown: () => (isDragging = false),
  });
  const now = h("button", { onclick: () => go({ at: null }) }, "Now");
  const reload = loader(list, load, show);

  function seek() {
    sought = slider.valueAsNumber;
    reload();
  }

  function step(by) {
    isDragging = false;
    slider.stepUp(by);
    seek();
  }

  /** The slider knows a moment's number. The URL takes its id, which outlasts additions. */
  async function load() {
    const number = sought;
    if (number === null) {
      if (get("at") !== shownAt) unfold = UNFOLDED;
      // The view says so if the moment has gone. The list still offers the others.
      const latest = (error) =>
        error.field === "at" ? chronicle(reading()) : Promise.reject(error);
      return chronicle({ ...moment(), unfold: get("at") ? unfold : 0 }).catch(latest);
    }
    const run = await chronicle({ ...reading(), number });
    if (sought === number) sought = null;
    // One drag is one step back in the browser's history.
    (isDragging ? adjust : go)({ at: run.moments[number - run.first]?.id ?? null });
    isDragging = true;
    return run;
  }

  function show(run) {
    const { moments, first, current, total } = run;
    const at = get("at");
    if (at !== shownAt || (!at && isAtTheEnd)) queueMicrotask(reveal);
    shownAt = at;
    now.setAttribute("aria-disabled", !at);
    slider.max = total;
    slider.value = at ? current : total;
    slider.disabled = !total;
    slider.setAttribute(
      "aria-valuetext",
      at ? (moments[current - first]?.text ?? "The beginning") : "Now",
    );
    fill(
      place,
      at ? `${count(current + 1)} of ${count(total)}` : total > 0 && `after ${count(total)}`,
    );
    if (!total) return h("p.lead", "Nothing has happened yet.");
    const last = first + moments.length;
    const further = (number, words) =>
      h("p", { "data-key": words }, h("button", { onclick: () => turnTo(number) }, words));
    return [
      first > 0 && further(first - 1, `${count(first)} earlier`),
      h(
        "ol",
        moments.map((each, index) => entry(each, at ? first + index - current : -1, showMore)),
      ),
      last < total && further(last, `${count(total - last)} later`),
    ];
  }

  function turnTo(number) {
    [sought, isDragging] = [number, false];
    reload();
  }

  function showMore() {
    unfold *= 5;
    reload();
  }

  function reveal() {
    const chosen = list.querySelector("[aria-current]")?.getBoundingClientRect();
    const frame = list.getBoundingClientRect();
    if (!chosen) list.scrollTop = shownAt ? 0 : list.scrollHeight;
    else
      list.scrollTop +=
        Math.min(0, chosen.top - frame.top) + Math.max(0, chosen.bottom - frame.bottom);
  }

  const element = h(
    "aside.time",
    { "aria-label": "Events", tabindex: -1, hidden: true },
    h("div.tools", h("h2", "Time"), place, now),
    slider,
    list,
  );
  return { element, refresh: reload, step };
}

let loaded = null;

/** Most changes of the URL leave the moments as they were, and a new worker reads them slowly. */
async function chronicle(fields) {
  const key = JSON.stringify([fields, world.version, world.drawings]);
  if (loaded?.key !== key) loaded = { key, run: await post("explorer/chronicle", fields) };
  return loaded.run;
}

/** `offset` is from the chosen moment, which is told in full. */
function entry(moment, offset, showMore) {
  const { id, at, text, items, others, is_lie } = moment;
  const named = (names) =>
    offset === 0 || names.length <= MOST_NAMED
      ? names.join(", ")
      : `${names.slice(0, MOST_NAMED - 1).join(", ")} and ${count(names.length - MOST_NAMED + 1)} more`;
  const folded = items - 1 - others.length;
  const asides = [
    at !== null && timeText(at),
    ...Object.entries(PARTS).map(
      ([key, words]) => moment[key].length > 0 && `${words} ${named(moment[key])}`,
    ),
    folded > 0 && !others.length && `and ${count(folded)} more at this time`,
  ];
  return h(
    "li",
    { class: offset > 0 && "later", "data-key": id },
    h(
      "a",
      { href: href({ at: id }), "aria-current": offset === 0 && "step", tabindex: -1 },
      text,
      is_lie && [" ", badge("false-belief", "a lie")],
      h("small", asides.filter(Boolean).join(" · ")),
    ),
    others.length > 0 &&
      h(
        "ul.others",
        others.map((other) => h("li", other)),
        folded > 0 && h("li", h("button", { onclick: showMore }, `${count(folded)} more`)),
      ),
  );
}
