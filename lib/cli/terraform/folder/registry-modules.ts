import { mkdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import type { RemoteModule } from "@/lib/config/load/installed-modules";
import { parseArchiveSource } from "@/lib/config/load/module-sources";
import { unpack } from "@/lib/providers/plugin/install/archive";
import { readCliConfig } from "@/lib/providers/plugin/install/cli-config";
import { locateModule as locateWith } from "@/lib/providers/plugin/install/module-registry";
import { download } from "@/lib/providers/plugin/install/web";

export const locateModule = (host: string, name: string, call: RemoteModule): ReturnType<typeof locateWith> =>
  locateWith(readCliConfig(process.env), { host, name }, call);

/** Unpacks the archive at a URL into the folder, and gives the subfolder that the URL names after `//`. */
export async function downloadModule(source: string, folder: string): Promise<string> {
  const found = parseArchiveSource(source);
  if (!found) throw new Error("it is not a .zip or a .tar.gz. If it is one, add ?archive=zip or ?archive=tar.gz.");
  const archive = `${folder}.download`;
  mkdirSync(dirname(folder), { recursive: true });
  try {
    await download(found.url, archive);
    await unpack(archive, found.format, folder);
  } finally {
    rmSync(archive, { force: true });
  }
  return found.subfolder;
}
