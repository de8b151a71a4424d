// Usage: node page.mjs URL CHARACTERS SECONDS [SCREENSHOT]. Prints the page's frame figures as JSON.
import { launchChromium, until } from "../browser/stage.js";

const [url, characters, seconds, screenshot] = process.argv.slice(2);
const browser = await launchChromium();
try {
  const tab = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  await tab.goto(url);
  await until(() => tab.evaluate((count) => window.waystone?.scene?.placed.length > count, Number(characters)));
  const record = (seconds) =>
    new Promise((resolve) => {
      const { client, scene } = window.waystone;
      const frames = [];
      requestAnimationFrame(function note(time) {
        const isSampled = frames.length % 20 === 0;
        const moving = isSampled ? scene.placed.filter(({ body }) => client.poseOf(body).moving).length : null;
        frames.push({ time, drawn: scene.placed.length, moving });
        if (time - frames[0].time < seconds * 1000) requestAnimationFrame(note);
        else resolve(frames);
      });
    });
  await tab.evaluate(record, 2); // Lets the figures be painted and the code be compiled.

  const session = await tab.context().newCDPSession(tab);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const busySeconds = async () =>
    (await session.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration").value;
  const busyBefore = await busySeconds();
  const frames = await tab.evaluate(record, Number(seconds));
  const busy = (await busySeconds()) - busyBefore;
  if (screenshot) await tab.screenshot({ path: screenshot });

  const gaps = frames.slice(1).map(({ time }, index) => time - frames[index].time);
  const moving = frames.flatMap((frame) => frame.moving ?? []);
  const figures = {
    frames_per_second: (1000 * gaps.length) / (frames.at(-1).time - frames[0].time),
    p99_frame_ms: gaps.sort((a, b) => a - b)[Math.floor(gaps.length * 0.99)],
    cpu_ms_per_frame: (1000 * busy) / frames.length,
    fewest_drawn: Math.min(...frames.map(({ drawn }) => drawn)),
    mean_moving: moving.reduce((sum, count) => sum + count) / moving.length,
  };
  console.log(JSON.stringify(figures));
} finally {
  await browser.close();
}
