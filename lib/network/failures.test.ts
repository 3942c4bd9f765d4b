import { execFileSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer as httpServer } from "node:http";
import { createServer as httpsServer, get } from "node:https";
import { createServer as tcpServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { explainNetworkFailure } from "./failures";

const command = "req -x509 -newkey ed25519 -nodes -keyout - -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
const pair = execFileSync("openssl", command.split(" "), { encoding: "utf8", stdio: "pipe" });
const tls = { key: pair, cert: pair };
const otherKey = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });

async function addressOf(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

const overTls = (options) => (address) =>
  new Promise((resolve, reject) => get(`https://${address}`, options, resolve).on("error", reject));
const fetched = (address) => fetch(`http://${address}`);
const answering = (text) => tcpServer((socket) => socket.once("data", () => socket.end(text)));

test.each([
  ["does not speak TLS", () => httpServer(), overTls({})],
  ["has a self-signed certificate", () => httpsServer(tls), (address) => fetch(`https://${address}`)],
  ["has a certificate for another name", () => httpsServer(tls), overTls({ ca: pair, servername: "other" })],
  [
    "did not accept the client's certificate",
    () => httpsServer({ ...tls, requestCert: true, ca: pair }),
    overTls({ ca: pair }),
  ],
  ["was not called, as the client key", () => httpsServer(tls), overTls({ cert: pair, key: otherKey })],
  ["closed the connection", () => answering(""), fetched],
  ["does not answer in HTTP", () => answering("SSH-2.0-OpenSSH\r\n"), fetched],
])("a server that %s", async (words, server, call) => {
  const thrown = await call(await addressOf(server())).catch((error) => error);
  expect(explainNetworkFailure("It", thrown)).toContain(`It ${words}`);
});

test("a closed port gets the caller's advice, and an unknown error's own words are left out", async () => {
  const server = tcpServer();
  const address = await addressOf(server);
  await once(server.close(), "close");
  const refused = await fetched(address).catch((error) => error);
  expect(explainNetworkFailure("It", refused, "Start it.")).toBe("It refused the connection. Start it.");
  expect(explainNetworkFailure("It", new Error("0A000:secret"), "Start it.")).toBe(
    "It could not be reached. Start it.",
  );
});
