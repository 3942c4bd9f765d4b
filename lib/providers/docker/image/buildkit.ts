import { randomUUID } from "node:crypto";
import type { Duplex } from "node:stream";
import grpc from "@grpc/grpc-js";
import type Dockerode from "dockerode";
import protobuf from "protobufjs";
import { type RegistryLogin, tokenUser } from "@/lib/providers/docker/connection/config-file";

/** The few fields of BuildKit's messages that are used here. */
const { root } = protobuf.parse(`
  syntax = "proto3";
  message Question { string subject = 1; }
  message Credentials { string username = 1; string secret = 2; }
  message Secret { bytes data = 1; }
  message Health { int32 status = 1; }
  message Step { string name = 3; bytes started = 5; }
  message Output { bytes text = 4; }
  message Trace { repeated Step steps = 1; repeated Output output = 3; }
`);

/** The steps that have started, and what they printed, according to one of a build's messages. */
export function readTrace(base64: string): { steps: string[]; output: string } {
  const { steps, output } = root.lookupType("Trace").decode(Buffer.from(base64, "base64")) as unknown as {
    steps: { name: string; started: Uint8Array }[];
    output: { text: Uint8Array }[];
  };
  return {
    steps: steps.filter(({ started }) => started.length > 0).map(({ name }) => name),
    output: output.map(({ text }) => Buffer.from(text).toString()).join(""),
  };
}

export type SessionSource = Readonly<{
  login(host: string): RegistryLogin | undefined;
  secrets: ReadonlyMap<string, Buffer>;
}>;

function methods({ login, secrets }: SessionSource): [string, string, (subject: string) => object | undefined][] {
  function credentials(host: string): object {
    const { username = "", password = "" } = login(host) ?? {};
    return { username: username === tokenUser ? "" : username, secret: password };
  }
  return [
    ["/grpc.health.v1.Health/Check", "Health", () => ({ status: 1 })],
    ["/moby.filesync.v1.Auth/Credentials", "Credentials", credentials],
    ["/moby.buildkit.secrets.v1.Secrets/GetSecret", "Secret", (id) => secrets.get(id) && { data: secrets.get(id) }],
  ];
}

/** BuildKit calls back for logins and secrets. dockerode's own session has no secrets, and offers one login to every registry. */
export async function openSession(api: Dockerode, source: SessionSource): Promise<{ id: string; close(): void }> {
  const id = randomUUID();
  const server = new grpc.Server();
  for (const [path, type, answer] of methods(source)) {
    const handle: grpc.handleUnaryCall<{ subject: string }, object> = ({ request }, reply) => {
      const result = answer(request.subject);
      reply(result ? null : { code: grpc.status.NOT_FOUND }, result);
    };
    const encode = (message: object): Buffer => Buffer.from(root.lookupType(type).encode(message).finish());
    server.register(path, handle, encode, (bytes) => root.lookupType("Question").decode(bytes) as never, "unary");
  }
  const headers = {
    Upgrade: "h2c",
    "X-Docker-Expose-Session-Uuid": id,
    "X-Docker-Expose-Session-Grpc-Method": methods(source).map(([path]) => path),
  };
  const call = { method: "POST", path: "/session", hijack: true, headers, statusCodes: { 200: true } };
  const socket = await new Promise<Duplex>((resolve, reject) =>
    api.modem.dial(call as never, (cause, stream) => (cause ? reject(cause) : resolve(stream as Duplex))),
  );
  server.createConnectionInjector(grpc.ServerCredentials.createInsecure()).injectConnection(socket);
  return { id, close: () => (server.forceShutdown(), socket.destroy()) };
}
