import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, request as send } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";

/**
 * Stands between Plandock and the lab's engine. Each call that changes something goes through
 * `proxy.intercept(call, forward, drop)`, which may delay it, or do something around it. As in Docker itself, a call
 * goes on when its caller has gone. Any other call waits for `proxy.beforeRead(path)`. Each reply goes
 * through `proxy.rewrite(content)`. Streams of events pass as they are, and `proxy.streams` has those that are open.
 */
export async function startProxy(engine = process.env.DOCKER_HOST) {
  const folder = mkdtempSync(join(tmpdir(), "plandock-proxy-"));
  const pass = (_call, forward) => forward();

  async function relayStream(asked, response) {
    proxy.streams.add(response);
    response.on("close", () => (proxy.streams.delete(response), asked.destroy()));
    const [answer] = await once(
      asked.on("error", () => {}),
      "response",
    );
    response.writeHead(answer.statusCode, answer.headers).flushHeaders();
    await pipeline(answer, response);
  }

  async function relay(request, response) {
    const { method, url: path, headers } = request;
    const body = await buffer(request);
    let answer, content;
    const options = { socketPath: engine.replace("unix://", ""), method, path, headers, agent: false };
    if (path.includes("/events?")) return relayStream(send(options).end(), response);
    async function forward() {
      [answer] = await once(send(options).end(body), "response");
      content = await buffer(answer);
    }
    if (["GET", "HEAD"].includes(method)) {
      await proxy.beforeRead(path);
      await forward();
    } else {
      const call = `${method} ${path.replace(/^\/v[\d.]+/, "")}`;
      proxy.calls.push(call);
      await proxy.intercept(call, forward, () => response.destroy());
    }
    const reply = proxy.rewrite(content);
    if (reply !== content) delete answer.headers["content-length"];
    response.writeHead(answer.statusCode, answer.headers).end(reply);
  }

  const server = createServer((request, response) => relay(request, response).catch(() => response.destroy()));
  await once(server.listen(join(folder, "docker.sock")), "listening");
  const proxy = {
    host: `unix://${join(folder, "docker.sock")}`,
    calls: [],
    streams: new Set(),
    intercept: pass,
    beforeRead: () => {},
    rewrite: (content) => content,
    /** Intercepts the next call that matches, and resolves when that has been dealt with. */
    next: (matches, intercept) =>
      new Promise((resolve) => {
        proxy.intercept = async (call, ...rest) => {
          if (!matches(call)) return pass(call, ...rest);
          proxy.intercept = pass;
          const done = intercept(...rest);
          resolve(done);
          await done;
        };
      }),
    stop() {
      server.close().closeAllConnections();
      rmSync(folder, { recursive: true, force: true });
    },
  };
  return proxy;
}
