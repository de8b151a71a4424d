// A world's catalog: its description, tiles and art.

/** @import { Description, MapExtent, RequestOptions } from "./types.js" */

const CELL_TILES = 64;
/** @param {number} column @param {number} row */
const cellKey = (column, row) => column * 65536 + row;

/** A world's description, and its solid tiles, which are fetched map by map when first asked for. */
export class World {
  /** Rises whenever a map's tiles arrive. */
  tilesVersion = 0;
  /** @type {Map<number, MapExtent[]>} Later maps first: they win where two overlap. */
  #cells = new Map();
  /** @type {Map<string, string[]>} */
  #solid = new Map();
  /** @type {Map<string, Promise<void>>} */
  #loads = new Map();
  #get;

  /** @param {Description} description @param {(path: string, options?: RequestOptions) => Promise<any>} get */
  constructor(description, get) {
    this.description = description;
    this.#get = get;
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

  /** @param {string} name @param {(path: string, options?: RequestOptions) => Promise<any>} get */
  static async load(name, get) {
    const path = `/v1/worlds/${encodeURIComponent(name)}`;
    return new World(await get(path, { seconds: 60 }), (rest, options) => get(path + rest, options));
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
    const rows = this.#solid.get(map.map_id);
    if (rows) return rows[y - map.origin_y][x - map.origin_x] === "#";
    void this.loadMap(map.map_id);
    return undefined;
  }

  /** Never rejects: after a failure, a call a second later tries again. @param {string} mapId */
  loadMap(mapId) {
    let load = this.#loads.get(mapId);
    if (!load) {
      load = this.#get(`/maps/${encodeURIComponent(mapId)}`).then(
        ({ solid }) => {
          this.#solid.set(mapId, solid);
          this.tilesVersion++;
        },
        () => void setTimeout(() => this.#loads.delete(mapId), 1000),
      );
      this.#loads.set(mapId, load);
    }
    return load;
  }

  /** @param {string} name One of description.assets. @returns {Promise<Blob>} */
  asset(name) {
    return this.#get(`/assets/${encodeURIComponent(name)}`, { as: "blob", seconds: 120 });
  }
}
