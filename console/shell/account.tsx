import { LogOut, SunMoon } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/client.ts';
import { useMe } from '../api/me.ts';
import { useAction } from '../api/queries.ts';
import { IconButton } from '../ui/button.tsx';
import { Failure } from '../ui/states.tsx';

const THEME = 'stepwell-theme';
const { dataset } = document.documentElement;
dataset.theme = localStorage.getItem(THEME) ?? '';

function switchTheme(): void {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  const next = (dataset.theme || system) === 'dark' ? 'light' : 'dark';
  // Choosing what the system has goes back to following it.
  dataset.theme = next === system ? '' : next;
  localStorage.setItem(THEME, dataset.theme);
}

export function Account(): ReactNode {
  const { email, role } = useMe();
  const signOut = useAction(() => api('DELETE', '/v1/session').then(() => location.reload()));
  return (
    <div className="account">
      <p className="who">
        <span className="clip" title={email ?? undefined}>
          {email}
        </span>
        <span className="soft">{role}</span>
      </p>
      <IconButton icon={SunMoon} label="Switch between light and dark" onClick={switchTheme} />
      <IconButton icon={LogOut} label="Sign out" onClick={() => signOut.mutate()} />
      <Failure error={signOut.error} />
    </div>
  );
}
