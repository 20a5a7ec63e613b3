"""One function for each command on workbooks. An option has its name in the API, and the command line's default."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from . import results
from ._calling import CellValue, Common, FilePath, Request, Texts, Workbook, assignment, given
from .errors import OptionsError, RefusedError

if TYPE_CHECKING:
    from typing_extensions import Unpack


def compare(
    old: Workbook,
    new: Workbook,
    *,
    keys: Texts = (),
    key_outputs: Texts = (),
    tolerance: float | None = None,
    relative_tolerance: float | None = None,
    ignore_sheets: Texts = (),
    ignore_ranges: Texts = (),
    ignore_categories: Texts = (),
    align: bool = True,
    impact: bool = True,
    include_evaluated: bool = False,
    redact: bool = False,
    all: bool = False,
    diff_context: int | None = None,
    template: bool = False,
    inputs: Texts = (),
    xlsx: bool = False,
    **common: Unpack[Common],
) -> results.Comparison:
    """Says what a person changed between two workbooks. With `xlsx`, the report can be saved as a workbook."""
    request = Request("compare", given(old=old, new=new), **common)
    request.give(keys=keys, key_outputs=key_outputs, tolerance=tolerance, relative_tolerance=relative_tolerance)
    request.give(ignore_sheets=ignore_sheets, ignore_ranges=ignore_ranges, ignore_categories=ignore_categories)
    request.give(align=align, impact=impact, include_evaluated=include_evaluated, redact=redact, all=all)
    request.give(diff_context=diff_context, template=template, inputs=inputs, xlsx=xlsx)
    return results.Comparison(request.run())


def reconcile(
    old: Workbook, new: Workbook, outputs: Texts = (), *, keys: Texts = (), **common: Unpack[Common]
) -> results.Comparison:
    """Applies the edits one at a time, and says what each did to an output."""
    request = Request("reconcile", given(old=old, new=new), **common)
    return results.Comparison(request.give(outputs=outputs, keys=keys).run())


def read(
    file: Workbook,
    cells: Texts = (),
    *,
    find: str | None = None,
    max_tokens: int | None = None,
    page: int = 1,
    **common: Unpack[Common],
) -> results.Excerpt:
    """Gives cells with their labels, formulas and values. All are on one page, unless `max_tokens` sets its size."""
    request = Request("read", given(file=file), **common)
    request.give(cells=cells, find=find, max_tokens=2**31 if max_tokens is None else max_tokens, page=page)
    return results.Excerpt(request.run())


def edit(
    file: Workbook,
    output: FilePath | None = None,
    *,
    steps: Iterable[Mapping[str, Any]] | FilePath | None = None,
    set: Mapping[str, CellValue] | None = None,
    from_: Workbook | None = None,
    undo: Workbook | None = None,
    before: Workbook | None = None,
    cells: Texts = (),
    only: Texts = (),
    dry_run: bool = False,
    force: bool = False,
    **common: Unpack[Common],
) -> results.Edited:
    """Changes a copy of a workbook, calculates it, and says what that did.

    The copy is the result's `workbook`, and is written to `output` if that is given. An edit that breaks the
    settings, or lies outside `only`, raises RefusedError.
    """
    inputs = given(file=file, undo=undo, before=before, **{"from": from_})
    request = Request("edit", inputs, output=output, **common)
    typed = [{"do": "set", "cells": place, "value": value} for place, value in (set or {}).items()]
    if isinstance(steps, (str, os.PathLike)):
        if typed:
            raise OptionsError("set cannot go with a file of steps; give the steps as a list")
        request.give_document("steps", steps)
    else:
        request.give_document("steps", [*(steps or ()), *typed])
    edited = results.Edited(request.give(cells=cells, only=only, dry_run=dry_run, force=force).run())
    if edited.refusals and not dry_run:
        raise RefusedError(f"nothing is written, because {', and '.join(edited.refusals)}")
    return edited


def calc(
    file: Workbook,
    cells: Texts = (),
    *,
    set: Mapping[str, CellValue] | None = None,
    follow_links: bool = False,
    **common: Unpack[Common],
) -> results.Calculation:
    """Recalculates a workbook, or tries other values in it. No file is changed."""
    assignments = [assignment(place, value) for place, value in (set or {}).items()]
    request = Request("calc", given(file=file), **common)
    return results.Calculation(request.give(cells=cells, set=assignments, follow_links=follow_links).run())


def sensitivity(
    file: Workbook,
    outputs: Texts = (),
    *,
    step: float | None = None,
    follow_links: bool = False,
    **common: Unpack[Common],
) -> results.Sensitivity:
    """Moves each input by `step` percent, and ranks the inputs by their effect on an output."""
    request = Request("sensitivity", given(file=file), **common)
    return results.Sensitivity(request.give(outputs=outputs, step=step, follow_links=follow_links).run())


def check(
    file: Workbook,
    *,
    baseline: Workbook | None = None,
    contract: Mapping[str, Any] | FilePath | None = None,
    redact: bool = False,
    xlsx: bool = False,
    **common: Unpack[Common],
) -> results.Checked:
    """Finds errors and slips in a workbook, and tests it against a contract."""
    request = Request("check", given(file=file, baseline=baseline), **common)
    return results.Checked(request.give_document("contract", contract).give(redact=redact, xlsx=xlsx).run())


def trace(
    file: Workbook,
    cell: str | None = None,
    *,
    direction: Literal["both", "precedents", "dependents"] = "both",
    depth: int | None = None,
    follow_links: bool = False,
    **common: Unpack[Common],
) -> results.Trace:
    """Gives what feeds a cell and what it feeds. With no cell, it gives the graph of the whole workbook."""
    request = Request("trace", given(file=file), **common)
    return results.Trace(request.give(cell=cell, direction=direction, depth=depth, follow_links=follow_links).run())


def upstream(file: Workbook, cell: str, *, depth: int | None = None, **common: Unpack[Common]) -> results.Trace:
    """Gives what feeds a cell."""
    return trace(file, cell, direction="precedents", depth=depth, **common)


def downstream(file: Workbook, cell: str, *, depth: int | None = None, **common: Unpack[Common]) -> results.Trace:
    """Gives what a cell feeds."""
    return trace(file, cell, direction="dependents", depth=depth, **common)


def describe(
    file: Workbook, *, sheet: str | None = None, max_tokens: int | None = None, **common: Unpack[Common]
) -> results.Description:
    """Describes a workbook for a newcomer or a language model."""
    request = Request("describe", given(file=file), **common)
    return results.Description(request.give(sheet=sheet, max_tokens=max_tokens).run())


def audit(file: Workbook, *, reveal_paths: bool = False, plan: bool = False, **common: Unpack[Common]) -> results.Audit:
    """Says why a workbook is large, and what it depends on. With `plan`, the result's `json` is a plan for `compact`."""
    request = Request("audit", given(file=file), **common)
    return results.Audit(request.give(reveal_paths=reveal_paths, plan=plan).run())


def merge(
    base: Workbook,
    ours: Workbook,
    theirs: Workbook,
    output: FilePath | None = None,
    *,
    prefer: Literal["ours", "theirs"] | None = None,
    resolve: Mapping[str, CellValue] | FilePath | None = None,
    keys: Texts = (),
    force: bool = False,
    **common: Unpack[Common],
) -> results.Merged:
    """Merges two people's edits to one workbook. Look at the result's `conflicts` before you use its `workbook`."""
    request = Request("merge", given(base=base, ours=ours, theirs=theirs), output=output, **common)
    merged = results.Merged(request.give_document("resolve", resolve).give(prefer=prefer, keys=keys, force=force).run())
    if not merged.workbook:
        raise RefusedError(merged.json["refusal"])
    return merged


def compact(
    file: Workbook,
    output: FilePath | None = None,
    *,
    plan: Mapping[str, Any] | FilePath | None = None,
    skip: Texts = (),
    freeze: Texts = (),
    force: bool = False,
    **common: Unpack[Common],
) -> results.Compacted:
    """Makes a smaller copy of a workbook, without the formats and names that nothing uses."""
    request = Request("compact", given(file=file), output=output, **common)
    return results.Compacted(request.give_document("plan", plan).give(skip=skip, freeze=freeze, force=force).run())


def mask(file: Workbook, output: FilePath, *, keep_labels: bool = False, **common: Unpack[Common]) -> results.Result:
    """Writes a workbook's logic, without its values, into a folder that is new or empty."""
    return results.Result(
        Request("mask", given(file=file), output=output, **common).give(keep_labels=keep_labels).run()
    )


def flatten(file: Workbook, output: FilePath, *, include_evaluated: bool = False, **common: Unpack[Common]) -> None:
    """Writes a workbook as a snapshot: a folder, X.zip or X.tar.gz."""
    Request("flatten", given(file=file), output=output, **common).give(include_evaluated=include_evaluated).run()
