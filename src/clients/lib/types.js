// The types that the package exports. Fields that come from the server keep their names on the wire.

/** @import { Body } from "./body.js" */
/** @import { WaystoneError } from "./errors.js" */
/** @import { World } from "./world.js" */

/**
 * @typedef {{type: string, payload: any, reply_to?: number | null}} Message
 * @typedef {{cursor: string, server_time: number, messages: Message[]}} Batch
 * @typedef {{map_id: string, origin_x: number, origin_y: number, width: number, height: number}} MapExtent
 * @typedef {{tile_px: number, hitbox_width: number, hitbox_height: number, steps: number[]}} FreeMotion
 * @typedef {{name: string, kind: string, type: string, world_tile_x: number, world_tile_y: number, width: number,
 *   height: number, mask: string | null, properties: Record<string, any>}} MapObject
 * @typedef {{terrain: string, solid: boolean, cost: number, blocks_sight: boolean, symbol: string | null,
 *   metadata: Record<string, any>}} Terrain
 * @typedef {{movement: string, costs: Record<string, number | null>, blocks: boolean}} Movement
 * @typedef {{prop_id: string, type: string | null, map_id: string, world_tile_x: number, world_tile_y: number,
 *   metadata: Record<string, any>}} Prop
 * @typedef {Body | {prop_id: string} | {object: string} | {world_tile_x: number, world_tile_y: number}
 *   | {npc_id: string} | {character_id: string}} Target
 * @typedef {{sequence: number | null, name: string, result?: any, error?: {code: string, message: string}}} ActionResult
 * @typedef {(path: string, options?: RequestOptions) => Promise<any>} Fetcher
 * @typedef {{world: string, catalog_id?: number | string, catalog_version: number, motion: "tile" | "free", tick_ms: number,
 *   view_distance: number, origin_x: number, origin_y: number, width: number, height: number, spawn_tile_x: number,
 *   spawn_tile_y: number, free_motion: FreeMotion | null, maps: MapExtent[], objects: MapObject[],
 *   assets: string[], terrains?: Terrain[], movements?: Movement[]}} Description
 * @typedef {"south" | "west" | "east" | "north"} Facing
 * @typedef {{x: number, y: number, facing: Facing, moving: boolean}} Pose In world tiles; a tile's centre is at .5.
 * @typedef {"connecting" | "connected" | "reconnecting" | "closed"} Status
 * @typedef {{token: string, url?: string}} Login
 */

/**
 * @typedef {object} Options
 * @property {string | string[]} url The server. With several, each is tried in turn.
 * @property {string} [token]
 * @property {() => Promise<Login>} [login] Called when there is no token, and when one has expired.
 * @property {"auto" | "poll"} [transport] "auto" takes a WebSocket if one can be opened.
 * @property {"records"} [detail] Dead reckoning for others in a tile world.
 * @property {boolean} [binary] False keeps a socket to JSON.
 * @property {number} [delayMs] How far behind the server free motion is drawn; one tick unless set.
 * @property {number} [heartbeatSeconds] A silent server is tested after this long, and given up after twice as long.
 * @property {typeof WebSocket} [WebSocket] For a Node that has none.
 */

/**
 * @typedef {object} Events
 * @property {[status: Status, error: WaystoneError | null]} status
 * @property {[world: World]} world
 * @property {[]} snapshot
 * @property {[body: Body]} enter
 * @property {[body: Body]} change
 * @property {[body: Body]} leave
 * @property {[step: any]} step Your own movement_applied.
 * @property {[chat: {character_id: string, display_name: string, text: string}]} chat
 * @property {[data: any]} game_message
 * @property {[name: string]} gate
 * @property {[prop: Prop]} prop It has come into view, or changed.
 * @property {[prop: Prop]} prop_removed It is gone, or out of view.
 * @property {[tiles: [x: number, y: number, terrain: string][]]} tiles In world tiles.
 * @property {[key: string, value: any]} private_state The value is null for a key that was removed.
 * @property {[result: ActionResult]} result
 * @property {[name: string, state: any, serverTime: number]} stream
 * @property {[message: Message]} message Everything that the server sends, after it was applied.
 * @typedef {<K extends keyof Events>(type: K, ...values: Events[K]) => void} Emit
 */

/**
 * @typedef {object} RequestOptions
 * @property {string} [secret] A token or the admin key.
 * @property {unknown} [body] Makes it a POST.
 * @property {Record<string, string>} [headers]
 * @property {"json" | "text" | "blob"} [as]
 * @property {number} [seconds] How long to wait.
 * @property {number} [firstByteSeconds] How long to wait for the answer to begin, if that is less.
 * @property {boolean} [keepalive] Lets the request outlive the page.
 * @property {AbortSignal} [signal]
 */

export {};
