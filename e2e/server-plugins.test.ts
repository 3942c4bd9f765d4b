import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { platform } from "@/lib/providers/plugin/install/package";
import { mirrorTestPlugin } from "@/lib/providers/plugin/testing/build";
import { authorize } from "@/lib/server/access/authorize";
import { evaluateExpression } from "@/lib/server/console/console";
import { db } from "@/lib/server/database/client";
import { describeDrift, requestDriftCheck } from "@/lib/server/drift/drift";
import { downloadState } from "@/lib/server/history/versions";
import {
  deleteEnvironmentVariable,
  environmentVariableSchema,
  listEnvironment,
  setEnvironmentVariable,
} from "@/lib/server/plugins/environment";
import { addPlugin, listPlugins, newPluginSchema, removePlugin, setPluginUsers } from "@/lib/server/plugins/plugins";
import { search } from "@/lib/server/search/search";
import { settings } from "@/lib/server/settings";
import { moveStateIn } from "@/lib/server/state-edits/state-runs";
import { backUp } from "@/lib/server/storage/backup";
import { apply, approve, fileSet, newWorkspace, viewRun } from "@/lib/server/testing";
import { serveRegistry } from "./plugins/registry";
import { problems, resourcePage, withWorker } from "./with-worker";

const KEY = "planted-cloud-key";
const NEEDS = 'terraform {\n required_providers {\n probe = { source = "example/probe" }\n }\n}\n';
const thing = (rest = "") => `${NEEDS}resource "probe_thing" "a" {\n name = "alpha"\n ${rest}\n}\n`;

// Anyone may enter it, so only the sandbox keeps a plugin from what a test puts here.
const scratch = fs.mkdtempSync(join(tmpdir(), "plandock-plugins-"));
fs.chmodSync(scratch, 0o755);
const [cache, mirrored] = [
  join(scratch, "cache"),
  join(scratch, "registry.terraform.io/example/probe/1.0.0", platform),
];
vi.stubEnv("PLANDOCK_PLUGIN_CACHE", cache);
vi.stubEnv("PLANDOCK_MAX_MEMORY_MB", "600");
// No call here takes it: each is to loopback.
const PROXY = "http://ada:proxys-own-password@127.0.0.1:3128";
vi.stubEnv("HTTPS_PROXY", PROXY);
vi.stubEnv("WORKERS_OWN", "not for plugins");

const team = withWorker();
const { may, plan, applied, settled } = team;
const admin = () => authorize(team.admin, "server.settings", {});
const add = async (source, version) => addPlugin(await admin(), newPluginSchema.parse({ source, version }));
const offerTo = async (...workspaces) =>
  setPluginUsers(await admin(), { id: (await listPlugins(await admin()))[0].id, workspaces });
const setEnvironment = async (name, value, masked = true) =>
  setEnvironmentVariable(await may("workspace.settings"), environmentVariableSchema.parse({ name, value, masked }));

async function startApply(text) {
  const run = await plan(text);
  await approve(team.admin, run);
  await apply(team.admin, run);
  return run;
}

beforeAll(async () => {
  vi.stubEnv("TF_CLI_CONFIG_FILE", (await mirrorTestPlugin(scratch)).TF_CLI_CONFIG_FILE);
  // The sandbox has no Node, so the package brings its own.
  const script = join(mirrored, "terraform-provider-probe_v1.0.0");
  fs.writeFileSync(script, fs.readFileSync(script, "utf8").replace(/.*/, "#!/plugin/node"));
  fs.symlinkSync(process.execPath, join(mirrored, "node"));
  await add("registry.opentofu.org/Example/probe", "v1.0.0");
});
beforeEach(() => offerTo(team.workspace));
afterAll(() => fs.rmSync(scratch, { recursive: true }));

test("a plugin sees its binary, the upload, certificates, the resolver and its workspace's variables, and no more", async () => {
  const [data, socket] = [join(scratch, "data"), join(scratch, "docker.sock")];
  fs.mkdirSync(data, { mode: 0o755 });
  const listener = createServer().listen({ path: socket, readableAll: true, writableAll: true });
  onTestFinished(() => void listener.close());
  await once(listener, "listening");
  await setEnvironment("PROBE_REGION", "north-1", false);

  const seen = [
    "/plugin",
    "notes.txt",
    "../top.txt",
    "/workspace/notes.txt",
    "/etc/ssl/certs",
    "/etc/hosts",
    "/workspace/link",
  ];
  const unseen = [
    data,
    socket,
    settings().data,
    cache,
    process.cwd(),
    `/proc/${process.pid}/status`,
    "/usr/bin",
    "app/out",
  ];
  const main = `${NEEDS}data "probe_view" "of" {
    for_each = toset(${JSON.stringify([...seen, ...unseen])})
    path = each.key
  }
  output "views" { value = { for path, view in data.probe_view.of : path => merge(view, { token = null }) } }`;
  const files = { "stack/main.tf": main, "stack/notes.txt": "", "top.txt": "" };
  const links = { "stack/link": { link: "../top.txt" }, "stack/app/Dockerfile": "", "stack/app/out": { link: data } };
  const run = await applied(plan("", { root: "stack" }, { ...files, ...links }));
  expect(fs.statSync(data).uid, "no owner is changed through a link").toBe(process.getuid!());

  const views = JSON.parse(await downloadState(await may("workspace.download-state"), 1)).outputs.views.value;
  const reached = Object.keys(views).filter((path) => views[path].readable || views[path].connectable);
  expect(reached).toEqual(seen.toSorted());
  const { uid, processes, environment } = views["/plugin"];
  expect(uid).not.toBe(0);
  expect(processes, "itself and the sandbox's init").toBe(2);
  const others = Object.keys(environment).filter(
    (name) => !/^(PLUGIN_|TF_PLUGIN_|TF_LOG_|HTTP_PROXY|NO_PROXY)/.test(name),
  );
  expect(environment.HTTPS_PROXY).toBe(PROXY);
  expect(JSON.stringify([run, await team.review(run)])).not.toContain("proxys-own-password");
  expect(others).toEqual(["HOME", "HTTPS_PROXY", "PROBE_REGION", "PWD", "TMPDIR"]);
});

test("functions work in runs, causes and the console, and an ephemeral login reaches nothing that is kept", async () => {
  const main = (size) => `${NEEDS}locals { size = "${size}" }
    ephemeral "probe_lease" "login" { name = "login" }
    provider "probe" {
      alias = "leased"
      token = ephemeral.probe_lease.login.token
    }
    resource "probe_thing" "a" {
      provider = probe.leased
      name = provider::probe::join("-", "gamma", local.size)
      password_wo = ephemeral.probe_lease.login.token
    }`;
  const first = await applied(plan(main("s")));
  const second = await plan(main("l"));
  const review = await team.review(second);
  expect(JSON.stringify(review.changes[0].causes ?? review.causes)).toContain("local.size");
  const answer = await evaluateExpression(
    await may("workspace.plan"),
    '[provider::probe::join("+", probe_thing.a.id, 1), ephemeral.probe_lease.login.token]',
  );
  expect(JSON.stringify(answer)).toContain("id-gamma-s+1");

  const events = JSON.stringify(await db().runEvent.findMany({ where: { runId: { in: [first.id, second.id] } } }));
  const ended = (action) => events.split(`"action":"${action}","state":"done"`).length - 1;
  expect(ended("open"), "two plans and an apply").toBe(3);
  expect(ended("close")).toBe(3);
  const state = await downloadState(await may("workspace.download-state"), 1);
  expect(JSON.parse(state).resources[0].instances[0].attributes.password_length).toBe(43);
  expect(JSON.stringify([first, second, review, answer, events, state])).not.toContain("leased-");
});

test("a plugin's resources have drift, a console, pages, search, and a state that moves out and in", async () => {
  await setEnvironment("PROBE_KEY", KEY);
  const main = `${thing('secret = "kept-in-state"')}data "probe_view" "own" {}
    output "key" { value = data.probe_view.own.environment.PROBE_KEY }`;
  const run = await applied(plan(main));
  const reader = await may("workspace.read");
  const evaluate = async (text) => evaluateExpression(await may("workspace.plan"), text);
  const shown = [
    run,
    await team.review(run),
    await resourcePage(reader, 1, "probe_thing.a"),
    await resourcePage(reader, 1, "data.probe_view.own"),
    await evaluate("[probe_thing.a, data.probe_view.own]"),
    await listEnvironment(await may("workspace.settings")),
    await db().auditEntry.findMany(),
  ];
  expect(JSON.stringify(shown)).not.toMatch(/planted-cloud-key|kept-in-state/);
  expect(JSON.stringify(shown[4])).toContain("id-alpha");
  expect((await search(await authorize(team.admin, "server.read", {}), "alpha")).hits).toMatchObject([
    { key: "probe_thing.a" },
  ]);

  const backup = join(scratch, "backup");
  await backUp(backup);
  expect(fs.readFileSync(backup, "latin1")).toContain((await listPlugins(await admin()))[0].checksum);
  expect(fs.readFileSync(backup, "latin1")).not.toContain(KEY);

  await setEnvironment("PROBE_RENAMED", "beta", false);
  await requestDriftCheck(await may("workspace.plan"));
  await expect.poll(async () => (await describeDrift(reader)).checking, { timeout: 60_000 }).toBe(false);
  expect((await describeDrift(reader)).last.result).toMatchObject({
    changes: [{ key: "probe_thing.a", rows: [{ path: "name", after: { text: "beta" } }] }],
  });

  const state = await downloadState(await may("workspace.download-state"), 1);
  team.workspace = await newWorkspace(team.admin);
  await offerTo(team.workspace);
  const moved = await applied(moveStateIn(await may("workspace.plan"), fileSet({ state })));
  expect(JSON.stringify(await team.review(moved))).not.toContain("kept-in-state");
  expect(await team.changes(await plan(thing('secret = "kept-in-state"')))).toEqual({});

  await offerTo();
  expect(JSON.stringify(await evaluate("1"))).toContain("no admin has added its plugin");
});

test("a crash shows the plugin's output with its variables masked, and says what may exist", async () => {
  await setEnvironment("PROBE_KEY", "sh0rt");
  const crashed = await settled(startApply(thing('fault = "crash"')));
  expect(crashed.diagnostics.map(({ log }) => log).join()).toContain("asked to crash, holding (sensitive value)");
  expect(problems(crashed)).toMatch(/probe_thing.a was being created .* may exist unrecorded/);
  expect(problems(await plan(thing()))).toMatch(/may exist unrecorded/);
});

test("a plugin's memory counts against the limit, and it dies with its run's process", async () => {
  const sandboxes = () =>
    fs.readdirSync("/proc").filter((pid) => {
      try {
        return fs.readFileSync(`/proc/${pid}/environ`, "utf8").includes(`PROBE_MARK=${scratch}`);
      } catch {
        return false;
      }
    });
  await setEnvironment("PROBE_MARK", scratch, false);
  const run = await startApply(thing('fault = "hog"'));
  await expect.poll(() => sandboxes().length, { timeout: 60_000 }).toBeGreaterThan(0);
  expect(problems(await settled(run))).toMatch(/more memory than the limit of 600 MB[^]*may exist unrecorded/);
  await expect.poll(sandboxes, { timeout: 20_000 }).toEqual([]);
});

test("plans go stale when the environment or the plugins change, and neither changes under an apply", async () => {
  const changes = {
    "the environment variable A was set": () => setEnvironment("A", "1"),
    "the environment variable A was deleted": async () =>
      deleteEnvironmentVariable(await may("workspace.settings"), "A"),
    "the workspace lost the plugin example/probe 1.0.0": () => offerTo(),
  };
  for (const [what, change] of Object.entries(changes)) {
    const run = await plan('resource "terraform_data" "a" {}');
    const setApplying = (applyingRunId) =>
      db().workspace.update({ where: { name: team.workspace }, data: { applyingRunId } });
    await setApplying(run.id);
    await expect(change()).rejects.toThrow(/is applying a run/);
    await setApplying(null);
    await change();
    expect((await viewRun(team.admin, run)).status).toBe("stale");
    expect(JSON.stringify(await db().runEvent.findMany({ where: { runId: run.id } }))).toContain(what);
  }
});

test("what cannot be added or run is refused, with the reason", async () => {
  await expect(add("example/probe", "1.0.0")).rejects.toThrow(/added already/);
  await expect(add("example/probe", "2.0.0")).rejects.toThrow(/2\.0\.0/);
  await expect(add("hashicorp/docker", "3.0.0")).rejects.toThrow(/is built in/);
  await expect(add("example/probe", "~> 1.0")).rejects.toThrow(/one exact version/);
  await expect(add("../probe", "1.0.0")).rejects.toThrow(/such as hashicorp/);
  await expect(setEnvironment("LD_PRELOAD", "x")).rejects.toThrow(/belongs to the sandbox/);
  expect(problems(await plan(thing().replace('probe" }', 'probe", version = "~> 2.0" }')))).toMatch(
    /asks for example\/probe ~> 2.0, and the workspace has 1.0.0/,
  );

  const { PATH } = process.env;
  vi.stubEnv("PATH", scratch);
  onTestFinished(() => void vi.stubEnv("PATH", PATH));
  await expect(add("example/probe", "3.0.0")).rejects.toThrow(/bwrap is not installed.*import/);
  fs.writeFileSync(join(scratch, "bwrap"), "#!/bin/sh\necho 'No namespaces here.' >&2; exit 1", { mode: 0o755 });
  vi.stubEnv("PATH", `${scratch}:${PATH}`);
  expect(problems(await plan(thing()))).toMatch(/cannot start it: No namespaces here\..*import/);

  await offerTo();
  const own = {
    [`terraform.d/plugins/registry.terraform.io/example/probe/1.0.0/${platform}/terraform-provider-probe`]: "",
  };
  expect(problems(await plan(thing(), {}, own))).toMatch(/no admin has added its plugin for this workspace/);
});

test("a release that its registry has no key for is listed as unsigned, and only its own package is pinned", async () => {
  const { url, publish } = await serveRegistry();
  const [config, mirrorConfig] = [join(scratch, "registry.tfrc"), process.env.TF_CLI_CONFIG_FILE];
  fs.writeFileSync(config, `host "registry.opentofu.org" { services = { "providers.v1" = "${url}/providers" } }`);
  vi.stubEnv("TF_CLI_CONFIG_FILE", config);
  onTestFinished(async () => {
    vi.stubEnv("TF_CLI_CONFIG_FILE", mirrorConfig);
    await db().plugin.deleteMany({ where: { source: "example/widget" } });
  });
  await publish("2.0.0");
  (await publish("3.0.0")).release.signing_keys.gpg_public_keys = [];
  for (const version of ["2.0.0", "3.0.0"]) await add("example/widget", version);
  expect(await listPlugins(await admin())).toMatchObject([
    { version: "1.0.0", isSigned: false },
    { version: "3.0.0", isSigned: false },
    { version: "2.0.0", isSigned: true },
  ]);
  const { hashes } = await db().plugin.findFirstOrThrow({ where: { version: "3.0.0" } });
  expect(hashes).toEqual([expect.stringMatching(/^h1:/)]);
});

test("a worker that lacks a plugin fetches it, and refuses any package but the pinned one", async () => {
  fs.rmSync(cache, { recursive: true });
  fs.writeFileSync(join(mirrored, "extra"), "");
  expect(problems(await plan(thing()))).toMatch(/matches no checksum that was recorded/);
  fs.rmSync(join(mirrored, "extra"));
  expect((await plan(thing())).status).toBe("planned");

  await removePlugin(await admin(), (await listPlugins(await admin()))[0].id);
  expect(await listPlugins(await admin())).toEqual([]);
  const actions = await db().auditEntry.findMany({ where: { action: { startsWith: "plugin." } }, distinct: "action" });
  expect(actions.map(({ action }) => action).sort()).toEqual(["plugin.add", "plugin.remove", "plugin.workspaces"]);
});
