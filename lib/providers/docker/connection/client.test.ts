// Each test pins something that the client changes in dockerode, or relies on beyond its documented methods.
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { readLog } from "@/lib/providers/docker/container/logs";
import { DockerClient } from "./client";
import { dockerode } from "./library";

async function engine(answer = (response) => response.end("{}")) {
  const seen = [];
  const server = createServer(async (request, response) => {
    if (request.url === "/version") return response.end('{"Version": "28.3.0", "ApiVersion": "1.51"}');
    const body = await text(request);
    seen.push({
      url: request.url,
      body: body ? JSON.parse(body) : undefined,
      login: request.headers["x-registry-auth"],
    });
    answer(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address();
  return { port, seen, docker: new DockerClient({ host: `tcp://127.0.0.1:${port}` }) };
}

const create = (api) => api.createContainer({ name: "web", Env: ["PASSWORD=hunter2"] });

test("dockerode alone repeats a body in the URL, so the patch is still needed", async () => {
  const { port, seen } = await engine();
  vi.stubEnv("DOCKER_HOST", undefined);
  await create(new (dockerode())({ host: "127.0.0.1", port }));
  expect(seen[0].url).toContain("hunter2");
});

// prettier-ignore
test.each([
  ["/containers/create?name=web", create, { Env: ["PASSWORD=hunter2"] }],
  ["/secrets/create?", (api) => api.createSecret({ Name: "key", Data: "aHVudGVyMg==" }), { Name: "key", Data: "aHVudGVyMg==" }],
  ["/volumes/create?", (api) => api.createVolume({ Name: "data", DriverOpts: { o: "hunter2" } }), { Name: "data", DriverOpts: { o: "hunter2" } }],
  ["/networks/back/connect", (api) => api.getNetwork("back").connect({ Container: "web" }), { Container: "web" }],
  ["/services/web/update?version=7", (api) => api.getService("web").update({ _body: { Name: "web" }, _query: { version: 7 } }), { Name: "web" }],
  ["/containers/web/attach?stream=true", (api) => api.getContainer("web").attach({ _query: { stream: true }, _body: {} }), undefined],
  ["/containers/web?force=true", (api) => api.getContainer("web").remove({ force: true }), undefined],
])("%s has the parameters alone, and its body the fields", async (path, request, body) => {
  const { docker, seen } = await engine();
  await docker.call("ask", request);
  expect(seen).toEqual([{ url: `/v1.51${path}`, body }]);
});

test("a registry's login travels only in its header", async () => {
  const { docker, seen } = await engine();
  await docker.call("ask", (api) => api.createService({ password: "hunter2" }, { _body: { Name: "web" } }));
  expect(seen).toEqual([
    { url: "/v1.51/services/create", body: { Name: "web" }, login: btoa('{"password":"hunter2"}') },
  ]);
});

test.each(["", "..", "../images/a", "a?force=1", "a#", "a%2Fb", "a b"])("the name %j is never sent", async (name) => {
  const { docker, seen } = await engine();
  await expect(docker.call("read", (api) => api.getContainer(name).inspect())).rejects.toThrow("not a name");
  expect(seen).toEqual([]);
});

test("a call that runs out of time closes its connection", async () => {
  let arrive;
  const arrived = new Promise((resolve) => (arrive = resolve));
  const { docker } = await engine(arrive);
  await docker.engine();
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const outcome = docker.call("read", (api) => api.info(), 5).catch((error) => error.message);
  const closed = once(await arrived, "close");
  vi.advanceTimersByTime(5000);
  expect(await outcome).toContain("no answer within 5 s");
  await closed;
});

test("only Docker's own 404 means that an object is gone", async () => {
  const find = async (page) => {
    const { docker } = await engine((response) => response.writeHead(404).end(page));
    return docker.find("read", (api) => api.getContainer("web").inspect());
  };
  expect(await find('{"message": "No such container: web"}')).toBeUndefined();
  await expect(find("<h1>Not Found</h1>")).rejects.toThrow("Docker answered");
});

test("a log that happens to be JSON comes back as its bytes", async () => {
  const { docker, seen } = await engine((response) => response.end('{ "a": 1 }'));
  expect((await readLog(docker, "web", { stdout: true }, true)).text).toBe('{ "a": 1 }');
  expect(seen[0].url).toBe("/v1.51/containers/web/logs?stdout=true");
});

test.each([
  ["another engine", (port) => ({ DOCKER_HOST: `tcp://127.0.0.1:${port}`, DOCKER_PATH_PREFIX: "/other/" })],
  ["TLS", (port) => ({ DOCKER_HOST: `tcp://127.0.0.1:${port}`, DOCKER_TLS_VERIFY: "1" })],
  ["a port with no host", (port) => ({ DOCKER_HOST: `tcp://:${port}` })],
  [
    "a folder with only ca.pem",
    (port, folder) => ({ DOCKER_HOST: `tcp://127.0.0.1:${port}`, DOCKER_CERT_PATH: folder }),
  ],
])("an endpoint is reached although the environment names %s", async (_, environment) => {
  const [ours, other] = [await engine(), await engine()];
  const folder = mkdtempSync(join(tmpdir(), "plandock-certificates-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "ca.pem"), "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n");
  const variables = environment(other.port, folder);
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  await ours.docker.call("ask", (api) => api.info());
  expect(ours.seen).toEqual([{ url: "/v1.51/info" }]);
  expect(other.seen).toEqual([]);
  expect(process.env.DOCKER_HOST).toBe(variables.DOCKER_HOST);
});
