import type { ReactNode } from "react";
import { Rows } from "@/components/diff/rows";
import { RestartButton } from "@/components/on-call/restart-button";
import { RevealButton } from "@/components/on-call/reveal-button";
import { SourceFile } from "@/components/source/source-file";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import type { Neighbour, ResourceDetails } from "@/lib/server/history/resources";
import { AddressActions } from "./address-actions";
import { resourcesHref } from "./links";
import { LiveContainer } from "./live-container";

type Place = Readonly<{ workspace: string; /** Set for an old version. */ serial?: number }>;
type Props = Place &
  Readonly<{
    address: string;
    resource: ResourceDetails;
    mayPlan: boolean;
    mayRestart: boolean;
    mayReveal: boolean;
    snapshots: ReactNode;
    /** The timeline. */ children: ReactNode;
  }>;

function Neighbours({
  title,
  blocks,
  workspace,
  serial,
}: Place & Readonly<{ title: string; blocks: readonly Neighbour[] }>): ReactNode {
  return (
    <Section title={title}>
      <ul aria-label={title} className="max-h-48 overflow-y-auto px-4 py-2 text-xs">
        {blocks.map(({ block, key, count }) => (
          <li key={block}>
            <Link
              href={resourcesHref(workspace, { address: key, serial })}
              className="link inline-block py-1 font-mono wrap-anywhere"
            >
              {count > 1 ? `${block} ×${count}` : key}
            </Link>
          </li>
        ))}
        {blocks.length === 0 && <li className="py-1 text-muted">No other resource.</li>}
      </ul>
    </Section>
  );
}

export function Resource({ workspace, serial, address, resource, snapshots, children, ...may }: Props): ReactNode {
  const { mayPlan, mayRestart, mayReveal } = may;
  const { mode, tainted, attributes, gone, isContainer, source, needs, neededBy } = resource;
  const isPresent = !gone && serial === undefined;
  const isDeposed = address.endsWith(")");
  return (
    <>
      <div className="flex flex-wrap items-center gap-2">
        <h2 className="mr-auto min-w-0 font-mono font-semibold wrap-anywhere">
          {address} {tainted && <Badge tone="amber">tainted</Badge>}
        </h2>
        {mayRestart && isContainer && isPresent && !isDeposed && <RestartButton {...{ workspace, address }} />}
        {mayPlan && isPresent && mode === "managed" && !isDeposed && <AddressActions {...{ workspace, address }} />}
      </div>
      {gone && (
        <Notice tone="blue">
          {gone.movedTo ? (
            <>
              In version {gone.serial} it moved to{" "}
              <Link href={resourcesHref(workspace, { address: gone.movedTo, serial })} className="link font-mono">
                {gone.movedTo}
              </Link>
              .
            </>
          ) : (
            `It left state in version ${gone.serial}.`
          )}{" "}
          This is how it was before that.
        </Notice>
      )}
      {isContainer && isPresent && <LiveContainer {...{ workspace, address }} />}
      {snapshots}
      <Section
        title="Attributes"
        actions={mayReveal && isPresent && <RevealButton {...{ workspace, address }} names={resource.secrets} />}
      >
        <div tabIndex={0} className="max-h-96 overflow-y-auto p-4 -outline-offset-2">
          <Rows rows={attributes} linked />
        </div>
      </Section>
      <div className="grid grid-cols-1 gap-5 sm:grid-cols-2">
        <Neighbours title="It needs" blocks={needs} {...{ workspace, serial }} />
        <Neighbours title="Needed by" blocks={neededBy} {...{ workspace, serial }} />
      </div>
      <Section title="Source" description={source && `${source.location.file}:${source.location.line}`}>
        {source ? (
          // The editor scrolls to its mark, and the page with it unless something sticky is in between.
          <div className="sticky flex h-72 flex-col">
            <SourceFile
              key={source.uploadId}
              workspace={workspace}
              uploadId={source.uploadId}
              path={source.location.file}
              mark={source.location}
            />
          </div>
        ) : (
          <p className="p-4 text-sm text-muted">The files that were last applied do not declare it.</p>
        )}
      </Section>
      {children}
    </>
  );
}
