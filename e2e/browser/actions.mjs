import { readFileSync } from "node:fs";
import { PASSWORD } from "./server.mjs";

/** Every server action in the build, by name. */
export function serverActions() {
  const { node } = JSON.parse(readFileSync(".next/server/server-reference-manifest.json", "utf8"));
  return new Map(
    Object.entries(node).map(([id, { exportedName, workers }]) => [
      exportedName,
      { id, page: Object.keys(workers)[0] },
    ]),
  );
}

/** Calls a server action as a page's script would, with no page's say in whether it should. */
export function postAction(url, name, input, headers = {}) {
  const { id, page } = serverActions().get(name);
  const path = page.replace(/^app|\/\([^)]*\)|\/page$/g, "").replace(/\[\w+\]/g, "any");
  return fetch(url + path, {
    method: "POST",
    headers: { "Next-Action": id, Origin: url, ...headers },
    body: JSON.stringify([input]),
    redirect: "manual",
  });
}

/** `{data}`, or `{error, code}`. */
export async function callAction(url, name, input, headers) {
  const reply = await (await postAction(url, name, input, headers)).text();
  const [, result] = reply.match(/^\w+:(\{"(?:data|error)":.*)$/m) ?? [];
  if (!result) throw new Error(`${name} answered: ${reply.slice(0, 500)}`);
  return JSON.parse(result);
}

/** The headers of a signed-in person's requests. */
export async function sessionOf(url, email) {
  const response = await postAction(url, "signInAction", { email, password: PASSWORD });
  const cookies = response.headers.getSetCookie().map((cookie) => cookie.split(";")[0]);
  if (cookies.length === 0) throw new Error(`${email} could not sign in.`);
  return { Cookie: cookies.join("; "), Origin: url };
}
