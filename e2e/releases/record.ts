// `npm test -- record-release` writes this release's fixtures. Those of a published release never change again.
import { once } from "node:events";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { configuration as filesOf, recorded } from "@/e2e/external-plans/testing";
import { folder } from "@/e2e/lab/folder";
import { startProxy } from "@/e2e/lab/proxy.mjs";
import { container, withWorker } from "@/e2e/with-worker";
import { authorize } from "@/lib/server/access/authorize";
import { issueToken } from "@/lib/server/accounts/tokens";
import { addUser } from "@/lib/server/accounts/users";
import { db } from "@/lib/server/database/client";
import { createExternalRun } from "@/lib/server/external-plans/create";
import { setLogin } from "@/lib/server/hosts/logins";
import { allKinds } from "@/lib/server/notifications/kinds";
import { addWebhook } from "@/lib/server/notifications/webhooks";
import { setEnvironmentVariable } from "@/lib/server/plugins/environment";
import { addComment } from "@/lib/server/runs/comments";
import { backUp } from "@/lib/server/storage/backup";
import { apply, approve, fileSet } from "@/lib/server/testing";
import { setVariable, variableSchema } from "@/lib/server/workspaces/variables";
import { configuration, KEY, PERSON, RELEASES, volumes } from "./shared";

const release = join(RELEASES, JSON.parse(readFileSync("package.json", "utf8")).version);
// This fails if the release has been recorded.
mkdirSync(release);

vi.stubEnv("PLANDOCK_KEY", KEY);
const team = withWorker();
const asAdmin = (permission, target = {}) => authorize(team.admin, permission, target);
/** What was shown once and must go on working. It rides in the database, where no scanner takes it for a leak. */
const remember = (name, value) => db().setting.create({ data: { name: `fixture-${name}`, value } });

test("app-2: two applied runs, a failed one, and an approved one that waits", async () => {
  const secret = variableSchema.parse({ name: "secret", text: "from the workspace", sensitive: true });
  await setVariable(await team.may("workspace.variables"), secret);
  for (const stage of ["first", "second"]) await team.applied(team.plan(configuration(stage)));
  await team.plan("resource {");
  const waiting = await team.plan(configuration("next"));
  await addComment(await asAdmin("run.comment", { runId: waiting.id }), { text: "Ready?" });
  await approve(team.admin, waiting);
});

test("app-3: a plugin, its environment, a plan made elsewhere, and a message that waits", async () => {
  const receiver = createServer((_request, response) => response.writeHead(500).end()).listen(0, "127.0.0.1");
  await once(receiver, "listening");
  onTestFinished(() => void receiver.close());
  const { workspace } = team;
  const url = `http://127.0.0.1:${receiver.address().port}/hook`;
  const secret = await addWebhook(await asAdmin("server.settings"), {
    name: "hook",
    format: "json",
    kinds: allKinds,
    url,
    workspace,
  });
  await remember("webhook-secret", secret);
  await setEnvironmentVariable(await team.may("workspace.settings"), {
    name: "TOKEN",
    value: "for the plugin",
    masked: true,
  });
  const pin = { source: "example.com/acme/cloud", version: "1.2.3", hashes: ["h1:pinned"] };
  await db().plugin.create({ data: { ...pin, workspaces: { connect: { name: workspace } } } });

  const plan = { name: "plan.json", content: recorded("aws-after.terraform.json") };
  const run = createExternalRun(await team.may("workspace.plan"), plan, fileSet(filesOf("aws-after")), { message: "" });
  expect((await team.settled(run)).status).toBe("planned");
  await expect.poll(async () => (await db().webhook.findFirstOrThrow()).lastResult, { timeout: 30_000 }).toBeTruthy();
});

test("app-4: a container, a create whose reply never came, and an apply that the backup catches halfway", async () => {
  const proxy = await startProxy();
  onTestFinished(proxy.stop);
  const host = await db().host.findFirstOrThrow();
  await db().host.update({ where: { id: host.id }, data: { address: proxy.host } });
  await setLogin(await asAdmin("server.settings"), host.id, "registry.example.com", {
    username: "ci",
    password: "for the registry",
  });
  const person = await addUser({ actor: team.admin }, { ...PERSON, role: "planner" });
  await remember("token", await issueToken({ actor: person }, person, { name: "pipeline" }));

  async function applyUntilCreate(names, intercept) {
    const run = await team.plan(container("web") + volumes(...names));
    await approve(team.admin, run);
    void proxy.next((call) => call.startsWith("POST /volumes/create"), intercept);
    await apply(team.admin, run);
    return (await team.settled(run)).status;
  }
  await team.applied(team.plan(container("web")));
  expect(await applyUntilCreate(["dropped"], (_forward, drop) => drop())).toBe("failed");
  const backup = join(folder().path, "backup");
  expect(await applyUntilCreate(["made"], (forward) => forward().then(() => backUp(backup)))).toBe("applied");
  writeFileSync(join(release, "database.gz"), gzipSync(readFileSync(backup)));
});

test("a state file, and a saved plan that changes it", async () => {
  const cli = folder({ "main.tf": configuration("first") });
  await cli.apply();
  cli.write({ "main.tf": configuration("next") });
  await cli.exits(0, "plan", "-out=saved.plan");
  for (const name of ["terraform.tfstate", "saved.plan"]) copyFileSync(join(cli.path, name), join(release, name));
});
