// The bar at the top: the scenario, the views, the connection and the reader.

import { fill, h } from "./dom.js";
import { askForToken, readerLabel } from "./reader.js";
import { AFRESH, FROM_THE_TOP, go, href } from "./state.js";
import { themeButton } from "./theme.js";
import { picker } from "./widgets.js";
import { scenarioName } from "./words.js";
import { isSame, scenarioInView, world } from "./world.js";

export function header(light) {
  const tabs = h("nav.tabs", { "aria-label": "Views" });
  const reader = h("button.reader", { onclick: askForToken }, readerLabel());
  const scenarios = picker("Scenario", (key) => {
    const [scenario, instance] = JSON.parse(key);
    go({ ...AFRESH, scenario, instance });
  });
  scenarios.element.hidden = true;

  /** `views` are pairs of a name and a title. */
  function refresh(views, current) {
    const tab = ([view, title]) =>
      h(
        "a",
        {
          href: href({ ...FROM_THE_TOP, view }),
          "aria-current": view === current && "page",
          "data-key": view,
        },
        title,
      );
    fill(tabs, views.map(tab));
    const keyOf = ({ name, instance }) => JSON.stringify([name, instance]);
    scenarios.show(
      world.scenarios.map((each) => [keyOf(each), scenarioName(each)]),
      keyOf(scenarioInView()),
    );
    scenarios.element.hidden = world.scenarios.every((each) =>
      isSame(each, { name: "", instance: "" }),
    );
    fill(reader, readerLabel());
  }

  const brand = h(
    "a.brand",
    { href: "#" },
    h("img", { src: "static/icon.svg", alt: "" }),
    "tom-graph",
  );
  return {
    element: h("header", brand, scenarios.element, tabs, light, reader, themeButton()),
    refresh,
  };
}
