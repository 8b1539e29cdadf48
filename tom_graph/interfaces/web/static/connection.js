// Following the server, and saying so whenever what is shown may be out of date.

import { read } from "./api.js";
import { fill, h } from "./dom.js";
import { world } from "./world.js";

const POLL_MS = 1000;
const PATIENCE_MS = 4000;
const PAUSE_FACTOR = 3;
// A validity or a retention can end though nothing is added.
const STALE_AFTER_MS = 30_000;

export function connection() {
  const [light, banner] = [h("span.link", { role: "status" }), h("div.banner", { hidden: true })];
  let [drawn, notBefore, staleAt] = [null, 0, 0];

  function say(state, trouble) {
    fill(light, state);
    light.classList.toggle("troubled", Boolean(trouble));
    banner.hidden = !trouble;
    fill(banner, trouble && [trouble, drawn !== null && " What is shown may be out of date."]);
  }

  const sayState = () =>
    say(
      world.trouble ? "Out of date" : drawn === world.version ? "Live" : "Updating…",
      world.trouble,
    );

  /** The pause grows with a redrawing's length, so that a page cannot keep a large world busy. */
  async function catchUp(redraw) {
    const [version, began] = [world.version, performance.now()];
    notBefore = Infinity;
    world.drawings++;
    await redraw();
    const now = performance.now();
    [drawn, notBefore, staleAt] = [
      version,
      now + PAUSE_FACTOR * (now - began),
      now + STALE_AFTER_MS,
    ];
    if (light.textContent === "Updating…") sayState();
  }

  async function follow(redraw, onLockOut) {
    if (!document.hidden || drawn === null) {
      const doubt = setTimeout(say, PATIENCE_MS, "Waiting", "The server is not answering.");
      try {
        Object.assign(world, await read("explorer/status"));
        sayState();
        const now = performance.now();
        if (now >= notBefore && (drawn !== world.version || now > staleAt)) catchUp(redraw);
      } catch (error) {
        if (error.status === 401) return onLockOut(error);
        say("Offline", error.message);
        [notBefore, staleAt] = [0, 0];
      } finally {
        clearTimeout(doubt);
      }
    }
    setTimeout(follow, POLL_MS, redraw, onLockOut);
  }
  return { light, banner, follow };
}
