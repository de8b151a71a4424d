// Fetches the descriptions of worlds that a batch needs before it can be applied.
import { WaystoneError } from "./errors.js";
import { World } from "./world.js";

/** @import { Fetcher, Message } from "./types.js" */

export class WorldLoader {
  #get;
  #catalogs = new Map();
  /** @type {number | undefined} */
  #definitionsVersion;

  /** @param {Fetcher} get */
  constructor(get) {
    this.#get = get;
  }

  /** @param {Message[]} messages @param {World | null} current @returns The world of each snapshot. */
  async load(messages, current) {
    const worlds = new Map();
    let [world, version] = [current, this.#definitionsVersion];
    try {
      for (const message of messages) {
        const { type, payload } = message;
        if (type !== "world_snapshot" && type !== "definitions_changed") continue;
        const held = world?.description;
        const isHeld = /** @type {const} */ (["world", "catalog_version", "tick_ms"]).every(
          (name) => held?.[name] === payload[name],
        );
        if (type === "world_snapshot" && !isHeld) {
          world = await World.load(payload.world, this.#get, this.#catalogs);
        } else if (payload.definitions_version !== version) await world?.reloadDefinitions();
        version = payload.definitions_version;
        worlds.set(message, world);
      }
    } catch (error) {
      // The character has already moved on from a world that is private or gone. A new snapshot says where to.
      if (!(error instanceof WaystoneError && [403, 404].includes(error.status))) throw error;
      throw new WaystoneError("bad_answer", error.message);
    }
    this.#definitionsVersion = version;
    return worlds;
  }
}
