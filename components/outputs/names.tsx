import { Fragment, type ReactNode } from "react";
import { Link } from "@/components/ui/link";

const MOST_NAMED = 6;

export function OutputNames({ names }: Readonly<{ names: readonly string[] }>): ReactNode {
  return (
    <>
      {names.slice(0, MOST_NAMED).map((name, index) => (
        <Fragment key={name}>
          {index > 0 && ", "}
          <span className="font-mono">{name}</span>
        </Fragment>
      ))}
      {names.length > MOST_NAMED && ` and ${names.length - MOST_NAMED} more`}
    </>
  );
}

/** Without a name, it is one that the reader may not see. */
export function OtherWorkspace({ name, path = "" }: Readonly<{ name?: string; path?: string }>): ReactNode {
  if (!name) return "another workspace";
  return (
    <Link href={`/workspaces/${name}${path}`} className="link">
      {name}
    </Link>
  );
}
