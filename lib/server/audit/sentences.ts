/** `run` reads "run 3 in shop". `detail` is as the row has it, in the form that its action gives it. */
export type AuditFacts = Readonly<{ detail: string; workspace: string; run: string }>;

const quoted = (text: string): string => text && `: “${text}”`;
const after = (lead: string, text: string): string => text && `${lead}${text}`;

/** The subject and the rest of a detail such as "ops: run.failed". */
function halves(detail: string): [string, string] {
  const at = detail.indexOf(": ");
  return at < 0 ? [detail, ""] : [detail.slice(0, at), detail.slice(at + 2)];
}

const shortPlan = (detail: string): string => detail.replace(/^(plan \w{7})\w+/, "$1");

const review =
  (verb: string) =>
  ({ run, detail }: AuditFacts): string => {
    const [plan, note] = halves(detail);
    return `${verb} ${run} (${shortPlan(plan)})${quoted(note)}`;
  };

const SETTING_NAMES: Readonly<Record<string, string>> = {
  approvals: "approvals needed",
  destructiveApprovals: "if the plan destroys",
  dangerApprovals: "if it is dangerous",
  expiryHours: "hours until an approval expires",
  terraformWorkspace: "terraform.workspace",
  watchSeconds: "seconds",
  leavesFailure: "a failed release stays",
};

function settingValue(value: unknown): string {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value)) return value.join(", ") || "none";
  return String(value ?? "not set");
}

/** A detail that is the JSON of a form, as "name: prod; aliases: none". */
function settings(detail: string): string {
  try {
    const pairs = Object.entries(JSON.parse(detail)).map(([key, value]) => {
      const name = SETTING_NAMES[key] ?? key.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
      return `${name}: ${settingValue(value)}`;
    });
    return ` (${pairs.join("; ")})`;
  } catch {
    return ` (${detail})`;
  }
}

/** Every action that the log can have, with what follows the actor's name. `audit` takes no other. */
const sentences = {
  "sign-in": ({ detail }) => `signed in${after(" from ", detail)}`,
  "sign-in.failed": ({ detail }) => `was refused a sign-in${detail && ` (${detail})`}`,
  "session.revoke": ({ detail }) => `ended their session on ${detail}`,
  "token.create": ({ detail }) => `made the API token ${detail}`,
  "token.revoke": ({ detail }) => `revoked the API token ${detail}`,
  "user.create": ({ detail }) => `added ${detail}`,
  "user.recover": ({ detail }) => `recovered the account ${detail}`,
  "user.change-role": ({ detail }) => `changed the role of ${detail}`,
  "user.forge-accounts": ({ detail }) => `set the forge accounts of ${halves(detail)[0]} to ${halves(detail)[1]}`,
  "user.disable": ({ detail }) => `disabled the account ${detail}`,
  "user.enable": ({ detail }) => `enabled the account ${detail}`,
  "user.reset-password": ({ detail }) => `reset the password of ${detail}`,
  "user.set-password": () => "chose a password",

  "audit.export": ({ detail }) => `exported the audit log as ${detail.toUpperCase()}`,
  "server.restore": ({ detail }) => `restored the server from ${detail}`,
  "registries.set": ({ detail }) => `set the allowed registries to ${detail || "none"}`,
  "host.add": ({ detail }) => `added a host${settings(detail)}`,
  "host.change": ({ detail }) => `changed a host${settings(detail)}`,
  "host.remove": ({ detail }) => `removed the host ${detail}`,
  "host.confirm-key": ({ detail }) => `confirmed the SSH key of the host ${detail}`,
  "host.set-login": ({ detail }) => `set the login for the registry ${detail}`,
  "host.remove-login": ({ detail }) => `removed the login for the registry ${detail}`,
  "plugin.add": ({ detail }) => `added a plugin${settings(detail)}`,
  "plugin.workspaces": ({ detail }) => `chose which workspaces may use the plugin ${detail}`,
  "plugin.remove": ({ detail }) => `removed the plugin ${detail}`,
  "module-source.add": ({ detail }) => `allowed modules from ${detail}`,
  "module-source.change": ({ detail }) => `changed the credential for modules from ${detail}`,
  "module-source.remove": ({ detail }) => `stopped allowing modules from ${detail}`,
  "webhook.create": ({ detail }) => `added the notification target ${detail}`,
  "webhook.change": ({ detail }) => `chose the messages of the notification target ${detail}`,
  "webhook.test": ({ detail }) => `sent a test to the notification target ${detail}`,
  "webhook.remove": ({ detail }) => `removed the notification target ${detail}`,

  "policy.levels": ({ detail }) => `set the built-in rules of ${halves(detail)[0]} (${halves(detail)[1]})`,
  // The policy's text follows the first line, for whoever exports the log.
  "policy.save": ({ detail }) => `saved the policy ${detail.split("\n")[0]}`,
  "policy.remove": ({ detail }) => `removed the policy ${detail}`,
  "policy.except": ({ workspace, detail }) =>
    `granted ${workspace} an exception from ${halves(detail)[0]}${quoted(halves(detail)[1])}`,
  "policy.revoke": ({ workspace, detail }) => `revoked the exception of ${workspace} from ${detail}`,
  "freeze.add": ({ detail }) => `added a freeze to ${halves(detail)[0]}${quoted(halves(detail)[1])}`,
  "freeze.remove": ({ detail }) => `removed a freeze from ${halves(detail)[0]}${quoted(halves(detail)[1])}`,

  "project.create": ({ detail }) => `made a project${settings(detail)}`,
  "project.change": ({ detail }) => `changed a project${settings(detail)}`,
  "project.delete": ({ detail }) => `deleted the project ${detail}`,
  "variable-set.create": ({ detail }) => `made a variable set${settings(detail)}`,
  "variable-set.change": ({ detail }) => `changed the variable set ${halves(detail)[0]}${settings(halves(detail)[1])}`,
  "variable-set.delete": ({ detail }) => `deleted the variable set ${detail}`,
  "variable-set.set": ({ detail }) => `set the variable ${halves(detail)[1]} in the set ${halves(detail)[0]}`,
  "variable-set.unset": ({ detail }) => `deleted the variable ${halves(detail)[1]} in the set ${halves(detail)[0]}`,

  "workspace.create": ({ workspace }) => `created the workspace ${workspace}`,
  "workspace.rename": ({ workspace, detail }) => `renamed the workspace ${workspace} ${detail}`,
  "workspace.project": ({ workspace, detail }) =>
    detail ? `put ${workspace} in the project ${detail}` : `took ${workspace} out of its project`,
  "workspace.delete": ({ workspace, detail }) => `deleted ${workspace} (${detail})`,
  "workspace.archive": ({ workspace }) => `archived ${workspace}`,
  "workspace.restore": ({ workspace }) => `brought ${workspace} back from the archive`,
  "workspace.lock": ({ workspace, detail }) => `locked ${workspace}${quoted(detail)}`,
  "workspace.unlock": ({ workspace }) => `unlocked ${workspace}`,
  "workspace.host": ({ workspace, detail }) => `set the host of ${workspace} to ${detail}`,
  "workspace.access": ({ workspace, detail }) => `opened ${workspace} to ${detail}`,
  "workspace.approval-rule": ({ workspace, detail }) => `changed the approval rule of ${workspace}${settings(detail)}`,
  "workspace.settings": ({ workspace, detail }) => `changed the settings of ${workspace}${settings(detail)}`,
  "workspace.on-call": ({ workspace, detail }) =>
    `changed what approvers may do alone in ${workspace}${settings(detail)}`,
  "outputs.share": ({ workspace, detail }) => `shared the outputs of ${workspace} with ${detail}`,
  "outputs.stop-sharing": ({ workspace, detail }) => `stopped sharing the outputs of ${workspace} with ${detail}`,
  "outputs.map": ({ workspace, detail }) => `mapped the backend ${detail} to ${workspace}`,
  "outputs.unmap": ({ workspace, detail }) => `removed the mapping of the backend ${detail} to ${workspace}`,
  "workspace.watch": ({ workspace, detail }) => `changed the watch of ${workspace}${settings(detail)}`,
  "workspace.drift-schedule": ({ workspace, detail }) =>
    `set ${workspace} to be checked for drift ${detail.toLowerCase()}`,
  "variable.set": ({ workspace, detail }) => `set the variable ${detail} in ${workspace}`,
  "variable.delete": ({ workspace, detail }) => `deleted the variable ${detail} in ${workspace}`,
  "environment.set": ({ workspace, detail }) =>
    `set an environment variable for the plugins of ${workspace}: ${detail}`,
  "environment.delete": ({ workspace, detail }) => `deleted the environment variable ${detail} in ${workspace}`,
  "state.download": ({ workspace, detail }) => `downloaded the state of ${workspace} (${detail})`,
  "secret.reveal": ({ workspace, detail }) => `revealed the secret ${detail} in ${workspace}`,
  "container.restart": ({ workspace, detail }) => `restarted ${detail} in ${workspace}`,
  "container.restart-failed": ({ workspace, detail }) => `could not restart ${detail} in ${workspace}`,
  "snapshot.take": ({ workspace, detail }) => `asked for a snapshot of ${detail} in ${workspace}`,
  "snapshot.delete": ({ workspace, detail }) => `deleted a snapshot in ${workspace} (${detail})`,
  "upload.create": ({ workspace, detail }) => `uploaded ${detail} to ${workspace}`,
  "upload.show-variables": ({ workspace, detail }) => `opened their own ${detail} in ${workspace}, to mend it`,
  "upload.edit": ({ workspace, detail }) => `edited an upload of ${detail} in ${workspace}`,

  "git.connect": ({ workspace, detail }) => `connected ${workspace} to ${detail}`,
  "git.change": ({ workspace, detail }) => `changed the Git settings of ${workspace} (${detail})`,
  "git.disconnect": ({ workspace, detail }) => `disconnected ${workspace} from ${detail}`,
  "git.webhook-secret": ({ detail }) => `made a new secret for the webhook of ${detail}`,
  "pull-request.turn-on": ({ workspace, detail }) => `set up the pull requests of ${workspace} (${detail})`,
  "pull-request.turn-off": ({ detail }) => `stopped planning the pull requests of ${detail}`,
  "retention.change": ({ detail }) => (detail ? `set retention (${detail})` : "turned retention off"),
  "retention.clean-up": ({ detail }) => `cleaned up under retention (${detail})`,
  "updates.schedule": ({ detail }) => `set images to be checked for updates ${detail.toLowerCase()}`,
  "update.skip": ({ workspace, detail }) => `skipped the update of ${detail} in ${workspace}`,
  "update.unskip": ({ workspace, detail }) => `had the update of ${detail} offered again in ${workspace}`,
  "update.propose": ({ workspace, detail }) => `opened a pull request that updates ${detail} in ${workspace}`,

  "pull-request.plan": ({ workspace, detail }) => `had ${detail} planned in ${workspace}`,
  "run.create": ({ run, detail }) => `started ${run}${quoted(detail)}`,
  "run.promote": ({ run, detail }) => `promoted ${detail} as ${run}`,
  "run.import": ({ run, detail }) => `imported ${halves(detail)[0]} as ${run}${quoted(halves(detail)[1])}`,
  "run.approved": review("approved"),
  "run.withdrew": review("withdrew their approval of"),
  "run.requested-changes": review("requested changes to"),
  "run.lifted": review("lifted a request for changes to"),
  "run.dismissed": review("dismissed a request for changes to"),
  "run.emergency-rollback": review("alone started the emergency rollback"),
  "run.emergency-read": ({ run }) => `read the emergency rollback ${run}`,
  "run.release": ({ run, detail }) => `let ${run} go on, to be applied elsewhere (${shortPlan(detail)})`,
  "run.apply": ({ run, detail }) => `started the apply of ${run} (${shortPlan(detail)})`,
  "run.keep": ({ run }) => `kept the release of ${run} before its watch was over`,
  "run.undo": ({ run }) => `chose to undo ${run} during its watch`,
  "run.cancel": ({ run }) => `canceled the apply of ${run}`,
  "run.discard": ({ run }) => `discarded ${run}`,
  "run.purge": ({ run }) => `purged the files and values of ${run}`,
  "run.download": ({ run, detail }) => `downloaded the ${detail} of ${run}`,
  // Resolving a thread writes a sentence as its detail, and a comment only its address.
  "run.comment": ({ run, detail }) =>
    detail.endsWith(".")
      ? `${detail[0].toLowerCase()}${detail.slice(1, -1)} (${run})`
      : `commented on ${detail && `${detail} in `}${run}`,
} satisfies Record<string, (facts: AuditFacts) => string>;

export type AuditAction = keyof typeof sentences;

/** What follows the actor's name. A row that another version wrote may have an action that this one does not know. */
export const auditSentence = (action: string, facts: AuditFacts): string =>
  Object.hasOwn(sentences, action)
    ? `${sentences[action as AuditAction](facts)}.`
    : `did ${action}${quoted(facts.detail)}.`;
