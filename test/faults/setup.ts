import { bundle } from "../../hack/bundle.ts";

export async function setup() {
  await bundle();
}
