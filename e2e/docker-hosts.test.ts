import { execFileSync, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname } from "node:path";
import { beforeEach, expect, onTestFinished, test } from "vitest";
import { DockerClient } from "@/lib/providers/docker/connection/client";
import { engineVersion, sshFingerprint } from "@/lib/providers/docker/connection/probe";
import { containerNames, docker, resetEngine } from "./lab/engine";
import { folder } from "./lab/folder";
import { startSshd } from "./lab/sshd";

beforeEach(resetEngine);

const SSH_HOST = "ssh://deploy@127.0.0.1:2222";
const TLS_HOST = "tcp://127.0.0.1:2376";
const certificates = `${dirname(process.env.DOCKER_HOST!.replace("unix://", ""))}/tls`;
const volume = 'resource "docker_volume" "rows" { name = "rows" }';
const read = (path) => readFileSync(path, "utf8");
const release = () => docker("version", "--format", "{{.Server.Version}}");

test("an old configuration runs over SSH, once the host is known, and its apply explains must_run", async () => {
  const sshd = await startSshd();
  const project = folder({
    ".ssh/id_ed25519": read(`${sshd.path}/user`),
    "main.tf": `
      provider "docker" { host = "${SSH_HOST}" }
      resource "docker_image" "hello-world" { name = "hello-world:latest" }
      resource "docker_container" "hello" {
        count = 3
        name  = "hello-\${count.index}"
        image = docker_image.hello-world.latest
        # The apply then sees the exit however late it comes.
        wait = true
        healthcheck { test = ["CMD", "false"] }
      }`,
  });
  project.env.DOCKER_HOST = `unix://${project.path}/absent.sock`;
  expect(await project.exits(0, "plan")).toContain("4 to add");
  expect(await project.failedApply()).toContain("is not in known_hosts");
  project.write({ ".ssh/known_hosts": `[127.0.0.1]:2222 ${read(`${sshd.path}/user.pub`)}` });
  expect(await project.failedApply()).toContain("differs from the one in known_hosts");

  project.write({ ".ssh/known_hosts": sshd.knownHosts });
  execFileSync("ssh-keygen", ["-Hf", `${project.path}/.ssh/known_hosts`], { stdio: "ignore" });
  expect(await project.failedApply()).toMatch(/exit code 0, but must_run is true.*Hello from Docker!/);
  expect(containerNames()).toEqual(["hello-0", "hello-1", "hello-2"]);
});

test("an agent's key logs in, and a build and a job's output come through SSH", async () => {
  const sshd = await startSshd();
  const project = folder({
    ".ssh/known_hosts": sshd.knownHosts,
    "app/Dockerfile": 'FROM 127.0.0.1:5000/library/alpine:3.22\nCMD ["echo", "from afar"]',
    "main.tf": `
      resource "docker_image" "job" {
        name = "job"
        build { context = "app" }
      }
      resource "docker_container" "job" {
        name     = "job"
        image    = docker_image.job.image_id
        attach   = true
        logs     = true
        rm       = true
        must_run = false
      }
      output "log" { value = docker_container.job.container_logs }`,
  });
  Object.assign(project.env, { DOCKER_HOST: SSH_HOST, SSH_AUTH_SOCK: `${project.path}/agent` });
  const agent = spawn("ssh-agent", ["-Da", `${project.path}/agent`], { stdio: "ignore" });
  onTestFinished(() => void agent.kill());
  await expect.poll(() => existsSync(`${project.path}/agent`), { timeout: 60_000 }).toBe(true);
  execFileSync("ssh-add", ["-q", `${sshd.path}/user`], { env: project.env });
  expect(await project.apply()).toContain("from afar");
});

test("a registered SSH host needs its key and its confirmed fingerprint", async () => {
  const { path } = await startSshd();
  const fingerprint = await sshFingerprint(SSH_HOST);
  expect(execFileSync("ssh-keygen", ["-lf", `${path}/host.pub`]).toString()).toContain(` ${fingerprint} `);
  const version = (ssh) =>
    engineVersion({ host: SSH_HOST, ssh: { privateKey: read(`${path}/user`), fingerprint, ...ssh } });
  expect(await version({})).toBe(release());
  await expect(version({ fingerprint: "SHA256:other" })).rejects.toThrow("not the confirmed");
  await expect(version({ fingerprint: undefined })).rejects.toThrow("confirmed fingerprint");
  await expect(version({ privateKey: read(`${path}/host`) })).rejects.toThrow("may log in with this key");
});

test("TLS needs the authority and the client's certificate", async () => {
  const [ca, cert, key] = ["ca", "cert", "key"].map((name) => read(`${certificates}/${name}.pem`));
  expect(await engineVersion({ host: TLS_HOST, tls: { ca, cert, key } })).toBe(release());
  await expect(engineVersion({ host: TLS_HOST, tls: { ca } })).rejects.toThrow(TLS_HOST);
  await expect(engineVersion({ host: TLS_HOST, tls: { cert, key } })).rejects.toThrow(/self.signed/);
});

test("the CLI follows Docker's environment variables, and its current context", async () => {
  const project = folder({ "main.tf": volume });
  Object.assign(project.env, { DOCKER_HOST: TLS_HOST, DOCKER_TLS_VERIFY: "1", DOCKER_CERT_PATH: certificates });
  await project.apply();

  const id = createHash("sha256").update("lab").digest("hex");
  project.write({
    ".docker/config.json": '{"currentContext": "lab"}',
    [`.docker/contexts/meta/${id}/meta.json`]: JSON.stringify({ Endpoints: { docker: { Host: TLS_HOST } } }),
    ...Object.fromEntries(
      ["ca", "cert", "key"].map((name) => [
        `.docker/contexts/tls/${id}/docker/${name}.pem`,
        read(`${certificates}/${name}.pem`),
      ]),
    ),
  });
  Object.assign(project.env, { DOCKER_HOST: "", DOCKER_TLS_VERIFY: "", DOCKER_CERT_PATH: "" });
  await project.plansNothing();
});

test.each([
  ["hangs", () => {}, /no answer within/],
  ["drops the connection", (response) => response.destroy(), /closed the connection before it had answered/],
  ["is a proxy with no engine behind it", (response) => response.writeHead(404).end("<h1>Not found</h1>"), /404/],
])("a host that %s is an error, not a missing object", async (name, answer, message) => {
  const paths: unknown[] = [];
  const server = createServer(({ url }, response) => {
    paths.push(url);
    if (url === "/version") response.end('{"ApiVersion": "1.99", "MinAPIVersion": "1.24"}');
    else answer(response);
  });
  await once(server.listen(2399, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const client = new DockerClient({ host: "tcp://127.0.0.1:2399" });
  const seconds = name === "hangs" ? 3 : 60;
  await expect(client.find("read", (api) => api.getVolume("rows").inspect(), seconds)).rejects.toThrow(message);
  expect(paths).toEqual(["/version", "/v1.51/volumes/rows"]);
});
