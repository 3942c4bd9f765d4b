import type { Provider, ProviderFactory } from "@/lib/engine/provider";
import type { ReadOutputs } from "./builtin/remote-state";
import type { DockerAccess } from "./docker/connection/access";
import { failCall } from "./sdk/validation";

type Options = Readonly<{
  docker: DockerAccess;
  localFiles: boolean;
  /** Answers `terraform_remote_state`, in place of the local backend. */
  readOutputs?: ReadOutputs;
  /** Gets every source that is not built in. */
  plugins?: ProviderFactory;
}>;

const loadDocker = async ({ docker }: Options): Promise<Provider> =>
  (await import("./docker/provider")).dockerProvider(docker);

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
        : failCall(
            "The local provider is not available on the server",
            "It reads and writes the files of the machine that runs it. Use file() or templatefile() to read a " +
              "file of the upload, and a container's upload block to write one, or run this configuration with the CLI.",
          ),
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
