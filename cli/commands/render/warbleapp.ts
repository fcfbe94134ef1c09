import { parseResource } from "#shared/api/parse.ts";
import { warbleAppResource } from "#shared/api/warbleapp.ts";
import { warbleAppObjects } from "#shared/render/warbleapp/render.ts";
import type { Renderer } from "./offline.ts";

export const renderWarbleApp: Renderer = async (manifest, offline) => {
  const app = parseResource(warbleAppResource, manifest, offline.namespace);
  const { core, model, monitor } = warbleAppObjects(app, offline);
  return { objects: [...core, model, monitor].filter((object) => object !== undefined), warnings: [] };
};
