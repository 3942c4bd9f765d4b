import clsx from "clsx";

export type Look = "primary" | "plain" | "quiet" | "danger";

const LOOKS: Record<Look, string> = {
  primary: "border-accent bg-accent text-on-accent hover:opacity-90",
  plain: "bg-surface hover:bg-subtle",
  quiet: "border-transparent text-muted hover:bg-subtle hover:text-ink",
  danger: "bg-surface text-red hover:bg-red/10",
};

/** For a link that should look like a button, too. */
export const buttonStyle = (look: Look = "plain"): string =>
  clsx(
    "inline-flex h-8 shrink-0 items-center justify-center gap-1.5 rounded-md border px-3 text-sm font-medium whitespace-nowrap",
    LOOKS[look],
  );
