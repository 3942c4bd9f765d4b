// A repository's link to its forge's API, which turns on the previews of its pull requests.
import { z } from "zod";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { db, type Transaction } from "@/lib/server/database/client";
import type { ForgeLink } from "@/lib/server/database/generated/client";
import { editSetting, loadUnchanged, type Saved, type Setting, versionOf } from "@/lib/server/editing";
import { refuse } from "@/lib/server/errors";
import { type Connection, requireConnection } from "@/lib/server/git/connections";
import { webUrl } from "@/lib/server/git/url";
import { countChange } from "@/lib/server/health/change-count";
import { enqueue } from "@/lib/server/queue/jobs";
import { ask } from "@/lib/server/queue/questions";
import { seal, unseal } from "@/lib/server/storage/vault";
import { projectOf } from "./address";

type Admin = Grant<"workspace.settings">;
type Linked = Connection & Readonly<{ link: ForgeLink | null }>;

const TEST_MS = 60_000;

const isSafeForTokens = ({ protocol, hostname }: URL): boolean =>
  protocol === "https:" || /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

export const forgeFormSchema = z.object({
  address: z
    .url({ protocol: /^https?$/, error: "The forge's address is like https://github.com." })
    .max(500)
    .transform((text) => new URL(text))
    .refine(({ username, password, search, hash }) => !(username + password + search + hash), "Give the address alone.")
    .refine(isSafeForTokens, "A token is sent only over HTTPS, or to this machine itself.")
    .transform(({ href }) => href.replace(/[/?#]+$/, "")),
  /** Empty to keep the stored one. */
  apiToken: z
    .string()
    .trim()
    .regex(/^[!-~]{0,1000}$/, "A token has no spaces, and up to 1,000 characters.")
    .default(""),
  postsDetails: z.boolean().default(false),
});

async function loadLinked(tx: Transaction, workspaceId: string): Promise<Linked> {
  const connection = await requireConnection(workspaceId, tx);
  return { ...connection, link: await tx.forgeLink.findUnique({ where: { repositoryId: connection.repositoryId } }) };
}

const linkVersion = ({ repositoryId, link, postsDetails }: Linked): string =>
  versionOf([repositoryId, link?.address, versionOf(link?.sealedToken), postsDetails]);

const settingOf = ({ workspace }: Admin): Setting<Linked> => ({
  what: "The link to the forge",
  load: (tx) => loadLinked(tx, workspace.id),
  version: linkVersion,
});

/** Tests the token, and saves it if it works. */
export async function linkForge(grant: Admin, form: z.output<typeof forgeFormSchema>): Promise<Saved> {
  const { address, apiToken, postsDetails } = form;
  const { repository, repositoryId, workspaceId, link } = await loadUnchanged(db(), grant, settingOf(grant));
  const forge = repository.forge ?? refuse("invalid", "Choose the repository's forge first, and save that.");
  // A stored token goes to no address but the one that it was given for.
  const token =
    apiToken ||
    (link?.address === address ? String(unseal(link.sealedToken)) : refuse("invalid", `Give a token for ${address}.`));
  const lane = `forge ${address}`;
  const account = await ask(
    "testForge",
    { forge, address, token, project: projectOf(repository.url, address) },
    lane,
    TEST_MS,
  );

  return editSetting(grant, settingOf(grant), {
    async write(tx) {
      const sealedToken = apiToken ? seal(token) : link!.sealedToken;
      const data = { address, sealedToken, account, failure: null, listAt: null, retryAt: null };
      await tx.forgeLink.upsert({ where: { repositoryId }, create: { repositoryId, ...data }, update: data });
      // An account may not edit another's comment, and another forge has none of what was posted.
      if (link?.address !== address || link.account !== account)
        await tx.pullRequest.updateMany({ where: { repositoryId }, data: { commentId: null, posted: [] } });
      await tx.gitConnection.update({ where: { workspaceId }, data: { postsDetails } });
      await tx.queuedJob.deleteMany({ where: { forgeLinkId: repositoryId } });
      await enqueue(tx, { kind: "forge", lane, forgeLinkId: repositoryId });
      await countChange(tx, { git: { repositoryId } });
    },
    onChange(tx) {
      const news = [`${address} as ${account}`, apiToken && "a new token", postsDetails && "comments show the plan"];
      return audit(tx, grant, "pull-request.turn-on", news.filter(Boolean).join(", "));
    },
  });
}

/** Runs stay as they are, and so does what has been posted. */
export const unlinkForge = (grant: Admin): Promise<Saved> =>
  editSetting(grant, settingOf(grant), {
    async write(tx, { repositoryId }) {
      await tx.forgeLink.deleteMany({ where: { repositoryId } });
      await countChange(tx, { git: { repositoryId } });
    },
    onChange: (tx, { repository }) => audit(tx, grant, "pull-request.turn-off", repository.url),
  });

export type ForgeSettings = Readonly<Pick<Connection, "postsDetails"> & Pick<Connection["repository"], "forge">> &
  Readonly<{ version: string; address: string; isLimited: boolean; account?: string; failure?: string | null }>;

export async function forgeSettings({ workspace }: Admin): Promise<ForgeSettings> {
  const linked = await loadLinked(db(), workspace.id);
  const { repository, link, postsDetails } = linked;
  return {
    version: linkVersion(linked),
    forge: repository.forge,
    address: link?.address ?? new URL(webUrl(repository.url)).origin,
    account: link?.account,
    failure: link?.failure,
    isLimited: workspace.restricted,
    postsDetails,
  };
}
