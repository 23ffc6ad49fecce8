// A user's program that calls the API.
import { createClient, type RunView } from 'stepwell';

const stepwell = createClient({ url: String(process.argv[2]), apiKey: process.argv[3] });
const input = { name: 'Ada', message: 'Hello there' };
let run: RunView = await stepwell.runs.start('hello', input);
while (run.status === 'running') run = await stepwell.runs.get(run.id, { waitSeconds: 25 });
// @ts-expect-error There is no such status.
if (run.status === 'done') process.exit(1);
console.log(JSON.stringify(run.output));
