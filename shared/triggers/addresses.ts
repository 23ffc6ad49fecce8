import type { Agent } from '../definition/agent.ts';
import type { Config } from '../definition/config.ts';
import { mailDomain } from './email/addresses.ts';

type Kind = 'webhook' | 'form' | 'chat' | 'widget' | 'telegram' | 'whatsapp' | 'mail' | 'api';

type Addresses = Partial<Record<Kind, string>>;

/** Where an agent is reached. Any can be started through the API. `widget` is the markup that embeds its chat. */
export function addressesOf(publicUrl: string, config: Config, { name, trigger }: Agent): Addresses {
  const path = `${config.organization}/${name}`;
  const hook = `${publicUrl}/hooks/${path}`;
  const { widget, telegram, whatsapp } = (trigger.type === 'chat' && trigger.channels) || {};
  return {
    ...(trigger.type === 'webhook' && { webhook: hook }),
    ...(trigger.type === 'form' && { form: `${publicUrl}/forms/${path}` }),
    ...(trigger.type === 'chat' && { chat: `${publicUrl}/chat/${path}` }),
    ...(widget && { widget: `<script src="${publicUrl}/widget.js" data-chat="${path}" async></script>` }),
    ...(telegram && { telegram: `${hook}/telegram` }),
    ...(whatsapp && { whatsapp: `${hook}/whatsapp` }),
    ...(trigger.type === 'email' && { mail: `${name}@${mailDomain(config)}` }),
    api: `${publicUrl}/v1/agents/${name}/runs`,
  };
}
