import { BaseEdge, type EdgeProps, getBezierPath, Handle, type NodeProps, Position } from '@xyflow/react';
import { TriangleAlert } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { DONE, ERROR } from '../../shared/steps/step.ts';
import { Badge, STATUS_LOOKS } from '../ui/badge.tsx';
import { type BodyNode, type CardNode, namesExits, type WireEdge } from './drawing.ts';
import type { Look } from './step-looks.ts';

export function StepIcon({ look: { icon: Icon, group } }: { look: Look }): ReactNode {
  return (
    <span className="step-icon" data-group={group}>
      <Icon aria-hidden />
    </span>
  );
}

function Signs({ data: { mark, faults } }: Pick<CardNode, 'data'>): ReactNode {
  const status = mark?.status && STATUS_LOOKS[mark.status];
  return (
    <>
      {faults && (
        <span title={faults.join('\n')}>
          <Badge tone="bad" icon={TriangleAlert}>
            {faults.length}
          </Badge>
        </span>
      )}
      {status && (
        <span className="step-status" title={status.label}>
          <status.icon aria-hidden />
        </span>
      )}
    </>
  );
}

function StepCard({ data, isConnectable }: NodeProps<CardNode>): ReactNode {
  const { title, look, detail, exits, entered, mayFail, mark, faults } = data;
  const tone = faults ? 'bad' : mark?.status && STATUS_LOOKS[mark.status].tone;
  const about = mark?.note ?? detail;
  return (
    <div className={tone ? `step-card marked ${tone}` : 'step-card'} data-status={mark?.status}>
      {entered && <Handle type="target" position={Position.Top} isConnectable={isConnectable} />}
      <div className="step-head">
        <StepIcon look={look} />
        <div>
          <div className="step-title clip">{title}</div>
          <div className="step-about clip">{about ? `${look.label} · ${about}` : look.label}</div>
        </div>
        <Signs data={data} />
      </div>
      <div className={namesExits(exits) ? 'step-exits named' : 'step-exits'}>
        {exits.map((exit) => (
          <div key={exit} className={mark?.exits?.includes(exit) ? 'taken' : undefined}>
            {namesExits(exits) && <div className="clip">{exit}</div>}
            <Handle type="source" id={exit} position={Position.Bottom} isConnectable={isConnectable} />
          </div>
        ))}
      </div>
      {mayFail && (
        <Handle
          type="source"
          id={ERROR}
          position={Position.Right}
          className="on-error"
          title="If it fails"
          isConnectable={isConnectable}
        />
      )}
    </div>
  );
}

function NoteCard({ data }: NodeProps<CardNode>): ReactNode {
  return (
    <div className="step-note text">
      <Signs data={data} />
      {data.detail || 'An empty note'}
    </div>
  );
}

function BodyBox({ data, isConnectable }: NodeProps<BodyNode>): ReactNode {
  return (
    <div className="step-body">
      <div className="step-start">
        <div className="clip">{data.label}</div>
        <Handle type="source" id={DONE} position={Position.Bottom} isConnectable={isConnectable} />
      </div>
      {data.empty && <p>Add steps here</p>}
    </div>
  );
}

function pathOf({ data, ...ends }: EdgeProps<WireEdge>): string {
  const { sourceX, sourceY, targetX, targetY, sourcePosition } = ends;
  const lane = data?.lane;
  // One that leads back up swings out, or the cards would hide it.
  if (targetY < sourceY && sourcePosition === Position.Bottom)
    return `M${sourceX},${sourceY} C${sourceX - 220},${sourceY + 110} ${targetX - 220},${targetY - 110} ${targetX},${targetY}`;
  if (!lane || sourceY + lane.bottom > targetY) return getBezierPath(ends)[0];
  const [x, top, bottom] = [sourceX + lane.x, sourceY + lane.top, sourceY + lane.bottom];
  const [above, below] = [(sourceY + top) / 2, (bottom + targetY) / 2];
  const leaving = sourcePosition === Position.Right ? `${sourceX + 40},${sourceY}` : `${sourceX},${above}`;
  return `M${sourceX},${sourceY} C${leaving} ${x},${above} ${x},${top} V${bottom} C${x},${below} ${targetX},${below} ${targetX},${targetY}`;
}

const Wire = (props: EdgeProps<WireEdge>): ReactNode => (
  <BaseEdge path={pathOf(props)} interactionWidth={props.selectable ? 16 : 0} />
);

export const NODE_TYPES = { card: memo(StepCard), note: memo(NoteCard), body: memo(BodyBox) };
export const EDGE_TYPES = { wire: memo(Wire) };
