"use client";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { setRuleLevelsAction } from "@/app/actions/policies";
import { useLeaveQuestion } from "@/components/hooks/use-leave-question";
import { ActionForm } from "@/components/ui/action-form";
import { Input, Select } from "@/components/ui/fields";
import type { LevelsView } from "@/lib/server/policies/levels";
import { ScopeSelect } from "./scope-select";

const LEVEL_NAMES = { off: "Off", warn: "Warn", block: "Block" } as const;

type Choice = keyof typeof LEVEL_NAMES;
type Props = Readonly<{ scope: string; scopeLabel: string; view: LevelsView }>;

/** Give it a `key` for each scope. */
export function LevelsForm({ scope, scopeLabel, view }: Props): ReactNode {
  const router = useRouter();
  const isWidest = scope === "all";
  const [levels, setLevels] = useState(() => new Map(view.rules.map(({ name, level }) => [name, level])));
  const [isUnsaved, setIsUnsaved] = useState(false);
  // Staying puts the choice of scope back.
  const [refusals, setRefusals] = useState(0);
  useLeaveQuestion(isUnsaved);
  function showScope(next: string): void {
    if (!isUnsaved || confirm("Leave without saving your changes?")) router.push(`?scope=${next}`);
    else setRefusals(refusals + 1);
  }
  const chosen = Object.fromEntries([...levels].flatMap(([name, level]) => (level ? [[name, level]] : [])));
  return (
    <div className="grid grid-cols-1 gap-4 p-4">
      <div className="max-w-sm">
        <ScopeSelect
          key={refusals}
          label="Rules for"
          chosen={[scope, scopeLabel]}
          onValue={showScope}
          notes={Object.fromEntries(view.scopesInUse.map((id) => [id, " (has its own)"]))}
          hint="A workspace’s own level wins over its project’s, and that over the one for all."
        />
      </div>
      <ActionForm
        action={setRuleLevelsAction}
        input={{ scope, levels: chosen }}
        version={view.version}
        submit="Save rules"
        onDone={() => (setIsUnsaved(false), toast.success("Saved. Waiting plans are being checked again."))}
      >
        <ul className="min-w-0 divide-y border-y" onChange={() => setIsUnsaved(true)}>
          {view.rules.map(({ name, title, description, source, inherited }) => (
            <li key={name} className="grid grid-cols-1 gap-x-4 gap-y-2 py-3 sm:grid-cols-[minmax(0,1fr)_11rem]">
              <div className="min-w-0">
                <div className="font-medium">{title}</div>
                <p className="text-sm text-muted">{description}</p>
                {name === "listed_registries" && (
                  <div className="my-2 max-w-lg">
                    <Input
                      code
                      name="registries"
                      label="Registries"
                      defaultValue={view.registries.join(", ")}
                      placeholder={view.inheritedRegistries.join(", ")}
                      hint="Such as ghcr.io/acme, registry.internal:5000, or docker.io/library for official images."
                    />
                  </div>
                )}
                {name === "tried_first" && (
                  <div className="my-2 max-w-48">
                    <Input
                      name="healthyMinutes"
                      label="Least healthy time, in minutes"
                      inputMode="numeric"
                      defaultValue={view.healthyMinutes ?? ""}
                      placeholder={String(view.inheritedHealthyMinutes)}
                    />
                  </div>
                )}
                {source && (
                  <details className="text-sm">
                    <summary className="w-fit text-muted">How it is written</summary>
                    <pre className="mt-1 rounded border bg-subtle p-2 font-mono text-xs whitespace-pre-wrap">
                      {source}
                    </pre>
                  </details>
                )}
              </div>
              <Select
                aria-label={title}
                className="self-start"
                value={levels.get(name) ?? (isWidest ? "off" : "")}
                onValue={(level) => setLevels(new Map(levels).set(name, (level || undefined) as Choice | undefined))}
                options={Object.entries(LEVEL_NAMES)}
              >
                {!isWidest && <option value="">Inherit ({LEVEL_NAMES[inherited]})</option>}
              </Select>
            </li>
          ))}
        </ul>
      </ActionForm>
    </div>
  );
}
