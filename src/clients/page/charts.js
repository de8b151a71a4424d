// Reads /metrics, and charts the mean of a histogram between readings.
import { byId, fitCanvas } from "./dom.js";

const MAX_POINTS = 120;

/** The samples whose only label is this world, by name. @param {string} text @param {string} world */
export function readMetrics(text, world) {
  const label = `{world="${world.replace(/[\\"]/g, "\\$&")}"} `;
  const samples = text
    .split("\n")
    .map((line) => line.split(label))
    .filter((parts) => parts.length === 2);
  return new Map(samples.map(([name, value]) => [name, parseFloat(value)]));
}

export class Chart {
  /** @type {(number | null)[]} Milliseconds; null where nothing was timed. */
  #points = [];
  /** @type {{sum: number, count: number} | null} */
  #last = null;
  #name;
  #color;

  /** @param {"tick" | "commit"} name @param {string} color */
  constructor(name, color) {
    this.#name = name;
    this.#color = color;
  }

  /** @param {Map<string, number>} metrics */
  add(metrics) {
    const [sum, count] = ["sum", "count"].map((part) => metrics.get(`waystone_${this.#name}_seconds_${part}`) ?? 0);
    const last = this.#last;
    const mean = last && count > last.count ? (1000 * (sum - last.sum)) / (count - last.count) : null;
    this.#last = { sum, count };
    this.#points = [...this.#points.slice(1 - MAX_POINTS), mean];
    const newest = this.#points.findLast((point) => point !== null);
    byId(`${this.#name}-now`).textContent = newest === undefined ? "–" : `${newest.toFixed(newest < 10 ? 2 : 0)} ms`;
    this.#draw();
  }

  #draw() {
    const canvas = byId(`${this.#name}-chart`, HTMLCanvasElement);
    const ratio = fitCanvas(canvas);
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    const [width, height] = [canvas.width / ratio, canvas.height / ratio];
    const highest = Math.max(0.1, ...this.#points.map(Number));
    const decade = 10 ** Math.floor(Math.log10(highest));
    const scale = decade * ([1, 2, 5].find((step) => step * decade >= highest) ?? 10);
    const yOf = (/** @type {number} */ ms) => height - 2 - (ms / scale) * (height - 16);
    context.reset();
    context.scale(ratio, ratio);
    context.font = "10px system-ui, sans-serif";
    for (const ms of [0, scale / 2, scale]) {
      context.fillStyle = "#ffffff1c";
      context.fillRect(0, Math.round(yOf(ms)), width, 1);
      context.fillStyle = "#9aa7bd";
      if (ms > 0) context.fillText(`${Number(ms.toPrecision(2))} ms`, 0, yOf(ms) - 4);
    }
    // The first half minute fills the chart, and later readings squeeze it.
    const gap = width / Math.max(30, this.#points.length - 1);
    const line = this.#points.flatMap((ms, index) =>
      ms === null ? [] : [[width - (this.#points.length - 1 - index) * gap, yOf(ms)]],
    );
    if (line.length === 0) return;
    Object.assign(context, {
      strokeStyle: this.#color,
      fillStyle: `${this.#color}28`,
      lineWidth: 1.5,
      lineJoin: "round",
    });
    for (const [x, y] of line) context.lineTo(x, y);
    context.stroke();
    context.lineTo(line[line.length - 1][0], yOf(0));
    context.lineTo(line[0][0], yOf(0));
    context.fill();
  }
}
