// The command that runs a plugin inside bubblewrap, and what it sees there.
import { execFile } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { machine } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import type { Sandbox } from "@/lib/jobs/plugins";
import { refuse } from "@/lib/server/errors";

const NOBODY = 65534;

/** Of all the namespaces, it shares only the network's. */
const ISOLATION = ["--unshare-all", "--unshare-user", "--share-net", "--cap-drop", "ALL", "--new-session"];
const BASICS = ["--die-with-parent", "--hostname", "plandock", "--proc", "/proc", "--dev", "/dev"];

/** Named one by one, as /etc/ssl and /etc/pki hold private keys too. */
const CERTIFICATES = [
  "/etc/ssl/certs",
  "/etc/ssl/cert.pem",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/usr/share/ca-certificates",
  "/usr/local/share/ca-certificates",
];
const RESOLVER = ["/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf"];

/** What a binary that is not static needs to start, and to resolve names. */
const RUNTIME = /^(ld-.*|lib(c|m|dl|rt|pthread|resolv|nss_dns|nss_files|gcc_s|stdc\+\+))\.so(\.\d+)?$/;

const runtimeLibraries = (): string[] =>
  ["/lib", "/lib64", "/usr/lib", "/usr/lib64", `/lib/${machine()}-linux-gnu`]
    .filter(existsSync)
    .flatMap((folder) => readdirSync(folder).flatMap((name) => (RUNTIME.test(name) ? join(folder, name) : [])));

const cannotRun = (why: string): never =>
  refuse(
    "unavailable",
    `Plugins run only inside bubblewrap, and this worker cannot start it: ${why}. ` +
      "To review such a plan without a plugin, make it with Terraform or OpenTofu and import what `show -json` prints.",
  );

const findProgram = (name: string): string =>
  (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync) ?? cannotRun(process.platform === "linux" ? `${name} is not installed` : "it needs Linux");

/** Refuses unless bubblewrap can make its namespaces here. */
export async function openSandbox(): Promise<Sandbox> {
  // In a namespace of root's, a plugin would still be root to whatever it connects to.
  const user = process.getuid?.() === 0 ? NOBODY : undefined;
  const bubblewrap = findProgram("bwrap");
  const stepDown = user ? [findProgram("setpriv"), `--reuid=${user}`, `--regid=${user}`, "--clear-groups"] : [];
  const [program, ...args] = [...stepDown, bubblewrap, ...ISOLATION];

  const trial = [...args, "--ro-bind", "/", "/", ...BASICS, bubblewrap, "--version"];
  await promisify(execFile)(program, trial, { env: {} as NodeJS.ProcessEnv, timeout: 20_000 }).catch(
    ({ stderr, message }) => cannotRun((stderr || message).trim().replace(/\.$/, "")),
  );
  const system = [...CERTIFICATES, ...RESOLVER, ...runtimeLibraries()].flatMap((path) => ["--ro-bind-try", path, path]);
  return { command: [program, ...args, ...BASICS, ...system], user };
}
