import type { ExistingObject } from "@/lib/providers/docker/adoption/existing";
import { importBlock } from "@/lib/providers/sdk/write-block";
import type { Entry } from "./entry";
import { block, type Body, Identifiers, literal } from "./hcl";

/** The profiles that turn something on. With none, it is always on. */
export type Profiles = readonly string[];

export function whenOn(profiles: Profiles): string | undefined {
  if (profiles.length === 0) return undefined;
  if (profiles.length === 1) return `contains(var.profiles, ${literal(profiles[0])})`;
  return `length(setintersection(var.profiles, [${profiles.map(literal).join(", ")}])) > 0`;
}

export const isOn = (profiles: Profiles, active: Profiles): boolean =>
  profiles.length === 0 || active.includes("*") || profiles.some((profile) => active.includes(profile));

/** The profiles in which at least one of the users runs. */
export const profilesOf = (users: readonly Readonly<{ profiles: Profiles }>[]): Profiles =>
  users.some(({ profiles }) => profiles.length === 0) ? [] : [...new Set(users.flatMap(({ profiles }) => profiles))];

export const labelBlocks = (labels: Entry | undefined): string[] =>
  labels?.entries().map(([name, value]) => labelBlock(value.string(name), value.string())) ?? [];

export const labelBlock = (name: string, value: string): string =>
  block("labels", [`label = ${name}`, `value = ${value}`]);

/** The blocks of `main.tf`, by type. */
export class Resources {
  private readonly types = new Map<string, Readonly<{ identifiers: Identifiers; blocks: string[] }>>(
    ["docker_network", "docker_volume", "docker_registry_image", "docker_image", "docker_container"].map((type) => [
      type,
      { identifiers: new Identifiers(), blocks: [] },
    ]),
  );

  /** The blocks of `imports.tf`. */
  readonly imports: string[] = [];

  /** The profiles that are on. */
  readonly active: string[];

  constructor(
    private readonly existing: readonly ExistingObject[],
    active: Profiles,
  ) {
    this.active = [...active];
  }

  adopt(address: string, id: string): void {
    this.imports.push(importBlock(address, id));
  }

  find = (type: string, name: string | undefined): ExistingObject | undefined =>
    this.existing.find((object) => object.type === type && object.name === name);

  identifier = (type: string, wanted: string): string => this.types.get(type)!.identifiers.take(wanted);

  write(mode: "resource" | "data", type: string, identifier: string, body: Body): void {
    this.types.get(type)!.blocks.push(block(`${mode} "${type}" "${identifier}"`, body));
  }

  /** Writes something that exists once while one of the profiles is on, and gives the reference to it. A host's object of that `name` is adopted. */
  add(mode: "resource" | "data", type: string, wanted: string, profiles: Profiles, body: Body, name?: string): string {
    const [identifier, condition] = [this.identifier(type, wanted), whenOn(profiles)];
    this.write(mode, type, identifier, [condition && `count = ${condition} ? 1 : 0\n`, body]);
    const address = `${mode === "data" ? "data." : ""}${type}.${identifier}${condition ? "[0]" : ""}`;
    const found = this.find(type, name);
    if (found && isOn(profiles, this.active)) this.adopt(address, found.id);
    return address;
  }

  blocks = (): string[] => [...this.types.values()].flatMap(({ blocks }) => blocks);
}
