-- AlterTable
ALTER TABLE "AuditEntry" ADD COLUMN "workspaceId" TEXT;

-- AlterTable
ALTER TABLE "Run" ADD COLUMN "hosts" JSONB;

-- AlterTable
ALTER TABLE "Upload" ADD COLUMN "editedRunId" TEXT;

-- CreateTable
CREATE TABLE "Approval" (
    "digest" TEXT NOT NULL,
    "createdAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "runId" TEXT NOT NULL,
    "userId" TEXT NOT NULL,

    PRIMARY KEY ("runId", "userId"),
    CONSTRAINT "Approval_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run" ("id") ON DELETE RESTRICT ON UPDATE CASCADE,
    CONSTRAINT "Approval_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User" ("id") ON DELETE RESTRICT ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Objection" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "reason" TEXT NOT NULL,
    "createdAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "runId" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    CONSTRAINT "Objection_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run" ("id") ON DELETE RESTRICT ON UPDATE CASCADE,
    CONSTRAINT "Objection_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User" ("id") ON DELETE RESTRICT ON UPDATE CASCADE
);

-- CreateIndex
CREATE INDEX "AuditEntry_workspaceId_idx" ON "AuditEntry"("workspaceId");

INSERT INTO "Approval" ("digest", "createdAt", "runId", "userId")
SELECT "digest", "createdAt", "runId", "userId" FROM "Verdict" WHERE "objection" IS NULL;

-- A request for changes was copied from run to run, with its time, and ending it removed only one copy. The audit log
-- tells which were ended.
CREATE TEMP TABLE "Copy" AS
SELECT v."objection", v."createdAt", v."runId", v."userId", p."email", r."workspaceId", r."number", u."manifestHash"
FROM "Verdict" v
JOIN "User" p ON p."id" = v."userId"
JOIN "Run" r ON r."id" = v."runId"
JOIN "Upload" u ON u."id" = r."uploadId"
WHERE v."objection" IS NOT NULL;

CREATE TEMP TABLE "Answer" AS
SELECT a."action", a."actor", a."at", r."workspaceId", r."basedOnId", u."manifestHash",
       substr(a."detail", length('plan ' || r."digest" || ': ') + 1) AS "note"
FROM "AuditEntry" a
JOIN "Run" r ON r."id" = a."runId"
JOIN "Upload" u ON u."id" = r."uploadId"
WHERE a."action" IN ('run.approved', 'run.dismissed');

-- Dismissed, on any run that had a copy.
DELETE FROM "Copy" WHERE ("userId", "createdAt", "workspaceId") IN (
  SELECT c."userId", c."createdAt", c."workspaceId" FROM "Copy" c
  JOIN "Answer" a ON a."workspaceId" = c."workspaceId" AND a."at" >= c."createdAt"
  WHERE a."action" = 'run.dismissed'
    AND substr(a."note", 1, length(c."email") + 2) = c."email" || '''s'
    AND (a."manifestHash" = c."manifestHash" OR a."basedOnId" = c."runId")
);

-- Its maker has since approved the same files, or made a newer request about them.
DELETE FROM "Copy" WHERE EXISTS (
  SELECT 1 FROM "Answer" a
  WHERE a."action" = 'run.approved' AND a."actor" = "Copy"."email" AND a."at" >= "Copy"."createdAt"
    AND a."workspaceId" = "Copy"."workspaceId" AND a."manifestHash" = "Copy"."manifestHash"
) OR EXISTS (
  SELECT 1 FROM "Copy" newer
  WHERE newer."userId" = "Copy"."userId" AND newer."createdAt" > "Copy"."createdAt"
    AND newer."workspaceId" = "Copy"."workspaceId" AND newer."manifestHash" = "Copy"."manifestHash"
);

INSERT INTO "Objection" ("reason", "createdAt", "runId", "userId")
SELECT c."objection", c."createdAt", c."runId", c."userId" FROM "Copy" c
WHERE NOT EXISTS (
  SELECT 1 FROM "Copy" earlier
  WHERE earlier."userId" = c."userId" AND earlier."createdAt" = c."createdAt"
    AND earlier."workspaceId" = c."workspaceId" AND earlier."number" < c."number"
)
ORDER BY c."createdAt";

DROP TABLE "Copy";
DROP TABLE "Answer";
DROP TABLE "Verdict";

-- An audit row has its workspace's name of that time, which another may have taken since. Each rename is a row under the
-- old name, so following the renames after a row leads to the name of today.
CREATE TEMP TABLE "Rename" AS
SELECT "id", "workspace" AS "from", substr("detail", length('to ') + 1) AS "to"
FROM "AuditEntry" WHERE "action" = 'workspace.rename';

CREATE TEMP TABLE "Renamed" AS
WITH RECURSIVE step ("first", "last", "name") AS (
  SELECT "id", "id", "to" FROM "Rename"
  UNION ALL
  SELECT step."first", later."id", later."to" FROM step
  JOIN "Rename" later ON later."id" = (SELECT min("id") FROM "Rename" WHERE "from" = step."name" AND "id" > step."last")
)
SELECT "first" AS "id", "name" FROM step
WHERE NOT EXISTS (SELECT 1 FROM "Rename" WHERE "from" = step."name" AND "id" > step."last");

UPDATE "AuditEntry" SET "workspaceId" = coalesce(
  (SELECT r."workspaceId" FROM "Run" r WHERE r."id" = "AuditEntry"."runId"),
  (SELECT w."id" FROM "Workspace" w WHERE w."name" = coalesce(
    (SELECT "name" FROM "Renamed" WHERE "id" = (
      SELECT min(n."id") FROM "Rename" n WHERE n."from" = "AuditEntry"."workspace" AND n."id" >= "AuditEntry"."id"
    )),
    "AuditEntry"."workspace"
  ))
)
WHERE "workspace" IS NOT NULL;

DROP TABLE "Rename";
DROP TABLE "Renamed";

-- An earlier run's host is known only if its workspace may use just one, and nothing about that has changed since.
CREATE TEMP TABLE "HostChange" AS
SELECT "at", "workspaceId" FROM "AuditEntry"
WHERE "action" IN ('workspace.host', 'host.change', 'host.remove');

UPDATE "Run" SET "hosts" = (
  SELECT json_array(json_object('id', h."id", 'name', h."name", 'address', h."address", 'providers', json_array()))
  FROM "Workspace" w JOIN "Host" h ON h."id" = w."hostId"
  WHERE w."id" = "Run"."workspaceId"
    AND NOT EXISTS (SELECT 1 FROM "_guests" g WHERE g."B" = w."id" AND g."A" <> h."id")
    AND (w."revision" = "Run"."revision" OR (h."createdAt" <= "Run"."createdAt" AND NOT EXISTS (
      SELECT 1 FROM "HostChange" c WHERE c."at" >= "Run"."createdAt" AND coalesce(c."workspaceId", w."id") = w."id"
    )))
)
WHERE "importedFrom" IS NULL AND "planHash" IS NOT NULL;

DROP TABLE "HostChange";

-- AlterTable
ALTER TABLE "Host" ADD COLUMN "engineId" TEXT;

-- CreateTable
CREATE TABLE "Holding" (
    "nameHash" TEXT NOT NULL,
    "address" TEXT,
    "hostId" TEXT NOT NULL,
    "workspaceId" TEXT NOT NULL,

    PRIMARY KEY ("nameHash", "hostId", "workspaceId"),
    CONSTRAINT "Holding_hostId_fkey" FOREIGN KEY ("hostId") REFERENCES "Host" ("id") ON DELETE CASCADE ON UPDATE CASCADE,
    CONSTRAINT "Holding_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace" ("id") ON DELETE RESTRICT ON UPDATE CASCADE
);

-- CreateIndex
CREATE INDEX "Holding_workspaceId_idx" ON "Holding"("workspaceId");

ALTER TABLE "Workspace" DROP COLUMN "sealedSecrets";
ALTER TABLE "Upload" ADD COLUMN "purged" BOOLEAN NOT NULL DEFAULT false;
ALTER TABLE "Run" ADD COLUMN "concealedNames" JSONB;
ALTER TABLE "Run" ADD COLUMN "hasOldCopies" BOOLEAN NOT NULL DEFAULT false;

-- A volume's name may be secret.
UPDATE "ResourceRevision" SET "objectId" = 'docker_volume' WHERE "objectId" LIKE 'docker_volume %';

-- A plan made elsewhere has no encrypted form to redact again.
UPDATE "Run" SET "hasOldCopies" = true WHERE "importedFrom" IS NULL;

ALTER TABLE "Run" RENAME COLUMN "importedFrom" TO "externalTool";
ALTER TABLE "Run" RENAME COLUMN "importHash" TO "externalHash";

ALTER TABLE "Upload" ADD COLUMN "source" TEXT NOT NULL DEFAULT 'browser';

-- SQLite can make a column nullable only by rebuilding its table.
CREATE TABLE "new_Run" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "number" INTEGER NOT NULL,
    "kind" TEXT NOT NULL DEFAULT 'plan',
    "status" TEXT NOT NULL DEFAULT 'queued',
    "message" TEXT NOT NULL,
    "commit" TEXT,
    "root" TEXT NOT NULL,
    "varFiles" JSONB NOT NULL,
    "sealedVariables" BLOB NOT NULL,
    "sensitiveNames" JSONB NOT NULL,
    "concealedNames" JSONB,
    "options" JSONB NOT NULL,
    "operation" JSONB,
    "externalTool" TEXT,
    "externalHash" TEXT,
    "authorIds" JSONB NOT NULL,
    "revision" INTEGER,
    "planHash" TEXT,
    "digest" TEXT,
    "hosts" JSONB,
    "summary" JSONB,
    "findings" JSONB NOT NULL,
    "variableOrigins" JSONB NOT NULL,
    "diagnostics" JSONB NOT NULL,
    "approvedBy" JSONB NOT NULL,
    "hasOldCopies" BOOLEAN NOT NULL DEFAULT false,
    "leaseId" TEXT,
    "leaseExpiresAt" DATETIME,
    "takeovers" INTEGER NOT NULL DEFAULT 0,
    "createdAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updatedAt" DATETIME NOT NULL,
    "basedOnId" TEXT,
    "workspaceId" TEXT NOT NULL,
    "uploadId" TEXT NOT NULL,
    "createdById" TEXT,
    CONSTRAINT "Run_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace" ("id") ON DELETE RESTRICT ON UPDATE CASCADE,
    CONSTRAINT "Run_uploadId_fkey" FOREIGN KEY ("uploadId") REFERENCES "Upload" ("id") ON DELETE RESTRICT ON UPDATE CASCADE,
    CONSTRAINT "Run_createdById_fkey" FOREIGN KEY ("createdById") REFERENCES "User" ("id") ON DELETE RESTRICT ON UPDATE CASCADE
);
INSERT INTO "new_Run" ("approvedBy", "authorIds", "basedOnId", "commit", "concealedNames", "createdAt", "createdById", "diagnostics", "digest", "externalHash", "externalTool", "findings", "hasOldCopies", "hosts", "id", "leaseExpiresAt", "leaseId", "message", "number", "operation", "options", "planHash", "revision", "root", "sealedVariables", "sensitiveNames", "status", "summary", "takeovers", "updatedAt", "uploadId", "varFiles", "variableOrigins", "workspaceId") SELECT "approvedBy", "authorIds", "basedOnId", "commit", "concealedNames", "createdAt", "createdById", "diagnostics", "digest", "externalHash", "externalTool", "findings", "hasOldCopies", "hosts", "id", "leaseExpiresAt", "leaseId", "message", "number", "operation", "options", "planHash", "revision", "root", "sealedVariables", "sensitiveNames", "status", "summary", "takeovers", "updatedAt", "uploadId", "varFiles", "variableOrigins", "workspaceId" FROM "Run";
DROP TABLE "Run";
ALTER TABLE "new_Run" RENAME TO "Run";
CREATE INDEX "Run_status_idx" ON "Run"("status");
CREATE UNIQUE INDEX "Run_workspaceId_number_key" ON "Run"("workspaceId", "number");

UPDATE "Run" SET "kind" = 'destroy' WHERE "options" ->> 'mode' = 'destroy';
UPDATE "Run" SET "kind" = 'revert' WHERE "operation" ->> 'kind' = 'revert';
UPDATE "Run" SET "kind" = 'stateEdit' WHERE "operation" ->> 'kind' IN ('move-in', 'move', 'forget');
UPDATE "Run" SET "kind" = 'externalPlan' WHERE "externalTool" IS NOT NULL;

-- An upload came through the API if a token started its first run.
UPDATE "Upload" SET "source" = 'api' WHERE "id" IN (
  SELECT r."uploadId" FROM "Run" r
  JOIN (SELECT "uploadId", min("number") AS "number" FROM "Run" GROUP BY "uploadId") earliest
    ON earliest."uploadId" = r."uploadId" AND earliest."number" = r."number"
  JOIN "AuditEntry" a ON a."runId" = r."id"
  WHERE a."action" IN ('run.create', 'run.import') AND a."token" IS NOT NULL
);

-- CreateTable
CREATE TABLE "QueuedJob" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "kind" TEXT NOT NULL,
    "lane" TEXT NOT NULL,
    "dueAt" DATETIME,
    "leaseId" TEXT,
    "renewals" INTEGER NOT NULL DEFAULT 0,
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "createdAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updatedAt" DATETIME NOT NULL,
    "sealedQuestion" BLOB,
    "sealedAnswer" BLOB,
    "message" JSONB,
    "webhookId" TEXT,
    "runId" TEXT,
    "driftCheckId" TEXT,
    CONSTRAINT "QueuedJob_webhookId_fkey" FOREIGN KEY ("webhookId") REFERENCES "Webhook" ("id") ON DELETE CASCADE ON UPDATE CASCADE,
    CONSTRAINT "QueuedJob_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run" ("id") ON DELETE CASCADE ON UPDATE CASCADE,
    CONSTRAINT "QueuedJob_driftCheckId_fkey" FOREIGN KEY ("driftCheckId") REFERENCES "DriftCheck" ("workspaceId") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateIndex
CREATE UNIQUE INDEX "QueuedJob_runId_key" ON "QueuedJob"("runId");

-- CreateIndex
CREATE UNIQUE INDEX "QueuedJob_driftCheckId_key" ON "QueuedJob"("driftCheckId");

-- A run that a worker had taken keeps its lease and counts as begun, so that an apply is settled and not done again.
INSERT INTO "QueuedJob" ("id", "kind", "lane", "leaseId", "attempts", "createdAt", "updatedAt", "runId")
SELECT r."id", 'run', coalesce(w."hostId", ''), r."leaseId",
       CASE WHEN r."leaseId" IS NULL THEN 0 ELSE r."takeovers" + 1 END, r."updatedAt", r."updatedAt", r."id"
FROM "Run" r JOIN "Workspace" w ON w."id" = r."workspaceId"
WHERE r."status" IN ('queued', 'planning', 'applying', 'stopping');

INSERT INTO "QueuedJob" ("id", "kind", "lane", "dueAt", "createdAt", "updatedAt", "driftCheckId")
SELECT w."id", 'drift', coalesce(w."hostId", ''), CASE WHEN d."claimId" IS NULL THEN d."dueAt" END, d."dueAt", d."dueAt", w."id"
FROM "DriftCheck" d JOIN "Workspace" w ON w."id" = d."workspaceId"
WHERE d."dueAt" IS NOT NULL;

-- A delivery keeps its id, by which a receiver tells a repeat.
INSERT INTO "QueuedJob" ("id", "kind", "lane", "dueAt", "attempts", "createdAt", "updatedAt", "message", "webhookId")
SELECT "id", 'delivery', "webhookId", "dueAt", "attempts", "dueAt", "dueAt", "message", "webhookId" FROM "Delivery";

DROP TABLE "Delivery";
DROP TABLE "Question";
DROP INDEX "DriftCheck_dueAt_idx";
ALTER TABLE "DriftCheck" DROP COLUMN "dueAt";
ALTER TABLE "DriftCheck" DROP COLUMN "claimId";
ALTER TABLE "Run" DROP COLUMN "leaseId";
ALTER TABLE "Run" DROP COLUMN "leaseExpiresAt";
ALTER TABLE "Run" DROP COLUMN "takeovers";

-- Every workspace watches its applies, for the server's default length.
ALTER TABLE "Workspace" ADD COLUMN "watchSeconds" INTEGER;
ALTER TABLE "Workspace" ADD COLUMN "leavesFailure" BOOLEAN NOT NULL DEFAULT false;
ALTER TABLE "Run" ADD COLUMN "outlook" JSONB;
ALTER TABLE "Run" ADD COLUMN "progress" JSONB;
ALTER TABLE "Run" ADD COLUMN "undo" JSONB;

-- Snapshots of volumes.
CREATE TABLE "Snapshot" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "status" TEXT NOT NULL,
    "reason" TEXT NOT NULL,
    "address" TEXT NOT NULL,
    "wasDeposed" BOOLEAN NOT NULL,
    "bytes" REAL,
    "askedBy" TEXT,
    "failure" TEXT,
    "createdAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "expiresAt" DATETIME,
    "workspaceId" TEXT NOT NULL,
    "hostId" TEXT NOT NULL,
    "runId" TEXT,
    CONSTRAINT "Snapshot_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace" ("id") ON DELETE RESTRICT ON UPDATE CASCADE,
    CONSTRAINT "Snapshot_hostId_fkey" FOREIGN KEY ("hostId") REFERENCES "Host" ("id") ON DELETE CASCADE ON UPDATE CASCADE,
    CONSTRAINT "Snapshot_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run" ("id") ON DELETE SET NULL ON UPDATE CASCADE
);
ALTER TABLE "QueuedJob" ADD COLUMN "snapshotId" TEXT CONSTRAINT "QueuedJob_snapshotId_fkey" REFERENCES "Snapshot" ("id") ON DELETE CASCADE ON UPDATE CASCADE;
CREATE UNIQUE INDEX "QueuedJob_snapshotId_key" ON "QueuedJob"("snapshotId");
CREATE INDEX "Snapshot_workspaceId_address_idx" ON "Snapshot"("workspaceId", "address");
CREATE INDEX "Snapshot_runId_idx" ON "Snapshot"("runId");

-- Health. A worker makes the rows of "Workload", as records are encrypted.
ALTER TABLE "Host" ADD COLUMN "engineVersion" TEXT;
ALTER TABLE "Host" ADD COLUMN "seenAt" DATETIME;
ALTER TABLE "Host" ADD COLUMN "failure" TEXT;
ALTER TABLE "Host" ADD COLUMN "incident" JSONB;
ALTER TABLE "Host" ADD COLUMN "disk" JSONB;
ALTER TABLE "Workspace" ADD COLUMN "changeCount" INTEGER NOT NULL DEFAULT 0;
CREATE TABLE "Workload" (
    "key" TEXT NOT NULL,
    "dockerId" TEXT NOT NULL,
    "isService" BOOLEAN NOT NULL,
    "duty" TEXT NOT NULL,
    "hidesPorts" BOOLEAN NOT NULL,
    "runId" TEXT,
    "outdated" BOOLEAN NOT NULL,
    "unreadable" BOOLEAN NOT NULL DEFAULT false,
    "health" JSONB,
    "problem" TEXT,
    "since" DATETIME,
    "incident" JSONB,
    "dueAt" DATETIME,
    "workspaceId" TEXT NOT NULL,
    "hostId" TEXT,

    PRIMARY KEY ("workspaceId", "key"),
    CONSTRAINT "Workload_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace" ("id") ON DELETE RESTRICT ON UPDATE CASCADE,
    CONSTRAINT "Workload_hostId_fkey" FOREIGN KEY ("hostId") REFERENCES "Host" ("id") ON DELETE SET NULL ON UPDATE CASCADE
);
CREATE TABLE "HealthChange" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "at" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "key" TEXT NOT NULL,
    "problem" TEXT,
    "was" TEXT,
    "serial" INTEGER NOT NULL,
    "workspaceId" TEXT NOT NULL,
    CONSTRAINT "HealthChange_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace" ("id") ON DELETE RESTRICT ON UPDATE CASCADE
);
CREATE INDEX "HealthChange_workspaceId_key_idx" ON "HealthChange"("workspaceId", "key");
ALTER TABLE "QueuedJob" ADD COLUMN "sealedEmail" BLOB;
ALTER TABLE "QueuedJob" ADD COLUMN "hostId" TEXT CONSTRAINT "QueuedJob_hostId_fkey" REFERENCES "Host" ("id") ON DELETE CASCADE ON UPDATE CASCADE;
CREATE UNIQUE INDEX "QueuedJob_hostId_key" ON "QueuedJob"("hostId");
INSERT INTO "QueuedJob" ("id", "kind", "lane", "createdAt", "updatedAt", "hostId")
SELECT "id", 'follow', "id", "createdAt", "createdAt", "id" FROM "Host";

-- A target keeps the kinds of message that it got, and gets no new one.
CREATE TABLE "new_Webhook" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "name" TEXT NOT NULL,
    "format" TEXT NOT NULL,
    "sealedTarget" BLOB NOT NULL,
    "kinds" JSONB NOT NULL,
    "lastResult" JSONB,
    "createdAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "workspaceId" TEXT,
    CONSTRAINT "Webhook_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace" ("id") ON DELETE SET NULL ON UPDATE CASCADE
);
INSERT INTO "new_Webhook" ("id", "name", "format", "sealedTarget", "lastResult", "createdAt", "workspaceId", "kinds")
SELECT "id", "name", "format", "sealedTarget", "lastResult", "createdAt", "workspaceId",
       '["run.needs-approval","run.approved","run.applied","run.failed","workspace.drifted"]'
FROM "Webhook";
DROP TABLE "Webhook";
ALTER TABLE "new_Webhook" RENAME TO "Webhook";

-- What one approver may do alone.
ALTER TABLE "Workspace" ADD COLUMN "allowsEmergencyRollback" BOOLEAN NOT NULL DEFAULT false;
ALTER TABLE "Workspace" ADD COLUMN "allowsReveal" BOOLEAN NOT NULL DEFAULT false;
ALTER TABLE "Run" ADD COLUMN "emergencyReason" TEXT;
ALTER TABLE "Run" ADD COLUMN "emergencyReadBy" TEXT;

ALTER TABLE "StateVersion" ADD COLUMN "stayedHealthy" BOOLEAN;

-- Plan-only runs, and git.
ALTER TABLE "Run" ADD COLUMN "planOnly" BOOLEAN NOT NULL DEFAULT false;
ALTER TABLE "Upload" ADD COLUMN "git" JSONB;
CREATE TABLE "Repository" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "url" TEXT NOT NULL,
    "forge" TEXT,
    "sealedCredential" BLOB,
    "publicKey" TEXT,
    "hostKey" TEXT,
    "sealedWebhookSecret" BLOB,
    "calledAt" DATETIME,
    "checkedAt" DATETIME,
    "failure" TEXT,
    "createdAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE UNIQUE INDEX "Repository_url_key" ON "Repository"("url");
CREATE TABLE "GitConnection" (
    "branch" TEXT NOT NULL,
    "folder" TEXT NOT NULL,
    "varFiles" JSONB NOT NULL,
    "paths" JSONB NOT NULL,
    "allowsUploads" BOOLEAN NOT NULL,
    "commit" TEXT,
    "problem" TEXT,
    "rewritten" TEXT,
    "uploadId" TEXT,
    "footprint" JSONB,
    "workspaceId" TEXT NOT NULL PRIMARY KEY,
    "repositoryId" TEXT NOT NULL,
    CONSTRAINT "GitConnection_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace" ("id") ON DELETE RESTRICT ON UPDATE CASCADE,
    CONSTRAINT "GitConnection_repositoryId_fkey" FOREIGN KEY ("repositoryId") REFERENCES "Repository" ("id") ON DELETE RESTRICT ON UPDATE CASCADE
);
CREATE INDEX "GitConnection_repositoryId_idx" ON "GitConnection"("repositoryId");
ALTER TABLE "QueuedJob" ADD COLUMN "repositoryId" TEXT CONSTRAINT "QueuedJob_repositoryId_fkey" REFERENCES "Repository" ("id") ON DELETE CASCADE ON UPDATE CASCADE;
CREATE UNIQUE INDEX "QueuedJob_repositoryId_key" ON "QueuedJob"("repositoryId");

-- New run's drafts, and which upload an edit was made of.
ALTER TABLE "Upload" ADD COLUMN "parentId" TEXT;
CREATE TABLE "SavedDraft" (
    "entry" TEXT NOT NULL,
    "sealed" BLOB NOT NULL,
    "version" TEXT NOT NULL,
    "pageId" TEXT NOT NULL,
    "updatedAt" DATETIME NOT NULL,
    "workspaceId" TEXT NOT NULL,
    "userId" TEXT NOT NULL,

    PRIMARY KEY ("workspaceId", "userId", "entry"),
    CONSTRAINT "SavedDraft_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace" ("id") ON DELETE RESTRICT ON UPDATE CASCADE,
    CONSTRAINT "SavedDraft_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User" ("id") ON DELETE RESTRICT ON UPDATE CASCADE
);

-- Comments on a line.
ALTER TABLE "Comment" ADD COLUMN "line" JSONB;

-- Modules that the server fetches.
ALTER TABLE "Run" ADD COLUMN "modules" JSONB;
CREATE TABLE "ModuleSource" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "address" TEXT NOT NULL,
    "sealedCredential" BLOB,
    "publicKey" TEXT,
    "hostKey" TEXT,
    "createdAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE UNIQUE INDEX "ModuleSource_address_key" ON "ModuleSource"("address");

-- Pull requests.
ALTER TABLE "User" ADD COLUMN "forgeLogins" JSONB;
ALTER TABLE "GitConnection" ADD COLUMN "postsDetails" BOOLEAN NOT NULL DEFAULT false;
CREATE TABLE "ForgeLink" (
    "address" TEXT NOT NULL,
    "sealedToken" BLOB NOT NULL,
    "account" TEXT NOT NULL,
    "listAt" DATETIME,
    "checkedAt" DATETIME,
    "retryAt" DATETIME,
    "failure" TEXT,
    "repositoryId" TEXT NOT NULL PRIMARY KEY,
    CONSTRAINT "ForgeLink_repositoryId_fkey" FOREIGN KEY ("repositoryId") REFERENCES "Repository" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE TABLE "PullRequest" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "number" INTEGER NOT NULL,
    "title" TEXT NOT NULL,
    "author" TEXT NOT NULL,
    "url" TEXT NOT NULL,
    "state" TEXT NOT NULL,
    "branch" TEXT NOT NULL,
    "head" TEXT NOT NULL,
    "mergeCommit" TEXT,
    "isFork" BOOLEAN NOT NULL,
    "isTrusted" BOOLEAN NOT NULL,
    "isSettled" BOOLEAN NOT NULL,
    "commentId" TEXT,
    "posted" JSONB NOT NULL,
    "repositoryId" TEXT NOT NULL,
    CONSTRAINT "PullRequest_repositoryId_fkey" FOREIGN KEY ("repositoryId") REFERENCES "ForgeLink" ("repositoryId") ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE UNIQUE INDEX "PullRequest_repositoryId_number_key" ON "PullRequest"("repositoryId", "number");
CREATE TABLE "Preview" (
    "state" TEXT NOT NULL,
    "head" TEXT NOT NULL,
    "basis" TEXT NOT NULL,
    "allowedHead" TEXT,
    "problem" TEXT,
    "uploadId" TEXT,
    "firstRun" INTEGER,
    "lastRun" INTEGER,
    "pullRequestId" TEXT NOT NULL,
    "workspaceId" TEXT NOT NULL,

    PRIMARY KEY ("pullRequestId", "workspaceId"),
    CONSTRAINT "Preview_pullRequestId_fkey" FOREIGN KEY ("pullRequestId") REFERENCES "PullRequest" ("id") ON DELETE CASCADE ON UPDATE CASCADE,
    CONSTRAINT "Preview_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "GitConnection" ("workspaceId") ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE INDEX "Preview_workspaceId_idx" ON "Preview"("workspaceId");
ALTER TABLE "QueuedJob" ADD COLUMN "forgeLinkId" TEXT CONSTRAINT "QueuedJob_forgeLinkId_fkey" REFERENCES "ForgeLink" ("repositoryId") ON DELETE CASCADE ON UPDATE CASCADE;
CREATE UNIQUE INDEX "QueuedJob_forgeLinkId_key" ON "QueuedJob"("forgeLinkId");

-- Projects, promotion and variable sets.
CREATE TABLE "Project" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "promotedNames" JSONB NOT NULL,
    "createdAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,
    PRIMARY KEY ("id")
);
CREATE UNIQUE INDEX "Project_name_key" ON "Project"("name");
ALTER TABLE "Workspace" ADD COLUMN "projectId" TEXT CONSTRAINT "Workspace_projectId_fkey" REFERENCES "Project" ("id") ON DELETE SET NULL ON UPDATE CASCADE;
ALTER TABLE "Workspace" ADD COLUMN "position" INTEGER NOT NULL DEFAULT 0;
ALTER TABLE "Run" ADD COLUMN "artifacts" JSONB;
CREATE TABLE "VariableSet" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "projectId" TEXT,
    PRIMARY KEY ("id"),
    CONSTRAINT "VariableSet_projectId_fkey" FOREIGN KEY ("projectId") REFERENCES "Project" ("id") ON DELETE SET NULL ON UPDATE CASCADE
);
CREATE UNIQUE INDEX "VariableSet_name_key" ON "VariableSet"("name");
CREATE TABLE "SharedVariable" (
    "name" TEXT NOT NULL,
    "type" TEXT NOT NULL,
    "sensitive" BOOLEAN NOT NULL,
    "sealedText" BLOB NOT NULL,
    "setId" TEXT NOT NULL,
    PRIMARY KEY ("setId", "name"),
    CONSTRAINT "SharedVariable_setId_fkey" FOREIGN KEY ("setId") REFERENCES "VariableSet" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE TABLE "SharedEdit" (
    "name" TEXT NOT NULL,
    "at" DATETIME NOT NULL,
    "userId" TEXT NOT NULL,
    "workspaceId" TEXT NOT NULL,
    PRIMARY KEY ("workspaceId", "userId", "name"),
    CONSTRAINT "SharedEdit_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace" ("id") ON DELETE RESTRICT ON UPDATE CASCADE
);
CREATE TABLE "_VariableSetToWorkspace" (
    "A" TEXT NOT NULL,
    "B" TEXT NOT NULL,
    CONSTRAINT "_VariableSetToWorkspace_A_fkey" FOREIGN KEY ("A") REFERENCES "VariableSet" ("id") ON DELETE CASCADE ON UPDATE CASCADE,
    CONSTRAINT "_VariableSetToWorkspace_B_fkey" FOREIGN KEY ("B") REFERENCES "Workspace" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE UNIQUE INDEX "_VariableSetToWorkspace_AB_unique" ON "_VariableSetToWorkspace"("A", "B");
CREATE INDEX "_VariableSetToWorkspace_B_index" ON "_VariableSetToWorkspace"("B");

-- Shared outputs.
CREATE TABLE "OutputShare" (
    "includesSensitive" BOOLEAN NOT NULL,
    "sourceId" TEXT NOT NULL,
    "readerId" TEXT NOT NULL,

    PRIMARY KEY ("sourceId", "readerId"),
    CONSTRAINT "OutputShare_sourceId_fkey" FOREIGN KEY ("sourceId") REFERENCES "Workspace" ("id") ON DELETE RESTRICT ON UPDATE CASCADE,
    CONSTRAINT "OutputShare_readerId_fkey" FOREIGN KEY ("readerId") REFERENCES "Workspace" ("id") ON DELETE RESTRICT ON UPDATE CASCADE
);
CREATE INDEX "OutputShare_readerId_idx" ON "OutputShare"("readerId");
CREATE TABLE "StateAlias" (
    "place" TEXT NOT NULL,
    "workspaceId" TEXT NOT NULL,

    PRIMARY KEY ("workspaceId", "place"),
    CONSTRAINT "StateAlias_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace" ("id") ON DELETE RESTRICT ON UPDATE CASCADE
);
CREATE TABLE "OutputRead" (
    "serial" INTEGER NOT NULL,
    "includesSensitive" BOOLEAN NOT NULL,
    "addresses" JSONB NOT NULL,
    "names" JSONB,
    "changes" JSONB NOT NULL,
    "isCurrent" BOOLEAN NOT NULL DEFAULT false,
    "awaitsReplan" BOOLEAN NOT NULL DEFAULT false,
    "runId" TEXT NOT NULL,
    "sourceId" TEXT NOT NULL,

    PRIMARY KEY ("runId", "sourceId"),
    CONSTRAINT "OutputRead_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run" ("id") ON DELETE RESTRICT ON UPDATE CASCADE,
    CONSTRAINT "OutputRead_sourceId_fkey" FOREIGN KEY ("sourceId") REFERENCES "Workspace" ("id") ON DELETE RESTRICT ON UPDATE CASCADE
);
CREATE INDEX "OutputRead_sourceId_isCurrent_idx" ON "OutputRead"("sourceId", "isCurrent");
CREATE INDEX "OutputRead_isCurrent_idx" ON "OutputRead"("isCurrent");
CREATE INDEX "OutputRead_awaitsReplan_idx" ON "OutputRead"("awaitsReplan");
ALTER TABLE "QueuedJob" ADD COLUMN "readerId" TEXT CONSTRAINT "QueuedJob_readerId_fkey" REFERENCES "Workspace" ("id") ON DELETE CASCADE ON UPDATE CASCADE;
CREATE UNIQUE INDEX "QueuedJob_readerId_key" ON "QueuedJob"("readerId");

-- Policies and freezes.
CREATE TABLE "BuiltInLevels" (
    "healthyMinutes" INTEGER,
    "scope" TEXT NOT NULL PRIMARY KEY,
    "levels" JSONB NOT NULL,
    "registries" JSONB NOT NULL
);
CREATE TABLE "CustomPolicy" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "name" TEXT NOT NULL,
    "scope" TEXT NOT NULL,
    "source" TEXT NOT NULL,
    "isOn" BOOLEAN NOT NULL
);
CREATE TABLE "PolicyException" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "rule" TEXT NOT NULL,
    "address" TEXT,
    "expiresAt" DATETIME,
    "reason" TEXT NOT NULL,
    "grantedBy" TEXT NOT NULL,
    "workspaceId" TEXT NOT NULL,
    "runId" TEXT,
    CONSTRAINT "PolicyException_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace" ("id") ON DELETE RESTRICT ON UPDATE CASCADE,
    CONSTRAINT "PolicyException_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run" ("id") ON DELETE SET NULL ON UPDATE CASCADE
);
CREATE TABLE "KeptChanges" (
    "sealed" BLOB NOT NULL,
    "runId" TEXT NOT NULL PRIMARY KEY,
    CONSTRAINT "KeptChanges_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run" ("id") ON DELETE RESTRICT ON UPDATE CASCADE
);
CREATE TABLE "PolicyCheck" (
    "policyHash" TEXT,
    "serial" INTEGER,
    "failure" TEXT,
    "workspaceId" TEXT NOT NULL PRIMARY KEY,
    CONSTRAINT "PolicyCheck_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace" ("id") ON DELETE RESTRICT ON UPDATE CASCADE
);
CREATE TABLE "PolicyBreach" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "rule" TEXT NOT NULL,
    "address" TEXT NOT NULL,
    "blocks" BOOLEAN NOT NULL,
    "message" TEXT NOT NULL,
    "fix" TEXT NOT NULL,
    "workspaceId" TEXT NOT NULL,
    CONSTRAINT "PolicyBreach_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "PolicyCheck" ("workspaceId") ON DELETE RESTRICT ON UPDATE CASCADE
);
CREATE TABLE "Freeze" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "scope" TEXT NOT NULL,
    "reason" TEXT NOT NULL,
    "timeZone" TEXT NOT NULL,
    "window" JSONB NOT NULL
);
CREATE UNIQUE INDEX "CustomPolicy_name_key" ON "CustomPolicy"("name");
CREATE INDEX "PolicyException_workspaceId_idx" ON "PolicyException"("workspaceId");
CREATE INDEX "PolicyBreach_workspaceId_idx" ON "PolicyBreach"("workspaceId");
ALTER TABLE "Workspace" ADD COLUMN "lockedUntil" DATETIME;
ALTER TABLE "Run" ADD COLUMN "policyHash" TEXT;
ALTER TABLE "QueuedJob" ADD COLUMN "policyCheckId" TEXT CONSTRAINT "QueuedJob_policyCheckId_fkey" REFERENCES "PolicyCheck" ("workspaceId") ON DELETE CASCADE ON UPDATE CASCADE;
CREATE UNIQUE INDEX "QueuedJob_policyCheckId_key" ON "QueuedJob"("policyCheckId");
CREATE TABLE "ImageUpdate" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "name" TEXT NOT NULL,
    "repository" TEXT NOT NULL,
    "digest" TEXT NOT NULL,
    "step" TEXT NOT NULL,
    "target" TEXT NOT NULL,
    "isSkipped" BOOLEAN NOT NULL,
    "isOffered" BOOLEAN NOT NULL,
    "pullRequestUrl" TEXT,
    "note" TEXT,
    "runId" TEXT,
    "workspaceId" TEXT NOT NULL,
    CONSTRAINT "ImageUpdate_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run" ("id") ON DELETE SET NULL ON UPDATE CASCADE,
    CONSTRAINT "ImageUpdate_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace" ("id") ON DELETE RESTRICT ON UPDATE CASCADE
);
CREATE UNIQUE INDEX "ImageUpdate_workspaceId_name_target_key" ON "ImageUpdate"("workspaceId", "name", "target");
CREATE TABLE "UncheckedImage" (
    "name" TEXT NOT NULL,
    "reason" TEXT NOT NULL,
    "workspaceId" TEXT NOT NULL,
    PRIMARY KEY ("workspaceId", "name"),
    CONSTRAINT "UncheckedImage_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace" ("id") ON DELETE RESTRICT ON UPDATE CASCADE
);

-- Retention, and indexes for long lists.
ALTER TABLE "Workspace" ADD COLUMN "sortName" TEXT;
ALTER TABLE "Project" ADD COLUMN "sortName" TEXT;
ALTER TABLE "Upload" ADD COLUMN "pruned" BOOLEAN NOT NULL DEFAULT false;
ALTER TABLE "Run" ADD COLUMN "prunedAt" DATETIME;
CREATE TABLE "UnusedBlob" (
    "hash" TEXT NOT NULL PRIMARY KEY,
    "since" DATETIME NOT NULL
);
DROP INDEX "Run_status_idx";
CREATE INDEX "Run_status_createdAt_workspaceId_idx" ON "Run"("status", "createdAt", "workspaceId");
CREATE INDEX "Run_workspaceId_status_number_idx" ON "Run"("workspaceId", "status", "number");
CREATE INDEX "Run_uploadId_idx" ON "Run"("uploadId");
CREATE INDEX "Run_workspaceId_planOnly_number_idx" ON "Run"("workspaceId", "planOnly", "number");
CREATE INDEX "Run_basedOnId_number_idx" ON "Run"("basedOnId", "number");
CREATE INDEX "Run_emergencyReadBy_emergencyReason_idx" ON "Run"("emergencyReadBy", "emergencyReason");
CREATE INDEX "AuditEntry_workspaceId_action_idx" ON "AuditEntry"("workspaceId", "action");
CREATE INDEX "Run_hasOldCopies_idx" ON "Run"("hasOldCopies");
CREATE INDEX "Upload_workspaceId_manifestHash_idx" ON "Upload"("workspaceId", "manifestHash");
CREATE INDEX "Upload_originalId_idx" ON "Upload"("originalId");
CREATE INDEX "Blob_baseHash_idx" ON "Blob"("baseHash");
CREATE INDEX "Member_userId_idx" ON "Member"("userId");
CREATE INDEX "Workspace_projectId_idx" ON "Workspace"("projectId");
CREATE INDEX "AuditEntry_action_idx" ON "AuditEntry"("action");
CREATE INDEX "AuditEntry_actor_idx" ON "AuditEntry"("actor");
CREATE INDEX "Objection_runId_idx" ON "Objection"("runId");
CREATE INDEX "Workload_problem_idx" ON "Workload"("problem");
CREATE INDEX "Workload_hostId_idx" ON "Workload"("hostId");
CREATE INDEX "QueuedJob_leaseId_dueAt_idx" ON "QueuedJob"("leaseId", "dueAt");
CREATE INDEX "PolicyException_runId_idx" ON "PolicyException"("runId");
CREATE INDEX "ImageUpdate_runId_idx" ON "ImageUpdate"("runId");

-- Large blobs and logs, in parts.
CREATE TABLE "BlobPart" (
    "position" INTEGER NOT NULL,
    "hash" TEXT NOT NULL,
    "sealed" BLOB NOT NULL,

    PRIMARY KEY ("hash", "position"),
    CONSTRAINT "BlobPart_hash_fkey" FOREIGN KEY ("hash") REFERENCES "Blob" ("hash") ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE TABLE "LogHolder" (
    "logId" TEXT NOT NULL,
    "workspaceId" TEXT NOT NULL,

    PRIMARY KEY ("workspaceId", "logId"),
    CONSTRAINT "LogHolder_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE TABLE "LogPart" (
    "logId" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "sealed" BLOB NOT NULL,

    PRIMARY KEY ("logId", "position")
);
