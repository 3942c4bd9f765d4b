import { blocksOfType, readContent, takeContent } from "@/lib/config/blocks/body";
import { constantString, literalText, staticList } from "@/lib/config/blocks/constants";
import { readSource } from "@/lib/config/load/folder";
import { Report } from "@/lib/config/report";
import { parseFile } from "@/lib/hcl/parser";
import { addressesOf, platform } from "@/lib/providers/plugin/install/package";
import { diskFiles, writeAtomically } from "./disk";

export const LOCK_FILE = ".terraform.lock.hcl";

export type Locked = Readonly<{ address: string; version: string; constraints?: string; hashes: readonly string[] }>;

export const packageFolder = ({ address, version }: Pick<Locked, "address" | "version">): string =>
  `.terraform/providers/${address}/${version}/${platform}`;

export const lockedFor = (locks: readonly Locked[], source: string): Locked[] =>
  addressesOf(source).flatMap((wanted) => locks.filter(({ address }) => address === wanted));

export function readLocks(): Locked[] {
  if (!diskFiles.stat(LOCK_FILE)) return [];
  const report = new Report();
  const content = takeContent(
    parseFile(readSource(diskFiles, LOCK_FILE)),
    { blocks: { provider: ["address"] } },
    report,
  );
  const locks = blocksOfType(content, "provider").map(({ labels: [{ text: address }], body, header }) => {
    const { attributes } = readContent(body, { required: ["version"], optional: ["constraints", "hashes"] }, report);
    const [version = "", constraints] = ["version", "constraints"].map((name) =>
      constantString(attributes.get(name), report),
    );
    // The address and the version become part of a path.
    if (!/^\w[\w.:-]*\/[\w-]+\/[\w-]+$/.test(address) || !/^\d+\.\d+\.\d+([-+][\w.+-]+)?$/.test(version))
      report.error(
        header,
        "Invalid provider lock",
        "A lock names HOST/NAMESPACE/TYPE, and one exact version such as 1.2.0.",
      );
    const hashes = staticList(attributes.get("hashes"), report).map((item) => literalText(item) ?? "");
    return { address, version, constraints, hashes };
  });
  report.throwErrors();
  return locks;
}

function blockText({ address, version, constraints, hashes }: Locked): string {
  const settings = constraints
    ? [`version     = "${version}"`, `constraints = ${JSON.stringify(constraints)}`]
    : [`version = "${version}"`];
  const listed = [...new Set(hashes)].sort().map((hash) => `  ${JSON.stringify(hash)},`);
  const lines = [...settings, ...(listed.length > 0 ? ["hashes = [", ...listed, "]"] : [])];
  return `\nprovider "${address}" {\n${lines.map((line) => `  ${line}\n`).join("")}}\n`;
}

export const locksText = (locks: readonly Locked[]): string =>
  locks
    .toSorted((a, b) => (a.address < b.address ? -1 : 1))
    .map(blockText)
    .join("");

export const writeLocks = (locks: readonly Locked[]): void =>
  writeAtomically(
    LOCK_FILE,
    `# "plandock init" keeps this file. Commit it, and do not edit it.\n${locksText(locks)}`,
    0o644,
  );
