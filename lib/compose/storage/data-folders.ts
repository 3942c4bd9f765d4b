import type { Service } from "@/lib/compose/services";
import { tidyPath } from "@/lib/providers/docker/shared";
import { mountsOf, placeOf } from "./mounts";

/** The `VOLUME` in which each of Docker's official databases has its data. Of other images, only a host can tell. */
const DATA_FOLDERS: readonly (readonly [image: RegExp, folder: string])[] = [
  [/^postgres:(9|1[0-7])\b/, "/var/lib/postgresql/data"],
  [/^postgres:/, "/var/lib/postgresql"],
  [/^(mysql|mariadb):/, "/var/lib/mysql"],
  [/^mongo:/, "/data/db"],
  [/^redis:/, "/data"],
  [/^rabbitmq:/, "/var/lib/rabbitmq"],
];

/** Where a service's image is known to keep data, unless the service mounts that very folder itself. */
export function unmountedDataFolder(service: Service): string | undefined {
  const { entry } = service;
  const image = `${entry.get("image")?.current()}:`.replace(/^(docker\.io\/)?(library\/)?/, "");
  const [, folder] = DATA_FOLDERS.find(([pattern]) => pattern.test(image)) ?? [];
  if (!folder || entry.get("volumes_from")) return undefined;
  const temporary = (entry.get("tmpfs")?.items() ?? []).map((item) => tidyPath(item.current().split(":")[0]));
  // With a tag that does not tell the version, a mount at the older PostgreSQL's place does.
  const overlaps = (place: string): boolean =>
    place === folder || (folder === "/var/lib/postgresql" && place === `${folder}/data`);
  return [...mountsOf(service).map(placeOf), ...temporary].some(overlaps) ? undefined : folder;
}
