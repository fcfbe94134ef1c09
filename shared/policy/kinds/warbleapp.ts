import { type WarbleApp, warbleAppResource } from "../../api/warbleapp.ts";
import { defaultWarbleAppFlags } from "../../render/warbleapp/flags.ts";
import { parseImage, parseModel } from "../address.ts";
import { createRight, type KindPolicy, workloadRights } from "./kind.ts";

export const warbleAppPolicy: KindPolicy<WarbleApp> = {
  definition: warbleAppResource,

  sources({ spec: { image, mlServing } }) {
    const model = mlServing?.enabled && mlServing.modelUri;
    return [
      { field: "spec.image", read: () => parseImage(image) },
      ...(model ? [{ field: "spec.mlServing.modelUri", read: () => parseModel(model) }] : []),
    ];
  },

  rights(app, { flags: { modelNamespace = defaultWarbleAppFlags.modelNamespace } }) {
    const { ingress, scaling, config = {}, metrics, mlServing } = app.spec;
    const blocks = [
      ingress?.enabled && createRight(app, "spec.ingress", "networking.k8s.io", "ingresses"),
      scaling?.enabled && createRight(app, "spec.scaling", "autoscaling", "horizontalpodautoscalers"),
      Object.keys(config).length > 0 && createRight(app, "spec.config", "", "configmaps"),
      metrics?.enabled && createRight(app, "spec.metrics", "monitoring.coreos.com", "podmonitors"),
      mlServing?.enabled && {
        ...createRight(app, "spec.mlServing", "serving.kserve.io", "inferenceservices"),
        namespace: modelNamespace,
      },
    ];
    return [...workloadRights(app), ...blocks.flatMap((right) => right || [])];
  },
};
