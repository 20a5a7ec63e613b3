// The page as the stack on AWS serves it. One browser will do, since the other tests run the same scripts in both.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { assertHas, inEachBrowser } from "./support/browsers.js";
import { addVersions, historyTests } from "./support/history.js";
import { emulateAws } from "./support/programs.js";
import { reviewTests, startTeam } from "./support/review.js";
import { screenTests } from "./support/screens.js";
import { SAMPLE } from "./support/workbooks.js";

let aws;
before(async () => addVersions((aws = await startTeam(emulateAws))));
after(() => aws?.stop());

inEachBrowser(
  (open, browser) => {
    reviewTests(open, () => aws, browser);
    const signedIn = async (hash, size) => (await open(`${aws.url}#files`, size)).signedIn(aws.token, hash);
    screenTests((size) => signedIn("#files", size));
    historyTests(signedIn);

    test("it asks for a token, sends and fetches through links to S3, and signs out", async () => {
      const tab = await open(`${aws.url}#files`);
      await tab.drop(...SAMPLE);
      await tab.type("[name=token]", "wrong\n");
      await tab.find("dialog", "refused");
      await tab.type("[name=token]", `${aws.token}\n`);
      await tab.find(".conclusion", "5 edits");
      assertHas(readFileSync(await tab.downloadReport("patch"), "utf8"), "Freight");
      assert.ok(tab.requests.some((url) => /report\.html\?.*X-Amz-Signature/.test(url)));
      await tab.click(".sign-out");
      await tab.find("dialog", "needs to know who you are");
      assert.deepEqual(await tab.all(".report"), []);
    });
  },
  ["chromium"],
);
