// A small world for the page's tests.
import { Client } from "../../src/clients/waystone.js";

export const YARD = ["............", "............", "..S....#....", ".......#....", "............", "............"];

export async function serveYard(stage, t, flags, settings = { guests: true }) {
  const database = await stage.database();
  await database.importGrid(YARD.join("\n"), { chunk_size: 4, ...flags });
  const server = await database.serve(settings);
  t.after(() => server.terminate());
  return { database, server };
}

export async function joinFromNode(t, server, id, fields) {
  const client = new Client({ url: server.url, login: () => server.login(id, fields), transport: "poll" });
  t.after(() => client.close());
  await client.connect();
  return client;
}
