// GitHub Enterprise and GitLab on loopback. GitHub's requests and replies are checked against its published description.
// GitLab's description is in no package, so that mock is checked only if GITLAB_OPENAPI names a copy.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { operationAt } from "./description";

/** So that a third item is on a second page. */
const PAGE = 2;
const IDS = { bot: 1, writer: 2, reader: 3 };

function github(state) {
  const userOf = (login) => ({ login, id: IDS[login] });
  const pullOf = (pull) => ({
    ...{ number: pull.number, title: pull.title, user: userOf(pull.author), updated_at: pull.at },
    state: pull.state === "open" ? "open" : "closed",
    merged_at: pull.state === "merged" ? pull.at : null,
    merge_commit_sha: pull.mergeCommit,
    head: { sha: pull.head, repo: { id: pull.isFork ? 2 : 1 } },
    base: { ref: pull.branch, repo: { id: 1 } },
  });
  const commentOf = (comment) => comment && { id: comment.id, body: comment.body, user: userOf(comment.author) };
  const repo = "/repos/{owner}/{repo}";
  return {
    "GET /user": () => userOf("bot"),
    [`GET ${repo}/pulls`]: ({ query }) =>
      state.listed((pull) => (pull.state === "open") === (query.state === "open")).map(pullOf),
    [`GET ${repo}/pulls/{pull_number}`]: ({ id }) => state.pulls[id - 1] && pullOf(state.pulls[id - 1]),
    [`GET ${repo}/collaborators/{username}/permission`]: ({ id }) => ({
      permission: id === "writer" ? "write" : "read",
    }),
    [`GET ${repo}/commits`]: ({ query: { sha } }) => [
      { sha, author: state.commitAuthors[sha] ? userOf(state.commitAuthors[sha]) : null },
    ],
    [`POST ${repo}/statuses/{sha}`]: ({ id, body }) => (
      state.statuses.push({ commit: id, name: body.context, ...body }),
      body
    ),
    [`GET ${repo}/issues/{issue_number}/comments`]: ({ id }) => state.commentsOn(id).map(commentOf),
    [`POST ${repo}/issues/{issue_number}/comments`]: ({ id, body }) => commentOf(state.comment(id, body.body)),
    [`POST ${repo}/git/refs`]: ({ body }) => (state.writes.push(body), { ref: body.ref, object: { sha: body.sha } }),
    [`PUT ${repo}/contents/{path}`]: ({ id, body }) => (
      state.writes.push({ ...body, path: decodeURIComponent(id) }),
      {}
    ),
    [`POST ${repo}/pulls`]: ({ body }) => (state.writes.push(body), { number: 7 }),
    [`PATCH ${repo}/issues/comments/{comment_id}`]: ({ id, body }) => commentOf(state.edit(id, body.body)),
  };
}

function gitlab(state) {
  const userOf = (username) => ({ username, id: IDS[username] });
  const stateOf = (pull) => (pull.state === "open" ? "opened" : pull.state);
  const requestOf = (pull) => ({
    ...{ iid: pull.number, title: pull.title, author: userOf(pull.author), updated_at: pull.at, state: stateOf(pull) },
    ...{ sha: pull.head, target_branch: pull.branch, source_project_id: pull.isFork ? 2 : 1, target_project_id: 1 },
    merged_at: pull.state === "merged" ? pull.at : null,
    merge_commit_sha: pull.mergeCommit ?? null,
  });
  const noteOf = (comment) => comment && { id: comment.id, body: comment.body, author: userOf(comment.author) };
  const requests = "/projects/{id}/merge_requests";
  return {
    "GET /user": () => userOf("bot"),
    [`GET ${requests}`]: ({ query }) => state.listed((pull) => stateOf(pull) === query.state).map(requestOf),
    [`GET ${requests}/{merge_request_iid}`]: ({ id }) => state.pulls[id - 1] && requestOf(state.pulls[id - 1]),
    "GET /projects/{id}/members/all/{user_id}": ({ id }) =>
      Number(id) === IDS.writer ? { access_level: 30 } : undefined,
    "POST /projects/{id}/statuses/{sha}"({ id, body }) {
      if (!["pending", "success", "failed"].includes(body.state)) throw new Error(`GitLab has no state ${body.state}.`);
      if (body.state === "pending" && state.status(id, body.name)?.state === "pending")
        return { refusal: "Cannot transition status via :enqueue from :pending" };
      state.statuses.push({ commit: id, ...body, state: body.state.replace("failed", "failure") });
      return { sha: id, name: body.name, status: body.state };
    },
    [`GET ${requests}/{noteable_id}/notes`]: ({ id }) => state.commentsOn(id).map(noteOf),
    [`POST ${requests}/{noteable_id}/notes`]: ({ id, body }) => noteOf(state.comment(id, body.body)),
    "POST /projects/{id}/repository/commits": ({ body }) => (state.writes.push(body), { id: "1" }),
    [`POST ${requests}`]: ({ body }) => (state.writes.push(body), { iid: 7 }),
    [`PUT ${requests}/{noteable_id}/notes/{note_id}`]: ({ id, body }) => noteOf(state.edit(id, body.body)),
  };
}

/** `intercept` may answer a request with `[status, headers]`. `faults` has each request that a forge would not take. */
export async function startForge(kind) {
  let lastId = 2 ** 33;
  const state = {
    ...{
      token: "token-of-the-bot",
      pulls: [],
      commitAuthors: {},
      comments: [],
      statuses: [],
      writes: [],
      requests: [],
      faults: [],
      intercept: undefined,
    },
    listed: (wanted) => state.pulls.filter(wanted).sort((one, other) => other.at.localeCompare(one.at)),
    status: (commit, name) => state.statuses.findLast((status) => status.commit === commit && status.name === name),
    commentsOn: (number) => state.comments.filter((comment) => comment.number === Number(number)),
    comment: (number, body, author = "bot") =>
      state.comments[state.comments.push({ id: ++lastId, number: Number(number), body, author }) - 1],
    edit(id, body) {
      const comment = state.comments.find((one) => one.id === Number(id));
      return comment && Object.assign(comment, { body });
    },
  };
  const [routes, prefix] = kind === "github" ? [github(state), "/api/v3"] : [gitlab(state), "/api/v4"];

  function answer({ method, url, headers }, sent) {
    if (![headers.authorization, `token ${headers["private-token"]}`].includes(`token ${state.token}`)) return [401];
    const { pathname, searchParams } = new URL(url, "http://forge");
    const matchOf = (route) =>
      new RegExp(`^${route.replace(" ", ` ${prefix}`).replace(/\{\w+\}/g, "([^/]+)")}$`).exec(`${method} ${pathname}`);
    const route = Object.keys(routes).find(matchOf);
    const [query, body] = [Object.fromEntries(searchParams), sent ? JSON.parse(sent) : undefined];
    const operation = operationAt(route, kind);
    if (operation) operation.checkRequest(query, body);
    let reply = routes[route]({ id: matchOf(route).at(-1), query, body });
    if (!reply || reply.refusal) return [reply ? 400 : 404, {}, { message: reply?.refusal }];
    const page = Number(query.page ?? 1);
    const hasMore = reply.length > page * PAGE;
    if (Array.isArray(reply)) reply = reply.slice((page - 1) * PAGE, page * PAGE);
    // GitLab describes its reply to a new status as 200.
    const status = method === "POST" && route !== "POST /projects/{id}/statuses/{sha}" ? 201 : 200;
    const more = { Link: `<http://forge.invalid${pathname}?page=${page + 1}>; rel="next"`, "X-Next-Page": page + 1 };
    return [status, hasMore ? more : {}, operation ? operation.reply(status, reply) : reply];
  }
  const server = createServer(async (request, response) => {
    const sent = await text(request);
    state.requests.push(`${request.method} ${request.url}`);
    let [status, headers, body] = [500, {}, {}] as never[];
    try {
      [status, headers, body] =
        state.intercept?.(request, () => answer(request as never, sent)) ?? answer(request as never, sent);
    } catch (error) {
      state.faults.push(`${request.method} ${request.url}: ${error}`);
    }
    response
      .writeHead(status, { "Content-Type": "application/json", ...(headers as object) })
      .end(JSON.stringify(body ?? {}));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return Object.assign(state, {
    url: `http://127.0.0.1:${server.address()["port"]}`,
    stop: () => server.close().closeAllConnections(),
  });
}
