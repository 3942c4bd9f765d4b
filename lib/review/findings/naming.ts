import type { Leaf } from "./detector";

// Whether an argument names a resource of some type is read from the words in both, so that it works for any provider.

const FREE_TEXT =
  /^(tags|tags_all|labels|metadata|annotations|selector|env|environment|triggers|triggers_replace|keepers|input)$/;
const FILLERS = ["name", "id", "source", "from", "mode"];

const wordsIn = (name: string): string[] => name.split("_").map((word) => word.replace(/(?<!s)s$/, ""));
const wordsOfType = (type: string): string[] =>
  wordsIn(type)
    .slice(1)
    .filter((word) => !/^v\d+$/.test(word));

/** The arguments that may hold a resource's own name: `name`, or one such as `bucket` or `key_name`. */
export const nameArguments = (type: string): string[] => [
  "name",
  ...wordsOfType(type).flatMap((word, at, words) =>
    at === 0 && words.length > 1 ? [`${word}_name`] : at === words.length - 1 ? [word, `${word}_name`] : [],
  ),
];

/** The `user_name` of one kind of user is its own name, and not that of another kind. */
export function isOwnName(type: string, { names }: Leaf): boolean {
  const noun = wordsOfType(type).at(-1);
  return ["name", noun, `${noun}_name`].includes(names.join());
}

/** Docker's arguments whose names do not say what they name. */
const DOCKER_ARGUMENTS: readonly (readonly [argument: RegExp, type: string])[] = [
  [/(^|\.)mounts\.source$/, "docker_volume"],
  [/^(network|pid|ipc)_mode$/, "docker_container"],
];

/** The name that a value may stand for. */
export const nameIn = ({ text }: Leaf): string => text.replace(/^container:/, "");

/** Whether the argument that holds this value is one that names a resource of the type. */
export function namesType({ names, text }: Leaf, type: string): boolean {
  if (names.some((name) => FREE_TEXT.test(name))) return false;
  if (text.startsWith("container:") !== (type === "docker_container" && /_mode$/.test(names[0]))) return false;
  if (DOCKER_ARGUMENTS.some(([argument, named]) => named === type && argument.test(names.join(".")))) return true;

  const last = names[names.length - 1];
  const isBare = last === "name" || last === "id";
  const words = wordsIn(isBare ? (names.at(-2) ?? "") : last).filter((word) => word && !FILLERS.includes(word));
  const typeWords = wordsOfType(type);
  const noun = typeWords.at(-1) ?? "";
  // `security_groups` ends as `secgroup` does, and `key_pair` as `keypair`.
  const isNoun = (word: string): boolean =>
    words.length === 1
      ? word === noun
      : noun.endsWith(word) && typeWords.join("").includes(words[words.length - 2].slice(0, 3));
  if (words.length === 0) return false;
  return isBare
    ? words.includes(noun) || isNoun(words[words.length - 1])
    : isNoun(words[words.length - 1]) || (last.endsWith("_name") && words.every((word, at) => word === typeWords[at]));
}
