// Walled rooms of 32 x 32 tiles on Colyseus, with Waystone's speed and hitbox. Nothing is saved.
// Usage: node colyseus_server.mjs WORLD_JSON MOST_PLAYERS_A_ROOM
// A player joins the room that its tile lies in or, once rooms have been created by request, the first with a free seat.
import { createServer } from "node:http";
import { Room, Server, createEndpoint, createRouter, matchMaker } from "@colyseus/core";
import { Encoder, schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";

const world = JSON.parse(process.argv[2]);
const SEATS = Number(process.argv[3]);
const { tile_px: TILE_PX, hitbox_width, hitbox_height, steps: STEPS } = world.free_motion;
const ROOM_TILES = 32;
const STEER = 0;
const [SOUTH, WEST, EAST, NORTH] = [0, 1, 2, 3];
let tilesWalked = 0;

// Each room has two such buffers, so they are no larger than its whole state needs.
Encoder.BUFFER_SIZE = 1024 + 64 * SEATS;

const Position = schema({ x: t.uint16(), y: t.uint16(), facing: t.uint8() }, "Position");
const State = schema({ players: t.map(Position) }, "State");

const inside = (px, hitbox) => Math.min(Math.max(px, TILE_PX + hitbox / 2), (ROOM_TILES - 1) * TILE_PX - hitbox / 2);
const tileOf = ({ x, y }) => Math.floor(y / TILE_PX) * ROOM_TILES + Math.floor(x / TILE_PX);

class Field extends Room {
  onCreate() {
    this.state = new State();
    this.bodies = [];
    this.seatReservationTimeout = 120;
    this.resetAutoDisposeTimeout(120);
    this.setTimestep(() => this.step(), world.tick_ms);
    // One patch straight after each step, in place of a second timer. Set any earlier, this would start a 60 Hz clock.
    this.patchRate = null;
    this.onMessageBytes(STEER, ({ userData: body }, bytes) => {
      body.dx = bytes[0] - 1;
      body.dy = bytes[1] - 1;
      body.position.facing = body.dx ? (body.dx < 0 ? WEST : EAST) : body.dy < 0 ? NORTH : SOUTH;
    });
  }

  onJoin(client, { x, y }) {
    const position = new Position().assign({ x, y, facing: SOUTH });
    this.state.players.set(client.sessionId, position);
    client.userData = { x, y, dx: 0, dy: 0, position };
    this.bodies.push(client.userData);
  }

  step() {
    for (const body of this.bodies) {
      const step = STEPS[body.dx && body.dy ? 1 : 0] / 1000;
      const tile = tileOf(body);
      body.x = inside(body.x + body.dx * step, hitbox_width);
      body.y = inside(body.y + body.dy * step, hitbox_height);
      body.position.x = Math.round(body.x);
      body.position.y = Math.round(body.y);
      if (tileOf(body) !== tile) tilesWalked++;
    }
    this.broadcastPatch();
  }
}

const freeSeats = [];

async function createRoom() {
  const room = await matchMaker.createRoom("field", {});
  freeSeats.push(...Array(SEATS).fill(room));
  return { body: '{"result":true}' };
}

async function logIn({ body: login }) {
  const tile = [login.world_tile_x, login.world_tile_y];
  if (tile.some((at) => (at + 1) % ROOM_TILES < 2)) return { status: 400, body: "{}" };
  const [x, y] = tile.map((at) => ((at % ROOM_TILES) + 0.5) * TILE_PX);
  const place = tile.map((at) => Math.floor(at / ROOM_TILES)).join();
  const { processId, roomId, sessionId } = await (freeSeats.length
    ? matchMaker.reserveSeatFor(freeSeats.pop(), { x, y })
    : matchMaker.joinOrCreate("field", { place, x, y }));
  return { body: JSON.stringify({ token: `/${processId}/${roomId}?sessionId=${sessionId}` }) };
}

// The generator reads no chunked answers.
function route(method, path, answer) {
  return createEndpoint(path, { method }, async (request) => {
    const { status, body } = await answer(request);
    return new Response(body, { status, headers: { "Content-Length": body.length } });
  });
}

const http = createServer();
// Pings are as rare as Waystone's.
const server = new Server({ transport: new WebSocketTransport({ server: http, pingInterval: 15000 }), greet: false });
server.router = createRouter({
  world: route("GET", "/v1/worlds/main", () => ({ body: process.argv[2] })),
  create: route("POST", "/v1/admin/create_world", createRoom),
  login: route("POST", "/v1/login", logIn),
  metrics: route("GET", "/metrics", () => ({
    body: `tiles_walked ${tilesWalked}\nrooms ${matchMaker.stats.local.roomCount}\n`,
  })),
});
server.define("field", Field).filterBy(["place"]);
await server.listen(0, "127.0.0.1", 4096);
console.log(`listening on http://127.0.0.1:${http.address().port}`);
