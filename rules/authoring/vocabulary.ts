import type { Json, Trace } from '../../trace/index.js';
import { COMPARISONS, descendants, sidesOf } from '../expression/ast.js';
import { didYouMean, type Problem } from '../files/problems.js';
import type { RunnableRule } from '../rule.js';
import { Reading } from './reading.js';

/** Data that is keyed by ids has no end of names. Past these limits a place is taken to hold any. */
const MAX_NAMES = 2000;
const MAX_PLACES = 200_000;

/** What has been seen at one place in the data. Arrays are looked through, as paths look through them. */
interface Place {
  types: Set<string>;
  fields: Map<string, Place>;
  isOpen?: true;
}

const newPlace = (): Place => ({ types: new Set(), fields: new Map() });

/** The tool names and data fields that occur in some traces. */
export class Vocabulary {
  readonly #byTool = new Map<string, Place>();
  readonly #ofTraces = newPlace();
  #places = 0;

  add({ tools, history = [], outcome, attributes, scores }: Trace): void {
    this.#learn({ outcome, attributes, scores: scores as unknown as Json }, this.#ofTraces);
    for (const { tool, args, result } of [...history, ...tools]) {
      if (tool === undefined) continue;
      const place = this.#byTool.get(tool) ?? newPlace();
      this.#byTool.set(tool, place);
      this.#learn({ args, result }, place);
    }
  }

  /** Names in the rules that no trace has, and comparisons with a type that a field never has. */
  findStrangers(rules: readonly RunnableRule[]): Problem[] {
    return Reading.allOf(rules).flatMap((reading) => [
      ...this.#unknownTools(reading),
      ...this.#unknownField(reading),
      ...this.#wrongType(reading),
    ]);
  }

  #learn(value: Json | Record<string, Json | undefined>, place: Place): void {
    if (Array.isArray(value)) for (const item of value) this.#learn(item, place);
    else if (typeof value !== 'object' || value === null) place.types.add(value === null ? 'null' : typeof value);
    else {
      for (const [name, inner] of Object.entries(value)) {
        if (inner === undefined) continue;
        if (!place.fields.has(name) && place.fields.size < MAX_NAMES && this.#places++ < MAX_PLACES) {
          place.fields.set(name, newPlace());
        }
        const field = place.fields.get(name);
        if (field) this.#learn(inner, field);
        else place.isOpen = true;
      }
    }
  }

  #unknownTools(reading: Reading): Problem[] {
    const compared = reading.textsComparedWith('tool');
    return (compared?.texts ?? [])
      .filter((tool) => !this.#byTool.has(tool))
      .map((tool) =>
        reading.problem(`no trace calls the tool "${tool}".${didYouMean(tool, this.#byTool.keys())}`, compared?.at),
      );
  }

  /** The places that a path can mean: under the tools that its rule names for the step, or else under any. */
  #placesOf(reading: Reading, path: string[], isOwnStep: boolean): Place[] {
    const { check } = reading.rule;
    const predicate =
      reading.written.key.endsWith('_by') && 'witness' in check
        ? check.witness
        : 'steps' in check
          ? check.steps
          : undefined;
    const tools = (isOwnStep ? predicate?.tools : undefined) ?? [...this.#byTool.keys()];
    const isOfStep = path[0] === 'args' || path[0] === 'result';
    const roots = isOfStep ? tools.flatMap((tool) => this.#byTool.get(tool) ?? []) : [this.#ofTraces];
    return path.reduce((places, name) => places.flatMap((place) => place.fields.get(name) ?? []), roots);
  }

  #unknownField(reading: Reading): Problem[] {
    const field = reading.node.type === 'name' ? reading.fieldOf(reading.node) : undefined;
    const path = field?.owner.path;
    if (!field || !path) return [];
    const owners = this.#placesOf(reading, path, this.#startsAtContext(reading));
    // Only the first unknown name of a path is reported, and nothing under a tool that is never called.
    if (owners.length === 0 || owners.some(({ fields, isOpen }) => isOpen || fields.has(field.name))) return [];
    const known = owners.flatMap(({ fields }) => [...fields.keys()]);
    const dotted = known.find((name) => name.startsWith(`${field.name}.`));
    const fix = dotted ? ` A name with dots goes in backticks: \`${dotted}\`.` : didYouMean(field.name, known);
    return [reading.problem(`no trace has "${field.name}" in ${path.join('.')}.${fix}`)];
  }

  #startsAtContext(reading: Reading): boolean {
    const path =
      descendants(reading.written.ast).find(({ steps }) => steps?.includes(reading.node)) ?? reading.node.lhs;
    const [first] = Array.isArray(path) ? [] : (path?.steps ?? []);
    const owner = first && reading.fieldOf(first)?.owner;
    return owner?.kind === 'step' && owner.isContext === true;
  }

  #wrongType(reading: Reading): Problem[] {
    const [left, right] = sidesOf(reading.node, '=', '!=', ...COMPARISONS) ?? [];
    const path = left && reading.dataPathOf(left);
    if (!path || (right?.type !== 'string' && right?.type !== 'number')) return [];
    const types = this.#placesOf(reading, path, this.#startsAtContext(reading)).flatMap((place) => [...place.types]);
    const isOrdered = COMPARISONS.includes(reading.node.value as string);
    const other = types.find((type) => type !== right.type && type !== 'null');
    if (!other || (!isOrdered && types.includes(right.type))) return [];
    const effect = isOrdered ? 'throws. Use $num' : 'never finds them equal. Use $same';
    return [
      reading.problem(
        `${path.join('.')} is a ${other} in these traces, and comparing it with a ${right.type} ${effect}.`,
        left,
      ),
    ];
  }
}
