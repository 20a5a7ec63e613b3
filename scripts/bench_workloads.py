"""Writes the workbooks of the benchmark, the same each time. A kind that ends in `-edited` is the second version."""

import random
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from string import ascii_uppercase as LETTERS

SCHEMAS = "http://schemas.openxmlformats.org"
SPREADSHEET = f'xmlns="{SCHEMAS}/spreadsheetml/2006/main" xmlns:r="{SCHEMAS}/officeDocument/2006/relationships"'
GENERAL, DATE, AMOUNT = range(3)
STAGES, PERIODS = 8, 22


@dataclass
class Cell:
    value: str | float | None
    style: int = GENERAL
    # This is the whole element `<f>`.
    formula: str = ""


Row = tuple[int, Iterable[Cell]]


@dataclass
class Book:
    sheets: dict[str, Iterable[Row]] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    # So many named styles are there, each with a font of its own, that no cell uses.
    pasted_styles: int = 0
    strings: dict[str, int] = field(default_factory=dict)

    def cell_xml(self, address: str, cell: Cell) -> str:
        start = f'<c r="{address}" s="{cell.style}"' if cell.style else f'<c r="{address}"'
        if cell.value is None:
            return f"{start}/>"
        if isinstance(cell.value, str):
            return f'{start} t="s"><v>{self.strings.setdefault(cell.value, len(self.strings))}</v></c>'
        # Excel writes seventeen digits.
        return f"{start}>{cell.formula}<v>{cell.value:.17g}</v></c>"

    def sheet_xml(self, rows: Iterable[Row]) -> Iterator[str]:
        yield f"<worksheet {SPREADSHEET}><sheetData>"
        for number, cells in rows:
            # The last row of a sheet has its cell in the last column.
            columns = ["XFD"] if number == 2**20 else LETTERS
            elements = (self.cell_xml(f"{column}{number}", cell) for column, cell in zip(columns, cells, strict=False))
            yield f'<row r="{number}">{"".join(elements)}</row>'
        yield "</sheetData></worksheet>"

    def styles_xml(self) -> str:
        looks = range(self.pasted_styles + 1)
        lists = {
            "fonts": [f'<font><sz val="11"/><color rgb="FF{it:06X}"/><name val="Arial"/></font>' for it in looks],
            "fills": [f'<fill><patternFill patternType="{it}"/></fill>' for it in ("none", "gray125")],
            "borders": ["<border/>"],
            "cellStyleXfs": [f'<xf fontId="{it}"/>' for it in looks],
            "cellXfs": [f'<xf numFmtId="{it}" xfId="0"/>' for it in (0, 14, 4)],
            "cellStyles": [f'<cellStyle name="Normal{f" {it}" if it else ""}" xfId="{it}"/>' for it in looks],
        }
        elements = (f'<{name} count="{len(items)}">{"".join(items)}</{name}>' for name, items in lists.items())
        return f"<styleSheet {SPREADSHEET}>{''.join(elements)}</styleSheet>"

    def parts(self) -> Iterator[tuple[str, Iterable[str]]]:
        def links(targets: list[tuple[str, str]]) -> Iterator[str]:
            yield f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">'
            for number, (kind, target) in enumerate(targets):
                link_type = f"{SCHEMAS}/officeDocument/2006/relationships/{kind}"
                yield f'<Relationship Id="rId{number}" Type="{link_type}" Target="{target}"/>'
            yield "</Relationships>"

        sheets = [("worksheet", f"worksheets/sheet{number}.xml") for number in range(1, len(self.sheets) + 1)]
        linked = [*sheets, ("styles", "styles.xml"), ("sharedStrings", "sharedStrings.xml")]
        office = "application/vnd.openxmlformats-officedocument.spreadsheetml"
        types = [f'<Types xmlns="{SCHEMAS}/package/2006/content-types">']
        types.append(
            '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        )
        for kind, part in [("sheet.main", "workbook.xml"), *linked]:
            types.append(f'<Override PartName="/xl/{part}" ContentType="{office}.{kind}+xml"/>')
        yield "[Content_Types].xml", [*types, "</Types>"]
        yield "_rels/.rels", links([("officeDocument", "xl/workbook.xml")])
        yield "xl/_rels/workbook.xml.rels", links(linked)
        tabs = "".join(
            f'<sheet name="{name}" sheetId="{it + 1}" r:id="rId{it}"/>' for it, name in enumerate(self.sheets)
        )
        names = "".join(f'<definedName name="{name}">{cells}</definedName>' for name, cells in self.names.items())
        names = names and f"<definedNames>{names}</definedNames>"
        yield "xl/workbook.xml", [f"<workbook {SPREADSHEET}><sheets>{tabs}</sheets>{names}</workbook>"]
        for (_, part), rows in zip(sheets, self.sheets.values(), strict=True):
            yield f"xl/{part}", self.sheet_xml(rows)
        yield "xl/styles.xml", [self.styles_xml()]
        yield (
            "xl/sharedStrings.xml",
            [f"<sst {SPREADSHEET}>", *(f"<si><t>{it}</t></si>" for it in self.strings), "</sst>"],
        )

    def save(self, path: Path) -> None:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as package:
            for name, pieces in self.parts():
                with package.open(name, "w") as part:
                    part.writelines(piece.encode() for piece in pieces)


def data(scale: float, is_edited: bool) -> Book:
    """An export of 100,000 records with 20 columns. The edits change 100 values, add 10 records and remove 10."""
    count = round(100_000 * scale)
    touched = random.Random(0).sample(range(1, count - 1, 3), 120) if is_edited else []
    fates = dict(zip(touched, ["changed"] * 100 + ["removed"] * 10 + ["followed"] * 10, strict=False))

    def record(key: int) -> list[Cell]:
        dice = random.Random(key)
        cells = [Cell(f"INV-{key:08}"), Cell(45_000 + key % 1500, DATE)]
        cells += [Cell(f"Group {column} of {dice.randrange(300)}") for column in range(5)]
        cells += [Cell(dice.randrange(1000) + (fates.get(key) == "changed" and column == 0)) for column in range(6)]
        return cells + [Cell(dice.randrange(10**7) / 100, AMOUNT) for _ in range(7)]

    def records() -> Iterator[list[Cell]]:
        yield [Cell(f"Field {letter}") for letter in LETTERS[:20]]
        for key in range(count):
            if fates.get(key) != "removed":
                yield record(key)
            if fates.get(key) == "followed":
                yield record(count + key)

    return Book({"Invoices": enumerate(records(), 1)})


def model(scale: float, is_edited: bool) -> Book:
    """Eight sheets of 2,500 filled rows, each fed by the sheet before. The edits are 5 inputs, a row and a typed-over formula."""
    lines = round(2500 * scale)
    last, total = LETTERS[PERIODS + 1], [[0.0] * PERIODS for _ in range(lines)]

    def row_of(stage: int, line: int) -> int:
        return line + (3 if is_edited and stage == 3 and line >= lines // 2 else 2)

    def rows(stage: int) -> Iterator[Row]:
        yield 1, [Cell(it) for it in ("Line", "Growth", *(f"Period {it + 1}" for it in range(PERIODS)), "Total")]
        for line in range(lines):
            row, growth = row_of(stage, line), random.Random(f"{stage} {line}").randrange(1, 100) / 1000
            if row - row_of(stage, line - 1) == 2:
                yield row - 1, [Cell("Added line"), Cell(0.5, AMOUNT)]
            growth *= 2 if is_edited and stage == 0 and 5 <= line < 10 else 1
            inflow = f"Stage{stage - 1}!C{row_of(stage - 1, line)}" if stage else "100"
            cells, before = [Cell(f"Line {line} of stage {stage}"), Cell(growth, AMOUNT)], growth
            for period in range(PERIODS):
                formula = f'<f t="shared" si="{line}"/>'
                if period == 0:
                    formula = f'<f t="shared" ref="C{row}:{last}{row}" si="{line}">B{row}*(1+$B{row})+{inflow}</f>'
                before = before * (1 + growth) + (total[line][period] if stage else 100)
                if is_edited and (stage, line, period) == (5, 15, 10):
                    formula, before = "", 1234
                total[line][period] = before
                cells.append(Cell(before, AMOUNT, formula))
            yield row, [*cells, Cell(sum(total[line]), AMOUNT, f"<f>SUM(C{row}:{last}{row})</f>")]

    return Book({f"Stage{stage}": rows(stage) for stage in range(STAGES)})


def pasted(scale: float, is_edited: bool) -> Book:
    """A small model, into which a paste from an old workbook has brought 35,000 styles and 5,000 broken names."""
    book = model(scale / 25, is_edited)
    if is_edited:
        book.pasted_styles, book.names = 35_000, {f"Leftover_{it}": "#REF!" for it in range(5000)}
    return book


def lookups(scale: float, is_edited: bool) -> Book:
    """A ledger of 20,000 rows, and twelve sheets that look it up and add it up by whole columns. The edit is one amount."""
    amounts = [it % 977 + (is_edited and it == 7) for it in range(round(20_000 * scale))]
    ledger = [
        [Cell(it), Cell(f"Account {it % 200}"), Cell(it % 12), Cell(amount, AMOUNT)]
        for it, amount in enumerate(amounts)
    ]

    def month(number: int) -> Iterator[list[Cell]]:
        yield [Cell(it) for it in ("Account", "Spent", "Sample")]
        for account in range(200):
            spent = sum(amounts[it] for it in range(account, len(amounts), 200) if it % 12 == number)
            adding = f"<f>SUMIFS(Ledger!D:D,Ledger!B:B,A{account + 2},Ledger!C:C,{number})</f>"
            finding = f"<f>INDEX(Ledger!D:D,MATCH(A{account + 2},Ledger!B:B,0))</f>"
            yield [Cell(f"Account {account}"), Cell(spent, AMOUNT, adding), Cell(amounts[account], AMOUNT, finding)]

    header = [Cell(it) for it in ("Id", "Account", "Month", "Amount")]
    months: dict[str, Iterable[Row]] = {f"Month{it}": enumerate(month(it), 1) for it in range(12)}
    return Book({"Ledger": enumerate([header, *ledger], 1), **months})


def bloat(scale: float, _is_edited: bool) -> Book:
    """A thousand values, and under them a million cells that have only a format."""
    rows = ((row, [Cell(row if row <= 50 else None, AMOUNT)] * 20) for row in range(1, round(50_000 * scale) + 51))
    return Book({"Sheet1": rows})


def corner(_scale: float, _is_edited: bool) -> Book:
    return Book({"Sheet1": [(1, [Cell(1)]), (2**20, [Cell(2)])]})


def write(kind: str, scale: float, path: Path) -> None:
    makers: list[Callable[[float, bool], Book]] = [data, model, pasted, lookups, bloat, corner]
    (make,) = (it for it in makers if it.__name__ == kind.removesuffix("-edited"))
    make(scale, kind.endswith("-edited")).save(path)
