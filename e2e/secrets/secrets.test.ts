import { expect, test } from "vitest";
import { withWorker } from "@/e2e/with-worker";
import { evaluateExpression } from "@/lib/server/console/console";
import { db } from "@/lib/server/database/client";
import { seenBy, unencryptedData } from "@/lib/server/erasing/testing";
import { downloadState } from "@/lib/server/history/versions";
import { moveStateIn } from "@/lib/server/state-edits/state-runs";
import { fileSet, newWorkspace, person } from "@/lib/server/testing";
import { LEAKS, LOOKALIKE } from "./leaks";

const team = withWorker();
const { plan, applied, may } = team;

async function allSeenBy(actor) {
  const runs = await db().run.findMany({ where: { workspace: { name: team.workspace } } });
  return (await Promise.all(runs.map((run) => seenBy(actor, run)))).join();
}

test.each(LEAKS)("a secret does not get out through $name", async ({ play, forms, areForApprovers = false }) => {
  await play(team);
  const [stored, toPlanner, toAdmin] = [
    await unencryptedData(),
    await allSeenBy(await person("planner")),
    await allSeenBy(team.admin),
  ];
  for (const form of await forms((await may("workspace.read")).workspace)) {
    expect(stored.includes(form), `${form} is in the database`).toBe(false);
    expect(toPlanner.includes(form), `${form} shows to a planner`).toBe(false);
    expect(toAdmin.includes(form), `${form} shows to an admin`).toBe(areForApprovers);
  }
});

test("a volume whose name is made from a secret is not named in the database", async () => {
  const main = 'variable "key" { sensitive = true }\nresource "docker_volume" "data" { name = "data-${var.key}" }';
  await applied(plan(main, {}, { "terraform.tfvars": 'key = "in-a-volume-name"' }));
  expect(await unencryptedData()).not.toContain("in-a-volume-name");
});

test("a password of postgres hides nothing that only looks like it", async () => {
  const run = await plan(LOOKALIKE, {}, { "terraform.tfvars": 'key = "postgres"' });
  const rows = (await team.review(run)).changes.flatMap((change) => change.rows);
  expect(Object.fromEntries(rows.map(({ path, after }) => [path, after.text]))).toMatchObject({
    input: "postgres:16",
    hostname: "postgres",
    'env["POSTGRES_PASSWORD"]': "(sensitive value)",
  });
  await applied(run);
  expect(await evaluateExpression(await may("workspace.plan"), "terraform_data.image.output")).toEqual({
    text: '"postgres:16"',
  });
});

test("a map's keys can name instances, and a key made from a secret cannot", async () => {
  const each = (keys) => `variable "secrets" {
      sensitive = true
      default   = { db = "as-an-address" }
    }
    resource "terraform_data" "each" { for_each = nonsensitive(toset(${keys}(var.secrets))) }`;
  expect(await team.changes(await plan(each("keys")))).toEqual({ 'terraform_data.each["db"]': "create" });
  expect((await plan(each("values"))).status).toBe("failed");
  expect((await unencryptedData()).includes("as-an-address")).toBe(false);
});

test("an exported state has no trace of concealment, and what moves in is concealed again", async () => {
  const main = `resource "random_password" "db" {
      length  = 24
      special = false
    }
    resource "terraform_data" "open" { input = "db://\${nonsensitive(random_password.db.result)}" }
    output "open" { value = terraform_data.open.output }`;
  await applied(plan(main));
  const state = await downloadState(await may("workspace.download-state"), 1);
  const { outputs, resources } = JSON.parse(state);
  expect(outputs.open.sensitive).toBeUndefined();
  expect(resources.find(({ name }) => name === "open").instances[0].sensitive_attributes).toEqual([]);
  expect(state).not.toContain("conceal");

  team.workspace = await newWorkspace(team.admin);
  await applied(moveStateIn(await may("workspace.plan"), fileSet({ state })));
  expect((await plan(main)).status).toBe("unchanged");
  expect((await unencryptedData()).includes(outputs.open.value.slice("db://".length))).toBe(false);
});
