import { once } from "node:events";
import { text } from "node:stream/consumers";
import { SMTPServer } from "smtp-server";

/** Undoes quoted-printable, in which `=` ends a line that goes on, or starts a byte. */
const unquoted = (body) =>
  decodeURIComponent(
    body
      .replaceAll("=\r\n", "")
      .replaceAll("%", "%25")
      .replace(/=([0-9A-F]{2})/g, "%$1"),
  );

function parse(raw) {
  const [head, ...rest] = raw.split("\r\n\r\n");
  const lines = head.replace(/\r\n[ \t]+/g, " ").split("\r\n");
  const headers = Object.fromEntries(
    lines.map((line) => line.match(/^([^:]+): ?(.*)$/)).map(([, name, value]) => [name.toLowerCase(), value]),
  );
  const body = rest.join("\r\n\r\n");
  const decode = { "quoted-printable": unquoted, base64: (coded) => Buffer.from(coded, "base64").toString() };
  const plain = decode[headers["content-transfer-encoding"]]?.(body) ?? body;
  return { headers, subject: headers.subject, text: plain.replaceAll("\r\n", "\n").trimEnd() };
}

/**
 * A real SMTP server on loopback. `env` points Plandock at it, and `received` fills with `{ to, subject, text, headers }`.
 * It has no TLS and no login, unless `options`, which are smtp-server's, give it those.
 */
export async function startSmtp(options: object = { disabledCommands: ["STARTTLS", "AUTH"] }) {
  const received = [];
  const server = new SMTPServer({
    logger: false,
    disableReverseLookup: true,
    closeTimeout: 100,
    async onData(stream, { envelope, secure }, done) {
      received.push({ to: envelope.rcptTo.map(({ address }) => address), secure, ...parse(await text(stream)) });
      done();
    },
    ...options,
  });
  // A client that distrusts the certificate hangs up, which the server takes for an error.
  server.on("error", () => {});
  const listener = server.listen(0, "127.0.0.1");
  await once(listener, "listening");
  return {
    received,
    env: {
      PLANDOCK_SMTP_HOST: "127.0.0.1",
      PLANDOCK_SMTP_PORT: String(listener.address().port),
      PLANDOCK_SMTP_SECURITY: "none",
      PLANDOCK_SMTP_FROM: "plandock@example.com",
    },
    stop: () => new Promise((resolve) => server.close(resolve)),
  };
}
