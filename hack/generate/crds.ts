import { stringify } from "yaml";
import { crdName, crdOf } from "#shared/api/crd.ts";
import { resources } from "#shared/api/resources.ts";

export function crdFiles(): Record<string, string> {
  const options = { compat: "yaml-1.1", aliasDuplicateObjects: false, lineWidth: 120 } as const;
  const files = resources.map((resource): [string, string] => [
    `deploy/crds/${crdName(resource)}.yaml`,
    `# Generated from shared/api by \`npm run generate\`.\n${stringify(crdOf(resource), options)}`,
  ]);
  return Object.fromEntries(files);
}
