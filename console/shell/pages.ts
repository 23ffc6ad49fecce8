import type { LucideIcon } from 'lucide-react';
import type { ComponentType } from 'react';

export interface PageRoute {
  /** As wouter matches it. The first match wins. */
  path: string;
  page: ComponentType;
  /** Its place in the navigation. */
  link?: { label: string; href: string; icon: LucideIcon; Count?: ComponentType };
}

export const PAGES: PageRoute[] = [
  // runs
  // inbox
  // builder
  // agents
  // settings
];
