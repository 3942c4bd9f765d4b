import { recordedId } from "@/lib/engine/records";
import type { Evaluation } from "@/lib/evaluation/evaluation";
import { fromHost } from "@/lib/evaluation/hosts";
import { openSnapshot } from "@/lib/evaluation/state";
import type { FromHost } from "@/lib/jobs/hosts";
import type { EncodedState } from "@/lib/jobs/state";
import { DockerClient } from "@/lib/providers/docker/connection/client";
import { type Restartable, restartContainer } from "@/lib/providers/docker/health/restart";
import { concealedTexts, logSecrets, objectSecrets } from "@/lib/secrets/texts";
import { mapChildren } from "@/lib/values/parts";
import { nullOf } from "@/lib/values/value";

/** What to take out of a container's log. */
export async function secretsOfLog(
  evaluation: Evaluation,
  id: string,
  state: EncodedState,
): Promise<FromHost<string[]>> {
  try {
    const { records, variables } = await openSnapshot(evaluation, evaluation.environment(), state);
    // The log that state holds is concealed too, and would mask every line of the one that is being read.
    const given = records
      .filter(({ record }) => recordedId(record) === id)
      .map(({ value }) =>
        mapChildren(value, (child, name) => (name === "container_logs" ? nullOf(child.type) : child)),
      );
    if (given.length === 0) return { failure: "The container has left the workspace's state." };
    const known = [
      ...evaluation.environmentSecrets,
      ...[...variables.values()].flatMap(concealedTexts),
      ...records.flatMap(({ record, value }) => objectSecrets(record.address.type, value)),
    ];
    return { found: logSecrets(given, known) };
  } catch (error) {
    return { failure: evaluation.explain(error)[0].detail };
  }
}

/** An id is on one host at most, so there is no need to work out which provider block made it. */
async function onItsHost<Found>(
  { job }: Evaluation,
  work: (docker: DockerClient) => Promise<Found | undefined>,
): Promise<FromHost<Found | null>> {
  const answers = await Promise.all(
    job.hosts.map(({ endpoint }) => fromHost(async () => (await work(new DockerClient(endpoint))) ?? null)),
  );
  const seen = answers.find((answer) => "found" in answer && answer.found);
  return (
    seen ??
    answers.find((answer) => "failure" in answer) ??
    answers[0] ?? { failure: "This workspace has no Docker host." }
  );
}

export const restart = (
  evaluation: Evaluation,
  container: Restartable,
  all: readonly Restartable[],
): Promise<FromHost<string[] | null>> =>
  onItsHost(evaluation, async (docker) => {
    const restarted = await restartContainer(docker, container, all);
    return restarted.length > 0 ? restarted : undefined;
  });
