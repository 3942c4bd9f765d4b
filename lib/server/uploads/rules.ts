// The browser and `push` use these too, to leave out and refuse files before sending them.
export type UploadLimits = Readonly<{ uploadMb: number; uploadFiles: number }>;

const WHAT_TO_DO = "Leave out what the configuration does not read, such as build output and node_modules.";

export function whyTooLarge(
  { uploadMb, uploadFiles }: UploadLimits,
  { bytes = 0, files = 0 }: Readonly<{ bytes?: number; files?: number }>,
): string | undefined {
  const refusal = (most: string, setting: string): string =>
    `An upload can hold at most ${most}, unless an admin raises ${setting}. ${WHAT_TO_DO}`;
  if (files > uploadFiles) return refusal(`${uploadFiles.toLocaleString("en-US")} files`, "PLANDOCK_MAX_UPLOAD_FILES");
  if (bytes > uploadMb * 2 ** 20) return refusal(`${uploadMb} MB`, "PLANDOCK_MAX_UPLOAD_MB");
}

/** Clutter does not count towards an upload's size, but reading past it must end somewhere. */
export const MAX_BYTES_WITH_CLUTTER = 2 * 1024 ** 3;
export const TOO_MUCH_CLUTTER = `An upload can take at most 2 GB, with .git and providers. ${WHAT_TO_DO}`;

/** What tools and operating systems leave in a folder. It is never stored, and does not count towards the limits. */
export const isClutter = (path: string): boolean =>
  /(^|\/)(\.git|\.plandock|\.terraform\/(providers|plugins)|__MACOSX|\.DS_Store|Thumbs\.db|\._[^/]*)(\/|$)/.test(path);

/** State, saved plans and the working folders of other roots, which all may hold secrets. */
export const isPrivate = (path: string): boolean =>
  /(^|\/)\.terraform(\/|$)|\.tfstate(\.[^/]*)?(\/|$)|(^|[/.])tfplan$/.test(path);

export const isArchive = (path: string): boolean => /\.(zip|tar\.gz|tgz|tar)$/i.test(path);

export const MAX_PLAN_BYTES = 50 * 1024 * 1024;
export const PLAN_TOO_LARGE =
  "A plan's JSON can be at most 50 MB. Save it as UTF-8 without indentation, or plan a part with -target.";

/** PowerShell's ">" writes UTF-16, with a byte order mark. */
export const textOfPlan = (bytes: Uint8Array): string =>
  new TextDecoder(bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8").decode(bytes);

export const PLAN_START_BYTES = 200;

/** As Terraform writes it, or with its keys sorted. */
export const startsLikePlan = (bytes: Uint8Array): boolean =>
  /^\s*\{\s*"(format_version|applyable|checks|configuration)"/.test(textOfPlan(bytes.subarray(0, PLAN_START_BYTES)));

export const isPlanJson = (bytes: Uint8Array): boolean =>
  startsLikePlan(bytes) && /"(planned_values|resource_changes)"\s*:/.test(textOfPlan(bytes));
