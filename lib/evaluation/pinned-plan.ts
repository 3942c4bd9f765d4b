import type { Environment } from "@/lib/engine/environment";
import { plan as makePlan } from "@/lib/engine/plan/plan";
import type { RunOptions } from "@/lib/jobs/inputs";
import type { Job } from "@/lib/jobs/job";
import { imageWarnings, strandedWarnings } from "@/lib/review/images/describe";
import { offRecord, pinImages } from "@/lib/review/images/pin";
import { digestDiagnostics, promotedTo, promotionDiagnostics } from "@/lib/review/images/promoted";

/** A plan that names each image by its digest. With recorded or promoted images, it replaces what has come to run another image. */
export async function makePinnedPlan(
  environment: Environment,
  input: Parameters<typeof makePlan>[1] & Readonly<{ options: Pick<RunOptions, "pulls"> }>,
  { recordedImages = new Map(), promotedImages }: Pick<Job, "recordedImages" | "promotedImages"> = {},
): ReturnType<typeof makePlan> {
  const { options } = input;
  let result = await makePlan(environment, input);
  const recorded = promotedImages ? promotedTo(result.plan?.changes ?? [], promotedImages) : recordedImages;
  const astray = result.plan && options.mode === "normal" ? await offRecord(environment, result.plan, recorded) : [];
  const replaced = astray.filter(({ canBeHad }) => canBeHad).map(({ key }) => key);
  if (replaced.length > 0)
    result = await makePlan(environment, {
      ...input,
      options: { ...options, replaces: [...options.replaces, ...replaced] },
    });
  if (!result.plan) return result;
  const plan = await pinImages(environment, result.plan, recorded, options.pulls);
  const stranded = astray.filter(({ canBeHad }) => !canBeHad);
  const lost = promotedImages
    ? [...promotionDiagnostics(plan.changes, recorded, stranded), ...digestDiagnostics(plan.changes, promotedImages)]
    : strandedWarnings(stranded);
  return { plan, diagnostics: [...result.diagnostics, ...lost, ...imageWarnings(plan.changes, recordedImages)] };
}
