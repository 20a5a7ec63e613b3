"""What the commands give. The attributes have the main fields, and `json` has them all."""

from __future__ import annotations

import html
import json
from functools import cached_property
from typing import Any

from . import records
from ._calling import FilePath
from ._native import Reply
from .records import Record, record


class Result:
    """It prints as the command line's report."""

    def __init__(self, reply: Reply) -> None:
        self._reply = reply
        self._headline: dict[str, Any] = json.loads(reply.headline)
        self.exit_status: int = reply.exit_status
        self.warnings: list[str] = reply.warnings

    @cached_property
    def json(self) -> dict[str, Any]:
        return dict(json.loads(self._reply.report("json")))

    def report(self, format: str = "text") -> str:
        """Gives the report in a format that --format takes, but for xlsx."""
        return self._reply.report(format).decode()

    def save_report(self, path: FilePath, format: str = "text") -> None:
        """Writes the report, but never in the place of a workbook."""
        self._reply.save_report(path, format)

    def __repr__(self) -> str:
        return self.report().rstrip("\n")

    def _repr_html_(self) -> str:
        # The frame keeps the report's script, and the workbook's text, away from the notebook.
        if "html" not in self._reply.formats:
            return f"<pre>{html.escape(self.report())}</pre>"
        page = html.escape(self.report("html"))
        return f'<iframe sandbox="allow-scripts" style="width:100%;height:40em;border:0" srcdoc="{page}"></iframe>'

    def _records(self, kind: type[Record], key: str) -> list[Record]:
        return [record(kind, fields) for fields in self.json.get(key, ())]


class Comparison(Result):
    @cached_property
    def summary(self) -> records.Summary:
        return record(records.Summary, self.json["summary"])

    @cached_property
    def changes(self) -> list[records.Change]:
        """Every entry, with the cells that came or went with a row, a column or a sheet."""
        return self._records(records.Change, "diff_json")

    @cached_property
    def edits(self) -> list[records.Change]:
        """What a person did. `pandas.DataFrame(comparison.edits)` makes a table of it."""
        return [change for change in self.changes if change.part_of is None]

    @cached_property
    def outputs(self) -> list[records.Bridge]:
        """The key outputs that moved, each with the edits that moved it."""
        return [record(records.Bridge, fields) for fields in self.json.get("results", {}).get("outputs", ())]

    @cached_property
    def findings(self) -> list[records.Finding]:
        """The findings that the edits brought in."""
        return self._records(records.Finding, "findings")


class Edited(Comparison):
    @property
    def workbook(self) -> bytes | None:
        """The edited workbook, unless it was a dry run."""
        return self._reply.workbook

    @property
    def refusals(self) -> list[str]:
        """Why a dry run's edit would be refused."""
        return list(self._headline["refusals"])


class Merged(Result):
    """Where a conflict is left, the workbook has ours."""

    @property
    def workbook(self) -> bytes:
        return self._reply.workbook or b""

    @cached_property
    def applied(self) -> list[records.Change]:
        return self._records(records.Change, "applied")

    @cached_property
    def conflicts(self) -> list[records.Conflict]:
        return self._records(records.Conflict, "conflicts")


class Compacted(Result):
    @property
    def workbook(self) -> bytes | None:
        """The smaller workbook, unless it would have saved too little."""
        return self._reply.workbook


class Checked(Result):
    @property
    def passed(self) -> bool:
        return bool(self._headline["passed"])

    @cached_property
    def findings(self) -> list[records.Finding]:
        return self._records(records.Finding, "findings")


class Calculation(Result):
    @cached_property
    def cells(self) -> list[records.CellResult]:
        return self._records(records.CellResult, "cells")


class Excerpt(Result):
    @cached_property
    def cells(self) -> list[records.Stretch]:
        return self._records(records.Stretch, "cells")

    @property
    def next_page(self) -> int | None:
        return self._headline.get("next_page")


class Trace(Result):
    @cached_property
    def nodes(self) -> list[records.Node]:
        return self._records(records.Node, "nodes")

    @cached_property
    def edges(self) -> list[tuple[records.Node, records.Node]]:
        """Each has the node that is read, and then the node that reads it."""
        return [(self.nodes[read], self.nodes[reader]) for read, reader in self.json["edges"]]

    @cached_property
    def reached(self) -> list[records.Node]:
        """The nodes but for the one that was asked about."""
        return [node for node in self.nodes if node.id != self.json["start"]]

    @property
    def complete(self) -> bool:
        """It is false if the depth or a limit cut the graph short, or a formula may read cells that no edge shows."""
        return bool(self.json["complete"]) and not self.json["unresolved"]


class Description(Result):
    @cached_property
    def sheets(self) -> list[records.SheetOutline]:
        return self._records(records.SheetOutline, "sheets")

    @cached_property
    def main_inputs(self) -> list[records.Item]:
        return self._records(records.Item, "main_inputs")

    @cached_property
    def main_outputs(self) -> list[records.Item]:
        return self._records(records.Item, "main_outputs")

    @cached_property
    def chunks(self) -> list[records.Chunk]:
        return self._records(records.Chunk, "chunks")


class Sensitivity(Result):
    @cached_property
    def outputs(self) -> list[records.OutputSensitivity]:
        return self._records(records.OutputSensitivity, "outputs")


class Audit(Result):
    @cached_property
    def dependencies(self) -> list[records.Dependency]:
        return self._records(records.Dependency, "dependencies")

    @cached_property
    def savings(self) -> list[records.Saving]:
        return self._records(records.Saving, "savings")


class Log(Result):
    @cached_property
    def versions(self) -> list[records.Version]:
        return self._records(records.Version, "versions")


class Blame(Result):
    @cached_property
    def changes(self) -> list[records.CellChange]:
        return self._records(records.CellChange, "changes")


class Status(Result):
    @cached_property
    def workbooks(self) -> list[records.Standing]:
        return self._records(records.Standing, "workbooks")


class Decided(Result):
    @property
    def version(self) -> str:
        """The SHA-256 of the version that was decided, or that a dry run shows."""
        return str(self._headline["version"])

    @property
    def state(self) -> str:
        return str(self._headline["state"])

    @property
    def objection(self) -> str | None:
        """Why a dry run's verdict would be refused."""
        return self._headline["objection"] or None

    @cached_property
    def edits(self) -> list[records.Change] | None:
        """What changed since the last approved version. Only a dry run knows, and not of a first version."""
        if "changes" not in self.json:
            return None
        return [record(records.Change, it) for it in self.json["changes"]["diff_json"] if "part_of" not in it]


class Evidence(Result):
    @property
    def verified(self) -> bool | None:
        """Whether the pack that was given as `verify` is true to the repo."""
        return self._headline.get("verified")

    @cached_property
    def versions(self) -> list[records.RecordedVersion]:
        """The period's versions, the unapproved first."""
        return self._records(records.RecordedVersion, "versions")
