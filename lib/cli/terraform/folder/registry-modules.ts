import { mkdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import * as z from "zod/mini";
import type { RemoteModule } from "@/lib/config/load/installed-modules";
import { newestAdmitted } from "@/lib/config/load/releases";
import { fail } from "@/lib/hcl/diagnostic";
import { unpack } from "@/lib/providers/plugin/install/archive";
import { readCliConfig } from "@/lib/providers/plugin/install/cli-config";
import { bytesOf, discover, download, getExisting, getJson, jsonOf } from "@/lib/providers/plugin/install/web";

const listing = z.object({ modules: z.array(z.object({ versions: z.array(z.object({ version: z.string() })) })) });

/** Asks a registry for the newest version that the call admits, and for the source that it is kept at. */
export async function locateModule(
  host: string,
  name: string,
  { version: text, span }: RemoteModule,
): Promise<{ version: string; location: string }> {
  const config = readCliConfig(process.env);
  const [base, token] = [await discover(config, host, "modules.v1"), config.token(host)];
  const found =
    (await getJson(new URL(`${name}/versions`, base), token, listing)) ??
    fail(span, "Module not found", `${host} has no module ${name}.`);
  const versions = found.modules[0]?.versions.map(({ version }) => version) ?? [];
  const version =
    newestAdmitted("module", versions, text ? [{ text, span }] : []) ??
    fail(
      span,
      "Unresolvable module version constraint",
      `No version of ${name} is ${text ?? "a final one"}. The newest is ${newestAdmitted("module", versions, []) ?? "a pre-release"}.`,
    );
  const reply = await getExisting(new URL(`${name}/${version}/download`, base), token);
  const header = reply.headers.get("x-terraform-get");
  if (header) await bytesOf(reply);
  const location = header ?? (await jsonOf(reply, z.object({ location: z.string() }))).location;
  return { version, location: /^\.{0,2}\//.test(location) ? new URL(location, reply.url).href : location };
}

/** Unpacks the archive at a URL into the folder, and gives the subfolder that the URL names after `//`. */
export async function downloadModule(source: string, folder: string): Promise<string> {
  const url = new URL(source);
  const [path, subfolder = ""] = url.pathname.split("//");
  const format = url.searchParams.get("archive") ?? /\.(zip|tgz|tar\.gz)$/.exec(path)?.[1] ?? "";
  if (!["zip", "tgz", "tar.gz"].includes(format))
    throw new Error("it is not a .zip or a .tar.gz. If it is one, add ?archive=zip or ?archive=tar.gz.");
  url.pathname = path;
  // Deleting rewrites the rest of the query, which may be signed.
  if (url.searchParams.has("archive")) url.searchParams.delete("archive");
  const archive = `${folder}.download`;
  mkdirSync(dirname(folder), { recursive: true });
  try {
    await download(url, archive);
    await unpack(archive, format === "zip" ? "zip" : "tar.gz", folder);
  } finally {
    rmSync(archive, { force: true });
  }
  return decodeURIComponent(subfolder);
}
