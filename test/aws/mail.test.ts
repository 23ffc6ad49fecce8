import { afterAll, beforeAll, expect, test } from 'vitest';
import { ADA, compose, INBOX, largeMail, MAIL, mailAgent } from '../support/mail.ts';
import { eventually, openStage } from '../support/stage.ts';
import { motoHost } from './host/index.ts';

const REPORT_PEAK = "setInterval(()=>console.log('peak',process.resourceUsage().maxRSS),50)";

function edit({ Resources }) {
  const [, { Properties }] = Object.entries(Resources).find(([id]) => /^StepwellmailFunction[0-9A-F]{8}$/.test(id));
  Properties.Environment.Variables.NODE_OPTIONS = `--import=data:text/javascript,${REPORT_PEAK}`;
}

let stage;
beforeAll(async () => {
  stage = await openStage(motoHost({ edit }), { config: { mail: MAIL }, agents: { inbox: mailAgent() } });
});
afterAll(() => stage?.close());

async function receive(raw) {
  await stage.host.receiveMail(raw, INBOX);
  return (await stage.api('GET', '/v1/runs')).body.items;
}

test('a message and its redelivery give one run and one reply', async () => {
  const raw = await compose({ messageId: '<42@vendor.example>' });
  await receive(raw);
  const runs = await receive(raw);
  expect(runs).toHaveLength(1);
  expect((await stage.ended(runs[0].id)).output.input.attachments).toMatchObject([{ name: 'invoice.pdf' }]);
  const reply = { to: [{ address: ADA }], replyTo: [{ address: INBOX }], inReplyTo: '<42@vendor.example>' };
  await eventually(async () => expect(await stage.mails('Got')).toMatchObject([reply]));
});

test('the function handles a message of 30 MB in under 512 MB', async () => {
  const [{ id }] = await receive(await largeMail());
  const { logs } = stage.host.account;
  const before = logs.length;
  expect((await stage.ended(id)).output.input.attachments).toMatchObject([{ size: 23_000_000 }]);
  const peak = await eventually(() =>
    logs
      .slice(before)
      .findLast((line) => line.startsWith('peak'))
      .slice(5),
  );
  expect(Number(peak) / 1024).toBeLessThan(512);
});
