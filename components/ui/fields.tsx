import clsx from "clsx";
import { type ChangeEvent, type ComponentProps, type ElementType, type ReactNode, useId } from "react";
import { CheckboxInput } from "./checkbox-input";

type Labelled = Readonly<{ label: ReactNode; hint?: ReactNode; error?: string }>;
/** A control in a toolbar has no room for a label. */
type Unlabelled = Readonly<{ "aria-label": string; label?: never; hint?: never; error?: never }>;
type Extras = Readonly<{
  /** The text is an address, a key or the like: monospace, with no spelling check and no suggestions. */
  code?: boolean;
  onValue?(value: string): void;
}>;
type FieldProps<Tag extends ElementType> = ComponentProps<Tag> & (Labelled | Unlabelled) & Extras;
type Option = string | readonly [value: string | number, label: string];

const controlStyle =
  "w-full min-w-0 rounded-md border border-edge/60 bg-surface px-2.5 py-1.5 text-sm placeholder:text-muted [[readonly]]:bg-subtle aria-invalid:border-red";

export const FieldError = (props: ComponentProps<"p">): ReactNode => (
  <p role="alert" {...props} className="text-xs font-medium wrap-anywhere whitespace-pre-wrap text-red" />
);

type AnyField = FieldProps<"input" | "textarea" | "select"> & Readonly<{ as: ElementType }>;

function Field({ as: Control, label, hint, error, code, onValue, className, ...props }: AnyField): ReactNode {
  const id = useId();
  const control = (
    <Control
      id={id}
      aria-describedby={clsx(error && `${id}-error`, hint && `${id}-hint`) || undefined}
      aria-invalid={error ? true : undefined}
      onChange={onValue && (({ target }: ChangeEvent<HTMLInputElement>) => onValue(target.value))}
      {...(code && { spellCheck: false, autoComplete: "off" })}
      {...props}
      className={clsx(controlStyle, code && "font-mono", className)}
    />
  );
  if (!label) return control;
  return (
    <div data-field className="grid grid-cols-1 content-start gap-1">
      <label htmlFor={id} className="text-sm font-medium">
        {label}
      </label>
      {control}
      {error && <FieldError id={`${id}-error`}>{error}</FieldError>}
      {hint && (
        <div id={`${id}-hint`} className="text-xs text-muted">
          {hint}
        </div>
      )}
    </div>
  );
}

export const Input = (props: FieldProps<"input">): ReactNode => <Field as="input" {...props} />;

/** The label shows in the field while that is empty. */
export function SearchInput({
  label,
  ...props
}: ComponentProps<"input"> & Extras & Readonly<{ label: string }>): ReactNode {
  return <Field as="input" type="search" {...props} aria-label={label} placeholder={label} />;
}

export function Textarea({ className, ...props }: FieldProps<"textarea">): ReactNode {
  return <Field as="textarea" {...props} className={clsx("field-sizing-content", className)} />;
}

export function Select({
  options,
  ...props
}: FieldProps<"select"> & Readonly<{ options: Iterable<Option> }>): ReactNode {
  const pairs = Array.from(options, (option) => (typeof option === "string" ? [option, option] : option));
  return (
    <Field as="select" {...props}>
      {props.children}
      {pairs.map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </Field>
  );
}

type CheckboxProps = Omit<Labelled, "error"> & ComponentProps<"input"> & Readonly<{ onValue?(checked: boolean): void }>;

export function Checkbox({ label, hint, onValue, ...props }: CheckboxProps): ReactNode {
  const onChange = onValue && (({ target }: ChangeEvent<HTMLInputElement>) => onValue(target.checked));
  return (
    <label className="flex items-start gap-2 text-sm">
      <CheckboxInput onChange={onChange} {...props} className="mt-0.5 size-3.5 shrink-0" />
      <span className="min-w-0">
        {label}
        {hint && <span className="block text-xs text-muted">{hint}</span>}
      </span>
    </label>
  );
}
