"""Holds every formula of the corpus's .xlsb files against LibreOffice's reading: xlsb_formulas.py [CORPUS]

Each known way in which LibreOffice departs from the file is a rewrite of our formula. A disagreement is
explained only if the rewrites turn our formula into LibreOffice's exactly. No XML twin may have
another formula than ours. Conversions are kept in target/xlsb-formulas.

LibreOffice 7.4 reads no defined name from these files, so only the twins give a second opinion on names. This is what
it does, in how many formulas, in how many of those that have a twin, and what the file holds by MS-XLSB:

- It makes a formula of a typed boolean or error (1,694; 896). The file has BrtCellBool or BrtCellError, which has
  no tokens.
- It writes a DDE link as DDE(…) (1,399; 0). The file has PtgNameX to a BrtBeginSupBook of type DDE, and no call.
- It loses a defined name (1,313; 134). The file has BrtName with a formula.
- It writes TRUE() for TRUE (591; 121). The file has PtgBool, and no call.
- It drops the first argument of a VBA or newer function (311; 273). The file has PtgFuncVar 255, whose first
  operand is the function's name.
- It gives each cell of a data table a formula (72; 0). The file has one BrtTable with the input cells.
- It writes #NAME? for a defined name (56; 34). The file has PtgName.
- It writes {#N/A} for #N/A (34; 12). The file has PtgErr, and no PtgArray.
- It writes a space for a line break (9; 9). The file has PtgAttrSpace of an odd type.
- It writes #REF! for Sheet1!#REF! (7; 0). The file has PtgRefErr3d or PtgAreaErr3d, which keeps its sheet.
- It loses a cell or name of another workbook (6; 0). The file has PtgRef3d or PtgNameX to a BrtSupBookSrc.
- It respells USDOLLAR, DBCS, WEEKNUM, HYPGEOMDIST (4; 2). The file has those numbers of Ftab, with the arguments
  typed.
- It writes A1:A1 for one cell across sheets (2; 1). The file has PtgRef3d, not PtgArea3d.
- It loses MROUND (1; 1). The file has PtgFunc 422.
- It writes ~ for a union, or E+023 for E+23 (2; 1). The file has PtgUnion, PtgNum.
"""

import re
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from corpus import CORPUS, ROOT, XLDIFF, binary_workbooks, twins

CONVERSIONS = ROOT / "target/xlsb-formulas"
BRT_NAME = 39

STRING = r'"(?:[^"]|"")*"'
SHEET = r"(?:'(?:[^']|'')+'|(?:\[[^\]]+\])?[\w.:]+)!"
CELL = r"\$?[A-Z]{1,3}\$?\d+"
ERROR = r"#(?:NULL!|DIV/0!|VALUE!|NAME\?|NUM!|N/A)"
WORD = r"[\w\\][\w.\\?]*"

# A sheet's number and a cell or range, or a scope and a defined name.
Place = tuple[int | str, str]
Rewrite = Callable[[str, set[str]], str]


@dataclass
class Reading:
    """What a snapshot holds."""

    sheets: dict[int | str, str] = field(default_factory=dict)
    formulas: dict[Place, str] = field(default_factory=dict)
    data_tables: dict[Place, str] = field(default_factory=dict)
    values: dict[Place, str] = field(default_factory=dict)

    def content(self, place: Place, other: "Reading") -> str | None:
        """The formula or value at another reading's place. Its sheets may be in another order."""
        numbers = {name: number for number, name in self.sheets.items()}
        own = (numbers.get(other.sheets[place[0]], 0) if isinstance(place[0], int) else place[0], place[1])
        return self.formulas.get(own, self.values.get(own))


def lines(path: Path) -> Iterator[list[str]]:
    escapes = {"n": "\n", "t": "\t", "r": "\r"}
    for line in filter(None, path.read_bytes().decode().split("\n")):
        yield [re.sub(r"\\(.)", lambda it: escapes.get(it[1], it[1]), part) for part in line.split("\t")]


def flatten(workbook: Path) -> Reading:
    reading = Reading()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "snapshot")
        subprocess.run([XLDIFF, "flatten", workbook, "-o", folder], check=True, capture_output=True)
        for path in folder.glob("sheets/*.formulas.txt"):
            sheet = int(path.name.split(".")[0])
            reading.sheets[sheet] = path.name.split(".", 1)[1]
            for cell, formula, *note in lines(path):
                reading.formulas[sheet, cell] = formula
                if note and note[0].startswith("datatable "):
                    reading.data_tables[sheet, note[0].split()[1]] = formula
        for path in folder.glob("sheets/*.values_hardcoded.txt"):
            reading.values |= {(int(path.name.split(".")[0]), cell): value for cell, value, *_ in lines(path)}
        for name, scope, formula, *_ in lines(folder / "workbook/defined_names.txt"):
            reading.formulas[scope, name] = formula
    return reading


def records(part: bytes) -> Iterator[tuple[int, bytes]]:
    """MS-XLSB 2.1.4."""
    at = 0

    def number() -> int:
        nonlocal at
        at += 1
        return part[at - 1] if part[at - 1] < 0x80 else part[at - 1] & 0x7F | number() << 7

    while at < len(part):
        kind, size = number(), number()
        yield kind, part[at : at + size]
        at += size


def listed_names(workbook: Path) -> set[str]:
    """The names and functions that have a BrtName, in capitals. They come from the bytes, not from our reader."""
    with zipfile.ZipFile(workbook) as package:
        part = package.read(next(name for name in package.namelist() if name.endswith("/workbook.bin")))
    contents = [content for kind, content in records(part) if kind == BRT_NAME]
    names = [it[13 : 13 + 2 * int.from_bytes(it[9:13], "little")].decode("utf-16-le") for it in contents]
    return {name.removeprefix("_xlfn.").upper() for name in names}


def convert(workbooks: list[Path]) -> dict[Path, Path]:
    converted = {path: CONVERSIONS / path.relative_to(CORPUS).with_suffix(".xlsx") for path in workbooks}
    for folder in {path.parent for path in converted.values()}:
        missing = [path for path, output in converted.items() if output.parent == folder and not output.exists()]
        if missing:
            profile = f"-env:UserInstallation={(CONVERSIONS / 'profile').as_uri()}"
            command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", str(folder)]
            subprocess.run([*command, *missing], check=True, capture_output=True)
    return converted


def replace(pattern: str, new: str | Callable[[re.Match[str]], str], formula: str) -> str:
    """As re.sub, but strings, quoted names and array constants stay as they are."""

    def rewritten(match: re.Match[str]) -> str:
        if match["kept"]:
            return match[0]
        return match.expand(new) if isinstance(new, str) else new(match)

    return re.sub(rf"{pattern}|(?P<kept>{STRING}|'(?:[^']|'')*'|{{[^}}]*}})", rewritten, formula)


def drop_first_arguments(formula: str, names: set[str]) -> str:
    pieces = re.findall(rf"{STRING}|{SHEET}|{WORD}\(|.", formula, re.DOTALL)
    kept, depth = [], 0
    for piece in pieces:
        if depth:
            depth += piece.endswith("(") - (piece == ")")
            if (piece, depth) == (")", 0):
                kept.append(piece)
            elif (piece, depth) == (",", 1):
                depth = 0
        else:
            kept.append(piece)
            depth = int(piece.endswith("(") and piece[:-1].upper() in names)
    return "".join(kept)


def lose_names(formula: str, names: set[str]) -> str:
    pattern = rf"(?<![\w.\\$!\]])(?:{SHEET})?({WORD})(?![\w.\\(!])"
    return replace(pattern, lambda it: "#NAME?" if it[1].upper() in names else it[0], formula)


def rewrite(pattern: str, new: str) -> Rewrite:
    return lambda formula, _: replace(pattern, new, formula)


def respell_functions(formula: str, _: set[str]) -> str:
    for pattern, new in [
        (r"^=HYPGEOMDIST\(([^()]*)\)", r"=HYPGEOM.DIST(\1,0)"),
        (rf"^=WEEKNUM\(({CELL})\)", r"=WEEKNUM(\1,1)"),
        (r"^=USDOLLAR\(", "=DOLLAR("),
        (r"^=DBCS\(", "=JIS("),
    ]:
        formula = re.sub(pattern, new, formula)
    return formula


def join_with_tildes(formula: str, _: set[str]) -> str:
    area = rf"{CELL}(?::{CELL})?"
    return replace(rf"(?<=\()\({area}(?:,{area})+\)", lambda it: it[0].replace(",", "~"), formula)


# In order: an error that a rewrite leaves is not a constant, and gets no braces.
REWRITES: dict[str, Rewrite] = {
    "an error constant gets braces": rewrite(f"({ERROR})", r"{\1}"),
    "a cell of another workbook is lost": rewrite(rf"^=\[[^\]]+\]\w+!{CELL}$", "=#REF!"),
    "a name of another workbook is lost": rewrite(rf"(?:\[\w+\.xls\]\w+|\w+\.xls)!{WORD}", "{#NAME?}"),
    "a DDE link becomes a call": rewrite(r"'(\w+)\|(\w+)'!'([^']+)'", r'DDE("\1","\2","\3")'),
    "a function called by name loses its first argument": drop_first_arguments,
    "a use of a defined name is lost": lose_names,
    "MROUND is lost": rewrite(rf" MROUND\({CELL},", "#NAME?#NAME!("),
    "a deleted range loses its sheet": rewrite(rf"{SHEET}#REF!", "#REF!"),
    "a cell across sheets becomes a range": rewrite(rf"(\w+:\w+!)({CELL})(?![\w:])", r"\1\2:\2"),
    "TRUE and FALSE become calls": rewrite(r"\b(TRUE|FALSE)\b(?!\()", r"\1()"),
    "a line break becomes a space": rewrite(r"\n", " "),
    "a function gets LibreOffice's name or arguments": respell_functions,
    "a union is written with ~": join_with_tildes,
    "an exponent gets three digits": rewrite(r"(?<=\d)E\+(\d\d)\b", r"E+0\1"),
}


def address(cell: str) -> tuple[int, int]:
    """The row and the column of an address such as C5."""
    letters = cell.rstrip("0123456789")
    return int(cell[len(letters) :]), sum((ord(it) - 64) * 26**power for power, it in enumerate(letters[::-1]))


def is_data_table_cell(place: Place, theirs: str, ours: Reading) -> bool:
    """LibreOffice gives each cell of a data table a formula: what to compute, then each input and its value."""
    row, column = address(place[1])
    for (sheet, area), table in ours.data_tables.items():
        (top, left), (bottom, right) = (address(area.split(":")[end]) for end in (0, -1))
        if sheet == place[0] and top <= row <= bottom and left <= column <= right and theirs.startswith("=TABLE("):
            above, beside, corner = (top - 1, column), (row, left - 1), (top - 1, left - 1)
            across, down = (address(cell) if cell else None for cell in table[len("=TABLE(") : -1].split(","))
            with_one_input = [beside, across, above] if across else [above, down, beside]
            expected = [corner, down, beside, across, above] if across and down else with_one_input
            return [address(cell) for cell in re.findall(CELL, theirs.replace("$", ""))] == expected
    return False


def kinds_of(place: Place, ours: Reading, theirs: str, names: set[str]) -> list[str]:
    """What explains a disagreement. It is empty if nothing does."""
    formula = ours.formulas.get(place, "")
    if isinstance(place[0], str):
        return ["a defined name is lost"] if not theirs and place[1].upper() in names else []
    if is_data_table_cell(place, theirs, ours):
        return ["a data table becomes a formula in each cell"]
    if not formula:
        value = ours.values.get(place, "")
        is_typed = theirs == f"={value}()" if value in ("TRUE", "FALSE") else theirs == f"={value}" and value[0] == "#"
        return ["a typed boolean or error becomes a formula"] if is_typed else []
    kinds = []
    for kind, rewritten in REWRITES.items():
        before, formula = formula, rewritten(formula, names)
        kinds += [kind] * (formula != before)
    return kinds if formula == theirs else []


def main() -> int:
    totals: Counter[str] = Counter()
    counts: Counter[str] = Counter()
    confirmed: Counter[str] = Counter()
    for workbook, conversion in convert(binary_workbooks()).items():
        ours, theirs, names = flatten(workbook), flatten(conversion).formulas, listed_names(workbook)
        places = [place for place in ours.formulas | theirs if ours.formulas.get(place) != theirs.get(place)]
        twin = flatten(twins(workbook)[0]) if places and twins(workbook) else Reading()
        totals.update(workbooks=1, formulas=len(ours.formulas), disagreements=len(places))
        for place in places:
            our_text, twin_text = ours.content(place, ours), twin.content(place, ours)
            kinds = kinds_of(place, ours, theirs.get(place, ""), names)
            if not kinds or twin_text not in (None, our_text):
                totals["unexplained"] += 1
                print(f"{workbook.name} {place}: ours {our_text}, LibreOffice's {theirs.get(place)}, twin {twin_text}")
            counts.update(kinds)
            confirmed.update(kinds if twin_text else [])
    print("formulas  in a twin  what LibreOffice does")
    for kind, count in counts.most_common():
        print(f"{count:8}  {confirmed[kind]:9}  {kind}")
    print(", ".join(f"{totals[what]} {what}" for what in ("workbooks", "formulas", "disagreements", "unexplained")))
    return int(totals["unexplained"] > 0)


if __name__ == "__main__":
    sys.exit(main())
