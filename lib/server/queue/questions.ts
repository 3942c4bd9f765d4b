import { setTimeout as sleep } from "node:timers/promises";
import type { Schemas } from "@/lib/config/editing/shapes";
import type { ComposeChoices, Converted } from "@/lib/jobs/compose";
import type { FromHost, Probe } from "@/lib/jobs/hosts";
import type { RunInputs } from "@/lib/jobs/inputs";
import type { ContainerPlace, Live, LiveQuestion } from "@/lib/jobs/live";
import type { FetchedPlugin, Release } from "@/lib/jobs/plugins";
import type { ConsoleAnswer } from "@/lib/jobs/questions";
import type { TagChange, TagEdits } from "@/lib/jobs/updates";
import type { Restartable } from "@/lib/providers/docker/health/restart";
import type { Adoption, DockerObject } from "@/lib/providers/docker/inventory";
import type { Inspection } from "@/lib/review/variables";
import { db, transaction } from "@/lib/server/database/client";
import { refuse, toRefusal } from "@/lib/server/errors";
import type { ForgeAccess } from "@/lib/server/forges/address";
import type { Selection } from "@/lib/server/git/origin";
import type { Remote } from "@/lib/server/git/remote";
import type { Trial, TrialRequest } from "@/lib/server/policies/trials";
import type { ManagedVolume } from "@/lib/server/snapshots/volumes";
import { sealJson, unsealJson } from "@/lib/server/storage/vault";
import type { Proposal } from "@/lib/server/updates/pull-request";
import { enqueue } from "./jobs";
import { type Lease, underLease } from "./leases";

const PATIENCE_MS = 45_000;
const POLL_MS = 40;

/** What a web process may ask a worker, since only a worker evaluates a configuration or talks to Docker. */
export type Questions = {
  inspect(inputs: RunInputs): Promise<Inspection>;
  schemas(asked: Readonly<{ inputs?: RunInputs; wanted: readonly string[] }>): Promise<Schemas>;
  /** `workspace` is a name. */
  convert(asked: Readonly<{ uploadId: string; workspace: string; choices: ComposeChoices }>): Promise<Converted>;
  /** The argument is a host's id. */
  probe(hostId: string): Promise<Probe>;
  evaluate(asked: Readonly<{ inputs: RunInputs; expression: string }>): Promise<ConsoleAnswer>;
  traceTag(asked: Readonly<{ inputs: RunInputs; change: TagChange }>): Promise<TagEdits>;
  /** Answers with the new pull request's number. */
  propose(asked: Readonly<{ access: ForgeAccess; proposal: Proposal }>): Promise<number>;
  container(asked: LiveQuestion): Promise<Live>;
  logFile(container: ContainerPlace): Promise<FromHost<string>>;
  restart(
    asked: Readonly<{ inputs: RunInputs; container: Restartable; containers: readonly Restartable[] }>,
  ): Promise<FromHost<readonly string[] | null>>;
  /** The argument is a host's id. */
  objects(hostId: string): Promise<FromHost<readonly DockerObject[]>>;
  volumeSize(volume: ManagedVolume): Promise<FromHost<number | null>>;
  /** The argument is a repository's SSH URL. The best key comes first. */
  hostKeys(url: string): Promise<string[]>;
  deployKey(nothing: null): Promise<Readonly<{ privateKey: string; publicKey: string }>>;
  /** Answers with the branch, which is the repository's default if none is given. */
  testBranch(asked: Readonly<{ remote: Remote; branch: string; selection: Selection }>): Promise<string>;
  /** Answers with the login of the token's account. */
  testForge(access: ForgeAccess): Promise<string>;
  tryPolicy(request: TrialRequest): Promise<Trial>;
  plugin(release: Release): Promise<FetchedPlugin>;
  /** `inputs` are those of the files that it adds to. */
  adoption(
    asked: Readonly<{
      hostId: string;
      objects: readonly DockerObject[];
      declared: readonly string[];
      inputs?: RunInputs;
    }>,
  ): Promise<FromHost<Adoption>>;
};

type Kind = keyof Questions;
type Asked = Readonly<{ kind: Kind; argument: never }>;
type Reply<Answer> = Readonly<{ answer: Answer } | { failure: string }>;

/** `lane` names what the answer may wait on. `patienceMs` is for work that takes long once a worker has begun it. */
export async function ask<K extends Kind>(
  kind: K,
  argument: Parameters<Questions[K]>[0],
  lane: string,
  patienceMs = PATIENCE_MS,
): Promise<Awaited<ReturnType<Questions[K]>>> {
  const sealedQuestion = sealJson({ kind, argument });
  const id = await transaction((tx) => enqueue(tx, { kind: "question", lane, sealedQuestion }));
  try {
    const askedAt = performance.now();
    while (performance.now() < askedAt + patienceMs) {
      await sleep(POLL_MS);
      const job = await db().queuedJob.findUnique({ where: { id } });
      if (!job || (!job.leaseId && performance.now() > askedAt + PATIENCE_MS)) break;
      if (!job.sealedAnswer) continue;
      const reply = unsealJson<Reply<Awaited<ReturnType<Questions[K]>>>>(job.sealedAnswer);
      return "answer" in reply ? reply.answer : refuse("unavailable", reply.failure);
    }
    return refuse(
      "unavailable",
      "No worker answered. Check that one is running and that the host is up, and try again.",
    );
  } finally {
    await transaction((tx) => tx.queuedJob.deleteMany({ where: { id } }));
  }
}

/** The lease stays, so that a question whose asker has died is dropped when that runs out. */
export async function answerQuestion(lease: Lease, answers: Questions): Promise<void> {
  const { kind, argument } = unsealJson<Asked>(lease.sealedQuestion!);
  const reply: Reply<unknown> = await answers[kind](argument).then(
    (answer) => ({ answer }),
    (error: unknown) => ({ failure: toRefusal(error).message }),
  );
  const data = { sealedAnswer: sealJson(reply) };
  await underLease(lease, (tx) => tx.queuedJob.update({ where: { id: lease.id }, data }));
}
