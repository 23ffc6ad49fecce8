import type { Command } from 'commander';
import { type Define, from, type Load, wholeNumber } from './define.ts';

export function addToolCommands(program: Command, define: Define): void {
  const tools = from(() => import('../commands/tools.ts'), 'tools');
  define(program, 'tools [name]', 'list the tools that agents can call, or show one', 'tools api_call', tools);
}

export function addKnowledgeCommands(program: Command, define: Define): void {
  const knowledge = program.command('knowledge').description('manage and search knowledge bases');
  const module = () => import('../commands/knowledge.ts');
  define(
    knowledge,
    'list [base]',
    'list the bases, or the documents of one',
    'knowledge list faq',
    from(module, 'list'),
  );
  define(
    knowledge,
    'search <base> <words...>',
    'find passages',
    'knowledge search faq refunds',
    from(module, 'search'),
  ).option('--limit <n>', 'how many (default: 5)', wholeNumber(1, 20));
  define(
    knowledge,
    'add <base> <file>',
    'upload a document',
    'knowledge add faq terms.pdf',
    from(module, 'add'),
  ).option('--name <name>', "what to call it (default: the file's name)");
  define(
    knowledge,
    'remove <base> <name>',
    'remove an upload',
    'knowledge remove faq terms.pdf',
    from(module, 'remove'),
  );
}

export function addConnectionCommands(program: Command, define: Define): void {
  const module = () => import('../commands/connect.ts');
  const as = ['--as <email>', 'act as this member, on the embedded host'] as const;
  define(program, 'connections', 'list connections and their status', 'connections', from(module, 'list')).option(
    ...as,
  );
  define(
    program,
    'connect <name>',
    'grant a connection access by OAuth',
    'connect google',
    from(module, 'connect'),
  ).option(...as);
  define(program, 'disconnect <name>', "delete a connection's tokens", 'disconnect google', from(module, 'disconnect'))
    .option(...as)
    .option('--member <email>', "another member's, as an owner");
}

export function addAccessCommands(program: Command, define: Define): void {
  const keys = program.command('keys').description('manage API keys');
  const key = (name: 'create' | 'list' | 'revoke'): Load => from(() => import('../commands/keys.ts'), name);
  define(keys, 'create', 'print a new key', 'keys create --member you@example.com', key('create'))
    .requiredOption('--member <email>', 'whose rights it has')
    .option('--expires-in <duration>', 'how long it works, such as 90d (default: until it is revoked)')
    .option('--agent <name>', 'the only agent that it reaches');
  define(keys, 'list', 'list keys', 'keys list', key('list'));
  define(keys, 'revoke <id>', 'revoke a key', 'keys revoke KEY_ID', key('revoke'));
  const audit = from(() => import('../commands/audit.ts'), 'audit');
  define(program, 'audit', 'list who changed what, newest first', 'audit --kind decision --since 2027-01-01', audit)
    .option('--kind <kind>', 'one of release, draft, decision, run, key, secret, connection or member')
    .option('--since <time>', 'only from this date or time on')
    .option('--limit <n>', 'how many (default: 50)', wholeNumber(1, 200))
    .option('--cursor <cursor>', 'go on from the page before');
  const secrets = program.command('secrets').description('manage secrets');
  const module = () => import('../commands/secrets.ts');
  define(secrets, 'set <name>', 'store standard input', 'secrets set ERP_TOKEN < token.txt', from(module, 'set'));
  define(secrets, 'list', 'list the names of stored secrets', 'secrets list', from(module, 'list'));
}
