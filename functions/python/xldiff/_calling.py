"""Turns a function's arguments into the request that `_native` runs."""

from __future__ import annotations

import datetime
import json
import os
import sys
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import SupportsFloat, TypedDict, Union

from . import _native
from .errors import FileError, MissingFileError, OptionsError, WorkbookWarning

FilePath = Union[str, "os.PathLike[str]"]
# A path may also name a snapshot, or a version in git such as "HEAD~1:model.xlsx".
Workbook = Union[FilePath, bytes]
# One text stands for a list of one.
Texts = Union[str, Iterable[str]]
# A text is read as if it were typed into the cell: "27%", "=B2*2".
CellValue = Union[str, SupportsFloat, datetime.date, datetime.time, None]


class Common(TypedDict, total=False):
    """Every function takes these keywords too."""

    password: str
    # This leaves .xldiff.yaml unread.
    no_settings: bool
    # This is the URL of a service that is to do the work. Its token is read from XLDIFF_TOKEN.
    server: str


@dataclass
class Request:
    command: str
    inputs: dict[str, Workbook]
    options: dict[str, list[str]] = field(default_factory=dict)
    option_files: list[FilePath] = field(default_factory=list)
    repo: str | None = None
    history: tuple[FilePath, str] | None = None
    output: FilePath | None = None
    password: str | None = None
    no_settings: bool = False
    server: str | None = None

    def give(self, **options: object) -> Request:
        for name, value in options.items():
            if value is not None:
                values = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
                self.options[name] = [str(it) for it in values]
        return self

    def give_document(self, name: str, document: object) -> Request:
        """Takes the path of a file, or what its JSON would hold."""
        if isinstance(document, (str, os.PathLike)):
            self.option_files.append(document)
            self.options[name] = [_text_of(Path(document))]
        elif document is not None:
            try:
                self.options[name] = [json.dumps(document, default=plain, allow_nan=False)]
            except (TypeError, ValueError) as error:
                raise OptionsError(f"{name}: {error}") from None
        return self

    def run(self) -> _native.Reply:
        reply = _native.run(self)
        for warning in reply.warnings:
            warnings.warn(warning, WorkbookWarning, stacklevel=_depth_of_caller())
        return reply


def given(**inputs: Workbook | None) -> dict[str, Workbook]:
    return {name: workbook for name, workbook in inputs.items() if workbook is not None}


def _text_of(path: Path) -> str:
    try:
        content = path.read_bytes()
        return content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except (OSError, UnicodeError) as error:
        kind = MissingFileError if isinstance(error, FileNotFoundError) else FileError
        raise kind(f"cannot read {path}: {error}") from None


def _depth_of_caller() -> int:
    depth = 1
    while sys._getframe(depth).f_globals.get("__package__") == __package__:
        depth += 1
    return depth


def plain(value: object) -> object:
    """Gives what JSON can hold for a date, a generator, a Decimal or one of NumPy's values."""
    if isinstance(value, datetime.datetime):
        return value.replace(tzinfo=None).isoformat(" ")
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, SupportsFloat):
        return float(value)
    if isinstance(value, (bytes, bytearray)) or not isinstance(value, Iterable) or hasattr(value, "to_dict"):
        raise TypeError(f"a {type(value).__name__} cannot go into cells; give lists, dicts, texts, numbers or dates")
    return list(value)


def assignment(cells: str, value: CellValue) -> str:
    """Gives what --set takes. A number goes as a formula, since 5 typed into a cell that shows percent is 5%."""
    try:
        simple = json.loads(json.dumps(value, default=plain, allow_nan=False))
    except (TypeError, ValueError) as error:
        raise OptionsError(f"{cells}: {error}") from None
    if simple is None or isinstance(simple, str):
        return f"{cells}={simple or ''}"
    return f"{cells}=={simple}"
