import type { Schemas } from "@/lib/config/editing/shapes";
import { RESTART_MINUTES } from "@/lib/server/containers/restart";
import { readState } from "@/lib/server/history/store";
import { readEndpoint } from "@/lib/server/hosts/connections";
import type { Questions } from "@/lib/server/queue/questions";
import { settings } from "@/lib/server/settings";
import { readFiles } from "@/lib/server/uploads/manifest";
import { inChild } from "./child";
import { propose } from "./forges/propose";
import { gitAnswers } from "./git/questions";
import { logFile, lookAtContainer } from "./health/live";
import { loadJob } from "./jobs";
import { installForDraft } from "./modules/jobs";
import { fetchNewPlugin } from "./plugins/cache";
import { tryPolicy } from "./policies";
import { registrarFor } from "./registrar";

/** Someone is waiting for a page. */
const BRIEFLY = { minutes: 0.5 };

/** These never change, and each visit to New run asks for them. */
let builtinSchemas: Schemas | undefined;

export const answers: Questions = {
  inspect: (inputs) =>
    inChild({ minutes: BRIEFLY.minutes + settings().limits.fetchSeconds / 30 }, async (evaluator) => {
      const { job, diagnostics } = await installForDraft(evaluator, inputs);
      return diagnostics.length > 0 ? { variables: [], diagnostics } : evaluator.inspect(job);
    }),
  async schemas({ inputs, wanted }) {
    const job = inputs && (await loadJob(inputs)).job;
    if (job?.plugins.length)
      return inChild(BRIEFLY, async (evaluator) =>
        evaluator.readSchemas((await installForDraft(evaluator, inputs!)).job, wanted),
      );
    return (builtinSchemas ??= await inChild(BRIEFLY, (evaluator) => evaluator.readSchemas(undefined, [])));
  },
  async convert({ uploadId, workspace, choices }) {
    const files = await readFiles(uploadId);
    return inChild(BRIEFLY, (evaluator) => evaluator.convert(files, workspace, choices));
  },
  async evaluate({ inputs, expression }) {
    const { job, workspace } = await loadJob(inputs);
    const state = await readState(workspace, workspace.serial);
    return inChild(BRIEFLY, (evaluator) => evaluator.evaluate(job, state, expression));
  },
  async traceTag({ inputs, change }) {
    const { workspace } = await loadJob(inputs);
    const state = await readState(workspace, workspace.serial);
    return inChild(BRIEFLY, async (evaluator) =>
      evaluator.traceTag((await installForDraft(evaluator, inputs)).job, state, change),
    );
  },
  propose,
  ...gitAnswers,
  tryPolicy,
  container: lookAtContainer,
  logFile,
  async restart({ inputs, container, containers }) {
    const { job } = await loadJob(inputs);
    return inChild({ minutes: RESTART_MINUTES, registrar: registrarFor(job.workspaceId) }, (evaluator) =>
      evaluator.restart(job, container, containers),
    );
  },
  async volumeSize({ hostId, name }) {
    const endpoint = await readEndpoint(hostId);
    return inChild(BRIEFLY, (evaluator) => evaluator.measureVolume(endpoint, name));
  },
  async probe(hostId) {
    const endpoint = await readEndpoint(hostId);
    return inChild(BRIEFLY, (evaluator) => evaluator.probe(endpoint));
  },
  async objects(hostId) {
    const endpoint = await readEndpoint(hostId);
    return inChild({ ...BRIEFLY, registrar: registrarFor(undefined) }, (evaluator) =>
      evaluator.listObjects(hostId, endpoint),
    );
  },
  plugin: fetchNewPlugin,
  async adoption({ hostId, objects, declared, inputs }) {
    const endpoint = await readEndpoint(hostId);
    const base = inputs && (await loadJob(inputs));
    const state = base && (await readState(base.workspace, base.workspace.serial));
    return inChild(BRIEFLY, async (evaluator) => {
      const vacancies = base && state ? await evaluator.findVacancies(base.job, state) : [];
      return evaluator.writeAdoption(endpoint, objects, declared, vacancies);
    });
  },
};
