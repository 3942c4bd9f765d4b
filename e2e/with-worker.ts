import { afterAll, beforeAll, beforeEach, expect } from "vitest";
import { registerLocalEngine } from "@/lib/cli/first-host";
import { authorize } from "@/lib/server/access/authorize";
import { describeResource, versionContents } from "@/lib/server/history/resources";
import { readReview } from "@/lib/server/runs/details";
import { apply, approve, newWorkspace, person, queueRun, settled, withDatabase } from "@/lib/server/testing";
import { runWorker } from "@/lib/worker/worker";
import { containerNames, docker, resetEngine } from "./lab/engine";

export const container = (name, rest = "", label = name) =>
  `resource "docker_container" "${label}" {\n name = "${name}"\n image = "alpine:3.22"\n command = ["sleep", "infinity"]\n ${rest}\n}\n`;

export const problems = ({ diagnostics }) =>
  diagnostics.map(({ summary, detail }) => `${summary}: ${detail}`).join("\n");

export const resourcePage = async (grant, serial, key) =>
  describeResource(grant, serial, await versionContents(grant, serial), key);

/** A database and a worker for one test file, and for each test an engine with no container and a new workspace. */
export function withWorker() {
  withDatabase();
  const shutdown = new AbortController();
  let worker;
  const team = {
    admin: undefined,
    workspace: "",
    may: (permission, actor = team.admin) => authorize(actor, permission, { workspace: team.workspace }),
    settled: async (queued) => settled(team.admin, await queued),
    plan: (text, request = {}, files = {}) =>
      team.settled(queueRun(team.admin, team.workspace, { "main.tf": text, ...files }, request)),
    async applied(planned) {
      const run = await team.settled(planned);
      expect(run.status, problems(run)).toBe("planned");
      await approve(team.admin, run);
      await apply(team.admin, run);
      const ended = await team.settled(run);
      expect(ended.status, problems(ended)).toBe("applied");
      return ended;
    },
    review: async ({ id }) => readReview(await authorize(team.admin, "run.read", { runId: id })),
    /** The kind of each change, by its address. */
    changes: async (run) =>
      Object.fromEntries(
        (await team.review(run)).changes.flatMap(({ key, kind }) => (kind === "unchanged" ? [] : [[key, kind]])),
      ),
  };
  beforeAll(async () => {
    resetEngine();
    await registerLocalEngine();
    team.admin = await person("admin");
    worker = runWorker(shutdown.signal);
  });
  beforeEach(async () => {
    const left = containerNames();
    if (left.length > 0) docker("rm", "--force", ...left);
    team.workspace = await newWorkspace(team.admin);
  });
  afterAll(() => (shutdown.abort(), worker));
  return team;
}
