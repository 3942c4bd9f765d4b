import { Octokit, type RestEndpointMethodTypes } from "@octokit/rest";
import type { Connect, Listed } from "./client";
import { ifMissing, namesNext, paged } from "./http";

type Pulls = RestEndpointMethodTypes["pulls"];
type Pull = Pulls["list"]["response"]["data"][number] | Pulls["get"]["response"]["data"];

/** GitHub's own hosts serve the API under a name of its own, and an Enterprise Server under a path. */
export const apiOf = (address: string): string =>
  /^https:\/\/(github|[\w-]+\.ghe)\.com$/.test(address) ? address.replace("//", "//api.") : `${address}/api/v3`;

const toListed = (pull: Pull): Listed => ({
  number: pull.number,
  title: pull.title,
  author: { id: pull.user?.id ?? 0, login: pull.user?.login ?? "ghost" },
  state: pull.merged_at ? "merged" : pull.state === "open" ? "open" : "closed",
  branch: pull.base.ref,
  head: pull.head.sha,
  // A fork that has been deleted is null.
  isFork: pull.head.repo?.id !== pull.base.repo.id,
  updatedAt: new Date(pull.updated_at),
  merge: pull.merged_at ? { commit: pull.merge_commit_sha ?? pull.head.sha, at: new Date(pull.merged_at) } : undefined,
});

const quiet = (): void => {};

export const connect: Connect = ({ address, project, token }, fetch) => {
  const log = { debug: quiet, info: quiet, warn: quiet, error: quiet };
  const { rest } = new Octokit({
    auth: token,
    baseUrl: apiOf(address),
    userAgent: "Plandock",
    request: { fetch },
    log,
  });
  const [owner, repo] = project.split("/");
  const at = { owner, repo };
  return {
    signIn: async () => (await rest.users.getAuthenticated()).data.login,
    list: (wanted) =>
      paged(async (page) => {
        const state = wanted === "open" ? "open" : "closed";
        const { data, headers } = await rest.pulls.list({
          ...at,
          state,
          sort: "updated",
          direction: "desc",
          per_page: 100,
          page,
        });
        return { items: data.map(toListed), hasMore: namesNext(headers.link) };
      }),
    get: async (number) => toListed((await rest.pulls.get({ ...at, pull_number: number })).data),
    canWrite: ({ login }) =>
      rest.repos
        .getCollaboratorPermissionLevel({ ...at, username: login })
        .then(({ data }) => ["admin", "write"].includes(data.permission), ifMissing(false)),
    // Unlike a single commit, a list comes without diffs.
    authorOf: async (sha) => (await rest.repos.listCommits({ ...at, sha, per_page: 1 })).data[0]?.author?.login,
    setStatus: ({ commit, name, state, description, url }) =>
      rest.repos.createCommitStatus({ ...at, sha: commit, context: name, state, description, target_url: url }),
    comments: (number) =>
      paged(async (page) => {
        const { data, headers } = await rest.issues.listComments({ ...at, issue_number: number, per_page: 100, page });
        return {
          items: data.map(({ id, user, body = "" }) => ({ id: Number(id), author: user?.login, body })),
          hasMore: namesNext(headers.link),
        };
      }),
    addComment: async (number, body) =>
      Number((await rest.issues.createComment({ ...at, issue_number: number, body })).data.id),
    editComment: (_number, id, body) => rest.issues.updateComment({ ...at, comment_id: id, body }),
    async propose({ base, branch, title, message, body, files }) {
      await rest.git.createRef({ ...at, ref: `refs/heads/${branch}`, sha: base.commit });
      for (const { path, content, oldBlob } of files)
        await rest.repos.createOrUpdateFileContents({ ...at, branch, message, path, content, sha: oldBlob });
      return (await rest.pulls.create({ ...at, base: base.branch, head: branch, title, body })).data.number;
    },
  };
};
