import type { Caller } from '../steps/services.ts';
import { mayActAs, type Role } from '../values/members.ts';
import type { WritePolicy } from './config.ts';
import type { Access } from './tools.ts';

export interface Authority {
  access: Access;
  caller: Caller;
  /** The project's for this tool, and the agent's. */
  projectPolicy: WritePolicy | undefined;
  agentPolicy: WritePolicy | undefined;
  /** Of the member whose rights the run uses: undefined if it names none, null if they have left. */
  role?: Role | null | undefined;
}

export type Verdict = 'allow' | 'ask' | { denied: 'policy' | 'mode' | 'role' };

/** The one place where write policy, write mode and role are combined. The checker and the gate both go by it. */
export function verdictOn({ access, caller, projectPolicy, agentPolicy, role }: Authority): Verdict {
  if (projectPolicy === 'deny' || agentPolicy === 'deny') return { denied: 'policy' };
  if (access === 'read') return 'allow';
  if (caller === 'off') return { denied: 'mode' };
  if (role === null || (role && !mayActAs(role, 'operator'))) return { denied: 'role' };
  if (caller === 'ask') return 'ask';
  const policy = projectPolicy ?? agentPolicy;
  if (policy) return policy === 'allow' ? 'allow' : 'ask';
  return caller === 'authored' || (caller === 'smart' && access === 'draft') ? 'allow' : 'ask';
}

/** A policy on `api_call` covers each connection that has none of its own, and its `deny` covers them all. */
export function policyFor(policies: Record<string, WritePolicy> | undefined, name: string): WritePolicy | undefined {
  const general = name.endsWith('.api_call') ? policies?.api_call : undefined;
  return general === 'deny' ? general : (policies?.[name] ?? general);
}
