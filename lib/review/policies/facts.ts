// What a rule could work out from `change.after` only with great trouble.
import type { ResourceChange } from "@/lib/engine/plan/changes";
import { itemsAt, textAt } from "@/lib/review/findings/detector";
import { hostPathOf, mountsOf, SERVICE_CONTAINER } from "@/lib/review/findings/mounts";
import { reachOf } from "@/lib/review/findings/sensitive-paths";
import { isKnown } from "@/lib/values/compare";
import { isConcealed, joinFlags, markAt, sensitive, withFlags } from "@/lib/values/flags";
import { someValue } from "@/lib/values/parts";
import { valueAt } from "@/lib/values/path";
import { t } from "@/lib/values/type";
import { bool, type Flags, type Path, tuple, unknown, type Value } from "@/lib/values/value";

/** The blocks that Docker fills in where they are left out, so that a plan has them as unknown. */
const FILLED_IN = new Map<string, readonly Path[]>([
  ["docker_container", [["healthcheck"]]],
  [
    "docker_service",
    [
      ["endpoint_spec"],
      ["task_spec", 0, "resources"],
      ["task_spec", 0, "restart_policy"],
      [...SERVICE_CONTAINER, "healthcheck"],
    ],
  ],
]);

/** `after`, with those blocks empty where the configuration has none. */
export function written({ address, after, configured }: ResourceChange): Value {
  const leftOut = FILLED_IN.get(address.type)?.filter(
    (path) => valueAt(after, path)?.kind === "unknown" && !(path.length === 1 && configured.includes(String(path[0]))),
  );
  return markAt(after, leftOut ?? [], () => tuple([]));
}

const MOUNTS = new Map<string, readonly Path[]>([
  ["docker_container", [["mounts"], ["volumes"]]],
  ["docker_service", [[...SERVICE_CONTAINER, "mounts"]]],
  ["docker_volume", [["driver_opts"]]],
]);

/** Whether a secret that a rule may not see is at the path, above it or inside it. */
export function isVeiledAt(value: Value, path: Path): boolean {
  const isVeil = (part?: Value): boolean => part?.kind === "unknown" && isConcealed(part);
  const found = valueAt(value, path);
  return path.some((_, index) => isVeil(valueAt(value, path.slice(0, index)))) || (!!found && someValue(found, isVeil));
}

/** Whether it mounts the engine's socket, or a folder that holds that. */
function mountsEngine({ address: { type }, after }: ResourceChange): Value {
  if (after.kind === "null") return bool(false);
  const paths = mountsOf(type, after).filter(({ kind }) => kind === "path");
  const isMounted = paths.some((mount) => reachOf(hostPathOf(mount), mount.readOnly) === "engine");
  const isOpen = (path: Path): boolean =>
    path.some((_, index) => valueAt(after, path.slice(0, index + 1))?.kind === "unknown") ||
    !itemsAt(after, ...path).every(isKnown);
  if (!isMounted && MOUNTS.get(type)?.some((path) => isVeiledAt(after, path))) return sensitive(unknown(t.bool));
  return withFlags(
    !isMounted && MOUNTS.get(type)?.some(isOpen) ? unknown(t.bool) : bool(isMounted),
    paths.reduce<Flags>((flags, { source }) => joinFlags(flags, source), {}),
  );
}

export const isContainer = ({ address }: ResourceChange): boolean =>
  address.mode === "managed" && address.type === "docker_container";

/** The names or ids of the containers whose volumes it borrows. */
export const lendersOf = ({ address, after }: ResourceChange): Value[] =>
  mountsOf(address.type, after).flatMap(({ kind, source }) => (kind === "container" ? source : []));

/** Follows `from_container`. A lender that the plan does not have cannot be looked into, and counts as mounting the socket. */
export class EngineMounts {
  private readonly containers = new Map<string, ResourceChange>();

  constructor(changes: readonly ResourceChange[]) {
    for (const change of changes) this.learn(change);
  }

  learn(change: ResourceChange): void {
    if (!isContainer(change)) return;
    for (const name of ["name", "id"].flatMap((attribute) => textAt(change.after, attribute) ?? []))
      this.containers.set(`${change.provider} ${name}`, change);
  }

  of(change: ResourceChange): Value {
    const reached = new Set([change]);
    const answers: Value[] = [];
    for (const borrower of reached) {
      answers.push(mountsEngine(borrower));
      for (const name of lendersOf(borrower)) {
        // The name may be followed by ":ro" or ":rw".
        const lender = this.containers.get(`${change.provider} ${textAt(name)!.split(":")[0]}`);
        if (lender) reached.add(lender);
        answers.push(withFlags(bool(!lender), name));
      }
    }
    const isMounted = answers.some((answer) => answer.kind === "bool" && answer.value);
    return withFlags(
      isMounted || answers.every(isKnown) ? bool(isMounted) : unknown(t.bool),
      answers.reduce<Flags>((flags, answer) => joinFlags(flags, answer), {}),
    );
  }
}
