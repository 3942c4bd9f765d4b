import type { ReactNode } from "react";

type Props = Readonly<{
  label: string;
  /** Each value's name. */
  options: Readonly<Record<string, string>>;
  setting: readonly [chosen: string, choose: (value: string) => void];
}>;

/** A few buttons, of which one is pressed. */
export function Choice({ label, options, setting: [chosen, choose] }: Props): ReactNode {
  return (
    <div role="group" aria-label={label} title={label} className="flex rounded-md bg-subtle p-0.5 text-xs font-medium">
      {Object.entries(options).map(([value, name]) => (
        <button
          key={value}
          type="button"
          aria-pressed={value === chosen}
          onClick={() => choose(value)}
          className="h-6 rounded px-1.5 whitespace-nowrap text-muted hover:text-ink aria-pressed:bg-surface aria-pressed:text-ink aria-pressed:shadow-xs"
        >
          {name}
        </button>
      ))}
    </div>
  );
}
