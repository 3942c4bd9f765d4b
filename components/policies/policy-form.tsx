"use client";
import dynamic from "next/dynamic";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { savePolicyAction, tryPolicyAction } from "@/app/actions/policies";
import { useLeaveQuestion } from "@/components/hooks/use-leave-question";
import { dataOf, useTask } from "@/components/hooks/use-task";
import { ActionForm } from "@/components/ui/action-form";
import { Button } from "@/components/ui/button";
import { Checkbox, Input } from "@/components/ui/fields";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { NEW } from "@/lib/server/new-version";
import type { PolicyView } from "@/lib/server/policies/custom";
import type { Trial } from "@/lib/server/policies/trials";
import { ScopeSelect } from "./scope-select";
import { TrialResults } from "./trial-results";

const RulesEditor = dynamic(() => import("./rules-editor"), { ssr: false });

const EXAMPLE = `rule "not_root" {
  level   = "warn"               # or "block"
  types   = ["docker_container"] # without this, the rule is asked once, about the whole run
  require = !contains(["root", "0"], split(":", coalesce(change.after.user, "root"))[0])
  message = "\${change.after.name} may run as root."
  fix     = "Set user."
}
`;

type Props = Readonly<{ policy?: PolicyView; scopeLabel: string }>;

export function PolicyForm({ policy, scopeLabel }: Props): ReactNode {
  const router = useRouter();
  const first = { name: policy?.name ?? "", scope: policy?.scope ?? "all", source: policy?.source ?? EXAMPLE };
  const [draft, setDraft] = useState({ ...first, isOn: policy?.isOn ?? true });
  const [isUnsaved, setIsUnsaved] = useState(false);
  const [tried, setTried] = useState<Readonly<{ trial: Trial; source: string; scope: string }>>();
  const task = useTask({ refresh: false });
  useLeaveQuestion(isUnsaved);
  const { source, scope } = draft;
  function edit(changes: Partial<typeof draft>): void {
    setDraft((old) => ({ ...old, ...changes }));
    setIsUnsaved(true);
  }
  const tryIt = (): void =>
    task.run(async () => {
      setTried(undefined);
      setTried({ source, scope, trial: await dataOf(tryPolicyAction({ source, scope })) });
    });
  return (
    <>
      <Section title={policy ? `Policy ${policy.name}` : "New policy"} description="One or more rules, in HCL.">
        <div className="p-4">
          <ActionForm
            action={savePolicyAction}
            input={{ ...draft, id: policy?.id }}
            version={policy?.version ?? NEW}
            submit="Save policy"
            onDone={() => (setIsUnsaved(false), router.push("/settings/policies"))}
          >
            <div className="grid grid-cols-1 gap-4 sm:grid-cols-2">
              <Input name="name" label="Name" required value={draft.name} onValue={(name) => edit({ name })} />
              <ScopeSelect
                name="scope"
                label="Holds for"
                chosen={[first.scope, scopeLabel]}
                onValue={(scope) => edit({ scope })}
              />
            </div>
            <div className="flex h-64 min-w-0 resize-y flex-col overflow-hidden rounded-md border border-edge/60">
              <RulesEditor text={first.source} onChange={(source) => edit({ source })} />
            </div>
            <p className="text-xs text-muted">
              A rule reads <code>change</code> (address, type, action, before, after, image) and <code>run</code>{" "}
              (workspace, changes), with all of Terraform’s functions.
            </p>
            <Checkbox label="In force" checked={draft.isOn} onValue={(isOn) => edit({ isOn })} />
          </ActionForm>
        </div>
      </Section>
      <Section
        title="Try it first"
        description="Asks these rules of recent runs, and of what is applied now. It saves nothing, and reads no secret."
        actions={
          <Button busy={task.busy} onClick={tryIt}>
            Try the rules
          </Button>
        }
      >
        <div aria-live="polite" className="grid grid-cols-1 gap-4 p-4 empty:hidden">
          {task.error && <Notice tone="red">{task.error}</Notice>}
          {tried && (tried.source !== source || tried.scope !== scope) && (
            <Notice tone="amber">The policy has been edited since this trial.</Notice>
          )}
          {tried && <TrialResults trial={tried.trial} />}
        </div>
      </Section>
    </>
  );
}
