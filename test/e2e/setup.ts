import { installChart } from "./support.ts";

export async function setup() {
  await installChart();
}
