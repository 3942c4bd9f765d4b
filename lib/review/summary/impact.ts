// What a plan stops, erases and makes public, and how much of it can be undone.
import { groupBy } from "@/lib/collections/maps";
import type { BlockChange, ChangeView } from "@/lib/review/diff/changes";
import type { Finding } from "@/lib/review/findings/finding";
import { isWorkload, typeOfBlock } from "@/lib/review/names";
import type { Named, Outlook } from "@/lib/review/outlook";
import { objectsPhrase } from "./objects";
import { allOf, counted, type Phrase, quoted, say } from "./phrase";

/** `weight` is how loudly a page says it. */
export type Impact = Readonly<{
  topic: "stops" | "data" | "public" | "undo" | "undo-exception";
  weight: "none" | "some" | "grave";
  phrase: Phrase;
}>;

export type ImpactInputs = Readonly<{
  /** Unchanged ones too. */
  changes: readonly ChangeView[];
  findings: readonly Finding[];
  /** Absent where Plandock does not apply the plan. */
  outlook?: Outlook | null;
  takesSnapshots: boolean;
}>;

const MOST_PORTS = 4;
/** The types whose deletion the findings know all about. */
const UNDERSTOOD = /^(docker|random|null|time|terraform|tls)_/;

const NO_UNDO: Record<NonNullable<Outlook["noUndo"]>, string> = {
  "no-watch": "Not undone if it fails: the watch is turned off.",
  "only-deletes": "It only deletes, so it cannot be undone.",
  "nothing-well": "Not undone if it fails: it changes no container that is running well.",
  "left-in-place": "Not undone if it fails: this workspace leaves a failed release in place. Undo now takes it back",
};

const line = (topic: Impact["topic"], weight: Impact["weight"], phrase: Phrase): Impact => ({ topic, weight, phrase });
const goes = ({ kind }: BlockChange): boolean => kind === "destroy" || kind === "replace";

/** Finds changes by an instance's address or a block's. */
type Find = (addresses: readonly string[]) => BlockChange[];

function namedPhrase(find: Find, { count, some }: Named): Phrase {
  const phrase = objectsPhrase(find(some));
  return count > some.length ? say`among them ${phrase}` : phrase;
}

function stops({ changes, outlook }: ImpactInputs, find: Find): Impact[] {
  if (!outlook) {
    const stopped = changes.filter((change) => isWorkload(change) && goes(change));
    if (stopped.length > 0) return [line("stops", "some", say`Stops ${objectsPhrase(stopped)}, if running.`)];
  }
  const lines = (["restarts", "stops"] as const).flatMap((what) => {
    const named = outlook?.[what];
    if (!named?.count) return [];
    const verb = what === "stops" ? "stop for good" : "restart";
    return line("stops", "some", say`${counted(named.count, "container")} will ${verb}: ${namedPhrase(find, named)}.`);
  });
  return lines.length > 0 || !changes.some(isWorkload) ? lines : [line("stops", "none", ["No container will stop."])];
}

const wasSkipped = (findings: readonly Finding[], code: string): boolean =>
  findings.some(({ skipped }) => skipped?.includes(code));

function data({ changes, findings, takesSnapshots }: ImpactInputs, find: Find): Impact[] {
  const losses = findings.filter(({ code }) => code === "data-loss");
  const losers = find(losses.flatMap(({ address, isUploaded }) => (isUploaded ? [] : address)));
  const rewritten = find(losses.flatMap(({ address, isUploaded }) => (isUploaded ? address : [])));
  const [anonymous, volumes] = [losers.filter(isWorkload), losers.filter((change) => !isWorkload(change))];
  const unknown = changes.filter((change) => goes(change) && !UNDERSTOOD.test(typeOfBlock(change.block)));
  const snapshot = takesSnapshots ? "after taking a snapshot" : "with no snapshot";
  const lines = [
    volumes.length > 0 && line("data", "grave", say`Erases the data in ${objectsPhrase(volumes)}, ${snapshot}.`),
    anonymous.length > 0 &&
      line("data", "grave", say`Erases the anonymous volumes of ${objectsPhrase(anonymous)}, ${snapshot}.`),
    rewritten.length > 0 &&
      line("data", "grave", say`Loses any changes to the uploaded files of ${objectsPhrase(rewritten)}.`),
    unknown.length > 0 && line("data", "some", say`Any data in ${objectsPhrase(unknown)} may be lost.`),
    wasSkipped(findings, "data-loss") && line("data", "some", ["Whether other data is erased could not be checked."]),
  ].filter((one) => one !== false);
  return lines.length > 0 ? lines : [line("data", "none", ["No data is erased."])];
}

const ON_LOOPBACK = /^ports\["[^"]* on (127\.[\d.]+|::1)"\]/;

const mayOpenPort = (change: ChangeView): boolean =>
  isWorkload(change) &&
  change.rows.some(
    ({ path, folded, after }) => !folded && after && /^(ports|endpoint_spec)\b/.test(path) && !ON_LOOPBACK.test(path),
  );

function exposure({ changes, findings }: ImpactInputs, find: Find): Impact[] {
  const found = findings.filter(({ code }) => code === "exposure");
  const lines = Array.from(
    groupBy(found, ({ port }) => port !== undefined),
    ([arePorts, alike]) => {
      const weight = alike.some(({ severity }) => severity === "danger") ? "grave" : "some";
      const who = objectsPhrase(find(alike.map(({ address }) => address)));
      if (!arePorts) return line("public", weight, say`Gives ${who} more access to the host.`);
      const ports = [...new Set(alike.map(({ port }) => port!))];
      const which =
        ports.length > MOST_PORTS
          ? counted(ports.length, "port")
          : say`${ports.length > 1 ? "ports" : "port"} ${allOf(ports.map((port) => quoted(port)))}`;
      return line("public", weight, say`Makes ${which} of ${who} public.`);
    },
  );
  // A port on one address, or on one that is not yet known, is no finding and may be public all the same.
  const told = new Set(find(found.flatMap(({ port, address }) => (port ? address : []))));
  const others = changes.filter((change) => !told.has(change) && mayOpenPort(change));
  if (others.length > 0)
    lines.push(line("public", "some", say`Changes the published ports of ${objectsPhrase(others)}.`));
  // The findings know only Docker's ways of being public.
  const isChecked =
    !wasSkipped(findings, "exposure") &&
    changes.every(({ block, kind }) => kind === "unchanged" || UNDERSTOOD.test(typeOfBlock(block)));
  return lines.length > 0 || !isChecked ? lines : [line("public", "none", ["Nothing becomes public."])];
}

function undo({ outlook }: ImpactInputs, find: Find): Impact[] {
  if (!outlook) return [];
  const { noUndo, watch, exceptions } = outlook;
  // An exception may be about the old object or the new one.
  const underBothNames: Find = (addresses) =>
    find(addresses).map(({ formerName, ...change }) =>
      formerName ? { ...change, name: `${formerName} → ${change.name}` } : change,
    );
  const extent = exceptions.length > 0 ? ", but not wholly." : ", wholly.";
  const text = noUndo
    ? NO_UNDO[noUndo] + (noUndo === "left-in-place" ? extent : "")
    : `Watched for ${watch.seconds} s. If it fails it is undone automatically${extent}`;
  return [
    line("undo", noUndo ? "some" : "none", [text]),
    ...exceptions.map(({ note, ...named }) =>
      line("undo-exception", "none", say`${note} (${namedPhrase(underBothNames, named)}).`),
    ),
  ];
}

export function impactOf(inputs: ImpactInputs): Impact[] {
  const byKey = new Map(inputs.changes.map((change) => [change.key, change]));
  const byBlock = groupBy(inputs.changes, ({ block }) => block);
  const find: Find = (addresses) => [
    ...new Set(addresses.flatMap((address) => byKey.get(address) ?? byBlock.get(address) ?? [])),
  ];
  return [stops, data, exposure, undo].flatMap((part) => part(inputs, find));
}
