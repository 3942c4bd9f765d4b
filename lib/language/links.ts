/** Linux gives up after as many. */
const MOST_LINKS = 40;

/** The path with no link in it, or why there is none. */
export type Destination = Readonly<{ path: string } | { problem: "leads outside" | "leads in a circle" }>;

/**
 * Follows the symbolic links in a path, as an operating system does, among files that are only a list. Paths are from
 * the top of that list, and nothing above the top can be reached.
 */
export function followLinks(path: string, targetOf: (path: string) => string | undefined): Destination {
  const reached: string[] = [];
  const ahead = path.split("/");
  for (let links = 0; ahead.length > 0;) {
    const name = ahead.shift()!;
    if (name === "" || name === ".") continue;
    if (name === "..") {
      if (reached.pop() === undefined) return { problem: "leads outside" };
      continue;
    }
    const target = targetOf([...reached, name].join("/"));
    if (target === undefined) reached.push(name);
    else if (/^(\/|[A-Za-z]:[\\/])/.test(target)) return { problem: "leads outside" };
    else if (++links > MOST_LINKS) return { problem: "leads in a circle" };
    else ahead.unshift(...target.split("/"));
  }
  return { path: reached.join("/") || "." };
}
