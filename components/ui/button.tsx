"use client";
import clsx from "clsx";
import { LoaderCircle } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { useHydrated } from "@/components/hooks/use-hydrated";
import { buttonStyle, type Look } from "./button-style";

export type ButtonProps = ComponentProps<"button"> & Readonly<{ look?: Look; busy?: boolean }>;

export function Button({ look, busy, disabled, className, children, ...props }: ButtonProps): ReactNode {
  // A click before the scripts have loaded would be lost.
  const hydrated = useHydrated();
  return (
    <button
      type="button"
      {...props}
      disabled={disabled || busy || !hydrated}
      className={clsx(
        buttonStyle(disabled && look === "primary" ? "plain" : look),
        disabled && "cursor-not-allowed opacity-55",
        className,
      )}
    >
      {busy && <LoaderCircle className="animate-spin" />}
      {children}
    </button>
  );
}
