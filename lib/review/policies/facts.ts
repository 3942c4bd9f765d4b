// What a rule could work out from `change.after` only with great trouble.
import type { ResourceChange } from "@/lib/engine/plan/changes";
import { itemsAt } from "@/lib/review/findings/detector";
import { hostPathOf, mountsOf, SERVICE_CONTAINER } from "@/lib/review/findings/mounts";
import { reachOf } from "@/lib/review/findings/sensitive-paths";
import { isKnown } from "@/lib/values/compare";
import { joinFlags, markAt, withFlags } from "@/lib/values/flags";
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

/** Whether it mounts the engine's socket, or a folder that holds that. */
export function mountsEngine({ address: { type }, after }: ResourceChange): Value {
  if (after.kind === "null") return bool(false);
  const paths = mountsOf(type, after).filter(({ kind }) => kind === "path");
  const isMounted = paths.some((mount) => reachOf(hostPathOf(mount), mount.readOnly) === "engine");
  const isOpen = (path: Path): boolean =>
    path.some((_, index) => valueAt(after, path.slice(0, index + 1))?.kind === "unknown") ||
    !itemsAt(after, ...path).every(isKnown);
  return withFlags(
    !isMounted && MOUNTS.get(type)?.some(isOpen) ? unknown(t.bool) : bool(isMounted),
    paths.reduce<Flags>((flags, { source }) => joinFlags(flags, source), {}),
  );
}
