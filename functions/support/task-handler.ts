import type { Position, TaskPayload } from '../../shared/compiler/position.ts';
import { variable } from '../../shared/platform/aws/environment.ts';
import { lazy } from '../../shared/platform/lazy.ts';
import type { Sandbox } from '../../shared/sandbox/sandbox.ts';
import { handleTask } from '../../shared/worker/task.ts';
import { backend } from './backend.ts';
import { type Handler, lambda } from './lambda.ts';

/**
 * The workers differ in their grants alone. Lambda reports a thrown signal's name as `errorType` and its message as
 * `errorMessage`, which is where the machine reads them.
 */
export function taskHandler(): Handler<TaskPayload, Position | null> {
  const remote = lazy(
    async () =>
      new (await import('./lambda-sandbox.ts')).LambdaSandbox(
        variable('STEPWELL_SANDBOX'),
        variable('STEPWELL_BUCKET'),
      ),
  );
  const sandbox: Sandbox = {
    run: async (script) => (await remote()).run(script),
    close: async () => (await remote()).close(),
  };
  return lambda((payload, context) => {
    const deadline = backend.clock.now() + context.getRemainingTimeInMillis();
    return handleTask({ backend, sandbox, deadline }, payload);
  });
}
