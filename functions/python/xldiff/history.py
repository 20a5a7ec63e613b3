"""One function for each command on a repo: a workbook's history, and its sign-off."""

from __future__ import annotations

import datetime
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from . import results
from ._calling import Common, FilePath, Request, Texts, Workbook, given

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _request(command: str, repo: FilePath | None, common: Common, **inputs: Workbook | None) -> Request:
    return Request(command, given(**inputs), repo=None if repo is None else os.fspath(repo), **common)


def log(
    workbook: FilePath,
    *,
    repo: FilePath | None = None,
    rev: str = "HEAD",
    limit: int | None = None,
    edits: bool = False,
    since: str | datetime.date | None = None,
    until: str | datetime.date | None = None,
    **common: Unpack[Common],
) -> results.Log:
    """Lists a workbook's versions in a repo, with a summary of what each changed."""
    request = _request("log", repo, common)
    request.history = (workbook, rev)
    return results.Log(request.give(limit=limit, edits=edits, since=since, until=until).run())


def blame(
    workbook: FilePath,
    cell: str,
    *,
    repo: FilePath | None = None,
    rev: str = "HEAD",
    since: str | datetime.date | None = None,
    until: str | datetime.date | None = None,
    **common: Unpack[Common],
) -> results.Blame:
    """Says when, in which commit and by whom a cell was changed."""
    request = _request("blame", repo, common)
    request.history = (workbook, rev)
    return results.Blame(request.give(cell=cell, since=since, until=until).run())


def status(
    workbooks: Texts = (), *, repo: FilePath | None = None, versions: bool = False, **common: Unpack[Common]
) -> results.Status:
    """Lists the Snapshot Repo's workbooks, with what waits for whom, the riskiest first."""
    return results.Status(_request("status", repo, common).give(workbooks=workbooks, versions=versions).run())


def approve(
    workbook: str,
    version: str | None = None,
    *,
    repo: FilePath | None = None,
    reject: bool = False,
    comment_only: bool = False,
    comment: str | None = None,
    notes: Mapping[str, str] | None = None,
    sign_off: Workbook | None = None,
    dry_run: bool = False,
    xlsx: bool = False,
    **common: Unpack[Common],
) -> results.Decided:
    """Approves or rejects the version that has this SHA-256. A dry run needs none, and shows the newest."""
    request = _request("approve", repo, common, **{"sign-off": sign_off})
    request.give(workbook=workbook, version=version, reject=reject, comment_only=comment_only, comment=comment)
    remarks = [f"{place}={text}" for place, text in (notes or {}).items()]
    return results.Decided(request.give(notes=remarks, dry_run=dry_run, xlsx=xlsx).run())


def evidence(
    workbooks: Texts = (),
    *,
    repo: FilePath | None = None,
    since: str | datetime.date | None = None,
    until: str | datetime.date | None = None,
    verify: Workbook | None = None,
    xlsx: bool = False,
    **common: Unpack[Common],
) -> results.Evidence:
    """Makes the auditor's pack for a period, which `save_report(path, "html")` writes. `verify` proves a pack."""
    request = _request("evidence", repo, common, verify=verify)
    return results.Evidence(request.give(workbooks=workbooks, since=since, until=until, xlsx=xlsx).run())


def configure(
    settings_file: Mapping[str, Any] | FilePath,
    workbooks: Texts = (),
    *,
    repo: FilePath | None = None,
    **common: Unpack[Common],
) -> results.Result:
    """Stores a settings file's owners, approvers, outputs and secrets with the Snapshot Repo's workbooks."""
    request = _request("configure", repo, common).give_document("settings_file", settings_file)
    return results.Result(request.give(workbooks=workbooks).run())
