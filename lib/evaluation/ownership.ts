import { setImmediate as nextTurn } from "node:timers/promises";
import type { Registrar } from "@/lib/jobs/hosts";
import type { DockerEndpoint } from "@/lib/providers/docker/connection/access";
import { DockerClient } from "@/lib/providers/docker/connection/client";
import { unlessDockerFails } from "@/lib/providers/docker/ownership/claims";
import { withoutStrangersNames } from "@/lib/providers/docker/ownership/messages";
import type { Holders, Register } from "@/lib/providers/docker/ownership/register";

/** Undefined if the engine does not answer. Machines cloned from one image share Docker's id, but not their name. */
export async function engineId(endpoint: DockerEndpoint): Promise<string | undefined> {
  const info = await new DockerClient(endpoint)
    .call("identify the engine", (api) => api.info(), 20)
    .catch(unlessDockerFails);
  return info && `${info.ID} ${info.Name}`;
}

/** The endpoint, with its host's register. Questions that are asked at once go to the worker as one. */
export function withRegister(registrar: Registrar, hostId: string, endpoint: DockerEndpoint): DockerEndpoint {
  let noted: Promise<unknown> | undefined;
  const ready = (): Promise<unknown> =>
    (noted ??= engineId(endpoint).then((id) => (id ? registrar.noteEngine(hostId, id) : undefined)));
  let batch: Readonly<{ keys: string[]; answers: Promise<Holders[]> }> | undefined;

  async function send(keys: readonly string[]): Promise<Holders[]> {
    await Promise.all([ready(), nextTurn()]);
    batch = undefined;
    return registrar.holders(hostId, keys);
  }
  const register: Register = {
    async holders(key) {
      const fresh: string[] = [];
      const { keys, answers } = (batch ??= { keys: fresh, answers: send(fresh) });
      const index = keys.push(key) - 1;
      return (await answers)[index];
    },
    claim: (key, evicts = false) => ready().then(() => registrar.claim(hostId, key, evicts)),
    share: (key, lasts = false) => ready().then(() => registrar.share(hostId, key, lasts)),
    censor: (message) => withoutStrangersNames(new DockerClient({ ...endpoint, register }), message),
  };
  return { ...endpoint, register };
}
