import { type Ending, exec, type Remote, shell } from "native:pi-tools";

type Environment = Record<string, string | undefined>;
type Launch = { command: string; cwd: string; env: Environment };
type ExecOptions = { onData(data: Uint8Array): void; signal?: AbortSignal; timeout?: number; env?: Environment };
type BashOperations = {
  exec(command: string, cwd: string, options: ExecOptions): Promise<{ exitCode: number | null }>;
};

export type BashOptions = {
  operations?: BashOperations;
  commandPrefix?: string;
  shellPath?: string;
  exposeSessionEnvironment?: boolean;
  spawnHook?(launch: Launch): Launch;
};

export type ToolContext = {
  cwd?: string;
  model?: { id: string; provider: string; input?: string[] };
  thinkingLevel?: string;
  sessionManager?: { getSessionId(): string | undefined; getSessionFile(): string | undefined };
};

export const getShellConfig = (chosen?: string): { shell: string; args: string[] } => ({
  shell: chosen || shell(),
  args: ["-c"],
});

/** An abort and a timeout are errors with the messages "aborted" and "timeout:SECONDS", which extensions look for. */
export const createLocalBashOperations = (options?: { shellPath?: string }): BashOperations => ({
  async exec(command, cwd, { onData, signal, timeout, env = process.env }) {
    const variables = Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : [`${name}=${value}`]));
    const request = { command, cwd, shell: options?.shellPath, env: variables, timeout };
    const ending = await exec(request, signal, (chunk) => onData(Buffer.from(chunk)));
    if (typeof ending === "number") return { exitCode: ending };
    throw new Error(ending === "timeout" ? `timeout:${timeout}` : ending);
  },
});

/** This process's variables, with the session's in place of any that an outer pi left. */
function environmentOf(ctx?: ToolContext): Environment {
  const env: Environment = {
    ...process.env,
    PI_SESSION_ID: ctx?.sessionManager?.getSessionId(),
    PI_SESSION_FILE: ctx?.sessionManager?.getSessionFile(),
    PI_PROVIDER: ctx?.model?.provider,
    PI_MODEL: ctx?.model?.id,
    PI_REASONING_LEVEL: ctx?.thinkingLevel,
  };
  return Object.fromEntries(Object.entries(env).filter(([name, value]) => value || !name.startsWith("PI_")));
}

export function shellFor(
  options: BashOptions,
  input: { command: string; timeout?: number },
  cwd: string,
  signal?: AbortSignal,
  ctx?: ToolContext,
): Remote {
  const command = options.commandPrefix ? `${options.commandPrefix}\n${input.command}` : input.command;
  const planned = { command, cwd, env: environmentOf(options.exposeSessionEnvironment === false ? undefined : ctx) };
  const launch = options.spawnHook?.(planned) ?? planned;
  const operations = options.operations ?? createLocalBashOperations(options);
  return {
    async exec(sink): Promise<Ending> {
      const onData = (data: Uint8Array | string) => sink(typeof data === "string" ? Buffer.from(data) : data);
      try {
        const { exitCode } = await operations.exec(launch.command, launch.cwd, {
          onData,
          signal,
          timeout: input.timeout,
          env: launch.env,
        });
        return exitCode ?? "unknown";
      } catch (error) {
        const message = error instanceof Error ? error.message : "";
        if (message === "aborted") return message;
        if (message.startsWith("timeout:")) return "timeout";
        throw error;
      }
    },
  };
}
