import type { Failure } from "@/lib/providers/docker/connection/client";

export type Message = Readonly<{ status?: string; id?: string; stream?: string; aux?: unknown }>;

/** Follows a pull, a push or a build, and gives its error if it has one: once under way, that comes with status 200. */
export async function follow(
  started: Promise<NodeJS.ReadableStream>,
  onMessage: (message: Message) => void,
): Promise<string | undefined> {
  const stream = await started.catch((cause: Failure) => {
    if (cause.statusCode === undefined) throw cause;
    return cause.message.replace(/^\(HTTP code \d+\) .*? - /, "").trim();
  });
  if (typeof stream === "string") return stream;
  let rest = "";
  for await (const chunk of stream.setEncoding("utf8")) {
    const lines = (rest + chunk).split("\n");
    rest = lines.pop()!;
    for (const line of lines.filter((text) => text.trim())) {
      const message = JSON.parse(line);
      const error = message.errorDetail?.message ?? message.error;
      if (error) return error;
      onMessage(message);
    }
  }
  return undefined;
}
