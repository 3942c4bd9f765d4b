import {
  Commits,
  MergeRequestNotes,
  MergeRequests,
  type MergeRequestSchema,
  ProjectMembers,
  Users,
} from "@gitbeaker/core";
import { createRequesterFn } from "@gitbeaker/requester-utils";
import { pullRequestRef } from "@/lib/server/forges/address";
import type { Connect, Listed } from "./client";
import { forgeFailure, ifMissing, paged } from "./http";

/** The least access level that may push. */
const DEVELOPER = 30;

function toListed(request: MergeRequestSchema): Listed {
  const { state, sha, merged_at, updated_at } = request;
  // A fast-forward makes no merge commit.
  const commit = request.merge_commit_sha ?? request.squash_commit_sha ?? sha;
  return {
    number: request.iid,
    title: request.title,
    author: { id: request.author.id, login: request.author.username },
    // A request is `locked` while it is being merged.
    state: state === "merged" || state === "closed" ? state : "open",
    branch: request.target_branch,
    head: sha,
    isFork: request.source_project_id !== request.target_project_id,
    updatedAt: new Date(updated_at),
    merge: state === "merged" ? { commit, at: new Date(merged_at ?? updated_at) } : undefined,
  };
}

const PAGING = { perPage: 100, showExpanded: true } as const;

export const connect: Connect = ({ address, project, token }, fetch) => {
  // Gitbeaker's own requester follows redirects with the token, and answers a rate limit with ten more requests.
  const requesterFn = createRequesterFn(
    async (_service, options) => options,
    async (endpoint, options) => {
      const { prefixUrl, searchParams, ...init } = options as RequestInit & {
        prefixUrl?: string;
        searchParams?: string;
      };
      const response = await fetch(
        `${prefixUrl!.replace(/\/$/, "")}/${endpoint}${searchParams ? `?${searchParams}` : ""}`,
        init,
      );
      return { body: await response.json(), headers: Object.fromEntries(response.headers), status: response.status };
    },
  );
  const options = { host: address, token, requesterFn };
  const [requests, notes] = [new MergeRequests(options), new MergeRequestNotes(options)];
  return {
    signIn: async () => (await new Users(options).showCurrentUser()).username,
    list: (wanted) =>
      paged(async (page) => {
        const state = wanted === "open" ? "opened" : "merged";
        const { data, paginationInfo } = await requests.all({
          projectId: project,
          state,
          orderBy: "updated_at",
          sort: "desc",
          page,
          ...PAGING,
        });
        return { items: (data as MergeRequestSchema[]).map(toListed), hasMore: !!paginationInfo.next };
      }),
    get: async (number) => toListed((await requests.show(project, number)) as MergeRequestSchema),
    canWrite: ({ id }) =>
      new ProjectMembers(options)
        .show(project, id, { includeInherited: true })
        .then(({ access_level }) => Number(access_level) >= DEVELOPER, ifMissing(false)),
    // GitLab's REST API gives only a name and an email for a commit.
    authorOf: async () => undefined,
    setStatus: ({ commit, name, state, description, url }, { number, isFork }) =>
      new Commits(options)
        .editStatus(project, commit, state === "failure" ? "failed" : state, {
          ...{ name, description, targetUrl: url },
          // GitLab looks for a branch that has the commit, and for a fork's there is none.
          ...(isFork && { ref: pullRequestRef("gitlab", number) }),
        })
        .catch((error: unknown) => {
          // GitLab refuses to make a pending status pending again.
          if (state !== "pending" || !forgeFailure(error)?.facts.reply?.includes("Cannot transition status"))
            throw error;
        }),
    comments: (number) =>
      paged(async (page) => {
        const { data, paginationInfo } = await notes.all(project, number, { sort: "asc", page, ...PAGING });
        return {
          items: data.map(({ id, author, body }) => ({ id, author: String(author.username), body })),
          hasMore: !!paginationInfo.next,
        };
      }),
    addComment: async (number, body) => (await notes.create(project, number, body)).id,
    editComment: (number, id, body) => notes.edit(project, number, id, { body }),
    async propose({ base, branch, title, message, body, files }) {
      const actions = files.map(({ path, content }) => ({
        action: "update" as const,
        filePath: path,
        content,
        encoding: "base64",
      }));
      await new Commits(options).create(project, branch, message, actions, { startSha: base.commit });
      return (
        await requests.create(project, branch, base.branch, title, { description: body, removeSourceBranch: true })
      ).iid;
    },
  };
};
