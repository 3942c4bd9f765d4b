import type { Metadata } from "next";
import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import { checkUpdatesAction, scheduleUpdatesAction } from "@/app/actions/updates";
import { pageParam, type SearchParams } from "@/app/params";
import { ActionButton } from "@/components/ui/action-button";
import { EmptyState } from "@/components/ui/empty-state";
import { Select } from "@/components/ui/fields";
import { FormDialog } from "@/components/ui/form-dialog";
import { ButtonLink, Link } from "@/components/ui/link";
import { ListRow } from "@/components/ui/list-row";
import { Page, Section } from "@/components/ui/page";
import { Pager } from "@/components/ui/pager";
import { Time } from "@/components/ui/time";
import { UpdateRow } from "@/components/updates/update-row";
import { KeepFresh } from "@/components/workspace/keep-fresh";
import { groupBy } from "@/lib/collections/maps";
import { allows } from "@/lib/server/access/permissions";
import { listUpdates } from "@/lib/server/updates/listing";
import { UPDATE_SCHEDULES } from "@/lib/server/updates/schedule";

export const metadata: Metadata = { title: "Updates" };

export default async function UpdatesPage({ searchParams }: SearchParams): Promise<ReactNode> {
  const grant = await authorizePage("server.read", {});
  const [page, areSkipped] = [await pageParam(searchParams), (await searchParams).show === "skipped"];
  const { updates, hasMore, skipped, unchecked, schedule } = await listUpdates(grant, page, areSkipped);
  const { everyHours, version, checkedAt, checking } = schedule;
  const status = (
    <span role="status">
      {checking ? "Asking the registries…" : checkedAt ? <Time label="Checked" at={checkedAt} /> : "Not checked yet"} ·{" "}
      {UPDATE_SCHEDULES.get(everyHours)}
    </span>
  );
  const actions = (
    <div className="flex flex-wrap gap-2">
      {areSkipped && <ButtonLink href="/updates">Back to updates</ButtonLink>}
      {!areSkipped && skipped > 0 && <ButtonLink href="/updates?show=skipped">{skipped} skipped</ButtonLink>}
      {allows(grant.role, "server.settings") && (
        <FormDialog
          opener="Schedule…"
          title="Look for updates on a schedule"
          description="A check asks each registry for its tags and digests. It pulls nothing, and plans nothing."
          action={scheduleUpdatesAction}
          input={{}}
          version={version}
          submit="Save schedule"
        >
          <Select name="hours" label="How often" options={UPDATE_SCHEDULES} defaultValue={everyHours} />
        </FormDialog>
      )}
      {allows(grant.role, "server.check-updates") && (
        <ActionButton action={checkUpdatesAction} input={{}} disabled={checking}>
          Check now
        </ActionButton>
      )}
    </div>
  );
  return (
    <Page title={areSkipped ? "Skipped updates" : "Updates"} description={status} actions={actions}>
      {checking && <KeepFresh />}
      {Array.from(
        groupBy(updates, ({ workspace }) => workspace),
        ([workspace, all]) => (
          <Section
            key={workspace}
            title={
              <Link href={`/workspaces/${workspace}`} className="hover:underline">
                {workspace}
              </Link>
            }
          >
            <ul aria-label={`Updates of ${workspace}`} className="divide-y">
              {all.map((update) => (
                <UpdateRow key={update.id} {...update} />
              ))}
            </ul>
          </Section>
        ),
      )}
      {updates.length === 0 && (
        <EmptyState
          title={areSkipped ? "Nothing is skipped" : checkedAt ? "No update was found" : "Is there a newer image?"}
        >
          A check looks for newer tags of the images that your workspaces run, and for tags that now mean another image.
        </EmptyState>
      )}
      <Pager page={page} hasMore={hasMore} query={areSkipped ? { show: "skipped" } : {}} isTimeless />
      {unchecked.length > 0 && !areSkipped && (
        <Section title="Could not be checked" description="These may have updates that are not listed.">
          <ul aria-label="Could not be checked" className="divide-y">
            {unchecked.map(({ workspace, name, reason }) => (
              <ListRow
                key={`${workspace} ${name}`}
                title={<span className="font-mono text-sm">{name}</span>}
                badge={<span className="font-normal text-muted">in {workspace}</span>}
                detail={reason}
              />
            ))}
          </ul>
        </Section>
      )}
    </Page>
  );
}
