// The first host is the engine that the Docker CLI talks to, in contexts that the Docker CLI has made.
import { execFileSync } from "node:child_process";
import { dirname } from "node:path";
import { beforeEach, expect, test, vi } from "vitest";
import { registerLocalEngine } from "@/lib/cli/first-host";
import { engineVersion } from "@/lib/providers/docker/connection/probe";
import { db } from "@/lib/server/database/client";
import { readEndpoint } from "@/lib/server/hosts/connections";
import { withDatabase } from "@/lib/server/testing";
import { withDocker } from "@/scripts/docker.mjs";
import { folder } from "./lab/folder";

withDatabase();

const SOCKET = process.env.DOCKER_HOST!;
const TLS_HOST = "tcp://127.0.0.1:2376";
const certificates = `${dirname(SOCKET.replace("unix://", ""))}/tls`;
const docker = (...args) => execFileSync("docker", args, { encoding: "utf8", stdio: "pipe" }).trim();
const setEnv = (env) => Object.entries<string>(env).forEach(([name, value]) => vi.stubEnv(name, value));

const release = docker("version", "--format", "{{.Server.Version}}");

let config;

beforeEach(async () => {
  config = folder();
  for (const name of ["HOST", "CONTEXT", "CERT_PATH", "TLS", "TLS_VERIFY"]) vi.stubEnv(`DOCKER_${name}`, undefined);
  setEnv({ DOCKER_CONFIG: config.path });
  const files = ["ca", "cert", "key"].map((name) => `${name}=${certificates}/${name}.pem`);
  docker("context", "create", "rootless", "--docker", `host=${SOCKET}`);
  docker("context", "create", "remote", "--docker", `host=${TLS_HOST},${files}`);
  docker("context", "create", "stopped", "--docker", `host=unix://${config.path}/stopped.sock`);
  await db().host.deleteMany();
  await db().setting.deleteMany({ where: { name: "host-seeded" } });
});

async function firstHost() {
  await registerLocalEngine();
  return readEndpoint((await db().host.findFirstOrThrow()).id);
}

const withTls = { DOCKER_TLS_VERIFY: "1", DOCKER_CERT_PATH: certificates };

test.each([
  ["the current context", "rootless", {}, SOCKET],
  ["a context's certificates", "remote", {}, TLS_HOST],
  ["DOCKER_CONTEXT, over the current context", "stopped", { DOCKER_CONTEXT: "remote" }, TLS_HOST],
  ["DOCKER_HOST, over both", "stopped", { DOCKER_HOST: SOCKET, DOCKER_CONTEXT: "remote" }, SOCKET],
  [
    "DOCKER_HOST with no scheme, and its certificates",
    "stopped",
    { DOCKER_HOST: "127.0.0.1:2376", ...withTls },
    TLS_HOST,
  ],
])("the first host follows %s", async (_name, current, env, address) => {
  docker("context", "use", current);
  setEnv(env);
  const endpoint = await firstHost();
  expect(endpoint.host).toBe(address);
  expect(docker("context", "inspect", "--format", "{{.Endpoints.docker.Host}}")).toBe(address);
  expect(await engineVersion(endpoint)).toBe(release);
});

test("DOCKER_TLS_VERIFY alone takes the certificates from Docker's folder", async () => {
  setEnv({ DOCKER_HOST: TLS_HOST, DOCKER_TLS_VERIFY: "1", DOCKER_CONFIG: certificates });
  expect(await engineVersion(await firstHost())).toBe(release);
});

test("a context that skips verification uses TLS, and is verified", async () => {
  docker("context", "create", "lax", "--docker", `host=${TLS_HOST},skip-tls-verify=true`);
  docker("context", "use", "lax");
  await expect(engineVersion(await firstHost())).rejects.toThrow(/self.signed/);
});

test("an engine that is stopped is registered, and npm start begins no sandbox in its place", async () => {
  docker("context", "use", "stopped");
  expect(await withDocker((env) => env)).toEqual({});
  expect((await firstHost()).host).toBe(`unix://${config.path}/stopped.sock`);
});

test.each([
  ['{"currentContext": "gone"}', 'There is no context "gone"'],
  ['{"auths": {"a": "password', "is not valid JSON"],
])("with a config.json of %s, the first start says why it has no engine", async (text, message) => {
  config.write({ "config.json": text });
  expect(await withDocker((env) => env)).toEqual({});
  await expect(registerLocalEngine()).rejects.toMatchObject({
    code: "invalid",
    message: expect.stringContaining(message),
  });
  expect(await db().host.count()).toBe(0);
});

test("later starts leave the host as it is, whatever the context", async () => {
  docker("context", "use", "rootless");
  await registerLocalEngine();
  setEnv({ DOCKER_CONTEXT: "gone" });
  expect((await firstHost()).host).toBe(SOCKET);
});
