import Link from "next/link";
import type { ReactNode } from "react";
import { authorizeLivePage, orNotFound } from "@/app/access";
import { addressIn, pageParam, serialsIn, textParams, type WorkspaceParams } from "@/app/params";
import { Rows } from "@/components/diff/rows";
import { type Trouble, troublesOf } from "@/components/health/troubles";
import { KeepLive } from "@/components/live/keep-live";
import { RevealButton } from "@/components/on-call/reveal-button";
import { SnapshotList } from "@/components/snapshots/snapshot-list";
import { SnapshotTotals } from "@/components/snapshots/snapshot-totals";
import { EmptyState } from "@/components/ui/empty-state";
import { ButtonLink } from "@/components/ui/link";
import { Section } from "@/components/ui/page";
import { Pager } from "@/components/ui/pager";
import { AddressTree } from "@/components/workspace/address-tree";
import { InstanceList } from "@/components/workspace/instance-list";
import { resourcesHref, versionsQuery } from "@/components/workspace/links";
import { Resource } from "@/components/workspace/resource";
import { StateGraph } from "@/components/workspace/state-graph";
import { Timeline } from "@/components/workspace/timeline";
import { mayPlanIn, VersionActions } from "@/components/workspace/version-actions";
import { VersionLine } from "@/components/workspace/version-line";
import type { Grant } from "@/lib/server/access/authorize";
import { allows } from "@/lib/server/access/permissions";
import { containerTimeline } from "@/lib/server/containers/history";
import { type ContainerHealth, workspaceHealth } from "@/lib/server/health/health";
import { instancesOf } from "@/lib/server/history/instances";
import { describeResource, goneAddresses, type VersionContents, versionContents } from "@/lib/server/history/resources";
import { mayReveal, secretNames } from "@/lib/server/history/reveal";
import { resourceTimeline } from "@/lib/server/history/timeline";
import { describeVersions, outputRows, readOutputs } from "@/lib/server/history/versions";
import { abridgeRows, withRowsAbridged } from "@/lib/server/large-values/abridge";
import { sourceOf } from "@/lib/server/large-values/places";

type Shown = Readonly<{
  grant: Grant<"workspace.read">;
  serial: number;
  contents: VersionContents;
  troubles: readonly Trouble[];
  /** For links, which name a version only if it is an old one. */
  place: Readonly<{ workspace: string; serial?: number }>;
}>;

async function OldVersion({ grant, serial, place }: Shown): Promise<ReactNode> {
  const version = (await describeVersions(grant, [serial])).get(serial);
  return (
    <section aria-label="An old version" className="card flex flex-wrap items-center gap-2 border-blue/40 px-4 py-3">
      <p className="basis-full text-sm">
        This is version {serial}, as it was.{" "}
        <Link href={resourcesHref(place.workspace)} className="link">
          See the current one
        </Link>
        .
      </p>
      {version && <VersionLine version={version} />}
      <ButtonLink href={`/workspaces/${place.workspace}/history/compare?${versionsQuery(serial)}`}>
        Compare with current
      </ButtonLink>
      {version && <VersionActions {...{ grant, version }} />}
    </section>
  );
}

async function Overview({ grant, serial, contents, troubles, place }: Shown): Promise<ReactNode> {
  const outputs = await outputRows(grant, serial);
  const secrets = mayReveal(grant) && place.serial === undefined ? secretNames(await readOutputs(grant)) : [];
  const adopt = mayPlanIn(grant) && allows(grant.role, "workspace.adopt") && place.serial === undefined && (
    <ButtonLink href={`/workspaces/${place.workspace}/adopt`} className="justify-self-start">
      Adopt what already runs…
    </ButtonLink>
  );
  return (
    <>
      {outputs.length > 0 && (
        <Section title="Outputs" actions={<RevealButton workspace={place.workspace} names={secrets} />}>
          <div className="p-4">
            <Rows rows={outputs} linked />
          </div>
        </Section>
      )}
      {contents.addresses.length > 0 ? (
        <>
          <StateGraph key={serial} {...place} {...contents} troubles={troubles} />
          {adopt}
        </>
      ) : (
        <EmptyState title="No resources" action={adopt}>
          What an apply creates is listed here, by address.
        </EmptyState>
      )}
      {place.serial === undefined && <SnapshotTotals grant={grant} />}
    </>
  );
}

async function OneAddress({
  grant,
  serial,
  contents,
  place,
  address,
  container,
  page,
}: Shown & Readonly<{ address: string; container?: ContainerHealth; page: number }>): Promise<ReactNode> {
  const resource = await describeResource(grant, serial, contents, address);
  const instances = !resource || resource.gone ? await instancesOf(grant, serial, contents, address) : [];
  const list = instances.length > 0 && <InstanceList {...place} {...{ address, instances }} />;
  if (!resource)
    return (
      list || <EmptyState title="No such address">This version has no {address}, and no earlier one had it.</EmptyState>
    );
  const { entries, hasMore } = container
    ? await containerTimeline(grant, { key: address, page })
    : await resourceTimeline(grant, { key: address, serial, page });
  const attributes = abridgeRows(resource.attributes, sourceOf(grant, { in: "attributes", serial, address }));
  const history = entries.map((entry) =>
    "rows" in entry
      ? withRowsAbridged(entry, sourceOf(grant, { in: "history", serial, address, at: entry.version.serial }))
      : entry,
  );
  const snapshots = place.serial === undefined && (
    <SnapshotList {...{ grant, address }} isPresent={resource.isVolume && !resource.gone} />
  );
  return (
    <>
      {list}
      <Resource
        key={address}
        {...place}
        {...{ address, container, snapshots }}
        resource={{ ...resource, attributes }}
        mayPlan={mayPlanIn(grant)}
        mayRestart={allows(grant.role, "workspace.restart")}
        mayReveal={mayReveal(grant)}
      >
        <Timeline entries={history} isShort={!!container} />
        <Pager page={page} hasMore={hasMore} query={{ address, ...(place.serial && { serial: String(serial) }) }} />
      </Resource>
    </>
  );
}

export default async function ResourcesPage({ params, searchParams }: WorkspaceParams): Promise<ReactNode> {
  const { grant, version } = await authorizeLivePage({ workspace: (await params).name });
  const query = await textParams(searchParams);
  const [address, [serial = grant.workspace.serial]] = [addressIn(query.address), serialsIn(query.serial)];
  const isOld = serial !== grant.workspace.serial;
  const place = { workspace: grant.workspace.name, serial: isOld ? serial : undefined };
  const contents = await orNotFound(versionContents(grant, serial));
  const gone = isOld ? [] : await goneAddresses(grant);
  const containers = isOld ? [] : (await workspaceHealth(grant)).containers;
  const [troubles, container] = [troublesOf(containers), containers.find((one) => one.address === address)];
  const shown = { grant, serial, contents, troubles, place };
  const hasTree = contents.addresses.length + gone.length > 0;
  return (
    <>
      {isOld ? <OldVersion {...shown} /> : <KeepLive version={version} />}
      <div className={`grid grid-cols-1 items-start gap-5 ${hasTree ? "lg:grid-cols-[20rem_minmax(0,1fr)]" : ""}`}>
        {hasTree && (
          // On a phone the tree would push what is wrong with a container out of sight.
          <div className={container ? "hidden lg:contents" : "contents"}>
            {" "}
            <AddressTree {...place} selected={address} addresses={contents.addresses} {...{ gone, troubles }} />
          </div>
        )}
        <div className="grid grid-cols-1 gap-5">
          {address ? (
            <OneAddress {...shown} {...{ address, container }} page={await pageParam(searchParams)} />
          ) : (
            <Overview {...shown} />
          )}
        </div>
      </div>
    </>
  );
}
