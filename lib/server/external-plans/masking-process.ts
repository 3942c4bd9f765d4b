import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import pLimit from "p-limit";
import { Refusal, type RefusalCode, refuse } from "@/lib/server/errors";
import { letOthersIn } from "@/lib/server/pacing";
import { settings } from "@/lib/server/settings";
import { singleton } from "@/lib/server/singleton";
import { type Import, type MaskedImport, maskImport } from "./masking";

/** A message is copied in one step, so the plan goes by standard input, and comes back masked by standard output. */
export type Request = Omit<Import, "plan"> & Readonly<{ name: string }>;
export type Reply = Readonly<
  { masked: Omit<MaskedImport, "plan">; planBytes: number } | { code: RefusalCode; message: string }
>;

/** This much is masked sooner than a process starts. */
const MOST_BYTES_IN_PLACE = 2 ** 18;

const oneAtATime = singleton("masking", () => pLimit(1));

const overLimit = (what: string, setting: string): Refusal =>
  new Refusal("too-large", `Reading the plan ${what}. Plan a part with -target, or ask an admin to raise ${setting}.`);

/** Undefined if the stream ends first. */
async function readBytes(stream: Readable, length: number): Promise<Buffer | undefined> {
  const bytes = Buffer.allocUnsafe(length);
  let filled = 0;
  for await (const chunk of stream) if ((filled += chunk.copy(bytes, filled)) === length) return bytes;
}

async function maskInChild({ plan, ...rest }: Import): Promise<MaskedImport> {
  const { home, limits, languageLimits } = settings();
  // Starting a process takes a while, and so does copying the source for it.
  await letOthersIn();
  const child = fork(join(home, "dist/masking.js"), [JSON.stringify(languageLimits)], {
    env: {} as NodeJS.ProcessEnv,
    execArgv: [`--max-old-space-size=${limits.memoryMb}`],
    serialization: "advanced",
    stdio: ["pipe", "pipe", "pipe", "ipc"],
    timeout: limits.planMinutes * 60_000,
  });
  // A process that could not start has no streams, and no id to kill it by.
  if (child.pid === undefined) throw (await once(child, "error"))[0];
  // What it printed as it died could quote the plan, so none of that is passed on.
  function explain(output: string): Error {
    if (child.killed) return overLimit(`took longer than ${limits.planMinutes} min`, "PLANDOCK_MAX_PLAN_MINUTES");
    return output.includes("out of memory")
      ? overLimit(`needed more than ${limits.memoryMb} MB of memory`, "PLANDOCK_MAX_MEMORY_MB")
      : new Error(`The process that masks a plan ended early.${output.match(/\n {4}at .*/g)?.join("") ?? ""}`);
  }
  const ended = text(child.stderr as Readable).then(explain);
  try {
    // A write to a process that has ended fails, and `ended` says why better.
    child.stdin!.on("error", () => {}).end(plan.content);
    const reply = await new Promise<Reply>((resolve, reject) => {
      child.on("message", resolve).on("error", reject);
      ended.then(reject, reject);
      letOthersIn()
        .then(() => child.send({ ...rest, name: plan.name } satisfies Request, () => {}))
        .catch(reject);
    });
    if (!("masked" in reply)) refuse(reply.code, reply.message);
    const masked = await readBytes(child.stdout!, reply.planBytes);
    if (!masked) throw await ended;
    return { ...reply.masked, plan: masked };
  } finally {
    child.kill("SIGKILL");
  }
}

/** Masking a large plan takes seconds and much memory, which a process that serves pages cannot spare. */
export async function maskWithoutStalling(sent: Import): Promise<MaskedImport> {
  const bytes = [sent.plan, ...sent.source.values()].reduce((sum, { content }) => sum + content.length, 0);
  return bytes <= MOST_BYTES_IN_PLACE ? maskImport(sent) : oneAtATime()(maskInChild, sent);
}
