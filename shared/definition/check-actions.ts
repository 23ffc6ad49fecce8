import { isJsonObject, type Json, objectOf } from '../values/json.ts';
import { schemaProblem } from '../values/schema.ts';
import { listOf } from '../vendors/rest/document.ts';
import type { HttpAction, HttpConnection } from '../vendors/rest/index.ts';
import { accessBy, argumentOf, placeholdersIn } from '../vendors/rest/operation.ts';
import { type Report, under } from './fault.ts';
import { suggest } from './suggest.ts';

const DECLARE = 'Declare it under `args.properties`.';

function checkTemplate(template: Json, names: string[], report: Report): void {
  if (Array.isArray(template) || isJsonObject(template))
    for (const [key, item] of Object.entries(template)) checkTemplate(item, names, under(report, key));
  if (typeof template !== 'string') return;
  const whole = argumentOf(template);
  if (whole === undefined && placeholdersIn(template).some((name) => names.includes(name)))
    report([], 'An argument cannot be part of a longer text', 'Make `{name}` the whole value.');
  if (whole !== undefined && !names.includes(whole))
    report([], `There is no argument "${whole}"`, suggest(whole, names, DECLARE));
}

async function checkAction(action: HttpAction, report: Report): Promise<void> {
  const { method = 'GET', path, query = {}, body, args = {} } = action;
  const problem = (args.type ?? 'object') === 'object' ? await schemaProblem(args) : 'its type is not object';
  if (problem) return report(['args'], `This schema cannot be used: ${problem}`, 'Give a JSON Schema of an object.');
  const names = Object.keys(objectOf(args.properties));
  for (const name of placeholdersIn(path)) {
    if (!names.includes(name)) report(['path'], `There is no argument "${name}"`, suggest(name, names, DECLARE));
    else if (!listOf(args.required).includes(name))
      report(['path'], `The path needs "${name}", which is optional`, 'List it under `args.required`.');
  }
  checkTemplate(query, names, under(report, 'query'));
  if (body === undefined) return;
  checkTemplate(body, names, under(report, 'body'));
  if (accessBy(method) === 'read') report(['body'], `A ${method} takes no body`, 'Use `query`, or another `method`.');
}

export async function checkActions({ actions = {} }: HttpConnection, report: Report): Promise<void> {
  if (actions.api_call) report(['actions', 'api_call'], 'Every http connection has api_call', 'Rename it.', 'key');
  for (const [name, action] of Object.entries(actions)) await checkAction(action, under(report, 'actions', name));
}
