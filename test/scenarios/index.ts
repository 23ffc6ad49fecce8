import { agentLoopScenarios } from './agent-loop.ts';
import { approvalScenarios } from './approvals.ts';
import { basicScenarios } from './basics.ts';
import { budgetScenarios } from './budgets.ts';
import { businessKeyScenarios } from './business-keys.ts';
import { chatPageScenarios } from './chat-page.ts';
import { credentialScenarios } from './credentials.ts';
import { exportScenarios } from './export.ts';
import { fileScenarios } from './files.ts';
import { flowScenarios } from './flow.ts';
import { formScenarios } from './forms.ts';
import { gateScenarios } from './gates.ts';
import { invoiceScenarios } from './invoice.ts';
import { jobScenarios } from './jobs.ts';
import { knowledgeScenarios } from './knowledge.ts';
import { mcpScenarios } from './mcp.ts';
import { messengerScenarios } from './messengers.ts';
import { modelStepScenarios } from './model-steps.ts';
import { netsuiteScenarios } from './netsuite.ts';
import { overviewScenarios } from './overview.ts';
import { pythonScenarios } from './python.ts';
import { questionScenarios } from './questions.ts';
import { releaseScenarios } from './releases.ts';
import { retryScenarios } from './retries.ts';
import { scriptLimitScenarios } from './script-limits.ts';
import { secretScenarios } from './secrets.ts';
import { webhookScenarios } from './webhooks.ts';
import { workspaceToolScenarios } from './workspace-tools.ts';
import { writeScenarios } from './writes.ts';

/** Each takes a way to open a host, and runs unchanged on the embedded one and on AWS. */
export const SCENARIOS = [
  basicScenarios,
  businessKeyScenarios,
  retryScenarios,
  agentLoopScenarios,
  gateScenarios,
  approvalScenarios,
  modelStepScenarios,
  budgetScenarios,
  knowledgeScenarios,
  flowScenarios,
  questionScenarios,
  fileScenarios,
  formScenarios,
  chatPageScenarios,
  invoiceScenarios,
  jobScenarios,
  writeScenarios,
  workspaceToolScenarios,
  releaseScenarios,
  overviewScenarios,
  scriptLimitScenarios,
  pythonScenarios,
  mcpScenarios,
  netsuiteScenarios,
  exportScenarios,
  secretScenarios,
  credentialScenarios,
  messengerScenarios,
  webhookScenarios,
];
