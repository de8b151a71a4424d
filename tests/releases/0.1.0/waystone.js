// The Waystone client, for browsers and Node. It is one file so that it needs no build step.
// From the bottom up: Client (connection), Outbox (numbered messages), View (what is visible), Body and Track
// (where to draw it), World (tiles), and the decoders. The wire's own field names are kept.

/**
 * @typedef {{type: string, payload: any, reply_to?: number | null}} Message
 * @typedef {{cursor: string, server_time: number, messages: Message[]}} Batch
 * @typedef {{map_id: string, origin_x: number, origin_y: number, width: number, height: number}} MapExtent
 * @typedef {{tile_px: number, hitbox_width: number, hitbox_height: number, steps: number[]}} FreeMotion
 * @typedef {{name: string, kind: string, type: string, world_tile_x: number, world_tile_y: number, width: number,
 *   height: number, mask: string | null, properties: Record<string, any>}} MapObject
 * @typedef {{world: string, catalog_version: number, motion: "tile" | "free", tick_ms: number,
 *   view_distance: number, origin_x: number, origin_y: number, width: number, height: number, spawn_tile_x: number,
 *   spawn_tile_y: number, free_motion: FreeMotion | null, maps: MapExtent[], objects: MapObject[],
 *   assets: string[]}} Description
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
 * @property {[name: string, state: any, serverTime: number]} stream
 * @property {[message: Message]} message Everything that the server sends, after it was applied.
 * @typedef {<K extends keyof Events>(type: K, ...values: Events[K]) => void} Emit
 */

/** @type {Facing[]} */
const FACINGS = ["south", "west", "east", "north"];
const BLEND_SECONDS = 0.08;
const SNAP_PX = 24;
const TILE_WORLD_PX = 16; // A tile world has no pixels, so SNAP_PX is taken against this.
const RECORD_LIFE_MS = 2500; // A free mover's record is renewed each second, unless its world is paused.
const MOVEMENT_TYPES = ["movement_intent", "movement_input", "stop", "follow"];
const OUTBOX_LIMIT = 256;
const POLL_SECONDS = 25;
const ANSWER_SECONDS = 10;
const TARGETED_ACTION_SECONDS = 600;

const localTime = () => performance.now() / 1000;

export class WaystoneError extends Error {
  /**
   * @param {string} code The server's, or "unreachable", "bad_answer", "closed" or "outbox_full".
   * @param {string} message
   * @param {{status?: number, url?: string, retryAfter?: number}} [details]
   */
  constructor(code, message, { status = 0, url, retryAfter = 0 } = {}) {
    super(message);
    this.name = "WaystoneError";
    this.code = code;
    this.status = status;
    this.url = url;
    this.retryAfter = retryAfter;
  }

  /** Whether trying again may help. */
  get passing() {
    return ["unreachable", "bad_answer", "unavailable", "rate_limited", "wrong_server"].includes(this.code);
  }
}

// ---- HTTP ----

/**
 * @typedef {object} RequestOptions
 * @property {string} [secret] A token or the admin key.
 * @property {unknown} [body] Makes it a POST.
 * @property {"json" | "text" | "blob"} [as]
 * @property {number} [seconds] How long to wait.
 * @property {AbortSignal} [signal]
 */

/**
 * Sends one request, and throws any failure as a WaystoneError.
 * @param {string} url @param {string} path @param {RequestOptions} [options] @returns {Promise<any>}
 */
export async function request(url, path, { secret, body, as = "json", seconds = ANSWER_SECONDS, signal } = {}) {
  const controller = new AbortController();
  const abort = () => controller.abort();
  const timer = setTimeout(abort, seconds * 1000);
  signal?.addEventListener("abort", abort);
  try {
    signal?.throwIfAborted();
    const response = await fetch(url.replace(/\/+$/, "") + path, {
      method: body === undefined ? "GET" : "POST",
      headers: secret ? { Authorization: `Bearer ${secret}` } : {},
      body: body === undefined ? undefined : JSON.stringify(body),
      signal: controller.signal,
    });
    if (!response.ok) throw await refusal(response);
    return await response[as]();
  } catch (error) {
    if (error instanceof WaystoneError) throw error;
    if (error instanceof SyntaxError) throw new WaystoneError("bad_answer", `${url} did not answer with JSON`);
    const cause = controller.signal.aborted ? "no answer in time" : /** @type {Error} */ (error).message;
    throw new WaystoneError("unreachable", `could not reach ${url}: ${cause}`);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  }
}

/** @param {Response} response */
async function refusal(response) {
  const { status } = response;
  const error = (await response.json().catch(() => null))?.error;
  const retryAfter = Number(response.headers.get("Retry-After")) || 0;
  if (typeof error?.code !== "string") {
    return new WaystoneError("bad_answer", `something other than Waystone answered ${status}`, { status });
  }
  return new WaystoneError(error.code, error.message, { status, url: error.url, retryAfter });
}

/**
 * Logs in as a new guest or, on a trusted machine that has the admin key, as any character.
 * @param {string} url
 * @param {{world?: string, display_name?: string, character_id?: string, world_tile_x?: number,
 *   world_tile_y?: number}} [fields]
 * @param {string} [adminKey]
 * @returns {Promise<{token: string, character_id: string, world: string, url: string}>}
 */
export function login(url, fields = {}, adminKey = undefined) {
  return request(url, "/v1/login", { body: fields, secret: adminKey });
}

/** Ends early when the signal aborts. @param {number} seconds @param {AbortSignal} signal @returns {Promise<void>} */
function pause(seconds, signal) {
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      signal.removeEventListener("abort", end);
      resolve();
    };
    const timer = setTimeout(end, signal.aborted ? 0 : seconds * 1000);
    signal.addEventListener("abort", end);
  });
}

/** Jittered, so that a restarted server's clients do not return at once. @param {number} failures */
const backOffSeconds = (failures) => Math.min(5, 0.1 * 2 ** failures) * (0.5 + Math.random() / 2);

// ---- Binary frames ----

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

/** Reading past the end throws a RangeError. */
class Reader {
  /** @param {ArrayBuffer} buffer */
  constructor(buffer) {
    this.data = new DataView(buffer);
    this.at = 0;
    this.heldBits = this.heldCount = 0;
  }

  /** @param {number} size @returns {number} Where those bytes start. */
  take(size) {
    return (this.at += size) - size;
  }

  byte() {
    return this.data.getUint8(this.take(1));
  }

  // Multiplies, since shifts stop at 32 bits and revisions do not.
  varint() {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.byte();
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }

  signedVarint() {
    const value = this.varint();
    return value % 2 ? -(value + 1) / 2 : value / 2;
  }

  /** @param {number} size */
  text(size) {
    return utf8.decode(new Uint8Array(this.data.buffer, this.take(size), size));
  }

  /** @param {number} count */
  bits(count) {
    for (; this.heldCount < count; this.heldCount += 8) this.heldBits += this.byte() * 2 ** this.heldCount;
    const value = this.heldBits % 2 ** count;
    this.heldBits = (this.heldBits - value) / 2 ** count;
    this.heldCount -= count;
    return value;
  }
}

/** Its movement_records have a map_index in place of a map_id. @param {ArrayBuffer} frame @returns {Batch} */
export function decodeBatch(frame) {
  const reader = new Reader(frame);
  reader.take(1);
  const cursor = reader.text(reader.varint());
  const server_time = reader.data.getFloat64(reader.take(8), true);
  const messages = [];
  let clock = {};
  while (reader.at < frame.byteLength) {
    const tag = reader.byte();
    if (tag === 0) messages.push(JSON.parse(reader.text(reader.varint())));
    else if (tag === 1) clock = { tick: reader.varint(), tick_time: server_time - reader.signedVarint() / 1000 };
    else if (tag === 2) messages.push({ type: "movement_records", payload: { ...decodeRecords(reader), ...clock } });
    else throw new RangeError(`unknown item ${tag} in a binary batch`);
  }
  return { cursor, server_time, messages };
}

/** @param {Reader} reader */
function decodeRecords(reader) {
  const map_index = reader.varint();
  const map_revision = reader.varint();
  const since_revision = map_revision - reader.varint();
  const count = reader.varint();
  const records = [];
  if (count > 0) {
    const [leastX, leastY] = [reader.signedVarint(), reader.signedVarint()];
    const [idBits, xBits, yBits] = [reader.byte(), reader.byte(), reader.byte()];
    while (records.length < count) {
      records.push([reader.bits(idBits), leastX + reader.bits(xBits), leastY + reader.bits(yBits), reader.bits(7)]);
    }
    reader.heldBits = reader.heldCount = 0;
  }
  return { map_index, map_revision, since_revision, records };
}

const scratch = new DataView(new ArrayBuffer(4));

/** @type {Record<string, (reader: Reader) => number | boolean>} */
const SCALARS = {
  boolean: (reader) => reader.byte() !== 0,
  u8: (reader) => reader.byte(),
  u16: (reader) => reader.data.getUint16(reader.take(2), true),
  u32: (reader) => reader.data.getUint32(reader.take(4), true),
  i8: (reader) => reader.data.getInt8(reader.take(1)),
  i16: (reader) => reader.data.getInt16(reader.take(2), true),
  i32: (reader) => reader.data.getInt32(reader.take(4), true),
  f16(reader) {
    const [fraction, exponent, sign] = [reader.bits(10), reader.bits(5), reader.bits(1)];
    return (sign ? -1 : 1) * (exponent ? (1024 + fraction) * 2 ** (exponent - 25) : fraction * 2 ** -24);
  },
  f24(reader) {
    scratch.setUint32(0, reader.bits(24) * 256);
    return scratch.getFloat32(0);
  },
  f32: (reader) => reader.data.getFloat32(reader.take(4), true),
  f64: (reader) => reader.data.getFloat64(reader.take(8), true),
};

/** @param {Reader} reader @param {any} schema @returns {any} */
function decodeState(reader, schema) {
  if (typeof schema === "string") return SCALARS[schema](reader);
  const count = (/** @type {number} */ most) => reader.bits(most > 255 ? 16 : 8);
  if (schema.string) return reader.text(count(schema.string));
  if (schema.struct) {
    const names = Object.keys(schema.struct).sort();
    return Object.fromEntries(names.map((name) => [name, decodeState(reader, schema.struct[name])]));
  }
  const length = schema.vector ? (schema.size ?? 2) : count(schema.max);
  return Array.from({ length }, () => decodeState(reader, schema.vector ?? schema.array));
}

/**
 * Decodes a stream packet.
 * @param {ArrayBuffer} frame @param {any} schema @param {number} serverTime An estimate, to undo the stamp's wrap.
 * @returns {{state: any, server_time: number}}
 */
export function decodePacket(frame, schema, serverTime) {
  const reader = new Reader(frame);
  reader.take(1);
  const present = reader.byte() & 1;
  const near = Math.round(serverTime * 1000);
  const ahead = (((reader.bits(16) - near) % 65536) + 65536) % 65536;
  return {
    state: present ? decodeState(reader, schema) : null,
    server_time: (near + (ahead < 32768 ? ahead : ahead - 65536)) / 1000,
  };
}

// ---- The world's tiles ----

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

// ---- Dead reckoning ----

/**
 * One tick of the free-motion rule.
 * @param {number[]} from x and y, in thousandths of a pixel.
 * @param {number} d A record's last number.
 * @param {FreeMotion} motion
 * @param {{isSolid(x: number, y: number): boolean | undefined}} tiles
 * @returns {number[]}
 */
export function advance(from, d, motion, tiles) {
  const direction = [((d >> 2) & 3) - 1, ((d >> 4) & 3) - 1];
  const tile = motion.tile_px * 1000;
  const size = [motion.hitbox_width, motion.hitbox_height];
  const before = size.map((px) => Math.floor(px / 2) * 1000);
  const after = size.map((px, axis) => px * 1000 - before[axis]);
  const position = [...from];

  /** @param {number} axis @param {number} line */
  const isWall = (axis, line) => {
    const other = 1 - axis;
    const last = Math.floor((position[other] + after[other] - 1) / tile);
    for (let at = Math.floor((position[other] - before[other]) / tile); at <= last; at++) {
      if (axis === 0 ? tiles.isSolid(line, at) : tiles.isSolid(at, line)) return true;
    }
    return false;
  };

  const diagonal = direction[0] !== 0 && direction[1] !== 0;
  for (let left = motion.steps[2 * ((d >> 6) & 1) + Number(diagonal)]; left > 0; left -= 4000) {
    for (let axis = 0; axis < 2; axis++) {
      const by = direction[axis] * Math.min(left, 4000);
      const edge = position[axis] + (by > 0 ? after[axis] - 1 : -before[axis]);
      const line = Math.floor((edge + by) / tile);
      if (line === Math.floor(edge / tile) || !isWall(axis, line)) position[axis] += by;
      else position[axis] = by > 0 ? line * tile - after[axis] : (line + 1) * tile + before[axis];
    }
  }
  return position;
}

/** Where one record puts its owner after each tick from its own on. */
class Track {
  /** @type {number[][]} */
  #path = [];
  #tilesVersion = -1;

  /** @param {number[]} record @param {number} tick @param {World} world */
  constructor([, x, y, d], tick, world) {
    this.x = x;
    this.y = y;
    this.d = d;
    this.tick = tick;
    this.world = world;
  }

  /** @param {number} tick @returns {number[]} x and y in world tiles. */
  at(tick) {
    const { x, y, d, world } = this;
    const { free_motion: motion, tick_ms } = world.description;
    const age = Math.max(0, tick - this.tick);
    if (!motion) return [x + 0.5 + age * (((d >> 2) & 3) - 1), y + 0.5 + age * (((d >> 4) & 3) - 1)];
    if (this.#tilesVersion !== world.tilesVersion) this.#path = [[x * 1000, y * 1000]];
    this.#tilesVersion = world.tilesVersion;
    const path = this.#path;
    const index = (d & 60) === 20 ? 0 : Math.min(age, Math.ceil(RECORD_LIFE_MS / tick_ms));
    while (path.length <= index) path.push(advance(path[path.length - 1], d, motion, world));
    return [path[index][0] / (motion.tile_px * 1000), path[index][1] / (motion.tile_px * 1000)];
  }
}

/** Follows someone's records, and hides the seams between them. */
class Reckoner {
  /** @type {Track[]} Oldest first. The tick being drawn may still lie on an earlier one. */
  #tracks = [];
  /** @type {{x: number, y: number, time: number}[]} Each fades by itself, so a later record prolongs none. */
  #corrections = [];
  /** @type {{whole: number, next: Track, tilesVersion: number, from: number[], to: number[]} | undefined} The tick last drawn. */
  #span;

  /** @param {Track} track @param {number} tick The one being drawn. @param {number} time @param {boolean} snap */
  add(track, tick, time, snap) {
    const tracks = this.#tracks;
    const reach = SNAP_PX / (track.world.description.free_motion?.tile_px ?? TILE_WORLD_PX);
    // Blending runs both tracks up to now, which would slow a client that has fallen behind still further.
    const isStale = (tick - track.tick) * track.world.description.tick_ms > 500;
    const expected = snap || isStale ? undefined : tracks.at(-1)?.at(track.tick);
    const [x, y] = track.at(track.tick);
    if (expected && Math.hypot(expected[0] - x, expected[1] - y) <= reach && track.tick >= tracks[0].tick) {
      const shown = this.pose(tick, Infinity);
      tracks.push(track);
      while (tracks.length > 1 && (tracks[1].tick <= tick || tracks.length > 64)) tracks.shift();
      const target = this.pose(tick, Infinity);
      const correction = { x: shown.x - target.x, y: shown.y - target.y, time };
      this.#corrections = [...this.#corrections.filter((one) => one.time > time - BLEND_SECONDS), correction];
      if (Math.hypot(correction.x, correction.y) <= reach) return;
    }
    this.#tracks = [track];
    this.#corrections = [];
  }

  /** @param {number} tick */
  #trackAt(tick) {
    let index = this.#tracks.length - 1;
    while (index > 0 && this.#tracks[index].tick > tick) index--;
    return this.#tracks[index];
  }

  /** @param {number} tick With a fraction. @param {number} time @returns {Pose} */
  pose(tick, time) {
    const whole = Math.floor(tick);
    const track = this.#trackAt(whole);
    const next = this.#trackAt(whole + 1);
    const { tilesVersion } = track.world;
    let span = this.#span;
    if (span?.whole !== whole || span.next !== next || span.tilesVersion !== tilesVersion) {
      span = this.#span = { whole, next, tilesVersion, from: track.at(whole), to: next.at(whole + 1) };
    }
    const { from, to } = span;
    let x = from[0] + (to[0] - from[0]) * (tick - whole);
    let y = from[1] + (to[1] - from[1]) * (tick - whole);
    for (const correction of this.#corrections) {
      const left = Math.max(0, Math.min(1, 1 - (time - correction.time) / BLEND_SECONDS));
      x += correction.x * left;
      y += correction.y * left;
    }
    return { x, y, facing: FACINGS[track.d & 3], moving: from[0] !== to[0] || from[1] !== to[1] };
  }
}

// ---- What is in view ----

/** A character or an NPC. Under records its tile is that of the last record: draw it where Client.poseOf says. */
export class Body {
  display_name = "";
  /** @type {string | null} */
  map_id = null;
  world_tile_x = 0;
  world_tile_y = 0;
  /** @type {Facing} */
  facing = "south";
  /** @type {Record<string, any>} A character's. */
  metadata = {};
  /** @type {string | undefined} An NPC's. */
  definition_id;
  /** @type {string | undefined} An NPC's. */
  current_state;
  /** @type {number | undefined} */
  record_id;

  /** @param {string} id @param {boolean} isNpc */
  constructor(id, isNpc) {
    this.id = id;
    this.isNpc = isNpc;
  }
}

const BODY_FIELDS = /** @type {const} */ (["display_name", "metadata", "definition_id", "current_state", "facing"]);

/** The part of the world that the server shows this client, kept true by its messages. */
export class View {
  /** @type {World | null} */
  world = null;
  characterId = "";
  /** @type {Map<string, MapExtent & {map_index: number, map_revision: number}>} The watched maps. */
  maps = new Map();
  /** @type {Map<string, Body>} */
  characters = new Map();
  /** @type {Map<string, Body>} */
  npcs = new Map();
  /** @type {Map<string, {index: number, schema: any, state: any, server_time: number}>} */
  streams = new Map();
  /** A message was missed, and only a snapshot makes the view true again. */
  hasGap = false;

  /** @type {Set<string>} */
  #lockedGates = new Set();
  /** @type {Map<string, boolean>} */
  #access = new Map();
  /** @type {Map<number, string>} */
  #mapIds = new Map();
  /** @type {Map<number | undefined, Body>} */
  #recordOwners = new Map();
  /** @type {WeakMap<Body, Reckoner>} */
  #reckoners = new WeakMap();
  /** @type {WeakMap<Body, {x: number, y: number, time: number}>} Where and when its last step's animation began. */
  #glides = new WeakMap();
  #clock = { tick: 0, time: 0, seconds: 1 };
  /** @type {number | null} */
  #frozenTick = null;
  #someoneLeft = false;
  #emit;
  #now;
  #delayMs;

  /** @param {Emit} emit @param {() => number} now Server time. @param {number} [delayMs] */
  constructor(emit, now, delayMs) {
    this.#emit = emit;
    this.#now = now;
    this.#delayMs = delayMs;
  }

  get me() {
    return this.characters.get(this.characterId);
  }

  /** Whether a door or an area is closed to this character. @param {string} name */
  isClosed(name) {
    return !(this.#access.get(name) ?? !this.#lockedGates.has(name));
  }

  /** While frozen, nobody is extrapolated. @param {boolean} frozen */
  setFrozen(frozen) {
    this.#frozenTick = frozen ? this.#drawnTick(this.#now()) : null;
  }

  /** A whole tick late, unless set: a turn or a stop within a tick is heard of only at its end. @param {number} time */
  #drawnTick(time) {
    const { tick, time: tickTime, seconds } = this.#clock;
    const delay = this.world?.description.free_motion && this.#delayMs !== undefined ? this.#delayMs / 1000 : seconds;
    return this.#frozenTick ?? tick + (time - delay - tickTime) / seconds;
  }

  /** @param {Body} body @param {number} time @returns {Pose} */
  poseOf(body, time) {
    const reckoner = this.#reckoners.get(body);
    if (reckoner) {
      const pose = reckoner.pose(this.#drawnTick(time), time);
      pose.moving &&= this.#frozenTick === null;
      return pose;
    }
    const pose = { x: body.world_tile_x + 0.5, y: body.world_tile_y + 0.5, facing: body.facing, moving: false };
    const glide = this.#glides.get(body);
    // A little longer than a tick, so that a walk does not stutter when its next step is a little late.
    const left = glide ? Math.min(1, 1 - (time - glide.time) / Math.min(1, this.#clock.seconds * 1.05)) : 0;
    if (!glide || left <= 0) return pose;
    return { ...pose, x: pose.x + (glide.x - pose.x) * left, y: pose.y + (glide.y - pose.y) * left, moving: true };
  }

  /** Applies one message that is not a receipt. Call settle after a batch. @param {Message} message */
  apply({ type, payload }) {
    if (type === "world_snapshot") return this.#replace(payload);
    if (type === "map_entered") return this.#enterMap(payload);
    if (type === "movement_records") payload.map_id ??= this.#mapIds.get(payload.map_index);
    const isMine = type === "movement_applied" && payload.character_id === this.characterId;
    if (payload?.map_revision !== undefined && !this.#countRevision(payload) && !isMine) return;
    switch (type) {
      case "character_entered":
      case "character_updated":
      case "npc_state_update":
        return this.#introduce(payload, payload.map_id);
      case "character_left":
      case "npc_left":
        return this.#depart(this.characters.get(payload.character_id) ?? this.npcs.get(payload.npc_id), payload.map_id);
      case "map_left":
        this.#someoneLeft = true;
        return void this.maps.delete(payload.map_id);
      case "movement_applied":
        return this.#applyStep(payload, isMine);
      case "movement_records":
        return this.#applyRecords(payload);
      case "gate_locked":
        this.#lockedGates[payload.locked ? "add" : "delete"](payload.name);
        return this.#emit("gate", payload.name);
      case "gate_access":
        this.#access.set(payload.name, payload.allowed);
        return this.#emit("gate", payload.name);
      case "streams_changed":
        return this.#listStreams(payload.streams);
      case "stream_state":
        return this.#applyStreamState(payload);
      case "chat":
        return this.#emit("chat", payload);
      case "game_message":
        return this.#emit("game_message", payload.data);
    }
  }

  /** Drops what the batch took away and did not bring back: a crossing is a leaving and then an entering. */
  settle() {
    this.#removeLeavers();
    for (const [name, stream] of this.streams) if (stream.server_time === -Infinity) this.#clearStream(name);
  }

  #removeLeavers() {
    if (!this.#someoneLeft) return;
    this.#someoneLeft = false;
    for (const bodies of [this.characters, this.npcs]) {
      for (const body of bodies.values()) {
        if (body !== this.me && !(body.map_id !== null && this.maps.has(body.map_id))) this.#remove(body);
      }
    }
  }

  /** @param {Body} body */
  #remove(body) {
    (body.isNpc ? this.npcs : this.characters).delete(body.id);
    if (this.#recordOwners.get(body.record_id) === body) this.#recordOwners.delete(body.record_id);
    this.#emit("leave", body);
  }

  /** Empties the view for another world, or a new import of this one. @param {World} world */
  setWorld(world) {
    if (world.description.world !== this.world?.description.world) {
      for (const body of [...this.characters.values(), ...this.npcs.values()]) this.#remove(body);
      this.#listStreams([]);
    }
    this.#reckoners = new WeakMap();
    this.world = world;
  }

  /** @param {any} payload @returns {boolean} Whether the message is new. */
  #countRevision({ map_id, map_revision, since_revision }) {
    const map = this.maps.get(map_id);
    if (!map || map_revision <= map.map_revision) return false;
    if ((since_revision ?? map_revision - 1) > map.map_revision) this.hasGap = true;
    map.map_revision = map_revision;
    return true;
  }

  /** @param {any} snapshot */
  #replace(snapshot) {
    this.characterId = snapshot.character_id;
    this.hasGap = false;
    this.#clock = { tick: snapshot.tick, time: snapshot.tick_time, seconds: snapshot.tick_ms / 1000 };
    this.#lockedGates = new Set(snapshot.locked_gates);
    this.#access = new Map(Object.entries(snapshot.access ?? {}));
    this.#listStreams(snapshot.streams ?? []);
    for (const stream of this.streams.values()) stream.server_time = -Infinity;
    for (const mapId of this.maps.keys()) this.#emptyMap(mapId);
    this.maps.clear();
    this.#mapIds.clear();
    for (const map of snapshot.maps) this.#enterMap(map);
    this.#removeLeavers();
  }

  /** @param {string} mapId */
  #emptyMap(mapId) {
    for (const bodies of [this.characters, this.npcs]) for (const body of bodies.values()) this.#depart(body, mapId);
  }

  /** @param {any} entered */
  #enterMap({ characters, npcs, ...map }) {
    if (this.#someoneLeft) this.#emptyMap(map.map_id);
    this.maps.set(map.map_id, map);
    this.#mapIds.set(map.map_index, map.map_id);
    if (this.world?.description.free_motion) void this.world.loadMap(map.map_id);
    for (const fields of [...characters, ...npcs]) this.#introduce(fields, map.map_id);
  }

  /** @param {Body | undefined} body @param {string} mapId */
  #depart(body, mapId) {
    if (body?.map_id !== mapId) return;
    body.map_id = null;
    this.#someoneLeft = true;
  }

  /** @param {any} fields @param {string} mapId */
  #introduce(fields, mapId) {
    const isNpc = fields.npc_id !== undefined;
    const bodies = isNpc ? this.npcs : this.characters;
    const id = isNpc ? fields.npc_id : fields.character_id;
    const known = bodies.get(id);
    const body = known ?? new Body(id, isNpc);
    bodies.set(id, body);
    for (const name of BODY_FIELDS) if (name in fields) Object.assign(body, { [name]: fields[name] });
    body.map_id = mapId;
    this.#place(body, fields.world_tile_x, fields.world_tile_y, !known);
    if (fields.record && (body !== this.me || this.world?.description.free_motion)) {
      if (this.#recordOwners.get(body.record_id) === body) this.#recordOwners.delete(body.record_id);
      body.record_id = fields.record_id;
      this.#recordOwners.set(body.record_id, body);
      this.#reckon(body, fields.record, fields.record_tick);
    }
    this.#emit(known ? "change" : "enter", body);
  }

  /** @param {Body} body @param {number} x @param {number} y @param {boolean} snap */
  #place(body, x, y, snap) {
    const distance = Math.abs(x - body.world_tile_x) + Math.abs(y - body.world_tile_y);
    const time = this.#now();
    const shown = this.poseOf(body, time);
    // Steps that come in a bunch are too far to glide along: the straight line might cut through a wall.
    if (snap || distance > 1 || Math.hypot(x + 0.5 - shown.x, y + 0.5 - shown.y) > 2.5) this.#glides.delete(body);
    else if (distance === 1) this.#glides.set(body, { x: shown.x, y: shown.y, time });
    body.world_tile_x = x;
    body.world_tile_y = y;
  }

  /** @param {any} step @param {boolean} isMine */
  #applyStep(step, isMine) {
    const body = this.characters.get(step.character_id);
    if (body) {
      body.map_id = step.map_id;
      body.facing = step.facing;
      this.#place(body, step.world_tile_x, step.world_tile_y, step.teleported === true);
      this.#emit("change", body);
    }
    if (isMine) this.#emit("step", step);
  }

  /** @param {any} payload */
  #applyRecords({ map_id, tick, tick_time, records }) {
    if (tick_time !== undefined) Object.assign(this.#clock, { tick, time: tick_time });
    const tilePx = this.world?.description.free_motion?.tile_px ?? 1;
    for (const record of records) {
      const body = this.#recordOwners.get(record[0]);
      if (!body) continue;
      // A binary batch tells of a crossing by this alone.
      if (body.map_id !== null) body.map_id = map_id;
      body.world_tile_x = Math.floor(record[1] / tilePx);
      body.world_tile_y = Math.floor(record[2] / tilePx);
      body.facing = FACINGS[record[3] & 3];
      this.#reckon(body, record, tick);
      this.#emit("change", body);
    }
  }

  /** @param {Body} body @param {number[]} record @param {number} tick */
  #reckon(body, record, tick) {
    const reckoner = this.#reckoners.get(body) ?? new Reckoner();
    this.#reckoners.set(body, reckoner);
    const time = this.#now();
    const track = new Track(record, tick, /** @type {World} */ (this.world));
    reckoner.add(track, this.#drawnTick(time), time, this.#frozenTick !== null);
  }

  /** @param {{name: string, index: number, schema: any}[]} list */
  #listStreams(list) {
    const earlier = this.streams;
    for (const name of earlier.keys()) if (!list.some((stream) => stream.name === name)) this.#clearStream(name);
    this.streams = new Map();
    for (const { name, index, schema } of list) {
      this.streams.set(name, { state: null, server_time: -Infinity, ...earlier.get(name), index, schema });
    }
  }

  /** @param {string} name */
  #clearStream(name) {
    const stream = this.streams.get(name);
    if (!stream || stream.state === null) return;
    stream.state = null;
    this.#emit("stream", name, null, this.#now());
  }

  /** @param {{stream: string, state: any, server_time: number}} payload */
  #applyStreamState({ stream: name, state, server_time }) {
    const stream = this.streams.get(name);
    // A packet's stamp has lost what JSON's time has below a millisecond.
    if (!stream || server_time + 0.001 < stream.server_time) return;
    Object.assign(stream, { state, server_time });
    this.#emit("stream", name, state, server_time);
  }
}

// ---- The connection ----

/** Server time. The batch that was least delayed gives the best estimate, so the highest recent one is kept. */
class Clock {
  #current = -Infinity;
  #earlier = -Infinity;
  #since = -Infinity;

  /** @param {number} serverTime */
  hear(serverTime) {
    const now = localTime();
    if (now - this.#since > 15) [this.#earlier, this.#current, this.#since] = [this.#current, -Infinity, now];
    this.#current = Math.max(this.#current, serverTime - now);
  }

  now() {
    return this.#since === -Infinity ? Date.now() / 1000 : localTime() + Math.max(this.#current, this.#earlier);
  }
}

/**
 * @typedef {object} Letter
 * @property {{type: string, payload: any, sequence?: number}} message
 * @property {boolean} inFlight
 * @property {boolean} mayBeApplied An earlier try's outcome is unknown.
 * @property {(answer: Message | Promise<Message>) => void} resolve
 * @property {(error: WaystoneError) => void} reject
 */

/** Messages that have no answer yet. Each keeps its sequence through retries, so none is applied twice. */
class Outbox {
  /** @type {Letter[]} */
  letters = [];
  lastSequence = 0;
  /** @type {object | null} */
  #newestMove = null;

  /** @param {string} type @param {unknown} payload @returns {Promise<Message>} */
  add(type, payload) {
    const last = this.letters.at(-1);
    // Only the newest of the orders to move that are still waiting matters.
    const isStale = last && !last.inFlight && [type, last.message.type].every((one) => MOVEMENT_TYPES.includes(one));
    /** @type {Promise<Message>} */
    const answer = new Promise((resolve, reject) => {
      const message = { type, payload: JSON.parse(JSON.stringify(payload)) };
      if (isStale) this.letters.pop();
      if (this.letters.length >= OUTBOX_LIMIT) {
        throw new WaystoneError("outbox_full", `cannot send ${type}: ${OUTBOX_LIMIT} messages are unanswered`);
      }
      this.letters.push({ message, inFlight: false, mayBeApplied: false, resolve, reject });
      if (MOVEMENT_TYPES.includes(type)) this.#newestMove = message;
      if (isStale) queueMicrotask(() => last.resolve(answer));
    });
    return answer;
  }

  /** Numbers the first letter that waits, and marks it as sent. */
  take() {
    const letter = this.letters.find((one) => !one.inFlight);
    if (letter) {
      letter.inFlight = true;
      letter.message.sequence ??= ++this.lastSequence;
    }
    return letter;
  }

  /** @param {Letter} letter @param {Message | WaystoneError} outcome */
  settle(letter, outcome) {
    letter.inFlight = false;
    const isStale = MOVEMENT_TYPES.includes(letter.message.type) && letter.message !== this.#newestMove;
    if (outcome instanceof WaystoneError && (outcome.passing || outcome.code === "token_expired")) {
      letter.mayBeApplied ||= outcome.code !== "rate_limited";
    } else if (
      !(outcome instanceof WaystoneError) &&
      outcome.type === "duplicate" &&
      !letter.mayBeApplied &&
      !isStale
    ) {
      // Another holder of the token, or a later message of ours, used the number.
      this.lastSequence = Math.max(this.lastSequence, outcome.payload.last_sequence);
      delete letter.message.sequence;
    } else {
      this.letters = this.letters.filter((one) => one !== letter);
      if (outcome instanceof WaystoneError) letter.reject(outcome);
      else letter.resolve(outcome);
    }
  }
}

/** A WebSocket that is read frame by frame, with parts joined and a close turned into an error. */
class Socket {
  opened = false;
  /** @type {(Batch | ArrayBuffer | WaystoneError)[]} */
  #inbox = [];
  #wake = () => {};
  #parts = "";
  #socket;

  /** @param {typeof WebSocket} Type @param {string} url @param {Clock} clock @param {() => void} onOpen */
  constructor(Type, url, clock, onOpen) {
    const socket = (this.#socket = new Type(url));
    socket.binaryType = "arraybuffer";
    socket.onerror = () => this.close(); // Node's sockets may fail with no close event.
    socket.onopen = () => {
      this.opened = true;
      onOpen();
    };
    socket.onclose = ({ code, reason }) => {
      if (code < 4000) return this.close();
      this.#push(new WaystoneError(reason, `the server closed the socket: ${reason}`, { status: code - 4000 }));
    };
    socket.onmessage = ({ data }) => {
      try {
        const frame = this.#decode(data);
        if (frame && !(frame instanceof ArrayBuffer)) clock.hear(frame.server_time);
        if (frame) this.#push(frame);
      } catch (error) {
        this.#push(new WaystoneError("bad_answer", `could not read a frame: ${/** @type {Error} */ (error).message}`));
      }
    };
  }

  /** @param {string | ArrayBuffer} data @returns {Batch | ArrayBuffer | null} */
  #decode(data) {
    if (typeof data !== "string") return new DataView(data).getUint8(0) === 255 ? decodeBatch(data) : data;
    const frame = JSON.parse(data);
    if (frame.part === undefined) return frame;
    const text = this.#parts + frame.part;
    this.#parts = frame.more ? text : "";
    return frame.more ? null : JSON.parse(text);
  }

  /** @param {Batch | ArrayBuffer | WaystoneError} item */
  #push(item) {
    this.#inbox.push(item);
    this.#wake();
  }

  /** @param {number} seconds @returns {Promise<Batch | ArrayBuffer | undefined>} Undefined after that long a silence. */
  async next(seconds) {
    if (this.#inbox.length === 0) {
      let timer;
      await new Promise((resolve) => {
        this.#wake = () => resolve(null);
        timer = setTimeout(this.#wake, seconds * 1000);
      });
      clearTimeout(timer);
    }
    const item = this.#inbox.shift();
    if (item instanceof WaystoneError) throw item;
    return item;
  }

  /** @param {unknown} message */
  send(message) {
    this.#socket.send(JSON.stringify(message));
  }

  close() {
    const socket = this.#socket;
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.onerror = () => {};
    socket.close();
    this.#push(new WaystoneError("unreachable", "the connection was lost"));
  }
}

export class Client {
  /** @type {Status} */
  status = "connecting";
  /** @type {"socket" | "poll" | null} */
  transport = null;
  /** The server in use. */
  url;
  token;
  view;

  #options;
  #urls;
  /** @type {string | undefined} What the world's owner calls itself. A proxy may have given us another name. */
  #ownerUrl;
  /** @type {Map<string, Set<Function>>} */
  #listeners = new Map();
  #clock = new Clock();
  #outbox = new Outbox();
  #closing = new AbortController();
  #polling = new AbortController();
  /** @type {Socket | null} */
  #socket = null;
  #cursor = "";
  /** @type {string | null} The request for a snapshot that has no answer yet. */
  #snapshotRequest = null;
  /** @type {{dx: number, dy: number, run: boolean} | null} */
  #heldInput = null;
  #failures = 0;
  #sendFailures = 0;
  #sendingHolds = 0;
  /** @type {Promise<void> | undefined} */
  #connected;
  /** @type {WaystoneError | null} */
  #end = null;

  /** @param {Options} options */
  constructor(options) {
    this.#options = options;
    this.#urls = [options.url].flat();
    for (const url of this.#urls) {
      if (!/^https?:\/\/[^/]/i.test(url)) throw new TypeError(`url must start with http:// or https://, got "${url}"`);
    }
    this.url = this.#urls[0];
    this.token = options.token;
    const emit = /** @type {Emit} */ (type, ...values) => this.#emit(type, ...values);
    this.view = new View(emit, () => this.serverTime(), options.delayMs);
  }

  /**
   * @template {keyof Events} K
   * @param {K} type @param {(...values: Events[K]) => void} listener @returns {() => void} Stops listening.
   */
  on(type, listener) {
    const listeners = this.#listeners.get(type) ?? new Set();
    this.#listeners.set(type, listeners.add(listener));
    return () => void listeners.delete(listener);
  }

  /** @param {string} name @param {(state: any, serverTime: number) => void} listener Gets null for no state. */
  onStream(name, listener) {
    const held = this.view.streams.get(name);
    if (held && held.state !== null) listener(held.state, held.server_time);
    return this.on("stream", (stream, state, serverTime) => stream === name && listener(state, serverTime));
  }

  /** @template {keyof Events} K @param {K} type @param {Events[K]} values */
  #emit(type, ...values) {
    for (const listener of this.#listeners.get(type) ?? []) {
      try {
        listener(...values);
      } catch (error) {
        // Reported as uncaught, but the rest of the batch is still applied.
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }

  /** In Unix seconds. It trails the server's clock by the least delay of the network. */
  serverTime() {
    return this.#clock.now();
  }

  /** Where to draw someone now. @param {Body} body @param {number} [time] One serverTime() for a whole frame. */
  poseOf(body, time = this.serverTime()) {
    return this.view.poseOf(body, time);
  }

  /** Resolves once the view is filled. From then on, the client mends a lost connection by itself. */
  connect() {
    return (this.#connected ??= new Promise((resolve, reject) => {
      if (this.#end) return reject(this.#end);
      this.on("status", (status, error) => (status === "closed" ? reject(error) : status === "connected" && resolve()));
      const { signal } = this.#closing;
      globalThis.document?.addEventListener("visibilitychange", () => this.#onVisibility(), { signal });
      void this.#run();
    }));
  }

  close() {
    this.#finish(new WaystoneError("closed", "the client is closed"));
  }

  /** Ends the token and the presence, and closes. */
  async logout() {
    this.close();
    await request(this.url, "/v1/logout", { secret: this.token, body: {}, as: "text" });
  }

  /** @param {number} x @param {number} y @param {{nearest?: boolean}} [options] */
  walkTo(x, y, { nearest = false } = {}) {
    const world = this.view.world?.description.world;
    return this.send("movement_intent", { target_tile_x: Math.floor(x), target_tile_y: Math.floor(y), nearest, world });
  }

  /** Holds a direction until the next one. @param {number} dx @param {number} dy */
  steer(dx, dy, run = false) {
    return this.send("movement_input", { dx, dy, run });
  }

  stop() {
    return this.send("stop");
  }

  /** @param {Body} body */
  follow(body) {
    return this.send("follow", targetOf(body));
  }

  /** @param {string} text */
  say(text) {
    return this.send("chat", { text });
  }

  /** @param {string} name @param {unknown} [data] @param {Body | {object: string}} [target] To walk up to first. */
  act(name, data, target) {
    return this.send("action", { name, data, target: target instanceof Body ? targetOf(target) : target });
  }

  /**
   * Sends a message until it is answered. The answer is `duplicate` if an earlier try had got through.
   * @param {string} type @param {any} [payload] @returns {Promise<Message>}
   */
  send(type, payload = {}) {
    if (type === "sync" || type === "world_resync_request") throw new TypeError(`cannot send ${type}: call resync`);
    const answer = this.#end ? Promise.reject(this.#end) : this.#outbox.add(type, payload);
    if (MOVEMENT_TYPES.includes(type) || (type === "action" && payload.target)) {
      this.#heldInput = type === "movement_input" && (payload.dx || payload.dy) ? payload : null;
    }
    this.#flush();
    answer.catch(() => {}); // A game need not await each key press.
    return answer;
  }

  /** Asks for a snapshot. @param {"sync" | "world_resync_request"} [type] */
  resync(type = "world_resync_request") {
    if (this.#snapshotRequest) return;
    this.#snapshotRequest = type;
    if (this.#socket?.opened) this.#socket.send({ type, payload: {} });
    this.#polling.abort();
  }

  /** A request with the token, which follows 421. @param {string} path @param {RequestOptions} [options] */
  async request(path, options) {
    for (let hops = 0; ; hops++) {
      try {
        return await request(this.url, path, { secret: this.token, signal: this.#closing.signal, ...options });
      } catch (error) {
        if (!(error instanceof WaystoneError && error.status === 421 && error.url) || hops === 3) throw error;
        this.url = this.#ownerUrl = error.url;
      }
    }
  }

  async #run() {
    while (!this.#end) {
      try {
        if (!this.token) await this.#logIn();
        await this.#receive();
      } catch (error) {
        if (!this.#end) await this.#recover(error);
      }
    }
  }

  async #logIn() {
    const { token, url } = await (this.#options.login?.() ?? login(this.url));
    if (typeof token !== "string") throw new TypeError("login must return an object with a token");
    [this.token, this.#ownerUrl, this.#cursor] = [token, url, ""];
  }

  /** @param {unknown} thrown */
  async #recover(thrown) {
    const error = thrown instanceof WaystoneError ? thrown : new WaystoneError("bad_answer", String(thrown));
    const canLogIn = error.code === "token_expired" && (this.#options.login || !this.#options.token);
    const neverReached =
      this.status === "connecting" &&
      ["unreachable", "bad_answer"].includes(error.code) &&
      this.#failures > this.#urls.length;
    if (canLogIn) this.token = undefined;
    else if (!error.passing || neverReached) return this.#finish(error);
    if (error.code === "bad_answer") this.#cursor = ""; // Half of a batch may have been applied.
    if (this.status !== "connecting") this.#setStatus("reconnecting", error);
    // The owner may be dead. Any server that lives knows who took over.
    if (error.code !== "rate_limited") this.url = this.#urls[this.#failures % this.#urls.length];
    await pause(error.retryAfter + backOffSeconds(this.#failures++), this.#closing.signal);
  }

  /** @param {WaystoneError} error */
  #finish(error) {
    if (this.#end) return;
    this.#end = error;
    this.#closing.abort();
    this.#polling.abort();
    this.#socket?.close();
    for (const letter of this.#outbox.letters.splice(0)) letter.reject(error);
    this.#setStatus("closed", error);
  }

  /** @param {Status} status @param {WaystoneError | null} error */
  #setStatus(status, error) {
    if (status === "connected") this.#failures = 0;
    if (status === this.status) return;
    this.status = status;
    this.view.setFrozen(status !== "connected" || globalThis.document?.hidden);
    if (status === "connected") this.#repeatHeldInput();
    this.#emit("status", status, error);
  }

  #onVisibility() {
    this.view.setFrozen(this.status !== "connected" || document.hidden);
    if (!document.hidden) this.resync("sync");
  }

  /** The server forgets a held direction with the socket that sent it. */
  #repeatHeldInput() {
    const isUnderWay = this.#outbox.letters.some(({ message }) => MOVEMENT_TYPES.includes(message.type));
    if (this.#heldInput && !isUnderWay) void this.send("movement_input", this.#heldInput);
  }

  /** Returns when the connection is to be made afresh, and throws when it fails. */
  async #receive() {
    const Type = this.#options.transport === "poll" ? undefined : (this.#options.WebSocket ?? globalThis.WebSocket);
    // A poll tells where a socket should have gone, or that the server is there and only sockets are not.
    for (let tries = 0; Type && tries < 2; tries++) {
      if (await this.#listen(Type)) return;
      await this.#poll(0);
    }
    const { url } = this;
    while (!Type || this.url === url) await this.#poll(this.status === "connected" ? POLL_SECONDS : 0);
  }

  /** @param {Record<string, string | undefined>} fields */
  #query(fields) {
    const entries = Object.entries({ detail: this.#options.detail, ...fields }).filter(([, value]) => value);
    return `?${new URLSearchParams(/** @type {string[][]} */ (entries))}`;
  }

  /** @param {number} wait */
  async #poll(wait) {
    if (this.#end) throw this.#end;
    const { signal } = (this.#polling = new AbortController());
    /** @type {Batch} */
    let batch;
    if (this.#snapshotRequest && this.#cursor) {
      const answer = await this.request(`/v1/messages${this.#query({})}`, {
        body: { type: this.#snapshotRequest, payload: {} },
      });
      batch = { cursor: answer.payload.cursor, server_time: answer.payload.server_time, messages: [answer] };
    } else {
      const path = `/v1/messages${this.#query({ cursor: this.#cursor, wait: String(wait) })}`;
      try {
        batch = await this.request(path, { seconds: (this.#cursor ? wait : POLL_SECONDS) + ANSWER_SECONDS, signal });
      } catch (error) {
        if (signal.aborted) return;
        throw error;
      }
    }
    this.#clock.hear(batch.server_time);
    this.transport = "poll";
    await this.#applyBatch(batch);
  }

  /** @param {typeof WebSocket} Type @returns {Promise<boolean>} False if no socket is to be had at this URL. */
  async #listen(Type) {
    if (this.#end) throw this.#end;
    if (this.#snapshotRequest) this.#cursor = "";
    const encoding = this.#options.binary === false ? undefined : "binary";
    const { url } = this;
    const query = this.#query({ token: this.token, cursor: this.#cursor, encoding });
    const address = `${url.replace(/^http/i, "ws").replace(/\/+$/, "")}/v1/socket${query}`;
    const onOpen = () => {
      this.transport = "socket";
      if (this.#cursor) this.#repeatHeldInput();
      if (this.#cursor && this.#snapshotRequest) socket.send({ type: this.#snapshotRequest, payload: {} });
      this.#flush();
    };
    const socket = (this.#socket = new Socket(Type, address, this.#clock, onOpen));
    try {
      await this.#readFrames(socket, url);
      return true;
    } catch (error) {
      if (this.#end || (socket.opened && /** @type {WaystoneError} */ (error).status !== 421)) throw error;
      return false;
    } finally {
      socket.close();
      this.#socket = null;
      const lost = new WaystoneError("unreachable", "the connection was lost");
      for (const letter of this.#outbox.letters) if (letter.inFlight) this.#outbox.settle(letter, lost);
    }
  }

  /** A script cannot see pings, so a silent socket is tested with a sync. @param {Socket} socket @param {string} url */
  async #readFrames(socket, url) {
    let silence = 0;
    let deadline = Infinity;
    while (this.url === url) {
      const frame = await socket.next(1);
      if (frame instanceof ArrayBuffer) this.#applyPacket(frame);
      else if (frame) await this.#applyBatch(frame);
      [silence, deadline] = frame ? [0, Infinity] : [silence + 1, deadline];
      if (silence >= (socket.opened ? deadline : 5)) {
        throw new WaystoneError("unreachable", `could not reach ${url}: no answer in time`);
      }
      if (frame || !socket.opened) continue;
      if (this.#cursor && this.view.world) this.#setStatus("connected", null); // It resumed in a quiet world.
      if (silence >= (this.#outbox.letters.length > 0 ? 5 : POLL_SECONDS)) {
        deadline = Math.min(deadline, silence + ANSWER_SECONDS);
        this.resync("sync");
      }
    }
  }

  /** @param {ArrayBuffer} frame */
  #applyPacket(frame) {
    const index = new DataView(frame).getUint8(0);
    for (const [stream, { index: own, schema }] of this.view.streams) {
      if (own !== index || !schema) continue;
      const message = { type: "stream_state", payload: { stream, ...decodePacket(frame, schema, this.serverTime()) } };
      this.view.apply(message);
      this.#emit("message", message);
    }
  }

  /** @param {Batch} batch */
  async #applyBatch({ cursor, messages }) {
    // Whatever can fail comes first, so that a batch is applied whole or not at all.
    const worlds = new Map();
    for (const message of messages) {
      if (message.type === "world_snapshot") worlds.set(message, await this.#worldOf(message.payload));
    }
    if (this.#end) return;
    this.#cursor = cursor;
    for (const message of messages) {
      if (message.type === "world_snapshot") this.#applySnapshot(message, worlds.get(message));
      else if (message.type === "world_changed") this.#followWorld(message.payload.url);
      else if (message.reply_to === undefined) this.view.apply(message);
      if (message.reply_to !== undefined) this.#onSocketAnswer(message);
      this.#emit("message", message);
    }
    if (this.#end) return;
    this.view.settle();
    if (this.view.hasGap) this.resync();
    if (this.view.world) this.#setStatus("connected", null);
    this.#flush();
  }

  /** @param {any} snapshot */
  async #worldOf({ world: name, catalog_version, tick_ms }) {
    const held = this.view.world?.description;
    if (held?.world === name && held?.catalog_version === catalog_version && held?.tick_ms === tick_ms) {
      return this.view.world;
    }
    return World.load(name, (path, options) => this.request(path, options));
  }

  /** @param {Message} snapshot @param {World} world */
  #applySnapshot(snapshot, world) {
    const isNew = world !== this.view.world;
    if (isNew) this.view.setWorld(world);
    this.view.apply(snapshot);
    this.#snapshotRequest = null;
    this.#outbox.lastSequence = Math.max(this.#outbox.lastSequence, snapshot.payload.last_sequence ?? 0);
    if (isNew) {
      this.#repeatHeldInput();
      this.#emit("world", world);
    }
    this.#emit("snapshot");
  }

  /** @param {string | null} url Null while no server has the world. */
  #followWorld(url) {
    if (!url || url === (this.#ownerUrl ?? this.url)) return;
    this.url = this.#ownerUrl = url;
    this.#cursor = "";
  }

  /** @param {Message} answer */
  #onSocketAnswer(answer) {
    const letter = this.#outbox.letters.find((one) => one.inFlight && one.message.sequence === answer.reply_to);
    const error = answer.type === "error" && new WaystoneError(answer.payload.code, answer.payload.message);
    if (letter) this.#settle(letter, error || answer);
    else if (error && this.#snapshotRequest) void this.#repeatSnapshotRequest();
  }

  async #repeatSnapshotRequest() {
    await pause(1, this.#closing.signal);
    if (this.#snapshotRequest && this.#socket?.opened) this.#socket.send({ type: this.#snapshotRequest, payload: {} });
  }

  /** @param {Letter} letter @param {Message | WaystoneError} outcome */
  #settle(letter, outcome) {
    this.#outbox.settle(letter, outcome);
    if (outcome instanceof WaystoneError && this.#outbox.letters.includes(letter)) {
      void this.#holdSending(pause(outcome.retryAfter + backOffSeconds(this.#sendFailures++), this.#closing.signal));
    } else {
      this.#sendFailures = 0;
      this.#flush();
    }
  }

  /** @param {Promise<unknown>} until */
  async #holdSending(until) {
    this.#sendingHolds++;
    await until;
    this.#sendingHolds--;
    this.#flush();
  }

  #flush() {
    const socket = this.#socket;
    if (this.#end || this.#sendingHolds > 0 || !this.#cursor || (socket && !socket.opened)) return;
    if (socket) {
      for (let letter; (letter = this.#outbox.take());) socket.send(letter.message);
    } else if (this.status === "connected" && this.transport === "poll") {
      const letter = this.#outbox.take();
      if (letter) void this.#holdSending(this.#post(letter));
    }
  }

  /** Ends when the next message may follow. @param {Letter} letter */
  async #post(letter) {
    const { message } = letter;
    // Such an action is answered only after its walk, which the player must be able to call off.
    const walks = message.type === "action" && message.payload.target;
    const seconds = walks ? TARGETED_ACTION_SECONDS : ANSWER_SECONDS;
    const settled = this.request(`/v1/messages${this.#query({})}`, { body: message, seconds })
      .catch((error) => error)
      .then((outcome) => this.#settle(letter, outcome));
    await (walks ? Promise.race([settled, pause(0.5, this.#closing.signal)]) : settled);
  }
}

/** @param {Body} body */
const targetOf = (body) => (body.isNpc ? { npc_id: body.id } : { character_id: body.id });
