import type { ReactNode } from "react";
import { ID, type IdNames } from "@/lib/review/diff/ids";

/** How to show the ids in a text. Unless `whole`, each is cut short, and is whole on hover. */
export type Naming = Readonly<{ names?: IdNames; whole?: boolean }>;

const SHORT = 7;
const SWARM_ID = 25;

const digitsOf = (id: string): string => id.replace("sha256:", "").slice(0, SHORT);

/** Two texts that differ must not be cut so that they read the same. */
export const readTheSame = (one = "", other = ""): boolean =>
  one !== other && one.replace(ID, digitsOf) === other.replace(ID, digitsOf);

export function WithIds({ text, names, whole }: Naming & Readonly<{ text: string }>): ReactNode {
  const parts = text.split(ID);
  return parts.map((id, index) => {
    if (index % 2 === 0) return id;
    // In NAME@DIGEST, the name is there already.
    const name = !parts[index - 1].endsWith("@") && names?.[id];
    if (!name && (whole || id.length === SWARM_ID)) return id;
    return (
      <span key={index} title={id}>
        {name ? (
          <>
            {name} <span className="text-muted">({whole ? id : digitsOf(id)})</span>
          </>
        ) : (
          `${id.slice(0, id.indexOf(":") + 1)}${digitsOf(id)}…`
        )}
      </span>
    );
  });
}
