import type { ContainerInspectInfo } from "dockerode";
import { tidyPath } from "@/lib/providers/docker/shared";
import type { Container } from "./schema";

export type Storage = Pick<Container, "volumes" | "mounts" | "tmpfs">;

/** One thing that is mounted, whichever of the three arguments asks for it. */
export type Mount = Readonly<{
  type: string;
  source: string;
  target: string;
  isReadOnly: boolean;
  /** Those that are not at their default, as `name=value`. */
  options: readonly string[];
}>;

const given = (options: object): string[] =>
  Object.entries(options).flatMap(([name, value]) => {
    const text = typeof value === "object" ? JSON.stringify(value) : value;
    return text && text !== "[]" && text !== "{}" ? `${name}=${text}` : [];
  });

const mount = (type: string, source: string, target: string, isReadOnly: boolean, options: string[]): Mount => ({
  type,
  source: source.startsWith("/") ? tidyPath(source) : source,
  target: tidyPath(target),
  isReadOnly,
  options: options.toSorted(),
});

function fromMounts({ type, source = "", target, read_only = false, ...blocks }: Storage["mounts"][number]): Mount {
  const [[bind], [volume], [tmpfs]] = [blocks.bind_options, blocks.volume_options, blocks.tmpfs_options];
  const options = given({
    ...volume,
    driver_name: volume?.driver_name !== "local" && volume?.driver_name,
    propagation: bind?.propagation !== "rprivate" && bind?.propagation,
    size: tmpfs?.size_bytes,
    mode: tmpfs?.mode,
  });
  return mount(type, source, target, read_only, options);
}

function tmpfsOption(option: string): string {
  const [, size, unit] = /^size=(\d+)([kmg]?)$/i.exec(option) ?? [];
  if (size) return `size=${Number(size) * 1024 ** (unit ? "kmg".indexOf(unit.toLowerCase()) + 1 : 0)}`;
  return option.replace(/(?<=^mode=)[0-7]+$/, (mode) => String(parseInt(mode, 8)));
}

const TMPFS_DEFAULTS = ["", "rw", "noexec", "nosuid", "nodev", "rprivate"];

function fromTmpfs([target, text]: [string, string]): Mount {
  const all = text.split(",");
  const options = all.filter((option) => option !== "ro" && !TMPFS_DEFAULTS.includes(option)).map(tmpfsOption);
  return mount("tmpfs", "", target, all.includes("ro"), options);
}

/** What a container mounts, apart from what `from_container` or its image brings. */
export const mountsOf = ({ volumes, mounts, tmpfs = {} }: Storage): Mount[] => [
  ...volumes.flatMap(({ container_path, host_path, volume_name, read_only = false, selinux_relabel }) => {
    const source = host_path || volume_name || "";
    // Docker goes by the look of the source, whichever argument has it.
    const type = /[\\/]/.test(source) ? "bind" : "volume";
    return container_path ? mount(type, source, container_path, !!source && read_only, given({ selinux_relabel })) : [];
  }),
  ...mounts.map(fromMounts),
  ...Object.entries(tmpfs).map(fromTmpfs),
];

export type AnonymousVolume = Readonly<{ name: string; target: string }>;

/** The volumes that Docker has named, whether the container or its image asked for them. */
export const anonymousVolumesOf = (info: ContainerInspectInfo | undefined): AnonymousVolume[] =>
  (info?.Mounts ?? [])
    .flatMap(({ Name: name = "", Destination }) =>
      /^[0-9a-f]{64}$/.test(name) ? { name, target: tidyPath(Destination) } : [],
    )
    .sort((one, other) => one.target.localeCompare(other.target, "en"));
