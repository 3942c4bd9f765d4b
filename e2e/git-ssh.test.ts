import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { db } from "@/lib/server/database/client";
import { newWorkspace, person, withDatabase } from "@/lib/server/testing";
import { makeRepository } from "@/lib/worker/git/testing/server";
import { connectTo, poll, runsOf, statusOf, withAnswers } from "@/lib/worker/git/testing/workspaces";
import { startSshd } from "./lab/sshd";

withDatabase();
withAnswers();

test("a repository is read over SSH, with a deploy key and a confirmed host key", async () => {
  const { path } = await startSshd();
  const { commit } = makeRepository(`${path}/app`);
  const first = commit({ "main.tf": "" });
  const admin = await person("admin");
  const workspace = await newWorkspace(admin);
  const url = `ssh://deploy@127.0.0.1:2222${path}/app`;
  const connect = (...trusted) => connectTo(admin, workspace, { url, trusted });

  const { ssh } = await connect();
  expect(String(execFileSync("ssh-keygen", ["-lf", `${path}/host.pub`]))).toContain(` ${ssh.fingerprint} `);
  expect((await connect("SHA256:another")).ssh).toEqual({ ...ssh, hasChanged: false });
  await expect(connect(ssh.fingerprint)).rejects.toThrow("refused the deploy key");
  writeFileSync(`${path}/user.pub`, ssh.publicKey);
  expect((await connect(ssh.fingerprint)).ssh).toBeUndefined();
  await poll({ url });
  expect(await runsOf(workspace)).toMatchObject([{ commit: first }]);

  // To the worker, this is a host whose key has changed.
  await db().repository.update({ where: { url }, data: { hostKey: ssh.publicKey.replace(" plandock", "") } });
  const second = commit({ "main.tf": "# Changed" });
  await poll({ url });
  expect((await statusOf(admin, workspace)).failure).toContain("is not the one that was confirmed");
  expect((await connect()).ssh).toMatchObject({ hasChanged: true });
  await connect(ssh.fingerprint);
  await poll({ url });
  expect(await runsOf(workspace)).toMatchObject([{ commit: second }, { status: "stale" }]);
});
