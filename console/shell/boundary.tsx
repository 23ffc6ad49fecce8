import { Component, type ReactNode } from 'react';
import { Page } from '../ui/page.tsx';
import { Notice } from '../ui/states.tsx';

interface Props {
  /** Going elsewhere clears the fault. */
  at: string;
  children: ReactNode;
}

/** Keeps the menu in use when a page breaks, or when its code has gone with an upgrade. */
export class Boundary extends Component<Props, { error?: Error | undefined }> {
  override state: { error?: Error | undefined } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override componentDidUpdate({ at }: Props): void {
    if (this.state.error && at !== this.props.at) this.setState({ error: undefined });
  }

  override render(): ReactNode {
    const { error } = this.state;
    if (!error) return this.props.children;
    return (
      <Page title="This page cannot be shown">
        <Notice tone="bad">{error.message}. Reload the page to try again.</Notice>
      </Page>
    );
  }
}
