"""Builds the wheel. maturin builds either a module or a program, so this builds the program first.

The command is then the same binary as in the archive, and starts without an interpreter.
"""

from __future__ import annotations

import json
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import maturin

# maturin packs this folder, which `data` in pyproject.toml names.
SCRIPTS = Path("target/wheel-data/scripts")


def build_command() -> None:
    # With both packages named, the dependencies get the features that they have in the module, and compile once.
    packages = ["--package=xldiff", "--package=xldiff-python"]
    command = [
        "cargo",
        "build",
        "--locked",
        "--release",
        *packages,
        "--bin=xldiff",
        "--message-format=json-render-diagnostics",
    ]
    messages = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    (binary,) = filter(None, (json.loads(message).get("executable") for message in messages))
    shutil.rmtree(SCRIPTS, ignore_errors=True)
    SCRIPTS.mkdir(parents=True)
    shutil.copy(binary, SCRIPTS)


def build_wheel(
    wheel_directory: str, config_settings: Mapping[str, Any] | None = None, metadata_directory: str | None = None
) -> str:
    build_command()
    return str(maturin.build_wheel(wheel_directory, config_settings, metadata_directory))


if __name__ == "__main__":
    build_command()
