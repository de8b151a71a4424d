// The real parts: PostgreSQL and servers from the Python harness, and browsers from the PATH.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { after, describe } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

import { login, request } from "../../src/clients/waystone.js";

export const ADMIN_KEY = "the-tests-admin-key";
export const PATIENCE_MS = 30000;
export const inRepository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const dependency = createRequire(inRepository("src/clients/package.json"));

export async function until(condition) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(20)) {
    const value = await condition();
    if (value) return value;
    assert.ok(Date.now() < deadline, `timed out waiting for ${condition}`);
  }
}

export class Stage {
  #process = spawn(process.env.PYTHON ?? "/usr/bin/python3", [inRepository("tests/browser/stage.py")], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  #exit = once(this.#process, "exit");
  #answers = createInterface({ input: this.#process.stdout })[Symbol.asyncIterator]();

  async #call(number, method, values = [], keywords = {}) {
    this.#process.stdin.write(`${JSON.stringify([number, method, values, keywords])}\n`);
    const { value = '{"error": "the harness has ended"}' } = await this.#answers.next();
    const { result, error } = JSON.parse(value);
    assert.ok(!error, error);
    return result;
  }

  async database() {
    const { number, url } = await this.#call(0, "database");
    return {
      importGrid: (grid, flags) => this.#call(number, "import_grid", [grid], flags),
      importFile: (path, flags) => this.#call(number, "import_file", [path], flags),
      rows: (...statement) => this.#call(number, "rows", statement),
      script: (statements) => this.#call(number, "execute", [statements]),
      /** Runs a statement in a transaction that stays open until the function that it returns is called. */
      hold: (statement) => this.#call(0, "hold", [number, statement]).then((held) => () => this.#call(held, "close")),
      command: (...call) => this.#call(number, "command", call),
      tileOf: (id) => this.#call(number, "tile_of", [id]),
      serve: (settings) => this.#serve(url, settings),
    };
  }

  async #serve(databaseUrl, settings) {
    const { number, url } = await this.#call(0, "server", [databaseUrl], { admin_key: ADMIN_KEY, ...settings });
    return {
      url,
      kill: () => this.#call(number, "kill"),
      terminate: () => this.#call(number, "terminate"),
      /** A frozen server keeps its connections open and answers nothing, like one whose machine has gone. */
      freeze: () => this.#call(0, "signal", [number, "SIGSTOP"]),
      thaw: () => this.#call(0, "signal", [number, "SIGCONT"]),
      restart: () => this.#call(number, "restart"),
      admin: (name, body) => request(url, `/v1/admin/${name}`, { secret: ADMIN_KEY, body }),
      login: (character_id, fields) => login(url, { character_id, ...fields }, ADMIN_KEY),
    };
  }

  async close() {
    this.#process.stdin.end();
    assert.equal((await this.#exit)[0], 0, "a server did not end cleanly");
  }
}

function findProgram(name, variable) {
  const candidates = process.env.PATH.split(delimiter).map((folder) => join(folder, name));
  const path = process.env[variable] ?? candidates.find(existsSync);
  assert.ok(path, `there is no ${name} on the PATH; "./bootstrap check" installs it, or $${variable} can name one`);
  return path;
}

/** An ordinary Firefox, which Playwright drives by WebDriver BiDi. */
export function launchFirefox() {
  const executablePath = findProgram("firefox-esr", "FIREFOX");
  return dependency("playwright-core").firefox.launch({ channel: "moz-firefox", executablePath });
}

/** Defines tests once for each browser, which is launched when a test first asks it for a context. */
export function inEachBrowser(define) {
  for (const [name, launch] of Object.entries({ Chromium: launchChromium, Firefox: launchFirefox })) {
    describe(name, () => {
      let launching;
      after(async () => (await launching)?.close());
      define({ newContext: async (options) => (await (launching ??= launch())).newContext(options) });
    });
  }
}

export function launchChromium(...flags) {
  const executablePath = findProgram("chromium", "CHROMIUM");
  return dependency("playwright-core").chromium.launch({
    executablePath,
    args: ["--disable-gpu", "--disable-quic", ...flags],
  });
}
