/** gRPC's code for each HTTP status that the collector sends; a Status body carries it over HTTP too. */
const GRPC_CODES: Record<number, number> = { 400: 3, 401: 16, 403: 7, 408: 4, 413: 8, 415: 3, 429: 14, 503: 14 };
const GRPC_UNKNOWN = 2;

/** A reply other than success. Its message quotes nothing from the request. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly statusCode: number,
  ) {
    super(message);
  }
}

export function busy(): Refusal {
  return new Refusal('Too much is waiting to be stored. Try again shortly.', 503);
}

/** The part of a pino logger that the collector uses. */
export interface Log {
  warn(fields: object, message: string): void;
  error(fields: object, message: string): void;
}

export interface Failure {
  statusCode: number;
  /** gRPC's. */
  code: number;
  message: string;
}

/** Logs what went wrong, and gives what to tell the sender. */
export function reportFailure(error: unknown, log: Log): Failure {
  const { statusCode, message, name, code } = Object(error) as Partial<Refusal & NodeJS.ErrnoException>;
  if (statusCode !== undefined && (statusCode < 500 || error instanceof Refusal)) {
    // A line for each request that is pushed back would add to the overload.
    if (statusCode !== 503) log.warn({ statusCode, reason: message }, 'Refused an OTLP request');
    return { statusCode, code: GRPC_CODES[statusCode] ?? GRPC_UNKNOWN, message: String(message) };
  }
  // A database's message may quote the row, so only the kind of error is logged.
  log.error({ error: name, code }, 'Could not store an OTLP request');
  // Exporters retry only 429, 502, 503 and 504: a 500 would lose the batch.
  return {
    statusCode: 503,
    code: GRPC_CODES[503] as number,
    message: 'The data could not be stored. Try again shortly.',
  };
}
