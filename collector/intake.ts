import { type Decoded, decodeLogs, decodeTraces, type Encoding, type Signal } from '../formats/index.js';
import type { Evidence } from '../trace/index.js';
import type { CollectorLimits } from './limits.js';
import { busy } from './refusal.js';
import type { Sink } from './sink.js';

/** One request's figures, reported when it is answered. */
export interface RequestStats {
  transport: 'http' | 'grpc';
  signal: Signal;
  /** HTTP's, or the one that a gRPC status stands for. */
  statusCode: number;
  /** Spans or log records stored. */
  accepted: number;
  rejected: number;
  /** Of the body, decompressed. 0 when it was refused. */
  bytes: number;
}

/** A body on its way in. `refuse` is called when it must give up its room. */
export interface Upload {
  bytes: number;
  readonly since: number;
  refuse(error: Error): void;
}

export const METRICS_IGNORED: Decoded<Evidence> = {
  evidence: [],
  rejected: 0,
  reason: 'tracegrade keeps traces and logs, not metrics. OTEL_METRICS_EXPORTER=none stops sending them.',
};

/** Takes bodies to the sink, and bounds the memory that they hold on the way. */
export class Intake {
  /** Oldest first. */
  private readonly uploads = new Set<Upload>();
  private arrivingBytes = 0;
  private storingBytes = 0;

  constructor(
    private readonly sink: Sink,
    readonly limits: CollectorLimits,
  ) {}

  get full(): boolean {
    return this.storingBytes >= this.limits.storingBytes;
  }

  /** Counts bytes that have really come, so that a client cannot reserve room by announcing a length. */
  grow(upload: Upload, bytes: number): void {
    this.uploads.add(upload);
    upload.bytes += bytes;
    this.arrivingBytes += bytes;
    for (const oldest of this.uploads) {
      if (this.arrivingBytes <= this.limits.arrivingBytes) return;
      const loser = performance.now() - oldest.since > this.limits.slowMs ? oldest : upload;
      this.release(loser);
      loser.refuse(busy());
    }
  }

  release(upload: Upload): void {
    if (this.uploads.delete(upload)) this.arrivingBytes -= upload.bytes;
  }

  /** Resolves once the body's records are stored. */
  store(signal: 'traces' | 'logs', body: Buffer, encoding: Encoding): Promise<Decoded<Evidence>> {
    if (this.full) throw busy();
    return this.write(signal === 'traces' ? decodeTraces(body, encoding) : decodeLogs(body, encoding), body.length);
  }

  private async write(decoded: Decoded<Evidence>, bytes: number): Promise<Decoded<Evidence>> {
    this.storingBytes += bytes;
    try {
      if (decoded.evidence.length > 0) await this.sink.write(decoded.evidence);
      return decoded;
    } finally {
      this.storingBytes -= bytes;
    }
  }
}
