import { isDeepStrictEqual } from "node:util";
import type { CallContext } from "@/lib/engine/provider";
import { format } from "@/lib/hcl/format";
import { type Fields, isBlock } from "@/lib/providers/sdk/fields";
import { importResource, readResource } from "@/lib/providers/sdk/lifecycle";
import { toAttributes } from "@/lib/providers/sdk/plain";
import { Code, isZero, literal, writeBlock } from "@/lib/providers/sdk/write-block";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { container } from "@/lib/providers/docker/container/container";
import { requestedPorts } from "@/lib/providers/docker/container/ports";
import { readConfig } from "@/lib/providers/docker/container/read";
import type { Container } from "@/lib/providers/docker/container/schema";
import { inspectContainer } from "@/lib/providers/docker/container/start";
import { inspectImage } from "@/lib/providers/docker/image/pull";
import type { Adoption, DockerObject, Vacancy } from "@/lib/providers/docker/inventory";
import { network } from "@/lib/providers/docker/network/network";
import { nothingToImport } from "@/lib/providers/docker/shared";
import { volume } from "@/lib/providers/docker/volume/volume";
import { findLeftOut } from "./left-out";

const RESOURCES = { docker_network: network, docker_volume: volume, docker_container: container };

/** What an engine gives a container that did not ask. */
const ENGINE_DEFAULTS = {
  ipc_mode: "private",
  log_driver: "json-file",
  runtime: "runc",
  shm_size: 64,
  platform: "linux",
};

type Refer = (type: DockerObject["type"], name: string | undefined) => Code | string | undefined;

/** Exactly what an import will find. Neither call uses its context. */
async function readAttributes(client: DockerClient, { type, id }: DockerObject): Promise<object> {
  const [bound, context] = [{ resource: RESOURCES[type], client, rules: { zeroIsUnset: true } }, {} as CallContext];
  const found = await readResource(bound, await importResource(bound, type, id, context), context);
  return toAttributes(bound.resource.schema, (found ?? nothingToImport(type, id)).value);
}

/** Less what the image or the engine chose, and with references in place of the names of what is adopted with it. */
async function askedFor(docker: DockerClient, found: Container, refer: Refer): Promise<object> {
  const info = (await inspectContainer(docker, found.id!)) ?? nothingToImport("container", found.name);
  const image = readConfig((await inspectImage(docker, info.Image))?.Config);
  const { CgroupVersion } = await docker.call("read the engine's settings", (api) => api.info());
  const unasked = {
    ...image,
    ...ENGINE_DEFAULTS,
    // Docker drops the image's command for a container with an entry point of its own.
    command: isDeepStrictEqual(found.entrypoint, image.entrypoint) ? image.command : undefined,
    hostname: info.Id.slice(0, 12),
    cgroupns_mode: CgroupVersion === "2" ? "private" : "host",
  };
  return {
    ...Object.fromEntries(
      Object.entries(found).filter(([name, value]) => !isDeepStrictEqual(value, Reflect.get(unasked, name))),
    ),
    ports: requestedPorts(info),
    network_mode: refer("docker_network", found.network_mode),
    networks_advanced: found.networks_advanced.map((block) => ({
      ...block,
      name: refer("docker_network", block.name),
    })),
    volumes: found.volumes.map((block) => ({ ...block, volume_name: refer("docker_volume", block.volume_name) })),
    mounts: found.mounts.map((block) => ({ ...block, source: refer("docker_volume", block.source) })),
  };
}

/** `replace` gets each value that may be secret, and a name for it. */
function withSecretsReplaced(
  fields: Fields,
  attributes: object,
  replace: (name: string, value: unknown) => Code,
): object {
  const entries = Object.entries(attributes).map(([name, value]): [string, unknown] => {
    const field = fields[name];
    if (!field || isZero(value)) return [name, value];
    if (!isBlock(field)) return [name, field.concealedIfAdopted ? replace(name, value) : value];
    const inBlock = (block: Readonly<{ label?: string }>): object =>
      withSecretsReplaced(field.fields, block, (inner, secret) => replace(`${name}_${block.label ?? inner}`, secret));
    return [name, Array.isArray(value) ? value.map(inBlock) : inBlock(value)];
  });
  return Object.fromEntries(entries);
}

const importBlock = (address: string, id: string): string => `import {\nto = ${address}\nid = ${literal(id)}\n}\n`;

/**
 * Configuration, with `import` blocks, whose plan takes the objects over as they are. It avoids the `declared` addresses.
 * An object with the name of a vacancy goes there, as that block would otherwise make a second one.
 */
export async function writeAdoption(
  docker: DockerClient,
  objects: readonly DockerObject[],
  declared: readonly string[],
  vacancies: readonly Vacancy[],
): Promise<Adoption> {
  const homes = new Map(
    objects.flatMap((object) => {
      const vacancy = vacancies.find(({ type, name }) => type === object.type && name === object.name);
      return vacancy ? [[object, vacancy.address] as const] : [];
    }),
  );
  const taken = new Set(declared);
  function freeName(prefix: string, wanted: string): string {
    const base = wanted.replace(/\W/g, "_").replace(/^\d/, "_$&");
    let name = base;
    for (let count = 2; taken.has(`${prefix}.${name}`); count++) name = `${base}_${count}`;
    taken.add(`${prefix}.${name}`);
    return name;
  }
  const labelled = Object.keys(RESOURCES)
    .flatMap((type) => objects.filter((object) => object.type === type && !homes.has(object)))
    .map((object) => ({ ...object, label: freeName(object.type, object.name) }));
  const refer: Refer = (type, name) => {
    const adopted = labelled.find((object) => object.type === type && object.name === name);
    return adopted ? new Code(`${type}.${adopted.label}.name`) : name;
  };

  const blocks = Array.from(homes, ([{ id }, address]) => importBlock(address, id));
  for (const object of labelled) {
    const { type, id, label } = object;
    const found = await readAttributes(docker, object);
    const attributes = {
      ...(type === "docker_container" ? await askedFor(docker, found as Container, refer) : found),
      id: undefined,
    };
    // Marking it sensitive in state as well would make the import an update.
    function inVariable(name: string, value: unknown): Code {
      const variable = freeName("var", `${label}_${name}`);
      const valueType = typeof value === "string" ? "string" : Array.isArray(value) ? "list(string)" : "map(string)";
      blocks.push(`variable "${variable}" {\ntype = ${valueType}\nsensitive = true\ndefault = ${literal(value)}\n}\n`);
      return new Code(`nonsensitive(var.${variable})`);
    }
    const { schema } = RESOURCES[type];
    const written = withSecretsReplaced(schema, attributes, inVariable);
    const leftOut = (await findLeftOut(docker, type, id)).join(", ");
    const comment = leftOut && `# No configuration can hold these, so a replacement goes without them: ${leftOut}\n`;
    blocks.push(
      comment + writeBlock(`resource "${type}" "${label}"`, schema, written),
      importBlock(`${type}.${label}`, id),
    );
  }
  return { text: format({ name: "adopted.tf", text: blocks.join("\n") }), filled: [...homes.values()] };
}
