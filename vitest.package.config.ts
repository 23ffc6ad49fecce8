import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/package/*.test.ts'],
    setupFiles: ['test/support/offline.ts'],
    // An install from git first installs all that the build needs, and builds.
    testTimeout: 300_000,
    hookTimeout: 900_000,
  },
});
