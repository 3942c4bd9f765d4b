import clsx from "clsx";
import { type ComponentProps, type ReactNode, useId } from "react";

type Labelled = Readonly<{ label: ReactNode; hint?: ReactNode }>;
type ControlProps = Readonly<{ id: string; "aria-describedby"?: string }>;

export const controlStyle =
  "w-full min-w-0 rounded-md border border-edge/60 bg-surface px-2.5 py-1.5 text-sm placeholder:text-muted [[readonly]]:bg-subtle aria-invalid:border-red";

function Field({
  label,
  hint,
  children,
}: Labelled & Readonly<{ children(props: ControlProps): ReactNode }>): ReactNode {
  const id = useId();
  return (
    <div className="grid grid-cols-1 content-start gap-1">
      <label htmlFor={id} className="text-sm font-medium">
        {label}
      </label>
      {children({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && (
        <div id={`${id}-hint`} className="text-xs text-muted">
          {hint}
        </div>
      )}
    </div>
  );
}

export function Input({ label, hint, className, ...props }: Labelled & ComponentProps<"input">): ReactNode {
  return (
    <Field {...{ label, hint }}>
      {(control) => <input {...control} {...props} className={clsx(controlStyle, className)} />}
    </Field>
  );
}

export function Textarea({ label, hint, className, ...props }: Labelled & ComponentProps<"textarea">): ReactNode {
  return (
    <Field {...{ label, hint }}>
      {(control) => (
        <textarea {...control} {...props} className={clsx(controlStyle, "field-sizing-content", className)} />
      )}
    </Field>
  );
}

export function Select({ label, hint, className, ...props }: Labelled & ComponentProps<"select">): ReactNode {
  return (
    <Field {...{ label, hint }}>
      {(control) => <select {...control} {...props} className={clsx(controlStyle, className)} />}
    </Field>
  );
}

export function Checkbox({ label, hint, ...props }: Labelled & ComponentProps<"input">): ReactNode {
  return (
    <label className="flex items-start gap-2 text-sm">
      <input type="checkbox" {...props} className="mt-0.5 size-3.5 shrink-0" />
      <span className="min-w-0">
        {label}
        {hint && <span className="block text-xs text-muted">{hint}</span>}
      </span>
    </label>
  );
}
