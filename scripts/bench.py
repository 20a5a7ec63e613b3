"""Times xldiff beside its peers, and holds each ratio against its target. Run it through scripts/bench."""

import argparse
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from bench_builds import against
from bench_corpus import ENGINES, field, planted_edits, planted_merges
from bench_editing import editing, questions
from bench_git import history, repo
from bench_service import latency, neighbours, pushes, served
from bench_timing import ROOT, SMALL, WORK, XLDIFF, Bench, best, once, recalculating_office
from bench_tracking import tracking

PEER = WORK / "readers/release/readers"
OPENPYXL = (
    "import openpyxl, sys\nfor s in openpyxl.load_workbook(sys.argv[1], read_only=True): list(map(len, s.values))"
)
RANDOM_NUMBERS = """import openpyxl, random, sys
random.seed(sys.argv[1])
book = openpyxl.Workbook(write_only=True)
sheet = book.create_sheet()
for row in range(100_000):
    sheet.append([row, *(random.randrange(10**7) / 100 for _ in range(10))])
book.save(sys.argv[2])"""
CELLS = {"data": 2_000_020, "model": 500_200}
PLANTED = {"data": 120, "model": 7}


def peers(bench: Bench) -> None:
    for kind, cells in CELLS.items():
        old, new = bench.book(kind), bench.book(f"{kind}-edited")
        floor = best(f"inflate {kind}", PEER, "inflate", old)
        calamine = best(f"calamine {kind}", PEER, "calamine", old, runs=2)
        both = calamine.seconds + best(f"calamine {kind}-edited", PEER, "calamine", new, runs=2).seconds
        best(f"openpyxl {kind}", sys.executable, "-c", OPENPYXL, old, runs=1)
        flatten = bench.flatten(kind, old)
        compare = best(f"compare {kind}", XLDIFF, "compare", old, new)
        plain = best(f"compare {kind} --no-impact", XLDIFF, "compare", old, new, "--no-impact")
        said = subprocess.run([XLDIFF, "compare", old, new, "--format", "json"], capture_output=True, check=False)
        print(f"  {'flatten / inflating alone':52} {flatten.seconds / floor.seconds:9.2f}")
        bench.hold("flatten / calamine", flatten.seconds / calamine.seconds, 0.11)
        bench.hold("compare --no-impact / calamine on both", plain.seconds / both, 0.09)
        bench.hold("compare with impact / without", compare.seconds / plain.seconds, 3)
        bench.hold("peak MB of flatten", flatten.megabytes, round(30 + 50 * cells / 1e6))
        bench.hold("edits besides those planted", abs(json.loads(said.stdout)["summary"]["edits"] - PLANTED[kind]), 0)


def calc(bench: Bench) -> None:
    book = bench.book("model")
    ours = best("calc model", XLDIFF, "calc", book)
    what_if = best("calc model --set", XLDIFF, "calc", book, "--set", "Stage0!B5=0.1")
    reading = bench.flatten("model", book)
    peers = {name: best(name, sys.executable, "-c", script, book) for name, script in ENGINES.items()}
    peers["LibreOffice"] = best("LibreOffice", *recalculating_office([book], "csv"), runs=2)
    for name, peer in peers.items():
        bench.hold(f"calc / {name}", ours.seconds / peer.seconds, 1)
    bench.hold("peak bytes a cell", ours.megabytes * 1e6 / CELLS["model"], 200)
    bench.hold("one what-if / flatten", what_if.seconds / reading.seconds, 1.5)


def shapes(bench: Bench) -> None:
    """Real workbooks have these shapes, and a careless algorithm takes the square of their size."""
    for kind in ("pasted", "lookups"):
        old, new = bench.book(kind), bench.book(f"{kind}-edited")
        reading = bench.flatten(f"{kind}-edited", new).seconds
        both = reading + bench.flatten(kind, old).seconds
        bench.hold("compare / flattening both", best(f"compare {kind}", XLDIFF, "compare", old, new).seconds / both, 6)
        for command in ("check", "calc"):
            bench.hold(f"{command} / flatten", best(f"{command} {kind}", XLDIFF, command, new).seconds / reading, 12)


def writing(bench: Bench) -> None:
    base, edited, retitled = bench.book("data"), bench.book("data-edited"), bench.retitled()
    compare = best("compare data", XLDIFF, "compare", base, edited)
    output = WORK / "written.xlsx"
    for label, sides in (("120 edits", (retitled, edited)), ("one edit", (edited, retitled))):
        merge = best(f"merge {label} into data", XLDIFF, "merge", base, *sides, "-o", output, runs=3)
        bench.hold("merge / compare", merge.seconds / compare.seconds, 3)
        bench.hold("memory of merge / compare", merge.megabytes / compare.megabytes, 2)
    output.unlink()
    bloat = bench.book("bloat")
    bench.hold("peak MB", best("compact bloat", XLDIFF, "compact", bloat, "-o", output, runs=1).megabytes, 100)
    bench.hold("size after / before", output.stat().st_size / bloat.stat().st_size, 0.05)


def sparse(bench: Bench) -> None:
    for kind in ("bloat", "corner"):
        bench.hold("peak MB", bench.flatten(kind, bench.book(kind)).megabytes, 50)
        files = (path for path in (WORK / "snapshot").glob("**/*.*") if path.parent.name != "original")
        bench.hold("kB of snapshot besides the original", sum(path.stat().st_size for path in files) / 1e3, 16)


def changes(bench: Bench) -> None:
    """A million numbers that all changed, each in its own way, so that each is an edit."""
    books = [WORK / f"random-{seed}.xlsx" for seed in range(2)]
    for seed, book in enumerate(books):
        subprocess.run([sys.executable, "-c", RANDOM_NUMBERS, str(seed), book], check=True)
    for form in ("text", "json", "unified", "markdown", "html"):
        run = best(f"compare a million changes, {form}", XLDIFF, "compare", *books, "--format", form, runs=1)
        bench.hold("peak MB", run.megabytes, 250)


def scale(bench: Bench) -> None:
    small, large = bench.flatten("data", bench.book("data")), bench.flatten("data x10", bench.book("data", 10), runs=2)
    bench.hold("time for ten times the rows", large.seconds / small.seconds, 12)
    bench.hold("memory for ten times the rows", large.megabytes / small.megabytes, 10)
    books = [bench.book("data", 10), bench.book("data-edited", 10)]
    compare = best("compare data x10", XLDIFF, "compare", *books, runs=1)
    zipped = best("flatten data x10 to a zip", XLDIFF, "flatten", books[0], "-o", WORK / "snapshot.zip", runs=1)
    with served() as server:
        job = min(server.job("flatten", books[0]) for _ in range(2))
        bench.hold("a flatten job / the command line", job / large.seconds, 1.5)
        bench.hold("a flatten job / the command line, to a zip", job / zipped.seconds, 1.5)
        bench.hold("a compare job / the command line", server.job("compare", *books) / compare.seconds, 1.5)
        bench.hold("the same, for one format", server.job("compare", *books, formats="text") / compare.seconds, 1.5)
        bench.hold("seconds for an extract job, in a worker's memory", server.job("extract", books[0]), 900)


def analyses(bench: Bench) -> None:
    """The other commands have no target of their own. Each is shown against reading its workbook."""
    old, new = bench.book("model"), bench.book("model-edited")
    reading = bench.flatten("model", old)
    masked = WORK / "masked"
    commands: list[list[object]] = [[name, old] for name in ("check", "audit", "describe", "trace", "sensitivity")]
    for words in [*commands, ["reconcile", old, new], ["mask", old, "-o", masked]]:
        shutil.rmtree(masked, ignore_errors=True)
        run = best(f"{words[0]} model", XLDIFF, *words, runs=1)
        print(f"  {'/ flatten':52} {run.seconds / reading.seconds:9.2f}")


def folder(bench: Bench) -> None:
    """A thousand workbooks in one run, against each in a run of its own on one core."""
    home, books = WORK / "thousand", [SMALL] * 7 + [bench.book("model", 0.02)] * 2 + [bench.book("data", 0.02)]
    shutil.rmtree(home, ignore_errors=True)
    home.mkdir()
    files = [shutil.copy(books[number % len(books)], home / f"{number}.xlsx") for number in range(1000)]
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, cores[:1])
    alone = sum(once(XLDIFF, "check", file).seconds for file in files)
    print(f"{'check 1,000 workbooks one by one, on 1 core':44} {alone:8.3f} s")
    in_turn = best("check their folder, on 1 core", XLDIFF, "check", home, runs=1)
    os.sched_setaffinity(0, cores)
    together = best(f"check their folder, on {len(cores)} cores", XLDIFF, "check", home, runs=3)
    bench.hold("folder / (sum of the files / cores)", together.seconds / (alone / len(cores)), 1.2)
    bench.hold("folder / (folder on 1 core / cores)", together.seconds / (in_turn.seconds / len(cores)), 1.2)


def xlsb(bench: Bench) -> None:
    book = WORK / "large.xlsb"
    subprocess.run([ROOT / "target/debug/examples/large_xlsb", "100000", book], check=True)
    native = bench.flatten("xlsb", book)
    words = ["flatten", book, "-o", WORK / "snapshot", "--xlsb-reader", "converter"]
    converted = best("flatten xlsb through LibreOffice", XLDIFF, *words, runs=1)
    bench.hold("native / converter", native.seconds / converted.seconds, 0.05)


def main() -> int:
    parts = [peers, calc, shapes, editing, questions, analyses, folder, writing, sparse, xlsb, changes]
    parts += [history, tracking, latency, neighbours, pushes, repo, scale]
    on_corpus = [field, planted_edits, planted_merges]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=[part.__name__ for part in parts + on_corpus])
    parser.add_argument("--corpus", type=Path, default=ROOT.parent / "shared", help="has field/, pairs/ and triples/")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth planted pair and merge")
    parser.add_argument("--against", type=Path, metavar="BINARY", help="only compare with another build of xldiff")
    args = parser.parse_args()
    bench = Bench(args.corpus, args.every)
    WORK.mkdir(parents=True, exist_ok=True)
    if args.against:
        against(bench, args.against)
    for part in [] if args.against else parts + on_corpus:
        if not args.only or part.__name__ in args.only:
            print(f"\n{part.__name__}")
            if part in on_corpus and not (args.corpus / "field").is_dir():
                print(f"SKIPPED: {args.corpus} has no public workbooks")
            else:
                part(bench)
    return int(bench.missed > 0)


if __name__ == "__main__":
    sys.exit(main())
