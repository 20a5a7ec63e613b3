"""The benchmarks on public workbooks, which are not part of the project: real ones, and planted edits and merges."""

import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import openpyxl
from bench_timing import WORK, XLDIFF, Bench, attempt, best, recalculating_office
from openpyxl.utils.cell import coordinate_to_tuple

TOOLS = Path(sys.executable).parent
DAFF = Path(__file__).with_name("bench_daff.py")
ENGINES = {
    "IronCalc": "import ironcalc, sys\nironcalc.load_from_xlsx(sys.argv[1]).evaluate()",
    "formualizer": "import formualizer, sys\nformualizer.load_workbook(sys.argv[1]).evaluate_all()",
}
Places = set[tuple[str, str]]


def field(bench: Bench) -> None:
    """Each engine loads and calculates each workbook. One that fails or gives up is compared on the others."""
    books = sorted(bench.corpus.glob("field/workbooks/*.xls[xm]"))
    ours = {book: attempt(XLDIFF, "calc", book, "--no-settings")[1].seconds for book in books}
    print(f"{f'calc {len(books)} workbooks':44} {sum(ours.values()):8.3f} s")
    for name, script in ENGINES.items():
        runs = {book: attempt(sys.executable, "-c", script, book) for book in books}
        finished = {book: run.seconds for book, (done, run) in runs.items() if done.returncode == 0}
        print(f"{f'{name} on the {len(finished)} that it finishes':44} {sum(finished.values()):8.3f} s")
        bench.hold(f"calc / {name}", sum(ours[book] for book in finished) / sum(finished.values()), 1)
    office = best("LibreOffice, started once for all", *recalculating_office(books, "csv"), runs=1)
    bench.hold("calc / LibreOffice", sum(ours.values()) / office.seconds, 0.1)


def of_xldiff(output: str) -> Places:
    edits = (it for it in json.loads(output)["diff_json"] if "part_of" not in it)
    return {(it["sheet"], it["cell"]) for it in edits if it["category"] in ("formula", "value_hardcoded")}


def of_sheetdelta(output: str) -> Places:
    """It also lists the formulas whose results moved. That is true, so it does not count against it."""
    changes = ((sheet["name"], it) for sheet in json.loads(output)["sheets"] for it in sheet["changes"])
    return {(sheet, it["a1"]) for sheet, it in changes if it["kind"] in ("formula", "value", "added", "removed")}


def of_xlgit(output: str) -> Places:
    return set(re.findall(r"^(?:changed|added|removed) +(.+?)!([A-Z]+\d+)  ", output, re.MULTILINE))


def of_sheets_diff(output: str) -> Places:
    changes = ((sheet["new_sheet"], it) for sheet in json.loads(output)["sheets"] for it in sheet["cell_diffs"])
    return {(sheet["name"], it["address"]["a1"]) for sheet, it in changes if sheet}


DIFFERS: dict[str, tuple[list[object], Callable[[str], Places]]] = {
    "xldiff": ([XLDIFF, "compare", "--format=json"], of_xldiff),
    "xlgit": ([TOOLS / "xlgit", "diff"], of_xlgit),
    "sheetdelta": ([TOOLS / "sheetdelta", "diff", "--json"], of_sheetdelta),
    "sheets-diff": ([WORK / "tools/bin/sheets-diff", "--format=json"], of_sheets_diff),
    "daff": ([sys.executable, DAFF], lambda output: {(sheet, cell) for sheet, cell in json.loads(output)}),
}


def verdict_on_edits(listed: Places, planted: list[dict[str, Any]]) -> str:
    def is_in_added_line(place: tuple[str, str]) -> bool:
        line = dict(zip(("row", "column"), coordinate_to_tuple(place[1]), strict=True))
        added = (it for it in planted if it["action"] == "added" and it["sheet"] == place[0])
        return any(0 <= line[it["category"]] - it["at"] < it["count"] for it in added)

    edited = {(it["sheet"], it["cell"]) for it in planted if it["category"] == "cell"}
    if not edited <= listed:
        return "missed one"
    return "exact" if all(map(is_in_added_line, listed - edited)) else "listed more"


def planted_edits(bench: Bench) -> None:
    """An answer is exact if it lists each edited cell, and no other cell outside an added row or column."""
    records = sorted(bench.corpus.glob("pairs/*/*.json"))[:: bench.every]
    for name, (command, read) in DIFFERS.items():
        verdicts: Counter[str] = Counter()
        seconds = 0.0
        for record in records:
            done, run = attempt(*command, record.with_name("old.xlsx"), record.with_suffix(".xlsx"))
            seconds += run.seconds
            has_answer = done.returncode in (0, 1) and done.stdout
            verdicts[
                verdict_on_edits(read(done.stdout.decode()), json.loads(record.read_text())) if has_answer else "failed"
            ] += 1
        print(f"{f'{name} on {len(records)} pairs':44} {seconds:8.3f} s  {dict(verdicts.most_common())}", flush=True)


def contents(path: Path) -> dict[tuple[str, str], object]:
    def plain(value: Any) -> object:
        value = getattr(value, "text", value)
        return "#REF!" if isinstance(value, str) and "#REF!" in value.upper() else value

    cells = ((sheet.title, cell) for sheet in openpyxl.load_workbook(path).worksheets for row in sheet for cell in row)
    return {(sheet, cell.coordinate): plain(cell.value) for sheet, cell in cells if cell.value is not None}


def planted_merges(bench: Bench) -> None:
    """A merge is right if its cells are those of the workbook with both sides' edits, or if it stops at a planted clash."""
    records, output = sorted(bench.corpus.glob("triples/*/*.json"))[:: bench.every], WORK / "merged.xlsx"
    for name in ("xldiff", "xlgit"):
        verdicts: Counter[str] = Counter()
        seconds = 0.0
        for record in records:
            base, (ours, theirs, both) = (
                record.with_name("base.xlsx"),
                (record.with_suffix(f".{it}.xlsx") for it in ("ours", "theirs", "both")),
            )
            shutil.copyfile(ours, output)
            commands: dict[str, list[object]] = {
                "xldiff": [XLDIFF, "merge", base, ours, theirs, "-o", output],
                "xlgit": [TOOLS / "xlgit", "merge", base, output, theirs, output.name],
            }
            done, run = attempt(*commands[name])
            seconds += run.seconds
            verdicts[verdict_on_merge(done, json.loads(record.read_text())["clash"], output, both)] += 1
        print(f"{f'{name} on {len(records)} merges':44} {seconds:8.3f} s  {dict(verdicts.most_common())}", flush=True)


def verdict_on_merge(done: subprocess.CompletedProcess[bytes], has_clash: bool, output: Path, both: Path) -> str:
    if done.returncode:
        return "right" if has_clash and done.returncode == 1 else "stopped needlessly"
    return "right" if not has_clash and contents(output) == contents(both) else "clean but different"
