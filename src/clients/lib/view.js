// Applies the server's messages to a model of what this client can see.
import { Body } from "./body.js";
import { DeadReckoning, FACINGS, Trajectory } from "./dead_reckoning.js";
import { StepGlide } from "./step_glide.js";

/** @import { Emit, MapExtent, Message, Pose, Prop } from "./types.js" */
/** @import { World } from "./world.js" */

const BODY_FIELDS = /** @type {const} */ (["display_name", "definition_id", "current_state", "facing"]);

/** The part of the world that the server shows this client, kept up to date by its messages. */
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
  /** @type {Map<string, Prop>} */
  props = new Map();
  /** @type {Map<string, any>} What the game tells only this character. */
  privateState = new Map();
  /** @type {Map<string, {index: number, schema: any, state: any, server_time: number}>} */
  streams = new Map();
  /** A message was missed, and only a snapshot brings the view up to date again. */
  hasGap = false;

  /** @type {Set<string>} */
  #lockedGates = new Set();
  /** @type {Map<string, boolean>} */
  #access = new Map();
  /** @type {Map<number, string>} */
  #mapIds = new Map();
  /** @type {Map<number | undefined, Body>} */
  #recordOwners = new Map();
  /** @type {WeakMap<Body, DeadReckoning>} */
  #reckonings = new WeakMap();
  /** @type {WeakMap<Body, StepGlide>} */
  #glides = new WeakMap();
  /** @type {Set<Prop>} Removed by this batch, unless it brings them back. */
  #departedProps = new Set();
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
    const reckoning = this.#reckonings.get(body);
    if (reckoning) {
      const pose = reckoning.pose(this.#drawnTick(time), time);
      pose.moving &&= this.#frozenTick === null;
      return pose;
    }
    const pose = { x: body.world_tile_x + 0.5, y: body.world_tile_y + 0.5, facing: body.facing, moving: false };
    const gliding = this.#glides.get(body)?.at(time);
    return gliding ? { x: gliding.x + 0.5, y: gliding.y + 0.5, facing: body.facing, moving: true } : pose;
  }

  /** Applies one message that is not a receipt. Call settle after a batch. @param {Message} message */
  apply({ type, payload }) {
    if (type === "world_snapshot") return this.#applySnapshot(payload);
    if (type === "map_entered") return this.#enterMap(payload);
    if (type === "movement_records") payload.map_id ??= this.#mapIds.get(payload.map_index);
    const isMine = type === "movement_applied" && payload.character_id === this.characterId;
    if (payload?.map_revision !== undefined && !this.#acceptRevision(payload) && !isMine && !payload.hidden) return;
    switch (type) {
      case "character_entered":
      case "character_updated":
      case "npc_state_update":
        return this.#addOrUpdateBody(payload, payload.map_id);
      case "character_left":
      case "npc_left":
        return this.#markDeparted(
          this.characters.get(payload.character_id) ?? this.npcs.get(payload.npc_id),
          payload.map_id,
        );
      case "map_left":
        this.#someoneLeft = true;
        this.#forgetChanges(payload.map_id);
        return void this.maps.delete(payload.map_id);
      case "tiles_changed":
        return this.#changeTiles(payload.map_id, payload.tiles);
      case "prop_updated":
        return this.#addOrUpdateProp(payload, payload.map_id);
      case "prop_removed":
        return this.#markPropDeparted(this.props.get(payload.prop_id), payload.map_id);
      case "private_state":
        return this.#setPrivateState(payload.key, payload.value ?? null);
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
    this.#removeDeparted();
    for (const [name, stream] of this.streams) if (stream.server_time === -Infinity) this.#clearStream(name);
  }

  #removeDeparted() {
    for (const prop of this.#departedProps) {
      this.props.delete(prop.prop_id);
      this.#emit("prop_removed", prop);
    }
    this.#departedProps.clear();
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
      for (const prop of this.props.values()) this.#emit("prop_removed", prop);
      this.props.clear();
      this.#departedProps.clear();
      this.#listStreams([]);
    }
    this.#reckonings = new WeakMap();
    this.world = world;
  }

  /** @param {any} payload @returns {boolean} Whether the message is new. */
  #acceptRevision({ map_id, map_revision, since_revision }) {
    const map = this.maps.get(map_id);
    if (!map || map_revision <= map.map_revision) return false;
    if ((since_revision ?? map_revision - 1) > map.map_revision) this.hasGap = true;
    map.map_revision = map_revision;
    return true;
  }

  /** @param {any} snapshot */
  #applySnapshot(snapshot) {
    this.characterId = snapshot.character_id;
    this.hasGap = false;
    this.#clock = { tick: snapshot.tick, time: snapshot.tick_time, seconds: snapshot.tick_ms / 1000 };
    this.#lockedGates = new Set(snapshot.locked_gates);
    this.#access = new Map(Object.entries(snapshot.access ?? {}));
    this.#listStreams(snapshot.streams ?? []);
    for (const stream of this.streams.values()) stream.server_time = -Infinity;
    for (const mapId of this.maps.keys()) {
      this.#emptyMap(mapId);
      this.#forgetChanges(mapId);
    }
    this.maps.clear();
    this.#mapIds.clear();
    for (const map of snapshot.maps) this.#enterMap(map);
    this.#removeDeparted();
    const privateState = new Map(Object.entries(snapshot.private_state ?? {}));
    for (const key of this.privateState.keys()) if (!privateState.has(key)) this.#setPrivateState(key, null);
    for (const [key, value] of privateState) {
      if (JSON.stringify(value) !== JSON.stringify(this.privateState.get(key))) this.#setPrivateState(key, value);
    }
  }

  /** @param {string} key @param {unknown} value */
  #setPrivateState(key, value) {
    if (value === null) this.privateState.delete(key);
    else this.privateState.set(key, value);
    this.#emit("private_state", key, value);
  }

  /** @param {string} mapId @param {[number, number, string][]} tiles In the map's own tiles. */
  #changeTiles(mapId, tiles) {
    const map = this.maps.get(mapId);
    if (!map || tiles.length === 0) return;
    this.world?.changeTiles(map, tiles);
    this.#emit(
      "tiles",
      tiles.map(([x, y, terrain]) => [map.origin_x + x, map.origin_y + y, terrain]),
    );
  }

  /** @param {any} fields @param {string} map_id */
  #addOrUpdateProp({ prop_id, type = null, world_tile_x, world_tile_y, metadata = {} }, map_id) {
    const fields = { prop_id, type, map_id, world_tile_x, world_tile_y, metadata };
    const prop = Object.assign(this.props.get(prop_id) ?? {}, fields);
    this.props.set(prop_id, prop);
    this.#departedProps.delete(prop);
    this.#emit("prop", prop);
  }

  /** @param {Prop | undefined} prop @param {string} mapId */
  #markPropDeparted(prop, mapId) {
    if (prop?.map_id === mapId) this.#departedProps.add(prop);
  }

  /** @param {string} mapId */
  #forgetChanges(mapId) {
    this.world?.forgetChangedTiles(mapId);
    for (const prop of this.props.values()) this.#markPropDeparted(prop, mapId);
  }

  /** @param {string} mapId */
  #emptyMap(mapId) {
    for (const bodies of [this.characters, this.npcs])
      for (const body of bodies.values()) this.#markDeparted(body, mapId);
  }

  /** @param {any} entered */
  #enterMap({ characters, npcs, tiles = [], props = [], ...map }) {
    if (this.#someoneLeft) this.#emptyMap(map.map_id);
    if (this.maps.has(map.map_id)) this.#forgetChanges(map.map_id);
    this.maps.set(map.map_id, map);
    this.#mapIds.set(map.map_index, map.map_id);
    if (this.world?.description.free_motion) void this.world.loadMap(map.map_id);
    this.#changeTiles(map.map_id, tiles);
    for (const fields of props) this.#addOrUpdateProp(fields, map.map_id);
    for (const fields of [...characters, ...npcs]) this.#addOrUpdateBody(fields, map.map_id);
  }

  /** @param {Body | undefined} body @param {string} mapId */
  #markDeparted(body, mapId) {
    if (body?.map_id !== mapId) return;
    body.map_id = null;
    this.#someoneLeft = true;
  }

  /** @param {any} fields @param {string} mapId */
  #addOrUpdateBody(fields, mapId) {
    const isNpc = fields.npc_id !== undefined;
    const bodies = isNpc ? this.npcs : this.characters;
    const id = isNpc ? fields.npc_id : fields.character_id;
    const known = bodies.get(id);
    const body = known ?? new Body(id, isNpc);
    bodies.set(id, body);
    for (const name of BODY_FIELDS) if (name in fields) Object.assign(body, { [name]: fields[name] });
    body.metadata = fields.metadata ?? {};
    body.movement = fields.movement ?? "walk";
    body.speed = fields.speed ?? 1;
    body.hidden = fields.hidden ?? false;
    body.map_id = mapId;
    this.#place(body, fields.world_tile_x, fields.world_tile_y, !known);
    if (fields.record && (body !== this.me || this.world?.description.free_motion)) {
      if (this.#recordOwners.get(body.record_id) === body) this.#recordOwners.delete(body.record_id);
      body.record_id = fields.record_id;
      this.#recordOwners.set(body.record_id, body);
      this.#addRecord(body, fields.record, fields.record_tick);
    }
    this.#emit(known ? "change" : "enter", body);
  }

  /** @param {Body} body @param {number} x @param {number} y @param {boolean} snap */
  #place(body, x, y, snap) {
    const distance = Math.abs(x - body.world_tile_x) + Math.abs(y - body.world_tile_y);
    const stepsPerTick = Math.ceil(body.speed);
    if (snap || distance > stepsPerTick) this.#glides.delete(body);
    else if (distance > 0) {
      // Only a world with terrains is worth fetching a map for.
      const cost = this.world?.description.terrains ? this.world.costAt(x, y, body.movement) : 1;
      const glide = this.#glides.get(body) ?? new StepGlide();
      const from = { x: body.world_tile_x, y: body.world_tile_y };
      const length = glide.addStep(from, { x, y }, this.#now(), body.speed / (cost ?? 1), this.#clock.seconds);
      // Steps that were held up and come in a bunch are too many to animate.
      if (length > 1.5 * stepsPerTick + 1) this.#glides.delete(body);
      else this.#glides.set(body, glide);
    }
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
      this.#addRecord(body, record, tick);
      this.#emit("change", body);
    }
  }

  /** @param {Body} body @param {number[]} record @param {number} tick */
  #addRecord(body, record, tick) {
    const reckoning = this.#reckonings.get(body) ?? new DeadReckoning();
    this.#reckonings.set(body, reckoning);
    const time = this.#now();
    const trajectory = new Trajectory(record, tick, /** @type {World} */ (this.world), body);
    reckoning.add(trajectory, this.#drawnTick(time), time, this.#frozenTick !== null);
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
    // A packet's timestamp has lost what JSON's time has below a millisecond.
    if (!stream || server_time + 0.001 < stream.server_time) return;
    Object.assign(stream, { state, server_time });
    this.#emit("stream", name, state, server_time);
  }
}
