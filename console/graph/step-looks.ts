import {
  ArrowRightLeft,
  BookOpen,
  Bot,
  Brain,
  CalendarClock,
  CircleHelp,
  ClipboardList,
  Code,
  Columns2,
  Flag,
  GitFork,
  Globe,
  Hourglass,
  ListChecks,
  type LucideIcon,
  Mail,
  MessageCircle,
  MessageCircleQuestion,
  MessageSquareReply,
  Play,
  Plug,
  Radio,
  RefreshCw,
  Repeat,
  RotateCw,
  ScanText,
  ShieldCheck,
  Split,
  StickyNote,
  UserCheck,
  Users,
  Webhook,
} from 'lucide-react';

export const GROUPS = ['Triggers', 'AI Steps', 'By Connector', 'Utility'] as const;
export type Group = (typeof GROUPS)[number];

export interface Look {
  icon: LucideIcon;
  label: string;
  group: Group;
}

const grouped = (group: Group, looks: Record<string, [string, LucideIcon]>): [string, Look][] =>
  Object.entries(looks).map(([type, [label, icon]]) => [type, { icon, label, group }]);

export const TRIGGER_LOOKS: ReadonlyMap<string, Look> = new Map(
  grouped('Triggers', {
    manual: ['Manual', Play],
    chat: ['Chat message', MessageCircle],
    form: ['Form submission', ClipboardList],
    schedule: ['Schedule', CalendarClock],
    webhook: ['Webhook', Webhook],
    email: ['Email', Mail],
    poll: ['Poll', RefreshCw],
    event: ['Event', Radio],
  }),
);

export const STEP_LOOKS: ReadonlyMap<string, Look> = new Map([
  ...grouped('AI Steps', {
    think: ['Think', Brain],
    respond: ['Respond', MessageSquareReply],
    agent: ['Agent', Bot],
    plan: ['Plan and execute', ListChecks],
    delegate: ['Delegate', Users],
    branch: ['Branch', GitFork],
    ask: ['Ask a person', MessageCircleQuestion],
    approval: ['Approval', UserCheck],
    code: ['Code', Code],
    forEach: ['For each', Repeat],
    while: ['While', RotateCw],
  }),
  ...grouped('By Connector', { action: ['Action', Plug] }),
  ...grouped('Utility', {
    decision: ['Decision', Split],
    http: ['HTTP', Globe],
    transform: ['Transform', ArrowRightLeft],
    extract: ['Extract', ScanText],
    guardrail: ['Guardrail', ShieldCheck],
    skill: ['Skill', BookOpen],
    parallel: ['Parallel', Columns2],
    wait: ['Wait', Hourglass],
    note: ['Note', StickyNote],
    end: ['End', Flag],
  }),
]);

const UNKNOWN_STEP: Look = { icon: CircleHelp, label: 'Unknown type', group: 'Utility' };
const UNKNOWN_TRIGGER: Look = { ...UNKNOWN_STEP, group: 'Triggers' };

export const stepLook = (type: string): Look => STEP_LOOKS.get(type) ?? UNKNOWN_STEP;
export const triggerLook = (type: string): Look => TRIGGER_LOOKS.get(type) ?? UNKNOWN_TRIGGER;

const TELLING = ['tool', 'url', 'agent', 'skill', 'cron', 'every', 'for', 'file', 'items', 'text', 'question', 'goal'];

/** The one setting that says most about a step. */
export function detailOf(settings: Record<string, unknown>): string | undefined {
  const found = TELLING.map((name) => settings[name]).find((value) => typeof value === 'string');
  return found?.slice(0, 400);
}
