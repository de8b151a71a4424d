/* global Phaser */
const TILE = 32;
const query = new URLSearchParams(location.search);
const url = query.get("server") ?? "http://127.0.0.1:8080";

const showStatus = (text) => Object.assign(document.getElementById("status"), { textContent: text, hidden: !text });

async function connect() {
  // In a game with a bundler: import { Client, login } from "waystone-client";
  const { Client, login } = await import(`${url}/waystone.js`);
  const guest = { world: query.get("world") ?? undefined, display_name: "Phaser" };
  const client = new Client({ url, login: () => login(url, guest) });
  client.on("status", (status, error) => showStatus(error ? `${status}: ${error.message}` : ""));
  await client.connect();
  return client;
}

let client;

class World extends Phaser.Scene {
  figures = new Map();

  create() {
    this.walls = this.add.graphics();
    for (const body of [...client.view.characters.values(), ...client.view.npcs.values()]) this.show(body);
    client.on("enter", (body) => this.show(body));
    client.on("leave", (body) => {
      this.figures.get(body).destroy();
      this.figures.delete(body);
    });
    this.input.on("pointerdown", ({ worldX, worldY }) => client.walkTo(worldX / TILE, worldY / TILE, { nearest: true }));
    this.keys = this.input.keyboard.createCursorKeys();
    this.input.keyboard.on("keydown", () => this.steer()).on("keyup", () => this.steer());
    // A key that is let go in another window sends no keyup here.
    this.game.events.on("blur", () => {
      this.input.keyboard.resetKeys();
      this.steer();
    });
  }

  show(body) {
    const dot = this.add.circle(0, 0, TILE * 0.4, body.isNpc ? 0xb084f5 : 0xffc857);
    const name = this.add.text(0, -TILE * 0.8, body.display_name).setOrigin(0.5);
    this.figures.set(body, this.add.container(0, 0, [dot, name]));
    if (body === client.view.me) this.cameras.main.startFollow(this.figures.get(body));
  }

  steer() {
    const { left, right, up, down, shift } = this.keys;
    client.steer(right.isDown - left.isDown, down.isDown - up.isDown, shift.isDown);
  }

  update() {
    for (const [body, figure] of this.figures) {
      const { x, y } = client.poseOf(body);
      figure.setPosition(x * TILE, y * TILE);
    }
    const { left, right, top, bottom } = this.cameras.main.worldView;
    this.walls.clear().fillStyle(0x323c52);
    for (let y = Math.floor(top / TILE); y * TILE < bottom; y++) {
      for (let x = Math.floor(left / TILE); x * TILE < right; x++) {
        if (client.view.world.isSolid(x, y)) this.walls.fillRect(x * TILE, y * TILE, TILE, TILE);
      }
    }
  }
}

try {
  client = await connect();
  window.game = new Phaser.Game({ width: 800, height: 600, backgroundColor: 0x4f9d69, scene: World });
} catch (error) {
  showStatus(`Could not join ${url}: ${error.message}`);
}
