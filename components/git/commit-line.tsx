import type { ReactNode } from "react";
import { pullRequestName } from "@/lib/server/forges/address";
import { type GitOrigin, shortId } from "@/lib/server/git/origin";
import type { CommitView } from "@/lib/server/git/status";
import { commitUrl } from "@/lib/server/git/url";

export const CommitLink = ({ id, href }: CommitView): ReactNode =>
  href ? (
    <a href={href} title={id} rel="noreferrer" className="link font-mono">
      {shortId(id)}
    </a>
  ) : (
    <span title={id} className="font-mono">
      {shortId(id)}
    </span>
  );

/** For a run's header. An upload may name a commit, but only one that Plandock fetched has a branch and a link. */
export function CommitLine({ commit, git }: Readonly<{ commit: string | null; git?: GitOrigin }>): ReactNode {
  const id = git?.commit ?? commit;
  if (!id) return null;
  const authors = [...new Set(git?.commits.map(({ author }) => author))];
  return (
    <>
      {git?.pullRequest && (
        <>
          <a href={git.pullRequest.url} rel="noreferrer" className="link">
            {pullRequestName(git.forge, git.pullRequest.number)}
          </a>
          {" into "}
        </>
      )}
      {git && `branch ${git.branch} · `}
      commit <CommitLink id={id} href={git && commitUrl(git, id)} />
      {authors.length > 0 &&
        ` · changed by ${authors.slice(0, 3).join(", ")}${authors.length > 3 ? " and others" : ""}`}
      {" · "}
    </>
  );
}
