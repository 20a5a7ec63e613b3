// Starts the report in its own file.

import { button } from "../common/dom.js";
import { titleOf } from "./model.js";
import { Report } from "./report.js";

function switchTheme() {
  const root = document.documentElement;
  const isDark = root.className ? root.className === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.className = isDark ? "light" : "dark";
}

const report = new Report(JSON.parse(document.getElementById("data")?.textContent ?? ""), [
  button("Light / dark", switchTheme),
]);
document.title = titleOf(report.data);
document.querySelector("main")?.append(report.element);
report.listen();
