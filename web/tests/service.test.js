// The page as the service serves it: by `xldiff serve` with a Snapshot Repo on a git host, and on AWS.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { after, before, test } from "node:test";
import { PHONE, assertHas, inEachBrowser } from "./support/browsers.js";
import { PYTHON, emulateAws, extract, serve, start } from "./support/programs.js";
import { screenTests } from "./support/screens.js";
import { MARKUP, SAMPLE, newFolder, priced, project } from "./support/workbooks.js";

const NAME = "50% #1.xlsx";
const VERSIONS = [7001, 7002, 7003].map((price) => priced(NAME, price));
let gitHost, service, aws;

async function addVersions(deployment, paths) {
  for (const [index, path] of paths.entries()) {
    await extract(deployment, path, {
      origin_path: NAME,
      origin_commit: String(index + 1).repeat(40),
      origin_commit_message: `Price ${index + 1} ${MARKUP}`,
      origin_author: "An Analyst <analyst@example.com>",
    });
  }
}

before(async () => {
  const home = newFolder();
  execFileSync("git", ["init", "--quiet", "--bare", join(home, "repo")]);
  gitHost = await start(PYTHON, [project("tests/service/support/git_host.py"), "git-password"], {}, home);
  service = await serve({
    SNAPSHOT_REPO_URL: `https://127.0.0.1:${gitHost.greeting.split(" ")[0]}/repo`,
    SNAPSHOT_REPO_TOKEN: "git-password",
    GIT_SSL_CAINFO: join(home, "cert.pem"),
  });
  await addVersions(service, VERSIONS);
});
after(() => Promise.all([service, gitHost, aws].map((it) => it?.stop())));

async function openWorkbook(tab) {
  await tab.click("header a", "Snapshot Repo");
  await tab.type(".repo [type=search]", "50% #");
  await tab.click(".workbooks a", NAME);
  await tab.find(".versions-form h2", NAME);
}

const tick = (tab, side, version) => tab.click(`.versions-form tr:nth-last-child(${version}) [name=${side}]`);

inEachBrowser((open) => {
  screenTests((size) => open(service.url, size));

  test("a comparison in the repo names its versions, has a lasting link, and follows Back", async () => {
    const tab = await open(service.url);
    await openWorkbook(tab);
    await tick(tab, "old", 1);
    await tab.click(".versions-form .primary");
    assertHas(await tab.text(".edit"), "7001", "7003");
    assertHas(await tab.text(".head .versions"), `Price 1 ${MARKUP}`, "commit 1111", "Price 3", "commit 3333");
    await tab.assertSound();
    const link = await tab.page.evaluate(() => location.href);

    await tick(tab, "new", 2);
    assert.deepEqual(await tab.all(".report"), []);
    await tab.click(".versions-form .primary");
    assertHas(await tab.text(".edit"), "7001", "7002");
    await tab.page.evaluate(() => history.go(-2));
    await tab.find(".edit", "7003");
    assertHas(readFileSync(await tab.download(".save-md"), "utf8"), "7003");

    assertHas(await (await open(link)).text(".edit"), "7001", "7003");
    await (await open(link.replace("old=2", "old=1"), PHONE)).find(".error", "has no version");
  });

  test("a download does not cancel a running comparison", async () => {
    const tab = await open(service.url);
    await openWorkbook(tab);
    // The comparison is held up until the download has been saved.
    await tab.page.evaluate(() => {
      const [plain, gate] = [fetch, new Promise((resolve) => (window.release = resolve))];
      window.fetch = async (url, options) => (url.endsWith("/compare") && (await gate), plain(url, options));
    });
    await tab.click(".versions-form .primary");
    await tab.find(".working", "Starting");
    assert.match(basename(await tab.download(".versions-form button", "Download")), /^50. #1 \d{8}T.*snapshot\.zip$/);
    await tab.page.evaluate(() => window.release());
    assertHas(await tab.text(".edit"), "7002", "7003");
  });

  test("a cell's blame is shown for the repo's newest version, and for no other file", async () => {
    const tab = await open(service.url);
    const askBlame = async (price) => {
      await tab.click("td", price);
      await tab.click(".blame");
    };
    await tab.click("header a", "One workbook");
    await tab.drop(VERSIONS[2]);
    await askBlame("7003");
    assertHas(await tab.text(".history .listing"), "An Analyst", "Price 3", "7002 → 7003", "Price 1");
    await tab.drop(VERSIONS[0]);
    await askBlame("7001");
    await tab.click(".history a", "Open the newest");
    await askBlame("7003");
    await tab.find(".history .listing", "7001 → 7002");
    await tab.assertSound();
  });

  test("on AWS it asks for a token, and sends and fetches through links to S3", async () => {
    if (!aws) await addVersions((aws = await emulateAws()), VERSIONS.slice(1));
    const tab = await open(aws.url);
    await tab.drop(...SAMPLE);
    await tab.type("[name=token]", "wrong\n");
    await tab.find("dialog", "refused");
    await tab.type("[name=token]", `${aws.token}\n`);
    await tab.find(".conclusion", "5 edits");
    assertHas(readFileSync(await tab.download(".save-patch"), "utf8"), "Freight");
    const fetched = await tab.page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
    assert.ok(fetched.some((url) => /report\.html\?.*X-Amz-Signature/.test(url)));
    await openWorkbook(tab);
    await tab.click(".versions-form .primary");
    assertHas(await tab.text(".edit"), "7002", "7003");
    assert.equal(readFileSync(await tab.download(".versions-form button", "Download"), "latin1").slice(0, 2), "PK");
  });
});
