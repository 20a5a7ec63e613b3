// Draws the report from its JSON. A workbook's text is only ever set as text.

/**
 * @typedef {[string, string | null, number, boolean]} Side The text, the formula, the look, and whether it is a number.
 * @typedef {{c: number, n?: Side, o?: Side | null, k?: string}} Cell
 * @typedef {{old: number | null, new: number | null, fate?: string, hidden?: boolean, width?: number}} Line
 * @typedef {{name: string, fate: string | null, rows: Line[], columns: Line[], cells: Cell[][]}} Grid
 * @typedef {[string, boolean][]} Marked
 * @typedef {{category: string, sheet: string | null, subject: string, labels: string | null, text: string | null,
 *   values: [Marked, Marked] | null, notes: string | null, risks: string[], impact: string[], code: string | null,
 *   at: [number, number, number, number, number] | null}} Edit
 * @typedef {{fill: number[] | null, color: number[] | null, bold: boolean, italic: boolean, underline: boolean,
 *   strike: boolean, align: string | null}} Look
 * @typedef {{old: string, new: string, conclusion: string, notices: [string, boolean][],
 *   warnings: string[], edits: Edit[], sheets: Grid[],
 *   styles: Look[]}} Report
 */

/** How many edits, and how many rows, are on the page at a time. */
const PAGE = 200;
/** Unchanged rows that stay in view beside a change. */
const CONTEXT = 2;
/** @type {Record<string, string>} */
const SIGNS = { added: "+", removed: "−", modified: "✎", moved: "↔", reordered: "↕", format: "◩" };

/** @param {string} id */
const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string | null)} children
 */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @param {string} text
 * @param {() => void} action
 */
function button(text, action) {
  const element = make("button", "", text);
  element.addEventListener("click", action);
  return element;
}

/** @type {Report} */
const report = JSON.parse(byId("data").textContent ?? "");
const state = {
  edits: report.edits,
  current: 0,
  grid: -1,
  /** The row of the grid that the page is around. */
  focus: 0,
  /** @type {Set<number>} */
  unfolded: new Set(),
};

/** @param {number} col */
function columnName(col) {
  let name = "";
  for (let rest = col + 1; rest > 0; rest = Math.floor((rest - 1) / 26)) {
    name = String.fromCharCode(65 + ((rest - 1) % 26)) + name;
  }
  return name;
}

/** @param {number} row */
const rowName = (row) => String(row + 1);

/** @param {[Marked, Marked]} values */
function sides(values) {
  const line = (/** @type {Marked} */ marked, /** @type {number} */ side) => {
    const parts = marked.map(([text, changed]) => (changed ? make("mark", "", text) : text));
    return make("div", side ? "side new" : "side old", side ? "+ " : "− ", ...parts);
  };
  return make("div", "", ...values.map(line));
}

function drawList() {
  const start = state.current - (state.current % PAGE);
  const items = state.edits.slice(start, start + PAGE).map((edit, offset) => {
    const about = [edit.labels, edit.notes && `(${edit.notes})`].filter(Boolean).join(" ");
    const item = make(
      "li",
      "",
      make("div", "", make("b", "", `${edit.sheet ?? "Workbook"} · ${edit.subject}`), " ", make("span", "faint", about)),
      edit.values ? sides(edit.values) : make("div", "", edit.text),
      ...edit.risks.map((risk) => make("div", "risk", `⚠ ${risk}`)),
      ...edit.impact.map((line) => make("div", "impact", line)),
    );
    if (start + offset === state.current) item.setAttribute("aria-current", "true");
    item.addEventListener("click", () => select(start + offset));
    return item;
  });
  if (start > 0) items.unshift(make("li", "", button("Earlier edits", () => select(start - 1))));
  if (start + PAGE < state.edits.length) items.push(make("li", "", button("Later edits", () => select(start + PAGE))));
  byId("edits").replaceChildren(...items);
  byId("edits").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  byId("position").textContent = state.edits.length ? `${state.current + 1} of ${state.edits.length}` : "No edits";
}

/**
 * @param {Line} line
 * @param {(line: number) => string} name
 * @param {string} view
 */
function header(line, name, view) {
  const number = view === "old" ? line.old : view === "new" ? line.new : (line.new ?? line.old);
  const sign = line.fate ? `${SIGNS[line.fate]} ` : "";
  const th = make("th", `${line.fate ?? ""} ${line.hidden ? "hidden" : ""}`, number === null ? "" : sign + name(number));
  if (line.old !== null && line.new !== null && line.old !== line.new) {
    th.title = `was ${name(line.old)}`;
    if (view === "both") th.append(" ", make("small", "", `(${name(line.old)})`));
  }
  return th;
}

/**
 * @param {HTMLElement} td
 * @param {Look} look
 * @param {boolean} isMarked
 */
function dress(td, look, isMarked) {
  const { style } = td;
  if (look.bold) style.fontWeight = "700";
  if (look.italic) style.fontStyle = "italic";
  if (look.align) style.textAlign = look.align;
  if (isMarked) return;
  style.textDecoration = [look.underline && "underline", look.strike && "line-through"].filter(Boolean).join(" ");
  if (look.fill && look.fill.some((part) => part < 255)) {
    style.background = `rgb(${look.fill})`;
    style.color = `rgb(${look.color ?? [0, 0, 0]})`;
  } else if (look.color) {
    td.classList.add("plain");
    style.setProperty("--own", `rgb(${look.color})`);
  }
}

/** @param {Cell | undefined} cell */
const oldSide = (cell) => (cell?.o === undefined ? cell?.n : cell.o);

/** @param {Side | null | undefined} side */
const shown = (side) => (side ? ((byId("formulas").checked || !side[0] ? side[1] : null) ?? side[0]) : "");

/**
 * @param {Cell | undefined} cell
 * @param {Line[]} lines Its row and its column.
 * @param {string} view
 */
function drawCell(cell, lines, view) {
  const [isOld, isNew] = [lines.every((line) => line.old !== null), lines.every((line) => line.new !== null)];
  if ((view === "old" && !isOld) || (view === "new" && !isNew) || (!isOld && !isNew)) return make("td", "absent");
  const fate = lines.map((line) => line.fate).find((it) => it === "added" || it === "removed" || it === "moved");
  const mark = cell?.k ?? fate;
  const side = view === "old" || (view === "both" && mark === "removed") ? oldSide(cell) : cell?.n;
  const td = make("td", `${mark ?? ""} ${side?.[3] ? "number" : ""}`);
  if (mark === "modified" && view === "both" && shown(oldSide(cell)) !== shown(side)) {
    td.append(make("del", "", shown(oldSide(cell))), make("ins", "", shown(side)));
  } else {
    td.append(make("span", "", shown(side)));
  }
  if (cell?.k && cell.k !== fate) td.dataset.sign = SIGNS[cell.k];
  dress(td, report.styles[side?.[2] ?? 0], Boolean(mark) && mark !== "format");
  return td;
}

/**
 * @param {Cell | undefined} cell
 * @param {Line} row
 * @param {Line} column
 */
function showCell(cell, row, column) {
  const spell = (/** @type {Side | null | undefined} */ side) =>
    /** @type {Marked} */ ([[side?.[1] ? `${side[1]}${side[0] && `  →  ${side[0]}`}` : side?.[0] || "(empty)", false]]);
  const address = columnName(column.new ?? column.old ?? 0) + rowName(row.new ?? row.old ?? 0);
  const content = cell?.o === undefined ? make("div", "side", spell(cell?.n)[0][0]) : sides([spell(cell.o), spell(cell.n)]);
  byId("bar").replaceChildren(make("b", "", address), content);
}

/**
 * How many lines that the report does not hold stand before this one.
 * @param {Line[]} lines
 * @param {number} index
 */
function missingBefore(lines, index) {
  const key = lines[index].new === null ? "old" : "new";
  let before = index - 1;
  while (before >= 0 && lines[before][key] === null) before -= 1;
  return Math.max(0, (lines[index][key] ?? 0) - (before < 0 ? -1 : (lines[before][key] ?? 0)) - 1);
}

/**
 * For each row of the grid, whether it is drawn or folded.
 * @param {Grid} grid
 */
function visibleRows(grid) {
  const isChanged = grid.rows.map((row, index) => {
    const isOwn = (/** @type {Cell} */ cell) => cell.k && !grid.columns[cell.c].fate;
    return Boolean(row.fate) || grid.cells[index].some(isOwn);
  });
  for (const { at } of report.edits) if (at && at[0] === state.grid && at[1] <= at[2]) isChanged[at[1]] = true;
  const isShort = grid.rows.length <= 40 || !isChanged.includes(true);
  return grid.rows.map((_, index) => {
    const isNear = isChanged.slice(Math.max(0, index - CONTEXT), index + CONTEXT + 1).includes(true);
    return isShort || isNear || index < 3 || state.unfolded.has(index);
  });
}

/**
 * @param {Grid} grid
 * @param {string} view
 */
function drawTable(grid, view) {
  const at = state.edits[state.current]?.at?.[0] === state.grid ? state.edits[state.current].at : null;
  const widths = grid.columns.map((column) => Math.min(320, Math.max(column.fate ? 84 : 56, 7.5 * (column.width ?? 12) + 10)));
  const head = make("tr", "", make("th", "", { old: "Old", new: "New" }[view] ?? ""));
  /** @type {HTMLElement} */ (head.firstChild).style.width = "84px";
  let total = 84;
  grid.columns.forEach((column, index) => {
    const folded = missingBefore(grid.columns, index) ? [make("th", "", "⋯")] : [];
    const cells = [...folded, header(column, columnName, view)];
    cells.forEach((th, place) => {
      const width = place < folded.length ? 26 : widths[index];
      th.style.width = `${width}px`;
      total += width;
    });
    head.append(...cells);
  });

  const body = make("tbody", "");
  const fold = (/** @type {Node} */ content) => {
    const td = /** @type {HTMLTableCellElement} */ (make("td", "", content));
    td.colSpan = head.children.length;
    body.append(make("tr", "fold", td));
  };
  const goTo = (/** @type {number} */ row) => () => {
    state.focus = row;
    drawGrid();
  };
  const visible = visibleRows(grid);
  const drawn = visible.flatMap((isVisible, index) => (isVisible ? [index] : []));
  const first = Math.max(0, drawn.findIndex((index) => index >= state.focus) - PAGE / 2);
  const page = drawn.slice(first, first + PAGE);
  if (first > 0) fold(button("↑ Earlier rows", goTo(page[0])));
  /** @param {number} from @param {number} to */
  const foldRows = (from, to) => {
    let count = to - from;
    for (let index = from; index <= to && index < grid.rows.length; index += 1) count += missingBefore(grid.rows, index);
    const text = `⋯ ${count.toLocaleString("en")} unchanged ${count === 1 ? "row" : "rows"}`;
    const unfold = () => {
      for (let index = from; index < to; index += 1) state.unfolded.add(index);
      drawGrid(true);
    };
    if (count > 0) fold(from < to ? button(`${text}: show`, unfold) : make("span", "", text));
  };
  page.forEach((index, place) => {
    if (place > 0 || first === 0) foldRows(place > 0 ? page[place - 1] + 1 : 0, index);
    const row = grid.rows[index];
    const cells = new Map(grid.cells[index].map((cell) => [cell.c, cell]));
    const tr = make("tr", "", header(row, rowName, view));
    grid.columns.forEach((column, c) => {
      if (missingBefore(grid.columns, c)) tr.append(make("td", "fold"));
      const td = drawCell(cells.get(c), [row, column], view);
      // As in a spreadsheet, text runs on over the empty cells to its right.
      let room = widths[c];
      const isEmpty = (/** @type {number} */ next) => !shown(cells.get(next)?.n) && !shown(oldSide(cells.get(next)));
      for (let next = c + 1; next < c + 12 && next < widths.length && isEmpty(next); next += 1) room += widths[next];
      if (td.textContent && !td.className.trim().replace("plain", "")) {
        td.classList.add("spills");
        td.style.setProperty("--room", `${room - 10}px`);
      }
      if (at && at[1] <= index && index <= at[2] && at[3] <= c && c <= at[4] && (at[1] === at[2] || at[3] === at[4] || cells.get(c)?.k)) {
        td.classList.add("chosen");
      }
      if (index === state.focus && c === (at?.[3] ?? 0)) td.classList.add("focus");
      td.addEventListener("click", () => showCell(cells.get(c), row, column));
      tr.append(td);
    });
    body.append(tr);
  });
  if (first + PAGE < drawn.length) fold(button("↓ Later rows", goTo(page[page.length - 1])));
  else foldRows((page.at(-1) ?? -1) + 1, grid.rows.length);
  const table = make("table", "", make("thead", "", head), body);
  table.style.width = `${total}px`;
  return make("div", "", table);
}

function drawGrid(keepScroll = false) {
  const grid = report.sheets[state.grid];
  const tabs = report.sheets.map((sheet, index) => {
    const tab = button(`${sheet.fate ? `${SIGNS[sheet.fate]} ` : ""}${sheet.name}`, () => showGrid(index, 0));
    if (index === state.grid) tab.setAttribute("aria-current", "true");
    return tab;
  });
  byId("tabs").replaceChildren(...tabs);
  tabs[state.grid]?.scrollIntoView({ block: "nearest", inline: "nearest" });
  if (!grid) return;
  const { scrollTop = 0, scrollLeft = 0 } = byId("stage").firstElementChild ?? {};
  const view = byId("view").value;
  const panes = (view === "split" ? ["old", "new"] : [view]).map((side) => drawTable(grid, side));
  byId("stage").replaceChildren(...panes);
  for (const pane of panes) {
    pane.addEventListener("scroll", () => panes.forEach((other) => other.scrollTo(pane.scrollLeft, pane.scrollTop)));
    const focus = /** @type {HTMLElement | null} */ (pane.querySelector(".focus"));
    if (keepScroll) pane.scrollTo(scrollLeft, scrollTop);
    else if (focus) {
      // The labels at the left stay in view if they can.
      const beyond = focus.offsetLeft + focus.offsetWidth - pane.clientWidth;
      pane.scrollTo(beyond > 0 ? beyond + pane.clientWidth / 4 : 0, focus.offsetTop - pane.clientHeight / 2);
    }
  }
}

/**
 * @param {number} index
 * @param {number} row
 */
function showGrid(index, row) {
  if (index !== state.grid) state.unfolded.clear();
  Object.assign(state, { grid: index, focus: row });
  drawGrid();
}

/** @param {number} index */
function select(index) {
  state.current = Math.max(0, Math.min(index, state.edits.length - 1));
  drawList();
  const edit = state.edits[state.current];
  const detail = edit?.values ? sides(edit.values) : make("div", "", edit?.text ?? "");
  byId("bar").replaceChildren(make("b", "", edit?.subject ?? ""), detail);
  const at = edit?.code ? null : edit?.at;
  showGrid(at?.[0] ?? -1, at && at[1] <= at[2] ? at[1] : 0);
  if (edit?.code) {
    const kinds = /** @type {Record<string, string>} */ ({ "+": "added", "-": "removed", "@": "hunk" });
    const lines = edit.code.split("\n").map((line) => make("div", kinds[line[0]] ?? "", line));
    byId("stage").replaceChildren(make("pre", ""));
    for (const line of lines) byId("stage").firstElementChild?.append(line);
  } else if (!at) {
    byId("stage").replaceChildren(make("p", "", edit ? "This edit belongs to the workbook, not to a sheet." : "Nothing to show."));
  }
}

function filter() {
  const [words, category, sheet] = ["search", "category", "sheet"].map((id) => byId(id).value);
  const mentions = (/** @type {Edit} */ edit) => {
    const values = edit.values?.map((side) => side.map(([text]) => text).join("")) ?? [];
    const texts = [edit.sheet, edit.subject, edit.labels, edit.text, edit.code, ...values, ...edit.risks];
    return texts.join("\n").toLowerCase().includes(words.trim().toLowerCase());
  };
  state.edits = report.edits.filter(
    (edit) =>
      (!category || edit.category === category) &&
      (!sheet || edit.sheet === sheet) &&
      (!byId("flagged").checked || edit.risks.length > 0) &&
      (!words || mentions(edit)),
  );
  select(0);
}

document.title = byId("title").textContent = report.old === report.new ? report.new : `${report.old} → ${report.new}`;
byId("conclusion").textContent = report.conclusion;
byId("notices").append(...report.notices.map(([text, isAlarm]) => make("li", isAlarm ? "risk" : "", text)));
byId("warnings").append(...report.warnings.slice(0, PAGE).map((warning) => make("li", "", warning)));
for (const name of new Set(report.edits.map((edit) => edit.category))) {
  byId("category").append(new Option(name.replace("value_hardcoded", "value").replace("_", " "), name));
}
for (const sheet of report.sheets) byId("sheet").append(new Option(sheet.name, sheet.name));
byId("filters").addEventListener("input", filter);
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("tools").addEventListener("input", () => drawGrid());
byId("previous").addEventListener("click", () => select(state.current - 1));
byId("next").addEventListener("click", () => select(state.current + 1));
byId("theme").addEventListener("click", () => {
  const root = document.documentElement;
  const isDark = root.className ? root.className === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.className = isDark ? "light" : "dark";
});
window.addEventListener("resize", () => drawGrid());
document.addEventListener("keydown", (event) => {
  const step = { j: 1, n: 1, k: -1, p: -1 }[event.key];
  const isTyping = event.target === byId("search") || event.target instanceof HTMLSelectElement;
  if (step && !isTyping && !event.ctrlKey && !event.metaKey) select(state.current + step);
});
select(0);
