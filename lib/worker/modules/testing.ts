import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { pack } from "tar-stream";

export async function tarOf(files) {
  const entries = pack();
  for (const [name, text] of Object.entries<string>(files)) entries.entry({ name }, text);
  entries.finalize();
  return gzipSync(await buffer(entries as never));
}

/** The module registry protocol on loopback, with the certificate of a git server. With `token` set, its API asks for that. */
export async function startRegistry({ certificate }) {
  /** Each module's versions, with the source that each is kept at. */
  const modules = {};
  /** Other paths: bytes to send, or a URL to redirect to. */
  const files = {};
  const state = { modules, files, token: undefined, requests: [] };
  const keys = { cert: readFileSync(certificate), key: readFileSync(join(dirname(certificate), "key.pem")) };
  const server = createServer(keys, ({ url, headers: { authorization } }, response) => {
    state.requests.push({ url, authorization });
    const json = (body) => response.writeHead(200, { "Content-Type": "application/json" }).end(JSON.stringify(body));
    if (url === "/.well-known/terraform.json") return json({ "modules.v1": "/v1/modules/" });
    const file = files[url.split("?")[0]];
    if (file) return typeof file === "string" ? response.writeHead(302, { location: file }).end() : response.end(file);
    if (state.token && authorization !== `Bearer ${state.token}`) return response.writeHead(401).end();
    const [, name, version] = /^\/v1\/modules\/(\w+\/\w+\/\w+)\/(?:versions|(.+)\/download)$/.exec(url) ?? [];
    if (!modules[name]) return response.writeHead(404).end();
    if (version) return response.writeHead(204, { "X-Terraform-Get": modules[name][version] }).end();
    json({ modules: [{ versions: Object.keys(modules[name]).map((version) => ({ version })) }] });
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const host = `127.0.0.1:${server.address()["port"]}`;
  return Object.assign(state, { host, stop: () => server.close().closeAllConnections() });
}
