import { remember } from "@/lib/collections/maps";
import { blockAddress } from "@/lib/config/addresses/address";
import { ProviderError } from "@/lib/engine/provider";
import type { Span } from "@/lib/hcl/source";
import { spanOf } from "@/lib/review/causes/trace-body";
import { locate } from "@/lib/review/location";
import { messageScrubber } from "@/lib/secrets/texts";
import { recordKey } from "@/lib/state/state";
import { isConcealed, SECRET_TEXT } from "@/lib/values/flags";
import { valueAt } from "@/lib/values/path";
import { type Context, type Detection, type Detector, listed, type PlanUnderReview, textAt } from "./detector";
import { changedUploads } from "./detectors/changed-uploads";
import { dataLoss } from "./detectors/data-loss";
import { exposure } from "./detectors/exposure";
import { hiddenDependency } from "./detectors/hidden-dependency";
import { imageMissing } from "./detectors/image-missing";
import { inUse } from "./detectors/in-use";
import { indexShift } from "./detectors/index-shift";
import { literalInterpolation } from "./detectors/literal-interpolation";
import { nameConflict } from "./detectors/name-conflict";
import { portConflict } from "./detectors/port-conflict";
import { rename } from "./detectors/rename";
import { uploadNotOnHost } from "./detectors/upload-not-on-host";
import { volumeLeftBehind } from "./detectors/volume-left-behind";
import { type Finding, NOT_CHECKED, worstFirst } from "./finding";

/** The detectors that guard the gate, which see each value again once it is known. */
export const dangerDetectors: readonly Detector[] = [dataLoss, exposure];
/** The detectors whose findings depend on the host, and so can be new by the time of the apply. */
export const hostDetectors: readonly Detector[] = [
  ...dangerDetectors,
  changedUploads,
  nameConflict,
  portConflict,
  imageMissing,
  inUse,
];
const everyProviderDetectors = [indexShift, rename, literalInterpolation, hiddenDependency];
/** The detectors that have something to say with no host to ask. */
export const hostlessDetectors: readonly Detector[] = [
  ...dangerDetectors,
  nameConflict,
  portConflict,
  ...everyProviderDetectors,
];
const allDetectors = [...hostDetectors, uploadNotOnHost, volumeLeftBehind, ...everyProviderDetectors];

function contextOf(subject: PlanUnderReview, skip: Context["skip"]): Context {
  return {
    ...subject,
    skip,
    mention(value, ...path) {
      const found = valueAt(value, path);
      return found && isConcealed(found) ? SECRET_TEXT : (textAt(value, ...path) ?? "(known after apply)");
    },
    async ask(change, question) {
      const host = subject.hosts?.get(change.provider);
      if (!host) return void skip(change, "Its Docker host is not known here.");
      return question(host).catch((thrown: unknown) => {
        if (!(thrown instanceof ProviderError)) throw thrown;
        return void skip(change, messageScrubber([change.before, change.after], [])(thrown.problems[0].detail));
      });
    },
  };
}

function placeOf({ source }: PlanUnderReview, { about, at }: Detection): Span | undefined {
  if (typeof at === "object") return at;
  const node = source?.graph.get(typeof about === "string" ? about : blockAddress(about[0].address));
  return (at && node?.kind === "resource" && spanOf(node.resource.body, at)) || node?.span;
}

function toFinding(
  subject: PlanUnderReview,
  { code, severity }: Pick<Detector, "code" | "severity">,
  detection: Detection,
): Finding {
  const { about, message, fix, moves, port, isUploaded, uploads } = detection;
  const span = placeOf(subject, detection);
  const location = span && locate(span, subject.root ?? "");
  return {
    code,
    severity: detection.severity ?? severity,
    address:
      typeof about === "string" ? about : about.length > 1 ? blockAddress(about[0].address) : recordKey(about[0]),
    message,
    location: location && { file: location.file, line: location.line },
    fix,
    moves,
    port,
    isUploaded,
    uploads,
  };
}

export async function findProblems(
  subject: PlanUnderReview,
  detectors: readonly Detector[] = allDetectors,
): Promise<Finding[]> {
  const skipped = new Map<string, Readonly<{ about: Detection["about"]; codes: Set<string> }>>();
  const found = await Promise.all(
    detectors.map(async (detector) => {
      const skip: Context["skip"] = (change, reason) =>
        remember(skipped, reason, () => ({ about: [change], codes: new Set<string>() })).codes.add(detector.code);
      try {
        return (await detector.inspect(contextOf(subject, skip))).map((detection) =>
          toFinding(subject, detector, detection),
        );
      } catch (thrown) {
        if (!(thrown instanceof RangeError)) throw thrown;
        skip(subject.changes[0], "A chain of references is too long to follow.");
        return [];
      }
    }),
  );
  const gaps = Array.from(skipped, ([reason, { about, codes }]) => {
    const message = `Not checked for ${listed([...codes].sort())}. ${reason}`;
    const finding = toFinding(
      subject,
      { code: NOT_CHECKED, severity: "warning" },
      { about, message, fix: "Check that yourself, or remove the cause and plan again." },
    );
    return { ...finding, skipped: [...codes] };
  });
  return worstFirst([...found.flat(), ...gaps]);
}
