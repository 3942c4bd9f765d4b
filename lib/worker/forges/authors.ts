// Completes the authors of the branch's open runs with what only the forge knows. No run waits for this.
import { remember } from "@/lib/collections/maps";
import { db } from "@/lib/server/database/client";
import type { Upload } from "@/lib/server/database/generated/client";
import { addAuthors } from "@/lib/server/git/authors";
import { underLease } from "@/lib/server/queue/leases";
import { ifMissing } from "./clients/http";
import type { Look } from "./look";

/** None while no one's forge account is recorded, as the forge could then name no one. */
async function waitingUploads({ link: { repositoryId } }: Look): Promise<Upload[]> {
  const people = await db().user.findMany({ select: { forgeLogins: true } });
  if (!people.some(({ forgeLogins }) => forgeLogins?.length)) return [];
  const runs = await db().run.findMany({
    where: {
      status: { in: ["queued", "planning", "planned"] },
      planOnly: false,
      upload: { source: "git" },
      workspace: { git: { repositoryId } },
    },
    select: { upload: true },
  });
  return runs.map(({ upload }) => upload).filter(({ git }) => git);
}

/** A forge knows an account by each of its emails, so it is asked about one commit for each email. */
export async function askForAccounts(look: Look): Promise<void> {
  const byEmail = new Map<string, Promise<string | undefined>>();
  for (const { id, git } of await waitingUploads(look)) {
    if (git!.accounts || git!.url !== look.repository.url) continue;
    const accounts = new Set<string>();
    for (const commit of git!.commits) {
      const ask = (): Promise<string | undefined> => look.client.authorOf(commit.id).catch(ifMissing(undefined));
      const login = await remember(byEmail, commit.emails[0], ask);
      if (login) accounts.add(login);
    }
    const data = { git: { ...git!, accounts: [...accounts] } };
    await underLease(look.lease, (tx) => tx.upload.updateMany({ where: { id, purged: false }, data }));
  }
}

export async function completeAuthors(look: Look): Promise<void> {
  for (const { id } of await waitingUploads(look))
    await underLease(look.lease, async (tx) => {
      const upload = await tx.upload.findUniqueOrThrow({ where: { id } });
      if (upload.git) await addAuthors(tx, upload, upload.git);
    });
}
