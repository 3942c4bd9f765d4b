import type { Metadata } from "next";
import type { ReactNode } from "react";
import { authorizePage, orNotFound } from "@/app/access";
import { type SearchParams, textParams } from "@/app/params";
import { PolicyForm } from "@/components/policies/policy-form";
import { describePolicy } from "@/lib/server/policies/custom";
import { EVERYWHERE, labelScopes } from "@/lib/server/policies/scopes";

export const metadata: Metadata = { title: "Policy" };

export default async function PolicyPage({ searchParams }: SearchParams): Promise<ReactNode> {
  const grant = await authorizePage("server.policies", {});
  const { id } = await textParams(searchParams);
  const policy = id ? await orNotFound(describePolicy(grant, id)) : undefined;
  const [scopeLabel] = (await labelScopes(grant, [policy?.scope ?? EVERYWHERE])).values();
  return <PolicyForm key={id} policy={policy} scopeLabel={scopeLabel} />;
}
