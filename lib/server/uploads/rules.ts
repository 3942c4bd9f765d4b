// The browser and `push` use these too, to leave out and refuse files before sending them.

export const MAX_UPLOAD_BYTES = 100 * 1024 * 1024;
export const MAX_UPLOAD_FILES = 5000;

const WHAT_TO_DO = "Leave out what the configuration does not read, such as build output and node_modules.";
export const TOO_LARGE = `An upload can hold at most 100 MB. ${WHAT_TO_DO}`;
export const TOO_MANY_FILES = `An upload can hold at most 5,000 files. ${WHAT_TO_DO}`;

/** What tools and operating systems leave in a folder. It is never stored, and does not count towards the limits. */
export const isClutter = (path: string): boolean =>
  /(^|\/)(\.git|\.plandock|\.terraform\/(providers|plugins)|__MACOSX|\.DS_Store|Thumbs\.db|\._[^/]*)(\/|$)/.test(path);

export const isArchive = (path: string): boolean => /\.(zip|tar\.gz|tgz|tar)$/i.test(path);

export const isConfiguration = (path: string): boolean => /\.(tf|tofu)(\.json)?$/.test(path);

export const isVariableFile = (path: string): boolean => /\.tfvars(\.json)?$/.test(path);
