import { chownSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import type { Job } from "@/lib/jobs/job";
import type { Installed } from "@/lib/jobs/plugins";
import type { Launch } from "@/lib/providers/plugin/host";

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
  for (const [path, { content }] of files) {
    mkdirSync(dirname(join(upload, path)), { recursive: true });
    // No file of an upload is executable.
    writeFileSync(join(upload, path), content, { mode: 0o600 });
  }
  const { user } = sandbox;
  // The folder itself comes last: until then, that user cannot change what is in it.
  if (user)
    for (const name of [...readdirSync(scratch, { recursive: true, encoding: "utf8" }), "."])
      chownSync(join(scratch, name), user, user);

  const [command, ...isolation] = sandbox.command;
  const mounts = [
    ["--bind", temporary, "/tmp"],
    // So that the paths which abspath() gives lead somewhere.
    posix.resolve(workingDirectory) === "/" ? [] : ["--bind", join(upload, root), workingDirectory],
    ["--bind", upload, "/upload"],
    ["--bind", scratch, scratch],
    ["--ro-bind", folder, "/plugin"],
    ["--remount-ro", "/", "--remount-ro", "/dev", "--chdir", posix.join("/upload", root)],
  ].flat();
  return {
    command,
    args: [...isolation, ...mounts, "--", `/plugin/${binary}`],
    // Not as arguments, which every user of the machine can read.
    env: { HOME: "/tmp", ...handshake, ...Object.fromEntries(environment.map(({ name, value }) => [name, value])) },
    cwd: "/",
  };
}
