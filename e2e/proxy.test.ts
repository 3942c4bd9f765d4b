// Outgoing calls through a real Tinyproxy. Only it knows the name behind.test, so whatever arrives has come through it.
import { execFileSync } from "node:child_process";
import dns from "node:dns";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer as plainServer } from "node:http";
import { createServer } from "node:https";
import { makeSignature } from "better-auth/crypto";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { expect, onTestFinished, test, vi } from "vitest";
import { Client } from "@/lib/cli/push/client";
import { explainNetworkFailure } from "@/lib/network/failures";
import { send, sendRaw } from "@/lib/network/http";
import { Repository } from "@/lib/providers/docker/registry/client";
import { getExisting } from "@/lib/providers/plugin/install/web";
import { sessionOptions } from "@/lib/server/access/auth";
import { authorize } from "@/lib/server/access/authorize";
import { finishSingleSignOn, startSingleSignOn } from "@/lib/server/accounts/single-sign-on";
import { setRegistries } from "@/lib/server/hosts/registries";
import { send as notify } from "@/lib/server/notifications/send";
import { settings } from "@/lib/server/settings";
import { sealJson } from "@/lib/server/storage/vault";
import { guardedFetch } from "@/lib/worker/forges/clients/http";
import { withGit } from "@/lib/worker/git/session";
import { startInLab } from "./lab/engine";
import { folder } from "./lab/folder";
import { problems, withWorker } from "./with-worker";

const PROXY = "http://127.0.0.1:3128";
const PASSWORD = "proxys-own-password";
const withLogin = (password = PASSWORD, proxy = PROXY) => proxy.replace("//", `//ada:${password}@`);

const team = withWorker();

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return server.address().port;
}

/** A proxy, and behind it one server with a private authority and one without TLS. `seen` has the paths asked for, and `answers` the JSON for some. */
async function setUp() {
  const { path, write } = folder();
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=ca -keyout key -out ca";
  const names = "subjectAltName=DNS:behind.test,DNS:pinned.test";
  execFileSync("openssl", [...request.split(" "), "-addext", names], { cwd: path, stdio: "ignore" });
  const [seen, answers] = [[], {}];
  async function answer(request, response) {
    const { url, headers } = request;
    seen.push(url);
    expect(headers["proxy-authorization"]).toBeUndefined();
    await once(request.resume(), "end");
    const [, location] = /^\/v2\/to\/([^/]+)/.exec(url) ?? [];
    if (location) return response.writeHead(307, { location: `https://${location.replace("_", ":")}/inside` }).end();
    if (url.includes("/info/refs")) return response.writeHead(404).end();
    response.writeHead(200, { "content-type": "application/json", "docker-content-digest": "sha256:1" });
    response.end(JSON.stringify(answers[url] ?? { host: headers.host }));
  }
  const port = await listen(
    createServer({ key: readFileSync(`${path}/key`), cert: readFileSync(`${path}/ca`) }, answer),
  );
  const plain = await listen(plainServer(answer));
  write({
    hosts: "127.0.0.1 behind.test\n",
    config: `Listen 127.0.0.1\nPort 3128\nLogLevel Info\nBasicAuth ada ${PASSWORD}\nConnectPort ${port}\n`,
  });
  await startInLab(/Accepting connections/, "proxy", path);
  vi.stubEnv("HTTPS_PROXY", withLogin()).stubEnv("http_proxy", withLogin()).stubEnv("PLANDOCK_CA_FILE", `${path}/ca`);
  onTestFinished(() => void vi.unstubAllEnvs());
  return { seen, answers, port, plain, host: `behind.test:${port}` };
}

const repository = (host, name = "app") =>
  new Repository({ host: "", registries: [], allowedRegistries: [host] }, { name: `${host}/${name}` });

/** Each kind of caller. Git gets as far as hearing that there is no such repository. */
const callers = (host) => ({
  download: () => getExisting(new URL(`https://${host}/download`)),
  registry: () => repository(host).digest(),
  forge: () => guardedFetch()(`https://${host}/forge`),
  push: () =>
    new Client({ PLANDOCK_URL: `https://${host}`, PLANDOCK_TOKEN: "t" } as never).call("/push", new FormData()),
  webhook: async () => {
    const sealedTarget = sealJson({ url: `https://${host}/webhook`, secret: "whsec_a2V5" });
    const { delivered, detail } = await notify({ format: "json", sealedTarget }, "1", { type: "test", timestamp: "" });
    if (!delivered) throw new Error(detail);
  },
  git: () =>
    withGit({ url: `https://${host}/git` }, undefined, (git) => git(["ls-remote", "origin"], { download: 1000 })).catch(
      (error) => error.message.includes("has no repository") || Promise.reject(error),
    ),
});

test("every caller goes through the proxy and trusts the authority, the child that plans too", async () => {
  const { seen, host, plain } = await setUp();
  for (const call of Object.values(callers(host))) await call();
  expect(seen.map((path) => path.split("/")[1])).toEqual(["download", "v2", "forge", "api", "webhook", "git"]);
  expect(await (await send(`http://behind.test:${plain}/`)).json()).toEqual({ host: `behind.test:${plain}` });

  await setRegistries(await authorize(team.admin, "server.settings", {}), [host]);
  // This takes the process that the worker had started before the variables were set.
  await team.plan('output "a" { value = 1 }');
  const run = await team.plan(`data "docker_registry_image" "a" { name = "${host}/planned" }
    output "digest" { value = data.docker_registry_image.a.sha256_digest }`);
  expect(run.status, problems(run)).toBe("planned");
  expect(seen).toContain("/v2/planned/manifests/latest");

  vi.stubEnv("PLANDOCK_CA_FILE", "");
  await expect(callers(host).forge()).rejects.toThrow("self-signed certificate that is not trusted");
  vi.stubEnv("PLANDOCK_CA_FILE", "/dev/null");
  expect(settings).toThrow("PLANDOCK_CA_FILE names /dev/null");
});

test("a proxy that is down or refuses is named, and its password is not", async () => {
  const { seen, host, plain } = await setUp();
  vi.stubEnv("TF_REGISTRY_DISCOVERY_RETRY", "0");
  const cases = [
    [
      withLogin(PASSWORD, "http://127.0.0.1:3129"),
      host,
      /proxy http:\/\/127.0.0.1:3129 (refused the conn|does not ans)/,
    ],
    [withLogin(`${PASSWORD}-old`), host, /proxy http:\/\/127.0.0.1:3128 refused the login/],
    [PROXY, host, /proxy http:\/\/127.0.0.1:3128 wants a login/],
    [withLogin(), `behind.test:${plain}`, /proxy http:\/\/127.0.0.1:3128 refused to connect to it \(HTTP 403\)/],
  ] as const;
  for (const [proxy, target, words] of cases) {
    vi.stubEnv("HTTPS_PROXY", proxy);
    for (const [name, call] of Object.entries(callers(target))) {
      const message = await call().then(String, (error) => error.message);
      expect(message, name).toMatch(words);
      expect(message, name).not.toContain(PASSWORD);
    }
  }
  for (const [proxy, , words] of [cases[0], cases[2]]) {
    vi.stubEnv("http_proxy", proxy);
    const thrown = await send(`http://behind.test:${plain}/`).catch((error) => error);
    expect(explainNetworkFailure("It", thrown)).toMatch(words);
  }
  expect(seen).toEqual([]);
  expect((await send(`http://127.0.0.1:${plain}/`)).status, "loopback takes no proxy").toBe(200);
});

test("a registry behind a proxy on loopback cannot send the server to loopback, and an admitted address is pinned", async () => {
  const { seen, host, port } = await setUp();
  const lookup = vi.spyOn(dns.promises, "lookup").mockResolvedValue([{ address: "127.0.0.1", family: 4 }] as never);
  onTestFinished(() => lookup.mockRestore());
  for (const inside of ["127.0.0.1", "localhost", "pinned.test"])
    await expect(repository(host, `to/${inside}_${port}`).digest()).rejects.toThrow(`does not contact ${inside}`);
  expect(seen).not.toContain("/inside");

  // The proxy does not know this name.
  const request = { method: "GET", headers: {}, signal: new AbortController().signal, mostBytes: 100 };
  const answer = await sendRaw(new URL(`https://pinned.test:${port}/`), {
    ...request,
    checksCertificate: true,
    admits: () => true,
  });
  expect(String(answer.body)).toContain(`pinned.test:${port}`);
});

// This comes last, as it gives the global fetch its proxy for good.
test("single sign-on reaches its provider through the proxy", async () => {
  const { seen, answers, host } = await setUp();
  const issuer = `https://${host}`;
  for (const [name, value] of Object.entries({ ISSUER: issuer, CLIENT_ID: "plandock", CLIENT_SECRET: "secret" }))
    vi.stubEnv(`PLANDOCK_OIDC_${name}`, value);
  const { publicKey, privateKey } = await generateKeyPair("ES256");
  answers["/keys"] = { keys: [{ ...(await exportJWK(publicKey)), kid: "1", alg: "ES256" }] };
  answers["/me"] = { sub: "1", email: team.admin.email, email_verified: true };
  answers["/.well-known/openid-configuration"] = {
    issuer,
    authorization_endpoint: `${issuer}/authorize`,
    token_endpoint: `${issuer}/token`,
    userinfo_endpoint: `${issuer}/me`,
    jwks_uri: `${issuer}/keys`,
    id_token_signing_alg_values_supported: ["ES256"],
  };

  const { state, nonce } = Object.fromEntries(new URL(await startSingleSignOn(new Headers(), "/next")).searchParams);
  const token = new SignJWT({ sub: "1", iss: issuer, aud: "plandock", nonce }).setIssuedAt().setExpirationTime("1h");
  const id_token = await token.setProtectedHeader({ alg: "ES256", kid: "1" }).sign(privateKey);
  answers["/token"] = { access_token: "access", token_type: "Bearer", id_token };
  // Outside Next, nothing takes the cookie that the start sets.
  const { secret, advanced } = sessionOptions();
  const signed = encodeURIComponent(`${state}.${await makeSignature(state, secret)}`);
  const callback = new Request(`${settings().url}/api/auth/callback/oidc?code=code&state=${state}`, {
    headers: { cookie: `${advanced.cookiePrefix}.state=${signed}` },
  });
  expect((await finishSingleSignOn(callback)).headers.get("Location")).toBe(`${settings().url}/next`);
  expect(new Set(seen)).toEqual(new Set(Object.keys(answers)));
});
