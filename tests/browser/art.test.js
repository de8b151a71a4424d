// From a map file through import to the page's pixels, beside what Tiled's own tmxrasterizer draws.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";

import { IMAGES, LDTK_PROJECT, LDTK_AS_TILED, SCENES, tiledMap, tiles } from "./art_maps.js";
import { ADMIN_KEY, launchChromium, Stage, until } from "./stage.js";
import { joined, openTab } from "./tabs.js";

const EXAMPLES = "/usr/share/doc/tiled/examples";

const stage = new Stage();
const [browser, database, folder] = await Promise.all([
  launchChromium(),
  stage.database(),
  mkdtemp(join(tmpdir(), "waystone-art-")),
]);
after(() => Promise.all([browser.close(), stage.close(), rm(folder, { recursive: true })]));

const easel = await browser.newPage();
for (const [name, size] of Object.entries(IMAGES)) {
  // No two pixels near each other are alike, so any shift or flip shows. Some are clear, and some magenta.
  const url = await easel.evaluate(([width, height]) => {
    const context = Object.assign(document.createElement("canvas"), { width, height }).getContext("2d");
    for (let at = 0; at < width * height; at++) {
      const [x, y] = [at % width, Math.floor(at / width)];
      const color = `rgb(${(x * 37) % 256} ${(y * 53) % 256} ${(x * 5 + y * 3 + width) % 256})`;
      context.fillStyle = (x + y) % 7 === 0 ? "#0000" : (x + y) % 7 === 1 ? "#f0f" : color;
      context.fillRect(x, y, 1, 1);
    }
    return context.canvas.toDataURL();
  }, size);
  await writeFile(join(folder, name), url.split(",")[1], "base64");
}

async function save(name, content) {
  await writeFile(join(folder, name), JSON.stringify(content));
  return join(folder, name);
}

await database.importFile(await save("first.json", tiledMap([tiles("1234 2341 3412")])), { world: "first" });
const server = await database.serve({ guests: true });
await easel.goto(`${server.url}/healthz`);

async function rasterize(path, flags) {
  const picture = join(folder, "reference.png");
  const env = { ...process.env, QT_QPA_PLATFORM: "offscreen", XDG_RUNTIME_DIR: folder };
  await promisify(execFile)("tmxrasterizer", ["--no-smoothing", ...flags, path, picture], { env });
  return readFile(picture, "base64");
}

/** The share of pixels in which the page differs from Tiled. corner is that of Tiled's picture, in the art's pixels. */
async function difference(world, path, { corner = [0, 0], stepPx = 16, background, ms = 0, zoom = 1, flags = [] }) {
  const reference = await rasterize(path, ["--scale", `${zoom}`, "--advance-animations", `${ms}`, ...flags]);
  return easel.evaluate(
    async ({ world, reference, corner, stepPx, background, ms, zoom, key }) => {
      const [{ COLORS, Ground }, { newCanvas }] = await Promise.all([import("/ground.js"), import("/dom.js")]);
      const headers = { Authorization: `Bearer ${key}` };
      const get = (rest) => fetch(`/v1/worlds/${encodeURIComponent(world)}${rest}`, { headers });
      const asset = async (name) => (await get(`/assets/${name}`)).blob();
      const ground = new Ground({ description: await (await get("")).json(), asset });
      await ground.ready;
      const picture = await createImageBitmap(new Blob([Uint8Array.from(atob(reference), (c) => c.charCodeAt(0))]));
      const [ours, theirs] = [0, 1].map(() => newCanvas(picture.width, picture.height));
      const camera = { left: corner[0] * zoom, top: corner[1] * zoom, tilePx: stepPx * zoom };
      // An earlier frame comes first, so that a square which is kept too long shows.
      for (const at of [0, ms]) for (const part of ["below", "above"]) ground.draw(ours, camera, part, at / 1000);
      theirs.fillStyle = background ?? COLORS.void; // tmxrasterizer leaves the background out.
      theirs.fillRect(0, 0, picture.width, picture.height);
      theirs.drawImage(picture, 0, 0);
      const [a, b] = [ours, theirs].map((context) => context.getImageData(0, 0, picture.width, picture.height).data);
      let count = 0;
      for (let at = 0; at < a.length; at += 4) count += [0, 1, 2].some((i) => Math.abs(a[at + i] - b[at + i]) > 4);
      return count / (a.length / 4);
    },
    { world, reference, corner, stepPx, background, ms, zoom, key: ADMIN_KEY },
  );
}

for (const [name, { map, reference = map, views = [{}], ...view }] of Object.entries(SCENES)) {
  test(`the page draws ${name} as Tiled does`, async () => {
    await database.importFile(await save(`${name}.json`, map), { world: name });
    const path = await save("reference.json", reference);
    for (const own of views) assert.equal(await difference(name, path, { ...view, ...own }), 0, JSON.stringify(own));
  });
}

test("the page draws an LDtk level as Tiled draws the same tiles", async () => {
  await database.importFile(await save("game.ldtk", LDTK_PROJECT), { world: "ldtk" });
  assert.equal(await difference("ldtk", await save("same.json", LDTK_AS_TILED), { background: "#203040" }), 0);
});

for (const [name, view] of Object.entries({
  "desert.tmx": { stepPx: 32 },
  "isometric_grass_and_water.tmx": { stepPx: 32, corner: [-800, 0] },
  "perspective_walls.tmx": { stepPx: 31 },
  "rpg/island.tmx": { flags: ["--hide-layer", "Objects"] },
  "sewers.tmx": { stepPx: 24 },
})) {
  const path = join(EXAMPLES, name);
  test(`the page draws Tiled's example ${name} as Tiled does`, { skip: !existsSync(path) }, async () => {
    await database.importFile(path, { world: name.replace("/", " ") });
    assert.equal(await difference(name.replace("/", " "), path, view), 0);
  });
}

test("art that fails to arrive is fetched again, and flat colours show meanwhile", async (t) => {
  const context = await browser.newContext({ viewport: { width: 400, height: 300 } });
  const failing = new Set(["art.json", "image-0.png"]);
  await context.route("**/assets/*", (route) =>
    failing.has(route.request().url().split("/").at(-1)) ? route.abort() : route.continue(),
  );
  const tab = await openTab(t, context, `${server.url}/?name=Ada`);
  await joined(tab);
  const showsFlatFloor = () =>
    tab.evaluate(() => {
      const canvas = [...document.querySelectorAll("canvas")].sort((a, b) => b.clientHeight - a.clientHeight)[0];
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      return new Uint32Array(data.buffer).filter((pixel) => pixel === 0xff7cb986).length > 500;
    });
  await until(showsFlatFloor);
  const askedForImage = tab.waitForRequest("**/image-0.png");
  failing.delete("art.json");
  await (await askedForImage).response();
  failing.clear();
  await until(async () => !(await showsFlatFloor()));
});
