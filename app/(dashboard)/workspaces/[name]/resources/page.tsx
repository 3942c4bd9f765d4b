import Link from "next/link";
import type { ReactNode } from "react";
import { z } from "zod";
import { authorizePage, orNotFound } from "@/app/access";
import { textParams, type WorkspaceParams } from "@/app/params";
import { Rows } from "@/components/diff/rows";
import { EmptyState } from "@/components/ui/empty-state";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { AddressList, StateGraph } from "@/components/workspace/resource-browser";
import type { DiffRow } from "@/lib/review/diff";
import { attributeRows, listResources, outputRows } from "@/lib/server/history/versions";

function Values({ title, rows }: Readonly<{ title: ReactNode; rows: readonly DiffRow[] }>): ReactNode {
  return (
    <Section title={title}>
      <div className="p-4">
        <Rows rows={rows} linked />
      </div>
    </Section>
  );
}

export default async function ResourcesPage({ params, searchParams }: WorkspaceParams): Promise<ReactNode> {
  const grant = await authorizePage("workspace.read", { workspace: (await params).name });
  const { address, ...query } = await textParams(searchParams);
  const current = grant.workspace.serial;
  const serial = z.coerce.number().pipe(z.int32()).catch(current).parse(query.serial);
  const resources = await orNotFound(listResources(grant, serial));
  const outputs = await outputRows(grant, serial);
  const attributes = address ? await attributeRows(grant, serial, address) : undefined;
  const browser = { resources, selected: address, serial: serial === current ? undefined : serial };
  return (
    <>
      {serial !== current && (
        <Notice tone="blue">
          This is version {serial}, as it was.{" "}
          <Link href="?" className="link">
            See the current one
          </Link>
          .
        </Notice>
      )}
      {outputs.length > 0 && <Values title="Outputs" rows={outputs} />}
      {resources.length === 0 ? (
        <EmptyState title="No resources">What an apply creates is listed here, by address.</EmptyState>
      ) : (
        <div className="grid grid-cols-1 items-start gap-5 lg:grid-cols-[22rem_minmax(0,1fr)]">
          <AddressList {...browser} />
          <div className="grid grid-cols-1 gap-5">
            <StateGraph key={serial} {...browser} />
            {attributes ? (
              <Values title={<span className="font-mono">{address}</span>} rows={attributes} />
            ) : (
              <p className="text-center text-muted">
                {address ? `This version has no ${address}.` : "Pick an address to see its attributes."}
              </p>
            )}
          </div>
        </div>
      )}
    </>
  );
}
