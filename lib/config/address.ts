export type InstanceKey = number | string | undefined;
export type ModuleStep = Readonly<{ name: string; key: InstanceKey }>;
export type InstanceAddress = Readonly<{
  module: readonly ModuleStep[];
  mode: "managed" | "data";
  type: string;
  name: string;
  key: InstanceKey;
}>;

const formatKey = (key: InstanceKey): string => (key === undefined ? "" : `[${JSON.stringify(key)}]`);

export function formatAddress({ module, mode, type, name, key }: InstanceAddress): string {
  const path = module.map((step) => `module.${step.name}${formatKey(step.key)}.`).join("");
  return `${path}${mode === "data" ? "data." : ""}${type}.${name}${formatKey(key)}`;
}

/** The block that declares an instance: its address without any key. */
export const blockAddress = (address: InstanceAddress): string =>
  formatAddress({ ...address, module: address.module.map(({ name }) => ({ name, key: undefined })), key: undefined });

/** An address, or the start of one, as steps named `module.db`, `docker_image.web` or `data.docker_network.back`. */
export type AddressPattern = readonly Readonly<{ name: string; key: InstanceKey }>[];
