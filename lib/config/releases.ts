import rcompare from "semver/functions/rcompare.js";
import valid from "semver/functions/valid.js";
import type { VersionPin } from "./module";
import { admitsRelease } from "./versions";

export const newestAdmitted = (versions: readonly string[], pins: readonly VersionPin[]): string | undefined =>
  versions.filter((version) => valid(version) && admitsRelease(pins, version)).sort(rcompare)[0];
