// Families of functions whose result depends on their arguments alone, or on the time or chance. Aliases need no entry.
// Left out on purpose: whatever reaches a file, the network, a dictionary, a setting or the host, and the edit
// distances, one call of which can run for minutes where no time limit can interrupt it.
const FAMILIES = {
  syntax: 'in notIn globalIn globalNotIn CAST accurateCast.* caseWithExpression',
  logic: `and or not xor if multiIf equals notEquals (less|greater)(OrEquals)? is(Not)?DistinctFrom least greatest clamp
    transform is(Not)?Null isZeroOrNull coalesce ifNull nullIf assumeNotNull firstNonDefault throwIf materialize`,
  numbers: `plus minus negate abs sign multiply.* divide.* intDiv.* (positive)?modulo.* gcd lcm (min|max|avg)2 midpoint
    is(NaN|Finite|Infinite) ifNotFinite round.* floor ceil trunc widthBucket e pi (int)?exp(2|10)? log(2|10|1p)? pow sqrt
    cbrt hypot erfc? [lt]gamma a?(sin|cos|tan)h? atan2 degrees radians sigmoid factorial proportionsZTest
    bit(And|Or|Xor|Not|Count|Test|ShiftLeft|ShiftRight) rand(64|Canonical|Uniform|Normal)? (cosine|L1|L2)Distance`,
  conversions: `to(U?Int|Float|Decimal|Bool|String|FixedString|UUID|Nullable|LowCardinality|TypeName|ValidUTF8|IPv).*
    formatReadable.* parse(ReadableSize.*|TimeDelta) bar (un)?(hex|bin) (try)?base64.* char ascii`,
  time: `now(64)? today yesterday UTCTimestamp localtime DATE timestamp age date(Diff|Trunc|Name) monthName
    time(Diff|Slots?|zoneOf|zoneOffset) (make|change)(Date|Year|Month|Day|Hour|Minute|Second).* (parse|format)DateTime.*
    to(Date|Time|Interval|StartOf|LastDayOf|Relative|Unix|UTC|ISO|YYYY|Year|Quarter|Mon|Week|Day|Hour|Minute|Second).*
    to(Milli|Micro|Nano)second from(Unix|UTC)Timestamp.* (add|sub)Date tumble(Start|End)?
    (add|subtract)(Year|Quarter|Month|Week|Day|Hour|Minute|(Milli|Micro|Nano)?second|Interval)s?`,
  text: `(length|lower|upper|initcap|reverse|left|right|overlay|translate|(left|right)Pad)(UTF8)? (not)?empty concat.*
    substring.* trim.* repeat space firstLine basename printf (starts|ends)With.* normalizeUTF8.* isValid(UTF8|ASCII)
    (not)?i?like match position.* locate count(Substrings|Matches).* multiSearch.* hasToken.* has(Any|All)Tokens
    extract(All|Groups|AllGroups.*|TextFromHTML|KeyValuePairs)? regexp.* replace.* splitBy.* (alpha)?tokens ngrams
    ngram(Distance|Search).* stringJaccardIndex.* (en|de)code(URL|XML|HTML).*`,
  addresses:
    'protocol domain.* topLevelDomain port path(Full)? queryString fragment extractURLParameter.* cutQueryString',
  json: '(simple)?JSON.* isValidJSON toJSONString',
  collections: `array(?!Levenshtein|Similarity).* emptyArray.* range has(Any|All|Substr)? indexOf countEqual map.*
    tuple.*`,
  hashes: '(city|sip|xx|farm|murmur)Hash.* xxh3 (half)?MD5 SHA(1|256|512) CRC32',
  aggregates: `count sum.* avg(Weighted)? (min|max)(MappedArrays)? any.* arg(And)?(Min|Max) singleValueOrNull uniq.*
    quantiles?.* topK.* approx_top_.* group(Array.*|UniqArray|Concat|Bit(And|Or|Xor)) (stddev|var|covar|skew|kurt)(Pop|Samp).*
    corr.* rankCorr entropy histogram sparkbar simpleLinearRegression .*[TUZ]Test kolmogorovSmirnovTest deltaSum.*
    windowFunnel retention sequence(Match|Count) maxIntersections.* intervalLengthSum exponential.*`,
  windows: 'row_number rank (dense|percent)_?rank cume_dist ntile nth_value (lag|lead)(InFrame)? rowNumberInAllBlocks',
};

const ALLOWED = new RegExp(`^(${Object.values(FAMILIES).join(' ').split(/\s+/).join('|')})$`, 'i');
const COMBINATOR = /(If|Array|Map|Distinct|OrNull|OrDefault|ForEach|ArgMin|ArgMax|Resample|State|Merge)$/i;
// The analyzer deals with these itself, so the engine does not list them.
const SYNTAX = new Set(['lambda', 'exists', 'grouping', 'untuple']);

/** What the engine says of one of its functions. */
export interface EngineFunction {
  name: string;
  /** The function that it is an alias of, or empty. */
  alias: string;
  /** It can stand in for a table, which it also does after IN. */
  readsTable: boolean;
}

export type Standing = 'allowed' | 'refused' | 'unknown';

/** Tells whether a query may call a function. */
export function judgeFunctions(functions: EngineFunction[]): (name: string) => Standing {
  const allowed = new Map<string, boolean>();
  for (const { name, alias, readsTable } of functions) {
    const key = name.toLowerCase();
    allowed.set(key, allowed.get(key) !== false && !readsTable && ALLOWED.test(alias || name));
  }
  return (given) => {
    if (SYNTAX.has(given.toLowerCase())) return 'allowed';
    let name = given.toLowerCase();
    while (!allowed.has(name) && COMBINATOR.test(name)) name = name.replace(COMBINATOR, '');
    if (!allowed.has(name)) return 'unknown';
    return allowed.get(name) ? 'allowed' : 'refused';
  };
}
