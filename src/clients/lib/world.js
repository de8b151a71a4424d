// A world: its description, its catalog, and the tiles that the game has changed.
import { Catalog } from "./catalog.js";

/** @import { Description, Fetcher, Movement, Terrain } from "./types.js" */

const KEPT_CATALOGS = 8;
/** @type {Terrain[]} */
const BUILT_IN_TERRAINS = [
  { terrain: "open", solid: false, cost: 1, blocks_sight: false, symbol: ".", metadata: {} },
  { terrain: "solid", solid: true, cost: 1, blocks_sight: true, symbol: "#", metadata: {} },
];

/** The imported tiles are fetched map by map, when first asked for. */
export class World {
  /** @type {Map<string, Terrain>} */
  terrains = new Map();
  /** @type {Map<string, Movement>} */
  movements = new Map();
  /** @type {Map<string, Map<number, string>>} For each watched map, the terrain of its changed tiles by their index. */
  #changedTiles = new Map();
  #changes = 0;
  #get;

  /** @param {Description} description @param {Fetcher} get @param {Catalog} [catalog] One with the same catalog_id. */
  constructor(description, get, catalog = new Catalog(description, get)) {
    this.description = description;
    this.catalog = catalog;
    this.#get = catalog.get = get;
    this.#define(description);
  }

  /**
   * @param {string} name @param {Fetcher} get
   * @param {Map<unknown, Catalog>} [catalogs] Those of earlier worlds by catalog_id, in the order of their last use.
   */
  static async load(name, get, catalogs = new Map()) {
    const path = `/v1/worlds/${encodeURIComponent(name)}`;
    const description = await get(path, { seconds: 60 });
    const id = description.catalog_id;
    const world = new World(description, (rest, options) => get(path + rest, options), catalogs.get(id));
    catalogs.delete(id);
    if (id !== undefined) catalogs.set(id, world.catalog);
    if (catalogs.size > KEPT_CATALOGS) catalogs.delete(catalogs.keys().next().value);
    return world;
  }

  /** Fetches the terrains and movements again. */
  async reloadDefinitions() {
    const { terrains, movements } = await this.#get("", { seconds: 60 });
    this.#define(Object.assign(this.description, { terrains, movements }));
  }

  /** @param {Description} description */
  #define({ terrains = [], movements = [] }) {
    this.terrains = new Map([...BUILT_IN_TERRAINS, ...terrains].map((one) => [one.terrain, one]));
    this.movements = new Map(movements.map((one) => [one.movement, one]));
    this.#changes++;
  }

  /** Rises whenever an answer about a tile may have changed. */
  get tilesVersion() {
    return this.catalog.tilesVersion + this.#changes;
  }

  /** @param {number} x @param {number} y A world tile. */
  mapAt(x, y) {
    return this.catalog.mapAt(x, y);
  }

  /** @param {number} x @param {number} y @returns {string | undefined} Undefined until that map has arrived. */
  terrainAt(x, y) {
    const map = this.mapAt(x, y);
    if (!map) return "solid";
    const changed = this.#changedTiles.get(map.map_id)?.get((y - map.origin_y) * map.width + x - map.origin_x);
    return changed ?? this.catalog.terrainIn(map, x, y);
  }

  /**
   * @param {number} x @param {number} y @param {string} [movement]
   * @returns {number | null | undefined} Null if it cannot be entered; undefined until that map has arrived.
   */
  costAt(x, y, movement = "walk") {
    if (!this.mapAt(x, y)) return null;
    const name = this.terrainAt(x, y);
    if (name === undefined) return undefined;
    const costs = this.movements.get(movement)?.costs;
    if (costs && Object.hasOwn(costs, name)) return costs[name];
    const terrain = this.terrains.get(name);
    return terrain?.solid ? null : (terrain?.cost ?? 1);
  }

  /** @param {number} x @param {number} y @param {string} [movement] @returns {boolean | undefined} */
  isSolid(x, y, movement) {
    const cost = this.costAt(x, y, movement);
    return cost === undefined ? undefined : cost === null;
  }

  /** For the view. @param {{map_id: string, width: number}} map @param {[number, number, string][]} tiles */
  changeTiles({ map_id, width }, tiles) {
    if (tiles.length === 0) return;
    const changed = this.#changedTiles.get(map_id) ?? new Map();
    for (const [x, y, terrain] of tiles) changed.set(y * width + x, terrain);
    this.#changedTiles.set(map_id, changed);
    this.#changes++;
  }

  /** For the view. @param {string} mapId */
  forgetChangedTiles(mapId) {
    if (this.#changedTiles.delete(mapId)) this.#changes++;
  }

  /** Never rejects. @param {string} mapId */
  loadMap(mapId) {
    return this.catalog.loadMap(mapId);
  }

  /** @param {string} name One of description.assets. @returns {Promise<Blob>} */
  asset(name) {
    return this.catalog.asset(name);
  }
}
