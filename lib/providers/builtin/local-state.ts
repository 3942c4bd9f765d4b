import { failCall } from "@/lib/providers/sdk/validation";
import { readStateFile } from "@/lib/state/file";
import { localPath, NO_STATE, type ReadOutputs } from "./remote-state";

export const readLocalOutputs: ReadOutputs = (request, { files }) => {
  const { backend, workspace } = request;
  if (backend !== "local")
    failCall(
      "Unsupported backend",
      `The CLI reads only the local backend, not ${backend}. Save that state with "terraform state pull > FILE", ` +
        'and read it with backend = "local" and config = { path = "FILE" }.',
      ["backend"],
    );
  const path = localPath(request);
  const found = files.stat(path);
  if (found?.kind === "directory") failCall("Failed to read state file", `${path} is a folder.`);
  const text = found && String(files.read(path));
  if (!text) failCall(NO_STATE, `There is no state in ${path}.`, workspace ? ["workspace"] : undefined);
  return readStateFile(text).outputs;
};
