import { defineConfig } from 'vitest/config';

/** These start the built command, CDK or Python for each test. */
const SYSTEM = ['cli', 'e2e', 'infra', 'sandbox/python'].map((folder) => `test/${folder}/**/*.test.ts`);
const ELSEWHERE = ['test/aws/**', 'test/browser/**', 'test/package/**', '**/*.slow.test.ts', '**/node_modules/**'];

export default defineConfig({
  test: {
    setupFiles: ['test/support/offline.ts'],
    maxWorkers: 2,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    projects: [
      { extends: true, test: { name: 'quick', include: ['test/**/*.test.ts'], exclude: [...ELSEWHERE, ...SYSTEM] } },
      { extends: true, test: { name: 'system', include: SYSTEM, exclude: ELSEWHERE } },
    ],
  },
});
