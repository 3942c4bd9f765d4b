export const PRECEDENCE =
  "From weakest to strongest: a default, variable files, the project's sets, sets shared with this workspace, the workspace's variables, a value given or promoted to a run.";
