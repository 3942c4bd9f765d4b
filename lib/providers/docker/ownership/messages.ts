import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { unlessDockerFails } from "./claims";
import { locate } from "./locate";
import { type ExclusiveType, kindOf } from "./names";
import { stranger, whose } from "./whose";

/** Where Docker's refusals name an object that the request did not. The group is its name or its id. */
const MENTIONS: readonly (readonly [RegExp, readonly ExclusiveType[]])[] = [
  [/name:"([^"]+)" id:"\w+"/g, ["docker_container"]],
  [/(?<=active endpoints \((?:[\w.-]+, )*)([\w.-]+)(?=[,)])/g, ["docker_container"]],
  [/service '[^']+' \((\w+)\)/g, ["docker_service"]],
  [/(?<=in use by the following services?: (?:[\w.-]+, )*)([\w.-]+)/g, ["docker_service"]],
  [
    /(?:(?:running |stopped )?container |network )?"?(?<![\w:⟦])([0-9a-f]{64}|[0-9a-f]{12})\b"?/g,
    ["docker_container", "docker_network"],
  ],
  [/(?:service|network) ([0-9a-z]{25})\b/g, ["docker_service", "docker_network"]],
];

async function describe(
  docker: DockerClient,
  [mention, reference]: RegExpMatchArray,
  types: readonly ExclusiveType[],
): Promise<string> {
  for (const type of types) {
    const found = await locate(docker, type, reference);
    if (!found) continue;
    const other = stranger(await whose(docker, found));
    return other ? `a ${kindOf(type)} of ${other}` : mention;
  }
  return mention;
}

/** Docker's message, with the names and ids of other workspaces' objects taken out. */
export async function withoutStrangersNames(docker: DockerClient, message: string): Promise<string> {
  let text = message;
  for (const [pattern, types] of MENTIONS) {
    const described = await Promise.all(
      Array.from(text.matchAll(pattern), (match) => describe(docker, match, types).catch(unlessDockerFails)),
    );
    text = text.replace(pattern, () => described.shift() ?? "an object that cannot be looked up now");
  }
  return text;
}
