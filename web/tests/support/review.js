// The tests of signing in and of the Review screen.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PHONE, assertHas } from "./browsers.js";
import { extract, runJob, start } from "./programs.js";
import { MARKUP, SAMPLE, newFolder, priced, project } from "./workbooks.js";

const sha256 = (content) => createHash("sha256").update(content).digest("hex");
export const tokenOf = (name) => `the-token-of-${name}`;

/** Starts an issuer and a service that trusts it. `deploy(settings)` starts the service. */
export async function startTeam(deploy) {
  const issuer = await start(process.execPath, [project("web/tests/support/issuer.js")]);
  const named = (name, role) => ({ name, role, folders: ["team"], token_sha256: sha256(tokenOf(name)) });
  const users = [
    named("Modeller", "submit"),
    named("Controller", "approve"),
    named("Audit", "read"),
    named("Admin", "admin"),
    { role: "approve", folders: ["team"], claims: { email: "cfo@example.com" } },
  ];
  const issuers = [{ url: issuer.greeting, audience: "xldiff", sign_in: true }];
  const service = await deploy({ USERS: JSON.stringify({ issuers, users }) });
  await fetch(`${issuer.greeting}/redirect?${new URLSearchParams({ uri: service.url })}`);
  return { ...service, stop: () => Promise.all([service.stop(), issuer.stop()]) };
}

/** `team()` gives what `startTeam` gave. Each browser has workbooks of its own. */
export function reviewTests(open, team, browser) {
  const as = async (name, hash = "", size = undefined) =>
    (await open(`${team().url}#files`, size)).signedIn(tokenOf(name), hash);
  const send = (path, name) => extract({ ...team(), token: tokenOf("Modeller") }, path, { workbook: `team/${name}` });

  async function decide(tab, verdict, comment) {
    await tab.click(`.head .${verdict}`);
    await tab.type("dialog textarea", comment);
    await tab.assertSound();
    await tab.click("dialog .primary");
    await tab.find(".saved", "You ");
  }

  test("a person signs in at the issuer, comes back to where they were, and signs out", async () => {
    const tab = await open(`${team().url}#repo`);
    await tab.find("dialog", "needs to know who you are");
    await tab.assertSound();
    await tab.click(".issuer");
    await tab.type("[name=login]", "cfo\n");
    await tab.find(".user", "cfo@example.com");
    await tab.find("#repo-screen");
    assert.equal(await tab.page.evaluate(() => location.href), `${team().url}#repo`);
    await tab.click(".sign-out");
    await tab.click(".issuer");
    // The issuer asks again, and the service does not know this person.
    await tab.type("[name=login]", "visitor\n");
    await tab.find("dialog", "no user of this service");
    assert.deepEqual(await tab.all(".standings"), []);
  });

  test("a version is added, shown against the last approved one, commented on, rejected, and is in the evidence", async () => {
    const name = `Plan ${browser}.xlsx`;
    const first = join(newFolder(), name);
    copyFileSync(SAMPLE[0], first);
    const modeller = await as("Modeller", "#review");
    await modeller.find(".add-version");
    await (await modeller.page.$("[name=new-version]")).uploadFile(first);
    await modeller.click("dialog .primary");
    await modeller.click(".standings a", name);
    await modeller.find(".standing", "No earlier version was approved");
    assert.deepEqual(await modeller.all(".approve, .reject"), []);

    const controller = await as("Controller");
    await controller.find("h2", "to review");
    await controller.click(".waiting a", name);
    await decide(controller, "approve", "The opening model");

    await modeller.page.bringToFront();
    await modeller.drop(SAMPLE[1]);
    await modeller.type("dialog [name=message]", "Adds freight\n");
    await modeller.find(".conclusion", "5 edits");

    await controller.page.bringToFront();
    await controller.page.goto("about:blank");
    await controller.page.goto(team().url);
    await controller.find(".waiting tr", name);
    assertHas(
      (await controller.all(".waiting tr")).join(),
      "waiting",
      "medium risk",
      "formula overwritten",
      "Adds freight",
      "sent by Modeller",
    );
    await controller.assertSound();
    await controller.click(".waiting a", name);
    await controller.find(".standing", "against the last approved version");
    assertHas(await controller.text(".conclusion"), "5 edits");
    await controller.click(".edit .place", "G23");
    await controller.type("[aria-current] textarea", `Why=5,000? ${MARKUP}`);
    await controller.page.reload();
    await controller.find("textarea.kept");
    await controller.assertSound();
    assert.deepEqual(readFileSync(await controller.download(".head .save-original")), readFileSync(SAMPLE[1]));
    await decide(controller, "reject", "Put the formula back");

    const audit = await as("Audit", "", PHONE);
    assertHas(await (await audit.find(".standings tr", name)).evaluate((row) => row.innerText), "rejected");
    await audit.assertSound();
    const pack = readFileSync(await audit.download(".evidence button", "Download the pack"), "utf8");
    assertHas(pack, sha256(readFileSync(SAMPLE[1])), "The opening model", "Put the formula back", "Why=5,000?");
    await audit.click(".standings a", name);
    assertHas(await audit.text(".standing"), "Controller rejected", "Put the formula back");
    assertHas(await audit.text(".remark"), `Controller Why=5,000? ${MARKUP}`);
    assert.deepEqual(await audit.all("textarea, .approve, .add-version"), []);
    await audit.assertSound();
  });

  test("an approval is of the version that was shown, although a newer one came meanwhile", async () => {
    const name = `Prices ${browser}.xlsx`;
    await send(priced(name, 10), name);
    const tab = await as("Controller", "#review");
    await tab.click(".waiting a", name);
    await tab.find(".head .approve");
    await send(priced(name, 99), name);
    await decide(tab, "approve", "Ten is right");
    await tab.click(".waiting a", name);
    assertHas(await tab.text(".edit"), "10", "99");
    assertHas(await tab.text(".standing"), "waiting");
  });

  test("what a workbook's settings call sensitive is hidden in its review, its history and its grid", async () => {
    const name = `Pay ${browser}.xlsx`;
    await send(priced(name, 48_151, 2), name);
    await send(priced(name, 62_342, 3), name);
    const fields = { workbooks: `team/${name}`, settings_file: "workbooks: [{path: '*', sensitive: [Price]}]" };
    await runJob({ ...team(), token: tokenOf("Admin") }, "configure", fields);
    const tab = await as("Audit", "#review");
    const assertHidden = async (selector) => {
      await tab.find(selector, "Units");
      assert.doesNotMatch(await tab.text("main"), /48,?151|62,?342/);
    };
    await tab.click(".standings a", name);
    await assertHidden("#review-screen .edit");
    await tab.click(".standing a", "Check the whole workbook");
    await assertHidden("#workbook-screen td");
    await tab.goTo("History");
    await tab.click(".workbooks a", name);
    await tab.click(".versions-form .primary");
    await assertHidden("#repo-screen .edit");
  });
}
