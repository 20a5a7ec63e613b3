"""The tests use the `xldiff` that Python finds, and the command on the PATH, so they test an installed wheel too."""

import contextlib
import dataclasses
import inspect
import shutil
import tempfile
import typing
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

    def assert_stated_types(self, *results: object) -> None:
        for result in results:
            self.assertTrue(repr(result))
            for name, attribute in inspect.getmembers(type(result)):
                if getter := getattr(attribute, "fget", None) or getattr(attribute, "func", None):
                    self.assert_type(getattr(result, name), typing.get_type_hints(getter)["return"], name)

    def assert_type(self, value: object, hint: typing.Any, name: str) -> None:
        choices = typing.get_args(hint) if typing.get_origin(hint) not in (list, dict, tuple, None) else (hint,)
        fitting = [it for it in choices if isinstance(value, typing.get_origin(it) or it)]
        self.assertTrue(fitting or (float in choices and isinstance(value, int)), f"{name}: {value!r} is no {hint}")
        if isinstance(value, list):
            for item in value[:50]:
                self.assert_type(item, typing.get_args(fitting[0])[0], name)
        elif dataclasses.is_dataclass(value):
            for field, inner in typing.get_type_hints(type(value)).items():
                self.assert_type(getattr(value, field), inner, f"{name}.{field}")
