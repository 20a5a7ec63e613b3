// Starts the report in its own file.

import { themeButton } from "../common/dom.js";
import { titleOf } from "./model.js";
import { Report } from "./report.js";

const report = new Report(JSON.parse(document.getElementById("data")?.textContent ?? ""), { actions: [themeButton()] });
document.title = titleOf(report.data);
document.querySelector("main")?.append(report.element);
report.listen();
