"""Code review for Excel: compare, read, calculate, check, edit and merge workbooks.

    import xldiff

    edited = xldiff.edit("model.xlsx", "taxed.xlsx", set={"Tax rate": "27%"})
    print(edited.outputs[0].label, edited.outputs[0].new)

A workbook is a path or bytes. Other threads run while a function works.
"""

from . import _native, records, results
from .commands import (
    audit,
    calc,
    check,
    compact,
    compare,
    describe,
    downstream,
    edit,
    flatten,
    mask,
    merge,
    read,
    reconcile,
    sensitivity,
    trace,
    upstream,
)
from .errors import (
    Error,
    FileError,
    GitError,
    MissingFileError,
    OptionsError,
    PasswordError,
    PlaceError,
    RefusedError,
    ServiceError,
    SettingsError,
    WorkbookError,
    WorkbookWarning,
)
from .history import approve, blame, configure, evidence, log, status

__version__: str = _native.VERSION

__all__ = [
    "Error",
    "FileError",
    "GitError",
    "MissingFileError",
    "OptionsError",
    "PasswordError",
    "PlaceError",
    "RefusedError",
    "ServiceError",
    "SettingsError",
    "WorkbookError",
    "WorkbookWarning",
    "approve",
    "audit",
    "blame",
    "calc",
    "check",
    "compact",
    "compare",
    "configure",
    "describe",
    "downstream",
    "edit",
    "evidence",
    "flatten",
    "log",
    "mask",
    "merge",
    "read",
    "reconcile",
    "records",
    "results",
    "sensitivity",
    "status",
    "trace",
    "upstream",
]
