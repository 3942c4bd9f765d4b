import { posix } from "node:path";
import { groupBy } from "@/lib/collections/maps";
import { type Entry, lastOfEach } from "./entry";
import { guarded } from "./environment";
import { argument, block, blockIfAny, type Body, literal, object } from "./hcl";
import type { Project } from "./load";
import { identityOf } from "./networks";
import { pathOf, projectPath } from "./paths";
import { labelBlocks } from "./resources";
import { containerOf, type Service, type Stack } from "./services";

/** An entry of `volumes`. Only the short syntax has `modes`. */
type Mount = Readonly<{ entry: Entry; type: string; source: string; target: string; modes?: readonly string[] }>;

const PROPAGATION = /^r?(private|shared|slave)$/;
const MAX_UPLOADS = 200;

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

const tidy = (path: string): string => posix.normalize(path).replace(/(?<=.)\/$/, "");

const mountsOf = ({ entry }: Service): Mount[] =>
  lastOfEach(entry.get("volumes")?.items().map(mountOf) ?? [], ({ target }) =>
    tidy(entry.reading.variables.current(target)),
  );

/** Writes the volumes that services mount, and gives the expression for each one's name. */
export function writeVolumes(stack: Stack): Map<string, string> {
  const declared = new Map(stack.project.root.get("volumes")?.entries());
  const uses = [...stack.services.values()].flatMap((service) =>
    mountsOf(service).flatMap((mount) => (mount.type === "volume" && mount.source ? mount : [])),
  );
  const names = new Map<string, string>();
  for (const [key, users] of groupBy(uses, ({ source }) => source)) {
    const entry =
      declared.get(key) ?? users[0].entry.refuse(`names the volume ${key}, which is not among the project's volumes`);
    const { name, isExternal } = identityOf(stack, key, entry);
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
      ],
    );
    names.set(key, `${volume}.name`);
  }
  for (const [key, entry] of declared)
    if (!names.has(key)) entry.leaveOut("is mounted by no service, so Compose would not make it either");
  return names;
}

/** The `upload` blocks that stand for a bind mount, if it is of the project's own files and those are wanted. */
function uploadsOf(project: Project, entry: Entry, source: string, target: string): string[] | undefined {
  const root = project.options.uploads ? projectPath(project, entry, source) : undefined;
  if (!root) return undefined;
  const blocks: string[] = [];
  let seen = 0;
  function walk(path: string, file: string): void {
    if (++seen > MAX_UPLOADS) entry.refuse(`has more than ${MAX_UPLOADS} files and folders. Build them into an image`);
    const names = project.options.source.list(path);
    for (const name of names?.toSorted() ?? []) walk(posix.join(path, name), posix.join(file, name));
    const bytes = names ? undefined : project.options.source.read(path);
    if (!bytes) return;
    const from = project.pathExpression(path);
    const isScript = bytes[0] === 0x23 && bytes[1] === 0x21;
    blocks.push(
      block("upload", [
        `file = ${entry.string(file)}`,
        `source = ${from}`,
        `source_hash = filesha256(${from})`,
        isScript && 'permissions = "0755"',
      ]),
    );
  }
  walk(root, target);
  if (blocks.length === 0)
    entry.refuse("has no files to copy. Use a named volume for data, or an absolute path on the host");
  return blocks;
}

function mountBlocks(
  project: Project,
  { entry, type, source, target, modes }: Mount,
  volumes: ReadonlyMap<string, string>,
): Body {
  const long = modes ? undefined : entry;
  if (!["bind", "volume", "tmpfs"].includes(type))
    return [entry.leaveOut(`is of the type ${type}, which the Docker provider lacks`)];
  if (type === "bind" && !source) entry.refuse("needs source");
  for (const mode of modes ?? [])
    if (!/^(ro|rw|z|Z|nocopy)$/.test(mode) && !PROPAGATION.test(mode))
      entry.warn("Not carried over", `has the mode ${mode}, which Compose ignores too`);
  const readOnly = long
    ? long.get("read_only")?.bool()
    : modes!.findLast((mode) => /^r[ow]$/.test(mode)) === "ro"
      ? "true"
      : undefined;
  const uploads = type === "bind" && uploadsOf(project, entry, source, target);
  if (uploads) {
    if (readOnly !== "true")
      entry.warn("Files are copied", "is now a copy. What the container writes there is lost when it is replaced");
    return uploads;
  }

  if (type === "volume" && !source)
    entry.warn(
      "Volume has no name",
      "starts empty in each new container, where Compose would carry its data over. Give it a name",
    );
  const from = type === "bind" ? pathOf(project, entry, source, true) : volumes.get(source);
  const path = entry.string(tidy(target));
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
    return { use, definition, target: isAbsolute ? given : `${kind === "secrets" ? "/run/secrets" : ""}/${given}` };
  });
  return lastOfEach(uses, ({ target }) => target).map(({ use, definition, target }) => {
    const [file, variable, content] = ["file", "environment", "content"].map((key) => definition.get(key));
    if (file) {
      return (
        uploadsOf(project, file, file.text(), target) ??
        block("mounts", [
          'type = "bind"',
          `source = ${pathOf(project, file, file.text(), true)}`,
          `target = ${use.string(target)}`,
          "read_only = true",
        ])
      );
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

export function storageBlocks(stack: Stack, service: Service, volumes: ReadonlyMap<string, string>): Body {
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
  return [
    argument("tmpfs", object(lastOfEach(tmpfs, ([path]) => path))),
    // As after `docker compose down`, an anonymous volume outlives its container.
    mountsOf(service).some(({ type, source }) => type === "volume" && !source) && "remove_volumes = false",
    mountsOf(service).map((mount) => mountBlocks(project, mount, volumes)),
    shared,
    fileBlocks(project, entry, "secrets"),
    fileBlocks(project, entry, "configs"),
  ];
}
