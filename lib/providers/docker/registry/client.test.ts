import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { Repository } from "./client";

async function serve(answer) {
  const seen: unknown[] = [];
  const server = createServer(
    (request, response) => (seen.push(request.headers.authorization), answer(request, response)),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { host: `127.0.0.1:${(server.address() as AddressInfo).port}`, seen };
}

test("a registry and its token service are contacted only if each is allowed", async () => {
  const tokens = await serve((_, response) => response.end('{"token": "pass"}'));
  const registry = await serve(({ headers }, response) =>
    headers.authorization === "Bearer pass"
      ? response.writeHead(200, { "docker-content-digest": "sha256:1" }).end()
      : response
          .writeHead(401, { "www-authenticate": `Bearer realm="http://${tokens.host}/token",service="lab"` })
          .end(),
  );
  const registries = [{ address: `http://${registry.host}`, username: "ada", password: "opensesame" }];
  const digest = (...allowedRegistries) =>
    new Repository({ host: "", registries, allowedRegistries }, { name: `${registry.host}/app` }).digest();

  await expect(digest()).rejects.toThrow("under Settings");
  expect(registry.seen).toEqual([]);
  await expect(digest(registry.host)).rejects.toThrow(`does not contact ${tokens.host}`);
  expect(tokens.seen).toEqual([]);
  expect(await digest(registry.host, tokens.host)).toBe("sha256:1");
  expect(tokens.seen).toEqual([`Basic ${btoa("ada:opensesame")}`]);
});
