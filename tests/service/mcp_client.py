"""Drives `xldiff mcp` with the official client: mcp_client.py XLDIFF FOLDER FIXTURE GUIDE."""

import asyncio
import json
import shutil
import sys
from pathlib import Path

from mcp import ClientSession, StdioServerParameters, stdio_client

XLDIFF, HOME, FIXTURE, GUIDE = sys.argv[1], *map(Path, sys.argv[2:])
ROOT = HOME / "root"
STEPS = json.loads(GUIDE.read_text().split("```json")[1].split("```")[0])


async def use(session):
    async def call(tool, fails=False, **arguments):
        result = await session.call_tool(tool, arguments)
        text = result.content[0].text
        assert bool(result.is_error) == fails, text
        assert text.startswith("<workbook_data>"), text
        return text

    tools = (await session.list_tools()).tools
    assert [tool.name for tool in tools if not tool.annotations.read_only_hint] == ["edit"]

    assert "Net income" in await call("describe", file="model.xlsx")
    assert "Freight" in await call("edit", file="model.xlsx", steps=STEPS, output="new.xlsx")
    await call("edit", file="new.xlsx", set=["Model!A30=Shipping"], output="new.xlsx")
    assert "Shipping" in await call("read", file="new.xlsx", cells=["Model!A30"])
    undone = await call("edit", file="new.xlsx", undo="new.xlsx", before="model.xlsx", dry_run=True)
    assert "removed" in undone

    await call("edit", fails=True, file="new.xlsx", steps=STEPS, output="model.xlsx")
    await call("edit", fails=True, file="new.xlsx", steps=STEPS, output="../new.xlsx")
    for outside in ("../outside.xlsx", "link.xlsx", str(HOME / "outside.xlsx")):
        await call("read", fails=True, file=outside)
    assert (ROOT / "model.xlsx").read_bytes() == FIXTURE.read_bytes()

    (ROOT / ".xldiff.yaml").write_text("workbooks: [{path: model.xlsx, sensitive: [Tax rate]}]")
    assert "0.25" not in await call("read", file="model.xlsx", cells=["Inputs"])
    assert "0.25" not in await call("read", file="new.xlsx", cells=["Inputs"])
    await call("edit", fails=True, file="model.xlsx", steps=STEPS, output="other.xlsx")
    assert not (ROOT / "other.xlsx").exists()


async def main():
    ROOT.mkdir()
    shutil.copy(FIXTURE, ROOT / "model.xlsx")
    (ROOT / "link.xlsx").symlink_to(shutil.copy(FIXTURE, HOME / "outside.xlsx"))
    server = StdioServerParameters(command=XLDIFF, args=["mcp", "--root", str(ROOT)])
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        await use(session)


asyncio.run(main())
