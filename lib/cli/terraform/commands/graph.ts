import { print } from "@/lib/cli/terminal";
import type { Command } from "@/lib/cli/terraform/flags";
import { diskFiles } from "@/lib/cli/terraform/folder/disk";
import { withoutImplied } from "@/lib/collections/graphs";
import { declarationGraph } from "@/lib/config/graph/graph";
import { loadConfiguration } from "@/lib/config/load/load";

type Declaration = ReturnType<typeof declarationGraph>[number];

const isResource = ({ kind }: Declaration): boolean => ["resource", "data", "ephemeral"].includes(kind);

/** Each resource's dependencies among the resources, without those that another of them already implies. */
function resourceEdges(declarations: readonly Declaration[]): Map<string, string[]> {
  const byAddress = new Map(declarations.map((declaration) => [declaration.address, declaration]));
  const nearest = new Map<string, string[]>();
  function resourcesBehind(address: string): string[] {
    if (!nearest.has(address)) {
      const direct = byAddress.get(address)!.dependsOn.filter((other) => byAddress.has(other));
      const found = direct.flatMap((other) => (isResource(byAddress.get(other)!) ? [other] : resourcesBehind(other)));
      nearest.set(address, [...new Set(found)].sort());
    }
    return nearest.get(address)!;
  }
  const addresses = declarations.filter(isResource).map(({ address }) => address);
  return new Map(
    addresses.sort().map((address) => [address, withoutImplied(resourcesBehind(address), resourcesBehind)]),
  );
}

const moduleOf = (address: string): string => /^(module\.[^.]+\.)*/.exec(address)![0].slice(0, -1);

export const graph: Command = {
  flags: [],
  async run() {
    const edges = resourceEdges(declarationGraph(loadConfiguration(diskFiles)));
    const addresses = [...edges.keys()];
    print('digraph G {\n  rankdir = "RL";\n  node [shape = rect, fontname = "sans-serif"];');
    const modules = [...new Set(addresses.map(moduleOf))].sort();
    const ordered = modules.map((module) => addresses.filter((address) => moduleOf(address) === module));
    modules.forEach((module, at) => {
      if (module) print(`  subgraph "cluster_${module}" {\n    label = "${module}"\n    fontname = "sans-serif"`);
      for (const address of ordered[at]) {
        print(
          module
            ? `    "${address}" [label="${address.slice(module.length + 1)}"];`
            : `  "${address}" [label="${address}"];`,
        );
      }
      if (module) print("  }");
    });
    const rank = new Map(ordered.flat().map((address, at) => [address, at]));
    for (const address of rank.keys()) {
      const needed = edges.get(address)!.toSorted((one, other) => rank.get(one)! - rank.get(other)!);
      for (const other of needed) print(`  "${address}" -> "${other}";`);
    }
    print("}");
  },
};
