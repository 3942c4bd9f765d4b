// prisma/schema.prisma is the one source of the models, and is written for SQLite.
import { readFileSync } from "node:fs";

export const readSchema = () => readFileSync("prisma/schema.prisma", "utf8");

/** The same models for PostgreSQL. Its default, `jsonb`, would reorder keys and refuse a NUL in a string. */
export const forPostgres = (schema) =>
  'datasource db {\n  provider = "postgresql"\n}\n' +
  schema.replace(/^(generator|datasource) \w+ \{[^}]*\}/gm, "").replace(/^ +\w+ +Json\??(?=\s)/gm, "$& @db.Json");
