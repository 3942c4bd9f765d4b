import { parseAddress } from "@/lib/config/addresses/address";
import { viewResource } from "@/lib/review/resources";
import { redactor } from "@/lib/secrets/redact";
import { db, transaction } from "@/lib/server/database/client";
import { sealJson } from "@/lib/server/storage/vault";
import { stageFiles, storeManifest } from "@/lib/server/uploads/manifest";
import { encodeRecord } from "@/lib/state/encoding";
import { encodeValue } from "@/lib/values/encoding";
import { markSensitive } from "@/lib/values/flags";
import { fromJson, stringifyJson } from "@/lib/values/json";
import { t } from "@/lib/values/type";
import { object } from "@/lib/values/value";
import { writeVersion } from "./store";

const redact = redactor(Buffer.from("key"));

/** A record as an apply hands it over. `secret` names an attribute. */
export function newRecord(key, attributes, { movedFrom = undefined, secret = "" } = {}) {
  const sensitivePaths = secret ? [[secret]] : [];
  const provider = 'provider["registry.terraform.io/kreuzwerker/docker"]';
  const record = {
    address: parseAddress(key),
    provider,
    schemaVersion: 0,
    attributes,
    sensitivePaths,
    tainted: false,
    createBeforeDestroy: false,
    dependencies: [],
  };
  const value = markSensitive(fromJson(attributes, t.dynamic), sensitivePaths);
  return { full: encodeRecord(record), redacted: viewResource(record, redact.value(value)), movedFrom };
}

/** Writes the next version, by an applied run that has no plan. */
export async function addVersion(name, user, records, state = {}) {
  const {
    id: workspaceId,
    runCount: number,
    lineage,
  } = await db().workspace.update({ where: { name }, data: { runCount: { increment: 1 } } });
  const outputs = { full: stringifyJson(encodeValue(object({}))), redacted: redact.value(object({})) };
  const options = { mode: "normal", refresh: true, targets: [], excludes: [], replaces: [] };
  const lists = {
    varFiles: [],
    sensitiveNames: [],
    authorIds: [user.id],
    findings: [],
    variableOrigins: [],
    diagnostics: [],
    approvedBy: [user.email],
  };
  const entries = await stageFiles(workspaceId, new Map([["main.tf", { content: Buffer.from(""), mode: 0o644 }]]));
  await transaction(async (tx) => {
    const manifestHash = await storeManifest(tx, workspaceId, entries);
    const { id: uploadId } = await tx.upload.create({ data: { workspaceId, manifestHash, authorIds: [user.id] } });
    const run = await tx.run.create({
      data: {
        ...lists,
        workspaceId,
        uploadId,
        number,
        options,
        status: "applied",
        message: `Change ${number}`,
        root: ".",
        sealedVariables: sealJson([]),
        createdById: user.id,
      },
    });
    await writeVersion(tx, run, { lineage, serial: 0, records, outputs, ...state });
  });
}
