"""Sign-off, on a tracked folder whose Snapshot Repo nobody names."""

import os
import shutil
import subprocess
import unittest.mock
from pathlib import Path

import xldiff
from support import NEW, AtDesk


class SignOff(AtDesk):
    def setUp(self) -> None:
        super().setUp()
        Path("gitconfig").write_text("[user]\nname = Controller\nemail = controller@example.com\n")
        places = {"XLDIFF_DATA_DIR": "data", "GIT_CONFIG_GLOBAL": "gitconfig"}
        self.enterContext(unittest.mock.patch.dict(os.environ, {k: os.path.abspath(v) for k, v in places.items()}))
        Path("shared").mkdir()
        self.save("model.xlsx")
        xldiff.approve("model.xlsx", xldiff.approve("model.xlsx", dry_run=True).version)
        self.save(NEW)

    def save(self, workbook: str | Path) -> None:
        shutil.copy(workbook, "shared/model.xlsx")
        subprocess.run(["xldiff", "track", "shared"], check=True, capture_output=True)

    def test_a_version_is_shown_rejected_and_found_in_a_pack_that_can_be_proved(self) -> None:
        xldiff.configure({"workbooks": [{"path": "*", "owner": "Planning"}]})
        status = xldiff.status(versions=True)
        self.assertEqual([(it.owner, it.state, it.edits) for it in status.workbooks], [("Planning", "waiting", 5)])
        shown = xldiff.approve("model.xlsx", dry_run=True)
        self.assertIn("G23", [edit.cell for edit in shown.edits or ()])
        decided = xldiff.approve("model.xlsx", shown.version, reject=True, notes={"Model!G23": "Why = 5,000?"})
        self.assertEqual(decided.state, "rejected")

        pack = xldiff.evidence()
        self.assertEqual([it.state for it in pack.versions], ["rejected", "approved"])
        self.assertEqual(pack.versions[0].approvals[0].by, "Controller")
        pack.save_report("pack.html", "html")
        proof = xldiff.evidence(verify="pack.html")
        self.assertIs(proof.verified, True)
        self.assertIn("Why = 5,000?", Path("pack.html").read_text())
        self.assert_stated_types(status, shown, decided, pack, proof)

    def test_a_verdict_needs_the_version_that_was_seen(self) -> None:
        with self.assertRaisesRegex(xldiff.OptionsError, "name the version that you have seen"):
            xldiff.approve("model.xlsx")

    def test_outside_git_the_history_is_that_of_the_snapshot_repo(self) -> None:
        self.assertEqual(len(xldiff.log("model.xlsx").versions), 2)
