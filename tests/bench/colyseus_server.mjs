// Walled rooms of 32 x 32 tiles on Colyseus, with Waystone's speed and hitbox. Nothing is saved.
// Usage: node colyseus_server.mjs WORLD_JSON
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { Room, Server, matchMaker } from "@colyseus/core";
import { Encoder, MapSchema, Schema, defineTypes } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";

const world = JSON.parse(process.argv[2]);
const { tile_px: TILE_PX, hitbox_width, hitbox_height, steps: STEPS } = world.free_motion;
const ROOM_TILES = 32;
const STEER = 0;
const [SOUTH, WEST, EAST, NORTH] = [0, 1, 2, 3];
let tilesWalked = 0;

// One large room needs more than the default for its whole state.
if (world.width === ROOM_TILES) Encoder.BUFFER_SIZE = 64 * 1024;

class Position extends Schema {}
defineTypes(Position, { x: "uint16", y: "uint16", facing: "uint8" });

class State extends Schema {}
defineTypes(State, { players: { map: Position } });

const inside = (px, hitbox) => Math.min(Math.max(px, TILE_PX + hitbox / 2), (ROOM_TILES - 1) * TILE_PX - hitbox / 2);
const tileOf = ({ x, y }) => Math.floor(y / TILE_PX) * ROOM_TILES + Math.floor(x / TILE_PX);

class Field extends Room {
  onCreate() {
    this.state = new State();
    this.state.players = new MapSchema();
    this.bodies = [];
    this.setSeatReservationTime(120);
    // One patch straight after each step, in place of a second timer.
    this.patchRate = null;
    this.setSimulationInterval(() => this.step(), world.tick_ms);
    this.onMessage(STEER, ({ userData: body }, bytes) => {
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

async function reserveSeat(login) {
  const tile = [login.world_tile_x, login.world_tile_y];
  if (tile.some((at) => (at + 1) % ROOM_TILES < 2)) return [400, "{}"];
  const [x, y] = tile.map((at) => ((at % ROOM_TILES) + 0.5) * TILE_PX);
  const place = tile.map((at) => Math.floor(at / ROOM_TILES)).join();
  const { room, sessionId } = await matchMaker.joinOrCreate("field", { place, x, y });
  return [200, JSON.stringify({ token: `/${room.processId}/${room.roomId}?sessionId=${sessionId}` })];
}

const http = createServer(async (request, response) => {
  if (request.url === "/v1/login") {
    const [status, body] = await reserveSeat(await json(request));
    response.statusCode = status;
    response.end(body);
  } else {
    response.end(request.url === "/metrics" ? `tiles_walked ${tilesWalked}\n` : process.argv[2]);
  }
});
// Pings are as rare as Waystone's.
const server = new Server({ transport: new WebSocketTransport({ server: http, pingInterval: 15000 }), greet: false });
server.define("field", Field).filterBy(["place"]);
await server.listen(0, "127.0.0.1", 4096);
console.log(`listening on http://127.0.0.1:${http.address().port}`);
