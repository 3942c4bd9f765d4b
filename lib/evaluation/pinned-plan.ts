import type { Environment } from "@/lib/engine/environment";
import { plan as makePlan } from "@/lib/engine/plan/plan";
import { imageWarnings, strandedWarnings } from "@/lib/review/images/describe";
import { offRecord, pinImages, type RecordedImages } from "@/lib/review/images/pin";

/** A plan that names each image by its digest. With `recorded`, it replaces what has come to run another image. */
export async function makePinnedPlan(
  environment: Environment,
  input: Parameters<typeof makePlan>[1],
  recorded: RecordedImages = new Map(),
): ReturnType<typeof makePlan> {
  const { options } = input;
  let result = await makePlan(environment, input);
  const astray = result.plan && options.mode === "normal" ? await offRecord(environment, result.plan, recorded) : [];
  const replaced = astray.filter(({ canBeHad }) => canBeHad).map(({ key }) => key);
  if (replaced.length > 0)
    result = await makePlan(environment, {
      ...input,
      options: { ...options, replaces: [...options.replaces, ...replaced] },
    });
  if (!result.plan) return result;
  const plan = await pinImages(environment, result.plan, recorded);
  const stranded = strandedWarnings(astray.filter(({ canBeHad }) => !canBeHad));
  return { plan, diagnostics: [...result.diagnostics, ...stranded, ...imageWarnings(plan.changes, recorded)] };
}
