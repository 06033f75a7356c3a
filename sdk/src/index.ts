export { type AgentOptions, agent, currentTraceId, setConversation, setOutcome, setUser } from './agent.js';
export { ApprovalError, type Decision, type HeldCall } from './approval.js';
export { type ModelOptions, model } from './model.js';
export { type ScoreOptions, type ScoreValue, sendScore, setScore } from './scores.js';
export { flush, type StartOptions, start } from './start.js';
export { answerTask, isTrial, type Task } from './task.js';
export { type ToolOptions, tool } from './tool.js';
