// The SPARQL editor. A query runs only when asked to: never by a link, nor by a live update.

import { read, request, unanswered } from "./api.js";
import { fill, h } from "./dom.js";
import { saveAs } from "./downloads.js";
import { editor, placeOf } from "./editor.js";
import { afterPause } from "./loader.js";
import { resultsView } from "./results.js";
import { adjust, get, go } from "./state.js";
import { notice, picker, problem, trouble } from "./widgets.js";
import { moment, world } from "./world.js";

const FIRST_SHOWN = "false-beliefs";
const TYPING_PAUSE_MS = 400;
const MOST_BYTES_SHOWN = 20 << 20;
const COLOURS =
  /(?<string>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|(?<name><[^\s<>]*>|[\w-]*:[\w:%-]*)|(?<comment>#.*)|(?<variable>[?$]\w+)|(?<keyword>\b[A-Za-z_]+\b)/g;

export function sparqlView() {
  let [saved, named, running, ran] = [null, null, null, null];
  const [results, state] = [h("div"), h("span.figure", { role: "status" })];
  const keep = afterPause(TYPING_PAUSE_MS, () => adjust({ query: (named = text.field.value) }));
  const text = editor({
    label: "Query",
    colours: COLOURS,
    oninput: keep,
    onkeydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run(),
  });
  const examples = picker("Saved queries", (name) => {
    text.set((named = saved[name].text));
    go({ saved: name, query: null });
  });
  const button = h("button.primary", { onclick: () => (running ? running.abort() : run()) }, "Run");

  /** Gives the body to `use`, with Stop on offer meanwhile. */
  async function ask(fields, accept, use) {
    running?.abort();
    const mine = (running = new AbortController());
    fill(button, "Stop");
    fill(state, "Running…");
    try {
      const options = { method: "POST", headers: { Accept: accept }, signal: mine.signal };
      await use(await request("sparql", { ...options, body: new URLSearchParams(fields) }));
    } catch (error) {
      if (running !== mine) return;
      ran = null;
      if (mine.signal.aborted) fill(results, notice("Stopped", "You stopped the query."));
      else fill(results, error.field === "at" ? trouble(error) : problem(inWords(error)));
      if (error.field === "query" && fields.query === text.field.value) text.mark(placeOf(error));
    } finally {
      if (running === mine) {
        running = null;
        fill(button, "Run");
        sayState();
      }
    }
  }

  function run() {
    const { draft, ...rest } = moment();
    const fields = {
      ...rest,
      ...(draft && { draft: JSON.stringify(draft) }),
      query: text.field.value,
    };
    const over = circumstances();
    text.mark(null);
    return ask(fields, "application/sparql-results+json, text/turtle", async (response) => {
      const isRows = response.headers.get("Content-Type").includes("json");
      const [type, name, label] = isRows
        ? ["text/csv", "results.csv", "Download CSV"]
        : ["text/turtle", "results.ttl", "Download Turtle"];
      const save = async (file) => saveAs(await file.blob().catch(unanswered), name);
      const download = h("button", { onclick: () => ask(fields, type, save) }, label);
      const view = await shown(response, isRows);
      ran = over;
      fill(results, view, h("div.tools", download));
    });
  }

  function sayState() {
    const isOld = ran && ran !== circumstances();
    if (!running) fill(state, isOld && "The world or the moment has changed since this ran.");
  }

  async function refresh() {
    sayState();
    try {
      saved ??= await read("saved-queries");
    } catch (error) {
      return fill(results, problem(error));
    }
    // What was typed stays, unless the URL comes to name another query.
    const wanted = get("query") ?? saved[get("saved")]?.text;
    if (named === null ? !text.field.value : wanted && wanted !== named && !keep.isWaiting())
      text.set((named = wanted ?? saved[FIRST_SHOWN].text));
    const options = Object.entries(saved).map(([name, { question }]) => [name, question]);
    const current = Object.keys(saved).find((name) => saved[name].text === text.field.value);
    examples.show(current ? options : [["", "Saved queries…"], ...options], current ?? "");
  }

  const lead = h(
    "p.lead",
    "Read-only, over this scenario at the chosen moment. Each mind is a named graph. Ctrl+Enter runs the query.",
  );
  const tools = h("div.tools", examples.element, button, state);
  return { content: [h("h1", "SPARQL"), lead, tools, text.element, results], refresh };
}

const circumstances = () => JSON.stringify([world.version, moment()]);

async function shown(response, isRows) {
  if (response.headers.get("Content-Length") > MOST_BYTES_SHOWN) {
    response.body.cancel();
    return notice("Too large to show", "Download the results, or add a LIMIT.");
  }
  const body = await response.text().catch(unanswered);
  return resultsView(isRows ? JSON.parse(body) : { turtle: body });
}

const inWords = ({ message }) => ({
  message: message
    .replace(/^query: l(?=ine )/, "L")
    .replace(/^(query|request|response): /, "The $1 "),
});
