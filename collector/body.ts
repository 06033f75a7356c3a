import type { IncomingMessage } from 'node:http';
import { unzipSync } from 'node:zlib';
import { inMib, overLimit } from '../formats/index.js';
import type { Intake, Upload } from './intake.js';
import { busy, Refusal } from './refusal.js';

const COMPRESSIONS = ['gzip', 'x-gzip', 'deflate'];

/** Gives a request's body, decompressed, or refuses it as early as the fault shows. */
export async function readBody(request: IncomingMessage, intake: Intake): Promise<Buffer> {
  const { bodyBytes } = intake.limits;
  const compression = request.headers['content-encoding']?.toLowerCase() || 'identity';
  if (compression !== 'identity' && !COMPRESSIONS.includes(compression)) {
    throw new Refusal('Content-Encoding must be gzip or deflate, or be left out.', 415);
  }
  if (Number(request.headers['content-length']) > bodyBytes) throw overLimit('The body', inMib(bodyBytes));
  if (intake.full) throw busy();
  const body = await receive(request, intake);
  if (compression === 'identity' || body.length === 0) return body;
  if (intake.full) throw busy();
  try {
    // Synchronous, so that only one body at a time swells beyond what was counted.
    return unzipSync(body, { maxOutputLength: bodyBytes });
  } catch (error) {
    if (error instanceof RangeError) throw overLimit('The decompressed body', inMib(bodyBytes));
    throw new Refusal(`The body is not valid ${compression}: ${(error as Error).message}.`, 400);
  }
}

function receive(request: IncomingMessage, intake: Intake): Promise<Buffer> {
  const { bodyBytes, bodyTimeoutMs } = intake.limits;
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    const upload: Upload = { bytes: 0, since: performance.now(), refuse };
    const timer = setTimeout(
      () => refuse(new Refusal(`The body did not arrive within ${bodyTimeoutMs / 1000} s.`, 408)),
      bodyTimeoutMs,
    );
    request.on('data', onData).on('end', onEnd).on('error', onError);

    function onData(chunk: Buffer): void {
      chunks.push(chunk);
      if (upload.bytes + chunk.length > bodyBytes) refuse(overLimit('The body', inMib(bodyBytes)));
      else intake.grow(upload, chunk.length);
    }
    function onEnd(): void {
      resolve(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks));
      stop();
    }
    function onError(): void {
      refuse(new Refusal('The connection closed before the body was complete.', 400));
    }
    function refuse(error: Error): void {
      reject(error);
      stop();
    }
    function stop(): void {
      clearTimeout(timer);
      request.off('data', onData).off('end', onEnd).off('error', onError);
      intake.release(upload);
      chunks.length = 0;
    }
  });
}

/**
 * Throws away the rest of a body that is not wanted. Closing at once would reset the connection under a client that
 * is still writing, which then never reads the reply.
 */
export function discardBody(request: IncomingMessage, timeoutMs: number): void {
  request.resume();
  if (request.complete || request.destroyed) return;
  const timer = setTimeout(() => request.complete || request.destroy(), timeoutMs).unref();
  request.once('close', () => clearTimeout(timer));
}
