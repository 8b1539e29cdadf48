// Keeping an element in step with what the server says.

import { fill, h } from "./dom.js";
import { problem } from "./widgets.js";

/**
 * Returns a function that loads data and shows it in an element, or shows why it could not.
 * Calls made meanwhile become one more load, so dragging a slider cannot flood the server.
 * While `isPartial` holds for the data, it is loaded again.
 */
export function loader(element, load, show, isPartial = () => false) {
  let [running, isStale, shown] = [null, false, null];

  function reload() {
    isStale = true;
    return (running ??= run());
  }

  async function run() {
    element.setAttribute("aria-busy", "true");
    while (isStale) {
      isStale = false;
      try {
        const data = await load();
        if (!isStale) present(data);
      } catch (error) {
        shown = null;
        if (!isStale) fill(element, problem(error), wayBack(error));
      }
    }
    element.removeAttribute("aria-busy");
    running = null;
  }

  /** Drawing the same again would drop a selection, or a click that has begun. */
  function present(data) {
    const fresh = JSON.stringify([location.hash, data]);
    const goesOn = isPartial(data);
    if (fresh !== shown)
      fill(element, show(data), goesOn && h("p.searching", { role: "status" }, "Searching…"));
    shown = fresh;
    if (goesOn) setTimeout(() => element.isConnected && reload());
  }
  return reload;
}

/** A link can name an agent or a scenario that is gone, or is not this reader's. */
const wayBack = ({ status }) =>
  [403, 404].includes(status) && h("p", h("a", { href: "#" }, "Start again"));
