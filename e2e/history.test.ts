import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { authorize } from "@/lib/server/access/authorize";
import { adoptUnmanaged, listUnmanaged } from "@/lib/server/adoption/adopt";
import { evaluateExpression } from "@/lib/server/console/console";
import { watchContainer } from "@/lib/server/containers/live";
import { db } from "@/lib/server/database/client";
import { describeDrift, requestDriftCheck } from "@/lib/server/drift/drift";
import { unencryptedData } from "@/lib/server/erasing/testing";
import { compareVersions } from "@/lib/server/history/compare";
import { revertTo } from "@/lib/server/history/revert";
import { downloadState, lastApplied, outputRows } from "@/lib/server/history/versions";
import { createRun, newRunSchema } from "@/lib/server/runs/create";
import { changeAddress, moveStateIn, resolveDrift } from "@/lib/server/state-edits/state-runs";
import { apply, approve, fileSet, newWorkspace, person, viewRun } from "@/lib/server/testing";
import { downloadPatch } from "@/lib/server/uploads/downloads";
import { readSource } from "@/lib/server/uploads/sources";
import { containerNames, docker } from "./lab/engine";
import { container, problems, resourcePage, withWorker } from "./with-worker";

const team = withWorker();
const { may, plan, applied, settled, changes } = team;
const planner = () => may("workspace.plan");
const idOf = (name) => docker("inspect", "--format", "{{.Id}}", name);

test("a revert reverses moves, takes the old variables and today's secrets, and leaves a container that has its image", async () => {
  const text = (label, more = "") => `
    variable "size" {}
    variable "password" { sensitive = true }
    output "size" { value = var.size }
    output "password" {
      value = var.password
      sensitive = true
    }
    ${container("web", "", label)}${more}`;
  const settings = (size, password) => [
    { variables: [{ name: "size", text: size }] },
    { "terraform.tfvars": `password = "${password}"` },
  ];
  await applied(plan(text("old"), ...settings("small", "first-password")));
  const id = idOf("web");
  await applied(
    plan(
      text("new", "moved {\n from = docker_container.old\n to = docker_container.new\n}"),
      ...settings("large", "second-password"),
    ),
  );
  docker("pull", "nginx:alpine");
  docker("tag", "nginx:alpine", "alpine:3.22");

  const revert = await settled(revertTo(await planner(), 1));
  docker("pull", "alpine:3.22");
  expect(await changes(revert)).toEqual({ "docker_container.old": "move" });
  expect(problems(revert)).toMatch(/^Volume data does not come back[^\n]*$/);
  await applied(revert);
  expect(idOf("web")).toBe(id);
  const { outputs } = JSON.parse(await downloadState(await may("workspace.download-state"), 3));
  expect([outputs.size.value, outputs.password.value]).toEqual(["small", "second-password"]);
});

test("a revert pins only the secrets that differ, and they stay secret in files that did not say so", async () => {
  const text = (input, flag) => `
    variable "changed" { ${flag} }
    variable "same" { ${flag} }
    resource "terraform_data" "a" { input = "${input}" }`;
  const secrets = (changed) => ({ "terraform.tfvars": `changed = "${changed}"\nsame = "same-password"` });
  await applied(plan(text("old", ""), {}, secrets("first-password")));
  await applied(plan(text("new", "sensitive = true"), {}, secrets("second-password")));
  const { id } = await settled(revertTo(await planner(), 1));
  expect((await db().run.findUnique({ where: { id } })).variableOrigins).toMatchObject([
    { name: "changed", origin: "this run", sensitive: true },
    { name: "same", origin: "terraform.tfvars", sensitive: true },
  ]);
});

test("a secret stays one while state holds it, though its variable is gone", async () => {
  const holder = (input) =>
    `resource "docker_volume" "held" {\n name = "held"\n labels {\n label = "a"\n value = ${input}\n }\n}\n`;
  const other = 'resource "terraform_data" "other" {}';
  await applied(plan(`variable "key" {\n sensitive = true\n default = "out\\"lives-it"\n}\n${holder("var.key")}`));
  await applied(plan(other, { options: { targets: ["terraform_data.other"] } }));
  const removal = await plan(other);
  await approve(team.admin, removal, { acceptsDataLoss: true });
  await apply(team.admin, removal);
  await settled(removal);
  expect((await viewRun(team.admin, removal)).status).toBe("applied");
  expect(await unencryptedData()).not.toContain("lives-it");
});

test("a state that moves in alone has no configuration to plan, until files match it", async () => {
  const main = 'locals { word = "here" }\nresource "terraform_data" "a" { input = local.word }';
  await applied(plan(main));
  const state = await downloadState(await may("workspace.download-state"), 1);
  team.workspace = await newWorkspace(team.admin);
  await applied(moveStateIn(await planner(), fileSet({ state })));
  const replace = async () => changeAddress(await planner(), { kind: "replace", address: "terraform_data.a" });
  const repair = async () => resolveDrift(await planner(), "repair");
  const adopt = async () => adoptUnmanaged(await may("workspace.adopt"), []);
  const revert = async () => revertTo(await planner(), 1);

  expect((await plan("", { options: { targets: ["terraform_data.none"] } })).status).toBe("unchanged");
  for (const refused of [replace, repair, adopt, revert])
    await expect(refused()).rejects.toThrow(/without its configuration/);

  expect((await plan(main)).status).toBe("unchanged");
  expect((await settled(repair())).status).toBe("unchanged");
  expect(await evaluateExpression(await planner(), "local.word")).toEqual({ text: '"here"' });
  const viewer = await may("workspace.read");
  const { source } = await resourcePage(viewer, 1, "terraform_data.a");
  expect(await readSource(viewer, source.uploadId, source.location.file)).toMatchObject({ text: main });
  expect(await changes(await applied(replace()))).toEqual({ "terraform_data.a": "replace" });
  expect((await settled(revert())).status).toBe("unchanged");

  const { changes: since } = await compareVersions(await may("workspace.read"), { from: 0, to: 2 });
  expect(since).toMatchObject([{ kind: "import" }]);
});

test("adopting after a destroy does not bring back what was destroyed", async () => {
  const main = 'resource "terraform_data" "a" {}';
  await applied(plan(main));
  await applied(plan(main, { options: { mode: "destroy" } }));
  docker("run", "-d", "--name=stray", "nginx:alpine");
  const { uploadId } = await adoptUnmanaged(await may("workspace.adopt"), [`docker_container ${idOf("stray")}`]);
  const adoption = await settled(createRun(await planner(), newRunSchema.parse({ uploadId })));
  expect(await changes(adoption)).toEqual({ "docker_container.stray": "import" });
});

test("moving and forgetting change state alone, and replacing makes a new container", async () => {
  await applied(plan(container("one", "", "a") + container("two", "", "b")));
  const [a, b] = ["one", "two"].map(idOf);
  const change = async (wanted) => changeAddress(await planner(), wanted);
  const to = 'module.m["x/y"].docker_container.web["цена"]';

  await applied(change({ kind: "replace", address: "docker_container.b" }));
  expect(idOf("two")).not.toBe(b);
  await expect(change({ kind: "move", address: "docker_container.a", to: "docker_container.b" })).rejects.toThrow(
    /two objects/,
  );
  expect(await changes(await applied(change({ kind: "move", address: "docker_container.a", to })))).toEqual({
    [to]: "move",
  });
  expect(await watchContainer(await may("workspace.read"), to)).toMatchObject({
    found: { usage: { cpuSeconds: expect.any(Number) } },
  });
  expect(await evaluateExpression(await planner(), `${to}.name`)).toEqual({ text: '"one"' });
  expect(await changes(await applied(change({ kind: "forget", address: to })))).toEqual({ [to]: "forget" });
  expect(await resourcePage(await may("workspace.read"), 4, to)).toMatchObject({ gone: { serial: 4 } });
  const { changes: since } = await compareVersions(await may("workspace.read"), { from: 1, to: 4 });
  expect(since.map(({ kind }) => kind)).toEqual(["forget", "replace"]);
  expect(problems(await settled(revertTo(await planner(), 3)))).toMatch(/The result may differ from version 3/);
  expect([containerNames(), idOf("one")]).toEqual([["one", "two"], a]);
});

test("a state that Terraform made moves in, plans no changes, and moves out again", async () => {
  const [main, recorded] = ["main.tf", "terraform.tfstate"].map((name) =>
    readFileSync(`e2e/from-terraform/${name}`, "utf8"),
  );
  const attributes = (type) =>
    JSON.parse(recorded).resources.find((resource) => resource.type === type).instances[0].attributes;
  const password = attributes("random_password").result;
  docker(
    "run",
    "-d",
    "--name=web",
    `--env=PASSWORD=${password}`,
    "-p",
    "0.0.0.0:8080:80",
    "-v",
    "pages:/pages:rw",
    "nginx:1.27-alpine",
  );
  // Only the ids are this engine's.
  const state = recorded
    .replaceAll(attributes("docker_container").id, idOf("web"))
    .replaceAll(attributes("docker_image").image_id, idOf("nginx:1.27-alpine"));

  const operation = { kind: "move-in", path: "terraform.tfstate" };
  const run = await applied(plan(main, { operation }, { "terraform.tfstate": state }));
  expect(run.summary.kinds).toEqual({ import: 4 });
  expect((await team.review(run)).changes.flatMap(({ notes }) => notes)).not.toContain("Imports none.");
  const shown = [
    await team.review(run),
    await resourcePage(await may("workspace.read"), run.serial, "docker_container.web"),
  ];
  expect(JSON.stringify(shown)).not.toContain(password);
  expect(await outputRows(await may("workspace.read"))).toMatchObject([{ path: "url" }]);
  const again = await plan(main);
  expect([again.status, await changes(again)]).toEqual(["unchanged", {}]);

  const { lineage, serial } = JSON.parse(state);
  expect(JSON.parse(await downloadState(await may("workspace.download-state"), serial))).toMatchObject({
    lineage,
    serial,
  });

  team.workspace = await newWorkspace(team.admin);
  expect(problems(await settled(moveStateIn(await planner(), fileSet({ state }))))).toMatch(
    /belongs to another workspace/,
  );
  const foreign = state.replaceAll("kreuzwerker/docker", "example/cloud");
  expect(problems(await settled(moveStateIn(await planner(), fileSet({ foreign }))))).toMatch(
    /example\/cloud is not built in/,
  );
});

test("the env of a container that moved in shows only its names, until a run makes it anew", async () => {
  const main = (env) => container("web", `env = ["${env}"]`);
  await applied(plan(main("TOKEN=typed-in-plain")));
  const state = await downloadState(await may("workspace.download-state"), 1);
  await applied(changeAddress(await planner(), { kind: "forget", address: "docker_container.web" }));

  team.workspace = await newWorkspace(team.admin);
  const operation = { kind: "move-in", path: "terraform.tfstate" };
  const moved = await applied(plan(main("TOKEN=other"), { operation }, { "terraform.tfstate": state }));
  const page = async ({ serial }, name = "web") =>
    resourcePage(await may("workspace.read"), serial, `docker_container.${name}`);
  const answer = await evaluateExpression(await planner(), "docker_container.web.env");
  const renamed = container("web", 'restart = "always"\n lifecycle { ignore_changes = [env] }', "new");
  const updated = await applied(plan(`${renamed}moved {\n from = docker_container.web\n to = docker_container.new\n}`));
  expect(await changes(updated)).toEqual({ "docker_container.new": "update" });
  const replaced = await applied(
    plan(`${main("TOKEN=other")}moved {\n from = docker_container.new\n to = docker_container.web\n}`),
  );
  const shown = [await page(moved), await page(updated, "new"), await team.review(moved), await team.review(updated)];
  for (const part of shown) expect(JSON.stringify(part)).toContain("TOKEN");
  expect(JSON.stringify([shown, answer, replaced, await team.review(replaced)])).not.toContain("typed-in-plain");
  expect(JSON.stringify(await page(replaced))).toContain('"other"');
});

async function drift() {
  await requestDriftCheck(await planner());
  const describe = async () => describeDrift(await may("workspace.read"));
  await expect.poll(async () => (await describe()).checking, { timeout: 60_000 }).toBe(false);
  return (await describe()).last.result;
}

test("a restart and a new address are no drift, an edit is, and a host that is down is neither", async () => {
  await applied(plan(container("web", "ports { internal = 80 }")));
  docker("stop", "--time=0", "web");
  docker("run", "-d", "alpine:3.22", "sleep", "infinity");
  docker("start", "web");
  expect(await drift()).toEqual({ status: "clean" });

  docker("update", "--restart=always", "web");
  const rows = [{ path: "restart", before: { text: "no" }, after: { text: "always" } }];
  expect(await drift()).toMatchObject({ status: "drifted", changes: [{ key: "docker_container.web", rows }] });
  await applied(resolveDrift(await planner(), "accept"));
  expect(await drift()).toEqual({ status: "clean" });
  expect(docker("inspect", "--format", "{{.HostConfig.RestartPolicy.Name}}", "web")).toBe("always");

  const statusOf = ({ rows }) =>
    rows.flatMap(({ path, before, after }) =>
      /status|must_run/.test(path) && before.text !== after.text ? `${path} ${before.text} ${after.text}` : [],
    );
  docker("pause", "web");
  expect(statusOf((await drift()).changes[0])).toEqual(["status running paused"]);
  docker("unpause", "web");
  docker("stop", "--time=0", "web");
  expect(statusOf((await drift()).changes[0])).toEqual(["status running stopped"]);
  const review = await team.review(await settled(resolveDrift(await planner(), "repair")));
  expect(statusOf(review.drift[0])).toEqual(["status running stopped"]);
  expect(statusOf(review.changes[0])).toEqual(["status stopped running"]);
  expect(review.causes["docker_container.web"]).toContainEqual(
    expect.objectContaining({ sentence: "docker_container.web is stopped" }),
  );

  const { address } = await db().host.findFirst();
  await db().host.updateMany({ data: { address: `${address}.missing` } });
  const outage = await drift().finally(() => db().host.updateMany({ data: { address } }));
  expect(outage).toMatchObject({ status: "unreachable" });
});

test("what is adopted is imported with no change, and its env stays off pages", async () => {
  await applied(plan(container("mine", "", "shop_db")));
  docker("network", "create", "--label=team=a", "back");
  docker("volume", "create", "data");
  const run = (name, ...words) => docker("run", "-d", `--name=${name}`, ...words);
  run(
    "shop-db",
    ...[
      "--network=back",
      "--network-alias=db",
      "-v",
      "data:/data",
      "-e",
      "PASSWORD=hunter2-${x}",
      "-p",
      "127.0.0.1:8081:80",
      "-p",
      "81/udp",
    ],
    ...[
      "--restart=unless-stopped",
      "--label",
      'note=say "%{hi}"\n\b',
      "--cap-add=NET_ADMIN",
      "--tmpfs=/run",
      "--add-host=a:10.0.0.1",
    ],
    ...[
      "--health-cmd=true",
      "--workdir=/tmp",
      "--mount=type=volume,src=data,dst=/again,ro",
      "alpine:3.22",
      "sleep",
      "infinity",
    ],
  );
  run("1st", "nginx:alpine");
  docker(
    "create",
    "--name=idle",
    "--entrypoint=sleep",
    "--user=1000",
    "--link=1st",
    "--pids-limit=9",
    "--expose=99",
    "alpine:3.22",
    "5",
  );

  const strays = await listUnmanaged(await may("workspace.adopt"));
  expect(strays.map(({ name }) => name)).toEqual(["1st", "back", "data", "idle", "shop-db"]);
  const { uploadId, path } = await adoptUnmanaged(
    await may("workspace.adopt"),
    strays.map(({ objectId }) => objectId),
  );
  const viewer = await may("workspace.read", await person("viewer"));
  const { text } = await readSource(viewer, uploadId, path);
  expect(text).toMatch(/volume_name += docker_volume.data.name/);
  expect(text).toContain('resource "docker_container" "_1st" {\n  name  = "1st"\n  image = "nginx:alpine"\n}');

  const adoption = await settled(createRun(await planner(), newRunSchema.parse({ uploadId })));
  expect(adoption.summary?.kinds, problems(adoption)).toEqual({ import: 5, unchanged: 1 });
  expect(problems(adoption)).toMatch(
    /^docker_container.idle has settings that .* without --expose, --link, --pids-limit\.$/,
  );
  expect(text).toContain('--expose, --link, --pids-limit\nresource "docker_container" "idle"');
  const patch = await downloadPatch(await authorize(team.admin, "run.download", { runId: adoption.id }));
  expect(patch).not.toMatch(/hunter2|sensitive default/);
  await applied(adoption);
  const shown = [text, await team.review(adoption), await resourcePage(viewer, 2, "docker_container.shop_db_2")];
  expect(shown[2].attributes).toContainEqual(expect.objectContaining({ path: 'env["PASSWORD"]' }));
  expect(JSON.stringify(shown)).not.toContain("hunter2");
  expect(await listUnmanaged(await may("workspace.adopt"))).toEqual([]);
});

test("after targeted applies, putting the host back restores what state has, and nothing more", async () => {
  const files = (version, last) =>
    container("web", `env = ["V=${version}"]\n ports { internal = 80 }`) +
    container("api", `env = ["V=${version}"]`) +
    container(last);
  await applied(plan(files(1, "old")));
  const targeted = await applied(plan(files(2, "added"), { options: { targets: ["docker_container.api"] } }));
  const versionOf = (name) => docker("exec", name, "sh", "-c", "echo $V");
  async function putBack() {
    await drift();
    return changes(await applied(resolveDrift(await planner(), "repair")));
  }

  docker("rm", "--force", "web", "api");
  expect(await putBack()).toEqual({ "docker_container.api": "create", "docker_container.web": "create" });
  expect(["web", "api"].map(versionOf)).toEqual(["1", "2"]);
  docker("stop", "--time=0", "old");
  expect(await putBack()).toEqual({ "docker_container.old": "update" });
  expect((await lastApplied((await planner()).workspace)).id).toBe(targeted.id);

  const replace = await settled(changeAddress(await planner(), { kind: "replace", address: "docker_container.web" }));
  expect(await changes(replace)).toEqual({ "docker_container.web": "replace" });
});

test("what was adopted can be adopted again once forgotten, and comes back once gone", async () => {
  await applied(plan(container("mine")));
  docker("run", "-d", "--name=stray", "nginx:alpine");
  const [stray, mine] = ["docker_container.stray", "docker_container.mine"];
  async function adopt(...names) {
    const objectIds = names.map((name) => `docker_container ${idOf(name)}`);
    const { uploadId } = await adoptUnmanaged(await may("workspace.adopt"), objectIds);
    return applied(createRun(await planner(), newRunSchema.parse({ uploadId })));
  }
  await adopt("stray");
  for (const address of [stray, mine]) await applied(changeAddress(await planner(), { kind: "forget", address }));
  const again = await adopt("stray", "mine");
  expect(await changes(again)).toEqual({ [stray]: "import", [mine]: "import" });

  docker("rm", "--force", "stray");
  await applied(resolveDrift(await planner(), "accept"));
  expect((await settled(resolveDrift(await planner(), "repair"))).status).toBe("unchanged");
  const revert = await applied(revertTo(await planner(), again.serial));
  expect(await changes(revert)).toEqual({ [stray]: "create" });
});

test("the console and a container's log tell no secret", async () => {
  const text = `
    variable "token" { sensitive = true }
    locals {
      own  = sensitive("a-local-secret")
      bare = nonsensitive(var.token)
    }
    resource "random_password" "db" { length = 16 }
    resource "docker_container" "web" {
      name    = "web"
      image   = "alpine:3.22"
      env     = ["TOKEN=\${var.token}", "DB=\${random_password.db.result}"]
      command = ["sh", "-c", "echo token $TOKEN db $DB; exec sleep infinity"]
    }`;
  await applied(plan(text, {}, { "terraform.tfvars": 'token = "the-secret-token"' }));
  const answers = {
    "upper(docker_container.web.name)": '"WEB"',
    "var.token": "(sensitive value)",
    "base64encode(local.bare)": "(sensitive value)",
    "base64encode(nonsensitive(local.own))": "(sensitive value)",
    "length(nonsensitive(random_password.db.result))": "(sensitive value)",
    'filebase64("terraform.tfvars")': "Invalid function argument",
    'filebase64("main.tf")': "Invalid function argument",
    "var.tokn": "Reference to undeclared input variable",
  };
  for (const [expression, wanted] of Object.entries(answers)) {
    const { text, diagnostics } = await evaluateExpression(await planner(), expression);
    expect(text ?? diagnostics[0].summary, expression).toBe(wanted);
  }

  const live = async (role) =>
    (await watchContainer(await may("workspace.read", await person(role)), "docker_container.web")).found;
  expect((await live("approver")).log.found.lines).toMatchObject([
    { text: "token (sensitive value) db (sensitive value)" },
  ]);
  expect((await live("planner")).usage).toBeDefined();
  expect((await live("planner")).log).toBeUndefined();
});
