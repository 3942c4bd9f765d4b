import type { Provider, ProviderFactory } from "@/lib/engine/provider";
import type { ReadOutputs } from "./builtin/remote-state";
import type { DockerAccess } from "./docker/connection/access";
import { failCall } from "./sdk/validation";

type Options = Readonly<{
  /** `local` reaches Docker as its own CLI would. */
  docker: DockerAccess | "local";
  localFiles: boolean;
  /** Answers `terraform_remote_state`, in place of the local backend. */
  readOutputs?: ReadOutputs;
  /** Gets every source that is not built in. */
  plugins?: ProviderFactory;
}>;

const loadDocker = async ({ docker }: Options): Promise<Provider> =>
  (await import("./docker/provider")).dockerProvider(
    docker === "local" ? (await import("./docker/connection/local-access")).localDockerAccess : docker,
  );

const INSTEAD_OF_LOCAL_FILES = `It reads and writes the files of the machine that runs it. To give a container a file, \
write this in its docker_container block, in place of the local_file and its mount:

  upload {
    file    = "/etc/app/app.conf" # the path in the container
    content = "port = 8080"       # the local_file's content
  }

To read one of the configuration's files, use file() or templatefile(). To hand a value to a person, use an output. \
Or run this configuration with the CLI.`;

const loaders = new Map<string, (options: Options) => Promise<Provider>>([
  [
    "terraform.io/builtin/terraform",
    async ({ readOutputs }) => (await import("./builtin/provider")).terraformProvider(readOutputs),
  ],
  ["kreuzwerker/docker", loadDocker],
  ["hashicorp/docker", loadDocker],
  ["terraform-providers/docker", loadDocker],
  ["hashicorp/random", async () => (await import("./random/provider")).randomProvider()],
  ["hashicorp/null", async () => (await import("./null/provider")).nullProvider()],
  ["hashicorp/time", async () => (await import("./time/provider")).timeProvider()],
  [
    "hashicorp/local",
    async ({ localFiles }) =>
      localFiles
        ? (await import("./local/provider")).localProvider()
        : failCall("The local provider is not available on the server", INSTEAD_OF_LOCAL_FILES),
  ],
]);

export const isBuiltin = (source: string): boolean => loaders.has(source);

export const builtinProviders =
  (options: Options): ProviderFactory =>
  async (source) => {
    const load = loaders.get(source);
    if (load) return load(options);
    if (options.plugins) return options.plugins(source);
    failCall(
      "Unsupported provider",
      `Plandock has no provider ${source}. It has kreuzwerker/docker, and HashiCorp's random, null, local and time. ` +
        "Move the resources of any other provider to a configuration of their own.",
    );
  };
