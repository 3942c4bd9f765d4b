import { expect, test } from "vitest";
import { restartContainer } from "@/lib/server/containers/restart";
import { db } from "@/lib/server/database/client";
import { revertTo } from "@/lib/server/history/revert";
import { apply, approve } from "@/lib/server/testing";
import { setWatchSettings } from "@/lib/server/workspaces/settings";
import { docker } from "./lab/engine";
import { container, withWorker } from "./with-worker";

const team = withWorker();
const { may, plan, applied, settled } = team;
const inspect = (name, format) => docker("inspect", "--format", format, name);
const restart = async (name) => restartContainer(await may("workspace.restart"), `docker_container.${name}`);

test("a restart keeps the container, takes its sidecar along, and starts no job", async () => {
  await applied(
    plan(
      container("web") +
        container("sidecar", 'network_mode = "container:${docker_container.web.id}"') +
        container("job", "attach = true").replace('"infinity"', '"0"'),
    ),
  );
  const [id, jobStart] = [inspect("web", "{{.Id}}"), inspect("job", "{{.State.StartedAt}}")];
  docker("kill", "web");
  expect(await restart("web")).toEqual(["docker_container.web", "docker_container.sidecar"]);
  expect(inspect("web", "{{.Id}} {{.State.Running}}")).toBe(`${id} true`);
  expect(docker("exec", "sidecar", "ls", "/sys/class/net")).toContain("eth0");

  await expect(restart("job")).rejects.toThrow("started only by a run");
  expect(inspect("job", "{{.State.StartedAt}}")).toBe(jobStart);
  docker("rm", "--force", "sidecar");
  await expect(restart("sidecar")).rejects.toThrow("no longer has this container");
  await db().workspace.update({ where: { name: team.workspace }, data: { applyingRunId: "another" } });
  await expect(restart("web")).rejects.toThrow("being applied");

  const entries = await db().auditEntry.findMany({
    where: { action: { startsWith: "container." } },
    orderBy: { id: "asc" },
  });
  expect(entries.map(({ action, detail }) => `${action} ${detail}`.replace(/\w*container\./g, ""))).toEqual([
    "restart web",
    "restart job",
    "restart-failed job",
    "restart sidecar",
    "restart-failed sidecar",
  ]);
});

test("a plan that brings back what was undone or reverted says so, until it has been applied again", async () => {
  const release = (version, other = 0) => `
    resource "terraform_data" "other" { input = ${other} }
    ${container("web", `env = ["VERSION=${version}"]`).replace('["sleep", "infinity"]', '["sh", "-c", "test $VERSION != bad && exec sleep 600"]')}`;
  const warnings = ({ findings }) =>
    findings.filter(({ code }) => code === "reverted-before").map(({ message }) => message);
  const watchFor = async (watchSeconds) =>
    setWatchSettings(await may("workspace.settings"), { watchSeconds, leavesFailure: false });
  await applied(plan(release("one")));
  await watchFor(3);
  const bad = await plan(release("bad"));
  await approve(team.admin, bad);
  await apply(team.admin, bad);
  expect((await settled(bad)).undone).toBe(true);
  await watchFor(0);
  expect(warnings(await plan(release("bad", 1)))).toEqual([
    'This plan brings back env["VERSION"] = "bad", as in run 2, which was undone.',
  ]);

  expect(warnings(await applied(plan(release("two"))))).toEqual([]);
  const revert = await applied(revertTo(await may("workspace.plan"), 1));
  expect(warnings(await applied(plan(release("two", 1))))).toEqual([
    `This plan brings back env["VERSION"] = "two", which run ${revert.number} reverted.`,
  ]);
  await applied(plan(release("three", 1)));
  expect(warnings(await plan(release("two", 1)))).toEqual([]);
});
