// What the worlds with one catalog_id share: their maps as imported, and their assets. Each is fetched once.

/** @import { Description, Fetcher, MapExtent } from "./types.js" */

const CELL_TILES = 64;
/** @param {number} column @param {number} row */
const cellKey = (column, row) => column * 65536 + row;

export class Catalog {
  /** Rises whenever a map's tiles arrive. */
  tilesVersion = 0;
  /** @type {Map<number, MapExtent[]>} Later maps first: they win where two overlap. */
  #cells = new Map();
  /** @type {Map<string, {solid: string[], terrain?: {names: string[], rows: number[][]}}>} */
  #maps = new Map();
  /** @type {Map<string, Promise<void>>} */
  #loads = new Map();
  /** @type {Map<string, Promise<Blob>>} */
  #assets = new Map();

  /** @param {Description} description @param {Fetcher} get */
  constructor(description, get) {
    /** Fetches from the world that was entered last, since an earlier one may be private or gone. */
    this.get = get;
    for (const map of description.maps) {
      const [right, bottom] = [map.origin_x + map.width, map.origin_y + map.height];
      for (let row = Math.floor(map.origin_y / CELL_TILES); row * CELL_TILES < bottom; row++) {
        for (let column = Math.floor(map.origin_x / CELL_TILES); column * CELL_TILES < right; column++) {
          const key = cellKey(column, row);
          if (!this.#cells.get(key)?.unshift(map)) this.#cells.set(key, [map]);
        }
      }
    }
  }

  /** @param {number} x @param {number} y A world tile. */
  mapAt(x, y) {
    const holds = (/** @type {MapExtent} */ map) =>
      x >= map.origin_x && y >= map.origin_y && x < map.origin_x + map.width && y < map.origin_y + map.height;
    return this.#cells.get(cellKey(Math.floor(x / CELL_TILES), Math.floor(y / CELL_TILES)))?.find(holds);
  }

  /** @param {number} x @param {number} y @returns {boolean | undefined} Undefined until that map has arrived. */
  isSolid(x, y) {
    const map = this.mapAt(x, y);
    if (!map) return true;
    const tiles = this.#tilesOf(map);
    return tiles && tiles.solid[y - map.origin_y][x - map.origin_x] === "#";
  }

  /** @param {MapExtent} map @param {number} x @param {number} y @returns {string | undefined} */
  terrainIn(map, x, y) {
    const tiles = this.#tilesOf(map);
    if (!tiles) return undefined;
    const [column, row] = [x - map.origin_x, y - map.origin_y];
    const { solid, terrain } = tiles;
    return terrain?.names[terrain.rows[row][column] - 1] ?? (solid[row][column] === "#" ? "solid" : "open");
  }

  /** @param {MapExtent} map */
  #tilesOf({ map_id }) {
    return this.#maps.get(map_id) ?? void this.loadMap(map_id);
  }

  /** Never rejects: after a failure, a call a second later tries again. @param {string} mapId */
  loadMap(mapId) {
    let load = this.#loads.get(mapId);
    if (!load) {
      load = this.get(`/maps/${encodeURIComponent(mapId)}`).then(
        ({ solid, terrain }) => {
          this.#maps.set(mapId, { solid, terrain });
          this.tilesVersion++;
        },
        () => void setTimeout(() => this.#loads.delete(mapId), 1000),
      );
      this.#loads.set(mapId, load);
    }
    return load;
  }

  /** A failure is not kept. @param {string} name */
  asset(name) {
    let asset = this.#assets.get(name);
    if (!asset) {
      asset = this.get(`/assets/${encodeURIComponent(name)}`, { as: "blob", seconds: 120 });
      this.#assets.set(name, asset);
      asset.catch(() => this.#assets.delete(name));
    }
    return asset;
  }
}
