import { setTimeout as sleep } from "node:timers/promises";
import type { FromHost, Probe } from "@/lib/jobs/hosts";
import type { RunInputs } from "@/lib/jobs/inputs";
import type { ConsoleAnswer, Live } from "@/lib/jobs/questions";
import type { DockerObject } from "@/lib/providers/docker/inventory";
import type { Inspection } from "@/lib/review/variables";
import { db } from "@/lib/server/database/client";
import { refuse, toRefusal } from "@/lib/server/errors";
import type { FetchedPlugin, Release } from "@/lib/server/plugins/plugins";
import { sealJson, unsealJson } from "@/lib/server/storage/vault";

const PATIENCE_MS = 45_000;
const POLL_MS = 40;

/** What a web process may ask a worker, since only a worker evaluates a configuration or talks to Docker. */
export type Questions = {
  inspect(inputs: RunInputs): Promise<Inspection>;
  /** The argument is a host's id. */
  probe(hostId: string): Promise<Probe>;
  evaluate(asked: Readonly<{ inputs: RunInputs; expression: string }>): Promise<ConsoleAnswer>;
  /** `id` is that of a container in the workspace's state. */
  container(asked: Readonly<{ inputs: RunInputs; id: string; withLog: boolean }>): Promise<Live>;
  /** The argument is a host's id. */
  objects(hostId: string): Promise<FromHost<readonly DockerObject[]>>;
  plugin(release: Release): Promise<FetchedPlugin>;
  adoption(
    asked: Readonly<{ hostId: string; objects: readonly DockerObject[]; declared: readonly string[] }>,
  ): Promise<FromHost<string>>;
};

type Kind = keyof Questions;
type Asked = Readonly<{ kind: Kind; argument: never }>;
type Reply<Answer> = Readonly<{ answer: Answer } | { failure: string }>;

/** `patienceMs` is for work that takes long once a worker has begun it. */
export async function ask<K extends Kind>(
  kind: K,
  argument: Parameters<Questions[K]>[0],
  patienceMs = PATIENCE_MS,
): Promise<Awaited<ReturnType<Questions[K]>>> {
  const { id } = await db().question.create({ data: { sealedQuestion: sealJson({ kind, argument }) } });
  try {
    const askedAt = Date.now();
    while (Date.now() < askedAt + patienceMs) {
      await sleep(POLL_MS);
      const { sealedAnswer, taken } = await db().question.findUniqueOrThrow({ where: { id } });
      if (!taken && Date.now() > askedAt + PATIENCE_MS) break;
      if (!sealedAnswer) continue;
      const reply = unsealJson<Reply<Awaited<ReturnType<Questions[K]>>>>(sealedAnswer);
      return "answer" in reply ? reply.answer : refuse("unavailable", reply.failure);
    }
    return refuse("unavailable", "No worker answered. Check that one is running, and try again.");
  } finally {
    await db().question.delete({ where: { id } });
  }
}

/** Takes a waiting question, if there is one, and returns the work of answering it. */
export async function takeQuestion(answers: Questions): Promise<(() => Promise<void>) | undefined> {
  const question = await db().question.findFirst({ where: { taken: false }, orderBy: { createdAt: "asc" } });
  if (!question) return undefined;
  const { id } = question;
  const { count } = await db().question.updateMany({ where: { id, taken: false }, data: { taken: true } });
  if (count === 0) return undefined;

  return async () => {
    const { kind, argument } = unsealJson<Asked>(question.sealedQuestion);
    const reply: Reply<unknown> = await answers[kind](argument).then(
      (answer) => ({ answer }),
      (error: unknown) => ({ failure: toRefusal(error).message }),
    );
    await db().question.updateMany({ where: { id }, data: { sealedAnswer: sealJson(reply) } });
  };
}
