import { beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { authorize } from "@/lib/server/access/authorize";
import { adoptUnmanaged, listUnmanaged } from "@/lib/server/adoption/adopt";
import { evaluateExpression } from "@/lib/server/console/console";
import { db } from "@/lib/server/database/client";
import { describeDrift, requestDriftCheck } from "@/lib/server/drift/drift";
import { downloadState } from "@/lib/server/history/versions";
import { removeHost } from "@/lib/server/hosts/hosts";
import { chooseHost } from "@/lib/server/hosts/workspace-host";
import { cancelRun } from "@/lib/server/runs/apply";
import { createRun, newRunSchema } from "@/lib/server/runs/create";
import { listEvents } from "@/lib/server/runs/events";
import { exportPlan } from "@/lib/server/runs/export";
import { listRuns } from "@/lib/server/runs/listing";
import { openData } from "@/lib/server/startup";
import { changeAddress, moveStateIn } from "@/lib/server/state-edits/state-runs";
import { sealJson } from "@/lib/server/storage/vault";
import { apply, approve, fileSet, newWorkspace, person, viewRun } from "@/lib/server/testing";
import { readSource } from "@/lib/server/uploads/sources";
import { containerNames, docker } from "./lab/engine";
import { startProxy } from "./lab/proxy.mjs";
import { container, problems, resourcePage, withWorker } from "./with-worker";

const team = withWorker();
const { may, plan, applied, settled } = team;

const TAKEN = "Object belongs to another workspace";
const DESTROY = { options: { mode: "destroy" } };

/** Two workspaces on one host. `theirs` is limited to its members, and `outsider` is none of them. */
let theirs, ours, outsider;
const use = (workspace) => void (team.workspace = workspace);

beforeEach(async () => {
  [theirs, ours, outsider] = [team.workspace, await newWorkspace(team.admin), await person("planner")];
  await db().workspace.update({ where: { name: theirs }, data: { restricted: true } });
  for (const name of volumeNames()) docker("volume", "rm", name);
  // The workspaces of earlier tests hold nothing any more.
  await db().holding.deleteMany();
  await db().resourceRevision.deleteMany();
});

const volumeNames = () =>
  docker("volume", "ls", "--quiet")
    .split("\n")
    .filter((name) => name && !name.startsWith("plandock-snapshot-"));
const isCreate = (call) => call.startsWith("POST /volumes/create");
const idOf = (name) => docker("inspect", "--format", "{{.Id}}", name);
const volume = (name, rest = "") => `resource "docker_volume" "it" {\n name = "${name}"\n ${rest}\n}\n`;
const mount = (name) => `volumes {\n volume_name = "${name}"\n container_path = "/data"\n }`;
const importing = (type, id) => `import {\n to = ${type}.it\n id = "${id}"\n}\n`;

/** Applies a configuration in `theirs`, and goes on in `ours`. */
async function theyApply(...given: Parameters<typeof plan>) {
  use(theirs);
  await applied(plan(...given));
  use(ours);
}

async function started(run) {
  expect(run.status, problems(run)).toBe("planned");
  await approve(team.admin, run, { acceptsDataLoss: true });
  await apply(team.admin, run);
  return run;
}
const ended = async (run) => settled(started(await run));

/** All that a reader gets of a run. */
async function shownTo(reader, run) {
  const grant = await authorize(reader, "run.read", { runId: run.id });
  return JSON.stringify([
    await viewRun(reader, run),
    await listEvents(grant),
    await listRuns(await may("workspace.read", reader), 1),
    run.digest && (await exportPlan(grant)),
  ]);
}

/** A second entry for the tests' engine, which `ours` may use. `rewrite` can make it answer as another engine. */
async function secondHost({ isOwn = false } = {}) {
  const proxy = await startProxy();
  onTestFinished(proxy.stop);
  const data = { name: ours, address: proxy.host, aliases: [], sealedCredentials: sealJson({ logins: [] }) };
  await db().host.create({ data: { ...data, [isOwn ? "workspaces" : "guests"]: { connect: { name: ours } } } });
  return proxy;
}

/** Release 0.1.0 kept no holdings, so an upgrade works them out from each state. */
async function upgradeFromFirstRelease() {
  await db().holding.deleteMany();
  await db().setting.delete({ where: { name: "holdings-filled" } });
  await openData();
}

/** A job that keeps an apply going until the test ends it. */
const HOLD = container("hold", "attach = true\n must_run = false\n depends_on = [docker_volume.it]");
const isHeld = () => expect.poll(() => docker("ps", "--quiet", "--filter=name=hold"), { timeout: 60_000 }).not.toBe("");

describe("what a plan can read", () => {
  const LIST = `
    data "docker_containers" "all" {}
    output "names" { value = join(" ", sort(flatten(data.docker_containers.all.containers[*].names))) }`;

  test("docker_containers and a network's members leave out another workspace's containers", async () => {
    docker("network", "create", "edge");
    await theyApply(container("payroll", 'networks_advanced { name = "edge" }'));
    await applied(plan(container("mine")));
    docker("run", "-d", "--name=stray", "--network=edge", "nginx:alpine");
    const run = await applied(plan(`${container("mine")}${LIST}\ndata "docker_network" "edge" { name = "edge" }`));
    const answer = async (expression) => (await evaluateExpression(await may("workspace.plan"), expression)).text;
    expect(await answer('join(" ", data.docker_network.edge.containers[*].name)')).toBe('"stray"');
    expect(await shownTo(outsider, run)).toContain("/mine /stray");
    expect(await downloadState(await may("workspace.download-state"), 2)).not.toContain("payroll");
  });

  test("what an apply has made is its workspace's before it is in state", async () => {
    const theirRun = await started(await plan(volume("data") + HOLD));
    await isHeld();
    use(ours);
    const [listing, takeover] = [await plan(LIST), await plan(volume("data"))];
    const strays = await listUnmanaged(await may("workspace.adopt"));
    docker("kill", "hold");
    expect(await shownTo(outsider, listing)).not.toContain("/hold");
    expect(problems(takeover)).toContain(TAKEN);
    expect(strays.filter(({ type }) => type !== "docker_network")).toEqual([]);
    expect((await settled(theirRun)).status).toBe("applied");
  });

  test("an import is refused before it reads anything, by name, id or the start of one", async () => {
    await theyApply(container("payroll", 'env = ["KEY=their-secret"]'));
    const peek = `lifecycle {
      ignore_changes = all
      postcondition {
        condition     = self.name == ""
        error_message = join(" ", [self.name], self.env)
      }
    }`;
    for (const id of ["payroll", idOf("payroll"), idOf("payroll").slice(0, 6)]) {
      const run = await plan(container("x", peek, "it") + importing("docker_container", id));
      expect(problems(run)).toContain(TAKEN);
      expect(await shownTo(outsider, run)).not.toContain("their-secret");
    }
  });
});

describe("findings and errors", () => {
  const PORT = 'ports {\n internal = 80\n external = 8080\n ip = "127.0.0.1"\n }';

  test("a port clash names the container only to those who may see its workspace", async () => {
    await theyApply(container("payroll", PORT));
    const run = await plan(container("mine", PORT));
    const messages = async (reader) => (await viewRun(reader, run)).findings.map(({ message }) => message);
    expect(await messages(outsider)).toEqual(["The port 8080/tcp is taken by a container of another workspace."]);
    expect(await messages(team.admin)).toEqual([
      `The port 8080/tcp is taken by a container of the workspace ${theirs} (docker_container.payroll).`,
    ]);
    expect(await shownTo(outsider, run)).not.toMatch(new RegExp(`payroll|${theirs}\\b|⟦`));
    expect(JSON.stringify(await db().run.findUnique({ where: { id: run.id } }))).not.toContain("payroll");
  });

  test("a clash that turns up after the approval names no container in the run's log", async () => {
    use(ours);
    const waiting = await plan(container("mine", PORT));
    await theyApply(container("payroll", PORT));
    const shown = await shownTo(outsider, await ended(waiting));
    expect(shown).toContain("is taken by a container of another workspace.");
    expect(shown).not.toMatch(/payroll|⟦/);
  });

  test("a name clash gives away no id, and no advice to remove or import the object", async () => {
    await theyApply(container("web"));
    const run = await ended(plan(container("web")));
    expect(run.findings).toMatchObject([{ code: "name-conflict", fix: "Choose another name." }]);
    expect(run.status).toBe("failed");
    expect(await shownTo(outsider, run)).not.toContain(idOf("web").slice(0, 12));
  });

  /** A container that comes after an apply has looked is in no listing, so that it is Docker that refuses. */
  const unlisting = (content, text) =>
    String(content).startsWith("[") ? String(content).replaceAll(text, '"Hidden":') : content;

  test("neither a finding, nor our refusal, nor Docker's names the container that mounts a volume", async () => {
    use(ours);
    await applied(plan(volume("data")));
    await theyApply(container("payroll", mount("data")));
    const run = await ended(plan("", DESTROY));
    const seen = await viewRun(outsider, run);
    expect(seen.findings.map(({ code }) => code)).toEqual(["in-use", "data-loss"]);
    expect(seen.findings[1].message).toContain("mounted by a container of another workspace");
    expect(problems(seen)).toContain("cannot be removed while a container of another workspace uses it");
    expect(problems(run)).toContain(`while a container of the workspace ${theirs} (docker_container.payroll) uses it`);

    const proxy = await secondHost({ isOwn: true });
    proxy.rewrite = (content) => unlisting(content, '"Mounts":');
    const late = await ended(plan("", DESTROY));
    expect(problems(await viewRun(outsider, late))).toContain("volume is in use - [a container of another workspace]");
    for (const one of [run, late])
      expect(await shownTo(outsider, one)).not.toMatch(new RegExp(`payroll|${idOf("payroll").slice(0, 12)}`));
  });

  test("Docker's refusal to remove a network names none of another workspace's members", async () => {
    use(ours);
    await applied(plan('resource "docker_network" "it" { name = "joined" }'));
    await theyApply(container("payroll", 'networks_advanced { name = "joined" }'));
    // An older engine does not list them, so this one is made to answer as a current one does.
    const proxy = await secondHost({ isOwn: true });
    const member = 'has active endpoints (name:\\"payroll\\" id:\\"0123456789ab\\")';
    proxy.rewrite = (content) =>
      String(unlisting(content, /"(EndpointID|IPAddress)":/g)).replace(/has active endpoints(?=")/, member);
    const shown = await shownTo(outsider, await ended(plan("", DESTROY)));
    expect(shown).toContain("has active endpoints (a container of another workspace)");
    expect(shown).not.toContain("payroll");
  });

  test("a drift check takes another workspace's volume for a lost one, and shows nothing of it", async () => {
    use(ours);
    await applied(plan(volume("data")));
    docker("volume", "rm", "data");
    await theyApply(volume("data", 'labels {\n label = "team"\n value = "payroll"\n }'));
    await db().driftCheck.deleteMany();
    await requestDriftCheck(await may("workspace.plan"));
    const result = async () => (await describeDrift(await may("workspace.read"))).last?.result;
    await expect.poll(result, { timeout: 60_000 }).toMatchObject({ status: "drifted", changes: [{ kind: "destroy" }] });
    expect(JSON.stringify(await result())).not.toContain("payroll");
  });

  test("reaching into another workspace's volume or container is a danger", async () => {
    await theyApply(volume("data") + container("payroll"));
    const reach = `${mount("data")}\n volumes { from_container = "payroll" }\n pid_mode = "container:${idOf("payroll").slice(0, 8)}"`;
    const { findings } = await viewRun(outsider, await plan(container("mine", reach)));
    expect(findings.map(({ severity, message }) => `${severity}: ${message}`).sort()).toEqual([
      "danger: It mounts a volume of another workspace.",
      "danger: It mounts the volumes of a container of another workspace.",
      "danger: Through pid_mode, it shares a namespace with a container of another workspace.",
    ]);
  });
});

describe("a volume", () => {
  test("cannot be declared, imported or moved in by a second workspace", async () => {
    await theyApply(volume("data"));
    expect(problems(await plan(volume("data")))).toContain(TAKEN);
    expect(problems(await plan(volume("data") + importing("docker_volume", "data")))).toContain(TAKEN);
    const grant = await authorize(team.admin, "workspace.download-state", { workspace: theirs });
    const state = fileSet({ state: await downloadState(grant, 1) });
    expect(problems(await settled(moveStateIn(await may("workspace.plan"), state)))).toContain(TAKEN);
  });

  test("cannot be taken under a name that is known only at the apply", async () => {
    await theyApply(volume("data"));
    const run = await ended(
      plan(`resource "terraform_data" "name" { input = "data" }\n${volume("${terraform_data.name.output}")}`),
    );
    expect(problems(run)).toContain(TAKEN);
    await ended(plan("", DESTROY));
    expect(volumeNames()).toEqual(["data"]);
  });

  test("goes to one of two workspaces that apply it at once", async () => {
    const proxy = await secondHost({ isOwn: true });
    const theirPlan = await plan(volume("data"));
    use(ours);
    // All of their apply falls between our finding the name free and Docker making the volume.
    const theirRun = proxy.next(isCreate, (forward) => ended(theirPlan).finally(forward));
    expect((await ended(plan(volume("data")))).status).toBe("applied");
    expect(problems(await theirRun)).toContain(TAKEN);
    expect(await db().holding.count({ where: { address: null } })).toBe(0);
  });

  test("that a container of another workspace made by mounting it is that workspace's", async () => {
    await theyApply(container("payroll", mount("data")));
    expect(problems(await plan(volume("data")))).toContain(TAKEN);
    expect((await listUnmanaged(await may("workspace.adopt"))).map(({ name }) => name)).not.toContain("data");
    await expect(adoptUnmanaged(await may("workspace.adopt"), ["docker_volume data"])).rejects.toThrow("has taken it");
  });

  test("is still protected through a provider block, and another entry for its engine", async () => {
    await theyApply(volume("data"));
    // Release 0.1.0 did not note which engine a host is.
    await db().host.updateMany({ data: { engineId: null } });
    const { host } = await secondHost();
    expect(problems(await plan(`provider "docker" { host = "${host}" }\n${volume("data")}`))).toContain(TAKEN);
  });

  test("is still protected once its workspace has moved to another entry for its engine, and the first is removed", async () => {
    await secondHost({ isOwn: true });
    use(ours);
    await applied(plan(volume("data")));
    const { hostId: old } = await db().workspace.findUnique({ where: { name: ours } });
    const { hostId } = await db().workspace.findUnique({ where: { name: theirs } });
    await chooseHost(await may("workspace.settings"), { hostId, acceptsStranding: true });
    expect((await plan(volume("data"))).status).toBe("unchanged");
    await removeHost(await authorize(team.admin, "server.settings"), { id: old, acceptsStranding: false });
    use(theirs);
    expect(problems(await plan(volume("data")))).toContain(TAKEN);
  });

  test("on another engine is another volume, and a provider block cannot carry its record over", async () => {
    const proxy = await secondHost();
    proxy.rewrite = (content) => String(content).replace(/"ID":"[^"]+"/, '"ID":"another-engine"');
    const onSecond = `provider "docker" { host = "${proxy.host}" }\n${volume("data")}`;
    await theyApply(volume("data"));
    await applied(plan(onSecond));
    expect(problems(await plan(volume("data")))).toContain(TAKEN);
    expect(problems(await plan("", { options: { mode: "destroy", refresh: false } }))).toContain(TAKEN);
    expect((await ended(plan(onSecond, DESTROY))).status).toBe("applied");
  });

  test("is held on the host of its own instance of a provider with for_each, until it is no longer enabled", async () => {
    const proxy = await secondHost();
    proxy.rewrite = (content) => String(content).replace(/"ID":"[^"]+"/, '"ID":"far-engine"');
    const files = (key, isOn = true) => `locals { on = ${isOn} }
      provider "docker" {\n alias = "on"\n for_each = { near = null, far = "${proxy.host}" }\n host = each.value\n}
      resource "docker_volume" "own" {\n provider = docker.on["near"]\n name = "own"\n}
      ${volume("data", `provider = docker.on["${key}"]\n lifecycle { enabled = local.on }`)}`;
    const held = async () => {
      const rows = await db().holding.findMany({ where: { workspace: { name: ours } }, include: { host: true } });
      return rows.map(({ address, host }) => `${address} ${host.name === ours ? "far" : "near"}`).sort();
    };
    await theyApply(volume("data"));
    expect(problems(await plan(files("near")))).toContain(TAKEN);
    await applied(plan(files("far")));
    expect(await held()).toEqual(["docker_volume.it far", "docker_volume.own near"]);

    const run = await plan(files("far", false));
    const { causes, graph } = await team.review(run);
    expect(causes["docker_volume.it"]).toMatchObject([{ path: ["local.on", "docker_volume.it"] }]);
    expect(JSON.stringify(graph)).toContain("local.on");
    expect((await ended(run)).status).toBe("applied");
    expect(await held()).toEqual(["docker_volume.own near"]);
  });

  test("on a machine that was cloned, with Docker's id, is another volume", async () => {
    await theyApply(volume("data"));
    const proxy = await secondHost({ isOwn: true });
    proxy.rewrite = (content) => String(content).replace(/"Name":"[^"]+"(?=,"Labels":\[)/, '"Name":"clone"');
    await applied(plan(volume("data")));
  });

  test("that was removed by hand frees its name, and its old workspace cannot erase the new one", async () => {
    await theyApply(volume("data"));
    docker("volume", "rm", "data");
    await applied(plan(volume("data")));
    use(theirs);
    expect(problems(await plan(volume("data")))).toContain(TAKEN);
    expect((await plan("", DESTROY)).status).toBe("unchanged");
    // A run that only rewrites the old record does not win the volume back.
    const move = { kind: "move", address: "docker_volume.it", to: "docker_volume.old" };
    await applied(changeAddress(await may("workspace.plan"), move));
    expect(problems(await plan("", { options: { mode: "destroy", refresh: false } }))).toContain(TAKEN);
    use(ours);
    expect((await ended(plan("", DESTROY))).status).toBe("applied");
  });

  test("that two workspaces hold is erased by neither, until one forgets it", async () => {
    await theyApply(volume("data"));
    await db().holding.deleteMany();
    await applied(plan(volume("data")));
    await upgradeFromFirstRelease();
    for (const workspace of [theirs, ours]) {
      use(workspace);
      expect((await plan(volume("data"))).status).toBe("unchanged");
      expect(problems(await plan("", DESTROY))).toContain(TAKEN);
      expect(problems(await plan(volume("renamed")))).toContain(TAKEN);
    }
    await applied(changeAddress(await may("workspace.plan"), { kind: "forget", address: "docker_volume.it" }));
    use(theirs);
    await ended(plan("", DESTROY));
    expect(volumeNames()).toEqual([]);
  });

  test("outlives the container of another workspace that it was made for", async () => {
    use(ours);
    await applied(plan(container("mine", 'volumes { container_path = "/a" }')));
    const [name] = volumeNames();
    // With the container in no state, its volume is free to take.
    const where = { workspace: { name: ours } };
    await db().resourceRevision.updateMany({ where, data: { objectId: null } });
    await theyApply(volume(name));
    await ended(plan("", DESTROY));
    expect(containerNames()).toEqual([]);
    expect(volumeNames()).toEqual([name]);
  });
});

describe("after an apply that was cut off", () => {
  /** Loses the connection of the call that makes a volume, and gives a function that delivers the call late. */
  async function cutOff() {
    const proxy = await secondHost({ isOwn: true });
    let deliver;
    void proxy.next(isCreate, (forward, drop) => ((deliver = forward), drop(), new Promise(() => {})));
    use(ours);
    expect((await ended(plan(volume("data")))).status).toBe("failed");
    return deliver;
  }

  test("recovery does not adopt what another workspace has made since", async () => {
    await cutOff();
    await theyApply(volume("data"));
    expect((await plan("", DESTROY)).status).toBe("unchanged");
  });

  test("what Docker made late is not free to take", async () => {
    await (
      await cutOff()
    )();
    use(theirs);
    expect(problems(await plan(volume("data")))).toContain(TAKEN);
    use(ours);
    await applied(plan(volume("data")));
  });
});

describe("an image", () => {
  const pulled = (name, rest = "") => `resource "docker_image" "it" {\n name = "${name}"\n ${rest}\n}\n`;
  const built = (name) => pulled(name, 'build { context = "." }');
  const dockerfile = (text) => [{}, { Dockerfile: `FROM alpine:3.22\nLABEL by=${text}` }] as const;
  const hasImage = (name) => docker("images", "--quiet", name) !== "";

  test("stays until the last workspace that manages it lets it go", async () => {
    await theyApply(pulled("alpine:3.21"));
    await applied(plan(pulled("docker.io/library/alpine:3.21")));
    const run = await applied(plan("", DESTROY));
    expect(problems(await viewRun(outsider, run))).toMatch(/^The image stays on the host: .*another workspace/);
    expect(hasImage("alpine:3.21")).toBe(true);
    use(theirs);
    await applied(plan("", DESTROY));
    expect(hasImage("alpine:3.21")).toBe(false);
  });

  test("that another workspace's container runs keeps its name, even with force_remove", async () => {
    await theyApply(container("payroll"));
    await applied(plan(pulled("alpine:3.22", "force_remove = true")));
    await applied(plan("", DESTROY));
    expect(hasImage("alpine:3.22")).toBe(true);
  });

  test("that another workspace's container runs by its id stays too", async () => {
    use(ours);
    await applied(plan(pulled("alpine:3.21")));
    const byId = container("payroll").replace('"alpine:3.22"', "data.docker_image.it.id");
    await theyApply(`data "docker_image" "it" { name = "alpine:3.21" }\n${byId}`);
    expect(problems(await applied(plan("", DESTROY)))).toMatch(/^The image stays on the host/);
    expect(hasImage("alpine:3.21")).toBe(true);
  });

  test("stays for an apply that has it, and has yet to run it", async () => {
    use(ours);
    await applied(plan(pulled("alpine:3.21")));
    const destroy = await plan("", DESTROY);
    use(theirs);
    const wait = 'resource "time_sleep" "it" {\n create_duration = "1h"\n depends_on = [docker_image.it]\n}\n';
    const slow = await started(await plan(pulled("alpine:3.21") + wait));
    const grant = await authorize(team.admin, "run.cancel", { runId: slow.id });
    onTestFinished(() => cancelRun(grant).then(() => settled(slow)));
    await expect.poll(async () => JSON.stringify(await listEvents(grant)), { timeout: 60_000 }).toContain("time_sleep");
    await applied(destroy);
    expect(hasImage("alpine:3.21")).toBe(true);
  });

  test("can be built again after a build that failed, while another workspace runs it", async () => {
    use(ours);
    const release = (version) => pulled("api:1", `build { context = "." }\n triggers = { version = ${version} }`);
    await applied(plan(release(1), ...dockerfile("us")));
    await theyApply(container("payroll").replace("alpine:3.22", "api:1"));
    const failed = await ended(plan(release(2), {}, { Dockerfile: "FROM alpine:3.22\nRUN false" }));
    expect(failed.status).toBe("failed");
    await applied(plan(release(3), ...dockerfile("us-again")));
    expect(docker("inspect", "--format", "{{.Config.Labels.by}}", "api:1")).toBe("us-again");
  });

  test("that another workspace uses cannot be built or tagged over, except by the one that built it", async () => {
    await theyApply(built("shop:1") + container("payroll"), ...dockerfile("them"));
    const tag = (name) => `resource "docker_tag" "it" {\n source_image = "shop:1"\n target_image = "${name}"\n}\n`;
    expect(problems(await plan(built("shop:1"), ...dockerfile("us")))).toContain(TAKEN);
    expect(problems(await plan(tag("alpine:3.22")))).toContain(TAKEN);
    const late = `resource "terraform_data" "name" { input = "alpine:3.22" }\n${tag("${terraform_data.name.output}")}`;
    expect(problems(await ended(plan(late)))).toContain(TAKEN);

    await applied(plan(pulled("shop:1")));
    expect(problems(await plan(built("shop:1"), ...dockerfile("us")))).toContain(TAKEN);
    await upgradeFromFirstRelease();
    const rebuilt = pulled("shop:1", 'build { context = "." }\n triggers = { again = true }');
    await theyApply(rebuilt + container("payroll"), ...dockerfile("them-again"));
    expect(docker("inspect", "--format", "{{.Config.Labels.by}}", "shop:1")).toBe("them-again");
  });
});

test("a state that moves in cannot reach another workspace's network by the start of its id", async () => {
  await theyApply('resource "docker_network" "it" { name = "payroll" }');
  const grant = await authorize(team.admin, "workspace.download-state", { workspace: theirs });
  const id = docker("network", "inspect", "--format", "{{.Id}}", "payroll");
  const state = (await downloadState(grant, 1)).replace(id, id.slice(0, 25));
  expect(problems(await settled(moveStateIn(await may("workspace.plan"), fileSet({ state }))))).toContain(TAKEN);
});

test("a Swarm service's tasks, port, configs and secrets are its workspace's", async () => {
  docker("swarm", "init", "--advertise-addr=127.0.0.1");
  onTestFinished(() => void docker("swarm", "leave", "--force"));
  const service = (name, spec = "") => `
    resource "docker_service" "it" {
      name = "${name}"
      task_spec {
        container_spec {
          image             = "alpine:3.22"
          args              = ["sleep", "infinity"]
          stop_grace_period = "1ms"
          ${spec}
        }
      }
      endpoint_spec {
        ports {
          target_port    = 80
          published_port = 8090
        }
      }
    }\n`;
  const config = 'resource "docker_config" "it" {\n name = "settings"\n data_raw = "a"\n}\n';
  const secret = 'resource "docker_secret" "it" {\n name = "key"\n data = "YQ=="\n}\n';
  await theyApply(service("payroll") + config + secret);
  await expect.poll(containerNames, { timeout: 60_000 }).not.toEqual([]);
  const [task] = containerNames();

  const listing = await plan('data "docker_containers" "a" {}\noutput "a" { value = data.docker_containers.a }');
  expect(await shownTo(outsider, listing)).not.toContain("payroll");
  expect(problems(await plan(`data "docker_logs" "a" { name = "${task}" }`))).toContain(TAKEN);
  expect(problems(await plan(container("x", "", "it") + importing("docker_container", task)))).toContain(TAKEN);
  expect(problems(await plan(service("x") + importing("docker_service", "payroll")))).toContain(TAKEN);
  expect(problems(await plan(config + importing("docker_config", "settings")))).toContain(TAKEN);

  const keyId = docker("secret", "inspect", "--format", "{{.ID}}", "key");
  const clash = await ended(plan(service("mine", `secrets {\n secret_id = "${keyId}"\n file_name = "/key"\n }`)));
  const seen = await viewRun(outsider, clash);
  expect(seen.findings.map(({ message }) => message)).toContain("It reads a secret of another workspace.");
  expect(problems(seen)).toContain("already in use by a service of another workspace as an ingress port");
  expect(await shownTo(outsider, clash)).not.toContain("payroll");
});

describe("a container that no workspace manages", () => {
  beforeEach(() => {
    docker("volume", "create", "--opt=type=cifs", "--opt=device=//files/a", "--opt=o=password=hunter2-volume", "share");
    const secrets = ["--env=KEY=hunter2-env", "--label=auth=hunter2-label", "--health-cmd=echo hunter2-health"];
    const command = ["--entrypoint=sh", "alpine:3.22", "-c", "sleep infinity # hunter2-command"];
    docker("run", "-d", "--name=stray", ...secrets, ...command);
  });
  const reviewed = async (run) => JSON.stringify(await team.review(run)) + (await shownTo(team.admin, run));

  test("is listed without its command and labels, which a configuration can still use", async () => {
    const run = await applied(
      plan(`
        data "docker_containers" "all" {}
        locals { stray = data.docker_containers.all.containers[0] }
        output "all" { value = local.stray }
        output "label" { value = upper(local.stray.labels.auth) }
        resource "terraform_data" "each" { for_each = { for one in data.docker_containers.all.containers : one.names[0] => one } }`),
    );
    const answer = await evaluateExpression(await may("workspace.plan"), "data.docker_containers.all");
    const page = await resourcePage(await may("workspace.read"), 1, "data.docker_containers.all");
    for (const shown of [await reviewed(run), answer.text, JSON.stringify(page)]) {
      expect(shown).toContain("/stray");
      expect(shown).not.toMatch(/hunter2/i);
    }
    expect(await downloadState(await may("workspace.download-state"), 1)).toContain("HUNTER2-LABEL");
  });

  test("shows no command, label or environment to a plan that imports it", async () => {
    const kept = container("stray", "lifecycle { ignore_changes = all }", "it");
    const peek = `output "peek" {
      value = [for name in ["command", "labels", "env", "healthcheck"] : jsonencode(docker_container.it[name])]
    }\n`;
    const share = volume("share") + importing("docker_volume", "share");
    for (const text of [kept + peek + share, container("stray", "", "it")]) {
      const run = await plan(text + importing("docker_container", "stray"));
      expect(run.status, problems(run)).toBe("planned");
      expect(await reviewed(run)).not.toContain("hunter2");
    }
  });

  test("is adopted unchanged, by a file that shows none of them", async () => {
    const chosen = [`docker_container ${idOf("stray")}`, "docker_volume share"];
    const { uploadId, path } = await adoptUnmanaged(await may("workspace.adopt"), chosen);
    const { text } = await readSource(await may("workspace.read"), uploadId, path);
    const run = await applied(createRun(await may("workspace.plan"), newRunSchema.parse({ uploadId })));
    expect(run.summary.kinds).toEqual({ import: 2 });
    const page = await resourcePage(await may("workspace.read"), 1, "docker_container.stray");
    expect(JSON.stringify(page)).toContain("auth");
    expect(text + (await reviewed(run)) + JSON.stringify(page)).not.toContain("hunter2");
  });
});
