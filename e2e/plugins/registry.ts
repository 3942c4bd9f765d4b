import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import * as pgp from "openpgp";
import { onTestFinished } from "vitest";
import yazl from "yazl";
import { platform } from "@/lib/providers/plugin/install/package";

export const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");

export function zipOf(files) {
  const zip = new yazl.ZipFile();
  for (const [name, text] of Object.entries(files)) zip.addBuffer(Buffer.from(text), name);
  zip.end();
  return buffer(zip.outputStream);
}

const PUBLISHER = { userIDs: [{ name: "Publisher" }], format: "object" as const };

export const newKey = (options = {}) => pgp.generateKey({ ...PUBLISHER, ...options });

/** The same key with only a later self-signature, as after a change of its expiry. */
export const renew = ({ privateKey }, options) => pgp.reformatKey({ privateKey, ...PUBLISHER, ...options });

export const sign = async (text, { privateKey }, date?) =>
  Buffer.from(
    await pgp.sign({
      message: await pgp.createMessage({ binary: Buffer.from(text) }),
      signingKeys: privateKey,
      date,
      detached: true,
      format: "binary",
    }),
  );

/** Serves `routes` on loopback until the test ends. A route is bytes, JSON, or a function that answers. */
export async function serveRegistry() {
  const [routes, requests] = [{}, []];
  const server = createServer(({ url, headers }, response) => {
    requests.push({ url, token: headers.authorization });
    const route = routes[url];
    if (typeof route === "function") return route(response);
    response.writeHead(route ? 200 : 404).end(Buffer.isBuffer(route) ? route : JSON.stringify(route));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const key = await newKey();

  /** Publishes a signed release of example/widget, and gives the parts that a test may tamper with. */
  async function publish(version) {
    const filename = `terraform-provider-widget_${version}_${platform}.zip`;
    const zip = await zipOf({ [`terraform-provider-widget_v${version}`]: `widget ${version}`, "docs/LICENSE": "MIT" });
    const sums = `${sha256(zip)}  ${filename}\n${"0".repeat(64)}  terraform-provider-widget_${version}_plan9_mips.zip\n`;
    const release = {
      filename,
      download_url: `/${version}/redirected`,
      shasums_url: `/${version}/sums`,
      shasums_signature_url: `/${version}/sums.sig`,
      shasum: sha256(zip),
      signing_keys: { gpg_public_keys: [{ ascii_armor: key.publicKey.armor() }] },
    };
    (routes["/providers/example/widget/versions"] ??= { versions: [] }).versions.push({ version, protocols: ["6.0"] });
    Object.assign(routes, {
      [`/providers/example/widget/${version}/download/${platform.replace("_", "/")}`]: release,
      [`/${version}/redirected`]: (response) => response.writeHead(302, { location: "package.zip" }).end(),
      [`/${version}/package.zip`]: zip,
      [`/${version}/sums`]: Buffer.from(sums),
      [`/${version}/sums.sig`]: await sign(sums, key),
    });
    return { release, sums, zip };
  }
  return { url: `http://127.0.0.1:${server.address().port}`, routes, requests, publish };
}
