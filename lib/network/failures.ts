/**
 * `what` follows the name of whatever was called, as in "tcp://db:2376 refused the connection". `isOnTheWay` says that
 * the fault is not that host's, but a proxy's or a setting's.
 */
export type NetworkFailure = Readonly<{ what: string; advice?: string; isOnTheWay?: boolean }>;

type Thrown = Readonly<{ code?: unknown; message?: string; cause?: Thrown; failure?: NetworkFailure }>;

/** A call that did not get as far as its host. */
export class RouteFailure extends Error {
  readonly failure: NetworkFailure;

  constructor(what: string, advice: string, cause?: unknown) {
    super(`The host ${what}. ${advice}`, { cause });
    this.failure = { what, advice, isOnTheWay: true };
  }
}

export class AddressRefused extends Error {}

const RUNNING = "Check the address and the port, and that the service is running there.";

/** Matched in order against the error's code and message: OpenSSL puts many causes under the one code EPROTO. */
const failures: readonly (readonly [pattern: RegExp, what: string, advice?: string])[] = [
  [/^ECONNREFUSED/, "refused the connection"],
  [/^(ENOTFOUND|EAI_)/, "has a name that could not be looked up", "Check its spelling, and this machine's DNS."],
  [
    /^(EHOSTUNREACH|ENETUNREACH|EADDRNOTAVAIL)/,
    "is on a network that this machine cannot reach",
    "Check the address, and the route to it.",
  ],
  [/^(ETIMEDOUT|UND_ERR_\w+_TIMEOUT)/, "did not answer in time", "Check the address, and any firewall in between."],
  [/^ENOENT/, "does not exist"],
  [/^(EACCES|EPERM)/, "is closed to this user"],
  [/^CERT_HAS_EXPIRED/, "has a certificate that has expired", "Renew the certificate."],
  [/^CERT_NOT_YET_VALID/, "has a certificate that is not valid yet", "Check the clocks of both machines."],
  [/^ERR_TLS_CERT_ALTNAME/, "has a certificate for another name", "Use an address that the certificate names."],
  [
    /^\w*SELF_SIGNED/,
    "has a self-signed certificate that is not trusted",
    "Give Plandock the certificate of its authority.",
  ],
  [
    /^(UNABLE_TO_\w*(CERT|SIGNATURE)|CERT_|INVALID_CA)/,
    "has a certificate that is not trusted",
    "Give Plandock the certificate of its authority.",
  ],
  [
    /key values mismatch/,
    "was not called, as the client key does not belong to the client certificate",
    "Give a pair that belongs together.",
  ],
  [
    /alert (certificate required|bad certificate|unknown ca|certificate unknown|certificate expired|decrypt error)/,
    "did not accept the client's certificate",
    "Give a client certificate and key that its authority has signed.",
  ],
  [/wrong version number|packet length too long/, "does not speak TLS", "Check the port, or connect without TLS."],
  [
    /^(ERR_SSL|ERR_OSSL|ERR_TLS|EPROTO)/,
    "could not agree on a TLS connection",
    "Check the certificates, and the TLS versions that it allows.",
  ],
  [/^(ECONNRESET|EPIPE|UND_ERR_SOCKET)/, "closed the connection before it had answered"],
  [
    /^HPE_|does not match the HTTP\/1.1 protocol/,
    "does not answer in HTTP",
    "Check the port, and whether it expects TLS.",
  ],
];

/** Words for what Node, OpenSSL or `fetch` threw about a connection. Undefined for any other error. */
export function networkFailure(thrown: unknown): NetworkFailure | undefined {
  const { code, message, cause, failure } = (thrown ?? {}) as Thrown;
  if (failure) return failure;
  const found = failures.find(([pattern]) => pattern.test(`${code} ${message}`));
  return found ? { what: found[1], advice: found[2] } : cause && networkFailure(cause);
}

/** Two sentences: what went wrong with `subject`, and what to do. `advice` is for the failures that have none of their own. */
export function explainNetworkFailure(subject: string, thrown: unknown, advice = RUNNING): string {
  const failure = networkFailure(thrown);
  return `${subject} ${failure?.what ?? "could not be reached"}. ${failure?.advice ?? advice}`;
}
