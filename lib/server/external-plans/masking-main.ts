// The process that masks one large external plan.
import { adjustLimits } from "@/lib/hcl/limits";
import { Refusal } from "@/lib/server/errors";
import { type Import, maskImport } from "./masking";
import type { Reply } from "./masking-process";

function answer(sent: Import): Reply {
  try {
    return { masked: maskImport(sent) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { code: error.code, message: error.message };
  }
}

adjustLimits(JSON.parse(process.argv[2]));
process.on("message", (sent: Import) => process.send?.(answer(sent)));
