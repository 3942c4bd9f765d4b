// Each new container gets its `upload` blocks anew, so a file that a container writes to must not become one.
import { posix } from "node:path";
import type { Project } from "@/lib/compose/load";
import { type Mount, placeOf } from "./mounts";

/** Code, a site's pages, and the kinds of configuration that people write and programs only read. */
const AUTHORED =
  /\.([cm]?[jt]sx?|vue|svelte|py|rb|php|go|rs|java|kt|cs|lua|pl|sh|sql|html?|s?css|md|conf|cnf|config|vcl|template|tmpl|env)$|^(\w*file|package(-lock)?\.json|\.env\..*)$/i;
const DATA_FILE = /\.(db|sqlite3?|rdb|aof|wal|dat|log|csv)$|-(wal|shm|journal)$|^(acme|data|db|state)\.json$/i;
const DATA_FOLDER = /(^|\/)_?(data|db|storage|state|uploads|logs)(\/|$)/i;
/** Where images keep what they write, settings that their own pages change among it. */
const DATA_PLACE = /^\/(data|config|var\/(lib|log))(\/|$)/;
const READ_PLACE = /^\/(etc|usr\/(local\/)?(etc|share)|docker-entrypoint[^/]*)(\/|$)/;

/** Refuses a file of a writable mount of `root`, unless it is plainly configuration or source. */
export function refuseData(project: Project, mount: Mount, root: string, path: string): void {
  const { source } = project.options;
  const [name, place] = [posix.basename(path), placeOf(mount)];
  const isSources = source.list(root)?.some((one) => /^(Dockerfile|package\.json)$/.test(one));
  const isInDataFolder = DATA_FOLDER.test(posix.relative(posix.dirname(root), posix.dirname(path)));
  const isRead =
    AUTHORED.test(name) || (!isInDataFolder && (isSources || /\/src$/.test(root) || READ_PLACE.test(place)));
  if (isRead && !DATA_FILE.test(name) && (path === root || !DATA_PLACE.test(place))) return;
  mount.entry.refuse(
    `lets the container write to ${posix.relative(project.folder, path)}, and each new container would get the old copy again. ` +
      "If it only reads there, add :ro. If it writes, mount a named volume, or a whole path on the Docker host",
  );
}
