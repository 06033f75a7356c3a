import { execa } from 'execa';
import { type Bench, figure, inRepo, type Row } from '../measure.js';

export async function* sdk(_: Bench): AsyncIterable<Row> {
  const { wrapped, bare } = JSON.parse((await execa(process.execPath, [inRepo('bench/sdk-call.mjs')])).stdout);
  yield {
    what: 'An SDK tool call',
    ours: `${figure(wrapped)} µs`,
    against: `${figure(wrapped / bare)}× a bare span (${figure(bare)} µs)`,
    target: '1.5×',
    met: wrapped <= 1.5 * bare,
  };
}
