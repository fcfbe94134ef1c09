import { stringify } from "yaml";

export interface ApiServer {
  url: string;
  /** PEM text. */
  ca: string;
}

export function kubeconfigFor({ url, ca }: ApiServer, token: string): string {
  const name = "holdfast-local";
  return stringify({
    apiVersion: "v1",
    kind: "Config",
    "current-context": name,
    clusters: [{ name, cluster: { server: url, "certificate-authority-data": Buffer.from(ca).toString("base64") } }],
    users: [{ name, user: { token } }],
    contexts: [{ name, context: { cluster: name, user: name } }],
  });
}
