export const consolePath = (organization: string): string => `/console/${organization}`;

export const connectionsPath = (organization: string): string => `${consolePath(organization)}/settings/connections`;
