import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import protobuf from 'protobufjs';
import { describe, expect, it } from 'vitest';
import { decodeLogs, decodeTraces, LIMITS, OtlpError } from './index.js';

const FIXTURES = new URL('../../trace/fixtures/', import.meta.url);
const fixture = (name) => readFileSync(new URL(name, FIXTURES));
const IDS = { traceId: 'ab'.repeat(16), spanId: 'cd'.repeat(8) };

const request = (spans, resource = {}) => JSON.stringify({ resourceSpans: [{ resource, scopeSpans: [{ spans }] }] });
const decode = (text) => decodeTraces(Buffer.from(text), 'json');
const spanWith = (fields) => decode(request([{ ...IDS, ...fields }])).evidence[0];
const attributeOf = (value) => spanWith({ attributes: [{ key: 'k', value }] }).attributes.k;

// Protobuf by field number, so that these tests do not share the schema that they check.
const field = (number, ...parts) =>
  Buffer.from(
    protobuf.Writer.create()
      .uint32(number * 8 + 2)
      .bytes(Buffer.concat(parts.map((part) => Buffer.from(part))))
      .finish(),
  );
const protoIds = Buffer.concat([field(1, Buffer.from(IDS.traceId, 'hex')), field(2, Buffer.from(IDS.spanId, 'hex'))]);
const protoRequest = (...fields) => field(1, field(2, field(2, protoIds, ...fields)));
const protoSpan = (...value) =>
  decodeTraces(protoRequest(field(9, field(1, 'k'), field(2, ...value))), 'protobuf').evidence[0];

describe('real captures', () => {
  it.each(readdirSync(FIXTURES).filter((name) => name.endsWith('.pb')))('%s equals its JSON twin', (name) => {
    const fromProtobuf = decodeTraces(fixture(name), 'protobuf');
    expect(fromProtobuf.evidence.length).toBeGreaterThan(2);
    expect(fromProtobuf).toStrictEqual(decodeTraces(fixture(name.replace('.pb', '.json')), 'json'));
  });

  it('names log records and numbers them within their span', () => {
    const { evidence } = decodeLogs(fixture('otel-openai.logs.otlp.json'), 'json');
    const first = evidence.filter(({ spanId }) => spanId === evidence[0].spanId);
    expect(first.map(({ name, sequence }) => [name, sequence])).toEqual([
      ['gen_ai.system.message', 0],
      ['gen_ai.user.message', 1],
      ['gen_ai.choice', 2],
    ]);
    expect(first[1].body).toMatchObject({ content: 'Please refund order A-1001, it arrived broken.' });
  });
});

describe('values', () => {
  it.each([
    [{ intValue: '25' }, 25],
    [{ intValue: 25 }, 25],
    [{ intValue: '-9007199254740993' }, '-9007199254740993'],
    [{ doubleValue: null }, null],
    [{ doubleValue: 'NaN' }, null],
    [{ doubleValue: 'Infinity' }, null],
    [{ doubleValue: '1.5' }, 1.5],
    [{ boolValue: false }, false],
    [{ stringValue: '' }, ''],
    [{ stringValue: 'a\0b\ud83d' }, 'a\0b\ufffd'],
    [{ bytesValue: 'AQI=' }, 'AQI='],
    [{ bytesValue: Buffer.from('名=1\n').toString('base64') }, '名=1\n'],
    [{ bytesValue: btoa(`\x12\x80${'word '.repeat(8)}`) }, `\x12\ufffd${'word '.repeat(8)}`],
    [{ arrayValue: { values: [{ intValue: 0 }, {}] } }, [0, null]],
    [{ kvlistValue: {} }, {}],
    [{}, null],
    [undefined, null],
  ])('reads %j as %j', (value, expected) => expect(attributeOf(value)).toStrictEqual(expected));

  it.each([
    ['false', [0x10, 0], false],
    ['zero', [0x18, 0], 0],
    ['a negative integer', protobuf.Writer.create().uint32(0x18).int64(-5).finish(), -5],
    [
      'an 18-digit integer',
      protobuf.Writer.create().uint32(0x18).int64('123456789012345679').finish(),
      '123456789012345679',
    ],
    ['NaN', protobuf.Writer.create().uint32(0x21).double(Number.NaN).finish(), null],
    ['an empty string', field(1), ''],
    ['faulty UTF-8', field(1, [0x61, 0xff]), 'a\ufffd'],
    ['bytes', field(7, [1, 2]), 'AQI='],
    ['nothing', [], null],
  ])('reads %s in protobuf', (_name, bytes, expected) => expect(protoSpan(bytes).attributes.k).toBe(expected));

  it('keeps times and 18-digit ids that come as JSON numbers exact', () => {
    const text = request([{ ...IDS, startTimeUnixNano: 'T', attributes: [{ key: 'id', value: { intValue: 'N' } }] }]);
    const [span] = decode(text.replace('"T"', '1784995767655639000').replace('"N"', '123456789012345679')).evidence;
    expect(span).toMatchObject({ startUs: 1784995767655639, attributes: { id: '123456789012345679' } });
  });

  it('gives the same microsecond for any time in either encoding', () => {
    fc.assert(
      fc.property(fc.bigInt(0n, 9n * 10n ** 18n), (nanos) => {
        const time = protobuf.Writer.create().uint32(0x39).fixed64(String(nanos)).finish();
        expect(decodeTraces(protoRequest(time), 'protobuf').evidence[0].startUs).toBe(Number(nanos / 1000n));
        expect(spanWith({ startTimeUnixNano: String(nanos) }).startUs).toBe(Number(nanos / 1000n));
      }),
      { seed: 1 },
    );
  });

  it('keeps keys that are prefixes of each other, and __proto__, as data', () => {
    const keys = ['db', 'db.function', '__proto__'];
    const { attributes } = spanWith({ attributes: keys.map((key) => ({ key, value: { kvlistValue: {} } })) });
    expect(Object.keys(attributes)).toEqual(keys);
    expect(Object.getPrototypeOf(attributes)).toBe(Object.prototype);
  });
});

describe('spans', () => {
  it('needs nothing but ids, and ignores unknown fields', () => {
    expect(spanWith({ traceId: IDS.traceId.toUpperCase(), status: null, novel: [1] })).toStrictEqual({
      type: 'span',
      ...IDS,
      ...{ name: '', kind: 0, startUs: 0, endUs: 0, statusCode: 0, attributes: {}, resource: {} },
    });
  });

  it.each([IDS.traceId, '', '0'.repeat(16), IDS.spanId])('is at top level with the parent id %j', (parentSpanId) => {
    expect(spanWith({ parentSpanId })).not.toHaveProperty('parentId');
  });

  it('knows a remote parent by its flag', () => {
    expect(spanWith({ parentSpanId: '1'.repeat(16), flags: 0x301 }).remoteParent).toBe(true);
    expect(spanWith({ parentSpanId: '1'.repeat(16), flags: 0x101 }).remoteParent).toBeUndefined();
  });

  it('keeps events, links and counts of what was dropped', () => {
    const attributes = [{ key: 'a', value: { intValue: 1 } }];
    const events = [{ name: 'e', timeUnixNano: '5000', attributes }];
    expect(spanWith({ events, links: [IDS], droppedAttributesCount: 3, droppedEventsCount: '2' })).toMatchObject({
      events: [{ name: 'e', timeUs: 5, attributes: { a: 1 } }],
      links: [IDS],
      droppedAttributes: 3,
      droppedEvents: 2,
    });
  });

  it.each([
    [{}, /traceId/],
    [{ ...IDS, traceId: '0'.repeat(32) }, /traceId/],
    [{ ...IDS, spanId: 'zc3Nzc3Nzc0=' }, /spanId/],
    [{ ...IDS, attributes: { a: 1 } }, /"attributes" must be a list/],
    [7, /must be an object/],
  ])('rejects %j and keeps its neighbours', (bad, reason) => {
    expect(decode(request([IDS, bad, IDS]))).toMatchObject({ evidence: [IDS, IDS], rejected: 1, reason });
  });

  it('warns when the keys are snake_case', () => {
    expect(decode('{"resource_spans":[{}]}').reason).toMatch(/lowerCamelCase/);
  });

  it('warns of log records with no trace id, and does not count them as rejected', () => {
    const body = JSON.stringify({ resourceLogs: [{ scopeLogs: [{ logRecords: [{}, { traceId: '' }, IDS] }] }] });
    const { evidence, rejected, reason } = decodeLogs(Buffer.from(body), 'json');
    expect([evidence.length, rejected]).toEqual([1, 0]);
    expect(reason).toMatch(/no trace id.*: 2\./);
  });

  it('never quotes a malformed body', () => {
    expect(() => decode('{"resourceSpans": private words}')).toThrow(/^Not valid JSON( at character \d+)?\.$/);
  });
});

describe('limits', () => {
  it('cuts a long value, and lists it beside what the sender cut', () => {
    const long = { stringValue: 'x'.repeat(LIMITS.textLength + 1) };
    const bySender = { key: 'tracegrade.cut', value: { arrayValue: { values: [{ stringValue: 'earlier' }] } } };
    const span = {
      ...IDS,
      attributes: [bySender, { key: 'a', value: long }],
      events: [{ attributes: [{ key: 'b', value: long }] }],
    };
    const { evidence, rejected, reason } = decode(request([span, IDS]));
    expect(evidence[0].attributes.a.length).toBe(LIMITS.textLength);
    expect(evidence.map(({ attributes }) => attributes['tracegrade.cut'])).toEqual([['earlier', 'a', 'b'], undefined]);
    expect([rejected, reason]).toEqual([0, expect.stringMatching(/^Values cut/)]);
  });

  it('cuts a deep value alike in both encodings', () => {
    let [json, proto] = [{ intValue: 1 }, Buffer.from([0x18, 1])];
    for (let depth = 1; depth <= LIMITS.valueDepth + 1; depth++) {
      json = { kvlistValue: { values: [{ key: 'k', value: json }] } };
      proto = field(6, field(1, field(1, 'k'), field(2, proto)));
      const { attributes } = protoSpan(proto);
      expect(attributes).toEqual(spanWith({ attributes: [{ key: 'k', value: json }] }).attributes);
      expect(attributes['tracegrade.cut']).toEqual(depth > LIMITS.valueDepth ? ['k'] : undefined);
    }
  });

  it('survives nesting that would overflow the stack', () => {
    const deep = `${'{"arrayValue":{"values":['.repeat(50_000)}${']}}'.repeat(50_000)}`;
    const text = request([{ ...IDS, attributes: [{ key: 'k', value: 'V' }] }]).replace('"V"', deep);
    expect(decode(text).evidence[0].attributes['tracegrade.cut']).toEqual(['k']);
    let proto = Buffer.alloc(0);
    for (let depth = 0; depth < LIMITS.documentDepth; depth++) proto = field(5, field(1, proto));
    expect(() => protoSpan(proto)).toThrow(/depth/);
  });

  const bigResource = { attributes: [{ key: 'k', value: { stringValue: 'x'.repeat(2 ** 20) } }] };
  it.each([
    ['too many spans', () => decode(request(Array(LIMITS.records + 1).fill({}))), /number of spans/],
    ['too many JSON fields', () => decode(`[${'0,'.repeat(LIMITS.fields)}0]`), /number of fields/],
    [
      'too many protobuf fields',
      () => protoSpan(field(5, Buffer.alloc(LIMITS.fields * 2, '0a00', 'hex'))),
      /of fields/,
    ],
    ['a large resource on many spans', () => decode(request(Array(300).fill(IDS), bigResource)), /resource/],
  ])('refuses %s', (_name, run, message) => {
    expect(run).toThrow(expect.objectContaining({ statusCode: 413, message: expect.stringMatching(message) }));
  });

  it('does not count commas in text as fields', () => {
    expect(attributeOf({ stringValue: `"${','.repeat(LIMITS.fields)}` }).length).toBe(LIMITS.fields + 1);
  });
});

describe('fuzzing', () => {
  const options = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 300) };

  function expectSoundOrRefused(body, encoding) {
    for (const decoder of [decodeTraces, decodeLogs]) {
      let evidence = [];
      try {
        ({ evidence } = decoder(body, encoding));
      } catch (error) {
        expect(error).toBeInstanceOf(OtlpError);
        continue;
      }
      expect(JSON.parse(JSON.stringify(evidence))).toEqual(evidence);
      for (const { traceId } of evidence) expect(traceId).toMatch(/^[0-9a-f]{32}$/);
    }
  }

  it('gives plain JSON or an OtlpError for damaged protobuf', () => {
    const original = fixture('openllmetry-legacy.otlp.pb');
    const edits = fc.array(fc.tuple(fc.nat(original.length - 1), fc.nat(255)), { minLength: 1, maxLength: 6 });
    const check = (changes) => {
      const body = Buffer.from(original);
      for (const [at, byte] of changes) body[at] = byte;
      expectSoundOrRefused(body, 'protobuf');
    };
    fc.assert(fc.property(edits, check), options);
  });

  it.each(['openllmetry-legacy.otlp.json', 'otel-openai-default.logs.otlp.json'])(
    'gives plain JSON or an OtlpError for any value at any place in %s',
    (name) => {
      const original = JSON.parse(fixture(name));
      let places = 0;
      JSON.stringify(original, (_key, value) => (places++ >= 0 ? value : undefined));
      const odd = fc.oneof(
        fc.jsonValue({ maxDepth: 2 }),
        fc.constantFrom({ toString: 1 }, { low: 1e300, high: -1e300 }, '1e999'),
      );
      const check = (place, replacement) => {
        let seen = 0;
        const text = JSON.stringify(original, (_key, value) => (seen++ === place ? replacement : value));
        expectSoundOrRefused(Buffer.from(text), 'json');
      };
      fc.assert(fc.property(fc.nat(places), odd, check), options);
    },
  );
});
