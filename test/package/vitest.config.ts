import { defineConfig } from "vitest/config";

// Apart from `npm test`, since an install from git fetches every build dependency again.
export default defineConfig({ test: { include: ["test/package/*.test.ts"], testTimeout: 600_000 } });
