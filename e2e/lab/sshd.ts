import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { startInLab } from "./engine";
import { folder } from "./folder";

/** An sshd on port 2222 until the test ends. `path` has the keys `host` and `user`. */
export async function startSshd() {
  const { path, write } = folder();
  for (const name of ["host", "user"])
    execFileSync("ssh-keygen", ["-qt", "ed25519", "-N", "", "-f", `${path}/${name}`]);
  write({
    config: `ListenAddress 127.0.0.1:2222\nHostKey ${path}/host\nAuthorizedKeysFile ${path}/user.pub\nStrictModes no\nPidFile none\n`,
  });
  await startInLab(/Server listening/, "sshd", `${path}/config`);
  return { path, knownHosts: `[127.0.0.1]:2222 ${readFileSync(`${path}/host.pub`, "utf8")}` };
}
