export { Access, type Right } from './access.js';
export { type AlertFormat, type AlertOptions, startAlerts, Webhook } from './alerts/index.js';
export type { QueueItem, QueueReply } from './api/review.js';
export { parseAge } from './api/time.js';
export { createHttpServer } from './http.js';
export { LiveRules } from './live-rules.js';
export { Metrics } from './metrics.js';
export type { StoredEntry } from './reader.js';
export { type GraderService, startGraderService } from './service.js';
