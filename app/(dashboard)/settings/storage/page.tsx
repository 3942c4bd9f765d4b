import type { Metadata } from "next";
import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import { cleanUpAction } from "@/app/actions/retention";
import { RetentionForm } from "@/components/storage/retention-form";
import { ActionButton } from "@/components/ui/action-button";
import { Badge } from "@/components/ui/badge";
import { ListRow } from "@/components/ui/list-row";
import { Section } from "@/components/ui/page";
import { plural } from "@/components/ui/plural";
import { Time } from "@/components/ui/time";
import { KeepFresh } from "@/components/workspace/keep-fresh";
import { sizeText } from "@/lib/review/size-text";
import { freeBytes } from "@/lib/server/database/condition";
import { databaseBytes } from "@/lib/server/database/space";
import { describeRetention, type RetentionView } from "@/lib/server/retention/settings";

export const metadata: Metadata = { title: "Storage" };

function LastCleanUp({ last, isOn, blobHours }: RetentionView): ReactNode {
  if (!last) return isOn ? "There has been none yet. One runs each day." : "Retention is off, so nothing is deleted.";
  return (
    <>
      <Time label="The last one ended" at={last.at} />. It pruned {plural(last.runs, "run")}
      {last.freedBytes > 0 && ` and freed ${sizeText(last.freedBytes)}`}.
      {isOn &&
        last.unusedBytes > 0 &&
        ` ${sizeText(last.unusedBytes)} is unused, and is freed once it has been so for ${plural(blobHours, "hour")}.`}
    </>
  );
}

export default async function StoragePage(): Promise<ReactNode> {
  const retention = await describeRetention(await authorizePage("server.settings", {}));
  const [size, free] = [sizeText(await databaseBytes()), freeBytes()];
  return (
    <>
      <Section title="Storage">
        <ul className="divide-y">
          <ListRow
            title="Database"
            detail={`It takes ${size}. ${free === undefined ? "How much room its disk has is not known here." : `Its disk has ${sizeText(free)} free.`}`}
          />
          <ListRow
            title="Clean-up"
            badge={retention.isCleaning && <Badge tone="blue">Under way</Badge>}
            detail={<LastCleanUp {...retention} />}
          >
            {retention.isCleaning && <KeepFresh />}
            {retention.isOn && (
              <ActionButton action={cleanUpAction} input={{}} disabled={retention.isCleaning}>
                Clean up now
              </ActionButton>
            )}
          </ListRow>
        </ul>
      </Section>
      <Section
        title="Retention"
        description="All that was applied stays for good: its files, its log and every state version. So does the audit log."
      >
        <RetentionForm {...retention} />
      </Section>
    </>
  );
}
