import { randomUUID } from 'node:crypto';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { execa } from 'execa';

const MEMORY_BYTES = 2 ** 30;
const DISK_BYTES = 2 ** 28;
const OUTPUT_BYTES = 2 ** 20;
const STARTED = 'tracegrade-sandbox-started\n';
const SYSTEM_PATHS = ['/usr', '/bin', '/sbin', '/lib', '/lib64', '/etc/alternatives', '/etc/ld.so.cache'];
/** The mark tells a command that failed from a sandbox that never started. */
const PROLOGUE = `cp -R /input/. /work && cd /work && ulimit -d ${MEMORY_BYTES / 1024} && printf '${STARTED}' && exec sh -c "$0"`;

export interface Job {
  command: string;
  /** Contents by path. Paths are relative, and free of `..`. */
  files: Record<string, string>;
  timeoutMs: number;
  /** Runs the job in Docker, on an image that is there already. */
  image?: string;
}

export type JobResult =
  { ran: true; exitCode?: number; timedOut: boolean; stdout: string; stderr: string } | { ran: false; reason: string };

/** Runs a shell command with no network, in a folder that is thrown away. Without a sandbox it is not run at all. */
export async function runSandboxed(job: Job): Promise<JobResult> {
  const input = await mkdtemp(join(tmpdir(), 'tracegrade-sandbox-'));
  const name = `tracegrade-${randomUUID()}`;
  try {
    for (const [path, text] of Object.entries(job.files)) {
      await mkdir(dirname(join(input, path)), { recursive: true });
      await writeFile(join(input, path), text);
    }
    const program = job.image ? 'docker' : 'bwrap';
    const options = job.image ? dockerArguments(input, name, job.image) : bubblewrapArguments(input);
    const result = await execa(program, [...options, 'sh', '-c', PROLOGUE, job.command], {
      reject: false,
      stdin: 'ignore',
      timeout: job.timeoutMs,
      killSignal: 'SIGKILL',
      maxBuffer: OUTPUT_BYTES,
      stripFinalNewline: false,
    });
    // Ending Docker's client leaves its container running.
    if (job.image && (result.timedOut || result.isMaxBuffer)) {
      await execa('docker', ['rm', '--force', name], { reject: false, timeout: 10_000 });
    }
    if (!result.stdout?.startsWith(STARTED)) {
      const cause =
        result.code === 'ENOENT' ? `${program} is not installed` : result.stderr.trim() || 'it was too slow';
      return { ran: false, reason: `no sandbox (${cause}). Install bubblewrap, or give the check a Docker image.` };
    }
    const { exitCode, timedOut, stderr } = result;
    return { ran: true, exitCode, timedOut, stdout: result.stdout.slice(STARTED.length), stderr };
  } finally {
    await rm(input, { recursive: true, force: true });
  }
}

function bubblewrapArguments(input: string): string[] {
  return [
    ['--unshare-all', '--die-with-parent', '--new-session', '--cap-drop', 'ALL', '--clearenv'],
    ['--setenv', 'PATH', '/runtime/bin:/usr/local/bin:/usr/bin:/bin', '--setenv', 'HOME', '/work'],
    ['--setenv', 'LANG', 'C.UTF-8'],
    SYSTEM_PATHS.flatMap((path) => ['--ro-bind-try', path, path]),
    ['--ro-bind', process.execPath, '/runtime/bin/node', '--ro-bind', input, '/input'],
    nodeLibraries().flatMap((path) => ['--ro-bind', path, `/runtime/lib/${basename(path)}`]),
    ['/work', '/tmp'].flatMap((path) => ['--size', String(DISK_BYTES), '--tmpfs', path]),
    // Under root, a writable /proc/sys would reach the host's kernel.
    ['--proc', '/proc', '--dev', '/dev'],
    ['/proc', '/dev', '/'].flatMap((path) => ['--remount-ro', path]),
  ].flat();
}

let libraries: string[] | undefined;

/** Some builds of Node, such as conda's, find their shared libraries in `../lib`. */
function nodeLibraries(): string[] {
  const folder = resolve(process.execPath, '../../lib');
  libraries ??= (process.report.getReport() as { sharedObjects: string[] }).sharedObjects.filter(
    (path) => resolve(dirname(path)) === folder,
  );
  return libraries;
}

function dockerArguments(input: string, name: string, image: string): string[] {
  return [
    ['run', '--rm', '--name', name, '--pull', 'never', '--network', 'none', '--read-only'],
    ['--cap-drop', 'ALL', '--security-opt', 'no-new-privileges', '--pids-limit', '256'],
    ['--memory', String(MEMORY_BYTES), '--user', `${process.getuid?.() ?? 1000}`, '--volume', `${input}:/input:ro`],
    ['/work', '/tmp'].flatMap((path) => ['--tmpfs', `${path}:exec,mode=1777,size=${DISK_BYTES}`]),
    ['--entrypoint', '', '--', image],
  ].flat();
}
