// The view of who believes what, with the proof of the chosen answer beside it.

import { answerPanel } from "./answer.js";
import { fill, h } from "./dom.js";
import { searchBoxes, trail } from "./finding.js";
import { loadGrid, showGrid } from "./grid.js";
import { loader } from "./loader.js";
import { FROM_THE_TOP, get, go } from "./state.js";
import { confinement, mind } from "./world.js";
import { loadWrong, showWrong } from "./wrong.js";

export function beliefsView() {
  const [lead, grid, list] = [h("p.lead"), h("div"), h("div")];
  const [minds, panel] = [trail(), answerPanel()];
  const searches = searchBoxes("Find an agent", "Find a subject");
  const onchange = () => go({ ...FROM_THE_TOP, wrong: wrong.checked });
  const wrong = h("input", { type: "checkbox", onchange });
  const choice = h("label.switch", wrong, "Wrong only");
  const refreshGrid = loader(grid, loadGrid, showGrid, ({ columns }) => columns.searching);
  const refreshList = loader(list, loadWrong, showWrong, ({ page }) => page.searching);

  function refresh() {
    choice.hidden = Boolean(confinement());
    grid.hidden = wrong.checked = Boolean(get("wrong")) && !choice.hidden;
    list.hidden = !grid.hidden;
    fill(grid.hidden ? grid : list);
    fill(lead, leadFor(mind(), wrong.checked));
    minds.refresh();
    searches.refresh();
    return Promise.all([grid.hidden ? refreshList() : refreshGrid(), panel.refresh()]);
  }
  const tools = h("div.tools", searches.elements, choice);
  return { content: [minds.element, lead, tools, grid, list], panel: panel.element, refresh };
}

function leadFor(chain, isWrongOnly) {
  if (isWrongOnly)
    return "Each belief that is false or misattributed, the shallowest first. “Ann › Bob” is what Ann thinks Bob believes.";
  if (!chain.length)
    return "What each agent believes. Choose an answer for its proof, or a name to look inside that mind.";
  return `What ${chain.join(" thinks ")} thinks the others believe.`;
}
