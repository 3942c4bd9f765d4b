import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { authorize } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { addSource, listSources, newSourceSchema } from "@/lib/server/modules/sources";
import { person, withDatabase } from "@/lib/server/testing";
import { makeRepository } from "@/lib/worker/git/testing/server";
import { withAnswers } from "@/lib/worker/git/testing/workspaces";
import { Downloader } from "@/lib/worker/modules/downloader";
import { startSshd } from "./lab/sshd";

withDatabase();
withAnswers();

test("a module is fetched over SSH, with its source's own key and a confirmed host key", async () => {
  const { path } = await startSshd();
  const commit = makeRepository(`${path}/net`).commit({ "main.tf": "" });
  const grant = await authorize(await person("admin"), "server.settings", {});
  const address = `ssh://deploy@127.0.0.1:2222${path}`;
  const list = (fingerprint) => addSource(grant, newSourceSchema.parse({ address, fingerprint }));
  const download = async () =>
    new Downloader(await db().moduleSource.findMany(), new AbortController().signal).download({
      source: `git::${address}/net?ref=main`,
    } as never);

  const { message } = await list("SHA256:another").catch((error) => error);
  expect(await listSources(grant)).toEqual([]);
  await list(/SHA256:[\w+/]+/.exec(message)[0]);
  await expect(download()).rejects.toThrow("refused the deploy key");
  writeFileSync(`${path}/user.pub`, (await listSources(grant))[0].publicKey);
  expect(await download()).toMatchObject({ commit });
});
