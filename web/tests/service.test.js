// The page as `xldiff serve` serves it, with a Snapshot Repo on a git host.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after, before } from "node:test";
import { inEachBrowser } from "./support/browsers.js";
import { addVersions, historyTests } from "./support/history.js";
import { PYTHON, serve, start } from "./support/programs.js";
import { reviewTests, startTeam } from "./support/review.js";
import { screenTests } from "./support/screens.js";
import { newFolder, project } from "./support/workbooks.js";

let gitHost, service, team;

before(async () => {
  const home = newFolder();
  execFileSync("git", ["init", "--quiet", "--bare", join(home, "repo")]);
  gitHost = await start(PYTHON, [project("tests/service/support/git_host.py"), "git-password"], {}, home);
  service = await serve({
    SNAPSHOT_REPO_URL: `https://127.0.0.1:${gitHost.greeting.split(" ")[0]}/repo`,
    SNAPSHOT_REPO_TOKEN: "git-password",
    GIT_SSL_CAINFO: join(home, "cert.pem"),
  });
  await addVersions(service);
  team = await startTeam(serve);
});
after(() => Promise.all([service, gitHost, team].map((it) => it?.stop())));

inEachBrowser((open, browser) => {
  reviewTests(open, () => team, browser);
  // Firefox runs these on the static page, whose screens are the same scripts.
  if (browser === "chromium") screenTests((size) => open(`${service.url}#files`, size));
  historyTests((hash, size) => open(service.url + hash, size));
});
