// The Waystone client, for browsers and Node. The server sends it as one file, which bundle.awk joins.
export { decodeBatch } from "./lib/binary_batch.js";
export { Body } from "./lib/body.js";
export { Client } from "./lib/client.js";
export { WaystoneError } from "./lib/errors.js";
export { advance } from "./lib/free_motion.js";
export { login, request } from "./lib/http.js";
export { decodePacket } from "./lib/stream_packet.js";
export { advanceOnTiles } from "./lib/tile_motion.js";
export * from "./lib/types.js";
export { View } from "./lib/view.js";
export { World } from "./lib/world.js";

/** @typedef {import("./lib/outbox.js").PendingMessage} Letter The name under which the first release exported it. */
