import Form from "next/form";
import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import { serialsIn, type WorkspaceParams } from "@/app/params";
import { Counts } from "@/components/diff/kinds";
import { ReviewPanes } from "@/components/review/review-panes";
import { Button } from "@/components/ui/button";
import { Input } from "@/components/ui/fields";
import { Notice } from "@/components/ui/notice";
import { versionsQuery } from "@/components/workspace/links";
import { VersionActions } from "@/components/workspace/version-actions";
import { VersionLine } from "@/components/workspace/version-line";
import { countKinds } from "@/lib/review/diff/kinds";
import type { Grant } from "@/lib/server/access/authorize";
import { toRefusal } from "@/lib/server/errors";
import { openComparison, type Range, rangeOf } from "@/lib/server/history/compare";
import { describeVersions } from "@/lib/server/history/versions";

async function Comparison({
  grant,
  range: { from, to },
}: Readonly<{ grant: Grant<"workspace.read">; range: Range }>): Promise<ReactNode> {
  const versions = await describeVersions(grant, [from, to]);
  const { review } = await openComparison(grant, { from, to });
  const url = `/api/workspaces/${grant.workspace.name}/comparison?${versionsQuery(from, to)}`;
  return (
    <div className="card overflow-hidden">
      <div className="grid grid-cols-1 border-b max-lg:divide-y lg:grid-cols-2 lg:divide-x">
        {[versions.get(from), versions.get(to)].map((version, index) => (
          <div key={index} className="flex flex-wrap items-center gap-2 px-4 py-3">
            {version ? <VersionLine version={version} /> : <span className="text-muted">The empty workspace</span>}
            {version && <VersionActions {...{ grant, version }} />}
          </div>
        ))}
      </div>
      <h2 className="flex flex-wrap gap-x-4 border-b px-4 py-2 text-sm">
        <span className="font-semibold">
          From version {from} to version {to}
        </span>
        <Counts counts={countKinds(review.changes)} />
      </h2>
      <div className="flex flex-col lg:h-[68dvh]">
        <ReviewPanes key={url} url={url} />
      </div>
    </div>
  );
}

export default async function ComparePage({ params, searchParams }: WorkspaceParams): Promise<ReactNode> {
  const grant = await authorizePage("workspace.read", { workspace: (await params).name });
  const asked = serialsIn((await searchParams).version);
  const range = await rangeOf(grant, asked).catch(toRefusal);
  const [from, to] = "from" in range ? [range.from, range.to] : asked;
  const field = { name: "version", type: "number", min: 0, max: grant.workspace.serial, required: true };
  return (
    <>
      <Form key={`${from} ${to}`} action="" className="flex flex-wrap items-end gap-3 [&>div]:w-28">
        <Input label="From version" defaultValue={from} {...field} />
        <Input label="To version" defaultValue={to} {...field} />
        <Button type="submit">Compare</Button>
      </Form>
      {"from" in range ? <Comparison {...{ grant, range }} /> : <Notice tone="red">{range.message}</Notice>}
    </>
  );
}
