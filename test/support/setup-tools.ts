import { useTools } from "../../hack/tools/index.ts";

/** The renderers and kubectl are on every test's PATH. A suite asks for rarer tools itself, with `useTools`. */
export async function setup() {
  await useTools("kubectl", "helm", "kustomize");
}
