"""What the checks of binary workbooks share: where the corpus and the product are, and which files are twins."""

import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
XLDIFF = os.environ.get("XLDIFF", str(ROOT / "target/debug/xldiff"))
CORPUS = Path(sys.argv[1] if len(sys.argv) > 1 else ROOT.parent / "shared/corpus").resolve()


def binary_workbooks() -> list[Path]:
    """All but the encrypted ones, which are not zip files."""
    found = [path for path in sorted(CORPUS.rglob("*.xlsb")) if path.read_bytes().startswith(b"PK")]
    if not found:
        sys.exit(f"{CORPUS} has no .xlsb files")
    return found


def twins(binary: Path) -> list[Path]:
    """The same workbook saved as XML: `a.xlsx` for `a.xlsb` or for `a.xlsx.xlsb`."""
    candidates = [binary.with_suffix(suffix) for suffix in ("", ".xlsx", ".xlsm")]
    return [path for path in candidates if path.suffix in (".xlsx", ".xlsm") and path.is_file()]
