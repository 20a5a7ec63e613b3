"""Has `xldiff edit` and LibreOffice take the same seeded steps in real workbooks, and compares what they leave.

LibreOffice opens both outcomes, so the formulas have one spelling. The results that xldiff stored are held against
those that LibreOffice calculates, in the workbooks where it agreed with every stored result before the steps.
"""

import argparse
import itertools
import json
import math
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from office import DECLINED, Office, running
from office_steps import KINDS, Step, Turn, a1, by_place, used_area

XLDIFF = os.environ.get("XLDIFF", str(Path(__file__).resolve().parent.parent / "target/debug/xldiff"))
MOST_CELLS = 100_000
SHEET = r"\$?(?:'(?:[^']|'')+'|\w+|#REF!)"
CELL = r"\$?(?:#REF!|[A-Z]+)?\$?(?:#REF!|\d+)?"
REFERENCE = rf"(?:{SHEET}[.!]|#REF!)?{CELL}(?::(?:{SHEET}\.)?{CELL})?"
Cells = dict[tuple[str, str], Any]


def cells(document: Any, read: Callable[[Any], Any]) -> Cells:
    sheets = ((sheet.Name, by_place(read(used_area(sheet)))) for sheet in document.Sheets)
    return {(name, a1(*place)): content for name, contents in sheets for place, content in contents.items()}


def plain(formula: str) -> str:
    """LibreOffice spells a formula that it has changed otherwise than one that it has loaded.

    It may name a range's sheet at both ends, and it keeps other parts of a broken reference.
    """
    formula = re.sub(rf"({SHEET}\.)({CELL}):\1", r"\1\2:", formula)
    return re.sub(REFERENCE, lambda it: "#REF!" if "#REF!" in it[0].upper() else it[0], formula, flags=re.IGNORECASE)


def looks(document: Any, held: Cells) -> Cells:
    """Gives the looks of the cells that hold something. LibreOffice picks a formula's number format, so that is left out."""
    found: Cells = {}
    for sheet in document.Sheets:
        name = sheet.Name
        for alike in used_area(sheet).UniqueCellFormatRanges:
            look = alike.getPropertyValues(("CellBackColor", "CharColor", "CharWeight"))
            number = document.NumberFormats.getByKey(alike.NumberFormat).FormatString
            for it in alike.RangeAddresses:
                for place in itertools.product(
                    range(it.StartRow, it.EndRow + 1), range(it.StartColumn, it.EndColumn + 1)
                ):
                    if content := held.get((name, a1(*place))):
                        found[name, f"look of {a1(*place)}"] = (*look, "" if content[0] in "={" else number)
    return found


def contents(document: Any) -> Cells:
    """Gives the formulas, typed values, looks and notes."""
    found = cells(document, lambda area: area.getFormulaArray())
    found |= {place: plain(it) for place, it in found.items() if it.startswith(("=", "{="))}
    found |= looks(document, found)
    for sheet in document.Sheets:
        found[sheet.Name, "place"] = sheet.RangeAddress.Sheet
        found |= {
            (sheet.Name, f"note in {a1(it.Position.Row, it.Position.Column)}"): it.String for it in sheet.Annotations
        }
    return found


def stored_results(path: Path) -> Cells:
    done = subprocess.run([XLDIFF, "calc", path, "--format=json"], capture_output=True, check=False)
    return {(cell["sheet"], cell["cell"]): cell.get("stored") for cell in json.loads(done.stdout)["cells"]}


def wrong_results(stored: Cells, document: Any) -> list[str]:
    def agree(ours: Any, theirs: Any) -> bool:
        if isinstance(ours, str):
            # LibreOffice gives no value for an error.
            return ours == theirs or (ours.startswith("#") and theirs is None)
        return isinstance(theirs, float) and math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=1e-7)

    document.calculateAll()
    theirs = cells(document, lambda area: area.getDataArray())
    pairs = ((place, ours, theirs.get(place, "")) for place, ours in stored.items() if ours is not None)
    return [f"{place} is {ours!r}, and not {other!r}" for place, ours, other in pairs if not agree(ours, other)]


def size(sheet: Any) -> int:
    area = used_area(sheet)
    return int(area.Rows.Count * area.Columns.Count)


def is_free(sheet: Any) -> bool:
    """LibreOffice declines some steps on the other sheets without a word."""
    return size(sheet) >= 20 and not sheet.isProtected() and not sheet.DataPilotTables.Count


class Trials:
    def __init__(self, office: Office, folder: Path, steps_each: int) -> None:
        self.office, self.folder, self.steps_each = office, folder, steps_each
        self.counts: Counter[str] = Counter()
        self.taken: Counter[str] = Counter()

    def run(self, path: Path, dice: random.Random, kinds: Iterator[Callable[[Turn], list[Step]]]) -> None:
        with self.office.opened(path) as document:
            if sum(map(size, document.Sheets)) > MOST_CELLS:
                self.counts["too large"] += 1
                return
            calculates_alike = not wrong_results(stored_results(path), document)
            steps: list[Step] = []
            for kind in itertools.islice(kinds, self.steps_each):
                if sheets := list(filter(is_free, document.Sheets)):
                    try:
                        steps += kind(Turn(dice, self.office, document, dice.choice(sheets)))
                    except DECLINED:
                        self.counts["declined by LibreOffice"] += 1
                        return
            outcome, faults = self.judge(path, steps, document, calculates_alike) if steps else ("no step", [])
        self.counts[outcome] += 1
        if faults:
            print(f"{outcome}: {path}: {json.dumps(steps)}", *faults[:2], sep="\n    ", flush=True)

    def judge(self, path: Path, steps: list[Step], document: Any, calculates_alike: bool) -> tuple[str, list[str]]:
        listed, output = self.folder / "steps.json", self.folder / f"edited{path.suffix}"
        listed.write_text(json.dumps(steps))
        output.unlink(missing_ok=True)
        command: list[str | Path] = [XLDIFF, "edit", path, "--steps", listed, "-o", output]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            return "refused" if done.returncode == 2 else "DIFFERENT", [done.stderr.strip()]
        with self.office.opened(output) as edited:
            ours, theirs = contents(edited), contents(document)
        places = sorted(place for place in ours.keys() | theirs.keys() if ours.get(place) != theirs.get(place))
        faults = [f"{place} holds {ours.get(place)!r}, and not {theirs.get(place)!r}" for place in places]
        if calculates_alike and not faults:
            stored = stored_results(output)
            faults = wrong_results(stored, document)
            self.counts.update("results left out" if it is None else "results compared" for it in stored.values())
        self.taken.update(str(step["do"]) for step in steps)
        return "DIFFERENT" if faults else "equal", faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workbooks", nargs="+", type=Path)
    parser.add_argument("--seed", default="1")
    parser.add_argument("--trials", type=int, default=1, help="for each workbook")
    parser.add_argument("--steps", type=int, default=6, help="kinds of step in each trial")
    args = parser.parse_args()
    with running() as office, tempfile.TemporaryDirectory() as folder:
        trials = Trials(office, Path(folder), args.steps)
        for path in args.workbooks:
            dice = random.Random(f"{args.seed} {path.name}")
            kinds = itertools.cycle(dice.sample(KINDS, len(KINDS)))
            for _ in range(args.trials):
                trials.run(path, dice, kinds)
    print(f"steps taken: {dict(sorted(trials.taken.items()))}\n{dict(trials.counts)}")
    return int(trials.counts["DIFFERENT"] > 0 or trials.counts["refused"] * 3 >= trials.counts["equal"])


if __name__ == "__main__":
    sys.exit(main())
