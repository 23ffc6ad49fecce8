import './settings.css';
import type { ComponentType, ReactNode } from 'react';
import { Link, Redirect, useParams } from 'wouter';
import { mayActAs, type Role } from '../../shared/values/members.ts';
import { useMe } from '../api/me.ts';
import { Page } from '../ui/page.tsx';
import { Empty } from '../ui/states.tsx';
import { Audit } from './audit.tsx';
import { Connections } from './connections.tsx';
import { Deliveries } from './deliveries.tsx';
import { Keys } from './keys.tsx';
import { Knowledge } from './knowledge.tsx';
import { Members } from './members.tsx';
import { Secrets } from './secrets.tsx';

const SECTIONS: { name: string; label: string; least: Role; Shown: ComponentType }[] = [
  { name: 'connections', label: 'Connections', least: 'viewer', Shown: Connections },
  { name: 'secrets', label: 'Secrets', least: 'owner', Shown: Secrets },
  { name: 'members', label: 'Members', least: 'viewer', Shown: Members },
  { name: 'keys', label: 'Keys', least: 'owner', Shown: Keys },
  { name: 'knowledge', label: 'Knowledge', least: 'viewer', Shown: Knowledge },
  { name: 'deliveries', label: 'Deliveries', least: 'viewer', Shown: Deliveries },
  { name: 'audit', label: 'Audit log', least: 'owner', Shown: Audit },
];

export default function SettingsPage(): ReactNode {
  const { role } = useMe();
  const { section } = useParams();
  if (!section) return <Redirect to="/settings/connections" replace />;
  const offered = SECTIONS.filter(({ least }) => role !== null && mayActAs(role, least));
  const current = offered.find(({ name }) => name === section);
  const isKnown = SECTIONS.some(({ name }) => name === section);
  return (
    <Page title="Settings">
      <div className="settings stack">
        <nav className="tabs" aria-label="Settings">
          {offered.map(({ name, label }) => (
            <Link key={name} href={`/settings/${name}`} aria-current={name === section ? 'page' : undefined}>
              {label}
            </Link>
          ))}
        </nav>
        {current ? (
          <current.Shown />
        ) : (
          <Empty title={isKnown ? 'This section is for owners' : 'There is no such section'}>Choose one above.</Empty>
        )}
      </div>
    </Page>
  );
}
