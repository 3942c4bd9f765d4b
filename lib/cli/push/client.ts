import { setTimeout as sleep } from "node:timers/promises";
import { printError } from "@/lib/cli/terminal";
import { explainNetworkFailure, networkFailure } from "@/lib/network/failures";
import { send } from "@/lib/network/http";
import { Refusal, type RefusalCode, refuse } from "@/lib/server/errors";

const RETRY_MS = 2000;
const RETRIES = 60;

export class Client {
  readonly url: string;
  private readonly token: string;

  constructor({ PLANDOCK_URL = "", PLANDOCK_TOKEN = "" }: NodeJS.ProcessEnv) {
    const url = URL.parse(PLANDOCK_URL);
    if (!url || !/^https?:$/.test(url.protocol))
      refuse("invalid", "Set PLANDOCK_URL to the dashboard's address, such as https://plandock.example.com.");
    this.url = url.origin;
    this.token = PLANDOCK_TOKEN.trim();
    if (!/^[\w-]+$/.test(this.token))
      refuse("invalid", `Set PLANDOCK_TOKEN to an API token. Make one at ${this.url}/account.`);
  }

  /** A GET, or with a form a POST. */
  async call<Reply>(path: string, form?: FormData): Promise<Reply> {
    const response = await send(`${this.url}/api/v1${path}`, {
      method: form ? "POST" : "GET",
      headers: { Authorization: `Bearer ${this.token}` },
      body: form,
      redirect: "manual",
    }).catch((error: unknown) => {
      const failure = networkFailure(error);
      if (failure?.isOnTheWay) refuse("unavailable", explainNetworkFailure(this.url, error));
      const advice = this.url.startsWith("https:") ? ", and PLANDOCK_CA_FILE if its authority is your own" : "";
      return refuse(
        "unavailable",
        `Cannot reach ${this.url}${failure ? `: it ${failure.what}` : ""}. Check PLANDOCK_URL${advice}.`,
      );
    });
    if (response.ok && response.headers.get("Content-Type")?.startsWith("text/markdown"))
      return (await response.text()) as Reply;
    const reply: (Reply & { error?: { code?: RefusalCode; message: string } }) | undefined = await response
      .json()
      .catch(() => undefined);
    if (response.ok && reply) return reply;
    if (reply?.error?.code) refuse(reply.error.code, reply.error.message);
    return refuse(
      "unavailable",
      `${this.url} answered HTTP ${response.status}, and not as Plandock does. Check PLANDOCK_URL, and any proxy in between.`,
    );
  }

  /** A wait for approval is long, and must outlast a restart of the server. */
  async poll<Reply>(path: string): Promise<Reply> {
    for (let tries = 0; ; tries++) {
      try {
        return await this.call(path);
      } catch (error) {
        if (!(error instanceof Refusal) || error.code !== "unavailable" || tries === RETRIES) throw error;
        if (tries === 0) printError("The server does not answer. Trying again for two minutes.");
        await sleep(RETRY_MS);
      }
    }
  }
}
