// The operator's view. The admin key stays in its field: it is neither stored nor put in an address.
import { Chart, readMetrics } from "./charts.js";
import { byId, element, errorSentence, SERVER_URL, fillDefinitionList } from "./dom.js";
import { Overview } from "./overview.js";
import { Replay } from "./replay.js";
import { request, World } from "./waystone.js";

const REFRESH_MS = 1000;
const slider = byId("replay-time", HTMLInputElement);
const worldChoice = byId("operated-world", HTMLSelectElement);
const playButton = byId("replay-play", HTMLButtonElement);

/** @param {string} path @param {import("./waystone.js").RequestOptions} [options] */
async function adminRequest(path, options, url = SERVER_URL) {
  const withKey = { secret: byId("key", HTMLInputElement).value.trim(), ...options };
  return request(url, path, withKey).catch((error) =>
    error.status === 421 ? request(error.url, path, withKey) : Promise.reject(error),
  );
}

const showError = (/** @type {unknown} */ error) => (byId("operator-error").textContent = errorSentence(error));

/** All that is shown of one world. */
class WorldMonitor {
  /** @type {import("./replay.js").Position[]} */
  present = [];
  /** @type {Overview | null} */
  overview = null;
  #charts = [new Chart("tick", "#6fdc8c"), new Chart("commit", "#8fd3ff")];
  #ownerUrl = SERVER_URL;

  /** @param {string} world @param {() => number} now */
  constructor(world, now) {
    this.world = world;
    this.replay = new Replay((name, fields) => this.#query(name, fields), now, showError);
  }

  /** @param {string} name @param {object} fields */
  async #query(name, fields) {
    return (await adminRequest(`/v1/admin/${name}`, { body: { world: this.world, ...fields } })).rows;
  }

  /** Only the server that has a world has its figures. */
  async #readMetrics() {
    const read = async () => readMetrics(await adminRequest("/metrics", { as: "text" }, this.#ownerUrl), this.world);
    const metrics = await read().catch(() => null);
    if (metrics?.has("waystone_tick_seconds_count")) return metrics;
    /** @type {{worlds: {world: string, url: string | null}[]}} */
    const { worlds } = await adminRequest("/v1/worlds");
    this.#ownerUrl = worlds.find(({ world }) => world === this.world)?.url ?? SERVER_URL;
    return read();
  }

  async refresh() {
    this.overview ??= new Overview(await World.load(this.world, adminRequest));
    const [present, metrics] = await Promise.all([this.#query("presence", {}), this.#readMetrics()]);
    this.present = present;
    if (worldChoice.value !== this.world) return;
    for (const chart of this.#charts) chart.add(metrics);
    const count = (/** @type {string} */ name) => metrics.get(`waystone_${name}`)?.toLocaleString() ?? "–";
    fillDefinitionList("counts", [
      ["present", present.length.toLocaleString()],
      ["moving", count("movers")],
      ["ticks", count("tick_seconds_count")],
      ["late ticks", count("tick_overruns_total")],
    ]);
  }
}

export class Operator {
  /** @type {WorldMonitor | null} */
  #monitor = null;
  /** @type {string | undefined} */
  #playedWorld;
  /** @type {number | null} The moment replayed, in Unix seconds; null for live. */
  #time = null;
  #playing = false;
  #drawnAt = 0;
  #refreshing = false;
  #now;
  /** @type {import("./replay.js").Position[]} */
  positions = [];

  /** @param {() => number} now Server time. */
  constructor(now) {
    this.#now = now;
    byId("key-form").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#open().catch((error) => (byId("key-error").textContent = errorSentence(error)));
    });
    worldChoice.addEventListener("change", () => this.#choose());
    slider.addEventListener("input", () => this.#seek(slider.valueAsNumber < 0 ? now() + slider.valueAsNumber : null));
    playButton.addEventListener("click", () => this.#seek(this.#time, !this.#playing));
    byId("replay-live").addEventListener("click", () => this.#seek(null));
    setInterval(() => this.#refresh(), REFRESH_MS);
  }

  /** @param {boolean} shown @param {string | undefined} playedWorld The one to start with. */
  show(shown, playedWorld) {
    byId("operator").hidden = !shown;
    this.#playedWorld = playedWorld;
    if (shown) byId("key").focus();
  }

  async #open() {
    /** @type {{worlds: {world: string}[]}} */
    const { worlds } = await adminRequest("/v1/worlds");
    // A blank key gets the guests' list, so it takes an admin route to try it.
    await adminRequest("/v1/admin/is_open", { body: { world: worlds[0]?.world ?? "demo", x: 0, y: 0 } });
    const options = worlds.map(({ world }) =>
      Object.assign(element("option", world), { value: world, selected: world === this.#playedWorld }),
    );
    worldChoice.replaceChildren(...options);
    byId("key-form").hidden = true;
    byId("console").hidden = false;
    this.#choose();
  }

  #choose() {
    this.#monitor = new WorldMonitor(worldChoice.value, this.#now);
    this.#seek(null);
    void this.#refresh();
  }

  async #refresh() {
    if (!this.#monitor || this.#refreshing || byId("operator").hidden || document.hidden) return;
    this.#refreshing = true;
    await this.#monitor
      .refresh()
      .then(() => this.#time === null && (byId("operator-error").textContent = ""), showError);
    this.#refreshing = false;
  }

  /** @param {number | null} time */
  #seek(time, playing = false) {
    this.#time = time;
    this.#playing = playing;
    playButton.disabled = time === null;
    playButton.textContent = playing ? "Pause" : "Play";
    byId("replay-live").ariaPressed = String(time === null);
    if (time === null) slider.valueAsNumber = 0;
  }

  draw() {
    const monitor = this.#monitor;
    if (!monitor?.overview) return;
    const now = this.#now();
    const positions = this.#time === null ? monitor.present : monitor.replay.at(this.#time);
    if (this.#time !== null && this.#playing && positions) {
      this.#time += Math.max(0, Math.min(0.25, now - this.#drawnAt));
      slider.valueAsNumber = this.#time - now;
    }
    this.#drawnAt = now;
    byId("replay-label").textContent = new Date((this.#time ?? now) * 1000).toLocaleTimeString();
    this.positions = positions ?? this.positions;
    monitor.overview.draw(byId("overview", HTMLCanvasElement), this.positions);
  }
}
