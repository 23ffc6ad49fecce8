import { expect, onTestFinished, test, vi } from 'vitest';
import { sendAlert } from '../../shared/channels/alert-mail.ts';
import { embeddedHost } from '../support/embedded.ts';
import { openStage } from '../support/stage.ts';

test('an alert reaches every recipient once, in messages that SES takes', async () => {
  const to = Array.from({ length: 101 }, (_, index) => `person${index}@example.com`);
  const stage = await openStage(embeddedHost(), { config: { alerts: { to } }, agents: {} });
  onTestFinished(() => stage.close());
  const { backend } = stage.host;
  const send = vi.spyOn(backend.mail, 'send');
  await sendAlert(backend, { organization: 'acme', subject: 'Look', paragraphs: ['At this.'] });
  expect(send.mock.calls.map(([mail]) => mail.to)).toEqual([to.slice(0, 50), to.slice(50, 100), to.slice(100)]);
});
