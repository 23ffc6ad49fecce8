// What `import … from 'stepwell'` gives.
export type { ListedAgentView } from '../../shared/api/agent-views.ts';
export type {
  AgentDetailView,
  AgentView,
  RunSummaryView,
  RunView,
  StepDetailView,
  StepView,
  WaitView,
} from '../../shared/api/views.ts';
export { type Json, type JsonObject, parseJson, stringifyJson } from '../../shared/values/json.ts';
export { type ClientOptions, createClient, type StepwellClient } from './create-client.ts';
export {
  type AgentDefinition,
  defineAgent,
  defineNode,
  type NodeDefinition,
  type TriggerDefinition,
  writeAgent,
} from './define-agent.ts';
export { StepwellError } from './requests.ts';
