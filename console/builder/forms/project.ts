import type { DraftsContextView } from '../../../shared/api/draft-views.ts';
import type { ToolsView } from '../../../shared/api/routes/tools.ts';
import { useMay, useMe } from '../../api/me.ts';
import { useRead } from '../../api/queries.ts';

/** What the project has for settings to name. Each is undefined until it is known. */
export interface Project {
  context?: DraftsContextView;
  tools?: ToolsView['items'];
  awaitsTools: boolean;
  error: Error | null;
  retry(): unknown;
}

/** Listing tools asks MCP servers, so it waits for a step that can name one. */
export function useProject(needsTools: boolean): Project {
  const mayBuild = useMay('builder');
  const context = useRead<DraftsContextView>('/v1/drafts-context', { enabled: useMe().editable && mayBuild });
  const tools = useRead<ToolsView>('/v1/tools', { enabled: needsTools });
  const failed = needsTools && tools.error ? tools : context;
  return {
    context: context.data,
    tools: tools.data?.items,
    awaitsTools: tools.isLoading,
    error: failed.error,
    retry: failed.refetch,
  };
}
