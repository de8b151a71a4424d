// Joins a world, and switches between playing, inspecting and operating.
import { useChat } from "./chat.js";
import { useKeys, usePointer } from "./controls.js";
import { byId, element, errorSentence, SERVER_URL } from "./dom.js";
import { useInspector } from "./inspector.js";
import { Operator } from "./operator.js";
import { Scene } from "./scene.js";
import { Client, login, request } from "./waystone.js";

const FIRST_NAMES = ["Amber", "Brisk", "Coral", "Dusky", "Ember", "Fern", "Hazel", "Ivory", "Misty", "Rusty", "Sunny"];
const LAST_NAMES = ["Badger", "Crane", "Finch", "Fox", "Hare", "Heron", "Lynx", "Marten", "Otter", "Owl", "Wren"];
const pick = (/** @type {string[]} */ names) => names[Math.floor(Math.random() * names.length)];

const canvas = byId("scene", HTMLCanvasElement);
const dialog = byId("join", HTMLDialogElement);
const nameBox = byId("join-name", HTMLInputElement);
const keyBox = byId("join-key", HTMLInputElement);
const query = new URLSearchParams(location.search);
const operator = new Operator(() => game?.client.serverTime() ?? Date.now() / 1000);

/** @type {{client: Client, scene: Scene} | null} */
let game = null;
let shownView = "play";
let noticeTimer = 0;

/** @param {string} text Empty to take it away. @param {number} [ms] */
function notify(text, ms) {
  clearTimeout(noticeTimer);
  Object.assign(byId("notice"), { textContent: text, hidden: !text });
  if (ms) noticeTimer = setTimeout(notify, ms, "");
}

const showError = (/** @type {unknown} */ error) =>
  game?.client.status === "connected" && notify(errorSentence(error), 4000);

/** @param {string} id @param {string | undefined} value */
function markPressed(id, value) {
  for (const button of byId(id).querySelectorAll("button")) button.ariaPressed = String(button.value === value);
}

/** @param {string} name */
function showView(name) {
  shownView = name;
  markPressed("views", name);
  byId("inspector").hidden = name !== "inspect";
  byId("play").hidden = name === "operate";
  byId("worlds").hidden = name === "operate" || byId("worlds").children.length < 2;
  operator.show(name === "operate", game?.client.view.world?.description.world);
}

/** @param {string} reason */
function askToJoin(reason) {
  byId("join-reason").textContent = reason;
  if (!dialog.open && shownView !== "operate") dialog.showModal();
}

/** @param {Client} client @param {import("./waystone.js").WaystoneError | null} error */
function showStatus({ status, token }, error) {
  byId("status").dataset.status = byId("status").title = status;
  canvas.classList.toggle("stale", status !== "connected");
  notify(status === "reconnecting" ? `${errorSentence(error)} Reconnecting…` : "");
  if (status === "connected") sessionStorage.setItem("token", token ?? "");
  if (status !== "closed") return;
  sessionStorage.removeItem("token");
  askToJoin(errorSentence(error));
}

/** @param {import("./waystone.js").Description} description */
function showWorld({ world, free_motion }) {
  markPressed("worlds", world);
  document.title = `${world} · Waystone`;
  byId("hint-run").hidden = !free_motion;
  byId("second-tab", HTMLAnchorElement).search = String(new URLSearchParams({ world }));
}

/** @param {{world?: string, token?: string}} options */
function join({ world, token }) {
  const earlier = game?.client;
  game = null;
  earlier?.logout().catch(() => {}); // Its presence lapses by itself otherwise.
  const [name, key] = [nameBox.value.trim(), keyBox.value.trim()];
  const client = new Client({
    url: SERVER_URL,
    token,
    login: () => login(SERVER_URL, key ? { world, character_id: name } : { world, display_name: name }, key),
    transport: query.get("transport") === "poll" ? "poll" : "auto",
  });
  const scene = new Scene(canvas, client);
  const ending = new AbortController();
  const isForPlay = (/** @type {Event} */ { target }) =>
    shownView !== "operate" && !dialog.open && !(target instanceof HTMLInputElement);
  usePointer(canvas, client, scene, showError, ending.signal);
  useKeys(client, scene, isForPlay, ending.signal);
  useChat(client, showError, ending.signal);
  useInspector(client, ending.signal);

  const showName = () => (byId("my-name").textContent = client.view.me?.display_name ?? "");
  client.on("snapshot", showName);
  client.on("change", (body) => body === client.view.me && showName());
  client.on("world", ({ description }) => showWorld(description));
  client.on("status", (status, error) => {
    if (status === "closed") ending.abort();
    if (game?.client !== client) return;
    // A token kept from before a reload may be of a guest who has since been cleaned away.
    if (error?.status === 401 && token && !client.view.world) join({ world });
    else showStatus(client, error);
  });
  game = { client, scene };
  Object.assign(window, { waystone: { ...game, operator } }); // For the browser's console.
  showStatus(client, null);
  client.connect().catch(() => {}); // The status shows it.
}

async function listWorlds() {
  /** @type {{worlds: {world: string, motion: string}[]}} */
  const { worlds } = await request(SERVER_URL, "/v1/worlds");
  const buttons = worlds.map(({ world, motion }) =>
    Object.assign(element("button", world), { value: world, title: `${motion} motion` }),
  );
  byId("worlds").replaceChildren(...buttons);
  markPressed("worlds", game?.client.view.world?.description.world);
  showView(shownView);
}

/** @param {string} id @param {(value: string) => void} choose */
function onChoice(id, choose) {
  byId(id).addEventListener("click", ({ target, detail }) => {
    if (!(target instanceof HTMLButtonElement) || target.ariaPressed === "true") return;
    if (detail > 0) target.blur(); // After a click, Enter is for chat again.
    choose(target.value);
  });
}

function drawFrame() {
  requestAnimationFrame(drawFrame);
  if (shownView === "operate") return operator.draw();
  if (!game) return;
  game.scene.inspecting = shownView === "inspect";
  game.scene.draw();
}

onChoice("views", showView);
onChoice("worlds", (world) => join({ world }));
byId("me").addEventListener("click", () => askToJoin(""));
byId("join-cancel").addEventListener("click", () => dialog.close());
byId("join-form").addEventListener("submit", (event) => {
  event.preventDefault();
  dialog.close();
  sessionStorage.setItem("name", nameBox.value);
  join({ world: game?.client.view.world?.description.world ?? query.get("world") ?? undefined });
});

nameBox.value = query.get("name") ?? sessionStorage.getItem("name") ?? `${pick(FIRST_NAMES)} ${pick(LAST_NAMES)}`;
sessionStorage.setItem("name", nameBox.value);
// A reload keeps the character. Another address asks for another one.
const keptToken = sessionStorage.getItem("address") === location.search ? sessionStorage.getItem("token") : null;
const givenToken = new URLSearchParams(location.hash.slice(1)).get("token");
sessionStorage.setItem("address", location.search);
history.replaceState(null, "", location.pathname + location.search);
join({ world: query.get("world") ?? undefined, token: givenToken ?? keptToken ?? undefined });
listWorlds().catch(showError);
drawFrame();
