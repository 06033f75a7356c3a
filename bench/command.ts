import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { median } from 'simple-statistics';
import { BIN } from '../test/process.js';
import { secondsOf } from './measure.js';

const REPORT_MEMORY = "process.on('exit',()=>console.error('\\nrss',process.resourceUsage().maxRSS))";

/** Runs Node with its output thrown away. It throws when the run itself breaks. */
export async function timeNode(args: string[]): Promise<{ seconds: number; megabytes: number }> {
  let errors = '';
  const seconds = await secondsOf(async () => {
    const child = spawn(
      process.execPath,
      ['--import', `data:text/javascript,${encodeURIComponent(REPORT_MEMORY)}`, ...args],
      {
        stdio: ['ignore', 'ignore', 'pipe'],
      },
    );
    child.stderr.on('data', (chunk) => {
      errors += chunk;
    });
    const [code] = await once(child, 'close');
    if (code !== 0 && code !== 1) throw new Error(`${args.join(' ')} exited with ${code}:\n${errors}`);
  });
  return { seconds, megabytes: Number(/rss (\d+)\s*$/.exec(errors)?.[1]) / 1000 };
}

export const timeCommand = (...args: string[]): ReturnType<typeof timeNode> => timeNode([BIN, ...args]);

export async function medianOf(times: number, measure: () => Promise<number>): Promise<number> {
  const values: number[] = [];
  while (values.length < times) values.push(await measure());
  return median(values);
}
