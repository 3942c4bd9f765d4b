import type { Metadata } from "next";
import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import { removePolicyAction } from "@/app/actions/policies";
import { type SearchParams, textParams } from "@/app/params";
import { LevelsForm } from "@/components/policies/levels-form";
import { Badge } from "@/components/ui/badge";
import { EmptyState } from "@/components/ui/empty-state";
import { DangerDialog } from "@/components/ui/form-dialog";
import { ButtonLink } from "@/components/ui/link";
import { ListRow } from "@/components/ui/list-row";
import { Section } from "@/components/ui/page";
import { listPolicies, type PolicyListing } from "@/lib/server/policies/custom";
import { describeLevels } from "@/lib/server/policies/levels";
import { labelScopes, scopeOrEverywhere } from "@/lib/server/policies/scopes";

export const metadata: Metadata = { title: "Policies" };

function PolicyRow({ policy, place }: Readonly<{ policy: PolicyListing; place?: string }>): ReactNode {
  const { id, name, isOn, rules, version } = policy;
  const levels = rules.map((rule) => `${rule.name} ${rule.level}s`).join(", ");
  return (
    <ListRow title={name} badge={!isOn && <Badge>Off</Badge>} detail={`${place} · ${levels}`}>
      <ButtonLink href={`/settings/policies/edit?id=${id}`}>Edit</ButtonLink>
      <DangerDialog
        opener="Remove"
        title="Remove this policy"
        description={`The rules of ${name} no longer hold, even for plans that wait. To keep its text, edit it and take it out of force instead.`}
        action={removePolicyAction}
        input={{ id }}
        version={version}
        submit="Remove policy"
      />
    </ListRow>
  );
}

export default async function PolicySettingsPage({ searchParams }: SearchParams): Promise<ReactNode> {
  const grant = await authorizePage("server.policies", {});
  const policies = await listPolicies(grant);
  const scope = await scopeOrEverywhere(grant, (await textParams(searchParams)).scope);
  const places = await labelScopes(grant, [scope, ...policies.map(({ scope }) => scope)]);
  return (
    <>
      <Section
        title="Built-in rules"
        description="A rule that blocks stops Approve and Apply, for plans that already wait too."
      >
        <LevelsForm
          key={scope}
          scope={scope}
          scopeLabel={places.get(scope)!}
          view={await describeLevels(grant, scope)}
        />
      </Section>
      <Section
        title="Custom policies"
        description="Rules of your own, in the same language."
        actions={<ButtonLink href="/settings/policies/edit">New policy</ButtonLink>}
      >
        {policies.length === 0 && (
          <EmptyState title="No custom policies">Write one, and try it on recent runs before you save it.</EmptyState>
        )}
        <ul className="divide-y">
          {policies.map((policy) => (
            <PolicyRow key={policy.id} policy={policy} place={places.get(policy.scope)} />
          ))}
        </ul>
      </Section>
    </>
  );
}
