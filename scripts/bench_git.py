"""The benchmarks of long histories: reading one, and adding to one."""

import shutil
import statistics
import subprocess
import zipfile

from bench_timing import SMALL, WORK, XLDIFF, Bench, best, once

VERSIONS = 500


def repo(bench: Bench) -> None:
    home = WORK / "extracts"
    times: list[float] = []
    cold: list[float] = []
    shutil.rmtree(home, ignore_errors=True)
    subprocess.run(["git", "init", "--quiet", "--bare", home / "remote.git"], check=True)
    subprocess.run(["git", "-C", home / "remote.git", "config", "uploadpack.allowFilter", "true"], check=True)
    for count in range(1, 1011):
        is_cold = count in range(15, 20) or count > 1005
        if is_cold:
            shutil.rmtree(home / "cache")
        words = ["--repo", (home / "remote.git").as_uri(), "--origin-path", f"plans/{count % 10}.xlsx"]
        run = once(XLDIFF, "extract", SMALL, *words, env={"SNAPSHOT_REPO_LOCAL_PATH": str(home / "cache")})
        (cold if is_cold else times).append(run.seconds)
    for label, early, late in (("", times[7:12], times[-7:-2]), (", cold", cold[:5], cold[5:])):
        tenth, thousandth = statistics.median(early), statistics.median(late)
        print(f"{'extract, 10th and 1,000th' + label:44} {tenth:8.3f} s {thousandth:8.3f} s")
        bench.hold("1,000th / 10th", thousandth / tenth, 2)


def history(bench: Bench) -> None:
    """Each version changes the tax rate of the sample model."""
    home = WORK / "history"
    if not home.exists():
        git = ["git", "-C", str(home), "-c", "user.name=Bench", "-c", "user.email=bench@example.com"]
        subprocess.run(["git", "init", "--quiet", home], check=True)
        for count in range(VERSIONS):
            with zipfile.ZipFile(SMALL) as old, zipfile.ZipFile(home / "model.xlsx", "w", zipfile.ZIP_DEFLATED) as new:
                for name in old.namelist():
                    new.writestr(name, old.read(name).replace(b"<v>0.25</v>", b"<v>0.25%03d</v>" % count))
            subprocess.run([*git, "add", "model.xlsx"], check=True)
            subprocess.run([*git, "commit", "--quiet", "--message", f"Rate {count}"], check=True)
    pair = best("compare two versions", XLDIFF, "compare", SMALL, home / "model.xlsx", "--no-impact")
    for words in (["log", "model.xlsx"], ["blame", "model.xlsx", "Inputs!B3"]):
        shutil.rmtree(home / ".git/xldiff-cache", ignore_errors=True)
        first = best(f"{words[0]} of {VERSIONS} versions", XLDIFF, *words, "--repo", home, runs=1)
        again = best(f"{words[0]} again", XLDIFF, *words, "--repo", home)
        bench.hold("first run / a compare for each version", first.seconds / (VERSIONS * pair.seconds), 0.25)
        bench.hold("second run / the same", again.seconds / (VERSIONS * pair.seconds), 0.02)
