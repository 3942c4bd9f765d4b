import clsx from "clsx";
import NextLink from "next/link";
import type { ComponentProps, ReactNode } from "react";
import { buttonStyle, type Look } from "./button-style";

type Props = ComponentProps<typeof NextLink>;

/** A link that is not prefetched: a list of them would send the server a request for each row. */
export const Link = (props: Props): ReactNode => <NextLink prefetch={false} {...props} />;

export function ButtonLink({ look, className, ...link }: Props & Readonly<{ look?: Look }>): ReactNode {
  return <Link {...link} className={clsx(buttonStyle(look), className)} />;
}
