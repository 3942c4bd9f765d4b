import { DockerClient } from "@/lib/providers/docker/client";
import { liveContainer } from "@/lib/providers/docker/live";
import { secretsIn } from "@/lib/review/redact";
import type { EncodedState } from "@/lib/server/history/encoded-state";
import type { Live } from "@/lib/server/history/live";
import { fromHost } from "./hosts";
import type { Session } from "./session";
import { openSnapshot } from "./state";

/** With a state, the answer has the container's log too, less that state's secrets. */
export async function watch(session: Session, id: string, state?: EncodedState): Promise<Live> {
  if (state) {
    try {
      const { records } = await openSnapshot(session, session.environment(), state);
      const secrets = records.flatMap(({ value }) => secretsIn(value));
      // A program prints a variable's value without its name.
      session.conceal([...secrets, ...secrets.map((secret) => secret.replace(/^\w+=/, ""))]);
    } catch (error) {
      return { failure: session.explain(error)[0].detail };
    }
  }
  // An id is on one host at most, so there is no need to work out which provider block made it.
  const answers = await Promise.all(
    session.job.hosts.map(({ endpoint }) =>
      fromHost(async () => (await liveContainer(new DockerClient(endpoint), id, state && session.redact.text)) ?? null),
    ),
  );
  const seen = answers.find((answer) => "found" in answer && answer.found);
  return (
    seen ??
    answers.find((answer) => "failure" in answer) ??
    answers[0] ?? { failure: "This workspace has no Docker host." }
  );
}
