import './timeline.css';
import { CornerDownRight } from 'lucide-react';
import type { ReactNode } from 'react';
import type { TriggerData } from '../../shared/runs/run.ts';
import type { Json } from '../../shared/values/json.ts';
import { triggerLook } from '../graph/step-looks.ts';
import { Row } from './row.tsx';
import { StepRow } from './step.tsx';
import { Fetched, Value } from './value.tsx';
import { useViewing } from './viewing.ts';

// No node's id has this sign.
const [TRIGGER, RESULT] = ['~trigger', '~result'];

function TriggerInput(): ReactNode {
  const { run, route } = useViewing();
  return (
    <Fetched<TriggerData> label="Input" route={`${route}/trigger`} bytes={run.inputBytes}>
      {({ input, headers = {} }) => (
        <>
          <Value label="Input" value={input} />
          {Object.keys(headers).length > 0 && <Value label="Headers" value={headers} />}
        </>
      )}
    </Fetched>
  );
}

export function Timeline({ trigger }: { trigger: string | undefined }): ReactNode {
  const { run, route } = useViewing();
  const whole = { from: run.createdAt, to: run.endedAt };
  return (
    <section className="timeline" aria-label="Timeline">
      <div className="line titles" aria-hidden>
        <span>Step</span>
        <span className="exit">Exit</span>
        <span className="no-bar" />
        <span className="figure">Time</span>
        <span className="figure wide">Tokens</span>
        <span className="figure wide">Cost</span>
      </div>
      <ol>
        <Row path={TRIGGER} outer="" name="Trigger" about="and its input" icon={triggerLook(trigger ?? 'manual').icon}>
          <TriggerInput />
        </Row>
        {run.steps.map((step) => (
          <StepRow key={step.path} step={step} outer="" whole={whole} />
        ))}
        {run.status === 'completed' && (
          <Row path={RESULT} outer="" name="Result" icon={CornerDownRight}>
            <Fetched<Json> label="Output" route={`${route}/output`} bytes={run.outputBytes}>
              {(output) => <Value label="Output" value={output} />}
            </Fetched>
          </Row>
        )}
      </ol>
    </section>
  );
}
