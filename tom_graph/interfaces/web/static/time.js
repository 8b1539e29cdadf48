// The time slider, and the moments around the chosen one.

import { post } from "./api.js";
import { h } from "./dom.js";
import { loader } from "./loader.js";
import { adjust, get, href } from "./state.js";
import { count } from "./words.js";
import { moment, scenario } from "./world.js";

export function timeline() {
  let sought = null;
  const [list, place] = [h("div.moments"), h("span.figure")];
  const slider = h("input", { type: "range", min: 0, max: 0, "aria-label": "Time", oninput: seek });
  const now = h("button", { onclick: () => adjust({ at: null }) }, "Now");
  const reload = loader(list, load, show);

  function seek() {
    sought = slider.valueAsNumber;
    reload();
  }

  function step(by) {
    slider.stepUp(by);
    seek();
  }

  /** The slider knows a moment's number. The URL takes its id, which outlasts additions. */
  async function load() {
    const number = sought;
    now.disabled = !get("at");
    const run = await post(
      "explorer/chronicle",
      number === null ? moment() : { ...scenario(), number },
    );
    if (number !== null) {
      if (sought === number) sought = null;
      adjust({ at: idFor(run, run.current) });
    }
    return run;
  }

  function show(run) {
    const { moments, first, current, total } = run;
    slider.max = Math.max(0, total - 1);
    slider.value = current;
    slider.disabled = total < 2;
    slider.setAttribute("aria-valuetext", moments[current - first]?.text ?? "The beginning");
    place.textContent = `${count(current + 1)} of ${count(total)}`;
    if (!total) return h("p.lead", "Nothing has happened yet.");
    requestAnimationFrame(revealCurrent);
    return h(
      "ol",
      moments.map((_, index) => entry(run, first + index)),
    );
  }

  function revealCurrent() {
    const [item, frame] = [list.querySelector("[aria-current]"), list].map((each) =>
      each?.getBoundingClientRect(),
    );
    if (item)
      list.scrollTop += Math.min(0, item.top - frame.top) + Math.max(0, item.bottom - frame.bottom);
  }

  const element = h(
    "aside.time",
    { "aria-label": "Events" },
    h("div.tools", h("h2", "Time"), place, now),
    slider,
    list,
  );
  return { element, refresh: reload, step };
}

/** The last moment is now, and follows the world as it grows. */
const idFor = ({ moments, first, total }, number) =>
  number < total - 1 ? moments[number - first].id : null;

function entry(run, number) {
  const { id, at, text, items, secretly, distracted } = run.moments[number - run.first];
  const asides = [
    at !== null && `at ${at}`,
    items > 1 && `and ${count(items - 1)} more`,
    secretly.length > 0 && `in secret: ${secretly.join(", ")}`,
    distracted.length > 0 && `distracted: ${distracted.join(", ")}`,
  ];
  const link = {
    href: href({ at: idFor(run, number) }),
    "aria-current": number === run.current && "step",
    tabindex: -1,
    "data-key": id,
  };
  return h(
    "li",
    { class: number > run.current && "later" },
    h("a", link, text, h("small", asides.filter(Boolean).join(" · "))),
  );
}
