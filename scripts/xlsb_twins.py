"""Compares each .xlsb of the corpus with the same workbook saved as XML: xlsb_twins.py [CORPUS]

twin-differences.tsv lists where the two files really differ: the .xlsb, a pattern for the category and
the name or sheet of the entries, and the reason. Any other entry fails, and so does a line that matches none.
"""

import json
import re
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from corpus import CORPUS, ROOT, XLDIFF, binary_workbooks, twins

LISTING = ROOT / "scripts/twin-differences.tsv"


def differences(twin: Path, binary: Path) -> set[str]:
    done = subprocess.run([XLDIFF, "compare", twin, binary, "--format", "json"], capture_output=True, check=False)
    if done.returncode not in (0, 1):
        sys.exit(f"{binary}: {done.stderr.decode()}")
    entries = json.loads(done.stdout)["diff_json"]
    return {f"{entry['category']} {entry.get('name', entry.get('sheet'))}" for entry in entries}


def main() -> int:
    pairs = [(twin, binary) for binary in binary_workbooks() for twin in twins(binary)]
    with ThreadPoolExecutor(2) as pool:
        compared = list(pool.map(differences, *zip(*pairs)))
    found: defaultdict[str, set[str]] = defaultdict(set)
    for (_, binary), entries in zip(pairs, compared):
        found[binary.relative_to(CORPUS).as_posix()] |= entries
    listed = [line.split("\t") for line in LISTING.read_text(encoding="utf-8").splitlines()]
    failures = [
        f"{binary}: listed, but no longer differs in {pattern}"
        for binary, pattern, _ in listed
        if not any(re.fullmatch(pattern, entry) for entry in found[binary])
    ]
    failures += [
        f"{binary}: differs in {entry}"
        for binary, entries in found.items()
        for entry in sorted(entries)
        if not any(name == binary and re.fullmatch(pattern, entry) for name, pattern, _ in listed)
    ]
    identical = sum(not entries for entries in compared)
    print(*failures, f"{len(pairs)} twins: {identical} identical, {len(failures)} failures", sep="\n")
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
