"""The benchmarks of a team without git: tracking a folder of copies, and the status of many workbooks."""

import itertools
import os
import re
import shutil
import string
import subprocess
import zipfile
from pathlib import Path

from bench_timing import SMALL, WORK, XLDIFF, Bench, best

HOME = WORK / "tracking"


def write_copies(folder: Path, workbooks: int, versions: int) -> None:
    """Each workbook is the sample model with numbers of its own, and each version changes one more of them."""
    folder.mkdir(parents=True)
    with zipfile.ZipFile(SMALL) as sample:
        parts = {name: sample.read(name).decode() for name in sample.namelist()}
    names = ("".join(letters) for letters in itertools.product(string.ascii_lowercase, repeat=3))
    for number, name in zip(range(workbooks), names, strict=False):
        for version in range(versions):
            with zipfile.ZipFile(folder / f"Plant{name} v{version + 1}.xlsx", "w", zipfile.ZIP_DEFLATED) as copy:
                for part, xml in parts.items():
                    copy.writestr(part, changed(xml, number, version))


def changed(xml: str, workbook: int, version: int) -> str:
    places = itertools.count()

    def amount(typed: re.Match[str]) -> str:
        return f'"><v>{float(typed[1]) * (1 + workbook / 1000) + (next(places) < version)}</v>'

    xml = re.sub(r'(?<!t="s)"><v>([\d.]+)</v>', amount, xml)
    xml = re.sub(r">[^<]*</dcterms:created>", f">{1026 + workbook}-01-01T00:00:00Z</dcterms:created>", xml)
    return re.sub(r">[^<]*</dcterms:modified>", f">2026-01-{version + 1:02}T12:00:00Z</dcterms:modified>", xml)


def tracking(bench: Bench) -> None:
    shutil.rmtree(HOME, ignore_errors=True)
    write_copies(HOME / "copies", 200, 10)
    (HOME / "snapshots").mkdir()
    cores = len(os.sched_getaffinity(0))
    each = f'ls "$1/copies" | xargs -P {cores} -I FILE "$0" flatten "$1/copies/FILE" -o "$1/snapshots/FILE"'
    flatten = best("flatten 2,000 files, one for each core", "sh", "-c", each, XLDIFF, HOME, runs=1)
    track: list[str | Path] = [XLDIFF, "track", HOME / "copies", "--data-dir", HOME / "data"]
    first, second = best("track them", *track, runs=1), best("track them again", *track)
    bench.hold("track / flatten", first.seconds / flatten.seconds, 5)
    bench.hold("second run / first", second.seconds / first.seconds, 0.02)
    said = subprocess.run(list(map(str, track)), capture_output=True, text=True, check=True).stdout
    bench.hold("workbooks besides the 200", abs(int(said.splitlines()[-1].split()[0]) - 200), 0)

    write_copies(HOME / "many", 1000, 2)
    subprocess.run([XLDIFF, "track", HOME / "many", "--data-dir", HOME / "more"], capture_output=True, check=True)
    status = best("status of 1,000 workbooks", XLDIFF, "status", "--data-dir", HOME / "more")
    bench.hold("seconds", status.seconds, 1)
