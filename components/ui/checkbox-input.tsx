"use client";
import type { ComponentProps, ReactNode } from "react";
import { useHydrated } from "@/components/hooks/use-hydrated";

/** A tick from before the page's script has run would show, but `onChange` would never hear of it. */
export function CheckboxInput({ disabled, ...props }: ComponentProps<"input">): ReactNode {
  const isDeaf = !useHydrated() && props.onChange !== undefined;
  return <input type="checkbox" disabled={disabled || isDeaf} {...props} />;
}
