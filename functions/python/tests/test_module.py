"""`import xldiff`, as a script or a notebook uses it."""

import datetime
import decimal
import inspect
import os
import pty
import subprocess
import termios
import typing
from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser
from pathlib import Path

import numpy
import pandas
import xldiff
from support import NEW, OLD, AtDesk


def commit(workbook: Path) -> None:
    Path("model.xlsx").write_bytes(workbook.read_bytes())
    git = ["git", "-c", "user.name=Tester", "-c", "user.email=tester@example.com"]
    for words in (["init", "-q"], ["add", "model.xlsx"], ["commit", "-qm", "Save the model"]):
        subprocess.run(git + words, check=True)


def taxed(rate: typing.Any) -> bytes:
    return xldiff.edit(OLD, set={"Tax rate": rate}).workbook or b""


class Functions(AtDesk):
    def test_each_command_is_a_function_with_all_its_options(self) -> None:
        commands = xldiff._native.parameters()
        # Only the page has a use for these.
        del commands["grid"], commands["order"]
        for command, names in commands.items():
            parameters = {name.rstrip("_") for name in inspect.signature(getattr(xldiff, command)).parameters}
            self.assertLessEqual({name.replace("-", "_") for name in names}, parameters, command)

    def test_each_attribute_of_each_result_has_its_stated_type(self) -> None:
        commit(OLD)
        commit(NEW)
        results = [
            *(function(OLD, NEW) for function in (xldiff.compare, xldiff.reconcile)),
            *(function(NEW) for function in (xldiff.read, xldiff.calc, xldiff.check, xldiff.trace)),
            *(function(NEW) for function in (xldiff.describe, xldiff.audit, xldiff.sensitivity, xldiff.compact)),
            xldiff.edit(OLD, set={"Tax rate": 0.3}),
            xldiff.merge(OLD, taxed("30%"), NEW),
            xldiff.mask(OLD, "masked"),
            xldiff.log("model.xlsx"),
            xldiff.blame("model.xlsx", "Tax rate"),
        ]
        self.assert_stated_types(*results)

    def test_bytes_paths_snapshots_and_commits_compare_alike(self) -> None:
        commit(OLD)
        xldiff.flatten(OLD, "snapshot.zip")
        for old in (OLD.read_bytes(), str(OLD), "snapshot.zip", "HEAD:model.xlsx"):
            self.assertEqual(xldiff.compare(old, NEW).edits, xldiff.compare(OLD, NEW).edits)

    def test_a_history_is_cut_to_a_period(self) -> None:
        commit(OLD)
        long_ago = datetime.date(2001, 1, 1)
        self.assertEqual(len(xldiff.log("model.xlsx", since=long_ago).versions), 1)
        self.assertEqual(xldiff.log("model.xlsx", until=long_ago).versions, [])

    def test_edits_go_into_pandas(self) -> None:
        frame = pandas.DataFrame(xldiff.compare(OLD, NEW, ignore_categories="sheet").edits)
        self.assertEqual(list(frame["category"]), ["value_hardcoded", "column", "formula", "row"])

    def test_a_number_is_that_number_and_a_text_is_typed(self) -> None:
        rates: list[typing.Any] = [0.5, "50", "50%", decimal.Decimal("0.5"), numpy.float32(0.5)]
        for rate in rates:
            self.assertEqual(xldiff.read(taxed(rate), "Inputs!B3").cells[0].values, [0.5])
            self.assertEqual(xldiff.calc(OLD, "Inputs!B3", set={"Tax rate": rate}).cells[0].value, 0.5)
        dated = xldiff.edit(OLD, set={"Inputs!D1": datetime.date(2026, 1, 31), "Inputs!D2": "'=1+1"})
        self.assertEqual({edit.new_type for edit in dated.changes} - {None}, {"date", "text"})
        self.assertRaises(xldiff.OptionsError, taxed, float("nan"))

    def test_the_graph_goes_up_and_down(self) -> None:
        above = xldiff.upstream(OLD, "Summary!D6")
        self.assertTrue(above.complete and "Inputs!B3" in [node.address for node in above.reached])
        self.assertEqual(xldiff.upstream(OLD, "Tax rate").reached, [])
        near = xldiff.downstream(OLD, "Tax rate", depth=1)
        self.assertEqual((near.complete, {read.address for read, _ in near.edges}), (False, {"Inputs!B3"}))

    def test_chunks_stand_alone(self) -> None:
        chunks = xldiff.describe("model.xlsx").chunks
        self.assertTrue(any("Tax rate" in it.text and it.source_uri.startswith("model.xlsx#") for it in chunks))

    def test_a_conflict_is_settled_by_its_id(self) -> None:
        (conflict,) = xldiff.merge(OLD, taxed("30%"), NEW).conflicts
        merged = xldiff.merge(OLD, taxed("30%"), NEW, "merged.xlsx", resolve={conflict.id: "theirs"})
        self.assertEqual((merged.conflicts, xldiff.compare(NEW, "merged.xlsx").edits), ([], []))

    def test_each_failure_has_its_class(self) -> None:
        self.assertRaises(FileNotFoundError, xldiff.read, "missing.xlsx")
        self.assertRaises(xldiff.WorkbookError, xldiff.read, b"no workbook")
        self.assertRaises(xldiff.PlaceError, xldiff.read, OLD, "Nowhere!A1")
        self.assertRaises(xldiff.OptionsError, xldiff.compare, OLD, NEW, ignore_categories="colour")
        self.assertRaises(xldiff.OptionsError, xldiff.check(OLD).report, "pdf")
        with self.assertWarns(xldiff.WorkbookWarning) as warned, self.assertRaises(xldiff.RefusedError):
            xldiff.edit(OLD, "out.xlsx", set={"Tax rate": 0.3}, only="Model!A1:B9")
        self.assertEqual((warned.filename, os.listdir()), (__file__, ["model.xlsx"]))

    def test_no_output_replaces_a_workbook(self) -> None:
        self.assertRaises(xldiff.RefusedError, xldiff.edit, "model.xlsx", "model.xlsx")
        self.assertRaises(xldiff.RefusedError, xldiff.merge, OLD, "model.xlsx", NEW, "model.xlsx")
        self.assertRaises(xldiff.RefusedError, xldiff.compare(OLD, NEW, xlsx=True).save_report, "model.xlsx", "xlsx")
        self.assertEqual(Path("model.xlsx").read_bytes(), OLD.read_bytes())

    def test_sensitive_cells_stay_hidden(self) -> None:
        Path(".xldiff.yaml").write_text("workbooks: [{path: model.xlsx, sensitive: [Tax rate]}]")
        self.assertNotIn(0.25, xldiff.read("model.xlsx", "Inputs!B3").cells[0].values)
        self.assertIn(0.25, xldiff.read("model.xlsx", "Inputs!B3", no_settings=True).cells[0].values)

    def test_a_notebook_gets_no_markup_from_a_workbook(self) -> None:
        edited = xldiff.edit(OLD, set={"Inputs!A3": '"><img src=x>'})
        for result, expected in ((edited, "pre"), (xldiff.compare(OLD, edited.workbook or b""), "iframe")):
            parser = Tags()
            parser.feed(result._repr_html_())
            self.assertEqual(parser.tags, [expected])

    def test_other_threads_run_while_it_works(self) -> None:
        # The work waits for a pipe that only this thread can fill.
        os.mkfifo("pipe.xlsx")
        with ThreadPoolExecutor() as pool:
            work = pool.submit(xldiff.check, "pipe.xlsx")
            Path("pipe.xlsx").write_bytes(OLD.read_bytes())
            self.assertTrue(work.result().passed)

    def test_a_slow_command_shows_its_stage_on_a_terminal(self) -> None:
        os.mkfifo("pipe.xlsx")
        screen, terminal = pty.openpty()
        termios.tcsetwinsize(terminal, (24, 80))
        command, variables = ["xldiff", "check", "pipe.xlsx"], os.environ | {"TERM": "xterm"}
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, env=variables) as process:
            shown = os.read(screen, 100)
            Path("pipe.xlsx").write_bytes(OLD.read_bytes())
            self.assertNotIn(b"Reading", process.communicate()[0])
        self.assertIn(b"Reading", shown + os.read(screen, 1000))
        os.close(screen)
        os.close(terminal)


class Tags(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.tags: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.append(tag)
