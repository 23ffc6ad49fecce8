import { Refusal } from '../../shared/values/errors.ts';
import { withClient } from '../clients/connect.ts';
import { CONSOLE_PATH } from '../dev/address.ts';
import { openBrowser } from '../open-browser.ts';
import type { CommonOptions, Result } from '../output.ts';

export function openConsole(options: CommonOptions): Promise<Result> {
  return withClient(options, 'recordsOnly', async (client) => {
    if (!client.embedded?.serving) {
      throw new Refusal('invalid', 'Nothing serves this project. Start `stepwell dev`, which prints the address too.');
    }
    const json = await client.call<{ url: string }>('POST', CONSOLE_PATH, { as: options.as });
    await openBrowser(json.url);
    return { json, lines: [json.url] };
  });
}
