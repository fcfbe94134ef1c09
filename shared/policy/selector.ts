import type { LabelSelector } from "../api/source-policy.ts";

/** Kubernetes' label selection. An empty selector selects everything. */
export function selects(selector: LabelSelector, labels: Record<string, string> = {}): boolean {
  const valueOf = (key: string) => (Object.hasOwn(labels, key) ? labels[key] : undefined);
  return (
    Object.entries(selector.matchLabels ?? {}).every(([key, value]) => valueOf(key) === value) &&
    (selector.matchExpressions ?? []).every(({ key, operator, values = [] }) => {
      const value = valueOf(key);
      const found = value !== undefined && (operator.endsWith("In") ? values.includes(value) : true);
      return found === (operator === "In" || operator === "Exists");
    })
  );
}
