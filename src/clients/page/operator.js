// The operator's view. The admin key is neither stored nor put in an address.
import { withKey, WRONG_KEY } from "./admin.js";
import { byId, element } from "./dom.js";
import { errorSentence } from "./notices.js";
import { Timeline } from "./timeline.js";
import { WorldMonitor } from "./world_monitor.js";

const REFRESH_MS = 1000;
const LISTED_WORLDS = 100;
const LISTED_FAILURES = 20;
const keyBox = byId("key", HTMLInputElement);
const searchBox = byId("world-search", HTMLInputElement);
const worldChoice = byId("operated-world", HTMLSelectElement);

export class Operator {
  /** @type {import("./replay.js").Position[]} */
  positions = [];
  /** @type {import("./sprites.js").Tag[]} The names of the last frame. */
  tags = [];
  timeline = new Timeline(() => this.#monitor?.replay.seek());
  /** @type {WorldMonitor | null} */
  #monitor = null;
  /** @type {string | undefined} */
  #playedWorld;
  #admin = withKey("");
  /** @type {Map<string, unknown>} For each thing that is refreshed, why it last failed. */
  #errors = new Map();
  /** @type {Set<string>} */
  #refreshing = new Set();

  constructor() {
    byId("key-form").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#open().catch((error) => this.#askForKey(error.status === 401 ? WRONG_KEY : errorSentence(error)));
    });
    byId("change-key").addEventListener("click", () => this.#askForKey(""));
    worldChoice.addEventListener("change", () => this.#choose(worldChoice.value));
    searchBox.addEventListener("input", () => this.#listWorlds(true).catch(() => {})); // The next refresh shows it.
    setInterval(() => this.#refresh(), REFRESH_MS);
  }

  /** @param {boolean} shown @param {string | undefined} playedWorld The one to start with. */
  show(shown, playedWorld) {
    byId("operator").hidden = !shown;
    this.#playedWorld = playedWorld;
    if (shown) keyBox.focus();
  }

  /** @param {string} reason */
  #askForKey(reason) {
    byId("key-error").textContent = reason;
    byId("key-form").hidden = false;
    byId("console").hidden = true;
    keyBox.select();
  }

  async #open() {
    this.#admin = withKey(keyBox.value.trim());
    const [{ worlds }] = await Promise.all([this.#admin("/v1/worlds"), this.timeline.readServerClock()]);
    byId("key-form").hidden = true;
    byId("console").hidden = false;
    this.#choose(this.#monitor?.world ?? this.#playedWorld ?? worlds[0]?.world);
  }

  /** @param {string | undefined} world */
  #choose(world) {
    if (this.#monitor) this.#monitor.isClosed = true;
    this.#monitor = world === undefined ? null : new WorldMonitor(world, this.#admin, () => this.timeline.now());
    [this.positions, this.#errors, this.#refreshing] = [[], new Map(), new Set()];
    this.timeline.seek(null);
    this.#refresh();
  }

  /** Each part goes on by itself, so that one that hangs with the database does not hide the others. */
  #refresh() {
    if (byId("console").hidden || byId("operator").hidden || document.hidden) return;
    const [monitor, errors, refreshing] = [this.#monitor, this.#errors, this.#refreshing];
    const parts = {
      state: () => monitor?.refreshState(),
      presence: () => monitor?.refreshPresence(),
      overview: () => monitor?.refreshOverview(),
      worlds: () => this.#listWorlds(false),
      failures: () => this.#listFailures(),
      clock: () => this.timeline.readServerClock(),
    };
    for (const [name, refresh] of Object.entries(parts)) {
      if (refreshing.has(name)) continue;
      refreshing.add(name);
      Promise.resolve(refresh())
        .then(() => errors.delete(name))
        .catch((error) => {
          errors.set(name, error);
          if (error.status === 401 && errors === this.#errors && !byId("console").hidden) this.#askForKey(WRONG_KEY);
        })
        .finally(() => refreshing.delete(name));
    }
  }

  /** @param {boolean} choosesMatch */
  async #listWorlds(choosesMatch) {
    const prefix = searchBox.value.trim();
    // The imported worlds come first, since created ones may be thousands.
    const paths = ["/v1/worlds", `/v1/worlds?${new URLSearchParams({ prefix, limit: String(LISTED_WORLDS) })}`];
    const lists = await Promise.all(paths.map(async (path) => (await this.#admin(path)).worlds));
    if (prefix !== searchBox.value.trim()) return;
    /** @type {string[]} */
    const matches = lists.flat().flatMap(({ world }) => (world.startsWith(prefix) ? world : []));
    const best = matches.includes(prefix) ? prefix : matches[0];
    if (best !== undefined && best !== this.#monitor?.world && (!this.#monitor || (choosesMatch && prefix))) {
      this.#choose(best);
    }
    const names = [...new Set(matches.concat(this.#monitor?.world ?? []))];
    // An open list would close if its options were replaced.
    if (JSON.stringify(names) !== JSON.stringify([...worldChoice.options].map(({ value }) => value))) {
      worldChoice.replaceChildren(...names.map((name) => new Option(name, name)));
    }
    if (worldChoice.value !== this.#monitor?.world) worldChoice.value = this.#monitor?.world ?? "";
    const more = lists[1].length >= LISTED_WORLDS ? "There may be more. Type the start of a name." : "";
    byId("world-matches").textContent = matches.length === 0 ? "No world's name starts with that." : more;
  }

  async #listFailures() {
    const { rows } = await this.#admin("/v1/admin/recent_handler_failures", { body: { max_count: LISTED_FAILURES } });
    const lines = rows.map((/** @type {any} */ { event_id, handler, sqlstate, message, failed_at, world }) => {
      const where = `${new Date(failed_at * 1000).toLocaleString()} · ${world} · event ${event_id} · ${sqlstate}`;
      return element("li", element("b", handler), element("p", message), element("small", where));
    });
    if (lines.length === 0) lines.push(element("li", element("small", "None")));
    const list = byId("failures");
    if (list.textContent !== lines.map((/** @type {Node} */ line) => line.textContent).join(""))
      list.replaceChildren(...lines);
  }

  draw() {
    const [monitor, { time, isPlaying }] = [this.#monitor, this.timeline];
    if (byId("console").hidden) return;
    const positions = time === null ? monitor?.present : monitor?.replay.at(time, monitor.present, isPlaying);
    this.timeline.advance(Boolean(positions));
    const error = monitor?.replay.error ?? this.#errors.values().next().value;
    const text = error ? errorSentence(error) : "";
    if (byId("operator-error").textContent !== text) byId("operator-error").textContent = text;
    this.positions = positions ?? (monitor?.replay.error ? [] : this.positions);
    const canvas = byId("overview", HTMLCanvasElement);
    if (monitor?.overview) this.tags = monitor.overview.draw(canvas, this.positions);
    else canvas.getContext("2d")?.reset();
  }
}
