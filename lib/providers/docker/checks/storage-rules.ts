import type { Container } from "@/lib/providers/docker/container/schema";
import { cleanPath, isAbsolute, isMountPoint, isPlainName, PLAIN_NAME } from "./forms";
import type { EngineFacts } from "./engine-facts";
import { any, hasRepeats, known, type Rule, rulesOf, unlessPodman } from "./rule";

type Mount = Container["mounts"][number];

/** What is wrong with a `mounts` block, in a container or a service. */
export const mountRules = rulesOf<Mount>([
  ["target", 'A target must be an absolute path other than "/".', ({ target }) => !isMountPoint(target)],
  [
    "source",
    "A bind mount's source must be an absolute path; abspath() makes one.",
    (mount) => mount.type === "bind" && !isAbsolute(mount.source ?? ""),
  ],
  ["source", "A tmpfs mount has no source.", (mount) => mount.type === "tmpfs" && mount.source],
  [
    "bind_options",
    "Only a bind mount takes bind_options.",
    (mount) => mount.type !== "bind" && mount.bind_options.length > 0,
  ],
  [
    "volume_options",
    "A bind mount takes no volume_options.",
    (mount) => mount.type === "bind" && mount.volume_options.length > 0,
  ],
  [
    "volume_options",
    "A subpath must lead to a folder inside a named volume.",
    (mount) =>
      any(
        mount.volume_options,
        ({ subpath }) => subpath && (/^(\/|\.\.(\/|$))/.test(cleanPath(subpath)) || !mount.source),
      ),
  ],
]);

/** Another driver may allow other names. */
const areBadVolumeNames = async (names: readonly string[], engine: EngineFacts): Promise<boolean> =>
  !names.every(isPlainName) && (await engine.info()).Plugins?.Volume?.length === 1;

/** The paths at which `volumes` blocks mount something named. */
const boundPaths = ({ volumes }: Container): string[] =>
  known(volumes, (block) => (block.host_path || block.volume_name) && block.container_path).map(cleanPath);

export const storageRules = rulesOf<Container>([
  ...mountRules.map(([, detail, test]): Rule<Container> => [
    "mounts",
    detail,
    ({ mounts }, engine) => any(mounts, (mount) => test(mount, engine)),
  ]),
  [
    "mounts",
    `A volume's name must have ${PLAIN_NAME}. For a folder of the host, use type = "bind".`,
    ({ mounts }, engine) =>
      areBadVolumeNames(
        known(mounts, (mount) => (mount.type === "volume" ? mount.source : "")),
        engine,
      ),
  ],
  [
    "mounts",
    "A volume with no source cannot be read-only.",
    unlessPodman(({ mounts }) => any(mounts, (mount) => mount.type === "volume" && mount.read_only && !mount.source)),
  ],
  [
    "mounts",
    "Another mount has the same path in the container.",
    (container) =>
      container.mounts.length > 0 &&
      hasRepeats([...known(container.mounts, ({ target }) => cleanPath(target)), ...new Set(boundPaths(container))]),
  ],
  [
    "volumes",
    "Each block needs either container_path or from_container, and not both.",
    ({ volumes }) => any(volumes, (block) => !block.from_container === !block.container_path),
  ],
  [
    "volumes",
    'container_path must be an absolute path other than "/".',
    ({ volumes }) =>
      any(
        volumes,
        (block) =>
          block.container_path && (block.host_path || block.volume_name) && !isMountPoint(block.container_path),
      ),
  ],
  [
    "volumes",
    'A path cannot hold ":". Use read_only for ":ro", or a mounts block.',
    ({ volumes }) =>
      any(volumes, ({ host_path = "" }) => /^\/.*:/.test(host_path)) ||
      any(volumes, (block) => /^\/.*:/.test(block.container_path ?? "") && (block.host_path || block.volume_name)),
  ],
  [
    "volumes",
    `volume_name must have ${PLAIN_NAME}. For a folder of the host, use host_path.`,
    ({ volumes }, engine) =>
      areBadVolumeNames(
        known(volumes, (block) => (block.host_path ? "" : block.volume_name)).filter((name) => !isAbsolute(name)),
        engine,
      ),
  ],
  [
    "volumes",
    "Another mount has the same path in the container.",
    (container) => hasRepeats([...boundPaths(container), ...Object.keys(container.tmpfs ?? {})]),
  ],
  [
    "tmpfs",
    'Each key must be an absolute path other than "/".',
    ({ tmpfs = {} }) => !Object.keys(tmpfs).every(isMountPoint),
  ],
  [
    "upload",
    "Each block needs content, content_base64 or source.",
    ({ upload }) => any(upload, (block) => block.content === undefined && !block.content_base64 && !block.source),
  ],
]);
