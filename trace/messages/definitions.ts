import { isObject } from '../json.js';
import type { Annotations, Json, ToolDefinition } from '../types.js';
import { parseContent } from './content.js';

/** Reads the tools offered to a model from a list of them, or from a request that holds one. */
export function readDefinitions(value: Json | undefined): ToolDefinition[] | undefined {
  const definitions: ToolDefinition[] = [];
  const parsed = parseContent(value);
  const holder = isObject(parsed) ? (parsed.toolConfig ?? parsed.config ?? parsed) : undefined;
  const list = isObject(holder) ? (holder.tools ?? holder.functions ?? holder.function_tools) : parsed;
  if (Array.isArray(list)) for (const tool of list) add(parseContent(tool), definitions);
  return definitions.length > 0 ? definitions : undefined;
}

function add(tool: Json, definitions: ToolDefinition[]): void {
  if (typeof tool === 'string' && /^[\w.-]+$/.test(tool)) definitions.push({ name: tool });
  if (!isObject(tool)) return;
  const group = tool.function_declarations ?? tool.functionDeclarations;
  if (Array.isArray(group)) for (const member of group) add(member, definitions);
  const body = tool.function ?? tool.toolSpec ?? tool;
  if (!isObject(body) || typeof body.name !== 'string') return;
  const definition: ToolDefinition = { name: body.name };
  if (typeof body.description === 'string') definition.description = body.description;
  const schema = parseContent(
    body.parameters ?? body.inputSchema ?? body.input_schema ?? body.parameters_json_schema ?? body.arguments,
  );
  if (isObject(schema)) definition.parameters = isObject(schema.json) ? schema.json : schema;
  const annotations = readAnnotations(body.annotations) ?? readAnnotations(Object(body.metadata).annotations);
  if (annotations) definition.annotations = annotations;
  definitions.push(definition);
}

const HINTS = ['readOnlyHint', 'destructiveHint', 'idempotentHint', 'openWorldHint'] as const;

/** The hints of an MCP server about a tool. Undefined when it gives none. */
export function readAnnotations(value: Json | undefined): Annotations | undefined {
  if (!isObject(value)) return undefined;
  const given = HINTS.filter((hint) => typeof value[hint] === 'boolean');
  return given.length > 0 ? Object.fromEntries(given.map((hint) => [hint, value[hint]])) : undefined;
}
