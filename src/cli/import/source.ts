import type { JobRequest } from "../../features/reminders/index.ts";

export interface Skipped {
  what: string;
  why: string;
}

/** What another gateway's folder holds, in our terms. Its variables and secret references are filled in. */
export interface Source {
  program: string;
  folder: string;
  /** By their path in the home. */
  files: Record<string, string>;
  memory?: string;
  notes: Note[];
  /** The first wins an id. */
  skillFolders: string[];
  /** By the key that the config knows a skill by. */
  skills: Record<string, { disabled?: boolean; apiKey?: string; env?: Record<string, string> }>;
  variables: Record<string, string>;
  jobs: Job[];
  accounts: Account[];
  /** Someone besides the only allowed person may write to it or own it, counting those who cannot be brought. */
  isShared?: boolean;
  /** As `platform:id`. */
  owners: string[];
  timezone?: string;
  providers: Provider[];
  model?: ModelName;
  fallback?: ModelName;
  servers: McpServer[];
  braveKey?: string;
  skipped: Skipped[];
}

export interface Note {
  /** The file, from the workspace. */
  file: string;
  /** `YYYY-MM-DD` or `YYYY-MM-DD HH:MM`, on the owner's clock. */
  date: string;
  text: string;
  chat?: Chat;
}

export interface Chat {
  platform: string;
  id: string;
  /** The id is a person's, not a chat's. */
  isUser?: boolean;
  thread?: string;
}

export interface Job {
  id: string;
  name: string;
  request: JobRequest;
  paused: boolean;
  /** Default: the owner's. */
  chat?: Chat;
}

export interface Account {
  platform: "telegram" | "discord";
  token?: string;
  apiRoot?: string;
  proxy?: string;
  people: string[];
  groups: string[];
}

export interface Provider {
  name: string;
  protocol: "anthropic" | "openai";
  baseUrl?: string;
  key?: string;
}

export interface ModelName {
  provider: string;
  name: string;
}

export interface McpServer {
  name: string;
  /** As under `mcp.servers`. */
  entry: {
    type?: string;
    command?: string;
    args?: string[];
    env?: Record<string, string>;
    cwd?: string;
    url?: string;
    headers?: Record<string, string>;
    oauth?: { scope: string };
    tools?: string[];
    disabledTools?: string[];
    timeout_seconds?: number;
    disabled?: boolean;
  };
}
