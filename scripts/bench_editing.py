"""The benchmarks of `edit` and `mcp`."""

import json
import subprocess
import sys
import time
from pathlib import Path

from bench_timing import WORK, XLDIFF, Bench, best, once, recalculating_office

OPENPYXL = """import openpyxl, sys
book = openpyxl.load_workbook(sys.argv[1])
book["Stage0"]["B5"] = 0.1
book.save(sys.argv[2])"""
QUESTIONS: list[tuple[str, dict[str, object]]] = [
    ("read", {"cells": ["Stage4!A100:Y110"]}),
    ("read", {"cells": ["Line 70 of stage 2"]}),
    ("calc", {"set": ["Stage0!B5=0.1"], "cells": ["Stage7!Y5"]}),
    ("trace", {"cell": "Stage7!Y5", "depth": 2}),
]


def editing(bench: Bench) -> None:
    book, output = bench.book("model"), WORK / "set.xlsx"

    def edit() -> float:
        output.unlink(missing_ok=True)
        return once(XLDIFF, "edit", book, "--set", "Stage0!B5=0.1", "-o", output).seconds

    ours = min(edit() for _ in range(5))
    print(f"{'edit model --set':44} {ours:8.3f} s")
    saving = best("openpyxl sets it and saves", sys.executable, "-c", OPENPYXL, book, output, runs=1)
    calculating = best("LibreOffice calculates it and saves", *recalculating_office([output], "xlsx"), runs=2)
    bench.hold("edit / openpyxl and LibreOffice", ours / (saving.seconds + calculating.seconds), 0.05)


def questions(bench: Bench) -> None:
    """Each is asked for the first time, a second after `describe` has opened the workbook. The time is that of the clock."""
    rounds = [conversation(bench.book("model")) for _ in range(3)]
    for (tool, arguments), *times in zip(QUESTIONS, *rounds, strict=True):
        bench.hold(f"ms for {tool} {json.dumps(arguments)}"[:52], min(times), 20)


def conversation(book: Path) -> list[float]:
    command = [str(XLDIFF), "mcp", "--root", str(book.parent)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:

        def send(**message: object) -> None:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        def ask(method: str, **params: object) -> float:
            assert server.stdout
            start = time.perf_counter()
            send(id=1, method=method, params=params)
            answer = json.loads(server.stdout.readline())
            if "error" in answer or answer["result"].get("isError"):
                sys.exit(f"{params} failed: {answer}")
            return 1000 * (time.perf_counter() - start)

        ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "bench", "version": "1"})
        send(method="notifications/initialized")
        ask("tools/call", name="describe", arguments={"file": book.name})
        time.sleep(1)
        return [ask("tools/call", name=tool, arguments={"file": book.name, **rest}) for tool, rest in QUESTIONS]
