import * as native from "native:os";
import * as host from "native:process";
import { withLazy } from "../../core/js/internal/lazy.ts";

const { env } = host;
const onWindows = host.platform === "win32";

function tmpdir(): string {
  if (onWindows) return (env.TEMP || env.TMP || `${env.SystemRoot || env.windir}\\temp`).replace(/([^:])\\$/, "$1");
  return (env.TMPDIR || env.TMP || env.TEMP || "/tmp").replace(/(.)\/$/, "$1");
}

function userInfo(options?: { encoding?: string }): object {
  const encode = (text: string): string | Buffer => (options?.encoding === "buffer" ? Buffer.from(text) : text);
  const { username, homedir } = native.user();
  return {
    uid: host.getuid(),
    gid: host.getgid(),
    username: encode(username.slice(username.indexOf("\\") + 1)),
    homedir: encode(homedir),
    shell: onWindows ? null : encode(env.SHELL || "/bin/sh"),
  };
}

function networkInterfaces(): Record<string, object[]> {
  const byName: Record<string, object[]> = {};
  for (const { name, ...address } of native.addresses()) byName[name] = [...(byName[name] ?? []), address];
  return byName;
}

const facts = {
  arch: () => host.arch,
  platform: () => host.platform,
  type: () => native.uname().type,
  release: () => native.uname().release,
  version: () => native.uname().version,
  machine: () => native.uname().machine,
  hostname: () => native.hostname(),
  homedir: () => env[onWindows ? "USERPROFILE" : "HOME"] ?? native.user().homedir,
  tmpdir,
  endianness: () => (native.littleEndian ? "LE" : "BE"),
  availableParallelism: () => native.parallelism,
  totalmem: () => native.load().total,
  freemem: () => native.load().free,
  uptime: () => native.load().uptime,
};

// In Node, `${os.homedir}` works without the call.
for (const fact of Object.values(facts)) Object.assign(fact, { [Symbol.toPrimitive]: fact });

export default withLazy(
  {
    ...facts,
    EOL: onWindows ? "\r\n" : "\n",
    devNull: onWindows ? "\\\\.\\nul" : "/dev/null",
    loadavg: () => native.load().averages,
    cpus: () => native.cpus(),
    userInfo,
    networkInterfaces,
  },
  {
    constants: () => ({
      errno: native.errnos(),
      signals: host.signals(),
      priority: {
        PRIORITY_LOW: 19,
        PRIORITY_BELOW_NORMAL: 10,
        PRIORITY_NORMAL: 0,
        PRIORITY_ABOVE_NORMAL: -7,
        PRIORITY_HIGH: -14,
        PRIORITY_HIGHEST: -20,
      },
    }),
  },
);
