import type { ReactNode } from "react";
import { ContainerCard } from "@/components/container/container-card";
import { Rows } from "@/components/diff/rows";
import { RestartButton } from "@/components/on-call/restart-button";
import { RevealButton } from "@/components/on-call/reveal-button";
import { SourceFile } from "@/components/source/source-file";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { plural } from "@/components/ui/plural";
import type { ContainerHealth } from "@/lib/server/health/health";
import { sortAttributes } from "@/lib/server/history/configured";
import type { Neighbour, ResourceDetails } from "@/lib/server/history/resources";
import { AddressActions } from "./address-actions";
import { resourcesHref } from "./links";

type Place = Readonly<{ workspace: string; /** Set for an old version. */ serial?: number }>;
type Props = Place &
  Readonly<{
    address: string;
    resource: ResourceDetails;
    /** For a container or a Swarm service of the current version. */
    container?: ContainerHealth;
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

/** A container has some sixty attributes, and its author wrote a handful. */
async function ConfiguredFirst({ attributes, source }: ResourceDetails): Promise<ReactNode> {
  const { configured, others } = await sortAttributes(attributes, source);
  return (
    <div className="grid grid-cols-1 gap-3 p-4">
      <Rows rows={configured} linked />
      <details>
        <summary className="py-1 text-sm text-muted">
          {plural(others.length, "more attribute")}: defaults, and what Docker filled in
        </summary>
        <Rows rows={others} linked />
      </details>
    </div>
  );
}

export function Resource({
  workspace,
  serial,
  address,
  resource,
  container,
  snapshots,
  children,
  ...may
}: Props): ReactNode {
  const { mayPlan, mayRestart, mayReveal } = may;
  const { mode, tainted, attributes, gone, isContainer, source, needs, neededBy } = resource;
  const isPresent = !gone && serial === undefined;
  const isDeposed = address.endsWith(")");
  const badge = tainted && <Badge tone="amber">tainted</Badge>;
  const planners = mayPlan && isPresent && mode === "managed" && !isDeposed && (
    <AddressActions {...{ workspace, address }} />
  );
  return (
    <>
      {container ? (
        <>
          <ContainerCard
            {...{ container, badge }}
            actions={mayRestart && isContainer && <RestartButton {...{ workspace, address }} />}
          />
          {children}
        </>
      ) : (
        <div className="flex flex-wrap items-center gap-2">
          <h2 className="mr-auto min-w-0 font-mono font-semibold wrap-anywhere">
            {address} {badge}
          </h2>
          {planners}
        </div>
      )}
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
      {snapshots}
      <Section
        title="Attributes"
        actions={
          <>
            {mayReveal && isPresent && <RevealButton {...{ workspace, address }} names={resource.secrets} />}
            {container && planners}
          </>
        }
      >
        {container || isContainer ? (
          <ConfiguredFirst {...resource} />
        ) : (
          <div tabIndex={0} className="max-h-96 overflow-y-auto p-4 -outline-offset-2">
            <Rows rows={attributes} linked />
          </div>
        )}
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
              key={source.ofRun}
              workspace={workspace}
              uploadId={source.uploadId}
              ofRun={source.ofRun}
              path={source.location.file}
              mark={source.location}
            />
          </div>
        ) : (
          <p className="p-4 text-sm text-muted">The files that were last applied do not declare it.</p>
        )}
      </Section>
      {!container && children}
    </>
  );
}
