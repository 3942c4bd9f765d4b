// The child process in which one configuration is evaluated.
import { Socket } from "node:net";
import { Worker } from "node:worker_threads";
import { createBirpc } from "birpc";
import type { Decision } from "@/lib/engine/release/watch";
import { closeEphemerals } from "@/lib/engine/walk/open-ephemerals";
import { adjustLimits } from "@/lib/hcl/limits";
import { CHANNEL_FD, channelOver } from "@/lib/jobs/channel";
import type { Registrar } from "@/lib/jobs/hosts";
import type { Evaluator, Job, Parent } from "@/lib/jobs/job";
import { DockerClient } from "@/lib/providers/docker/connection/client";
import { listObjects } from "@/lib/providers/docker/inventory";
import { Evaluation } from "./evaluation";
import { fromHost, probe } from "./hosts";
import { findImages } from "./images";
import { apply, settle } from "./jobs/apply";
import { evaluateLine } from "./jobs/console";
import { checkDrift } from "./jobs/drift";
import { inspect } from "./jobs/inspect";
import { restart, secretsOfLog } from "./jobs/live";
import { findMissingModules } from "./jobs/modules";
import { plan } from "./jobs/plan";
import { askOfPlan, askOfState } from "./jobs/policies";
import { checkRestores, discardSnapshot, measureVolume, snapshot } from "./jobs/snapshots";
import { applyEdit, reviewEdit } from "./jobs/state-edit";
import { checkTakeovers } from "./jobs/takeovers";
import { traceTag } from "./jobs/trace-tag";
import { findVacancies } from "./jobs/vacancies";
import { engineId, withRegister } from "./ownership";
import type { Watch } from "./watchdog";

const { memoryMb, computeSeconds, languageLimits, parent } = JSON.parse(process.argv[2]);
adjustLimits(languageLimits);
const workerData: Watch = { memoryMb, computeSeconds, pulse: new Int32Array(new SharedArrayBuffer(4)), parent };
new Worker(new URL("watchdog.js", import.meta.url), { workerData });
setInterval(() => Atomics.store(workerData.pulse, 0, 1), 100);

const stopping = new AbortController();
let decision: Decision | undefined;
function evaluation(job: Job): Evaluation {
  const hosts = job.hosts.map((host) => ({ ...host, endpoint: withRegister(reporter, host.id, host.endpoint) }));
  return new Evaluation({ ...job, hosts }, { reporter, signal: stopping.signal, decision: () => decision });
}

const evaluator: Evaluator = {
  inspect: async (job) => inspect(evaluation(job)),
  convert: async (...given) => (await import("./jobs/convert")).convertUpload(...given),
  findMissingModules: async (files, root) => findMissingModules(files, root),
  readSchemas: async (job, wanted) => (await import("./jobs/schemas")).readSchemas(job && evaluation(job), wanted),
  plan: (job, state, options, earlier) => plan(evaluation(job), state, options, earlier).finally(closeEphemerals),
  apply: (job, approved) => apply(evaluation(job), approved),
  settle: (job, approved, journal) => settle(evaluation(job), approved, journal),
  reviewEdit: (job, state, edit) => reviewEdit(evaluation(job), state, edit),
  applyEdit: (job, state, edit) => applyEdit(evaluation(job), state, edit),
  checkTakeovers: (job, takeovers) => checkTakeovers(evaluation(job), takeovers),
  checkRestores: (job, encoded, restores) => checkRestores(evaluation(job), encoded, restores),
  reviewExternalPlan: async (...given) => (await import("./jobs/external-plan")).reviewExternalPlan(...given),
  askOfPlan: async (rules, plan) => askOfPlan(rules, plan),
  askOfState: (job, rules, state) => askOfState(evaluation(job), rules, state),
  remake: async (job, old) => (await import("./jobs/remake")).remake(evaluation(job), old),
  checkDrift: (job, state) => checkDrift(evaluation(job), state),
  evaluate: (job, state, expression) => evaluateLine(evaluation(job), state, expression),
  traceTag: (job, state, change) => traceTag(evaluation(job), state, change),
  secretsOfLog: (job, id, state) => secretsOfLog(evaluation(job), id, state),
  restart: (job, container, all) => restart(evaluation(job), container, all),
  measureVolume,
  snapshot,
  discardSnapshot,
  probe,
  engineId,
  findImages,
  listObjects: (hostId, endpoint) =>
    fromHost(() => listObjects(new DockerClient(withRegister(reporter, hostId, endpoint)))),
  findVacancies: (job, state) => findVacancies(evaluation(job), state),
  async writeAdoption(endpoint, ...wanted) {
    // Like the rest of the Docker provider, it loads on first use.
    const { writeAdoption } = await import("@/lib/providers/docker/adoption/configuration");
    return fromHost(() => writeAdoption(new DockerClient(endpoint), ...wanted));
  },
  stop() {
    stopping.abort();
    reporter.event({ kind: "progress", message: "Starting nothing more, and waiting for the steps in flight." });
  },
  decide: (made) => void (decision = made),
};

const reporter: Parent & Registrar = createBirpc<Parent & Registrar, Evaluator>(evaluator, {
  ...channelOver(new Socket({ fd: CHANNEL_FD }).on("error", () => process.exit(1))),
  eventNames: ["event", "openWatch"],
  timeout: -1,
});

// With no worker to record them, no more changes may be made.
process.on("disconnect", () => process.exit(1));
// A terminal sends Ctrl+C to the whole process group. The worker decides how this one ends.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
