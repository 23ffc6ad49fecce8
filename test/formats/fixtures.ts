import { fileURLToPath } from 'node:url';
import { TASK_FORMAT } from '../../shared/compiler/position.ts';
import { RELEASE_FORMAT } from '../../shared/definition/release.ts';
import { DATABASE_FORMAT } from '../../shared/platform/local/database.ts';
import { RECORD_FORMAT } from '../../shared/workspace/records.ts';

export const FIXTURES = fileURLToPath(new URL('fixtures', import.meta.url));

/** A fixture is named after the versions that it holds. */
export const CURRENT = `database${DATABASE_FORMAT}-record${RECORD_FORMAT}-release${RELEASE_FORMAT}-task${TASK_FORMAT}`;
