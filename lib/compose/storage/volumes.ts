import { posix } from "node:path";
import { groupBy } from "@/lib/collections/maps";
import { guarded } from "@/lib/compose/environment";
import { argument, block, Identifiers, list, literal, object } from "@/lib/compose/hcl";
import { identityOf } from "@/lib/compose/networks";
import { pathOf } from "@/lib/compose/paths";
import { labelBlocks } from "@/lib/compose/resources";
import type { Service, Stack } from "@/lib/compose/services";
import { unmountedDataFolder } from "./data-folders";
import { mountsOf, placeOf, readOnlyOf } from "./mounts";
import { copiedPath } from "./uploads";

/** The expression for each volume's name. */
export type Volumes = Readonly<{
  /** By its key in the Compose file. */
  named: ReadonlyMap<string, string>;
  /** By its service, and its place in the container. */
  anonymous: ReadonlyMap<Service, ReadonlyMap<string, string>>;
  /** By the path of the project's folder that it stands for. */
  folders: ReadonlyMap<string, string>;
}>;

function writeNamed(stack: Stack): Map<string, string> {
  const declared = new Map(stack.project.root.get("volumes")?.entries());
  const uses = [...stack.services.values()].flatMap((service) =>
    mountsOf(service).flatMap((mount) => (mount.type === "volume" && mount.source ? mount : [])),
  );
  const names = new Map<string, string>();
  for (const [key, users] of groupBy(uses, ({ source }) => source)) {
    const entry =
      declared.get(key) ?? users[0].entry.refuse(`names the volume ${key}, which is not among the project's volumes`);
    const { name, current, isExternal } = identityOf(stack, key, entry);
    if (isExternal) {
      names.set(key, name);
      continue;
    }
    const isBind = entry.get("driver_opts", "o")?.current().split(",").includes("bind");
    const options = (entry.get("driver_opts")?.entries() ?? []).map(([option, value]) => {
      const isPath = isBind && option === "device";
      return [
        literal(option),
        isPath
          ? pathOf(stack.project, value, value.text(), true)
          : value.string(guarded(stack.project, `${key}_${option}`, value)),
      ] as const;
    });
    // A volume has no count, as turning a profile off must not erase its data.
    const volume = stack.resources.add(
      "resource",
      "docker_volume",
      key,
      [],
      [
        `name = ${name}`,
        argument("driver", entry.get("driver")?.string()),
        argument("driver_opts", object(options)),
        labelBlocks(entry.get("labels")),
        stack.resources.find("docker_volume", current) &&
          block("lifecycle", [
            "# The adopted volume keeps those that it has. To change them would replace it, and erase its data.",
            "ignore_changes = [driver, driver_opts]",
          ]),
      ],
      current,
    );
    names.set(key, `${volume}.name`);
  }
  for (const [key, entry] of declared)
    if (!names.has(key)) entry.leaveOut("is mounted by no service, so Compose would not make it either");
  return names;
}

/** Compose hands an anonymous volume on to its service's next container. In Terraform, only one with a name goes on. */
function writeAnonymous({ project, resources }: Stack, service: Service, keys: Identifiers): Map<string, string> {
  const { replicas, existing } = service;
  const mounts = new Map(mountsOf(service).map((mount) => [placeOf(mount), mount]));
  const found = existing.some(Boolean)
    ? existing.flatMap((container) => container?.anonymous ?? []).map(({ target }) => target)
    : [unmountedDataFolder(service) ?? []].flat();
  const names = new Map<string, string>();
  for (const place of new Set([...mounts.keys(), ...found])) {
    const mount = mounts.get(place);
    if (mount && (mount.type !== "volume" || mount.source)) continue;
    const key = keys.take(service.name + place);
    const identifier = resources.identifier("docker_volume", key);
    const held = existing.map((container) => container?.anonymous?.find(({ target }) => target === place)?.name);
    const own = `${project.name}_${key}`;
    let name = replicas ? `"${own}_\${count.index + 1}"` : literal(held[0] ?? own);
    if (replicas && held.some(Boolean))
      name = `try(${list(held.map((one, at) => literal(one ?? `${own}_${at + 1}`)))}[count.index], ${name})`;
    resources.write("resource", "docker_volume", identifier, [argument("count", replicas), `name = ${name}`]);
    for (const [at, id] of held.entries())
      if (id) resources.adopt(`docker_volume.${identifier}${replicas ? `[${at}]` : ""}`, id);
    if (!held.some(Boolean))
      (mount ?? service).entry.warn(
        "Volume named",
        `keeps ${place} in the volume ${own}, so that its data outlives the container`,
      );
    names.set(place, `docker_volume.${identifier}${replicas ? "[count.index]" : ""}.name`);
  }
  return names;
}

/** A copy of a folder goes with its container, so a folder that some service may write to becomes a volume. */
function writeFolders({ project, resources, services }: Stack, keys: Identifiers): Map<string, string> {
  const { source } = project.options;
  const names = new Map<string, string>();
  for (const mount of [...services.values()].flatMap(mountsOf)) {
    const path = mount.type === "bind" && copiedPath(project, mount.entry, mount.source);
    if (!path || names.has(path) || readOnlyOf(mount) === "true") continue;
    const isFile = source.read(path) || (!source.list(path) && /\.(?!d$)\w+$/.test(path));
    if (isFile) continue;
    const key = keys.take(posix.relative(project.folder, path).replace(/^[./]+/, "") || "files");
    const name = `name = "${project.name}_${key}"`;
    names.set(path, `${resources.add("resource", "docker_volume", key, [], [name])}.name`);
  }
  return names;
}

/** Writes the volumes that services mount. */
export function writeVolumes(stack: Stack): Volumes {
  const named = writeNamed(stack);
  const keys = new Identifiers([...named.keys()]);
  const anonymous = new Map(
    Array.from(stack.services.values(), (service) => [service, writeAnonymous(stack, service, keys)]),
  );
  return { named, anonymous, folders: writeFolders(stack, keys) };
}
