// Forgejo keeps this part of Gitea's API.
import { giteaApi, type PullRequest } from "gitea-js";
import { refuse } from "@/lib/server/errors";
import type { Connect, Listed } from "./client";
import { ifMissing, namesNext, paged } from "./http";

const toListed = (pull: PullRequest): Listed => ({
  number: pull.number!,
  title: pull.title!,
  author: { id: pull.user?.id ?? 0, login: pull.user?.login ?? "Ghost" },
  state: pull.merged ? "merged" : pull.state === "open" ? "open" : "closed",
  branch: pull.base!.ref!,
  head: pull.head!.sha!,
  isFork: pull.head!.repo_id !== pull.base!.repo_id,
  updatedAt: new Date(pull.updated_at!),
  merge: pull.merged ? { commit: pull.merge_commit_sha ?? pull.head!.sha!, at: new Date(pull.merged_at!) } : undefined,
});

export const connect: Connect = ({ address, project, token }, customFetch) => {
  const { repos, user } = giteaApi(address, { token, customFetch });
  const [owner, repo] = project.split("/");
  return {
    async signIn() {
      const { login } = (await user.userGetCurrent()).data;
      if (!(await repos.repoGet(owner, repo)).data.permissions?.admin)
        refuse("invalid", `Make ${login} an administrator of ${project}: no one else may ask who can write to it.`);
      return login!;
    },
    list: (wanted) =>
      paged(async (page) => {
        const state = wanted === "open" ? "open" : "closed";
        const { data, headers } = await repos.repoListPullRequests(owner, repo, {
          state,
          sort: "recentupdate",
          limit: 50,
          page,
        });
        return { items: data.map(toListed), hasMore: namesNext(headers.get("link")) };
      }),
    get: async (number) => toListed((await repos.repoGetPullRequest(owner, repo, number)).data),
    canWrite: ({ login }) =>
      repos
        .repoGetRepoPermissions(owner, repo, encodeURIComponent(login))
        .then(({ data }) => ["owner", "admin", "write"].includes(data.permission!), ifMissing(false)),
    authorOf: async (commit) =>
      (await repos.repoGetSingleCommit(owner, repo, commit, { stat: false, verification: false, files: false })).data
        .author?.login,
    setStatus: ({ commit, name, state, description, url }) =>
      repos.repoCreateStatus(owner, repo, commit, { context: name, state, description, target_url: url }),
    // Gitea gives an issue's comments all at once.
    async *comments(number) {
      for (const { id, user, body = "" } of (await repos.issueGetComments(owner, repo, number)).data)
        yield { id: id!, author: user?.login, body };
    },
    addComment: async (number, body) => (await repos.issueCreateComment(owner, repo, number, { body })).data.id!,
    editComment: (_number, id, body) => repos.issueEditComment(owner, repo, id, { body }),
    async propose({ base, branch, title, message, body, files }) {
      await repos.repoCreateBranch(owner, repo, { new_branch_name: branch, old_ref_name: base.commit });
      const changes = files.map(({ path, content, oldBlob }) => ({
        operation: "update" as const,
        path,
        content,
        sha: oldBlob,
      }));
      await repos.repoChangeFiles(owner, repo, { branch, message, files: changes });
      return (await repos.repoCreatePullRequest(owner, repo, { base: base.branch, head: branch, title, body })).data
        .number!;
    },
  };
};
