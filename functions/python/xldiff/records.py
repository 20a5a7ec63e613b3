"""The parts of results. Each attribute is the field of that name in the command's JSON."""

from __future__ import annotations

import dataclasses
import functools
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar, Union, cast

Scalar = Union[float, str, bool, None]
Record = TypeVar("Record")


@dataclass(frozen=True)
class Change:
    """One entry of a comparison. One that is `part_of` something came with a row, a column, a sheet or a save."""

    category: str
    action: str
    sheet: str | None
    cell: str | None
    range: str | None
    row_label: str | None
    column_label: str | None
    old: str | None
    new: str | None
    old_type: str | None
    new_type: str | None
    old_cell: str | None
    old_range: str | None
    name: str | None
    old_name: str | None
    new_name: str | None
    flags: list[str]
    part_of: str | None
    group: int | None
    note: str | None
    details: str | dict[str, Any] | None
    diff: str | None
    data: dict[str, Any] | None
    impact: dict[str, Any] | None


@dataclass(frozen=True)
class Summary:
    edits: int
    entries: int
    by_save: int
    sheets_added: int
    sheets_removed: int
    sheets_renamed: int
    formulas_changed: int
    values_hardcoded_changed: int
    values_evaluated_changed: int
    vba_modules_changed: int
    references_shifted: int
    ignored: int
    edits_by_category: dict[str, int]
    edits_by_flag: dict[str, int]


@dataclass(frozen=True)
class Amount:
    change: float
    shown: str


@dataclass(frozen=True)
class BridgeStep:
    """What some entries, or another cause, did to an output. `entries` are places in the comparison's `changes`."""

    entries: list[int]
    cause: dict[str, Any] | None
    change: float
    shown: str
    status: str


@dataclass(frozen=True)
class Bridge:
    """How a key output got from its old value to its new one."""

    sheet: str
    cell: str
    label: str | None
    old: str | None
    new: str | None
    old_value: float | None
    new_value: float | None
    total: Amount | None
    steps: list[BridgeStep]
    unexplained: Amount | None
    reason: str | None


@dataclass(frozen=True)
class FixEffect:
    sheet: str
    cell: str
    label: str | None
    old: float
    new: float


@dataclass(frozen=True)
class Finding:
    """`expected` is the formula that would fit the first cell, and `effects` are what it would do."""

    id: str | None
    rule: str
    severity: str
    sheet: str | None
    range: str | None
    label: str | None
    message: str
    formula: str | None
    expected: str | None
    effects: list[FixEffect]


@dataclass(frozen=True)
class CellResult:
    """A date's value is its serial number, and an error's is its text. Trust a value only as its `status` says."""

    sheet: str
    cell: str
    value: Scalar
    type: str | None
    stored: Scalar
    status: str
    reason: str | None
    begins_at: str | None


@dataclass(frozen=True)
class Stretch:
    """Neighbouring cells that hold typed values, or one filled formula."""

    sheet: str
    range: str
    label: str | None
    headers: list[str | None]
    formula: str | None
    values: list[Scalar]


@dataclass(frozen=True)
class Node:
    """Cells with one formula, typed values, or another workbook."""

    id: int
    kind: str
    address: str
    sheet: str | None
    range: str | None
    label: str | None
    formula: str | None
    value: str | None
    names: list[str]
    unresolved: list[str]


@dataclass(frozen=True)
class Item:
    address: str | None
    label: str | None
    value: str | None
    formula: str | None
    cells: int


@dataclass(frozen=True)
class Chunk:
    """A passage of a description, which a search index or a language model can take alone."""

    id: int
    kind: str
    sheet: str | None
    address: str | None
    text: str
    token_count: int
    source_uri: str
    content_hash: str
    items: list[Item]
    omitted: int


@dataclass(frozen=True)
class SheetOutline:
    name: str
    state: str
    range: str | None
    values: int
    formulas: int
    formula_families: int


@dataclass(frozen=True)
class InputEffect:
    sheet: str
    cell: str
    label: str | None
    value: Scalar
    down: float | None
    up: float | None
    elasticity: float | None
    jumps: bool
    status: str


@dataclass(frozen=True)
class OutputSensitivity:
    sheet: str
    cell: str
    label: str | None
    value: Scalar
    status: str
    inputs: list[InputEffect]
    inputs_tried: int


@dataclass(frozen=True)
class Conflict:
    id: str
    category: str
    sheet: str | None
    cell: str | None
    range: str | None
    name: str | None
    row_label: str | None
    column_label: str | None
    base: str | None
    ours: str | None
    theirs: str | None
    reason: str
    choices: list[str]


@dataclass(frozen=True)
class Dependency:
    kind: str
    name: str
    target: str | None
    cell_count: int
    used_by: list[dict[str, str]]
    used_by_objects: list[str]


@dataclass(frozen=True)
class Saving:
    action: str
    bytes: int


@dataclass(frozen=True)
class Version:
    commit: str | None
    author: str | None
    date: str
    subject: str
    path: str
    parents: list[str]
    summary: Summary | None
    error: str | None


@dataclass(frozen=True)
class CellChange:
    commit: str | None
    author: str | None
    date: str
    subject: str
    path: str
    cell: str
    current_cell: str
    label: str | None
    old: str | None
    new: str | None


@dataclass(frozen=True)
class Approval:
    by: str
    name_checked: bool
    at: str
    verdict: str
    comment: str | None


@dataclass(frozen=True)
class RecordedVersion:
    snapshot_path: str
    sha256: str
    subject: str
    saved_by: str | None
    saved_at: str
    submitted_by: str | None
    parents: list[str]
    state: str
    approvals: list[Approval]


@dataclass(frozen=True)
class Risk:
    level: str
    points: int
    reasons: list[str]


@dataclass(frozen=True)
class Standing:
    workbook: str
    owner: str | None
    state: str
    approvals_missing: int
    waits_for: list[str]
    waits_for_me: bool
    risk: Risk
    edits: int | None
    flags: dict[str, int]
    newest: RecordedVersion
    approved: RecordedVersion | None
    versions: list[RecordedVersion]


def record(kind: type[Record], fields: Mapping[str, Any]) -> Record:
    """A field that the JSON leaves out is None, or an empty list."""
    return kind(*(read(fields.get(name)) for name, read in _readers(cast(type, kind)).items()))


@functools.cache
def _readers(kind: Any) -> dict[str, Callable[[Any], Any]]:
    return {field.name: _reader(str(field.type)) for field in dataclasses.fields(kind)}


def _reader(annotation: str) -> Callable[[Any], Any]:
    # Python 3.9 cannot evaluate `Amount | None`, so the annotation is read as text.
    if listed := re.fullmatch(r"list\[(.*)\]", annotation):
        read_item = _reader(listed[1])
        return lambda items: [read_item(item) for item in items or ()]
    kind = globals().get(annotation.removesuffix(" | None"))
    if isinstance(kind, type):
        return lambda fields: None if fields is None else record(kind, fields)
    return lambda value: value
