export { type Batcher, createBatcher } from './batcher.js';
export { type GrpcServer, startGrpc } from './grpc.js';
export { otlpRoutes } from './http.js';
export type { RequestStats } from './intake.js';
export type { Sink } from './sink.js';
