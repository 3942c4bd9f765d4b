import { chownSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import type { Job } from "@/lib/jobs/job";
import type { Installed } from "@/lib/jobs/plugins";
import { followLinks } from "@/lib/language/links";
import { extraAuthorities } from "@/lib/network/authorities";
import { proxyVariables } from "@/lib/network/proxy";
import type { Launch } from "@/lib/providers/plugin/host";

/** Where each link of an upload ends. One that leaves the upload is left out. */
function linksWithin(files: Job["files"]): Map<string, string> {
  const links = [...files].flatMap(([path, { link }]) => {
    const destination = link === undefined ? undefined : followLinks(path, (inner) => files.get(inner)?.link);
    return destination && "path" in destination ? [[path, destination.path] as const] : [];
  });
  return new Map(links);
}

/**
 * How to start one process of a plugin in its sandbox. The host removes `scratch` when that process ends, however it
 * does, so the process's own copy of the upload is made there.
 */
export function launchInSandbox(
  { files, root, workingDirectory, environment }: Job,
  { folder, binary, sandbox }: Installed,
  handshake: Readonly<Record<string, string>>,
  scratch: string,
): Launch {
  const [upload, temporary] = [join(scratch, "upload"), join(scratch, "tmp")];
  mkdirSync(temporary);
  for (const [path, { content, link }] of files) {
    mkdirSync(dirname(join(upload, path)), { recursive: true });
    // No file of an upload is executable.
    if (link === undefined) writeFileSync(join(upload, path), content, { mode: 0o600 });
  }
  const [authorities, authoritiesFile] = [extraAuthorities(), join(scratch, "authorities.pem")];
  writeFileSync(authoritiesFile, authorities.join("\n"));
  // Links come after the files and the listing, so that nothing is written or handed over through one.
  const names = readdirSync(scratch, { recursive: true, encoding: "utf8" });
  // The sandbox has the upload at several paths, and at this one too.
  for (const [path, real] of linksWithin(files)) symlinkSync(join(upload, real), join(upload, path));
  const { user } = sandbox;
  // The folder itself comes last: until then, that user cannot change what is in it.
  if (user) for (const name of [...names, "."]) chownSync(join(scratch, name), user, user);

  const [command, ...isolation] = sandbox.command;
  const mounts = [
    ["--bind", temporary, "/tmp"],
    // So that the paths which abspath() gives lead somewhere.
    posix.resolve(workingDirectory) === "/" ? [] : ["--bind", join(upload, root), workingDirectory],
    ["--bind", upload, "/upload"],
    ["--bind", scratch, scratch],
    ["--ro-bind", folder, "/plugin"],
    // Go trusts every file in this folder.
    authorities.length > 0 ? ["--ro-bind", authoritiesFile, "/etc/pki/tls/certs/plandock.pem"] : [],
    ["--remount-ro", "/", "--remount-ro", "/dev", "--chdir", posix.join("/upload", root)],
  ].flat();
  const own = environment.map(({ name, value }) => [name, value]);
  const proxies = Object.entries(proxyVariables()).filter(([name]) => !own.some(([its]) => its.toUpperCase() === name));
  return {
    command,
    args: [...isolation, ...mounts, "--", `/plugin/${binary}`],
    // Not as arguments, which every user of the machine can read.
    env: { HOME: "/tmp", ...handshake, ...Object.fromEntries([...proxies, ...own]) },
    cwd: "/",
  };
}
