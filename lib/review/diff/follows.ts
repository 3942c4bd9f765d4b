import type { Follow, ResourceChange } from "@/lib/engine/plan/changes";

const NEEDS: Readonly<Record<Follow["need"], string>> = {
  reconnect: "needs a new connection",
  restart: "needs a restart",
  replace: "must be made again",
};

const NOTES: Readonly<Record<Follow["need"], string>> = {
  reconnect: "It is connected to the new network.",
  restart: "It is restarted.",
  replace: "Docker cannot move it over as it is, so it is made again.",
};

/** What is done about it, for a page that gives the causes as well. */
export const followNotes = ({ follows = [] }: ResourceChange): string[] =>
  Array.from(new Set(follows.map(({ need }) => need)), (need) => NOTES[need]);

const PLANNED: Readonly<Record<Follow["upset"], string>> = {
  replaced: "is replaced",
  restarted: "is started again",
  created: "is made anew",
  destroyed: "is destroyed",
};

/** What the plan does to the object that is followed: "is replaced". */
export const upsetVerb = ({ upset }: Follow): string => PLANNED[upset];

/** Made to follow "because ". */
export function upsetClause(follow: Follow): string {
  const { key, noun, attribute, upset } = follow;
  if (key) return `${key} ${upsetVerb(follow)}`;
  const past = upset === "restarted" ? "has been started again" : "is no longer the one that it was made with";
  return `the ${noun} that its ${attribute} names ${past}`;
}

/** Each made to follow the object's name: "needs a restart, because docker_container.vpn is started again". */
export const followClauses = ({ follows = [] }: ResourceChange): string[] => [
  ...new Set(follows.map((follow) => `${NEEDS[follow.need]}, because ${upsetClause(follow)}`)),
];
