import { expect, test } from "vitest";
import { decodeRecord, encodeRecord } from "./encoding";
import { readStateFile, writeStateFile } from "./file";

const instance = {
  index_key: "a",
  status: "tainted",
  schema_version: 2,
  attributes: { id: "1", size: "BIG", tags: { key: "secret" } },
  sensitive_attributes: [
    [
      { type: "get_attr", value: "tags" },
      { type: "index", value: { value: "key", type: "string" } },
    ],
  ],
  private: "e30=",
  dependencies: ["a.b"],
  create_before_destroy: true,
};
const resource = {
  module: 'module.db["x"]',
  mode: "managed",
  type: "docker_volume",
  name: "data",
  provider: 'provider["registry.terraform.io/kreuzwerker/docker"].remote',
  instances: [
    instance,
    { index_key: "a", deposed: "00000001", schema_version: 0, attributes: {}, sensitive_attributes: [] },
  ],
};
const file = {
  version: 4,
  terraform_version: "1.15.5",
  serial: 7,
  lineage: "line",
  outputs: { ["__proto__"]: { value: ["x"], type: ["set", "string"], sensitive: true } },
  resources: [resource],
  check_results: [{ object_kind: "check", config_addr: "check.up", status: "unknown", objects: null }],
};
const textOf = (json) => `${JSON.stringify(json, null, 2).replace('"BIG"', "123456789012345678901234567890")}\n`;

test("a state file is written back as it was read, also by way of encoded records", () => {
  const state = readStateFile(textOf(file));
  const records = new Map([...state.records].map(([key, record]) => [key, decodeRecord(encodeRecord(record))]));
  expect([...records.keys()][1]).toBe('module.db["x"].docker_volume.data["a"] (deposed object 00000001)');
  expect(writeStateFile({ ...state, records })).toBe(textOf(file));
});

test("OpenTofu's providers are the same ones", () => {
  const text = textOf(file).replace("registry.terraform.io", "registry.opentofu.org");
  expect(writeStateFile(readStateFile(text))).toBe(textOf(file));
});

test.each([
  [textOf(file).slice(0, 700), "cut short"],
  [textOf({ ...file, version: 3 }), '"version"'],
  [textOf({ ...file, resources: [resource, resource] }), "twice"],
  [textOf({ ...file, resources: [{ ...resource, instances: [{}] }] }), "resources.0.instances.0.attributes"],
  [textOf({ ...file, outputs: { a: { value: "secret", type: "number" } } }), "does not fit"],
])("a broken file is refused (%#)", (text, reason) => expect(() => readStateFile(text)).toThrow(reason));
