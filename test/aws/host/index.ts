import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SESClient, VerifyEmailIdentityCommand } from '@aws-sdk/client-ses';
import { expect } from 'vitest';
import { loadDeployment } from '../../../infra/deployment.ts';
import { senderOf } from '../../../shared/channels/sender.ts';
import { namePrefix } from '../../../shared/platform/aws/names.ts';
import { serve } from '../loopback.ts';
import { openAccount } from './account.ts';
import { answerHttp, replyOf } from './gateway.ts';
import { call } from './lambda.ts';
import { announceStatus, fireSchedules } from './rules.ts';
import { createStack } from './stack.ts';
import { synthesize } from './synth.ts';
import { tracesIn } from './traces.ts';
import { fireNextTick, receiveMail } from './triggers.ts';

function expectGranted(calls) {
  const refused = calls.filter(({ allowed }) => !allowed);
  const lines = refused.map(
    ({ role, action, resource, context }) => `${role}: ${action} on ${resource} ${JSON.stringify(context)}`,
  );
  expect.assert(lines.length === 0, `infra/grants.ts does not allow these calls:\n${[...new Set(lines)].join('\n')}`);
}

/**
 * For `openStage`: the project as the built CDK app synthesizes it, in an account of its own on moto. Closing it fails
 * if any role made a call that its policies do not allow. `edit(template)` may change the root template first.
 */
export const motoHost =
  ({ stage, edit } = {}) =>
  async (dir) => {
    const { env, config, stage: stageName } = await loadDeployment(dir, stage);
    const { organization } = config;
    const account = await openAccount(env?.account, env?.region);
    const gateway = await serve((request) => answerHttp(deployed, request));
    const deployed = { account, stack: createStack(account, gateway.url) };
    // Outside the project, so that a bundle finds no node_modules to lean on.
    const outDir = mkdtempSync(join(tmpdir(), 'stepwell-assembly-'));

    async function deploy() {
      const assembly = await synthesize(dir, stage, outDir);
      edit?.(assembly.template);
      await deployed.stack.deploy(assembly);
    }

    async function admin(path, { method = 'GET', headers, body = '' } = {}) {
      const request = { caller: { organization }, method, path, headers, body: Buffer.from(body).toString('base64') };
      const reply = replyOf(await call(account.functions.get(`${namePrefix(organization, stageName)}api`), request));
      return new Response(reply.body.length > 0 ? reply.body : null, reply);
    }

    async function close() {
      await account.close();
      gateway.close();
      rmSync(outDir, { recursive: true });
      expectGranted(account.calls);
    }

    try {
      await new SESClient(account.client).send(new VerifyEmailIdentityCommand({ EmailAddress: senderOf(config) }));
      await deploy();
    } catch (error) {
      await close();
      throw error;
    }
    return {
      ...{ ...deployed, deploy, admin, close },
      /** The HTTP API. `account.url` is the endpoint of every AWS service. */
      url: gateway.url,
      fetch: (path, init) => fetch(gateway.url + path, { redirect: 'manual', ...init }),
      rawMails: account.rawMails,
      receiveMail: (raw, to) => receiveMail(deployed, raw, to),
      tick: (agent) => fireNextTick(deployed, agent),
      traces: () => tracesIn(account),
      sweep: (aheadMs = 0) => fireSchedules(deployed, aheadMs),
      announce: (executionArn) => announceStatus(deployed, executionArn),
    };
  };
