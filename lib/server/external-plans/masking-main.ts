// The process that masks one large external plan.
import { adjustLimits } from "@/lib/hcl/limits";
import { Refusal } from "@/lib/server/errors";
import { maskImport } from "./masking";
import type { Reply, Request } from "./masking-process";

const send = (reply: Reply, then?: () => void): unknown => process.send?.(reply, undefined, undefined, then);

async function answer({ name, ...rest }: Request): Promise<void> {
  try {
    const content = Buffer.concat(await process.stdin.toArray());
    const { plan, ...masked } = maskImport({ ...rest, plan: { name, content } });
    // The plan is read only once the reply has arrived.
    send({ masked, planBytes: plan.length }, () => process.stdout.write(plan));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    send({ code: error.code, message: error.message });
  }
}

adjustLimits(JSON.parse(process.argv[2]));
process.on("message", (request: Request) => void answer(request));
