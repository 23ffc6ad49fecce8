import assert from 'node:assert/strict';
import { randomBytes, randomUUID } from 'node:crypto';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createTransport } from 'nodemailer';
import PostalMime from 'postal-mime';
import { compose, INBOX, MAIL } from '../support/mail.ts';
import { writeProject } from './host.ts';
import { report, sample } from './measure.ts';
import { APPROVAL } from './restart.ts';
import { count, withServed } from './served.ts';

const ROUNDS = { count: 5, warmUp: 1 };
const giving = (output) => ({ end: { type: 'end', output } });
export const FORM = {
  trigger: { type: 'form', fields: { vendor: 'text', receipt: 'file' } },
  nodes: giving('{{ trigger.input.receipt.size }}'),
};
const AGENTS = {
  pay: APPROVAL,
  claim: FORM,
  inbox: { trigger: { type: 'email' }, nodes: giving('{{ trigger.input.attachments | map: "size" }}') },
  talk: { trigger: { type: 'chat' }, nodes: { say: { type: 'respond' } } },
};
const CONFIG = {
  mail: MAIL,
  connections: { demo: { type: 'scripted', replies: ['Noted.'] } },
  defaultModel: { credentialId: 'demo', model: 'demo' },
};

async function takeLink(folder) {
  const file = join(folder, readdirSync(folder)[0]);
  const { text } = await PostalMime.parse(readFileSync(file));
  rmSync(file);
  return /http:\S+\/approve\/[\w-]+/.exec(text)[0];
}

async function approving({ run, awaitRun, mail }, lines) {
  const data = { lines: Array.from({ length: lines }, (_, at) => ({ item: `Part ${at}`, cents: at })) };
  const waiting = [];
  while (waiting.length < ROUNDS.count + ROUNDS.warmUp) {
    waiting.push({ id: (await run('pay', data, 'waiting')).id, link: await takeLink(mail) });
  }
  const approve = async () => {
    const { id, link } = waiting.pop();
    assert.match(await (await fetch(link)).text(), /Pay\?/);
    await (await fetch(link, { method: 'POST', body: new URLSearchParams({ decision: 'approve' }) })).text();
    assert.equal((await awaitRun(id)).output, 'paid');
  };
  report(`Opening a link to ${count(lines)} lines and approving, to the run's end`, await sample(approve, ROUNDS));
}

async function mailing({ smtp, awaitRun }, megabytes) {
  const sizes = [megabytes * 500_000, megabytes * 500_000];
  const attachments = sizes.map((size, at) => ({ filename: `scan-${at}.pdf`, content: randomBytes(size) }));
  const messages = await Promise.all(
    Array.from({ length: ROUNDS.count + ROUNDS.warmUp }, () => compose({ attachments })),
  );
  const transport = createTransport({ host: '127.0.0.1', port: smtp.port });
  const send = async () => {
    const { response } = await transport.sendMail({
      envelope: { from: 'ada@vendor.example', to: INBOX },
      raw: messages.pop(),
    });
    assert.deepEqual((await awaitRun(/run_\w+/.exec(response)[0])).output, sizes);
  };
  report(`Mail with ${megabytes} MB attached, over SMTP to the run's end`, await sample(send, ROUNDS));
}

export function formWith(bytes) {
  const body = new FormData();
  body.set('vendor', randomUUID());
  body.set('receipt', new File([bytes], 'receipt.pdf'));
  return body;
}

async function submitting({ send, get, awaitRun }, megabytes) {
  const bytes = randomBytes(megabytes * 1e6);
  const submit = async () => {
    await (await send('/forms/bench/claim', { method: 'POST', body: formWith(bytes) })).text();
    const [{ id }] = (await get('/v1/runs?agent=claim&limit=1')).items;
    assert.equal((await awaitRun(id)).output, bytes.length);
  };
  report(`A form with a file of ${megabytes} MB, to the run's end`, await sample(submit, ROUNDS));
}

async function chatting({ post, get, awaitRun }, messages) {
  const headers = { 'stepwell-thread': randomUUID() };
  const path = '/chat/bench/talk/messages';
  let said = 0;
  const say = async () => {
    await awaitRun((await post(path, { id: String(said), text: `Message ${said}` }, headers)).runId);
    said += 2;
    assert.equal((await get(`${path}?after=${said - 1}&wait=5`, headers)).messages[0].text, 'Noted.');
  };
  report(`A chat message after ${count(messages)} others, to its reply`, await sample(say, { warmUp: messages / 2 }));
}

export const people = () =>
  withServed(writeProject(AGENTS, CONFIG), async (served) => {
    for (const lines of [100, 1000]) await approving(served, lines);
    for (const megabytes of [2, 20]) await mailing(served, megabytes);
    for (const megabytes of [2, 20]) await submitting(served, megabytes);
    for (const messages of [60, 600]) await chatting(served, messages);
  });
