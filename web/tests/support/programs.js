// xldiff, and the things that it runs against. All of them listen on loopback.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, dirname, extname, join } from "node:path";
import { createInterface } from "node:readline";
import { newFolder, project } from "./workbooks.js";

export const XLDIFF = process.env.XLDIFF ?? project("target/debug/xldiff");
export const PYTHON = project("target/service-venv/bin/python");

/** Without the settings and git configuration of whoever runs the tests. */
const clean = (home, settings) => ({ cwd: home, env: { PATH: process.env.PATH, HOME: home, ...settings } });

/** What a command prints. It may find something, but not fail. */
export function xldiff(...args) {
  const ran = spawnSync(XLDIFF, args, { ...clean(newFolder()), encoding: "utf8", maxBuffer: 1 << 30 });
  assert.ok(ran.status === 0 || ran.status === 1, `xldiff ${args.join(" ")}: ${ran.error ?? ran.stderr}`);
  return ran.stdout;
}

/** Starts a program, and waits for its first line. */
export async function start(program, args, settings = {}, home = newFolder()) {
  const child = spawn(program, args, clean(home, settings));
  let log = "";
  child.stderr.on("data", (text) => (log = (log + text).slice(-4000)));
  const ended = once(child, "close");
  const [greeting] = await Promise.race([once(createInterface(child.stdout), "line"), ended]);
  assert.equal(typeof greeting, "string", `${program} did not start: ${log}`);
  process.on("exit", () => child.kill());
  const stop = async () => {
    child.kill();
    await ended;
  };
  return { greeting, stop };
}

export async function serve(settings) {
  const { greeting, stop } = await start(XLDIFF, ["serve", "--listen", "127.0.0.1:0", "--data-dir", "data"], settings);
  return { url: `${greeting.replace("Listening on ", "")}/`, token: settings?.API_TOKENS, stop };
}

/** The stack of `infra/template.yaml`. The script gives every AWS client its own endpoint and dummy credentials. */
export async function emulateAws(settings = {}) {
  const args = [
    project("infra/emulate.py"),
    "--programs",
    dirname(XLDIFF),
    ...Object.entries(settings).map((it) => it.join("=")),
  ];
  const { greeting, stop } = await start(PYTHON, args, { AWS_EC2_METADATA_DISABLED: "true" });
  const { url, token, endpoint } = JSON.parse(greeting);
  return { url: `${url}/`, token, endpoint, stop };
}

/** Adds a version to a service's Snapshot Repo. */
export async function extract(service, path, fields) {
  await runJob(service, "extract", { file: new File([await readFile(path)], basename(path)), ...fields });
}

/** Sends a job, and gives its result. */
export async function runJob({ url, token }, command, fields) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.set(name, value);
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const { job_id: id, error } = await (
    await fetch(`${url}api/v1/${command}`, { method: "POST", body, headers })
  ).json();
  assert.ok(id, error);
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, 50));
    const job = await (await fetch(`${url}api/v1/jobs/${id}`, { headers })).json();
    if (job.status === "success") return job.result;
    assert.ok(["queued", "running"].includes(job.status), JSON.stringify(job));
  }
}

const MEDIA_TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".wasm": "application/wasm" };

/** A static host that serves a folder below a path, lets nothing be cached, and notes each request. */
export async function hostFolder(folder) {
  const requests = [];
  const server = createServer(async ({ method, url }, response) => {
    requests.push(`${method} ${url}`);
    const path = new URL(url, "http://127.0.0.1").pathname.replace(/^\/tools/, "").replace(/\/$/, "/index.html");
    const content = await readFile(join(folder, path)).catch(() => null);
    const headers = { "Content-Type": MEDIA_TYPES[extname(path)] ?? "text/plain", "Cache-Control": "no-store" };
    response.writeHead(content ? 200 : 404, headers).end(content);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}/tools/`, requests, stop };
}
