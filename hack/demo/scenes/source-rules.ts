import { eventually } from "../../eventually.ts";
import { app } from "../props.ts";
import type { Scene } from "../stage.ts";

export const sourceRules: Scene = {
  title: "Your own rules, in CEL, say where code may come from",
  async play(stage) {
    const rule = { expression: "source.host == 'git.example.com'", message: "use a company host" };
    await stage.namespace("payments", { tier: "production" });
    await stage.file("policy.yaml", {
      apiVersion: "holdfast.dev/v1alpha1",
      kind: "SourcePolicy",
      metadata: { name: "trusted-hosts" },
      spec: { namespaceSelector: { matchLabels: { tier: "production" } }, rules: [rule] },
    });
    stage.say(`In production: ${rule.expression}`);
    await stage.run("kubectl apply -f policy.yaml");

    const stranger = app("payments", "ledger", "https://git.example.com.example.net/ledger.git");
    await stage.file("look-alike-host.yaml", stranger);
    await eventually(
      async () => (await stage.cluster.tryKubectl(["apply", "--dry-run=server", "-f", "-"], stranger)).status !== 0,
    );
    await stage.refused("kubectl apply -f look-alike-host.yaml", rule.message);
  },
};
