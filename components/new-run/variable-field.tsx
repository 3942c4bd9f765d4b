import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Input, Select, Textarea } from "@/components/ui/fields";
import { PROMOTED, type VariableView } from "@/lib/review/variables";
import type { TypedValue } from "@/lib/server/drafts/content";

type Props = Readonly<{
  variable: VariableView;
  /** What the user has typed for this run. */
  given?: TypedValue;
  error?: string;
  /** Null takes back this run's value, and any carried from an earlier one. */
  onChange(text: string | null): void;
}>;

export function VariableField({
  variable: { name, description, constraint, type, sensitive, masked, origin, overrides, text },
  given,
  error,
  onChange,
}: Props): ReactNode {
  const typed = given?.text ?? undefined;
  const isGiven = !!given && given.text !== null;
  const missing = !isGiven && !origin;
  const canReset = isGiven || origin === PROMOTED || origin?.startsWith("run ");
  const control = {
    label: <span className="font-mono wrap-anywhere">{name}</span>,
    hint: (
      <>
        {description && <span className="block">{description}</span>}
        <span className="flex flex-wrap items-center gap-x-1.5">
          {missing && <Badge tone="amber">needs a value</Badge>}
          <span className="max-w-full truncate font-mono" title={constraint}>
            {constraint}
          </span>
          {sensitive && <span>· sensitive</span>}
          {!missing && <span>· from {isGiven ? "this run" : origin}</span>}
          {overrides && <span>· overrides {overrides}</span>}
          {canReset && (
            <button type="button" aria-label={`Reset ${name}`} onClick={() => onChange(null)} className="link">
              Reset
            </button>
          )}
        </span>
      </>
    ),
    value: typed ?? text ?? "",
    placeholder: isGiven && typed === undefined ? "As typed in your draft" : masked && origin ? "Unchanged" : undefined,
    error,
    onValue: onChange,
    code: true,
  };

  if (type === "bool") {
    return (
      <Select {...control} options={["true", "false"]}>
        <option value="" disabled />
      </Select>
    );
  }
  if (type === "number") return <Input {...control} inputMode="decimal" type={masked ? "password" : "text"} />;
  // A password field would drop the line breaks of a pasted key.
  const hidden = masked ? " [-webkit-text-security:disc] placeholder-shown:[-webkit-text-security:none]" : "";
  return <Textarea {...control} rows={1} className={`max-h-64 resize-none${hidden}`} />;
}
