"""Does the task of the guide through each front end. Each must write the same workbook."""

import asyncio
import contextlib
import io
import json
import os
import re
import subprocess
from pathlib import Path

import xldiff
from mcp import ClientSession, StdioServerParameters, stdio_client
from support import OLD, PROJECT, AtDesk

(GUIDE,) = PROJECT.glob("docs/**/editing.md")


def blocks(language: str) -> list[str]:
    return re.findall(f"```{language}\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.DOTALL)


def shell(script: str, **variables: str) -> str:
    command = ["sh", "-e", "-c", script]
    return subprocess.run(command, env=os.environ | variables, check=True, stdout=subprocess.PIPE, text=True).stdout


class Guide(AtDesk):
    def setUp(self) -> None:
        super().setUp()
        Path("steps.json").write_text(blocks("json")[0])

    def tearDown(self) -> None:
        comparison = xldiff.compare(OLD, "freight.xlsx")
        self.assertEqual([(edit.category, edit.range) for edit in comparison.edits], [("row", "30:30")])
        # The new line costs 1.5% of the revenue, and tax takes back a quarter of that.
        revenue = xldiff.calc(OLD, "Summary!D2").cells[0].value
        (income,) = (output for output in comparison.outputs if output.cell == "D6")
        assert income.total and isinstance(revenue, (int, float))
        self.assertAlmostEqual(income.total.change, -0.015 * 0.75 * revenue, places=3)

    def server(self) -> str:
        command = ["xldiff", "serve", "--listen", "127.0.0.1:0", "--data-dir", "data"]
        log = self.enterContext(Path("log").open("w"))
        process = self.enterContext(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True))
        self.addCleanup(process.terminate)
        assert process.stdout
        return str(re.findall(r"http://[\d.:]+", process.stdout.readline())[0])

    def test_on_the_command_line(self) -> None:
        for session in blocks("console"):
            command, shown = session.removeprefix("$ ").split("\n", 1)
            self.assertEqual(shell(command), shown)

    def test_in_python(self) -> None:
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(blocks("python")[0], {})  # noqa: S102
        self.assertIn(f"  # {printed.getvalue()}", blocks("python")[0])

    def test_over_http(self) -> None:
        shell(blocks("sh")[0], XLDIFF_SERVER=self.server())

    def test_in_python_on_a_service(self) -> None:
        edited = xldiff.edit("model.xlsx", "freight.xlsx", steps="steps.json", server=self.server())
        self.assertEqual(edited.summary.edits, 1)

    def test_as_an_agent(self) -> None:
        async def call() -> None:
            entry = json.loads(blocks("json")[1])["mcpServers"]["xldiff"]
            server = StdioServerParameters(command=entry["command"], args=[*entry["args"][:-1], "."])
            arguments = {"file": "model.xlsx", "steps": json.loads(blocks("json")[0]), "output": "freight.xlsx"}
            async with stdio_client(server) as streams, ClientSession(*streams) as session:
                await session.initialize()
                self.assertFalse((await session.call_tool("edit", arguments)).is_error)

        asyncio.run(call())
