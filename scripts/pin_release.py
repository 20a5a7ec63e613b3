#!/usr/bin/env python3
"""Records what a released xldiff stores and prints: pin_release.py XLDIFF fixtures/release-X.Y.Z

The folder must hold `commands.txt`, and in `files/` a settings file for the folder `team`. Run this once for a release, and never again: the tests hold
every later build to what it wrote.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
import time
import urllib.request
import zipfile
from contextlib import closing
from pathlib import Path
from typing import Any

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
FOLDER = "default/model.xlsx"
NEEDS_CONVERTER = "../shared/workbook/tests/fixtures/plain.ods"
VERSIONS = [
    ("model-v1.xlsx", "Add the model", "2025-01-01T09:00:00Z"),
    ("model-v2.xlsx", "Raise the tax rate", "2025-02-01T09:00:00Z"),
]
LOOKUPS = {
    "workbooks": "workbooks",
    "versions": f"versions?workbook={FOLDER}",
    "download": f"download?path={FOLDER}/latest",
}


class Release:
    def __init__(self, program: Path, work: Path) -> None:
        self.program, self.work = program, work
        self.env = {"PATH": os.environ["PATH"], "HOME": str(work)}
        self.env |= {"GIT_AUTHOR_NAME": "Finance", "GIT_AUTHOR_EMAIL": "finance@example.com"}

    def run(self, *args: str) -> subprocess.CompletedProcess[str]:
        env = self.env | {"SOURCE_DATE_EPOCH": "1740000000"}
        done = subprocess.run(
            [self.program, *args], cwd=self.work, env=env, capture_output=True, text=True, check=False
        )
        if done.returncode == 2:
            sys.exit(done.stderr)
        return done


class Api:
    def __init__(self, url: str) -> None:
        self.url = url
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def call(self, route: str, fields: dict[str, Any] | None = None) -> Any:
        body = None if fields is None else json.dumps(fields).encode()
        with self.opener.open(f"{self.url}/api/v1/{route}", body) as response:
            return json.load(response)

    def upload(self, name: str) -> str:
        content = (FIXTURES / name).read_bytes()
        upload = self.call("uploads", {"filename": Path(name).name, "size_bytes": len(content)})
        self.opener.open(urllib.request.Request(upload["upload_url"], content, method="PUT")).close()
        return str(upload["upload_id"])

    def wait(self, job: str, *statuses: str) -> None:
        while self.call(f"jobs/{job}")["status"] not in statuses:
            time.sleep(0.1)


def pin_snapshots(release: Release, out: Path) -> None:
    release.run("flatten", "model-v1.xlsx", "-o", str(out / "model-v1.zip"))
    release.run("flatten", "model-v2.xlsx", "-o", str(out / "model-v2.tar.gz"))
    for name, subject, date in VERSIONS:
        origin = ["--origin-path=model.xlsx", "--origin-author=Finance <finance@example.com>"]
        release.run("extract", name, "--repo=snapshots.git", *origin, "-m", subject, f"--origin-committed-at={date}")
    bundle = ["git", "-C", str(release.work / "snapshots.git"), "bundle", "create", "--quiet"]
    subprocess.run([*bundle, out / "snapshots.bundle", "--all"], check=True)


def edited_copy(path: Path, edits: dict[str, str]) -> None:
    """Writes the first model with some of its XML replaced."""
    with zipfile.ZipFile(FIXTURES / "model-v1.xlsx") as model, zipfile.ZipFile(path, "w") as copy:
        for part in model.infolist():
            xml = model.read(part).decode()
            for old, new in edits.items():
                xml = xml.replace(old, new)
            copy.writestr(part, xml)


def pin_files(release: Release, files: Path) -> None:
    """Makes what users keep beside their workbooks: a registry of rules, a compact plan and a mask's map."""
    edited_copy(files / "theirs.xlsx", {"<v>0.25</v>": "<v>0.3</v>", "<v>0.012</v>": "<v>0.02</v>"})
    empty_rows = "".join(f'<row r="{row}"><c r="A{row}" s="2"/></row>' for row in range(2000, 4000))
    edited_copy(files / "bloated.xlsx", {"</sheetData>": empty_rows + "</sheetData>"})
    (files / "plan.json").write_text(release.run("audit", "--plan", str(files / "bloated.xlsx")).stdout)
    release.run("mask", "model-v1.xlsx", "-o", "first-mask")
    shutil.copy(release.work / "first-mask/local_only/map.json", files)

    def rules(*args: str) -> None:
        release.run("rules", f"--registry={files / 'rules'}", *args)

    rules("scaffold", "model-v2.xlsx")
    for rule in (files / "rules").iterdir():
        if rule.stem not in ("model-key", "model-total", "model-apr-2026", "summary-key"):
            rule.unlink()
    rules("import", "contract.yaml")
    rules("verify", "model-v2.xlsx")
    rules("review", "model-total", "--approve", "--by=Controlling")
    rules("review", "summary-key", "--question", "-m", "Is a line ever repeated?", "--by=Controlling")
    rules("publish", "model-total", "--owner=Finance")
    shutil.copytree(files, release.work, dirs_exist_ok=True)
    for name in ("model-v1.xlsx", "model-v2.xlsx"):
        shutil.copy(FIXTURES / name, release.work / "team")


def pin_output(release: Release, out: Path) -> None:
    (out / "json").mkdir()
    for line in (out / "commands.txt").read_text().splitlines():
        name, command = line.split(": ")
        done = release.run(*command.split(), "--format=json")
        pinned = {"exit_status": done.returncode, "printed": json.loads(done.stdout)}
        (out / "json" / f"{name}.json").write_text(json.dumps(pinned, indent=1, ensure_ascii=False) + "\n")


def submit_every_kind(api: Api) -> dict[str, str]:
    old, new = api.upload("model-v1.xlsx"), api.upload("model-v2.xlsx")
    contract = (FIXTURES / "contract.yaml").read_text()
    settings = "{outputs: [{cell: 'Summary!D6', tolerance: 2%}]}"
    requests: dict[str, dict[str, Any]] = {
        "flatten": {"upload_id": new, "format": "tar.gz", "include_evaluated": True},
        "compare": {"upload_id_a": old, "upload_id_b": new, "output": "json", "ignore_categories": ["column"]}
        | {"settings": settings},
        "calc": {"upload_id": new, "set": ["Tax rate=30%"], "cells": ["Summary!D6"]},
        "sensitivity": {"upload_id": new, "outputs": ["Summary!D4"]},
        "reconcile": {"upload_id_a": old, "upload_id_b": new, "outputs": ["Summary!D4"]},
        "merge": {"upload_id_base": old, "upload_id_ours": old, "upload_id_theirs": new},
        "compact": {"upload_id": new, "force": True},
        "mask": {"upload_id": new, "keep_labels": True},
        "grid": {"upload_id": new},
        "trace": {"upload_id": new, "cell": "Model!D41", "direction": "precedents", "depth": 1},
        "check": {"upload_id": new, "upload_id_baseline": old, "contract": contract},
        "audit": {"snapshot_path": f"{FOLDER}/latest", "reveal_paths": True},
        "describe": {"upload_id": new},
        "log": {"path": FOLDER, "limit": 1},
        "blame": {"path": FOLDER, "cell": "Model!A31"},
        "extract": {"upload_id": new, "origin_path": "other.xlsx"},
    }
    return {kind: api.call(kind, fields)["job_id"] for kind, fields in requests.items()}


def without_owner(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    return entry


def pin_jobs(release: Release, out: Path) -> None:
    """Runs a job of each kind. Then makes git and the converter hang, so that the next of each kind stay in the queue."""
    work = release.work
    (work / "bin").mkdir()
    (work / "bin/git").write_text(
        f'#!/bin/sh\nwhile [ -e {work}/hang ]; do sleep 1; done\n{shutil.which("git")} "$@"\n'
    )
    (work / "bin/git").chmod(0o755)
    settings = {
        "CONVERTER_PATH": f"{work}/bin/git",
        "PATH": f"{work}/bin:{os.environ['PATH']}",
        "SNAPSHOT_REPO_URL": str(work / "snapshots.git"),
        "WORKER_CONCURRENCY": "1",
        "LOOKUP_WAIT_SECONDS": "1",
    }
    command = [str(release.program), "serve", "--listen=127.0.0.1:0", "--data-dir=data"]
    with subprocess.Popen(command, cwd=work, env=release.env | settings, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            api = Api(server.stdout.readline().split()[-1])
            finished = submit_every_kind(api)
            failed = api.call("trace", {"upload_id": api.upload("model-v1.xlsx"), "cell": "Nowhere!A1"})["job_id"]
            for job in [*finished.values(), failed]:
                api.wait(job, "success", "failed")
            (work / "hang").touch()
            running = [api.call("log", {"path": FOLDER})["job_id"]]
            api.wait(running[0], "running")
            running.append(api.call("snapshots/workbooks")["job_id"])
            running.append(api.call("flatten", {"upload_id": api.upload(NEEDS_CONVERTER)})["job_id"])
            api.wait(running[-1], "running")
            queued = submit_every_kind(api)
            queued |= {kind: api.call(f"snapshots/{route}")["job_id"] for kind, route in LOOKUPS.items()}
        finally:
            server.kill()
            (work / "hang").unlink(missing_ok=True)
    jobs = {"finished": finished, "failed": failed, "running": running, "queued": queued}
    (out / "jobs.json").write_text(json.dumps(jobs, indent=1) + "\n")
    with closing(sqlite3.connect(work / "data/jobs.sqlite")) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    with tarfile.open(out / "data.tar.gz", "w:gz") as archive:
        for name in ("data/jobs.sqlite", "data/blobs/jobs"):
            archive.add(work / name, name, filter=without_owner)


def main() -> None:
    program, out = (Path(argument).resolve() for argument in sys.argv[1:])
    with tempfile.TemporaryDirectory() as work:
        for name in ("model-v1.xlsx", "model-v2.xlsx", "contract.yaml"):
            shutil.copy(FIXTURES / name, work)
        release = Release(program, Path(work))
        pin_snapshots(release, out)
        pin_files(release, out / "files")
        pin_output(release, out)
        pin_jobs(release, out)


if __name__ == "__main__":
    main()
