// Tabs of a browser, and what the tests ask of the page.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";

import { dependency, launchChromium, PATIENCE_MS, until } from "./stage.js";

/** A profile with storage of its own. */
export async function newProfile(t, browser, options = { viewport: { width: 800, height: 600 } }) {
  const profile = await browser.newContext(options);
  t.after(() => profile.close());
  return profile;
}

/**
 * Any uncaught error, or breach of the Content-Security-Policy, fails the test when it ends.
 * The owner is a profile, or a browser in which to make one.
 */
export async function openTab(t, owner, url, options) {
  const tab = await (owner.newContext ? await newProfile(t, owner, options) : owner).newPage();
  const faults = [];
  tab.setDefaultTimeout(PATIENCE_MS);
  // Firefox reports a socket that cannot connect in the same way, and a test's server ends before its tabs.
  tab.on(
    "pageerror",
    ({ stack }) => /^Firefox can.t establish|^The connection to ws:/.test(stack) || faults.push(stack),
  );
  tab.on("console", (line) => line.text().includes("Content Security Policy") && faults.push(line.text()));
  t.after(async () => {
    await tab.close();
    assert.deepEqual(faults, []);
  });
  await tab.goto(url);
  return tab;
}

export const joined = (tab) => until(() => tab.evaluate(() => window.waystone?.scene?.placed.length > 0));

export async function playIn(owner, t, { url }, query, options) {
  const tab = await openTab(t, owner, `${url}/?${new URLSearchParams(query)}`, options);
  await joined(tab);
  return tab;
}

export const showsText = (tab, selector, text) => tab.locator(selector, { hasText: text }).first().waitFor();

export const press = (tab, name) => tab.getByRole("button", { name, exact: true }).click();

/** Sends the canvas a touch's events, each [type, finger, x, y]. Playwright has no pinch, and in Firefox no tap. */
export const touch = (tab, ...events) =>
  tab.evaluate((events) => {
    for (const [type, pointerId, clientX, clientY] of events) {
      const event = new PointerEvent(`pointer${type}`, { pointerId, clientX, clientY, pointerType: "touch" });
      document.getElementById("scene").dispatchEvent(event);
    }
  }, events);

/** Playwright keeps the tabs of a browser that it launched visible. Those of one that it only visits can hide. */
export async function launchUntamed() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  const browser = await launchChromium(`--remote-debugging-port=${port}`);
  const visit = await dependency("playwright-core").chromium.connectOverCDP(`http://127.0.0.1:${port}`, {
    noDefaults: true,
  });
  return { window: visit.contexts()[0], close: () => visit.close().then(() => browser.close()) };
}

/** Where the tab draws a character, in tiles; null while it moves or is not on the screen. */
export function restingPlace(tab, name) {
  return tab.evaluate((name) => {
    const { client, scene } = window.waystone;
    const body = scene.placed.find(({ body }) => body.display_name === name)?.body;
    const pose = body && client.poseOf(body);
    return pose && !pose.moving ? [pose.x, pose.y] : null;
  }, name);
}

export const seesAt = (tab, name, x, y) =>
  until(async () => String((await restingPlace(tab, name))?.map(Math.floor)) === `${x},${y}`);

/** Where a tile is on the screen, once the camera has come to rest. */
export async function pointOf(tab, x, y) {
  const nextCamera = () =>
    tab.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => resolve(window.waystone.scene.camera))));
  const { left, top, tilePx } = await until(async () => {
    const [before, camera] = [await nextCamera(), await nextCamera()];
    return before.left === camera.left && before.top === camera.top && camera;
  });
  return [(x + 0.5) * tilePx - left, (y + 0.5) * tilePx - top];
}

export const clickTile = async (tab, x, y) => tab.mouse.click(...(await pointOf(tab, x, y)));

/** The canvas's colour in the middle of a tile, as "red,green,blue,alpha". */
export async function colorAt(tab, x, y) {
  return tab.evaluate(
    ([x, y]) => document.getElementById("scene").getContext("2d").getImageData(x, y, 1, 1).data.join(),
    await pointOf(tab, x, y),
  );
}
