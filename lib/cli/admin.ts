import { text } from "node:stream/consumers";
import { type Command, Option } from "commander";
import { type Role, roles } from "@/lib/server/access/permissions";
import { commandLine } from "@/lib/server/audit/audit";

async function readPassword(): Promise<string> {
  if (process.stdin.isTTY) console.error("Type the password, then Enter and Ctrl+D:");
  return (await text(process.stdin)).replace(/\r?\n$/, "");
}

export function addAdminCommands(admin: Command, withData: (command: Command) => Command): void {
  const withAccounts = (usage: string): Command =>
    withData(admin.command(usage)).hook("preAction", async () => {
      await (await import("@/lib/server/startup")).openData();
    });

  withAccounts("add-user <email>")
    .description("add an account; the password is read from standard input")
    .addOption(new Option("--role <role>", "what the person may do").choices(roles).makeOptionMandatory())
    .action(async (email: string, { role }: { role: Role }) => {
      const { addUser } = await import("@/lib/server/accounts/users");
      const user = await addUser(commandLine, { email, role, password: await readPassword() });
      console.log(`Added ${user.email} as ${role}.`);
    });

  withAccounts("recover <email>")
    .description("let a locked-out person back in; the new password is read from standard input")
    .addOption(new Option("--role <role>", "also give the account this role").choices(roles))
    .action(async (email: string, options: { role?: Role }) => {
      const { recoverUser, userByEmail } = await import("@/lib/server/accounts/users");
      const user = { ...(await userByEmail(email)), ...options };
      await recoverUser(commandLine, user, await readPassword());
      console.log(`${user.email} can sign in with the new password, as ${user.role}.`);
    });

  withAccounts("add-token <email>")
    .description("print a new API token for an account")
    .action(async (email: string) => {
      const [{ userByEmail }, { issueToken }] = await Promise.all([
        import("@/lib/server/accounts/users"),
        import("@/lib/server/accounts/tokens"),
      ]);
      const user = await userByEmail(email);
      console.log(await issueToken(commandLine, user, { name: "from the command line" }));
    });

  withData(admin.command("backup <file>"))
    .description("copy the database, without its key, into a new file")
    .action(async (file: string) => {
      await (await import("@/lib/server/storage/backup")).backUp(file);
      console.log(`Backed up to ${file}.`);
      console.log(
        "The key is not in it, and a restore needs the key: keep a copy of PLANDOCK_KEY, or of the data folder's file named key, somewhere else.",
      );
    });

  withData(admin.command("restore <file>"))
    .description("fill a new database, SQLite or PostgreSQL, from a backup")
    .action(async (file: string) => {
      await (await import("@/lib/server/storage/backup")).restore(file);
      console.log(`Restored ${file}. Objects made since the backup are not in its state: plan before you rely on it.`);
    });
}
