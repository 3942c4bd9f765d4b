// `migration.mjs NAME` writes the SQL that takes the committed migrations to prisma/schema.prisma.
// `migration.mjs --check` fails if there is any.
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PrismaBetterSqlite3 } from "@prisma/adapter-better-sqlite3";
import { bindMigrationAwareSqlAdapterFactory } from "@prisma/driver-adapter-utils";
import * as wasm from "@prisma/schema-engine-wasm/schema_engine_bg";
import Database from "better-sqlite3";

const folder = "prisma/migrations/sqlite";
const migrations = readdirSync(folder).sort();
const schema = { path: "schema.prisma", content: readFileSync("prisma/schema.prisma", "utf8") };

async function missingSql(url) {
  const database = new Database(url);
  for (const name of migrations) database.exec(readFileSync(join(folder, name), "utf8"));
  database.close();

  const bytes = readFileSync(new URL("schema_engine_bg.wasm", import.meta.resolve("@prisma/schema-engine-wasm")));
  const { instance } = await WebAssembly.instantiate(bytes, { "./schema_engine_bg.js": wasm });
  wasm.__wbg_set_wasm(instance.exports);
  instance.exports.__wbindgen_start();
  const adapter = bindMigrationAwareSqlAdapterFactory(new PrismaBetterSqlite3({ url }));
  const engine = await wasm.SchemaEngine.new({ datamodels: [[schema.path, schema.content]] }, () => {}, adapter);
  const { stdout, exitCode } = await engine.diff({
    from: { tag: "schemaDatasource", files: [schema], configDir: "." },
    to: { tag: "schemaDatamodel", files: [schema] },
    script: true,
    exitCode: true,
    filters: { externalTables: [], externalEnums: [] },
  });
  return exitCode === 0 ? "" : stdout;
}

const [name] = process.argv.slice(2);
if (!name) throw new Error("Usage: npm run migration -- NAME");
const scratch = mkdtempSync(join(tmpdir(), "plandock-migration-"));
const sql = await missingSql(join(scratch, "migrated.db")).finally(() => rmSync(scratch, { recursive: true }));

if (!sql) console.log("The migrations match the schema.");
else if (name === "--check") throw new Error(`The schema has changed with no migration. It needs:\n${sql}`);
else writeFileSync(join(folder, `${String(migrations.length + 1).padStart(4, "0")}-${name}.sql`), sql);
