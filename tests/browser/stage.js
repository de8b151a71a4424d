// The real parts: PostgreSQL and servers from the Python harness, and Chromium from the PATH.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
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
      rows: (...statement) => this.#call(number, "rows", statement),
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

/** $CHROMIUM names another browser. */
export function launchChromium(...flags) {
  const candidates = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? candidates.find(existsSync);
  assert.ok(executablePath, 'there is no chromium on the PATH; "./bootstrap check" installs it');
  return dependency("playwright-core").chromium.launch({
    executablePath,
    args: ["--disable-gpu", "--disable-quic", ...flags],
  });
}
