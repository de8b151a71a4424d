// Puts the page together, and switches between playing, inspecting and operating.
import { useChat } from "./chat.js";
import { useKeys, usePointer } from "./controls.js";
import { byId, SERVER_URL } from "./dom.js";
import { useInspector } from "./inspector.js";
import { Joining } from "./joining.js";
import { Operator } from "./operator.js";
import { Player } from "./player.js";
import { usePrivateState } from "./private_state.js";
import { Scene } from "./scene.js";
import { Client } from "./waystone.js";

const canvas = byId("scene", HTMLCanvasElement);
const operator = new Operator();

/** @type {{client: Client, scene: Scene, player: Player} | null} */
let game = null;
let shownView = "play";

/** @param {string} name */
function showView(name) {
  shownView = document.body.dataset.view = name;
  for (const button of byId("views").querySelectorAll("button")) {
    button.setAttribute("aria-pressed", String(button.value === name));
  }
  byId("inspector").hidden = name !== "inspect";
  byId("play").hidden = name === "operate";
  operator.show(name === "operate", game?.client.view.world?.description.world);
}

/** @param {Event} event */
const isForPlay = ({ target }) =>
  shownView !== "operate" && !byId("join", HTMLDialogElement).open && !(target instanceof HTMLInputElement);

/** @param {string} token */
function play(token) {
  game?.client.close();
  const transport = new URLSearchParams(location.search).get("transport") === "poll" ? "poll" : "auto";
  const client = new Client({ url: SERVER_URL, token, transport });
  const ending = new AbortController();
  const scene = new Scene(canvas, client);
  const player = new Player(client, scene);
  usePointer(canvas, scene, player, ending.signal);
  useKeys(client, player, isForPlay, ending.signal);
  useChat(client, ending.signal);
  usePrivateState(client, player);
  useInspector(client, ending.signal);
  client.on("world", ({ description }) => {
    document.title = `${description.world} · Waystone`;
    byId("hint-run").hidden = !description.free_motion;
  });
  client.on("status", (status) => status === "closed" && ending.abort());
  game = { client, scene, player };
  Object.assign(window, { waystone: { ...game, operator } }); // For the browser's console.
  return client;
}

function drawFrame() {
  requestAnimationFrame(drawFrame);
  if (shownView === "operate") return operator.draw();
  if (!game) return;
  game.scene.inspecting = shownView === "inspect";
  game.scene.draw();
}

byId("views").addEventListener("click", ({ target, detail }) => {
  if (!(target instanceof HTMLButtonElement)) return;
  if (detail > 0) target.blur(); // After a click, Enter is for chat again.
  showView(target.value);
});
Object.assign(window, { waystone: { operator } });
new Joining(play).start();
drawFrame();
