import type { Metadata } from "next";
import Form from "next/form";
import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import { pageParam, type SearchParams, textParams } from "@/app/params";
import { ChoiceSelect } from "@/components/choices/choice-select";
import { buttonStyle } from "@/components/ui/button-style";
import { EmptyState } from "@/components/ui/empty-state";
import { Input, Select } from "@/components/ui/fields";
import { ButtonLink, Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import { Page } from "@/components/ui/page";
import { Pager } from "@/components/ui/pager";
import { auditActions, auditFilterSchema, type AuditListing, listAudit } from "@/lib/server/audit/log";
import { splitPage } from "@/lib/server/paging";

export const metadata: Metadata = { title: "Audit" };

function Entry({ at, actor, token, action, runId, sentence }: AuditListing): ReactNode {
  return (
    <li className="grid gap-x-4 px-4 py-2 text-sm wrap-anywhere lg:grid-cols-[9.5rem_1fr_auto]">
      <time dateTime={at.toISOString()} className="text-muted tabular-nums">
        {at.toISOString().slice(0, 19).replace("T", " ")}
      </time>
      <p>
        <b className="font-semibold">{actor}</b>
        {token && <span className="text-muted">, with the token “{token}”,</span>} {sentence}{" "}
        {runId && (
          <Link href={`/runs/${runId}`} className="link whitespace-nowrap">
            Open the run
          </Link>
        )}
      </p>
      <span className="font-mono text-xs leading-5 text-muted">{action}</span>
    </li>
  );
}

/** The value that the address asks for stays among the choices, even if the log has none of it. */
const choices = (values: string[], chosen?: string) => [["", "Any"] as const, ...new Set(values.concat(chosen ?? []))];

export default async function AuditPage({ searchParams }: SearchParams): Promise<ReactNode> {
  const grant = await authorizePage("server.audit", {});
  const filled = Object.entries(await textParams(searchParams)).filter(([, value]) => value);
  const { data: filter = {}, error } = auditFilterSchema.safeParse(Object.fromEntries(filled));
  const query = new URLSearchParams(filter).toString();
  const page = await pageParam(searchParams);
  const { rows, hasMore } = splitPage(await listAudit(grant, filter, page));
  const actions = await auditActions(grant);
  return (
    <Page
      title="Audit"
      description="Who did what, newest first. Times are in UTC."
      actions={["csv", "json"].map((format) => (
        <a key={format} href={`/api/v1/audit?format=${format}&${query}`} className={buttonStyle()}>
          Export {format.toUpperCase()}
        </a>
      ))}
    >
      <Form
        key={query}
        action="/audit"
        className="grid grid-cols-2 items-start gap-3 lg:grid-cols-[repeat(5,1fr)_auto]"
      >
        <Input name="person" label="Person" placeholder="Email" defaultValue={filter.person} />
        <Select name="action" label="Action" options={choices(actions, filter.action)} defaultValue={filter.action} />
        <Input name="from" type="date" label="From" defaultValue={filter.from} />
        <Input name="to" type="date" label="To" defaultValue={filter.to} />
        <ChoiceSelect
          name="workspace"
          label="Workspace"
          query={{ of: "workspaces" }}
          by="name"
          first={["", "Any"]}
          chosen={filter.workspace ? [filter.workspace, filter.workspace] : undefined}
        />
        <div className="mt-6 flex gap-2">
          <button className={buttonStyle("primary")}>Filter</button>
          {query && (
            <ButtonLink href="/audit" look="quiet">
              Clear
            </ButtonLink>
          )}
        </div>
      </Form>
      {error && <Notice tone="red">The log is not filtered. {error.issues[0].message}</Notice>}
      {rows.length === 0 ? (
        <EmptyState title="Nothing matches">Widen the dates, or clear the filter.</EmptyState>
      ) : (
        <ol aria-label="Audit log" className="card divide-y">
          {rows.map((entry) => (
            <Entry key={entry.id} {...entry} />
          ))}
        </ol>
      )}
      <Pager page={page} hasMore={hasMore} query={filter} />
    </Page>
  );
}
