// The connection: it logs in, receives by socket or by polls, and reconnects.
import { ActionResults } from "./action_results.js";
import { Body } from "./body.js";
import { WaystoneError } from "./errors.js";
import { ANSWER_SECONDS, login, request } from "./http.js";
import { Listeners } from "./listeners.js";
import { MOVEMENT_TYPES, Outbox } from "./outbox.js";
import { backOffSeconds, sleep } from "./retry.js";
import { Sender } from "./sender.js";
import { ServerClock } from "./server_clock.js";
import { Socket } from "./socket.js";
import { decodePacket } from "./stream_packet.js";
import { View } from "./view.js";
import { WorldLoader } from "./world_loader.js";

/** @import { Batch, Emit, Events, Message, Options, RequestOptions, Status, Target } from "./types.js" */
/** @import { World } from "./world.js" */

const HEARTBEAT_SECONDS = 4;
const LONGEST_POLL_SECONDS = 25;
const OPEN_SOCKET_SECONDS = 5;
/** The outbox never uses 0. A server that does not know the type answers with an error, which is as good. */
const PING = { type: "ping", sequence: 0 };

/** @param {Target} thing */
function targetOf(thing) {
  if (thing instanceof Body) return thing.isNpc ? { npc_id: thing.id } : { character_id: thing.id };
  return Object.hasOwn(thing, "prop_id") ? { prop_id: /** @type {{prop_id: string}} */ (thing).prop_id } : thing;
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
  #listeners = new Listeners();
  #clock = new ServerClock();
  #outbox = new Outbox();
  #closing = new AbortController();
  #sender = new Sender(
    this.#outbox,
    () => this.#route(),
    (body, seconds) => this.request(`/v1/messages${this.#query({})}`, { body, seconds }),
    this.#closing.signal,
  );
  #polling = new AbortController();
  /** @type {Socket | null} */
  #socket = null;
  #cursor = "";
  /** @type {string | null} The request for a snapshot that has no answer yet. */
  #snapshotRequest = null;
  /** @type {{dx: number, dy: number, run: boolean} | null} */
  #heldInput = null;
  #heartbeatSeconds;
  #results = new ActionResults();
  #worldLoader = new WorldLoader((path, options) => this.request(path, options));
  #failures = 0;
  /** @type {Promise<void> | undefined} */
  #connected;
  /** @type {WaystoneError | null} */
  #closedBy = null;

  /** @param {Options} options */
  constructor(options) {
    this.#options = options;
    this.#urls = [options.url].flat();
    for (const url of this.#urls) {
      if (!/^https?:\/\/[^/]/i.test(url)) throw new TypeError(`url must start with http:// or https://, got "${url}"`);
    }
    const { heartbeatSeconds = HEARTBEAT_SECONDS } = options;
    if (!(heartbeatSeconds >= 1 && heartbeatSeconds <= LONGEST_POLL_SECONDS)) {
      throw new RangeError(`heartbeatSeconds must be from 1 to ${LONGEST_POLL_SECONDS}, got ${heartbeatSeconds}`);
    }
    this.#heartbeatSeconds = heartbeatSeconds;
    this.url = this.#urls[0];
    this.token = options.token;
    const emit = /** @type {Emit} */ (type, ...values) => this.#listeners.emit(type, ...values);
    this.view = new View(emit, () => this.serverTime(), options.delayMs);
  }

  /**
   * @template {keyof Events} K
   * @param {K} type @param {(...values: Events[K]) => void} listener @returns {() => void} Stops listening.
   */
  on(type, listener) {
    return this.#listeners.add(type, listener);
  }

  /** @param {string} name @param {(state: any, serverTime: number) => void} listener Gets null for no state. */
  onStream(name, listener) {
    const held = this.view.streams.get(name);
    if (held && held.state !== null) listener(held.state, held.server_time);
    return this.on("stream", (stream, state, serverTime) => stream === name && listener(state, serverTime));
  }

  /** In Unix seconds. It trails the server's clock by the least delay of the network. */
  serverTime() {
    return this.#clock.now();
  }

  /** Where to draw someone now. @param {Body} body @param {number} [time] One serverTime() for a whole frame. */
  poseOf(body, time = this.serverTime()) {
    return this.view.poseOf(body, time);
  }

  /** Resolves once the view is filled. From then on, the client reconnects by itself. */
  connect() {
    return (this.#connected ??= new Promise((resolve, reject) => {
      if (this.#closedBy) return reject(this.#closedBy);
      this.on("status", (status, error) => (status === "closed" ? reject(error) : status === "connected" && resolve()));
      const { signal } = this.#closing;
      globalThis.document?.addEventListener("visibilitychange", () => this.#onVisibility(), { signal });
      globalThis.addEventListener?.("pagehide", () => this.#releaseHeldInput(), { signal });
      void this.#run();
    }));
  }

  close() {
    this.#releaseHeldInput();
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

  /**
   * Resolves with the answer. If the action has a handler, it waits for that, and the answer also has its `result`.
   * @param {string} name @param {unknown} [data] @param {Target} [target] To walk up to first.
   * @returns {Promise<Message & {result?: any}>}
   */
  act(name, data, target) {
    const outcome = this.send("action", { name, data, target: target && targetOf(target) }).then(async (answer) => {
      if (!answer.payload?.result_follows) return answer;
      if (this.#closedBy) throw this.#closedBy;
      return { ...answer, result: await this.#results.waitFor(Number(answer.reply_to)) };
    });
    outcome.catch(() => {}); // As with send, a game need not await it.
    return outcome;
  }

  /**
   * Sends a message until it is answered. The answer is `duplicate` if an earlier try had got through.
   * @param {string} type @param {any} [payload] @returns {Promise<Message>}
   */
  send(type, payload = {}) {
    if (type === "sync" || type === "world_resync_request") throw new TypeError(`cannot send ${type}: call resync`);
    const answer = this.#closedBy ? Promise.reject(this.#closedBy) : this.#outbox.add(type, payload);
    const heldBefore = this.#heldInput;
    if (MOVEMENT_TYPES.includes(type) || (type === "action" && payload?.target)) {
      this.#heldInput = type === "movement_input" && (payload?.dx || payload?.dy) ? payload : null;
    }
    this.#sender.flush();
    // This also lets a game leave the promise of each key press alone.
    answer.catch(() => {
      if (this.#heldInput === payload) this.#heldInput = heldBefore === payload ? null : heldBefore;
    });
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
    while (!this.#closedBy) {
      try {
        if (!this.token) await this.#logIn();
        await this.#receive();
      } catch (error) {
        if (!this.#closedBy) await this.#recover(error);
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
    await sleep(error.retryAfter + backOffSeconds(this.#failures++), this.#closing.signal);
  }

  /** @param {WaystoneError} error */
  #finish(error) {
    if (this.#closedBy) return;
    this.#closedBy = error;
    this.#closing.abort();
    this.#polling.abort();
    this.#socket?.close();
    for (const pending of this.#outbox.unanswered.splice(0)) pending.reject(error);
    this.#results.rejectAll(error);
    this.#setStatus("closed", error);
  }

  /** @param {Status} status @param {WaystoneError | null} error */
  #setStatus(status, error) {
    if (status === "connected") this.#failures = 0;
    if (status === this.status) return;
    this.status = status;
    this.view.setFrozen(status !== "connected" || globalThis.document?.hidden);
    if (status === "connected") this.#repeatHeldInput();
    this.#listeners.emit("status", status, error);
  }

  #onVisibility() {
    this.view.setFrozen(this.status !== "connected" || document.hidden);
    if (!document.hidden) this.resync("sync");
  }

  /** The server forgets a held direction with the socket that sent it. */
  #repeatHeldInput() {
    const isUnderWay = this.#outbox.unanswered.some(({ message }) => MOVEMENT_TYPES.includes(message.type));
    if (this.#heldInput && !isUnderWay) void this.send("movement_input", this.#heldInput);
  }

  /** Over polls the server cannot tell that the client has gone, so it would keep the character walking. */
  #releaseHeldInput() {
    const isSteering =
      this.#heldInput || this.#outbox.unanswered.some(({ message }) => message.type === "movement_input");
    this.#heldInput = null;
    if (!isSteering || this.transport !== "poll" || this.#closedBy) return;
    // Its number makes a duplicate of any direction that is still on its way.
    const body = { type: "movement_input", payload: { dx: 0, dy: 0 }, sequence: ++this.#outbox.lastSequence };
    request(this.url, "/v1/messages", { secret: this.token, body, keepalive: true }).catch(() => {});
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
    while (!Type || this.url === url) await this.#poll(this.status === "connected" ? this.#heartbeatSeconds : 0);
  }

  /** @param {Record<string, string | undefined>} fields */
  #query(fields) {
    const entries = Object.entries({ detail: this.#options.detail, ...fields }).filter(([, value]) => value);
    return `?${new URLSearchParams(/** @type {string[][]} */ (entries))}`;
  }

  /** @param {number} wait */
  async #poll(wait) {
    if (this.#closedBy) throw this.#closedBy;
    const { signal } = (this.#polling = new AbortController());
    /** @type {Batch} */
    let batch;
    if (this.#snapshotRequest && this.#cursor) {
      const answer = await this.request(`/v1/messages${this.#query({})}`, {
        body: { type: this.#snapshotRequest, payload: {} },
      });
      batch = { cursor: answer.payload.cursor, server_time: answer.payload.server_time, messages: [answer] };
    } else {
      try {
        batch = await this.#requestBatch(wait, signal);
      } catch (error) {
        if (signal.aborted) return;
        throw error;
      }
    }
    this.#clock.addSample(batch.server_time);
    this.transport = "poll";
    await this.#applyBatch(batch);
  }

  /** @param {number} wait @param {AbortSignal} signal @returns {Promise<Batch>} */
  async #requestBatch(wait, signal) {
    // The first poll of a connection may have to wait for a tick, and any batch may be long in arriving.
    const seconds = LONGEST_POLL_SECONDS + ANSWER_SECONDS;
    const isRoutine = wait > 0 && this.#cursor;
    const firstByteSeconds = isRoutine ? wait + this.#heartbeatSeconds : this.#cursor ? ANSWER_SECONDS : seconds;
    const options = { seconds: wait + seconds, firstByteSeconds, signal };
    // A browser remembers a preflight by its URL, so across origins the cursor must stay out of the URL.
    // A server of the first release, which sends no catalog_id, does not know the header.
    const isCrossOrigin = globalThis.location && location.origin !== new URL(this.url).origin;
    if (isCrossOrigin && isRoutine && this.view.world?.description.catalog_id !== undefined) {
      const headers = { "Waystone-Cursor": this.#cursor };
      return this.request(`/v1/messages${this.#query({ wait: String(wait) })}`, { ...options, headers });
    }
    return this.request(`/v1/messages${this.#query({ cursor: this.#cursor, wait: String(wait) })}`, options);
  }

  /** @param {typeof WebSocket} Type @returns {Promise<boolean>} False if no socket is to be had at this URL. */
  async #listen(Type) {
    if (this.#closedBy) throw this.#closedBy;
    if (this.#snapshotRequest) this.#cursor = "";
    const encoding = this.#options.binary === false ? undefined : "binary";
    const { url } = this;
    const query = this.#query({ token: this.token, cursor: this.#cursor, encoding });
    const address = `${url.replace(/^http/i, "ws").replace(/\/+$/, "")}/v1/socket${query}`;
    const onOpen = () => {
      this.transport = "socket";
      if (this.#cursor) this.#repeatHeldInput();
      if (this.#cursor && this.#snapshotRequest) socket.send({ type: this.#snapshotRequest, payload: {} });
      this.#sender.flush();
    };
    const socket = (this.#socket = new Socket(Type, address, this.#clock, onOpen));
    try {
      await this.#readFrames(socket, url);
      return true;
    } catch (error) {
      if (this.#closedBy || (socket.opened && /** @type {WaystoneError} */ (error).status !== 421)) throw error;
      return false;
    } finally {
      socket.close();
      this.#socket = null;
      this.#sender.takeBackSent(socket.refusedMessage);
    }
  }

  /** A script cannot see the server's pings, so it sends its own. @param {Socket} socket @param {string} url */
  async #readFrames(socket, url) {
    let silence = 0;
    let deadline = Infinity;
    while (this.url === url) {
      const frame = await socket.next(1);
      if (frame instanceof ArrayBuffer) this.#applyPacket(frame);
      else if (frame) {
        const messages = frame.messages.filter(({ reply_to }) => reply_to !== PING.sequence);
        if (messages.length > 0 || this.#cursor) await this.#applyBatch({ ...frame, messages });
      }
      [silence, deadline] = frame ? [0, Infinity] : [silence + 1, deadline];
      if (silence >= (socket.opened ? deadline : OPEN_SOCKET_SECONDS)) {
        throw new WaystoneError("unreachable", `could not reach ${url}: no answer in time`);
      }
      if (frame || !socket.opened) continue;
      // An open socket proves nothing behind a proxy. Only an answer shows that it has resumed in a quiet world.
      const isResuming = this.status !== "connected" && this.#cursor;
      if (deadline === Infinity && (isResuming || silence >= this.#heartbeatSeconds)) {
        deadline = silence + (this.status === "connected" ? this.#heartbeatSeconds : ANSWER_SECONDS);
        socket.send(PING);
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
      this.#listeners.emit("message", message);
    }
  }

  /** @param {Batch} batch */
  async #applyBatch({ cursor, messages }) {
    // Whatever can fail comes first, so that a batch is applied whole or not at all.
    const worlds = await this.#worldLoader.load(messages, this.view.world);
    if (this.#closedBy) return;
    this.#cursor = cursor;
    for (const message of messages) {
      if (message.type === "world_snapshot") this.#applySnapshot(message, worlds.get(message));
      else if (message.type === "world_changed") this.#followWorld(message.payload.url);
      else if (message.type === "action_result") {
        if (this.#results.add(message.payload)) this.#listeners.emit("result", message.payload);
      } else if (message.reply_to === undefined) this.view.apply(message);
      if (message.reply_to !== undefined) this.#onSocketAnswer(message);
      this.#listeners.emit("message", message);
    }
    if (this.#closedBy) return;
    this.view.settle();
    if (this.view.hasGap) this.resync();
    if (this.view.world) this.#setStatus("connected", null);
    this.#sender.flush();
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
      this.#listeners.emit("world", world);
    }
    this.#listeners.emit("snapshot");
  }

  /** @param {string | null} url Null while no server has the world. */
  #followWorld(url) {
    if (!url || url === (this.#ownerUrl ?? this.url)) return;
    this.url = this.#ownerUrl = url;
    this.#cursor = "";
  }

  /** @param {Message} answer */
  #onSocketAnswer(answer) {
    const pending = this.#outbox.unanswered.find(
      (one) => (one.inFlight || one.needsHttp) && one.message.sequence === answer.reply_to,
    );
    const { code, message, retry_after_ms = 0 } = answer.payload ?? {};
    const error = answer.type === "error" && new WaystoneError(code, message, { retryAfter: retry_after_ms / 1000 });
    if (pending) this.#sender.settle(pending, error || answer);
    else if (error && !error.passing && answer.reply_to === null) this.#sender.takeBackSent(true);
    else if (error && this.#snapshotRequest) void this.#repeatSnapshotRequest();
  }

  async #repeatSnapshotRequest() {
    await sleep(1, this.#closing.signal);
    if (this.#snapshotRequest && this.#socket?.opened) this.#socket.send({ type: this.#snapshotRequest, payload: {} });
  }

  /** @returns {Socket | "http" | null} How a message can be sent now. */
  #route() {
    if (this.#closedBy || !this.#cursor) return null;
    if (this.#socket) return this.#socket.opened ? this.#socket : null;
    return this.status === "connected" && this.transport === "poll" ? "http" : null;
  }
}
