"""daff compares tables and not workbooks, so this gives it each pair of sheets, and prints the cells that it finds changed."""

import json
import sys
from typing import Any

import daff
import openpyxl
from openpyxl.utils import get_column_letter


def table(sheet: Any) -> Any:
    rows = [["" if it is None else str(getattr(it, "text", it)) for it in row] for row in sheet.values]
    return daff.PythonTableView(rows or [[""]])


def changed_cells(old: Any, new: Any) -> list[str]:
    flags = daff.CompareFlags()
    alignment = daff.Coopy.compareTables(old, new, flags).align()
    rows, columns = ([it for it in axis.toOrder().getList() if it.r >= 0] for axis in (alignment, alignment.meta))

    def before(row: Any, column: Any) -> object:
        return old.getCell(column.l, row.l) if min(row.l, column.l) >= 0 else ""

    places = ((row, column) for row in rows for column in columns)
    changed = (it for it in places if before(*it) != new.getCell(it[1].r, it[0].r))
    return [f"{get_column_letter(column.r + 1)}{row.r + 1}" for row, column in changed]


if __name__ == "__main__":
    before, after = (openpyxl.load_workbook(path).worksheets for path in sys.argv[1:])
    sheets = zip(before, after, strict=False)
    print(json.dumps([(new.title, cell) for old, new in sheets for cell in changed_cells(table(old), table(new))]))
