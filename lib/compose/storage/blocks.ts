import { type Entry, lastOfEach } from "@/lib/compose/entry";
import { argument, block, blockIfAny, type Body, literal, object } from "@/lib/compose/hcl";
import type { Project } from "@/lib/compose/load";
import { pathOf } from "@/lib/compose/paths";
import { containerOf, type Service, type Stack } from "@/lib/compose/services";
import { tidyPath } from "@/lib/providers/docker/shared";
import { type Mount, mountsOf, placeOf, readOnlyOf } from "./mounts";
import { copiedPath, requireUploads, uploadBlocks } from "./uploads";
import type { Volumes } from "./volumes";

const PROPAGATION = /^r?(private|shared|slave)$/;

const volumeBlock = (name: string, path: string, readOnly?: string): string =>
  block("volumes", [`volume_name = ${name}`, `container_path = ${path}`, argument("read_only", readOnly)]);

/** A bind mount of one of the project's folders or files, for a host that lacks them. */
function copyBlocks(project: Project, mount: Mount, path: string, volume: string | undefined): Body {
  const { entry, target } = mount;
  const readOnly = readOnlyOf(mount);
  if (!volume) {
    if (readOnly !== "true")
      entry.warn(
        "File is copied",
        "is now a copy. A plan that would lose what the container writes to it needs your consent",
      );
    return requireUploads(project, entry, path, target);
  }
  const uploads = readOnly === "true" ? [] : uploadBlocks(project, entry, path, target);
  const start = uploads.length
    ? "Each new container gets the files copied in, and a plan that would overwrite a changed one needs your consent. If it only reads them, mount the folder with :ro"
    : "It starts empty. For data that the Docker host has, write its whole path there";
  if (readOnly !== "true") entry.warn("Folder is now a volume", `keeps what the container writes. ${start}`);
  return [volumeBlock(volume, entry.string(tidyPath(target)), readOnly), uploads];
}

function mountBlocks(project: Project, service: Service, mount: Mount, volumes: Volumes): Body {
  const { entry, type, source, target, modes } = mount;
  const long = modes ? undefined : entry;
  if (!["bind", "volume", "tmpfs"].includes(type))
    return [entry.leaveOut(`is of the type ${type}, which the Docker provider lacks`)];
  if (type === "bind" && !source) entry.refuse("needs source");
  for (const mode of modes ?? [])
    if (!/^(ro|rw|z|Z|nocopy)$/.test(mode) && !PROPAGATION.test(mode))
      entry.warn("Not carried over", `has the mode ${mode}, which Compose ignores too`);
  const copied = type === "bind" && copiedPath(project, entry, source);
  if (copied) return copyBlocks(project, mount, copied, volumes.folders.get(copied));

  const readOnly = readOnlyOf(mount);
  const volume = source ? volumes.named.get(source) : volumes.anonymous.get(service)!.get(placeOf(mount));
  const from = type === "bind" ? pathOf(project, entry, source, true) : volume;
  const path = entry.string(tidyPath(target));
  const shortPropagation = modes?.find((mode) => PROPAGATION.test(mode));
  const options = {
    bind: () => [
      argument(
        "propagation",
        shortPropagation ? literal(shortPropagation) : long?.get("bind", "propagation")?.string(),
      ),
    ],
    volume: () => [
      argument("no_copy", modes?.includes("nocopy") ? "true" : long?.get("volume", "nocopy")?.bool()),
      argument("subpath", long?.get("volume", "subpath")?.string()),
    ],
    tmpfs: () => [
      argument("size_bytes", long?.get("tmpfs", "size")?.bytes().toString()),
      argument("mode", long?.get("tmpfs", "mode")?.mode().toString()),
    ],
  }[type]!();
  const optionsBlock = blockIfAny(`${type}_options`, options);
  const relabel = modes?.find((mode) => /^z$/i.test(mode)) ?? long?.get("bind", "selinux")?.settled();
  // Only a volumes block makes a folder that the host lacks, and only a mounts block takes options.
  const makesFolder =
    type === "bind" && (long?.get("bind", "create_host_path")?.isOn() ?? (!long || !!long.get("bind")));
  if (!optionsBlock && (type === "volume" || makesFolder || relabel)) {
    return [
      block("volumes", [
        argument(type === "bind" ? "host_path" : "volume_name", from),
        `container_path = ${path}`,
        argument("read_only", readOnly),
        relabel && `selinux_relabel = ${literal(relabel)}`,
      ]),
    ];
  }
  if (makesFolder) entry.warn("Not carried over", "has options, so its folder is not made if the host lacks it");
  if (relabel) entry.warn("Not carried over", "loses its SELinux label, which cannot go with its other options");
  return [
    block("mounts", [
      `type = "${type}"`,
      argument("source", from),
      `target = ${path}`,
      argument("read_only", readOnly),
      optionsBlock,
    ]),
  ];
}

/** The secret or config that an entry of a service names. */
export function definitionOf({ root }: Project, kind: "secrets" | "configs", use: Entry): readonly [string, Entry] {
  const name = (use.isMapping ? use.need("source") : use).settled();
  return [name, root.get(kind, name) ?? use.refuse(`names ${name}, which is not among the project's ${kind}`)];
}

function fileBlocks(project: Project, service: Entry, kind: "secrets" | "configs"): Body {
  const uses = (service.get(kind)?.items() ?? []).map((use) => {
    const [name, definition] = definitionOf(project, kind, use);
    const given = (use.isMapping && use.get("target")?.text()) || name;
    const isAbsolute = project.variables.current(given).startsWith("/");
    return {
      name,
      use,
      definition,
      target: isAbsolute ? given : `${kind === "secrets" ? "/run/secrets" : ""}/${given}`,
    };
  });
  return lastOfEach(uses, ({ target }) => target).map(({ name, use, definition, target }) => {
    const [file, variable, content] = ["file", "environment", "content"].map((key) => definition.get(key));
    if (file) {
      const copied = copiedPath(project, file, file.text());
      if (copied) return requireUploads(project, file, copied, target, kind === "secrets" ? name : undefined);
      return block("mounts", [
        'type = "bind"',
        `source = ${pathOf(project, file, file.text(), true)}`,
        `target = ${use.string(target)}`,
        "read_only = true",
      ]);
    }
    if (!variable && !content)
      return use.leaveOut("has no file, environment or content. Only a swarm has external ones");
    const text =
      content?.text() ??
      project.refer(
        { name: variable!.settled(), operator: "?", operand: "", isNested: false },
        project.settingsAt(variable!.node),
        variable!.node.span,
      );
    if (kind === "secrets") project.variables.markSecret(text);
    const mode = (use.isMapping ? use.get("mode")?.mode() : undefined) ?? 0o444;
    return block("upload", [
      `file = ${use.string(target)}`,
      `content = ${use.string(text)}`,
      `permissions = "${(mode & 0o777).toString(8).padStart(4, "0")}"`,
    ]);
  });
}

export function storageBlocks(stack: Stack, service: Service, volumes: Volumes): Body {
  const [{ project }, { entry }] = [stack, service];
  const tmpfs = (entry.get("tmpfs")?.items() ?? []).map((item) => {
    const [path, ...options] = item.separable(/:/).split(":");
    return [item.string(path), item.string(options.join(":"))] as const;
  });
  const shared = entry
    .get("volumes_from")
    ?.items()
    .map((item) => {
      const [, outside, name, mode] =
        /^(container:)?([^:]+)(?::(r[ow]))?$/.exec(item.settled()) ??
        item.refuse("must be SERVICE or container:NAME, with :ro or :rw");
      const container = outside ? literal(name) : `${containerOf(stack, service, name, item)}.id`;
      return block("volumes", [`from_container = ${container}`, mode === "ro" && "read_only = true"]);
    });
  const mounts = mountsOf(service);
  const ofImage = [...volumes.anonymous.get(service)!].filter(([place]) => !mounts.map(placeOf).includes(place));
  return [
    argument("tmpfs", object(lastOfEach(tmpfs, ([path]) => path))),
    // Docker would erase a volume that only the image declares, as Compose does not. The server asks first, and takes a snapshot.
    !project.options.uploads && "remove_volumes = false",
    mounts.map((mount) => mountBlocks(project, service, mount, volumes)),
    ofImage.map(([place, name]) => volumeBlock(name, literal(place))),
    shared,
    fileBlocks(project, entry, "secrets"),
    fileBlocks(project, entry, "configs"),
  ];
}
