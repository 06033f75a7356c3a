import { createHash } from 'node:crypto';
import type { Json } from '../../trace/index.js';
import { IdTable } from './id-table.js';

/** Gives each transcript and step list of one reading an id of its own, the same on every reading. */
export class RecordIds {
  private readonly uses = new IdTable();

  /** `given` is the record's own id, or empty. The first record to use an id keeps it. */
  idFor(record: Json, given: string): string {
    if (given && this.use(given) === 1) return given;
    const base = given ? `${given}~${fingerprint(record).slice(0, 8)}` : `record-${fingerprint(record).slice(0, 16)}`;
    const count = this.use(base);
    return count === 1 ? base : this.idFor(record, `${base}~${count}`);
  }

  private use(id: string): number {
    const count = this.uses.get(id) + 1;
    this.uses.set(id, count);
    return count;
  }
}

/** Of the parsed record, so that its layout in the file does not count. Escaping it as JSON would take far longer. */
function fingerprint(record: Json): string {
  let text = '';
  const add = (value: Json | undefined): void => {
    if (typeof value === 'string') text += `${value.length}"${value}`;
    else if (typeof value !== 'object' || value === null) text += `${value},`;
    else if (Array.isArray(value)) {
      text += `${value.length}[`;
      value.forEach(add);
    } else {
      text += '{';
      for (const key of Object.keys(value).sort()) {
        add(key);
        add(value[key]);
      }
      text += '}';
    }
  };
  add(record);
  return createHash('sha256').update(text).digest('hex');
}
