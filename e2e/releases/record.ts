// `npm test -- record-release` writes this release's fixtures. Those of a published release never change again.
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { folder } from "@/e2e/lab/folder";
import { authorize } from "@/lib/server/access/authorize";
import { backUp } from "@/lib/server/backup";
import { apply, approve, newWorkspace, person, queueRun, withDatabase } from "@/lib/server/testing";
import { setVariable, variableSchema } from "@/lib/server/workspaces/variables";
import { runWorker } from "@/lib/worker/worker";
import { configuration, KEY, RELEASES, settled } from "./shared";

vi.stubEnv("PLANDOCK_KEY", KEY);
const data = withDatabase();
const release = join(RELEASES, JSON.parse(readFileSync("package.json", "utf8")).version);
mkdirSync(release, { recursive: true });

test("a database with two applied runs, a failed one, and an approved one that waits", async () => {
  const shutdown = new AbortController();
  const worker = runWorker(shutdown.signal);
  onTestFinished(() => (shutdown.abort(), worker));
  const [admin, planner] = [await person("admin"), await person("planner")];
  const workspace = await newWorkspace(admin);
  const secret = variableSchema.parse({ name: "secret", text: "from the workspace", sensitive: true });
  await setVariable(await authorize(admin, "workspace.variables", { workspace }), secret);
  const plan = async (text) => settled(admin, await queueRun(planner, workspace, { "main.tf": text }));

  for (const stage of ["first", "second"]) {
    const run = await plan(configuration(stage));
    await approve(admin, run);
    await apply(admin, run);
    expect((await settled(admin, run)).status).toBe("applied");
  }
  await plan("resource {");
  await approve(admin, await plan(configuration("next")));
  await backUp(join(data, "backup"));
  writeFileSync(join(release, "database.gz"), gzipSync(readFileSync(join(data, "backup"))));
});

test("a state file, and a saved plan that changes it", async () => {
  const cli = folder({ "main.tf": configuration("first") });
  await cli.apply();
  cli.write({ "main.tf": configuration("next") });
  await cli.exits(0, "plan", "-out=saved.plan");
  for (const name of ["terraform.tfstate", "saved.plan"]) copyFileSync(join(cli.path, name), join(release, name));
});
