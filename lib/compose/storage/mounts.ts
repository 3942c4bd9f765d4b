import { type Entry, lastOfEach } from "@/lib/compose/entry";
import type { Service } from "@/lib/compose/services";
import { tidyPath } from "@/lib/providers/docker/shared";

/** An entry of `volumes`. Only the short syntax has `modes`. */
export type Mount = Readonly<{ entry: Entry; type: string; source: string; target: string; modes?: readonly string[] }>;

function mountOf(entry: Entry): Mount {
  if (entry.isMapping) {
    const [type, source] = [entry.need("type").settled(), entry.get("source")];
    return {
      entry,
      type,
      source: (type === "volume" ? source?.settled() : source?.text()) ?? "",
      target: entry.need("target").text(),
    };
  }
  const [, source = "", target, modes] =
    /^(?:((?:[a-z]:(?=[\\/].*:[^:]*\/))?[^:]+):)?([^:]+)(?::([^:]+))?$/i.exec(entry.separable(/:/)) ??
    entry.refuse("must be SOURCE:TARGET or SOURCE:TARGET:MODE");
  const current = entry.reading.variables.current(source);
  const isBind = !!source && /^($|[./~\\]|[a-z]:)/i.test(current);
  return {
    entry,
    type: isBind ? "bind" : "volume",
    source: isBind ? source : entry.settled(source),
    target,
    modes: modes ? entry.settled(modes).split(",") : [],
  };
}

/** Where it is in the container, with the values that its variables have now. */
export const placeOf = ({ entry, target }: Mount): string => tidyPath(entry.reading.variables.current(target));

export const mountsOf = ({ entry }: Service): Mount[] =>
  lastOfEach(entry.get("volumes")?.items().map(mountOf) ?? [], placeOf);

export function readOnlyOf({ entry, modes }: Mount): string | undefined {
  if (!modes) return entry.get("read_only")?.bool();
  return modes.findLast((mode) => /^r[ow]$/.test(mode)) === "ro" ? "true" : undefined;
}
