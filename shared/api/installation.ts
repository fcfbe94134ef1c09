/** How an installation's own objects are found: by `holdfast doctor`, `holdfast uninstall` and the chart alike. */

export const installationLabels = {
  "app.kubernetes.io/name": "holdfast",
  "app.kubernetes.io/part-of": "holdfast",
} as const;

/** Each names a Deployment, its Service, its account and that account's bindings. */
export const webhookName = "holdfast-webhook";
/** Also names the leader's Lease. */
export const controllerName = "holdfast-controller";
