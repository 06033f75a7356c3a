export { AlertLedger, type ChannelState, type FindingGroup, type Timing, turnOffChannels } from './alerts.js';
export { appendEvidence } from './append.js';
export { type Arrival, arrivalsAfter, tracesIn, VISIBLE_WITHIN_US } from './arrivals.js';
export { readCheckpoint, type Shard, writeCheckpoint } from './checkpoint.js';
export { type Connection, StoreError } from './connection.js';
export type { ScoreFilter, TraceFilter } from './filter.js';
export { withFreeIds } from './import.js';
export { countTraces, listPositions, type Position, summariesOf, type TraceSummary } from './list.js';
export { indexArrivals, type Location, locate, locateIndexed, turnsAround } from './locate.js';
export { openStore, type Store, type StoreLocation } from './open.js';
export { type Figures, type Overview, readExtent, readOverview, readRevision } from './overview.js';
export { describeViews, EXAMPLE_QUERIES, QueryError, type QueryResult, QueryRunner } from './query/index.js';
export { parseEvidence, readEvidenceRows, type StoredTrace, splitEvidence } from './read.js';
export { type QueueEntry, readQueue, readSample } from './review-queue.js';
export {
  type Decided,
  type Decision,
  decideGroup,
  decideTrace,
  decisionsByRule,
  type Review,
  reviewsOf,
  verdictToDecide,
  withdrawDecisions,
} from './reviews.js';
export { joinLines } from './row.js';
export { addRuleHealth, type RuleCounts, readRuleHealth } from './rule-health.js';
export { type Facets, readFacets, searchTraces } from './search.js';
export { maskKey, readState, writeState } from './state.js';
export { countPending, readStats, type Stats } from './stats.js';
export { restoreBackup, writeBackup } from './upkeep/backup.js';
export { eraseDerived, eraseEvidence, tracesOfConversation } from './upkeep/erase.js';
export { deleteOldTraces } from './upkeep/retention.js';
export { BULKY_LENGTH, bulkyPassedTraces, dropShrunkBodies, encodeShrunk, writeShrunk } from './upkeep/shrink.js';
export { awaitedRechecks, type Cause, encodeReading, verdictsOf, writeVerdicts } from './verdicts.js';
