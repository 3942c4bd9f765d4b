import rcompare from "semver/functions/rcompare.js";
import valid from "semver/functions/valid.js";
import { admits, type Pin, type Versioned } from "./versions";

export const newestAdmitted = (
  subject: Versioned,
  versions: readonly string[],
  pins: readonly Pin[],
): string | undefined =>
  versions.filter((version) => valid(version) && admits(subject, pins, version)).sort(rcompare)[0];
