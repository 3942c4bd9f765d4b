import type { PullRequestState } from "@/lib/server/database/generated/enums";
import type { ForgeAccess } from "@/lib/server/forges/address";
import type { Proposal } from "@/lib/server/updates/pull-request";
import { guardedFetch } from "./http";

export type Account = Readonly<{ id: number; login: string }>;

export type Listed = Readonly<{
  number: number;
  title: string;
  author: Account;
  state: PullRequestState;
  /** The branch that it would be merged into. */
  branch: string;
  head: string;
  isFork: boolean;
  updatedAt: Date;
  merge?: Readonly<{ commit: string; at: Date }>;
}>;

export type Status = Readonly<{
  commit: string;
  name: string;
  state: "pending" | "success" | "failure";
  description: string;
  url: string;
}>;

export type Comment = Readonly<{ id: number; author?: string; body: string }>;

/** All that Plandock asks of a forge. Each call may throw what `forgeFailure` reads. */
export type ForgeClient = Readonly<{
  /** The login of the token's account. It refuses if it can tell that the account may do too little. */
  signIn(): Promise<string>;
  /** The last changed first. `merged` may bring closed ones too. */
  list(state: "open" | "merged"): AsyncIterable<Listed>;
  get(number: number): Promise<Listed>;
  canWrite(account: Account): Promise<boolean>;
  /** The login of the account that has a commit's email, if the forge tells. */
  authorOf(commit: string): Promise<string | undefined>;
  setStatus(status: Status, on: Readonly<{ number: number; isFork: boolean }>): Promise<unknown>;
  comments(number: number): AsyncIterable<Comment>;
  /** Returns the comment's id. */
  addComment(number: number, body: string): Promise<number>;
  editComment(number: number, id: number, body: string): Promise<unknown>;
  /** Returns the new pull request's number. */
  propose(proposal: Proposal): Promise<number>;
}>;

export type Connect = (access: ForgeAccess, send: typeof fetch) => ForgeClient;

// The libraries are large, and most workers need one or none.
const clients = { github: () => import("./github"), gitlab: () => import("./gitlab"), gitea: () => import("./gitea") };

export const clientFor = async (access: ForgeAccess, signal?: AbortSignal): Promise<ForgeClient> =>
  (await clients[access.forge]()).connect(access, guardedFetch(signal));
