"""Each function here picks one kind of step for a sheet, has LibreOffice take it, and gives the steps for `xldiff edit`.

One that finds no place for its step gives none. Rows and columns count from 0, as in LibreOffice.
"""

import functools
import itertools
import random
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import uno
from office import Office, setting

Step = dict[str, object]
Place = tuple[int, int]
CONTENTS = 1 | 2 | 4 | 16


def used_area(sheet: Any) -> Any:
    cursor = sheet.createCursor()
    cursor.gotoEndOfUsedArea(False)
    return sheet.getCellRangeByPosition(0, 0, cursor.RangeAddress.EndColumn, cursor.RangeAddress.EndRow)


def by_place(rows: Any) -> dict[Place, Any]:
    return {(row, column): it for row, line in enumerate(rows) for column, it in enumerate(line) if it != ""}


def letters(column: int) -> str:
    return (letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def a1(row: int, column: int) -> str:
    return f"{letters(column)}{row + 1}"


@dataclass
class Turn:
    dice: random.Random
    office: Office
    document: Any
    sheet: Any

    def __post_init__(self) -> None:
        self.contents: dict[Place, str] = by_place(used_area(self.sheet).getFormulaArray())
        self.prefix: str = "'" + self.sheet.Name.replace("'", "''") + "'!"

    def block(self, first: Place, last: Place) -> tuple[Any, str]:
        cells = self.sheet.getCellRangeByPosition(first[1], first[0], last[1], last[0])
        return cells, f"{self.prefix}{a1(*first)}:{a1(*last)}"

    def is_plain(self, first: Place, last: Place) -> bool:
        """It is false for a block that has part of a merged range or of an array, which neither program will change."""
        cells, _ = self.block(first, last)
        inside = (
            it
            for (row, column), it in self.contents.items()
            if first[0] <= row <= last[0] and first[1] <= column <= last[1]
        )
        cursor = self.sheet.createCursorByRange(cells)
        cursor.collapseToMergedArea()
        is_merged = cursor.RangeAddress != cells.RangeAddress or any(it.IsMerged for it in cells.CellFormatRanges)
        return not is_merged and not any(it.startswith("{") for it in inside)

    def pick(self, fits: Callable[[Place], bool]) -> Place | None:
        places = self.dice.sample(sorted(self.contents), len(self.contents))
        return next((place for place in places if fits(place)), None)

    def is_number(self, place: Place) -> bool:
        return bool(re.fullmatch(r"-?[\d.]+", self.contents.get(place, "")))

    def is_formula(self, place: Place) -> bool:
        return self.contents.get(place, "").startswith("=")

    def number(self) -> Place | None:
        return self.pick(lambda place: self.is_number(place) and self.is_plain(place, place))

    def tables(self) -> list[Any]:
        areas = (it.DataArea for it in self.document.DatabaseRanges)
        return [it for it in areas if it.Sheet == self.sheet.RangeAddress.Sheet]

    def write_below(self, rows: Callable[[int], list[list[str]]]) -> tuple[int, Step] | None:
        """Types rows under the sheet's cells, if those are plain. `rows` takes the first row, which this gives too."""
        top = max(row for row, _ in self.contents) + 3
        typed = rows(top)
        last = (top + len(typed) - 1, len(typed[0]) - 1)
        cells, address = self.block((top, 0), last)
        is_shown = all(row.IsVisible for row in cells.Rows)
        is_general = not any(it.NumberFormat for it in cells.CellFormatRanges)
        if not (is_shown and is_general and self.is_plain((top, 0), (last[0] + 1, last[1]))):
            return None
        cells.setFormulaArray(typed)
        return top, {"do": "set", "cells": address, "value": typed}

    def new_name(self) -> str:
        return f"Added_{self.dice.randrange(10**6)}"

    def line(self, axis: int) -> int:
        return self.dice.choice(sorted({place[axis] for place in self.contents}))

    def spelled(self, axis: int, line: int) -> str:
        return self.prefix + (letters(line) if axis else str(line + 1))

    def lines(self, axis: int) -> Any:
        return self.sheet.Columns if axis else self.sheet.Rows


def set_value(turn: Turn) -> list[Step]:
    if not (place := turn.number()):
        return []
    cell, address = turn.block(place, place)
    value = round(float(turn.contents[place]) * 1.25 + 1, 3)
    cell.getCellByPosition(0, 0).Value = value
    return [{"do": "set", "cells": address, "value": value}]


def fill(turn: Turn) -> list[Step]:
    down, across = turn.dice.choice([(2, 0), (0, 2)])
    first = turn.pick(lambda it: turn.is_formula(it) and turn.is_plain(it, (it[0] + down, it[1] + across)))
    if not first:
        return []
    cells, address = turn.block(first, (first[0] + down, first[1] + across))
    # LibreOffice passes over hidden lines, which Excel fills.
    if [it.AbsoluteName for it in cells.queryVisibleCells()] != [cells.AbsoluteName]:
        return []
    cells.fillAuto(uno.Enum("com.sun.star.sheet.FillDirection", "TO_BOTTOM" if down else "TO_RIGHT"), 1)
    return [{"do": "fill", "cells": address}]


def clear(turn: Turn) -> list[Step]:
    if not (place := turn.number()):
        return []
    cell, address = turn.block(place, place)
    cell.clearContents(CONTENTS)
    return [{"do": "clear", "cells": address}]


def embolden(turn: Turn) -> list[Step]:
    if not (place := turn.number()):
        return []
    cell, address = turn.block(place, place)
    cell.CharWeight = 150.0
    return [{"do": "format", "cells": address, "bold": True}]


def insert(turn: Turn, axis: int) -> list[Step]:
    line, count = turn.line(axis), turn.dice.randint(1, 3)
    widened = [it for it in turn.tables() if axis and it.StartColumn < line <= it.EndColumn]
    turn.lines(axis).insertByIndex(line, count)
    # Excel heads a table's new columns, and LibreOffice leaves that to the person.
    for table in widened:
        taken = turn.block((table.StartRow, table.StartColumn), (table.StartRow, table.EndColumn + count))[0].DataArray[
            0
        ]
        free = (it for number in itertools.count(1) if (it := f"Column{number}") not in taken)
        turn.block((table.StartRow, line), (table.StartRow, line + count - 1))[0].DataArray = [
            list(itertools.islice(free, count))
        ]
    return [{"do": ("insert_rows", "insert_columns")[axis], "at": turn.spelled(axis, line), "count": count}]


def delete(turn: Turn, axis: int) -> list[Step]:
    line = turn.line(axis)
    turn.lines(axis).removeByIndex(line, 1)
    return [{"do": ("delete_rows", "delete_columns")[axis], "at": turn.spelled(axis, line)}]


def move(turn: Turn, axis: int) -> list[Step]:
    """LibreOffice has no call for it, so this makes room, moves the line there, and deletes the gap."""
    line, before = turn.line(axis), turn.line(axis)
    last = max(place[1 - axis] for place in turn.contents)
    ends = [((0, it), (last, it)) if axis else ((it, 0), (it, last)) for it in (line, before)]
    if before in (line, line + 1) or not all(turn.is_plain(*it) for it in ends):
        return []
    turn.lines(axis).insertByIndex(before, 1)
    gap = line + (before < line)
    target = turn.sheet.getCellByPosition(*((before, 0) if axis else (0, before)))
    turn.sheet.moveRange(target.CellAddress, turn.lines(axis).getByIndex(gap).RangeAddress)
    turn.lines(axis).removeByIndex(gap, 1)
    return [
        {
            "do": ("move_rows", "move_columns")[axis],
            "at": turn.spelled(axis, line),
            "before": turn.spelled(axis, before),
        }
    ]


def sort(turn: Turn) -> list[Step]:
    def starts_a_list(place: Place) -> bool:
        rows = range(place[0], place[0] + 4)
        is_shown = all(turn.is_number((row, place[1])) and turn.sheet.Rows.getByIndex(row).IsVisible for row in rows)
        return is_shown and turn.is_plain(place, (rows[-1], place[1] + 1))

    if not (first := turn.pick(starts_a_list)):
        return []
    return [sorted_by_first_column(turn, first, (first[0] + 3, first[1] + 1))]


def sorted_by_first_column(turn: Turn, first: Place, last: Place) -> Step:
    cells, address = turn.block(first, last)
    key = uno.createUnoStruct("com.sun.star.table.TableSortField")
    key.IsAscending = turn.dice.random() < 0.5
    keys = uno.Any("[]com.sun.star.table.TableSortField", (key,))
    cells.sort((setting("SortFields", keys), setting("ContainsHeader", False), setting("BindFormatsToContent", True)))
    return {"do": "sort", "cells": address, "by": letters(first[1]), "descending": not key.IsAscending}


def sort_words(turn: Turn) -> list[Step]:
    """The words have accents and capitals, and one record is bold."""
    words = turn.dice.sample(["éclair", "Zest", "apple", "Öl", "Egg", "olive", "Çay", "date"], 5)
    if not (written := turn.write_below(lambda _: [[word, str(n)] for n, word in enumerate(words)])):
        return []
    top, typing = written
    record, address = turn.block((top, 0), (top, 1))
    record.CharWeight = 150.0
    bold: Step = {"do": "format", "cells": address, "bold": True}
    return [typing, bold, sorted_by_first_column(turn, (top, 0), (top + 4, 1))]


def spill(turn: Turn) -> list[Step]:
    """LibreOffice is given an array of the spill's size. A formula that was there before reads its last cell."""
    source = turn.number()
    if not source or not (written := turn.write_below(lambda top: [["", f"=A{top + 3}+1"], ["", ""], ["", ""]])):
        return []
    (top, typing), rate = written, f"${letters(source[1])}${source[0] + 1}"
    turn.block((top, 0), (top + 2, 0))[0].setArrayFormula(f"={{1|2|3}}*{rate}")
    return [typing, {"do": "set", "cells": turn.prefix + a1(top, 0), "value": f"={{1;2;3}}*{rate}"}]


def append(turn: Turn) -> list[Step]:
    """The list is one that this writes below the sheet's cells, since LibreOffice cannot tell where a list ends.

    It is given the total that names each record, since it stretches only ranges.
    """
    source = turn.number()
    if not source:
        return []
    rate = f"${letters(source[1])}${source[0] + 1}"

    def rows(top: int) -> list[list[str]]:
        records = ([name, str(units), f"=B{top + units}*{rate}"] for units, name in enumerate("ab", 2))
        totals = ["Total", f"=B{top + 2}+B{top + 3}", f"=SUM(C{top + 2}:C{top + 3})"]
        return [["Item", "Units", "Cost"], *records, totals]

    if not (written := turn.write_below(rows)):
        return []
    top, typing = written
    turn.office.sheet_settings.ExpandReferences = True
    turn.sheet.Rows.insertByIndex(top + 3, 1)
    turn.office.sheet_settings.ExpandReferences = False
    turn.block((top + 3, 0), (top + 3, 2))[0].setFormulaArray([["c", "7", f"=B{top + 4}*{rate}"]])
    turn.sheet.getCellByPosition(1, top + 4).Formula += f"+B{top + 4}"
    return [typing, {"do": "append", "to": turn.prefix + a1(top + 1, 0), "records": [{"Item": "c", "Units": 7}]}]


def add_sheet(turn: Turn) -> list[Step]:
    name = turn.new_name()
    turn.document.Sheets.insertNewByName(name, turn.document.Sheets.Count)
    return [{"do": "add_sheet", "name": name}]


def copy_sheet(turn: Turn) -> list[Step]:
    """In Excel a copy has its own tables, and a formula that named the sheet names the copy. Neither holds in LibreOffice."""
    own = turn.sheet.getCellByPosition(0, 0).AbsoluteName.removesuffix("$A$1")
    if turn.tables() or any(own in it for it in turn.contents.values()):
        return []
    name = turn.new_name()
    turn.document.Sheets.copyByName(turn.sheet.Name, name, turn.document.Sheets.Count)
    return [{"do": "copy_sheet", "sheet": turn.sheet.Name, "name": name}]


def rename_sheet(turn: Turn) -> list[Step]:
    old, turn.sheet.Name = turn.sheet.Name, f"Jo's {turn.new_name()}"
    return [{"do": "rename_sheet", "sheet": old, "name": turn.sheet.Name}]


def remove_sheet(turn: Turn) -> list[Step]:
    """When a table goes with its sheet, LibreOffice can garble the references to a table on another."""
    name = turn.sheet.Name
    if not any(sheet.IsVisible and sheet.Name != name for sheet in turn.document.Sheets):
        return []
    if 0 < len(turn.tables()) < turn.document.DatabaseRanges.Count:
        return []
    turn.document.Sheets.removeByName(name)
    return [{"do": "remove_sheet", "sheet": name}]


def names(turn: Turn) -> list[Step]:
    """Defines two names, uses and renames one, and removes the other. LibreOffice is given the outcome."""
    if not (place := turn.number()):
        return []
    (cell, address), (first, second, spare) = turn.block(place, place), (turn.new_name() for _ in range(3))
    reader, reader_address = turn.block(*[(max(row for row, _ in turn.contents) + 2, place[1])] * 2)
    if reader.NumberFormat:
        return []
    turn.document.NamedRanges.addNewByName(second, cell.AbsoluteName, cell.getCellByPosition(0, 0).CellAddress, 0)
    reader.setFormulaArray([[f"={second}*2"]])
    return [
        {"do": "set_name", "name": first, "cells": address},
        {"do": "set_name", "name": spare, "cells": address},
        {"do": "set", "cells": reader_address, "value": f"={first}*2"},
        {"do": "rename_name", "name": first, "to": second},
        {"do": "remove_name", "name": spare},
    ]


def notes(turn: Turn) -> list[Step]:
    """Writes two notes, and removes one."""
    kept, removed = turn.number(), turn.number()
    if not kept or not removed or kept == removed or turn.sheet.getCellByPosition(*removed[::-1]).Annotation.String:
        return []
    turn.sheet.Annotations.insertNew(turn.sheet.getCellByPosition(*kept[::-1]).CellAddress, "Checked")
    return [
        {"do": "set_note", "cells": turn.prefix + a1(*kept), "text": "Checked"},
        {"do": "set_note", "cells": turn.prefix + a1(*removed), "text": "Checked"},
        {"do": "remove_note", "cells": turn.prefix + a1(*removed)},
    ]


KINDS: list[Callable[[Turn], list[Step]]] = [
    *(set_value, fill, clear, embolden, sort, sort_words, spill, append, names, notes),
    *(add_sheet, copy_sheet, rename_sheet, remove_sheet),
    *(functools.partial(kind, axis=axis) for kind in (insert, delete, move) for axis in (0, 1)),
]
