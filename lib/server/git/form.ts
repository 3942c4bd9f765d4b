import { posix } from "node:path";
import { z } from "zod";
import { isVariableFile } from "@/lib/config/load/file-kinds";
import { Forge } from "@/lib/server/database/generated/enums";
import { isRefName, parseGitUrl } from "./url";

const leaves = (path: string): boolean => /^\.\.(\/|$)/.test(path);

const pathSchema = z
  .string()
  .trim()
  .regex(/^[^\p{Cc}\\]{0,500}$/u, "A path has up to 500 characters, with forward slashes.")
  .transform((path) => posix.join(".", path, ".").normalize());

const pathFromTop = pathSchema.refine((path) => !leaves(path), "A path must stay inside the repository.");

/** A text area with one path to a line. */
const pathLines = (path: z.ZodType<string, string>): z.ZodType<string[], string | undefined> =>
  z
    .string()
    .default("")
    .transform((text) => text.split("\n").filter((line) => line.trim()))
    .pipe(z.array(path).max(100));

export const tokenFields = {
  /** Empty keeps the stored one. */
  token: z
    .string()
    .trim()
    .regex(/^[!-~]{0,4000}$/, "A token has no spaces, and only ASCII characters.")
    .default(""),
  username: z
    .string()
    .trim()
    .regex(/^[^\p{Cc}:]{0,200}$/u, "A user name has no colon.")
    .default(""),
  forgetsToken: z.boolean().default(false),
};

export const connectionFormSchema = z
  .object({
    url: z
      .string()
      .trim()
      .max(500)
      // Neither message quotes the URL, which may hold a token.
      .refine(
        (url) => !/^https?:\/\/[^/]*@/.test(url),
        "Leave the user and the token out of the URL: each has a field.",
      )
      .refine(
        parseGitUrl,
        "A repository's URL is like https://example.com/team/app.git or git@example.com:team/app.git.",
      )
      .transform((url) => url.replace(/\/+$/, "")),
    /** Empty for the repository's default. */
    branch: z
      .string()
      .trim()
      .max(250)
      .refine((name) => !name || isRefName(name), "That is not a name that git allows for a branch.")
      .default(""),
    folder: pathFromTop.prefault(""),
    varFiles: pathLines(
      pathSchema.refine(isVariableFile, "A variable file's name must end in .tfvars or .tfvars.json."),
    ),
    paths: pathLines(pathFromTop),
    allowsUploads: z.boolean().default(false),
    /** Empty keeps the repository's, or else goes by the URL's host. */
    forge: z.enum(["", "none", ...Object.values(Forge)]).default(""),
    ...tokenFields,
    /** The fingerprint of the SSH host key that the admin has compared. */
    trusted: z.array(z.string()).default([]),
  })
  .refine(
    ({ folder, varFiles }) => !varFiles.some((path) => leaves(posix.join(folder, path))),
    "A variable file must be inside the repository.",
  )
  .refine(
    ({ url, token }) => !token || url.startsWith("https:"),
    "A token is sent only over HTTPS. Give an https URL, or leave the token out.",
  );

export type ConnectionForm = z.output<typeof connectionFormSchema>;
