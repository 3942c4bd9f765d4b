import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import { Section } from "@/components/ui/page";
import { plural } from "@/components/ui/plural";
import { resourcesHref } from "@/components/workspace/links";
import { groupBy } from "@/lib/collections/maps";
import { sizeText } from "@/lib/review/size-text";
import type { Grant } from "@/lib/server/access/authorize";
import { listSnapshots } from "@/lib/server/snapshots/snapshots";

/** Each address that has snapshots, largest first, for whoever has to make room on a host. */
export async function SnapshotTotals({ grant }: Readonly<{ grant: Grant<"workspace.read"> }>): Promise<ReactNode> {
  const ready = (await listSnapshots(grant)).filter(({ status }) => status === "ready");
  if (ready.length === 0) return null;
  const totals = Array.from(
    groupBy(ready, ({ address }) => address),
    ([address, all]) => ({ address, count: all.length, bytes: all.reduce((sum, { bytes }) => sum + bytes!, 0) }),
  ).sort((a, b) => b.bytes - a.bytes);
  return (
    <Section title="Snapshots">
      <ul aria-label="Snapshots" className="max-h-96 divide-y overflow-y-auto">
        {totals.map(({ address, count, bytes }) => (
          <li key={address} className="flex flex-wrap justify-between gap-x-4 px-4 py-2 text-sm">
            <Link href={resourcesHref(grant.workspace.name, { address })} className="link font-mono wrap-anywhere">
              {address}
            </Link>
            <span className="text-muted">
              {plural(count, "snapshot")}, {sizeText(bytes)}
            </span>
          </li>
        ))}
      </ul>
    </Section>
  );
}
