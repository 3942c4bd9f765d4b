import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** A server on loopback until the test ends. `seen` has each request's Authorization header. */
export async function serve(answer) {
  const seen = [];
  const server = createServer(async (request, response) => {
    seen.push(request.headers.authorization);
    answer(request, response, await buffer(request));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { host: `127.0.0.1:${server.address().port}`, seen };
}
