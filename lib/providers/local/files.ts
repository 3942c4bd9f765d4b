import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { type Complaint, computed, optional, optionalComputed, replacing, required } from "@/lib/providers/sdk/fields";
import { type DataSource, defineDataSource, defineResource, type Resource } from "@/lib/providers/sdk/resource";
import { badCombination, failCall } from "@/lib/providers/sdk/validation";
import { t } from "@/lib/values/type";

const text = computed(t.string);
const digestFields = {
  id: text,
  content_md5: text,
  content_sha1: text,
  content_sha256: text,
  content_sha512: text,
  content_base64sha256: text,
  content_base64sha512: text,
};

function digests(bytes: Buffer): Record<keyof typeof digestFields, string> {
  const digest = (algorithm: string, encoding: "hex" | "base64" = "hex") =>
    createHash(algorithm).update(bytes).digest(encoding);
  return {
    id: digest("sha1"),
    content_md5: digest("md5"),
    content_sha1: digest("sha1"),
    content_sha256: digest("sha256"),
    content_sha512: digest("sha512"),
    content_base64sha256: digest("sha256", "base64"),
    content_base64sha512: digest("sha512", "base64"),
  };
}

const failAs =
  (summary: string) =>
  (cause: Error): never =>
    failCall(summary, `${cause.message}. Check the path and its permissions.`);

const validateMode = (mode: string): Complaint | undefined =>
  /^0?[0-7]{3}$/.test(mode)
    ? undefined
    : { summary: "Invalid File Permission String Value", detail: 'The value must be an octal mode such as "0644".' };

const oldSecretContent = {
  sensitive_content: {
    ...optional(t.string),
    sensitive: true,
    deprecated: "Use the local_sensitive_file resource instead.",
  },
};

export function fileResource({ sensitive }: { sensitive: boolean }): Resource<unknown> {
  const permission = { ...optionalComputed(t.string), default: sensitive ? "0700" : "0777", validate: validateMode };
  const content = { ...optional(t.string), sensitive };
  return defineResource({
    schema: {
      ...digestFields,
      ...replacing({
        filename: required(t.string),
        content,
        content_base64: content,
        source: optional(t.string),
        file_permission: permission,
        directory_permission: permission,
        ...((sensitive ? {} : oldSecretContent) as typeof oldSecretContent),
      }),
    },
    validate({ content, content_base64, sensitive_content, source }) {
      const given = [content, content_base64, sensitive_content, source].filter((one) => one !== undefined);
      const surelyGiven = given.filter((one) => typeof one === "string");
      if (given.length > 0 && surelyGiven.length <= 1) return undefined;
      return badCombination("Set exactly one of content, content_base64 and source.");
    },
    async create(_client, { filename, source, content_base64, ...file }) {
      const failed = failAs("Create local file error");
      if (content_base64 && !/^[A-Za-z0-9+/\r\n]*={0,2}\s*$/.test(content_base64)) {
        failCall("Create local file error", "content_base64 is not Base64. Use content for plain text.");
      }
      const inline = Buffer.from(
        content_base64 ?? file.content ?? file.sensitive_content ?? "",
        content_base64 ? "base64" : "utf8",
      );
      const bytes = source === undefined ? inline : await readFile(source).catch(failed);
      await mkdir(dirname(filename), { recursive: true, mode: file.directory_permission }).catch(failed);
      await writeFile(filename, bytes, { mode: file.file_permission }).catch(failed);
      return digests(bytes);
    },
    // A file that someone has edited counts as gone, so it is written again.
    async read(_client, { filename, id }) {
      if (!existsSync(filename)) return undefined;
      const found = digests(await readFile(filename).catch(failAs("Read local file error")));
      return found.id === id ? found : undefined;
    },
    delete: (_client, { filename }) => rm(filename, { force: true }).catch(failAs("Delete local file error")),
  });
}

export const fileDataSource = ({ sensitive }: { sensitive: boolean }): DataSource<unknown> =>
  defineDataSource({
    schema: {
      ...digestFields,
      filename: required(t.string),
      content: { ...text, sensitive },
      content_base64: { ...text, sensitive },
    },
    async read(_client, { filename }) {
      const bytes = await readFile(filename).catch(
        failAs(`Read local ${sensitive ? "sensitive " : ""}file data source error`),
      );
      return { ...digests(bytes), content: bytes.toString(), content_base64: bytes.toString("base64") };
    },
  });
