import { expect, test } from "vitest";
import { placeOf, placeText } from "./places";

test.each([
  ["s3", { key: "k", bucket: "b", region: "r", workspace: "default" }, 's3 (bucket = "b", key = "k")'],
  [
    "s3",
    { bucket: "b", key: "k", workspace: "prod" },
    's3 (bucket = "b", key = "k", workspace_key_prefix = "env:", workspace = "prod")',
  ],
  [
    "s3",
    { bucket: "b", key: "k", workspace_key_prefix: "net", workspace: "prod" },
    's3 (bucket = "b", key = "k", workspace_key_prefix = "net", workspace = "prod")',
  ],
  ["s3", { bucket: "b", key: "k", workspace_key_prefix: "net" }, 's3 (bucket = "b", key = "k")'],
  ["oci", { bucket: "b" }, "namespace"],
  [
    "pg",
    { conn_str: "postgresql://db/tf", schema_name: "s", table_name: "t" },
    'pg (conn_str = "postgres://db/tf", schema_name = "s", table_name = "t")',
  ],
  ["s3", { bucket: "b" }, "key"],
  ["gcs", { bucket: "b", prefix: "net/" }, 'gcs (bucket = "b", prefix = "net")'],
  ["local", { path: "./../net//terraform.tfstate" }, 'local (path = "../net/terraform.tfstate")'],
  ["kubernetes", { secret_suffix: "net" }, 'kubernetes (secret_suffix = "net", namespace = "default")'],
  ["http", { address: "https://ci:pw@states.test/net/?token=a@b" }, 'http (address = "https://states.test/net")'],
  ["http", { address: "https://ci:p?w@states.test/net" }, "address"],
  [
    "pg",
    { conn_str: "postgres://u:pw@db/tf?password=pw", schema_name: "s" },
    'pg (conn_str = "postgres://db/tf", schema_name = "s", table_name = "states")',
  ],
  [
    "pg",
    { conn_str: "host=db password=pw dbname=tf", schema_name: "s" },
    'pg (conn_str = "dbname=tf host=db", schema_name = "s", table_name = "states")',
  ],
] as const)("%s with %j gives %s", (backend, settings, expected) => {
  const place = placeOf(backend, (name) => settings[name]);
  expect(typeof place === "string" ? place : placeText(place)).toBe(expected);
});
