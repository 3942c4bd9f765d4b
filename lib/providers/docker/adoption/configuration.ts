import { format } from "@/lib/hcl/format";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import type { Adoption, DockerObject, Vacancy } from "@/lib/providers/docker/inventory";
import { type Fields, isBlock } from "@/lib/providers/sdk/fields";
import { Code, importBlock, isZero, literal, writeBlock } from "@/lib/providers/sdk/write-block";
import {
  type AddressOf,
  containerArguments,
  networkArguments,
  readAttributes,
  RESOURCES,
  volumeArguments,
} from "./arguments";
import { findLeftOut } from "./left-out";
import { instanceOf, membersOf } from "./members";
import { startOrder } from "./start-order";

const MUST_SUCCEED = `lifecycle {
postcondition {
condition = self.exit_code == 0
error_message = "This job did not complete successfully."
}
}`;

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
  const homeless = objects.filter((object) => !homes.has(object));
  const all = await membersOf(docker, homeless, freeName);
  const instances = all.flatMap((member) =>
    member.objects.map((object, index) => ({ ...object, address: instanceOf(member, index) })),
  );
  const addressOf: AddressOf = (type, reference) =>
    instances.find((one) => one.type === type && [one.name, one.id].includes(reference!))?.address;
  const hasFixedAddress = ({ name }: DockerObject): boolean =>
    all.some(({ info }) => info?.NetworkSettings.Networks?.[name]?.IPAMConfig?.IPv4Address);

  const [resources, variables]: string[][] = [[], []];
  const names = new Map<string, string>();
  for (const member of all) {
    const { object, info, kept, label, address } = member;
    const { type, id, compose } = object;
    const found = await readAttributes(docker, object);
    const attributes = info
      ? { ...(await containerArguments(docker, found, { info, kept }, addressOf)), ...startOrder(member, all) }
      : type === "docker_network"
        ? networkArguments(found, !!compose && !hasFixedAddress(object))
        : volumeArguments(found);
    // Marking it sensitive in state as well would make the import an update.
    function inVariable(name: string, value: unknown): Code {
      // The replicas of a service share its variables.
      const key = JSON.stringify([compose ? [type, compose.project, compose.key] : address, name, value]);
      if (!names.has(key)) {
        const variable = freeName("var", `${label}_${name}`);
        const kind = typeof value === "string" ? "string" : Array.isArray(value) ? "list(string)" : "map(string)";
        names.set(key, variable);
        variables.push(`variable "${variable}" {\ntype = ${kind}\nsensitive = true\ndefault = ${literal(value)}\n}\n`);
      }
      return new Code(`nonsensitive(var.${names.get(key)})`);
    }
    const { schema } = RESOURCES[type];
    const count = member.objects.length;
    const name = count > 1 ? new Code(`"${object.name.slice(0, -1)}\${count.index + 1}"`) : object.name;
    const written = withSecretsReplaced(schema, { ...attributes, name }, inVariable);
    const { depends_on: before, attach: isJob } = attributes as Readonly<{ depends_on?: Code[]; attach?: boolean }>;
    const meta = [...(before?.length ? [`depends_on = ${literal(before)}`] : []), ...(isJob ? [MUST_SUCCEED] : [])];
    const leftOut = (await findLeftOut(docker, type, id)).join(", ");
    const comment = leftOut && `# No configuration can hold these, so a replacement goes without them: ${leftOut}\n`;
    const block = writeBlock(`resource "${type}" "${label}"`, schema, written, meta);
    resources.push(comment + (count > 1 ? block.replace("\n", `\ncount = ${count}\n\n`) : block));
  }
  const imports = [
    ...Array.from(homes, ([{ id }, address]) => importBlock(address, id)),
    ...instances.map(({ address, id }) => importBlock(address, id)),
  ];
  const text = [...resources, ...variables, ...imports].join("\n");
  return { text: format({ name: "adopted.tf", text }), filled: [...homes.values()] };
}
