import { ProviderError } from "@/lib/engine/provider";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { failCall } from "@/lib/providers/sdk/validation";
import { locate } from "./locate";
import { type ExclusiveType, keys, kindOf } from "./names";
import { type Ownable, stranger, whose } from "./whose";

export const failTaken = (detail: string, path?: readonly string[]): never =>
  failCall("Object belongs to another workspace", detail, path);

export const cannotTakeOver = (type: string, other: string): string =>
  `That is a ${kindOf(type)} of ${other}, so it cannot be managed here. Use another, or have that workspace give it up first, ` +
  (type === "docker_volume" ? "by forgetting it and no longer mounting it." : "by forgetting it.");

/** For what can go on without Docker's answer. */
export function unlessDockerFails(cause: unknown): undefined {
  if (!(cause instanceof ProviderError)) throw cause;
}

/** Docker's own refusal would give the object's id, and our advice would be to remove or import it. */
export async function failIfStrangersName(docker: DockerClient, holder: Ownable): Promise<void> {
  const other = stranger(await whose(docker, holder));
  if (other) failTaken(`The name is taken by a ${kindOf(holder.type)} of ${other}. Choose another name.`, ["name"]);
}

/** Reserves a name that no object has, before Docker is asked to make one. */
export async function claimName(docker: DockerClient, type: ExclusiveType, name: string): Promise<void> {
  const { register } = docker.endpoint;
  if (!register) return;
  let holders = await register.claim(keys.name(type, name));
  // A workspace whose object was removed by hand, or never came to be, does not keep the name.
  if (holders.other && !holders.isApplying && !(await locate(docker, type, name)))
    holders = await register.claim(keys.name(type, name), true);
  if (holders.other)
    failTaken(
      `The name is held by a ${kindOf(type)} of ${holders.other}, which is applying a run. Choose another name.`,
    );
}

/** Refuses to let an existing object into state if another workspace has it. With `claims`, it is ours from now on. */
export async function takeOver(docker: DockerClient, type: ExclusiveType, id: string, claims: boolean): Promise<void> {
  const { register } = docker.endpoint;
  if (!register) return;
  // A state can move in while its host is down. Every later read and change asks again.
  const found = await locate(docker, type, id).catch(unlessDockerFails);
  const key = keys.object(type, found?.id ?? id);
  const other =
    (found && (await whose(docker, found)).other) ?? (await (claims ? register.claim : register.holders)(key)).other;
  if (other) failTaken(cannotTakeOver(type, other));
}
