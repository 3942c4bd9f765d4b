import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { sshFingerprint } from "@/lib/providers/docker/connection/probe";
import { authorize } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { workspaceHealth } from "@/lib/server/health/health";
import { listHealthChanges } from "@/lib/server/health/history";
import { listHostHealth } from "@/lib/server/health/hosts";
import { hostFormSchema } from "@/lib/server/hosts/form";
import { confirmHostKey, removeHost, saveHost } from "@/lib/server/hosts/hosts";
import { addWebhook } from "@/lib/server/notifications/webhooks";
import { apply, approve } from "@/lib/server/testing";
import { docker } from "./lab/engine";
import { startProxy } from "./lab/proxy.mjs";
import { startSmtp } from "./lab/smtp";
import { startSshd } from "./lab/sshd";
import { container, withWorker } from "./with-worker";

const team = withWorker();
const until = (read) => expect.poll(read, { timeout: 120_000, interval: 200 });
const asAdmin = () => authorize(team.admin, "server.settings", {});
const health = async () => workspaceHealth(await team.may("workspace.read"));
const each = async (field) => Object.fromEntries((await health()).containers.map((one) => [one.name, one[field]]));

let smtp;
beforeAll(async () => {
  smtp = await startSmtp();
  for (const [name, value] of Object.entries<string>(smtp.env)) vi.stubEnv(name, value);
  vi.stubEnv("PLANDOCK_RECOVERY_SECONDS", "1");
});
afterAll(() => smtp.stop());

/** The lines of the emails that this test's workspace gets. */
async function subscribe(...kinds) {
  const to = `${team.workspace}@example.com`;
  await addWebhook(await asAdmin(), { name: to, format: "email", to: [to], kinds, workspace: team.workspace });
  return () => smtp.received.filter((mail) => mail.to.includes(to)).flatMap(({ text }) => text.split("\n"));
}

const script = (name, text, rest = "") =>
  container(name, `network_mode = "none"\n destroy_grace_seconds = 0\n ${rest}`).replace(
    '"sleep", "infinity"',
    `"sh", "-c", "${text}"`,
  );
const whenTold = (then) => `until [ -e /bad ]; do sleep 0.2; done; ${then}`;
const CHECK = 'healthcheck {\n test = ["CMD-SHELL", "[ ! -e /sick ]"]\n interval = "500ms"\n retries = 1\n}';

test("each problem shows, is told of once with its run, and ends", async () => {
  const lines = await subscribe("container.degraded", "container.recovered");
  const text = [
    script("sick", "sleep 9999", CHECK),
    script("looping", whenTold("exit 1"), `restart = "always"\n ${CHECK}`),
    script(
      "hungry",
      whenTold("rm /bad; dd if=/dev/zero of=/dev/null bs=200M count=1; sleep 1; exit 137"),
      "memory = 16\n memory_swap = 16",
    ),
    container("halted", 'ports {\n internal = 80\n external = 8473\n ip = "127.0.0.1"\n}'),
    script("lost", "sleep 9999"),
    script("job", "exit 3", "must_run = false"),
    script("spare", "sleep 9999", "start = false"),
  ].join("");
  expect(await health()).toEqual({ status: "empty", containers: [] });
  await team.applied(team.plan(text, { message: "First release" }));
  await until(() => each("healthcheck")).toMatchObject({ sick: "healthy", looping: "healthy" });
  await until(() => each("state")).toMatchObject({ halted: "running", job: "exited", spare: "created" });
  expect(await health()).toMatchObject({ status: "healthy" });
  expect((await health()).containers[0]).toMatchObject({
    address: "docker_container.halted",
    image: "alpine:3.22",
    startedAt: new Date(docker("inspect", "--format", "{{.State.StartedAt}}", "halted")).toISOString(),
    ports: [{ ip: "127.0.0.1", external: 8473, internal: 80, protocol: "tcp" }],
  });

  docker("exec", "sick", "touch", "/sick");
  for (const name of ["looping", "hungry"]) docker("exec", "--detach", name, "touch", "/bad");
  docker("kill", "halted");
  docker("rm", "--force", "lost");
  const problems = {
    sick: "unhealthy",
    looping: "crash-loop",
    hungry: "out-of-memory",
    halted: "stopped",
    lost: "missing",
  };
  await until(() => each("problem")).toEqual({ ...problems, job: null, spare: null });
  expect(await health()).toMatchObject({ status: "degraded" });
  expect(await each("state")).toMatchObject({ looping: "restarting" });
  const told = () =>
    lines()
      .filter((line) => line.startsWith("“"))
      .sort();
  const said = [
    "“halted” has stopped",
    "“hungry” ran out of memory",
    "“looping” is in a crash loop",
    "“lost” is missing",
    "“sick” is unhealthy",
  ];
  await until(told).toEqual(said.map((start) => `${start}. Run 1 last changed it: “First release”`));

  docker("exec", "sick", "rm", "/sick");
  await team.applied(team.plan(text.replace("exit 1", "exit 2"), { message: "Mend it" }));
  await until(async () => new Set(Object.values(await each("problem")))).toEqual(new Set([null]));
  await until(() => told().length).toBe(10);
  expect(told()).toContain("“looping” is well again. Run 2 last changed it: “Mend it”");
  expect(told()).toContain("“sick” is well again. Run 1 last changed it: “First release”");
  const changes = await listHealthChanges(await team.may("workspace.read"), { address: "docker_container.halted" });
  expect(changes).toMatchObject([
    { was: "stopped", problem: null },
    { was: null, problem: "stopped", serial: 1 },
  ]);
});

test("what an apply replaces has no problem, while its neighbour may have one", async () => {
  const stack = (release, rest = "") => script("web", `: ${release}; sleep 9999`, rest) + script("db", "sleep 9999");
  await team.applied(team.plan(stack(1)));
  await until(() => each("state")).toEqual({ web: "running", db: "running" });

  const waits = `wait = true\n wait_timeout = 200\n ${CHECK.replace("! -e /sick", "-e /ready")}`;
  const run = await team.plan(stack(2, waits));
  await approve(team.admin, run);
  await apply(team.admin, run);
  await until(() => docker("ps", "--filter", "name=^web$", "--format", "{{.Status}}")).toMatch("health");
  docker("kill", "db");
  await until(() => each("problem")).toEqual({ web: null, db: "stopped" });
  expect(await each("state")).toMatchObject({ web: "changing" });

  docker("exec", "web", "touch", "/ready");
  expect(await team.settled(run)).toMatchObject({ status: "applied" });
  await until(() => each("healthcheck")).toMatchObject({ web: "healthy" });
  expect(await listHealthChanges(await team.may("workspace.read"))).toMatchObject([{ address: "docker_container.db" }]);
});

test("a Swarm service has its running and wanted tasks", async () => {
  docker("swarm", "init", "--advertise-addr=127.0.0.1");
  onTestFinished(() => void docker("swarm", "leave", "--force"));
  await team.applied(
    team.plan(`resource "docker_service" "app" {
      name = "app"
      mode {
        replicated { replicas = 2 }
      }
      task_spec {
        placement { max_replicas = 2 }
        container_spec {
          image             = "alpine:3.22"
          command           = ["sleep", "infinity"]
          stop_grace_period = "1s"
        }
      }
    }`),
  );
  const service = async () => (await health()).containers[0];
  await until(service).toMatchObject({ kind: "service", problem: null, tasks: { running: 2, wanted: 2 } });
  docker("service", "scale", "--detach", "app=3");
  await until(service).toMatchObject({ problem: "unhealthy", tasks: { running: 2, wanted: 3 } });
  docker("service", "rm", "app");
  await until(service).toMatchObject({ problem: "missing" });
});

test("a container that its host will not inspect is stale, and a host that lists none is unreachable", async () => {
  const proxy = await startProxy();
  const grant = await asAdmin();
  await saveHost(grant, hostFormSchema.parse({ name: "picky", address: proxy.host }));
  const { id } = await db().host.findUniqueOrThrow({ where: { name: "picky" } });
  const { hostId } = (await team.may("workspace.read")).workspace;
  onTestFinished(async () => {
    await db().workspace.update({ where: { name: team.workspace }, data: { hostId } });
    await removeHost(grant, { id, acceptsStranding: true });
    proxy.stop();
  });
  await db().workspace.update({ where: { name: team.workspace }, data: { hostId: id } });
  await team.applied(team.plan(script("web", "sleep 9999") + script("db", "sleep 9999")));
  await until(() => each("state")).toEqual({ web: "running", db: "running" });
  const refuse = (part) => (proxy.beforeRead = (path) => path.includes(part) && Promise.reject(new Error("Refused")));

  refuse(docker("inspect", "--format", "{{.Id}}", "web"));
  docker("kill", "web");
  await until(() => each("stale")).toEqual({ web: true, db: false });
  expect(await health()).toMatchObject({ status: "unreachable" });
  refuse("/containers");
  docker("kill", "db");
  await until(async () => (await db().host.findUniqueOrThrow({ where: { id } })).failure).toContain(
    "list the containers",
  );

  proxy.beforeRead = () => {};
  await until(() => each("problem")).toEqual({ web: "stopped", db: "stopped" });
  await until(health).toMatchObject({ status: "degraded" });
});

/** A TCP relay that can go silent: it then keeps every connection open, and passes nothing on. */
async function startRelay(target) {
  const relay = { isSilent: false, sockets: new Set(), port: 0 };
  const server = createServer((near) => {
    const far = connect(target);
    relay.sockets.add(near);
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      from.on("data", (data) => relay.isSilent || to.write(data)).on("error", () => {});
      from.on("close", () => (relay.sockets.delete(from), (relay.isSilent && from === far) || to.destroy()));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return Object.assign(relay, { port: server.address().port });
}

test("a host that hangs, over TCP or SSH, is unreachable, is listed again when it is back, and is let go", async () => {
  const { path } = await startSshd();
  const tcp = await startRelay({ path: process.env.DOCKER_HOST.replace("unix://", "") });
  const ssh = await startRelay({ host: "127.0.0.1", port: 2222 });
  const [grant, address] = [await asAdmin(), `ssh://deploy@127.0.0.1:${ssh.port}`];
  await saveHost(grant, hostFormSchema.parse({ name: "tcp", address: `tcp://127.0.0.1:${tcp.port}` }));
  await saveHost(grant, hostFormSchema.parse({ name: "ssh", address, sshKey: readFileSync(`${path}/user`, "utf8") }));
  const hosts = async () => (await listHostHealth(await authorize(team.admin, "server.read", {}))).slice(1);
  const [overTcp, overSsh] = await hosts();
  await confirmHostKey(grant, { id: overSsh.id, fingerprint: await sshFingerprint(address) });
  await db().workspace.update({ where: { name: team.workspace }, data: { hostId: overTcp.id } });
  const lines = await subscribe("host.unreachable", "host.reachable");
  await team.applied(team.plan(script("web", "sleep 9999")));
  const engineVersion = docker("version", "--format", "{{.Server.Version}}");
  const reachable = { reachability: "reachable", engineVersion, disk: { images: expect.any(Number) } };
  await until(hosts).toMatchObject([reachable, reachable]);
  await until(() => each("state")).toEqual({ web: "running" });

  tcp.isSilent = ssh.isSilent = true;
  docker("kill", "web");
  await until(hosts).toMatchObject([{ reachability: "unreachable" }, { reachability: "unreachable" }]);
  expect(await health()).toMatchObject({ status: "unreachable", containers: [{ stale: true, problem: null }] });

  for (const relay of [tcp, ssh]) {
    relay.isSilent = false;
    for (const socket of relay.sockets) socket.destroy();
  }
  await until(health).toMatchObject({ status: "degraded", containers: [{ stale: false, problem: "stopped" }] });
  await until(hosts).toMatchObject([reachable, reachable]);
  await until(() => lines().filter((line) => line.startsWith("The host"))).toEqual([
    "The host tcp is unreachable.",
    "The host tcp answers again.",
  ]);

  await db().workspace.update({ where: { name: team.workspace }, data: { hostId: null } });
  for (const { id } of [overTcp, overSsh]) await removeHost(grant, { id, acceptsStranding: true });
  await until(() => tcp.sockets.size + ssh.sockets.size).toBe(0);
});
