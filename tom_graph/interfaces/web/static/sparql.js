// The SPARQL editor. A query runs only when asked to: never by a link, nor by a live update.

import { read, request } from "./api.js";
import { fill, h } from "./dom.js";
import { loader } from "./loader.js";
import { resultsView } from "./results.js";
import { adjust, get, go } from "./state.js";
import { problem } from "./widgets.js";
import { moment } from "./world.js";

const FIRST_SHOWN = "false-beliefs";

export function sparqlView() {
  let saved, shown;
  const results = h("div");
  const run = loader(results, () => query(editor.value), resultsView);
  const editor = h("textarea.editor", {
    "aria-label": "Query",
    rows: 16,
    spellcheck: "false",
    onchange: () => adjust({ query: editor.value }),
    onkeydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && submit(),
  });
  const picker = h("select", {
    "aria-label": "Saved queries",
    onchange: () => go({ saved: picker.value, query: null }),
  });

  function submit() {
    if (editor.value !== shown) adjust({ query: (shown = editor.value) });
    run();
  }

  async function refresh() {
    try {
      if (!saved) {
        saved = await read("saved-queries");
        fill(
          picker,
          Object.entries(saved).map(([value, { question }]) => h("option", { value }, question)),
        );
      }
    } catch (error) {
      return fill(results, problem(error));
    }
    picker.value = get("query") ? "" : (get("saved") ?? FIRST_SHOWN);
    const text = get("query") ?? saved[picker.value]?.text ?? "";
    if (text !== shown) editor.value = shown = text;
  }

  const lead = h(
    "p.lead",
    "Read-only, over this scenario at the chosen moment. Each mind is a named graph. Ctrl+Enter runs the query.",
  );
  const tools = h("div.tools", picker, h("button.primary", { onclick: submit }, "Run"));
  return { parts: [h("section", h("h1", "SPARQL"), lead, tools, editor, results)], refresh };
}

async function query(text) {
  const headers = { Accept: "application/sparql-results+json, text/turtle" };
  const body = new URLSearchParams({ ...moment(), query: text });
  const response = await request("sparql", { method: "POST", headers, body });
  return response.headers.get("Content-Type").includes("json")
    ? response.json()
    : { turtle: await response.text() };
}
