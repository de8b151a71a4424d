// All that the operator is shown of one world.
import { Chart, readMetrics } from "./charts.js";
import { byId, fillDefinitionList, SERVER_URL } from "./dom.js";
import { errorSentence } from "./notices.js";
import { Overview } from "./overview.js";
import { Replay } from "./replay.js";
import { request, World } from "./waystone.js";

const CATALOG_CHECK_MS = 3000;
const ANSWER_SECONDS = 3;

export class WorldMonitor {
  /** @type {import("./replay.js").Position[]} */
  present = [];
  /** @type {Overview | null} */
  overview = null;
  /** Set when another world is chosen, so that a late answer shows nothing. */
  isClosed = false;
  /** @type {number | undefined} */
  #catalogVersion;
  #catalogCheckedAt = -Infinity;
  #charts = [new Chart("tick", "#6fdc8c"), new Chart("commit", "#8fd3ff")];
  #ownerUrl = SERVER_URL;
  #isAsleep = false;
  #admin;

  /** @param {string} world @param {import("./waystone.js").Fetcher} admin @param {() => number} now */
  constructor(world, admin, now) {
    this.world = world;
    this.#admin = admin;
    this.replay = new Replay((name, fields) => this.#query(name, fields), now);
    this.#showState("connecting", "Looking…");
    fillDefinitionList("counts", []);
  }

  /** @param {string} name @param {object} fields */
  async #query(name, fields) {
    return (await this.#admin(`/v1/admin/${name}`, { body: { world: this.world, ...fields } })).rows;
  }

  /** @param {string} status @param {string} text */
  #showState(status, text) {
    byId("world-light").dataset.status = status;
    byId("world-state").textContent = text;
  }

  async refreshOverview() {
    if (this.overview && performance.now() < this.#catalogCheckedAt + CATALOG_CHECK_MS) return;
    const world = await World.load(this.world, this.#admin);
    const version = world.description.catalog_version;
    if (version !== this.#catalogVersion) this.overview = new Overview(world);
    [this.#catalogVersion, this.#catalogCheckedAt] = [version, performance.now()];
  }

  async refreshPresence() {
    this.present = await this.#query("presence", {});
  }

  /** Only the server that has a world knows its state and figures. They need no database, which may be the trouble. */
  async refreshState() {
    /** @param {string} path @param {"json" | "text"} as */
    const ask = (path, as) => request(this.#ownerUrl, path, { as, seconds: ANSWER_SECONDS });
    const [trouble, text] = await Promise.all([
      ask(`/readyz?${new URLSearchParams({ world: this.world })}`, "json").then(() => null, errorSentence),
      ask("/metrics", "text").catch(() => ""),
    ]);
    const metrics = readMetrics(text, this.world);
    if (trouble && !metrics.get("waystone_world_paused")) await this.#findOwner();
    if (this.isClosed) return;
    if (metrics.get("waystone_world_paused")) this.#showState("closed", `Paused. ${trouble ?? ""}`);
    else if (!trouble) this.#showState("connected", "Running");
    else if (this.#isAsleep) this.#showState("connecting", "Asleep, until somebody comes");
    else this.#showState("closed", `Not running. ${trouble}`);
    byId("charts").hidden = metrics.size === 0; // Created worlds have no figures of their own.
    for (const chart of this.#charts) chart.add(metrics);
    const count = (/** @type {string} */ name) => metrics.get(`waystone_${name}`)?.toLocaleString() ?? "–";
    fillDefinitionList("counts", [
      ["present", this.present.length.toLocaleString()],
      ["moving", count("movers")],
      ["ticks", count("tick_seconds_count")],
      ["late ticks", count("tick_overruns_total")],
      ["catalog version", this.#catalogVersion ?? "–"],
    ]);
  }

  async #findOwner() {
    const query = new URLSearchParams({ prefix: this.world, limit: "1" });
    /** @type {{worlds?: {world: string, url: string, asleep?: boolean}[]}} */
    const { worlds } = await this.#admin(`/v1/worlds?${query}`, { seconds: ANSWER_SECONDS }).catch(() => ({}));
    const listed = worlds?.find(({ world }) => world === this.world);
    this.#isAsleep = listed?.asleep ?? false;
    this.#ownerUrl = listed?.url ?? SERVER_URL;
  }
}
