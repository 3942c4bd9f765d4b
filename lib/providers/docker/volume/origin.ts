import { isDeepStrictEqual } from "node:util";
import type { CallContext } from "@/lib/engine/provider";
import { labelsToDocker } from "@/lib/providers/docker/shared";
import { UNKNOWN } from "@/lib/providers/sdk/plain";
import type { Notes } from "@/lib/providers/sdk/private-data";
import { failCall } from "@/lib/providers/sdk/validation";

// Docker cannot edit a volume, and a replacement erases it. So it matters who made it. A record that Terraform or
// release 0.1.0 wrote has neither note.

export const MADE: Notes = { origin: "made" };
/** Taken over by name, imported, or made again by someone else. */
export const FOUND: Notes = { origin: "found" };

type Options = Record<string, string>;
type Settings = Readonly<{ labels: { label: string; value: string }[]; driver_opts?: Options }>;
type Draft = { [Name in keyof Settings]: Settings[Name] | typeof UNKNOWN };

/** If not, the record was written for a volume other than the one that has its name. */
export const isAsRecorded = (record: Settings, actual: Settings): boolean =>
  isDeepStrictEqual(labelsToDocker(record.labels), labelsToDocker(actual.labels)) &&
  isDeepStrictEqual(record.driver_opts ?? {}, actual.driver_opts ?? {});

/** Docker would hand the volume over with the options that it has, and say nothing. */
export function requireOptions(name: string, wanted: Options = {}, actual?: Options | null): void {
  if (Object.keys(wanted).length === 0 || isDeepStrictEqual(wanted, actual)) return;
  failCall(
    "The volume already exists with other options",
    `Docker cannot change the options of volume ${name}. Choose another name, or leave driver_opts out to take it over as it is.`,
    ["driver_opts"],
  );
}

/** The settings to plan as they are, because a difference in them is no reason to erase a volume that we did not make. */
export function keepForeignSettings(
  change: Readonly<{ prior?: Settings & { name?: string }; planned: Draft & { name?: unknown }; notes: Notes }>,
  { warn }: Pick<CallContext, "warn">,
): Partial<Settings> {
  const { prior, planned, notes } = change;
  if (!prior || notes.origin === MADE.origin || planned.name !== prior.name) return {};
  const actual = labelsToDocker(prior.labels);
  if (planned.labels === UNKNOWN || planned.labels.some(({ label, value }) => actual[label] !== value)) {
    warn({
      summary: "The volume keeps its labels",
      detail:
        `Docker cannot change the labels of volume ${prior.name}, and labels alone do not replace a volume that Plandock ` +
        "is not known to have made. Write the labels that it has, or replace it with -replace, which erases its data.",
      path: ["labels"],
    });
  }
  const keepsOptions = notes.origin === FOUND.origin && planned.driver_opts === undefined;
  return { labels: prior.labels, ...(keepsOptions && { driver_opts: prior.driver_opts }) };
}
