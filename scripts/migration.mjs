// `migration.mjs NAME` writes the SQL that takes each database's committed migrations to prisma/schema.prisma.
// `migration.mjs --check` fails if there is any.
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PrismaBetterSqlite3 } from "@prisma/adapter-better-sqlite3";
import { bindMigrationAwareSqlAdapterFactory } from "@prisma/driver-adapter-utils";
import * as wasm from "@prisma/schema-engine-wasm/schema_engine_bg";
import Database from "better-sqlite3";
import { forPostgres, readSchema } from "./schemas.mjs";

/** The schema as of the last migration. Prisma's engine cannot read one back from PostgreSQL. */
const MIGRATED_SCHEMA = "prisma/migrations/migrated.prisma.txt";

const folderOf = (dialect) => `prisma/migrations/${dialect}`;
const migrationsOf = (dialect) => (existsSync(folderOf(dialect)) ? readdirSync(folderOf(dialect)).sort() : []);
const datamodel = (content) => ({ tag: "schemaDatamodel", files: [{ path: "schema.prisma", content }] });

const bytes = readFileSync(new URL("schema_engine_bg.wasm", import.meta.resolve("@prisma/schema-engine-wasm")));
const { instance } = await WebAssembly.instantiate(bytes, { "./schema_engine_bg.js": wasm });
wasm.__wbg_set_wasm(instance.exports);
instance.exports.__wbindgen_start();

async function diff(adapter, from, schema) {
  const bound = bindMigrationAwareSqlAdapterFactory(adapter);
  const engine = await wasm.SchemaEngine.new({ datamodels: [["schema.prisma", schema]] }, () => {}, bound);
  const filters = { externalTables: [], externalEnums: [] };
  const { stdout, exitCode } = await engine.diff({
    from,
    to: datamodel(schema),
    script: true,
    exitCode: true,
    filters,
  });
  return exitCode === 0 ? "" : stdout;
}

async function missingFromSqlite(schema) {
  const scratch = mkdtempSync(join(tmpdir(), "plandock-migration-"));
  const url = join(scratch, "migrated.db");
  const database = new Database(url);
  for (const name of migrationsOf("sqlite")) database.exec(readFileSync(join(folderOf("sqlite"), name), "utf8"));
  database.close();
  const from = { ...datamodel(schema), tag: "schemaDatasource", configDir: "." };
  return diff(new PrismaBetterSqlite3({ url }), from, schema).finally(() => rmSync(scratch, { recursive: true }));
}

/** Comparing two schemas needs no server, but the engine asks its adapter for the dialect and the version. */
const noServer = {
  provider: "postgres",
  adapterName: "none",
  connect: async () => noServer,
  queryRaw: async () => ({ columnNames: [], columnTypes: [], rows: [] }),
  executeRaw: async () => 0,
  executeScript: async () => {},
  dispose: async () => {},
};
noServer.connectToShadowDb = noServer.connect;

const missingFromPostgres = (schema, migrated) =>
  diff(noServer, migrated ? datamodel(forPostgres(migrated)) : { tag: "empty" }, forPostgres(schema));

async function writeMigration(name) {
  const schema = readSchema();
  const migrated = migrationsOf("postgresql").length > 0 && readFileSync(MIGRATED_SCHEMA, "utf8");
  const missing = { sqlite: await missingFromSqlite(schema), postgresql: await missingFromPostgres(schema, migrated) };
  if (!missing.sqlite && !missing.postgresql) return console.log("The migrations match the schema.");
  if (name === "--check")
    throw new Error(`The schema has changed with no migration. It needs:\n${missing.sqlite || missing.postgresql}`);

  // Both get a file, even an empty one, so that a version's number means the same in either.
  const number = String(migrationsOf("sqlite").length + 1).padStart(4, "0");
  for (const [dialect, sql] of Object.entries(missing)) {
    mkdirSync(folderOf(dialect), { recursive: true });
    writeFileSync(join(folderOf(dialect), `${number}-${name}.sql`), sql);
  }
  writeFileSync(MIGRATED_SCHEMA, schema);
}

const [name] = process.argv.slice(2);
if (!name) throw new Error("Usage: npm run migration -- NAME");
await writeMigration(name);
