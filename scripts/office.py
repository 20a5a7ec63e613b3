"""Drives a LibreOffice of its own. It needs the system's Python, with the package python3-uno."""

import contextlib
import subprocess
import tempfile
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import uno

SECONDS_TO_START = 120
# LibreOffice raises this for a step that it will not take, such as an insert through an array.
DECLINED = uno.getClass("com.sun.star.uno.RuntimeException")


def setting(name: str, value: object) -> Any:
    return uno.createUnoStruct("com.sun.star.beans.PropertyValue", name, 0, value, 0)


class Office:
    def __init__(self, context: Any) -> None:
        create = context.ServiceManager.createInstanceWithContext
        self.desktop = create("com.sun.star.frame.Desktop", context)
        self.sheet_settings = create("com.sun.star.sheet.GlobalSheetSettings", context)

    @contextlib.contextmanager
    def opened(self, path: Path) -> Iterator[Any]:
        document = self.desktop.loadComponentFromURL(path.resolve().as_uri(), "_blank", 0, (setting("Hidden", True),))
        try:
            yield document
        finally:
            document.close(True)


@contextlib.contextmanager
def running() -> Iterator[Office]:
    connection = f"pipe,name={uuid.uuid4().hex};urp;"
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
    with tempfile.TemporaryDirectory() as profile:
        options = [f"-env:UserInstallation={Path(profile).as_uri()}", "--headless", "--norestore"]
        with subprocess.Popen(["soffice", *options, f"--accept={connection}"]) as process:
            deadline = time.monotonic() + SECONDS_TO_START
            while True:
                try:
                    office = Office(resolver.resolve(f"uno:{connection}StarOffice.ComponentContext"))
                    break
                except uno.getClass("com.sun.star.connection.NoConnectException"):
                    if time.monotonic() > deadline:
                        process.kill()
                        raise
                    time.sleep(0.2)
            try:
                yield office
            finally:
                # The connection may close before the answer comes.
                with contextlib.suppress(uno.getClass("com.sun.star.lang.DisposedException")):
                    office.desktop.terminate()
