import { expect, onTestFinished, test, vi } from "vitest";
import { localDockerAccess } from "@/lib/providers/docker/connection/local-access";
import { mayRedirect } from "./allowed";
import { Repository } from "./client";
import { loginFor } from "./logins";
import { serve } from "./testing";

const found = (response) => response.writeHead(200, { "docker-content-digest": "sha256:1" }).end();

function repositoryAt(host, allowedRegistries?) {
  const registries = [{ address: `http://${host}`, username: "ada", password: "opensesame" }];
  return new Repository({ host: "", registries, allowedRegistries }, { name: `${host}/app` });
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

test("a request names its client", async () => {
  const { host } = await serve(({ headers }, response) =>
    /^plandock\/\d/.test(headers["user-agent"]) ? found(response) : response.writeHead(403).end(),
  );
  expect(await repositoryAt(host).digest()).toBe("sha256:1");
});

test.each([
  [429, { "retry-after": "0" }],
  [503, { "retry-after": "Wed, 01 Jan 2020 00:00:00 GMT" }],
  [502, {}],
])("status %i with %j is tried again", async (status, headers) => {
  const { host, seen } = await serve((_, response) =>
    seen.length === 1 ? response.writeHead(status, headers).end() : found(response),
  );
  expect(await repositoryAt(host).digest()).toBe("sha256:1");
});

test.each([
  [429, { "retry-after": "0" }, 4, "Try again later"],
  [429, { "retry-after": "21600" }, 1, "a wait of 21600 seconds"],
  [503, { date: "Wed, 01 Jan 2020 00:00:00 GMT", "retry-after": "Wed, 01 Jan 2020 01:00:00 GMT" }, 1, "a wait of 3600"],
  [400, {}, 1, "status 400"],
])("a lasting status %i with %j is given up after %i requests", async (status, headers, requests, message) => {
  const { host, seen } = await serve((_, response) => response.writeHead(status, headers).end());
  await expect(repositoryAt(host).digest()).rejects.toThrow(message);
  expect(seen).toHaveLength(requests);
});

test("an allowed registry's redirect is followed, with the other host's challenge and without the login", async () => {
  const tokens = await serve((_, response) => response.end('{"token": "anonymous"}'));
  const mirror = await serve(({ headers }, response) =>
    headers.authorization === "Bearer anonymous"
      ? found(response)
      : response.writeHead(401, { "www-authenticate": `Bearer realm="http://${tokens.host}/token"` }).end(),
  );
  const front = await serve(({ url, headers }, response) =>
    headers.authorization
      ? response.writeHead(307, { location: `http://${mirror.host}${url}` }).end()
      : response.writeHead(401, { "www-authenticate": 'Basic realm="front"' }).end(),
  );
  const repository = repositoryAt(front.host, [front.host]);
  expect(await repository.digest()).toBe("sha256:1");
  expect(mirror.seen).toEqual([undefined, "Bearer anonymous"]);
  expect(tokens.seen).toEqual([undefined]);
  await expect(repository.delete("latest")).rejects.toThrow(`does not contact ${mirror.host}`);
});

test.each([
  ["8.8.8.8", "1.1.1.1", true],
  ["10.0.0.1", "1.1.1.1", true],
  ["10.0.0.1", "192.168.0.1", true],
  ["8.8.8.8", "10.0.0.1", false],
  ["8.8.8.8", "::ffff:127.0.0.1", false],
  ["10.0.0.1", "127.0.0.1", false],
  ["10.0.0.1", "169.254.0.1", false],
  ["169.254.0.2", "169.254.0.1", false],
])("a registry at %s may send the server to %s: %s", (from, to, verdict) =>
  expect(mayRedirect(from, to)).toBe(verdict),
);

const ECR = "123456789012.dkr.ecr.eu-west-1.amazonaws.com";

test.each([
  [ECR, "AWS", btoa("AWS:eyJwYXlsb2FkIjoi"), "eyJwYXlsb2FkIjoi"],
  [ECR, "AWS", "AWS:eyJwYXlsb2FkIjoi", "eyJwYXlsb2FkIjoi"],
  [ECR, "AWS", "eyJwYXlsb2FkIjoi", "eyJwYXlsb2FkIjoi"],
  ["public.ecr.aws", "AWS", btoa("AWS:eyJwYXlsb2FkIjoi"), "eyJwYXlsb2FkIjoi"],
  ["ghcr.io", "ada", "AWS:mine", "AWS:mine"],
])("at %s, the password of %s given as %s is %s", (address, username, password, expected) =>
  expect(loginFor({ host: "", registries: [{ address, username, password }] }, address)?.password).toBe(expected),
);

test.each([
  [{ username: "ada" }, { username: "ada", password: "from-env" }],
  [{ password: "own" }, { username: "env-user", password: "own" }],
  [{}, { username: "env-user", password: "from-env" }],
  [{ auth_disabled: true }, { username: "", password: "" }],
])("the login variables complete the block %j", (block, login) => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("DOCKER_REGISTRY_USER", "env-user").stubEnv("DOCKER_REGISTRY_PASS", "from-env");
  const draft = { host: "unix://no-engine.sock", registry_auth: [{ address: "example.com", ...block }] };
  expect(loginFor(localDockerAccess(draft, undefined as never), "example.com")).toMatchObject(login);
});
