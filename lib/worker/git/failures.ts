import { explainNetworkFailure } from "@/lib/network/failures";
import { type Proxy, proxyFailure, proxyRefusal } from "@/lib/network/proxy";
import { Refusal } from "@/lib/server/errors";
import type { Remote } from "@/lib/server/git/remote";
import { parseGitUrl } from "@/lib/server/git/url";

const LONGEST_QUOTE = 300;

/** Git has one exit code for all of these, so its words are all there is to go by. */
function causeOf(errors: string, { url, token }: Remote): string | undefined {
  const { host, protocol } = parseGitUrl(url)!;
  const credential = protocol === "ssh" ? "deploy key" : "token";
  const causes: readonly (readonly [RegExp, string])[] = [
    [
      /could not read (Username|Password)|Authentication failed|returned error: 40[13]/,
      token
        ? `${host} refused the token. It may have expired or been revoked, or may not be allowed to read this repository.`
        : `${host} shows this repository only to someone who signs in, or it has none at that URL. Give a token, with an https URL.`,
    ],
    [/Permission denied \(/, `${host} refused the deploy key. Add it to the repository's deploy keys.`],
    [
      /Host key verification failed|no matching host key type/,
      `The host key of ${host} is not the one that was confirmed. If it was changed on purpose, an admin can confirm the new one in the settings where it was added.`,
    ],
    [
      /returned error: 30\d/,
      `${host} redirects that URL, and Plandock follows no redirect. Give the URL that the repository has now, with .git at its end.`,
    ],
    [/returned error: 429/, `${host} is limiting how often it may be asked.`],
    [/dumb http/, `${host} serves the repository as plain files, which cannot be fetched shallowly.`],
    [
      /repository .*not found|Repository not found|does not appear to be a git repo|could not be found|is this a git repo/,
      `${host} has no repository at that URL, or none that ${token || protocol === "ssh" ? `the ${credential} may read` : "is public"}.`,
    ],
    [/Could not resolve host/, `The name ${host} was not found.`],
    [
      /certificate/i,
      `The certificate of ${host} is not trusted. For an authority of your own, set PLANDOCK_CA_FILE for the worker.`,
    ],
    [/Connection refused|Failed to connect|timed out|Operation too slow|unreachable/, `${host} does not answer.`],
  ];
  return causes.find(([pattern]) => pattern.test(errors))?.[1];
}

/** Behind a proxy git connects to nothing else, so a connection that fails is the proxy's. */
function proxyCauseOf(errors: string, { url }: Remote, proxy: Proxy): string | undefined {
  const status = /(?:CONNECT tunnel failed, response|HTTP code(?= \d+ from proxy)|returned error:(?= 407)) (\d+)/.exec(
    errors,
  )?.[1];
  const isDown = /Could not resolve proxy|Failed to connect|Connection refused|Proxy CONNECT aborted/.test(errors);
  const failure = status ? proxyRefusal(proxy, Number(status)) : isDown && proxyFailure(proxy, "does not answer");
  return failure ? explainNetworkFailure(parseGitUrl(url)!.host, failure) : undefined;
}

/** A failure of git, in words for a user. The other side writes part of `errors`, and may echo `secrets` there. */
export function explainFailure(errors: string, remote: Remote, secrets: readonly string[], proxy?: Proxy): Refusal {
  const missing = /couldn't find remote ref (\S+)|not our ref (\w+)/.exec(errors);
  const scrubbed = (text: string): string =>
    secrets.reduce((rest, secret) => rest.replaceAll(secret, "…"), text).replace(/\p{Cc}/gu, " ");
  const quote = (text: string): string => scrubbed(text).slice(0, LONGEST_QUOTE).trim();
  if (missing) return new Refusal("not-found", `The repository has no ${quote(missing[1] ?? missing[2])}.`);
  const line = /^(?:fatal|error|ssh): (.*)/m.exec(errors)?.[1] ?? errors;
  const cause = (proxy && proxyCauseOf(errors, remote, proxy)) ?? causeOf(errors, remote);
  return new Refusal("unavailable", cause ?? `git failed: ${quote(line)}`);
}
