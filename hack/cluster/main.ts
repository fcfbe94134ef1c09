import { resolve } from "node:path";
import { messageOf } from "#shared/failure.ts";
import { command } from "#shared/service/flags.ts";
import { down, up } from "./background.ts";

interface UpFlags {
  dir: string;
  allowInsecureSources?: boolean;
  audit?: boolean;
  bare?: boolean;
  webhookArg?: string[];
  controllerArg?: string[];
}

// npm runs scripts in the package's folder, but a relative path is meant from where the user stands.
const folder = (path: string): string => resolve(process.env.INIT_CWD ?? ".", path);
const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

const program = command("npm run cluster --", "A local control plane with Holdfast on it. Pods are simulated.");

program
  .command("up")
  .description("start it in the background, and return when it is ready")
  .requiredOption("--dir <folder>", "where its kubeconfig, env, logs and data go", folder)
  .option("--allow-insecure-sources", "pass that flag to both services")
  .option("--webhook-arg <flag>", "one more flag for the webhook; repeatable", repeated)
  .option("--controller-arg <flag>", "one more flag for the controller; repeatable", repeated)
  .option("--audit", "record every write in logs/audit.log")
  .option("--bare", "only the control plane, without Holdfast")
  .action(async ({ dir, allowInsecureSources, audit, bare, webhookArg, controllerArg }: UpFlags) => {
    const args = allowInsecureSources ? ["--allow-insecure-sources"] : [];
    const { git } = await up({
      dir,
      args,
      audit,
      bare,
      webhook: webhookArg,
      controller: controllerArg,
      inheritTrust: true,
    });
    console.log(`Ready. Use it with: . ${dir}/env`);
    console.log(`A bare repository at ${git.root}/NAME.git is served as ${git.url}/NAME.git`);
  });

program
  .command("down")
  .description("stop it; the logs stay")
  .requiredOption("--dir <folder>", "the folder that was given to up", folder)
  .action(async ({ dir }: { dir: string }) => {
    console.log((await down(dir)) ? "Stopped." : `No cluster is running in ${dir}.`);
  });

await program.parseAsync().catch((error: unknown) => {
  console.error(`error: ${messageOf(error)}`);
  process.exitCode = 1;
});
