import clsx from "clsx";
import Link from "next/link";
import type { ComponentProps, ReactNode } from "react";
import { buttonStyle, type Look } from "./button-style";

type Props = ComponentProps<typeof Link> & Readonly<{ look?: Look }>;

export function ButtonLink({ look, className, ...link }: Props): ReactNode {
  return <Link prefetch={false} {...link} className={clsx(buttonStyle(look), className)} />;
}
