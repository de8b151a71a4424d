// Stands between a client and a test's server, to lose and to alter what passes.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

import { dependency } from "./stage.js";

const { WebSocket, WebSocketServer } = dependency("ws");

export const CUT = Symbol("cut the connection");
export const TOO_LARGE = Symbol("refuse it for its size");

/** Listens until the test ends. */
export async function listen(t, handler) {
  // A failed hook skips the later ones, and this must not then keep the process alive.
  const server = createServer(handler).listen(0, "127.0.0.1").unref();
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  return { server, url: `http://127.0.0.1:${server.address().port}` };
}

/**
 * proxy.alter(text) gets each JSON answer and text frame, and returns it, another text, or CUT.
 * proxy.alterSent(text) does the same for what the client sends, and returns TOO_LARGE to refuse it as a proxy would.
 */
export async function startProxy(t, target) {
  const proxy = {
    url: "",
    sent: [],
    requests: [],
    allowsSockets: true,
    alter: (text) => text,
    alterSent: (text) => text,
  };

  async function forward(request, response) {
    const gone = new AbortController();
    response.on("close", () => gone.abort());
    const { method, headers } = request;
    proxy.requests.push(`${method} ${request.url}`);
    const body = method === "POST" ? proxy.alterSent(await text(request)) : undefined;
    if (body === TOO_LARGE) return response.writeHead(413).end("<h1>Too large</h1>");
    if (body) proxy.sent.push(JSON.parse(body));
    const passed = Object.entries(headers).filter(([name]) =>
      /^(authorization|origin|waystone-|access-control-)/.test(name),
    );
    const answer = await fetch(target + request.url, { method, body, headers: passed, signal: gone.signal });
    const type = answer.headers.get("content-type") ?? "text/plain";
    const content = type.includes("json") ? proxy.alter(await answer.text()) : Buffer.from(await answer.arrayBuffer());
    const cors = Object.fromEntries([...answer.headers].filter(([name]) => name.startsWith("access-control-")));
    if (content === CUT) response.destroy();
    else response.writeHead(answer.status, { ...cors, "Content-Type": type, Connection: "close" }).end(content);
  }

  function relay(near, far) {
    t.after(() => near.terminate());
    near.on("message", (data) => {
      proxy.sent.push(JSON.parse(data));
      const frame = proxy.alterSent(String(data));
      if (frame === TOO_LARGE) near.close(1009);
      else if (near.readyState === WebSocket.OPEN) far.send(frame);
    });
    far.on("message", (data, isBinary) => {
      const frame = isBinary ? data : proxy.alter(String(data));
      if (frame === CUT) near.terminate();
      else near.send(frame);
    });
    near.on("close", () => far.terminate());
    far.on("close", (code, reason) => (code >= 4000 ? near.close(code, reason) : near.terminate()));
  }

  const { server, url } = await listen(t, (request, response) =>
    forward(request, response).catch(() => response.destroy()),
  );
  const sockets = new WebSocketServer({ noServer: true });
  server.on("upgrade", (request, socket, head) => {
    if (!proxy.allowsSockets) return socket.end("HTTP/1.1 400 Bad Request\r\n\r\n");
    const far = new WebSocket(target + request.url).on("error", () => socket.destroy());
    far.on("open", () => sockets.handleUpgrade(request, socket, head, (near) => relay(near, far)));
  });
  return Object.assign(proxy, { url });
}
