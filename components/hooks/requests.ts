import type { ActionResult } from "@/app/actions/action";
import type { RefusalCode } from "@/lib/server/errors";

const UNREACHABLE = "The server did not answer. Check your connection.";
const SIGNED_OUT = "You are no longer signed in. Sign in again in another tab, so that nothing here is lost.";

/** Why a request to the server came to nothing, in words for the user. */
export class RequestFailure extends Error {
  constructor(
    readonly code: RefusalCode,
    message: string,
    readonly field?: string,
  ) {
    super(code === "unauthenticated" ? SIGNED_OUT : message);
  }
}

function unreachable(thrown: unknown): never {
  throw thrown instanceof RequestFailure ? thrown : new RequestFailure("unavailable", UNREACHABLE);
}

/** A server action's data. */
export async function dataOf<Data>(call: Promise<ActionResult<Data>>): Promise<Data> {
  const result = await call.catch(unreachable);
  if ("error" in result) throw new RequestFailure(result.code, result.error, result.field);
  return result.data;
}

/** What is not Plandock's own reply comes from a proxy in front of it. */
function fromProxy(status: number): RequestFailure {
  if (status === 413)
    return new RequestFailure(
      "too-large",
      "A proxy in front of Plandock refuses this much. Ask an admin to raise its limit.",
    );
  if (status === 401) return new RequestFailure("unauthenticated", SIGNED_OUT);
  return new RequestFailure("unavailable", "Plandock is not answering just now. It may be restarting.");
}

async function request<Data>(url: string, init?: RequestInit): Promise<Data> {
  const response = await fetch(url, init).catch(unreachable);
  const json = await response.json().catch(() => undefined);
  if (response.ok && json !== undefined) return json;
  throw json?.error?.message ? new RequestFailure(json.error.code, json.error.message) : fromProxy(response.status);
}

export const fetchJson = <Data>(url: string): Promise<Data> => request(url);

/** For a body that is too large for a server action. */
export const postForm = <Data>(url: string, body: FormData): Promise<Data> => request(url, { method: "POST", body });
