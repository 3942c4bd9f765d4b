import { posix } from "node:path";
import { withFlags } from "@/lib/values/flags";
import { valueAt } from "@/lib/values/path";
import { type Path, string, type Value } from "@/lib/values/value";
import { itemsAt, textAt } from "./detector";

/** `source` is a known string: a path on the host, a volume's name, or that of the container whose volumes it borrows. */
export type Mount = Readonly<{ kind: "path" | "volume" | "container"; source: Value; readOnly: boolean; at: string }>;

export const SERVICE_CONTAINER: Path = ["task_spec", 0, "container_spec", 0];

export const isWithin = (path: string, folder: string): boolean =>
  folder === "/" || path === folder || path.startsWith(`${folder}/`);

export const hostPathOf = ({ source }: Pick<Mount, "source">): string => posix.resolve("/", textAt(source)!);

function mountAt(at: string, holder: Value, path: Path, named?: Mount["kind"]): Mount[] {
  const text = textAt(holder, ...path);
  // Docker takes a volume's name that starts with a slash for a path.
  const kind = text?.startsWith("/") && named !== "container" ? "path" : named;
  return text && kind
    ? [{ kind, source: valueAt(holder, path)!, readOnly: textAt(holder, "read_only") === "true", at }]
    : [];
}

/** The local driver hands its options to mount(2), where a bind's device is a path even if it is relative. */
function ofDriverOptions(at: string, holder: Value, options: Path): Mount[] {
  const flags = textAt(holder, ...options, "o") ?? "";
  const layers = Array.from(flags.matchAll(/(?:lower|upper)dir=([^,]+)/g), ([, paths]) => paths.split(":")).flat();
  return [
    ...mountAt(at, holder, [...options, "device"], /\br?bind\b/.test(flags) ? "path" : undefined),
    ...layers.map((path): Mount => ({
      kind: "path",
      source: withFlags(string(path), valueAt(holder, [...options, "o"])!),
      readOnly: false,
      at,
    })),
  ];
}

const ofMountBlock = (at: string, block: Value): Mount[] => [
  ...mountAt(at, block, ["source"], textAt(block, "type") === "volume" ? "volume" : undefined),
  ...ofDriverOptions(at, block, ["volume_options", 0, "driver_options"]),
];

/** All that a container, a service or a volume takes from outside itself. */
export function mountsOf(type: string, resource: Value): Mount[] {
  if (type === "docker_volume") return ofDriverOptions("driver_opts", resource, ["driver_opts"]);
  if (type === "docker_service")
    return itemsAt(resource, ...SERVICE_CONTAINER, "mounts").flatMap((block) => ofMountBlock("task_spec", block));
  if (type !== "docker_container") return [];
  return [
    ...itemsAt(resource, "mounts").flatMap((block) => ofMountBlock("mounts", block)),
    ...itemsAt(resource, "volumes").flatMap((block) => [
      ...mountAt("volumes", block, ["host_path"]),
      ...mountAt("volumes", block, ["volume_name"], "volume"),
      ...mountAt("volumes", block, ["from_container"], "container"),
    ]),
  ];
}
