// The bar at the top: the scenario, the views, the connection and the reader.

import { fill, h } from "./dom.js";
import { askForToken, readerLabel } from "./reader.js";
import { FROM_THE_TOP, go, href } from "./state.js";
import { themeButton } from "./theme.js";
import { scenario, world } from "./world.js";

export function header(views) {
  let listed;
  const tabs = h("nav.tabs", { "aria-label": "Views" });
  const picker = h("select", { "aria-label": "Scenario", hidden: true, onchange: pick });
  const [link, reader] = [
    h("span.link", { role: "status" }),
    h("button.reader", { onclick: askForToken }, readerLabel()),
  ];

  function pick() {
    const { name, instance } = listed[picker.selectedIndex];
    go({
      ...FROM_THE_TOP,
      scenario: name,
      instance,
      mind: null,
      at: null,
      agents: null,
      subjects: null,
    });
  }

  function refresh(current) {
    const tab = ([view, { title }]) =>
      h(
        "a",
        {
          href: href({ ...FROM_THE_TOP, view }),
          "aria-current": view === current && "page",
          "data-key": view,
        },
        title,
      );
    fill(tabs, Object.entries(views).map(tab));
    if (JSON.stringify(listed) !== JSON.stringify(world.scenarios)) {
      listed = world.scenarios;
      fill(
        picker,
        listed.map(({ name, instance }) =>
          h("option", [name, instance].filter(Boolean).join(" · ") || "Default scenario"),
        ),
      );
    }
    const chosen = scenario();
    picker.selectedIndex = listed.findIndex(
      ({ name, instance }) => name === chosen.scenario && instance === (chosen.instance ?? ""),
    );
    picker.hidden = !listed.length;
    reader.textContent = readerLabel();
  }

  function showConnection(isLive) {
    const text = isLive ? "Live" : "Offline";
    if (link.textContent !== text) link.textContent = text;
    link.classList.toggle("live", isLive);
  }

  const brand = h(
    "a.brand",
    { href: "#" },
    h("img", { src: "static/icon.svg", alt: "" }),
    "tom-graph",
  );
  return {
    element: h("header", brand, picker, tabs, link, reader, themeButton()),
    refresh,
    showConnection,
  };
}
