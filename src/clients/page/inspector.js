// The panel that shows what the client holds, and what PostgreSQL does.
import { byId, element, fillDefinitionList } from "./dom.js";
import { errorSentence } from "./notices.js";

const MAX_MESSAGES = 7;
const REFRESH_MS = 250;
const ROW_COLUMNS = [
  "character_id",
  "display_name",
  "world",
  "map_id",
  "local_tile_x",
  "local_tile_y",
  "world_tile_x",
  "world_tile_y",
  "pixel_x",
  "pixel_y",
  "facing",
];

/** The part of a message that tells it from its neighbours. @param {import("./waystone.js").Message} message */
function summarize({ payload }) {
  const { map_revision, movement_status, records, world_tile_x, world_tile_y } = payload ?? {};
  const { npc_id, prop_id, key, name, text, code } = payload ?? {};
  const parts = [
    world_tile_x !== undefined && `${world_tile_x},${world_tile_y}`,
    movement_status ??
      npc_id ??
      prop_id ??
      key ??
      name ??
      text ??
      code ??
      (records && JSON.stringify(records.slice(0, 2))),
    map_revision !== undefined && `#${map_revision}`,
  ];
  return parts.filter(Boolean).join(" ");
}

/** @param {import("./waystone.js").Client} client @param {AbortSignal} signal */
export function useInspector(client, signal) {
  /** @type {import("./waystone.js").Message[]} */
  const messages = [];
  let streamStates = 0;
  let isRowStale = true;
  let isReading = false;

  client.on("message", (message) => {
    // A stream would push all else out of the list.
    if (message.type === "stream_state") streamStates++;
    else messages.length = Math.min(messages.unshift(message), MAX_MESSAGES);
  });
  client.on("snapshot", () => (isRowStale = true));
  client.on("change", (body) => (isRowStale ||= body === client.view.me));

  async function readRow() {
    [isRowStale, isReading] = [false, true];
    try {
      const row = await client.request("/v1/character");
      fillDefinitionList(
        "row",
        ROW_COLUMNS.filter((name) => (row[name] ?? null) !== null).map((name) => [name, row[name]]),
      );
    } catch (error) {
      isRowStale = true;
      fillDefinitionList("row", [["error", errorSentence(error)]]);
    }
    isReading = false;
  }

  function refresh() {
    const { view } = client;
    if (byId("inspector").hidden || !view.world) return;
    if (isRowStale && !isReading && client.status === "connected") void readRow();
    const { motion, tick_ms } = view.world.description;
    fillDefinitionList("connection", [
      [client.transport === "poll" ? "long poll" : "WebSocket", client.status],
      [`${motion} motion`, `${Math.round(tick_ms)} ms a tick`],
      ["in view", `${view.characters.size} characters, ${view.npcs.size} NPCs, ${view.props.size} props`],
      ["stream states", streamStates],
    ]);
    fillDefinitionList(
      "revisions",
      [...view.maps.values()].map((map) => [map.map_id, map.map_revision]),
    );
    const lines = messages.map((message) => {
      const line = element("li", element("b", message.type), summarize(message));
      line.title = JSON.stringify(message.payload ?? null).slice(0, 600);
      return line;
    });
    // Held still under the pointer, so that a message's tooltip can be read.
    if (!byId("messages").matches(":hover")) byId("messages").replaceChildren(...lines);
  }

  const timer = setInterval(refresh, REFRESH_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
}
