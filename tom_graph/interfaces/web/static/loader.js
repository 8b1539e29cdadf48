// Keeping an element in step with what the server says.

import { fill } from "./dom.js";
import { trouble } from "./widgets.js";

/**
 * Returns a function that loads data and shows it in an element, or shows why it could not.
 * Calls made meanwhile become one more load, so dragging a slider cannot flood the server.
 * While `isPartial` holds for the data and the element can be seen, it is loaded again.
 */
export function loader(element, load, show, isPartial = () => false) {
  let [running, isStale] = [null, false];

  function reload() {
    element.setAttribute("aria-busy", "true");
    return goOn();
  }

  function goOn() {
    isStale = true;
    return (running ??= run());
  }

  async function run() {
    while (isStale) {
      isStale = false;
      try {
        const data = await load();
        if (isStale) continue;
        fill(element, show(data));
        if (isPartial(data)) requestAnimationFrame(() => element.checkVisibility() && goOn());
      } catch (error) {
        if (error.status === undefined) reportError(error);
        if (!isStale) fill(element, trouble(error));
      }
    }
    element.removeAttribute("aria-busy");
    running = null;
  }
  return reload;
}

export const isSearching = ({ searching }) => searching;

/** For typing: it runs once the calls have paused. */
export function afterPause(milliseconds, action) {
  let timer = null;
  function call() {
    clearTimeout(timer);
    timer = setTimeout(() => {
      timer = null;
      action();
    }, milliseconds);
  }
  return Object.assign(call, { isWaiting: () => timer !== null });
}
