import { documents } from './documents.ts';
import { handlers } from './handlers.ts';
import { listing } from './listing.ts';
import { longRuns } from './long-runs.ts';
import { people } from './people.ts';
import { restart } from './restart.ts';
import { values } from './values.ts';

/** Each times features through what users call, on a usual input and on one ten times the size. */
export const BREADTH = { listing, restart, 'long-runs': longRuns, values, people, documents, handlers };
