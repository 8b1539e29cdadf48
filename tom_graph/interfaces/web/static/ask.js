// The box for questions in English. Its answer follows the world, like any view.

import { badges, possibilities } from "./answer.js";
import { post } from "./api.js";
import { fill, h } from "./dom.js";
import { loader } from "./loader.js";
import { proofView } from "./proof.js";
import { get, go } from "./state.js";
import { problem } from "./widgets.js";
import { valueText } from "./words.js";
import { moment } from "./world.js";

export function askBox() {
  let asked = null;
  const field = h("input", {
    type: "text",
    "aria-label": "Question",
    placeholder: "Ask, as in: Where does Anne think the marble is?",
    autocomplete: "off",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    go({ ask: field.value.trim() });
  };
  const clear = () => {
    field.focus();
    go({ ask: null });
  };
  const content = h("div", { "aria-live": "polite" });
  const answer = h(
    "div.answer.card",
    { role: "region", "aria-label": "Answer", hidden: true },
    h("button.close", { "aria-label": "Clear the question", onclick: clear }, "×"),
    content,
  );
  const load = () =>
    post("explorer/answer", { ...moment(), question: asked ?? "" }).catch((error) => ({ error }));
  const reload = loader(content, load, show);

  function refresh() {
    if (get("ask") !== asked) field.value = (asked = get("ask")) ?? "";
    answer.hidden = !asked;
    return asked ? reload() : fill(content);
  }
  return { form: h("form.ask", { onsubmit }, field, h("button", "Ask")), answer, refresh };
}

function show(answer) {
  if (answer.error) return problem(answer.error);
  const held = valueText(answer);
  return [
    h("p.badges", h("strong", held === "–" ? "Not known" : held), badges(answer)),
    h("p.lead", answer.why),
    possibilities(answer),
    answer.proof.tree.because.length > 0 &&
      h("details", h("summary", "The proof"), proofView(answer.proof)),
  ];
}
