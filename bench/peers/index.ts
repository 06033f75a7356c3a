import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

export interface Promptfoo {
  json: { rate: number; bytesASpan: number };
  protobuf: { rate: number; bytesASpan: number };
  /** Traces a second. */
  evalRate: number;
}

export interface Peers {
  folder: string;
  promptfoo: Promptfoo;
}

const PACKAGES = ['promptfoo@0.126', 'agentevals@0.0.7', '@langchain/core', '@langchain/langgraph'];

/** Installs the peers in `folder`, if they are not there, and measures promptfoo. It needs Linux, and Node 22.22 or later. */
export async function measurePeers(folder: string, node: string, scratch: string, seconds: number): Promise<Peers> {
  const env = { PATH: `${dirname(node)}:${process.env.PATH}` };
  if (!existsSync(join(folder, 'node_modules/promptfoo'))) {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'package.json'), '{"private":true}', { flag: 'wx' });
    await execa('npm', ['install', '--ignore-scripts', ...PACKAGES], { cwd: folder, env });
  }
  const script = fileURLToPath(new URL('promptfoo.mjs', import.meta.url));
  const command = [node, '--import', 'tsx', script, folder, scratch, String(seconds)];
  const { stdout } = await execa('unshare', ['-rn', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh', ...command], {
    env,
  });
  return { folder, promptfoo: JSON.parse(stdout) };
}
