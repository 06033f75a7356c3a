import type { Span } from '@opentelemetry/api';
import { DEFAULT_MAX_LENGTH } from './serialize.js';

interface Settings {
  isRecording?: true;
  version?: string;
  maxValueLength: number;
  /** Set only when the resource, where it belongs, is the app's. */
  environment?: string;
  /** The `endpoint` option, unless a variable wins over it. */
  endpoint?: string;
  token?: string;
  /** Also gets each span that the wrappers end. */
  onEnd?: (span: Span) => void;
}

/** What `start` was told, for the wrappers, which may have been made before it ran. */
export const settings: Settings = { maxValueLength: DEFAULT_MAX_LENGTH };

export function isDisabled(): boolean {
  return process.env.OTEL_SDK_DISABLED?.trim().toLowerCase() === 'true';
}

/** Where a trial's tool calls go. Set by `tracegrade eval`. */
export const TOOLS_URL = process.env.TRACEGRADE_TOOLS_URL || undefined;
