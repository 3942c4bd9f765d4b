import { fullName } from "@/lib/providers/docker/image/reference";

export const EXCLUSIVE_TYPES = [
  "docker_container",
  "docker_network",
  "docker_volume",
  "docker_service",
  "docker_config",
  "docker_secret",
] as const;

/** The resource types whose names are unique on a host, and whose objects only one workspace may manage. */
export type ExclusiveType = (typeof EXCLUSIVE_TYPES)[number];

export const isExclusive = (type: string): type is ExclusiveType => EXCLUSIVE_TYPES.some((one) => one === type);

export const kindOf = (type: string): string => type.replace("docker_", "");

/** What a workspace can hold, spelled the same by the provider that asks and the server that answers. */
export const keys = {
  object: (type: ExclusiveType, id: string): string => `${type} ${id}`,
  /** A volume has no id but its name. */
  name: (type: ExclusiveType, name: string): string =>
    type === "docker_volume" ? `${type} ${name}` : `${type}/${name}`,
  /** Any number of workspaces may manage one image. */
  image: (name: string): string => `docker_image ${fullName(name)}`,
  builtImage: (name: string): string => `built ${fullName(name)}`,
  /** A built image that left its builder's state while another workspace used it. */
  leftImage: (name: string): string => `left ${fullName(name)}`,
} as const;

type ImageAttributes = Readonly<{
  name?: unknown;
  target_image?: unknown;
  build?: readonly Readonly<{ tag?: unknown }>[] | null;
}>;

/** The known names that creating a resource gives to an image of its own choice. */
export function builtNames(type: string, { name, target_image, build }: ImageAttributes): string[] {
  const isBuilt = (type === "docker_image" || type === "docker_registry_image") && build?.[0];
  const names = type === "docker_tag" ? [target_image] : isBuilt ? [name, build[0].tag].flat() : [];
  return names.filter((one) => typeof one === "string");
}
