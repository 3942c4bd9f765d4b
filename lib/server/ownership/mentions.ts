// A run's texts are stored once for all readers, so they mention another workspace by a sealed token, opened for each.
import { type Actor, visibleTo } from "@/lib/server/access/authorize";
import { inBatches } from "@/lib/server/database/batches";
import { db } from "@/lib/server/database/client";
import { sealJson, unsealJson } from "@/lib/server/storage/vault";
import type { Holder } from "./holders";

export const UNNAMED = "another workspace";

const MENTION = /⟦holder ([^⟧"]*)⟧/g;

type Mentioned = Pick<Holder, "workspaceId" | "address">;

export const mention = ({ workspaceId, address }: Mentioned): string =>
  `⟦holder ${Buffer.from(sealJson({ workspaceId, address })).toString("base64")}⟧`;

function open(token: string): Mentioned | undefined {
  try {
    return unsealJson(Buffer.from(token, "base64"));
  } catch {
    // Scrubbing may have taken a part of it for a secret.
    return undefined;
  }
}

function replacing<Shown>(shown: Shown, words: (token: string) => string): Shown {
  const json = JSON.stringify(shown);
  const replaced = json.replace(MENTION, (_, token: string) => JSON.stringify(words(token)).slice(1, -1));
  return replaced === json ? shown : JSON.parse(replaced);
}

/** For where the reader is not known. `shown` is JSON. */
export const withoutMentions = <Shown>(shown: Shown): Shown => replacing(shown, () => UNNAMED);

/** Names the workspaces that the reader may see, and the object's address there. `shown` is JSON. */
export async function withMentionsFor<Shown>(reader: Actor, shown: Shown): Promise<Shown> {
  const tokens = new Map(Array.from(JSON.stringify(shown).matchAll(MENTION), ([, token]) => [token, open(token)]));
  if (tokens.size === 0) return shown;
  const ids = new Set([...tokens.values()].flatMap((mentioned) => mentioned?.workspaceId ?? []));
  const visible = await inBatches([...ids], (some) =>
    db().workspace.findMany({ where: { id: { in: some }, ...visibleTo(reader) }, select: { id: true, name: true } }),
  );
  return replacing(shown, (token) => {
    const { workspaceId, address } = tokens.get(token) ?? {};
    const workspace = visible.find(({ id }) => id === workspaceId);
    return workspace ? `the workspace ${workspace.name}${address ? ` (${address})` : ""}` : UNNAMED;
  });
}
