// Chromium and Firefox, and what a person does in them. BROWSERS=firefox runs the tests in one alone.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, readdirSync, rmSync, statSync } from "node:fs";
import { basename, delimiter, join } from "node:path";
import { after, afterEach, before, describe } from "node:test";
import axe from "axe-core";
import puppeteer from "puppeteer-core";
import { newFolder } from "./workbooks.js";

export const LAPTOP = { width: 1366, height: 768 };
export const PHONE = { width: 390, height: 740 };
export const PHONE_ON_ITS_SIDE = { width: 740, height: 360 };
/** In milliseconds. Long, because the machine may be busy. No test that passes waits this long. */
const PATIENCE = Number(process.env.PATIENCE ?? 120_000);

function onPath(...names) {
  const places = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  return places.find(existsSync) ?? assert.fail(`${names[0]} is missing: run scripts/setup-service`);
}

/** Neither browser can look up a name, so neither reaches beyond this computer. */
export async function launch(name) {
  const downloads = newFolder();
  const options = {
    chromium: () => ({
      executablePath: onPath("chromium", "google-chrome"),
      downloadBehavior: { policy: "allow", downloadPath: downloads },
      args: [
        "--disable-gpu",
        "--disable-component-update",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        // Chromium's sandbox does not work for root.
        ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
      ],
    }),
    firefox: () => ({
      browser: "firefox",
      executablePath: onPath("firefox-esr", "firefox"),
      extraPrefsFirefox: {
        "network.dns.disabled": true,
        "network.proxy.type": 0,
        "browser.download.folderList": 2,
        "browser.download.dir": downloads,
        "browser.download.alwaysOpenPanel": false,
      },
    }),
  };
  const env = { PATH: process.env.PATH, HOME: newFolder() };
  const browser = await puppeteer.launch({ ...options[name](), env, timeout: PATIENCE, protocolTimeout: 5 * PATIENCE });
  return { browser, open: (url, size) => Tab.open(browser, downloads, url, size) };
}

/** Declares tests once for each browser. They are given `open(url, size)`, and no script of a page may throw. */
export function inEachBrowser(declare, names = ["chromium", "firefox"]) {
  for (const name of process.env.BROWSERS?.split(" ") ?? names) {
    describe(name, () => {
      let launched;
      const tabs = [];
      before(async () => (launched = await launch(name)));
      after(() => launched.browser.close());
      afterEach(async () => {
        const used = tabs.splice(0);
        await Promise.all(used.map((tab) => tab.close()));
        assert.deepEqual(
          used.flatMap(({ errors }) => errors),
          [],
        );
      });
      const open = async (url, size) => {
        tabs.push(await launched.open(url, size));
        return tabs.at(-1);
      };
      declare(open, name);
    });
  }
}

/** Tries an assertion until it holds. */
export async function eventually(check) {
  for (const started = Date.now(); ; await new Promise((resolve) => setTimeout(resolve, 30))) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() - started > PATIENCE) throw error;
    }
  }
}

/** This runs in the page. */
function isOnTop(element) {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  const isInside = left >= 0 && right <= innerWidth + 1 && bottom <= innerHeight + 1;
  return isInside && element.contains(document.elementFromPoint((left + right) / 2, (top + bottom) / 2));
}

/** Selectors look only at what is displayed. */
class Tab {
  errors = [];
  /** The address of each request of the page and its workers. */
  requests = [];

  static async open(browser, downloads, url, size = LAPTOP) {
    const tab = Object.assign(new Tab(), { page: await browser.newPage(), downloads });
    // Firefox also reports here what a page's policy refuses, and one test asks for that.
    tab.page.on("pageerror", (error) => String(error).includes("/leak ") || tab.errors.push(String(error)));
    tab.page.on("request", (request) => tab.requests.push(request.url()));
    await tab.page.setViewport(size);
    await tab.page.goto(url, { timeout: PATIENCE });
    return tab;
  }

  /** The drafts that the page keeps would otherwise reach the next test. */
  async close() {
    await this.page.evaluate(async () => {
      if (!location.protocol.startsWith("http")) return;
      localStorage.clear();
      await new Promise((resolve) => (indexedDB.deleteDatabase("xldiff").onsuccess = resolve));
    });
    await this.page.close();
  }

  /** Gives the page a token, as if it had been typed, and goes to one of its addresses. */
  async signedIn(token, hash) {
    await this.page.evaluate((token) => sessionStorage.setItem("token", token), token);
    await this.page.evaluate((hash) => history.replaceState(null, "", location.pathname + hash), hash);
    await this.page.reload({ timeout: PATIENCE });
    return this;
  }

  /** From now on no job is started, until the function that this gives is called. */
  async holdJobs() {
    await this.page.evaluate(() => {
      const [gate, send, post] = [
        new Promise((resolve) => (window.release = resolve)),
        fetch,
        Worker.prototype.postMessage,
      ];
      window.fetch = async (url, options) => (options?.method === "POST" && (await gate), send(url, options));
      Worker.prototype.postMessage = function (job) {
        gate.then(() => post.call(this, job));
      };
    });
    return () => this.page.evaluate(() => window.release());
  }

  /** Runs `read` in the page, on the elements that a selector finds. */
  all(selector, read = (found) => found.map((element) => element.innerText)) {
    const found = `[...document.querySelectorAll(${JSON.stringify(selector)})].filter((it) => it.checkVisibility())`;
    return this.page.evaluate(`(${read})(${found})`);
  }

  /** Waits for the first element that has some text. */
  find(selector, text = "") {
    const search = (selector, text) =>
      [...document.querySelectorAll(selector)].find((it) => it.checkVisibility() && it.innerText.includes(text));
    return eventually(async () => {
      const element = (await this.page.evaluateHandle(search, selector, text)).asElement();
      return element ?? assert.fail(`no ${selector} has "${text}": ${await this.all(`${selector}, .error`)}`);
    });
  }

  async text(selector) {
    return (await this.find(selector)).evaluate((element) => element.innerText);
  }

  /** It tries again if the element was drawn anew meanwhile. */
  click(selector, text) {
    return eventually(async () => {
      const element = await this.find(selector, text);
      if (!(await element.evaluate(isOnTop))) await element.evaluate((it) => it.scrollIntoView({ block: "center" }));
      await element.click();
    });
  }

  /** Follows a link of the header, and waits for its screen. */
  async goTo(screen) {
    await this.click("header a", screen);
    await this.find("header a[aria-current]", screen);
  }

  async type(selector, text) {
    await (await this.find(selector)).evaluate((input) => (input.focus(), input.select()));
    await this.page.keyboard.type(text);
  }

  /** The files count as saved in the order given, and are dropped in the opposite order. */
  async drop(...paths) {
    const files = paths.map((path, lastModified) => [basename(path), readFileSync(path, "base64"), lastModified]);
    await this.find("header");
    await this.page.evaluate((files) => {
      const dataTransfer = new DataTransfer();
      for (const [name, content, lastModified] of files.reverse()) {
        dataTransfer.items.add(
          new File([Uint8Array.from(atob(content), (it) => it.charCodeAt(0))], name, { lastModified }),
        );
      }
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    }, files);
  }

  /** Clicks, and gives the path of the file that the browser saves. */
  async download(selector, text) {
    for (const name of readdirSync(this.downloads)) rmSync(join(this.downloads, name));
    await this.click(selector, text);
    return eventually(() => {
      const [name, ...drafts] = readdirSync(this.downloads);
      const path = join(this.downloads, name);
      assert.ok(drafts.length === 0 && !/^\.|\.(crdownload|part)$/.test(name) && statSync(path).size > 0);
      return path;
    });
  }

  /** Downloads one of a comparison's formats. */
  async downloadReport(extension) {
    if ((await this.all(".menu[open]")).length === 0) await this.click(".menu summary");
    return this.download(`.save-${extension}`);
  }

  /** The text of the pages that the browser prints, on one line. */
  async printed() {
    const text = execFileSync("pdftotext", ["-raw", "-", "-"], {
      input: await this.page.pdf({ format: "a4" }),
      encoding: "utf8",
    });
    return text.replace(/\s+/g, " ");
  }

  /** Waits until an element is in the window, with nothing over its middle. */
  seen(selector, text) {
    return eventually(async () =>
      assert.ok(await (await this.find(selector, text)).evaluate(isOnTop), `${selector} ${text ?? ""} cannot be seen`),
    );
  }

  /** axe-core finds nothing serious, the page is no wider than the window, no text became markup, and none names a flag. */
  async assertSound() {
    await this.page.evaluate(`${axe.source}; null`);
    const options = { resultTypes: ["violations"], preload: false };
    const found = await this.page.evaluate(
      async (it) => JSON.stringify((await window.axe.run(it)).violations),
      options,
    );
    const serious = JSON.parse(found).filter(({ impact }) => ["serious", "critical"].includes(impact));
    assert.deepEqual(
      serious.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
      [],
    );
    const read = () => [
      document.querySelectorAll('img:not([src^="data:"])').length,
      document.body.scrollWidth > innerWidth,
    ];
    assert.deepEqual(await this.page.evaluate(read), [0, false]);
    assert.doesNotMatch(await this.text("body"), /\s--[a-z]{3}/);
  }
}

export function assertHas(text, ...parts) {
  for (const part of parts) assert.ok(text.includes(part), `"${part.slice(0, 99)}" is not in: ${text.slice(0, 2000)}`);
}
