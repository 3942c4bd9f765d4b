import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { beforeAll, expect, inject, test, vi } from "vitest";
import { createDatabase } from "@/e2e/lab/postgres.mjs";
import { db } from "@/lib/server/database/client";
import { Prisma } from "@/lib/server/database/generated/client";
import { claimRun, newWorkspace, person, queueRun, withDatabase } from "@/lib/server/testing";
import { backUp, restore } from "./backup";
import { keyFile } from "./vault";

const data = withDatabase();
const backup = join(data, "backup");
let key,
  rows,
  made = 0;

async function allRows() {
  const tables = Object.keys(Prisma.ModelName).map((name) => name[0].toLowerCase() + name.slice(1));
  const read = async (table) => (await db()[table].findMany()).map((row) => JSON.stringify(row)).sort();
  const all = Object.fromEntries(await Promise.all(tables.map(async (table) => [table, await read(table)])));
  return {
    ...all,
    auditEntry: all.auditEntry.filter((row) => !row.includes("server.restore")),
    guests: await db().workspace.findMany({ select: { otherHosts: { select: { name: true } }, plugins: true } }),
  };
}

/** Switches to a new machine, with an empty database and the given key. */
async function moveTo(postgres, newKey = key) {
  await db().$disconnect();
  for (const name of ["database", "key"]) globalThis.plandockSingletons.delete(name);
  vi.stubEnv("PLANDOCK_DATA", join(data, `machine-${++made}`));
  vi.stubEnv("PLANDOCK_KEY", newKey);
  vi.stubEnv("DATABASE_URL", postgres ? await createDatabase(postgres) : "");
}

beforeAll(async () => {
  const admin = await person("admin");
  const name = await newWorkspace(admin);
  const { id: runId } = await queueRun(admin, name, { "main.tf": "# é" }, { message: "it's \\ $1 🙂" });
  await db().comment.create({
    data: { runId, by: "a", text: "1", replies: { create: { runId, by: "b", text: "2" } } },
  });
  const host = { name: "other", address: "", aliases: ["b", "a"], sealedCredentials: Buffer.from([0, 255]) };
  await db().host.create({ data: { ...host, guests: { connect: { name } } } });
  await db().plugin.create({
    data: { source: "a/b", version: "1", hashes: ["h1:"], workspaces: { connect: { name } } },
  });
  const repository = {
    url: "https://example.com/app",
    forge: "gitea",
    sealedCredential: Buffer.from([0, 255]),
  } as const;
  await db().gitConnection.create({
    data: {
      ...{ branch: "main", folder: ".", varFiles: ["a.tfvars"], paths: [], allowsUploads: true },
      workspace: { connect: { name } },
      repository: { create: { ...repository, job: { create: { kind: "fetch", lane: "git" } } } },
    },
  });
  await db().setting.createMany({ data: Array.from({ length: 450 }, (_, at) => ({ name: `${at}`, value: "" })) });
  [key, rows] = [readFileSync(keyFile(), "utf8").trim(), await allRows()];
  await backUp(backup);
}, 60_000);

test("a backup is private, has no key in it, and overwrites nothing", async () => {
  expect(statSync(backup).mode & 0o777).toBe(0o600);
  expect(readFileSync(backup).includes(key)).toBe(false);
  await expect(backUp(backup)).rejects.toThrow("exists already");
  await expect(backUp(join(data, "no/folder"))).rejects.toThrow("Cannot write");
  await expect(restore(backup)).rejects.toThrow("which a restore would erase");
});

test("every row comes back, through each database in turn", async () => {
  let file = backup;
  for (const postgres of [undefined, inject("postgres")]) {
    await moveTo(postgres);
    await restore(file);
    expect(await allRows()).toEqual(rows);
    await backUp((file += "-again"));
  }
  // Counters go on from the restored rows.
  expect(await db().auditEntry.count({ where: { action: "server.restore" } })).toBe(2);
});

test("an apply that waited for a worker at the time of the backup is not done after a restore", async () => {
  await moveTo(inject("postgres"));
  await restore(backup);
  await db().run.updateMany({ data: { status: "applying" } });
  await backUp(`${backup}-applying`);
  await moveTo(inject("postgres"));
  await restore(`${backup}-applying`);
  expect((await claimRun()).attempts).toBe(2);
});

test.each([
  ["with no key", "", () => backup, "there is no key"],
  ["with another key", "x".repeat(32), () => backup, "is not the one"],
  ["from a text file", undefined, (path) => (writeFileSync(path, "not a database, at all"), path), "not a database"],
  ["from an empty file", undefined, (path) => (writeFileSync(path, ""), path), "is not a backup"],
  [
    "from half a file",
    undefined,
    (path) => (writeFileSync(path, readFileSync(backup).subarray(0, 50_000)), path),
    "malformed",
  ],
  [
    "from a newer release",
    undefined,
    (path) => (
      writeFileSync(path, readFileSync(backup)),
      new Database(path).exec("PRAGMA user_version = 99").close(),
      path
    ),
    "newer Plandock",
  ],
])("a restore %s is refused, and writes nothing", async (_what, newKey, make, message) => {
  await moveTo(undefined, newKey);
  await expect(restore(make(join(data, `bad-${made}`)))).rejects.toThrow(message);
  expect(existsSync(join(data, `machine-${made}/plandock.db`))).toBe(false);
});
