// Light or dark: the system's, until the reader chooses.

import { h } from "./dom.js";

const KEY = "tom-graph.theme";
const { dataset } = document.documentElement;

export function themeButton() {
  dataset.theme = localStorage.getItem(KEY) ?? "";
  function onclick() {
    const isDark = dataset.theme
      ? dataset.theme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    dataset.theme = isDark ? "light" : "dark";
    localStorage.setItem(KEY, dataset.theme);
  }
  return h("button", { "aria-label": "Light or dark", title: "Light or dark", onclick }, "◐");
}
