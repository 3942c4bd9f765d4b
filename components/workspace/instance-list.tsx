import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { Section } from "@/components/ui/page";
import { plural } from "@/components/ui/plural";
import type { AddressListing } from "@/lib/server/history/resources";
import { resourcesHref } from "./links";

const MOST_SHOWN = 200;

/** What the address of a block or a module stands for. */
export function InstanceList({
  workspace,
  serial,
  address,
  instances,
}: Readonly<{ workspace: string; serial?: number; address: string; instances: readonly AddressListing[] }>): ReactNode {
  const verb = instances[0].mark === "gone" ? "had" : "has";
  return (
    <Section title={address} description={`It ${verb} ${plural(instances.length, "instance")}.`}>
      <ul aria-label="Instances" className="divide-y">
        {instances.slice(0, MOST_SHOWN).map(({ key, mark }) => (
          <li key={key} className="flex items-center gap-2 px-4 py-2.5">
            <Link
              href={resourcesHref(workspace, { address: key, serial })}
              className="link min-w-0 font-mono text-sm wrap-anywhere"
            >
              {key}
            </Link>
            {mark && <Badge tone={mark === "tainted" ? "amber" : "grey"}>{mark}</Badge>}
          </li>
        ))}
        {instances.length > MOST_SHOWN && (
          <li className="px-4 py-2.5 text-muted">
            The tree of addresses has the other {instances.length - MOST_SHOWN}.
          </li>
        )}
      </ul>
    </Section>
  );
}
