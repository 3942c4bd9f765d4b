-- AlterTable
ALTER TABLE "AuditEntry" ADD COLUMN     "workspaceId" TEXT;

-- AlterTable
ALTER TABLE "Upload" ADD COLUMN     "editedRunId" TEXT;

-- AlterTable
ALTER TABLE "Run" ADD COLUMN     "hosts" JSON;

-- CreateTable
CREATE TABLE "Approval" (
    "digest" TEXT NOT NULL,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "runId" TEXT NOT NULL,
    "userId" TEXT NOT NULL,

    CONSTRAINT "Approval_pkey" PRIMARY KEY ("runId","userId")
);

-- CreateTable
CREATE TABLE "Objection" (
    "id" SERIAL NOT NULL,
    "reason" TEXT NOT NULL,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "runId" TEXT NOT NULL,
    "userId" TEXT NOT NULL,

    CONSTRAINT "Objection_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "AuditEntry_workspaceId_idx" ON "AuditEntry"("workspaceId");

-- AddForeignKey
ALTER TABLE "Approval" ADD CONSTRAINT "Approval_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Approval" ADD CONSTRAINT "Approval_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Objection" ADD CONSTRAINT "Objection_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Objection" ADD CONSTRAINT "Objection_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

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
  SELECT json_build_array(json_build_object('id', h."id", 'name', h."name", 'address', h."address", 'providers', json_build_array()))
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
ALTER TABLE "Host" ADD COLUMN     "engineId" TEXT;

-- CreateTable
CREATE TABLE "Holding" (
    "nameHash" TEXT NOT NULL,
    "address" TEXT,
    "hostId" TEXT NOT NULL,
    "workspaceId" TEXT NOT NULL,

    CONSTRAINT "Holding_pkey" PRIMARY KEY ("nameHash","hostId","workspaceId")
);

-- CreateIndex
CREATE INDEX "Holding_workspaceId_idx" ON "Holding"("workspaceId");

-- AddForeignKey
ALTER TABLE "Holding" ADD CONSTRAINT "Holding_hostId_fkey" FOREIGN KEY ("hostId") REFERENCES "Host"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Holding" ADD CONSTRAINT "Holding_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

ALTER TABLE "Workspace" DROP COLUMN "sealedSecrets";
ALTER TABLE "Upload" ADD COLUMN "purged" BOOLEAN NOT NULL DEFAULT false;
ALTER TABLE "Run" ADD COLUMN "concealedNames" JSON;
ALTER TABLE "Run" ADD COLUMN "hasOldCopies" BOOLEAN NOT NULL DEFAULT false;

-- A volume's name may be secret.
UPDATE "ResourceRevision" SET "objectId" = 'docker_volume' WHERE "objectId" LIKE 'docker_volume %';

-- A plan made elsewhere has no encrypted form to redact again.
UPDATE "Run" SET "hasOldCopies" = true WHERE "importedFrom" IS NULL;

ALTER TABLE "Run" RENAME COLUMN "importedFrom" TO "externalTool";
ALTER TABLE "Run" RENAME COLUMN "importHash" TO "externalHash";

-- CreateEnum
CREATE TYPE "UploadSource" AS ENUM ('browser', 'api', 'generated', 'git');

-- CreateEnum
CREATE TYPE "RunKind" AS ENUM ('plan', 'destroy', 'revert', 'restore', 'promotion', 'stateEdit', 'externalPlan');

-- AlterTable
ALTER TABLE "Upload" ADD COLUMN     "source" "UploadSource" NOT NULL DEFAULT 'browser';

-- AlterTable
ALTER TABLE "Run" ADD COLUMN     "kind" "RunKind" NOT NULL DEFAULT 'plan',
ALTER COLUMN "createdById" DROP NOT NULL;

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

-- CreateEnum
CREATE TYPE "JobKind" AS ENUM ('run', 'question', 'drift', 'delivery', 'snapshot', 'follow', 'fetch', 'forge', 'updates', 'replan', 'policies', 'retention');

-- CreateTable
CREATE TABLE "QueuedJob" (
    "id" TEXT NOT NULL,
    "kind" "JobKind" NOT NULL,
    "lane" TEXT NOT NULL,
    "dueAt" TIMESTAMP(3),
    "leaseId" TEXT,
    "renewals" INTEGER NOT NULL DEFAULT 0,
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updatedAt" TIMESTAMP(3) NOT NULL,
    "sealedQuestion" BYTEA,
    "sealedAnswer" BYTEA,
    "message" JSON,
    "webhookId" TEXT,
    "runId" TEXT,
    "driftCheckId" TEXT,

    CONSTRAINT "QueuedJob_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE UNIQUE INDEX "QueuedJob_runId_key" ON "QueuedJob"("runId");

-- CreateIndex
CREATE UNIQUE INDEX "QueuedJob_driftCheckId_key" ON "QueuedJob"("driftCheckId");

-- AddForeignKey
ALTER TABLE "QueuedJob" ADD CONSTRAINT "QueuedJob_webhookId_fkey" FOREIGN KEY ("webhookId") REFERENCES "Webhook"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "QueuedJob" ADD CONSTRAINT "QueuedJob_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "QueuedJob" ADD CONSTRAINT "QueuedJob_driftCheckId_fkey" FOREIGN KEY ("driftCheckId") REFERENCES "DriftCheck"("workspaceId") ON DELETE CASCADE ON UPDATE CASCADE;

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
ALTER TABLE "Run" ADD COLUMN "outlook" JSON;
ALTER TABLE "Run" ADD COLUMN "progress" JSON;
ALTER TABLE "Run" ADD COLUMN "undo" JSON;

-- Snapshots of volumes.
CREATE TYPE "SnapshotStatus" AS ENUM ('queued', 'taking', 'ready', 'failed', 'abandoned', 'expired', 'deleted');
CREATE TYPE "SnapshotReason" AS ENUM ('erased', 'replaced', 'asked', 'undone');
ALTER TABLE "QueuedJob" ADD COLUMN     "snapshotId" TEXT;
CREATE TABLE "Snapshot" (
    "id" TEXT NOT NULL,
    "status" "SnapshotStatus" NOT NULL,
    "reason" "SnapshotReason" NOT NULL,
    "address" TEXT NOT NULL,
    "wasDeposed" BOOLEAN NOT NULL,
    "bytes" DOUBLE PRECISION,
    "askedBy" TEXT,
    "failure" TEXT,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "expiresAt" TIMESTAMP(3),
    "workspaceId" TEXT NOT NULL,
    "hostId" TEXT NOT NULL,
    "runId" TEXT,
    CONSTRAINT "Snapshot_pkey" PRIMARY KEY ("id")
);
CREATE INDEX "Snapshot_workspaceId_address_idx" ON "Snapshot"("workspaceId", "address");
CREATE INDEX "Snapshot_runId_idx" ON "Snapshot"("runId");
CREATE UNIQUE INDEX "QueuedJob_snapshotId_key" ON "QueuedJob"("snapshotId");
ALTER TABLE "QueuedJob" ADD CONSTRAINT "QueuedJob_snapshotId_fkey" FOREIGN KEY ("snapshotId") REFERENCES "Snapshot"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "Snapshot" ADD CONSTRAINT "Snapshot_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace"("id") ON DELETE RESTRICT ON UPDATE CASCADE;
ALTER TABLE "Snapshot" ADD CONSTRAINT "Snapshot_hostId_fkey" FOREIGN KEY ("hostId") REFERENCES "Host"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "Snapshot" ADD CONSTRAINT "Snapshot_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- Health. A worker makes the rows of "Workload", as records are encrypted.
ALTER TABLE "Host" ADD COLUMN "engineVersion" TEXT, ADD COLUMN "seenAt" TIMESTAMP(3), ADD COLUMN "failure" TEXT,
    ADD COLUMN "incident" JSON, ADD COLUMN "disk" JSON;
ALTER TABLE "Workspace" ADD COLUMN "changeCount" INTEGER NOT NULL DEFAULT 0;
CREATE TYPE "Duty" AS ENUM ('serve', 'job', 'none');
CREATE TABLE "Workload" (
    "key" TEXT NOT NULL,
    "dockerId" TEXT NOT NULL,
    "isService" BOOLEAN NOT NULL,
    "duty" "Duty" NOT NULL,
    "hidesPorts" BOOLEAN NOT NULL,
    "runId" TEXT,
    "outdated" BOOLEAN NOT NULL,
    "unreadable" BOOLEAN NOT NULL DEFAULT false,
    "health" JSON,
    "problem" TEXT,
    "since" TIMESTAMP(3),
    "incident" JSON,
    "dueAt" TIMESTAMP(3),
    "workspaceId" TEXT NOT NULL,
    "hostId" TEXT,

    CONSTRAINT "Workload_pkey" PRIMARY KEY ("workspaceId","key")
);
CREATE TABLE "HealthChange" (
    "id" SERIAL NOT NULL,
    "at" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "key" TEXT NOT NULL,
    "problem" TEXT,
    "was" TEXT,
    "serial" INTEGER NOT NULL,
    "workspaceId" TEXT NOT NULL,

    CONSTRAINT "HealthChange_pkey" PRIMARY KEY ("id")
);
CREATE INDEX "HealthChange_workspaceId_key_idx" ON "HealthChange"("workspaceId", "key");
ALTER TABLE "Workload" ADD CONSTRAINT "Workload_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace"("id") ON DELETE RESTRICT ON UPDATE CASCADE;
ALTER TABLE "Workload" ADD CONSTRAINT "Workload_hostId_fkey" FOREIGN KEY ("hostId") REFERENCES "Host"("id") ON DELETE SET NULL ON UPDATE CASCADE;
ALTER TABLE "HealthChange" ADD CONSTRAINT "HealthChange_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace"("id") ON DELETE RESTRICT ON UPDATE CASCADE;
ALTER TABLE "QueuedJob" ADD COLUMN "sealedEmail" BYTEA, ADD COLUMN "hostId" TEXT;
CREATE UNIQUE INDEX "QueuedJob_hostId_key" ON "QueuedJob"("hostId");
ALTER TABLE "QueuedJob" ADD CONSTRAINT "QueuedJob_hostId_fkey" FOREIGN KEY ("hostId") REFERENCES "Host"("id") ON DELETE CASCADE ON UPDATE CASCADE;
INSERT INTO "QueuedJob" ("id", "kind", "lane", "createdAt", "updatedAt", "hostId")
SELECT "id", 'follow', "id", "createdAt", "createdAt", "id" FROM "Host";

-- A target keeps the kinds of message that it got, and gets no new one.
ALTER TYPE "WebhookFormat" ADD VALUE 'email';
ALTER TABLE "Webhook" ADD COLUMN "kinds" JSON NOT NULL
    DEFAULT '["run.needs-approval","run.approved","run.applied","run.failed","workspace.drifted"]';
ALTER TABLE "Webhook" ALTER COLUMN "kinds" DROP DEFAULT;

-- What one approver may do alone.
ALTER TABLE "Workspace" ADD COLUMN "allowsEmergencyRollback" BOOLEAN NOT NULL DEFAULT false;
ALTER TABLE "Workspace" ADD COLUMN "allowsReveal" BOOLEAN NOT NULL DEFAULT false;
ALTER TABLE "Run" ADD COLUMN "emergencyReason" TEXT;
ALTER TABLE "Run" ADD COLUMN "emergencyReadBy" TEXT;

ALTER TABLE "StateVersion" ADD COLUMN "stayedHealthy" BOOLEAN;

-- Plan-only runs, and git.
ALTER TYPE "RunStatus" ADD VALUE 'previewed';
CREATE TYPE "Forge" AS ENUM ('github', 'gitlab', 'gitea');
ALTER TABLE "Run" ADD COLUMN "planOnly" BOOLEAN NOT NULL DEFAULT false;
ALTER TABLE "Upload" ADD COLUMN "git" JSON;
CREATE TABLE "Repository" (
    "id" TEXT NOT NULL CONSTRAINT "Repository_pkey" PRIMARY KEY,
    "url" TEXT NOT NULL,
    "forge" "Forge",
    "sealedCredential" BYTEA,
    "publicKey" TEXT,
    "hostKey" TEXT,
    "sealedWebhookSecret" BYTEA,
    "calledAt" TIMESTAMP(3),
    "checkedAt" TIMESTAMP(3),
    "failure" TEXT,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE UNIQUE INDEX "Repository_url_key" ON "Repository"("url");
CREATE TABLE "GitConnection" (
    "branch" TEXT NOT NULL,
    "folder" TEXT NOT NULL,
    "varFiles" JSON NOT NULL,
    "paths" JSON NOT NULL,
    "allowsUploads" BOOLEAN NOT NULL,
    "commit" TEXT,
    "problem" TEXT,
    "rewritten" TEXT,
    "uploadId" TEXT,
    "footprint" JSON,
    "workspaceId" TEXT NOT NULL CONSTRAINT "GitConnection_pkey" PRIMARY KEY,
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
    "sealed" BYTEA NOT NULL,
    "version" TEXT NOT NULL,
    "pageId" TEXT NOT NULL,
    "updatedAt" TIMESTAMP(3) NOT NULL,
    "workspaceId" TEXT NOT NULL,
    "userId" TEXT NOT NULL,

    CONSTRAINT "SavedDraft_pkey" PRIMARY KEY ("workspaceId", "userId", "entry"),
    CONSTRAINT "SavedDraft_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace" ("id") ON DELETE RESTRICT ON UPDATE CASCADE,
    CONSTRAINT "SavedDraft_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User" ("id") ON DELETE RESTRICT ON UPDATE CASCADE
);

-- Comments on a line.
ALTER TABLE "Comment" ADD COLUMN "line" JSON;

-- Modules that the server fetches.
ALTER TABLE "Run" ADD COLUMN "modules" JSON;
CREATE TABLE "ModuleSource" (
    "id" TEXT NOT NULL CONSTRAINT "ModuleSource_pkey" PRIMARY KEY,
    "address" TEXT NOT NULL,
    "sealedCredential" BYTEA,
    "publicKey" TEXT,
    "hostKey" TEXT,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE UNIQUE INDEX "ModuleSource_address_key" ON "ModuleSource"("address");

-- Pull requests.
CREATE TYPE "PullRequestState" AS ENUM ('open', 'merged', 'closed');
CREATE TYPE "PreviewState" AS ENUM ('untouched', 'waiting', 'asked', 'failed', 'planned');
ALTER TABLE "User" ADD COLUMN "forgeLogins" JSON;
ALTER TABLE "GitConnection" ADD COLUMN "postsDetails" BOOLEAN NOT NULL DEFAULT false;
CREATE TABLE "ForgeLink" (
    "address" TEXT NOT NULL,
    "sealedToken" BYTEA NOT NULL,
    "account" TEXT NOT NULL,
    "listAt" TIMESTAMP(3),
    "checkedAt" TIMESTAMP(3),
    "retryAt" TIMESTAMP(3),
    "failure" TEXT,
    "repositoryId" TEXT NOT NULL CONSTRAINT "ForgeLink_pkey" PRIMARY KEY,
    CONSTRAINT "ForgeLink_repositoryId_fkey" FOREIGN KEY ("repositoryId") REFERENCES "Repository" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE TABLE "PullRequest" (
    "id" TEXT NOT NULL CONSTRAINT "PullRequest_pkey" PRIMARY KEY,
    "number" INTEGER NOT NULL,
    "title" TEXT NOT NULL,
    "author" TEXT NOT NULL,
    "url" TEXT NOT NULL,
    "state" "PullRequestState" NOT NULL,
    "branch" TEXT NOT NULL,
    "head" TEXT NOT NULL,
    "mergeCommit" TEXT,
    "isFork" BOOLEAN NOT NULL,
    "isTrusted" BOOLEAN NOT NULL,
    "isSettled" BOOLEAN NOT NULL,
    "commentId" TEXT,
    "posted" JSON NOT NULL,
    "repositoryId" TEXT NOT NULL,
    CONSTRAINT "PullRequest_repositoryId_fkey" FOREIGN KEY ("repositoryId") REFERENCES "ForgeLink" ("repositoryId") ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE UNIQUE INDEX "PullRequest_repositoryId_number_key" ON "PullRequest"("repositoryId", "number");
CREATE TABLE "Preview" (
    "state" "PreviewState" NOT NULL,
    "head" TEXT NOT NULL,
    "basis" TEXT NOT NULL,
    "allowedHead" TEXT,
    "problem" TEXT,
    "uploadId" TEXT,
    "firstRun" INTEGER,
    "lastRun" INTEGER,
    "pullRequestId" TEXT NOT NULL,
    "workspaceId" TEXT NOT NULL,

    CONSTRAINT "Preview_pkey" PRIMARY KEY ("pullRequestId", "workspaceId"),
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
    "promotedNames" JSON NOT NULL,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    CONSTRAINT "Project_pkey" PRIMARY KEY ("id")
);
CREATE UNIQUE INDEX "Project_name_key" ON "Project"("name");
ALTER TABLE "Workspace" ADD COLUMN "projectId" TEXT CONSTRAINT "Workspace_projectId_fkey" REFERENCES "Project" ("id") ON DELETE SET NULL ON UPDATE CASCADE;
ALTER TABLE "Workspace" ADD COLUMN "position" INTEGER NOT NULL DEFAULT 0;
ALTER TABLE "Run" ADD COLUMN "artifacts" JSON;
CREATE TABLE "VariableSet" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "projectId" TEXT,
    CONSTRAINT "VariableSet_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "VariableSet_projectId_fkey" FOREIGN KEY ("projectId") REFERENCES "Project" ("id") ON DELETE SET NULL ON UPDATE CASCADE
);
CREATE UNIQUE INDEX "VariableSet_name_key" ON "VariableSet"("name");
CREATE TABLE "SharedVariable" (
    "name" TEXT NOT NULL,
    "type" "VariableType" NOT NULL,
    "sensitive" BOOLEAN NOT NULL,
    "sealedText" BYTEA NOT NULL,
    "setId" TEXT NOT NULL,
    CONSTRAINT "SharedVariable_pkey" PRIMARY KEY ("setId", "name"),
    CONSTRAINT "SharedVariable_setId_fkey" FOREIGN KEY ("setId") REFERENCES "VariableSet" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE TABLE "SharedEdit" (
    "name" TEXT NOT NULL,
    "at" TIMESTAMP(3) NOT NULL,
    "userId" TEXT NOT NULL,
    "workspaceId" TEXT NOT NULL,
    CONSTRAINT "SharedEdit_pkey" PRIMARY KEY ("workspaceId", "userId", "name"),
    CONSTRAINT "SharedEdit_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace" ("id") ON DELETE RESTRICT ON UPDATE CASCADE
);
CREATE TABLE "_VariableSetToWorkspace" (
    "A" TEXT NOT NULL,
    "B" TEXT NOT NULL,
    CONSTRAINT "_VariableSetToWorkspace_AB_pkey" PRIMARY KEY ("A", "B"),
    CONSTRAINT "_VariableSetToWorkspace_A_fkey" FOREIGN KEY ("A") REFERENCES "VariableSet" ("id") ON DELETE CASCADE ON UPDATE CASCADE,
    CONSTRAINT "_VariableSetToWorkspace_B_fkey" FOREIGN KEY ("B") REFERENCES "Workspace" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE INDEX "_VariableSetToWorkspace_B_index" ON "_VariableSetToWorkspace"("B");

-- Shared outputs.
CREATE TABLE "OutputShare" (
    "includesSensitive" BOOLEAN NOT NULL,
    "sourceId" TEXT NOT NULL,
    "readerId" TEXT NOT NULL,

    CONSTRAINT "OutputShare_pkey" PRIMARY KEY ("sourceId", "readerId"),
    CONSTRAINT "OutputShare_sourceId_fkey" FOREIGN KEY ("sourceId") REFERENCES "Workspace" ("id") ON DELETE RESTRICT ON UPDATE CASCADE,
    CONSTRAINT "OutputShare_readerId_fkey" FOREIGN KEY ("readerId") REFERENCES "Workspace" ("id") ON DELETE RESTRICT ON UPDATE CASCADE
);
CREATE INDEX "OutputShare_readerId_idx" ON "OutputShare"("readerId");
CREATE TABLE "StateAlias" (
    "place" TEXT NOT NULL,
    "workspaceId" TEXT NOT NULL,

    CONSTRAINT "StateAlias_pkey" PRIMARY KEY ("workspaceId", "place"),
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

    CONSTRAINT "OutputRead_pkey" PRIMARY KEY ("runId", "sourceId"),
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
    "scope" TEXT NOT NULL,
    "levels" JSON NOT NULL,
    "registries" JSON NOT NULL,
    CONSTRAINT "BuiltInLevels_pkey" PRIMARY KEY ("scope")
);
CREATE TABLE "CustomPolicy" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "scope" TEXT NOT NULL,
    "source" TEXT NOT NULL,
    "isOn" BOOLEAN NOT NULL,
    CONSTRAINT "CustomPolicy_pkey" PRIMARY KEY ("id")
);
CREATE TABLE "PolicyException" (
    "id" SERIAL NOT NULL,
    "rule" TEXT NOT NULL,
    "address" TEXT,
    "expiresAt" TIMESTAMP(3),
    "reason" TEXT NOT NULL,
    "grantedBy" TEXT NOT NULL,
    "workspaceId" TEXT NOT NULL,
    "runId" TEXT,
    CONSTRAINT "PolicyException_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "PolicyException_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace" ("id") ON DELETE RESTRICT ON UPDATE CASCADE,
    CONSTRAINT "PolicyException_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run" ("id") ON DELETE SET NULL ON UPDATE CASCADE
);
CREATE TABLE "KeptChanges" (
    "sealed" BYTEA NOT NULL,
    "runId" TEXT NOT NULL,
    CONSTRAINT "KeptChanges_pkey" PRIMARY KEY ("runId"),
    CONSTRAINT "KeptChanges_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run" ("id") ON DELETE RESTRICT ON UPDATE CASCADE
);
CREATE TABLE "PolicyCheck" (
    "policyHash" TEXT,
    "serial" INTEGER,
    "failure" TEXT,
    "workspaceId" TEXT NOT NULL,
    CONSTRAINT "PolicyCheck_pkey" PRIMARY KEY ("workspaceId"),
    CONSTRAINT "PolicyCheck_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace" ("id") ON DELETE RESTRICT ON UPDATE CASCADE
);
CREATE TABLE "PolicyBreach" (
    "id" SERIAL NOT NULL,
    "rule" TEXT NOT NULL,
    "address" TEXT NOT NULL,
    "blocks" BOOLEAN NOT NULL,
    "message" TEXT NOT NULL,
    "fix" TEXT NOT NULL,
    "workspaceId" TEXT NOT NULL,
    CONSTRAINT "PolicyBreach_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "PolicyBreach_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "PolicyCheck" ("workspaceId") ON DELETE RESTRICT ON UPDATE CASCADE
);
CREATE TABLE "Freeze" (
    "id" TEXT NOT NULL,
    "scope" TEXT NOT NULL,
    "reason" TEXT NOT NULL,
    "timeZone" TEXT NOT NULL,
    "window" JSON NOT NULL,
    CONSTRAINT "Freeze_pkey" PRIMARY KEY ("id")
);
CREATE UNIQUE INDEX "CustomPolicy_name_key" ON "CustomPolicy"("name");
CREATE INDEX "PolicyException_workspaceId_idx" ON "PolicyException"("workspaceId");
CREATE INDEX "PolicyBreach_workspaceId_idx" ON "PolicyBreach"("workspaceId");
ALTER TABLE "Workspace" ADD COLUMN "lockedUntil" TIMESTAMP(3);
ALTER TABLE "Run" ADD COLUMN "policyHash" TEXT;
ALTER TABLE "QueuedJob" ADD COLUMN "policyCheckId" TEXT CONSTRAINT "QueuedJob_policyCheckId_fkey" REFERENCES "PolicyCheck" ("workspaceId") ON DELETE CASCADE ON UPDATE CASCADE;
CREATE UNIQUE INDEX "QueuedJob_policyCheckId_key" ON "QueuedJob"("policyCheckId");
CREATE TYPE "UpdateStep" AS ENUM ('digest', 'patch', 'minor', 'major');
CREATE TABLE "ImageUpdate" (
    "id" SERIAL NOT NULL,
    "name" TEXT NOT NULL,
    "repository" TEXT NOT NULL,
    "digest" TEXT NOT NULL,
    "step" "UpdateStep" NOT NULL,
    "target" TEXT NOT NULL,
    "isSkipped" BOOLEAN NOT NULL,
    "isOffered" BOOLEAN NOT NULL,
    "pullRequestUrl" TEXT,
    "note" TEXT,
    "runId" TEXT,
    "workspaceId" TEXT NOT NULL,
    CONSTRAINT "ImageUpdate_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "ImageUpdate_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run" ("id") ON DELETE SET NULL ON UPDATE CASCADE,
    CONSTRAINT "ImageUpdate_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace" ("id") ON DELETE RESTRICT ON UPDATE CASCADE
);
CREATE UNIQUE INDEX "ImageUpdate_workspaceId_name_target_key" ON "ImageUpdate"("workspaceId", "name", "target");
CREATE TABLE "UncheckedImage" (
    "name" TEXT NOT NULL,
    "reason" TEXT NOT NULL,
    "workspaceId" TEXT NOT NULL,
    CONSTRAINT "UncheckedImage_pkey" PRIMARY KEY ("workspaceId", "name"),
    CONSTRAINT "UncheckedImage_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace" ("id") ON DELETE RESTRICT ON UPDATE CASCADE
);

-- Retention, and indexes for long lists.
ALTER TABLE "Workspace" ADD COLUMN "sortName" TEXT COLLATE "C";
ALTER TABLE "Project" ADD COLUMN "sortName" TEXT COLLATE "C";
ALTER TABLE "Upload" ADD COLUMN "pruned" BOOLEAN NOT NULL DEFAULT false;
ALTER TABLE "Run" ADD COLUMN "prunedAt" TIMESTAMP(3);
CREATE TABLE "UnusedBlob" (
    "hash" TEXT NOT NULL,
    "since" TIMESTAMP(3) NOT NULL,
    CONSTRAINT "UnusedBlob_pkey" PRIMARY KEY ("hash")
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
    "sealed" BYTEA NOT NULL,

    CONSTRAINT "BlobPart_pkey" PRIMARY KEY ("hash", "position"),
    CONSTRAINT "BlobPart_hash_fkey" FOREIGN KEY ("hash") REFERENCES "Blob" ("hash") ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE TABLE "LogHolder" (
    "logId" TEXT NOT NULL,
    "workspaceId" TEXT NOT NULL,

    CONSTRAINT "LogHolder_pkey" PRIMARY KEY ("workspaceId", "logId"),
    CONSTRAINT "LogHolder_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE TABLE "LogPart" (
    "logId" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "sealed" BYTEA NOT NULL,

    CONSTRAINT "LogPart_pkey" PRIMARY KEY ("logId", "position")
);
