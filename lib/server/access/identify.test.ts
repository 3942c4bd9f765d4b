import { createHmac } from "node:crypto";
import Database from "better-sqlite3";
import pg from "pg";
import { expect, test, vi } from "vitest";
import { issueToken } from "@/lib/server/accounts/tokens";
import { databaseFile, db } from "@/lib/server/database/client";
import { settings } from "@/lib/server/settings";
import { person, withDatabase } from "@/lib/server/testing";
import { auth } from "./auth";
import { requestActor } from "./identify";

vi.stubEnv("PLANDOCK_URL", "http://localhost");
withDatabase();

const DAY = 24 * 3600_000;

/** Keeps everyone from writing, as another process could. Returns the way to let go. */
async function holdWriteLock() {
  const { databaseUrl } = settings();
  if (!databaseUrl) {
    const other = new Database(databaseFile()).exec("BEGIN IMMEDIATE");
    return () => other.close();
  }
  const other = new pg.Client(databaseUrl);
  await other.connect();
  await other.query('BEGIN; LOCK "Session", "ApiToken" IN EXCLUSIVE MODE');
  return () => other.end();
}

async function sessionEnding(user, inDays) {
  const { authCookies, secret } = await auth().$context;
  const token = crypto.randomUUID();
  await db().session.create({
    data: { id: token, token, userId: user.id, expiresAt: new Date(Date.now() + inDays * DAY) },
  });
  const signed = `${token}.${createHmac("sha256", secret).update(token).digest("base64")}`;
  return {
    id: token,
    headers: new Headers({ cookie: `${authCookies.sessionToken.name}=${encodeURIComponent(signed)}` }),
  };
}

test("a caller is identified while no one can write, and the use is recorded afterwards", async () => {
  const user = await person("viewer");
  const bearer = new Headers({ authorization: `Bearer ${await issueToken({ actor: user }, user, { name: "ci" })}` });
  const [aging, expired] = [await sessionEnding(user, 1), await sessionEnding(user, -1)];

  const letGo = await holdWriteLock();
  try {
    expect((await requestActor(bearer))?.id).toBe(user.id);
    expect((await requestActor(aging.headers))?.id).toBe(user.id);
    expect(await requestActor(expired.headers)).toBeUndefined();
  } finally {
    await letGo();
  }

  await expect.poll(async () => (await db().apiToken.findFirst()).lastUsedAt).not.toBeNull();
  await expect
    .poll(async () => +(await db().session.findUnique({ where: { id: aging.id } })).expiresAt)
    .toBeGreaterThan(Date.now() + 6 * DAY);
});
