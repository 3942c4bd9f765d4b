import * as z from "zod/mini";
import { groupBy } from "@/lib/collections/maps";
import {
  compareAddresses,
  formatModule,
  parsePattern,
  resourceName,
  toModuleSteps,
} from "@/lib/config/addresses/address";
import { canonicalProvider, providerBlockAddress } from "@/lib/config/addresses/provider-source";
import { fail } from "@/lib/hcl/diagnostic";
import { ConversionError } from "@/lib/values/convert";
import { containsSensitive, withDeclaredFlags } from "@/lib/values/flags";
import { fromJson, type Json, parseJson, stringifyJson, toJson, typeFromJson, typeToJson } from "@/lib/values/json";
import { compareStrings } from "@/lib/values/text";
import type { Value } from "@/lib/values/value";
import { stateFile, type StateFile } from "./file-format";
import { type CheckResult, recordKey, type State, type StateRecord } from "./state";

const TERRAFORM_VERSION = "1.15.5";

const invalidState = (reason: string): never =>
  fail(undefined, "Unsupported state file format", `This is not a state file of Terraform's version 4: ${reason}`);

function readRecords({ module, mode, type, name, provider, instances }: StateFile["resources"][number]): StateRecord[] {
  const steps = module ? toModuleSteps(parsePattern(module)) : [];
  const shared = provider === undefined ? undefined : canonicalProvider(provider);
  return instances.map((instance) => ({
    address: { module: steps, mode, type, name, key: instance.index_key },
    deposed: instance.deposed,
    provider: instance.provider
      ? canonicalProvider(instance.provider)
      : (shared ?? invalidState(`${type}.${name} has no "provider".`)),
    schemaVersion: instance.schema_version,
    attributes: instance.attributes ?? instance.attributes_flat!,
    ...(!instance.attributes && { isFlat: true }),
    sensitivePaths: (instance.sensitive_attributes ?? []).map((path) =>
      path.map(({ value }) => (typeof value === "string" ? value : value.value)),
    ),
    mapKeySteps: instance.sensitive_attributes?.length
      ? instance.sensitive_attributes.map((path) =>
          path.flatMap(({ value }, position) =>
            typeof value === "object" && typeof value.value === "string" ? [position] : [],
          ),
        )
      : undefined,
    private: instance.private,
    tainted: instance.status === "tainted",
    createBeforeDestroy: instance.create_before_destroy ?? false,
    dependencies: instance.dependencies ?? [],
  }));
}

function readState(json: Json): State {
  const { data: file, error } = z.safeParse(stateFile, json);
  if (!file) return invalidState(`"${error.issues[0].path.join(".")}" is missing, or not as expected.`);
  const records = new Map<string, StateRecord>();
  for (const record of file.resources.flatMap(readRecords)) {
    if (records.has(recordKey(record))) invalidState(`it holds ${recordKey(record)} twice.`);
    records.set(recordKey(record), record);
  }
  const outputs = file.outputs.map(([name, { value, type, sensitive }]): [string, Value] => [
    name,
    withDeclaredFlags(fromJson(value, typeFromJson(type)), { sensitive }),
  ]);
  const checks = file.check_results?.map(({ object_kind, config_addr, status, objects }) => ({
    kind: object_kind,
    address: config_addr,
    status,
    objects: (objects ?? []).map((object) => ({
      address: object.object_addr,
      status: object.status,
      messages: object.failure_messages ?? [],
    })),
  }));
  return { lineage: file.lineage, serial: file.serial, records, outputs: new Map(outputs), checks };
}

/** Throws a DiagnosticError, which quotes nothing of the file's values. */
export function readStateFile(text: string): State {
  if (/^.{0,3}\0.\0/s.test(text))
    invalidState(`it is saved as UTF-16, which PowerShell's ">" writes. Save it as UTF-8.`);
  try {
    return readState(parseJson(text.replace(/^\uFEFF/, "")));
  } catch (thrown) {
    if (thrown instanceof SyntaxError) invalidState("it is not JSON, or is cut short.");
    if (thrown instanceof ConversionError) invalidState("an output does not fit its type.");
    throw thrown;
  }
}

const unlessEmpty = <Item>(items: readonly Item[]): readonly Item[] | undefined =>
  items.length > 0 ? items : undefined;

const writeInstance = (record: StateRecord, namesProvider: boolean): Json => ({
  index_key: record.address.key,
  status: record.tainted ? "tainted" : undefined,
  deposed: record.deposed,
  provider: namesProvider ? record.provider : undefined,
  schema_version: record.schemaVersion,
  [record.isFlat ? "attributes_flat" : "attributes"]: record.attributes,
  sensitive_attributes: record.sensitivePaths.map((path, index) =>
    path.map((step, position) =>
      typeof step === "string" && !record.mapKeySteps?.[index].includes(position)
        ? { type: "get_attr", value: step }
        : { type: "index", value: { value: step, type: typeof step } },
    ),
  ),
  private: record.private,
  dependencies: unlessEmpty(record.dependencies),
  create_before_destroy: record.createBeforeDestroy || undefined,
});

function writeResource(records: readonly StateRecord[]): Json {
  const [{ address, provider }] = records;
  const { module, mode, type, name } = address;
  const isKeyed = records.some((record) => providerBlockAddress(record.provider) !== record.provider);
  return {
    module: formatModule(module) || undefined,
    mode,
    type,
    name,
    provider: isKeyed ? undefined : provider,
    instances: records.map((record) => writeInstance(record, isKeyed)),
  };
}

const writeCheck = ({ kind, address, status, objects }: CheckResult): Json => ({
  object_kind: kind,
  config_addr: address,
  status,
  objects:
    unlessEmpty(objects)?.map((object) => ({
      object_addr: object.address,
      status: object.status,
      failure_messages: unlessEmpty(object.messages),
    })) ?? null,
});

export function writeStateFile({ serial, lineage, outputs, records, checks = [] }: State): string {
  const sorted = [...records.values()].sort(
    (a, b) => compareAddresses(a.address, b.address) || compareStrings(a.deposed ?? "", b.deposed ?? ""),
  );
  const modules = [...groupBy(sorted, ({ address }) => formatModule(address.module))].sort(([a], [b]) =>
    compareStrings(a, b),
  );
  const resources = modules.flatMap(([, records]) => [
    ...groupBy(records, ({ address }) => resourceName(address)).values(),
  ]);
  const written = [...outputs]
    .sort(([a], [b]) => compareStrings(a, b))
    .map(([name, value]) => [
      name,
      { value: toJson(value), type: typeToJson(value.type), sensitive: containsSensitive(value) || undefined },
    ]);
  const file = {
    version: 4,
    terraform_version: TERRAFORM_VERSION,
    serial,
    lineage,
    outputs: Object.fromEntries(written),
    resources: resources.map(writeResource),
    check_results: unlessEmpty(checks)?.map(writeCheck) ?? null,
  };
  return `${stringifyJson(file, 2)}\n`;
}
