import type { DockerEndpoint } from "./access";
import { DockerClient } from "./client";
import { fingerprintOf } from "./known-hosts";

/** Tests a connection. It gives the engine's release, such as "28.5.1". */
export const engineVersion = async (endpoint: DockerEndpoint): Promise<string> =>
  (await new DockerClient(endpoint).engine()).version;

/** The fingerprint of the key that an ssh:// host presents, for an admin to confirm. It never logs in. */
export async function sshFingerprint(address: string): Promise<string> {
  const { openCommand, sshTarget } = await import("./ssh");
  let fingerprint = "";
  const distrust = (key: Buffer): string => (fingerprint = fingerprintOf(key));
  await openCommand({ ...sshTarget(address), username: "probe", keys: [], distrust }, "").catch((cause) => {
    if (!fingerprint) throw cause;
  });
  return fingerprint;
}
