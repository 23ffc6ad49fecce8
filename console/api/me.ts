import { createContext, use } from 'react';
import type { MeView } from '../../shared/api/views.ts';
import { mayActAs, type Role } from '../../shared/values/members.ts';

export const MeContext = createContext<MeView | undefined>(undefined);

/** The shell shows no page until it knows. */
export const useMe = (): MeView => use(MeContext) as MeView;

export function useMay(role: Role): boolean {
  const own = useMe().role;
  return own !== null && mayActAs(own, role);
}
