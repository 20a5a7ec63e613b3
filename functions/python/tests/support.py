"""The tests use the `xldiff` that Python finds, and the command on the PATH, so they test an installed wheel too."""

import contextlib
import shutil
import tempfile
import unittest
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[3]
OLD, NEW = (PROJECT / f"fixtures/model-v{version}.xlsx" for version in (1, 2))


class AtDesk(unittest.TestCase):
    """Each test runs in a new folder that holds `model.xlsx`."""

    def setUp(self) -> None:
        folder = self.enterContext(tempfile.TemporaryDirectory())
        self.enterContext(contextlib.chdir(folder))
        shutil.copy(OLD, "model.xlsx")
