import { folded, inCaseOf, type Phrases, type Sighting } from './phrases.js';
import { lettersOf, Serials, STEMS } from './serials.js';

const TITLE = /^(?:mr|mrs|ms|mx|miss|dr|prof|sir|jr|sr|ii|iii|de|del|la|le|van|von|der|da|bin|al|of|the|and)$/;
const MONTH = /^(?:jan|april|may|june|august)$/;
/** Names that are ordinary words as well. */
const ORDINARY = new Set(
  `an do he so to no oh ok ma go id my me we us in on or is it be by at as am can will may mark bill long short young
  brown white black green gray grey rose hope grace joy faith page price cash case day week king love rich read field
  wood stone hill park hall bell best book card chase grant miles penny ray rob sue pat art max major early summer dawn
  sun song man son you her new old small little good lane street west north south east gold silver love key low law
  jan april june august test user guest cook baker ward bond banks power house church sharp swift strong french`.split(
    /\s+/,
  ),
);
const COMPOUND_SURNAME = /^(?:欧阳|司马|上官|诸葛|东方|皇甫|司徒|慕容|夏侯)/;
const HONORIFIC = /^(?:先生|女士|小姐|太太|老师|医生|经理|总)/;

/** Names become Anona, Anonb, … word by word, so that people who share a name still share one. */
export class NameStandIns {
  private readonly serials = new Serials();
  private readonly hanSerials = new Serials();
  private readonly groups = new WeakMap<object, string[]>();

  /** `keyWords` holds the words of the material's own keys, which are ordinary there whatever else they are. */
  constructor(
    private readonly phrases: Phrases,
    private readonly keyWords: ReadonlySet<string>,
  ) {}

  /** Names of one `group` are parts of one person's name. */
  learn(name: string, group: object = {}): void {
    const known = this.groups.get(group) ?? [];
    this.groups.set(group, known);
    const words = name.match(/[\p{L}\p{M}]+/gu) ?? [];
    for (const word of words) {
      const isHan = /\p{sc=Han}/u.test(word);
      if (!isHan && (word.length < 2 || (words.length > 1 && TITLE.test(folded(word))))) continue;
      // Letters go in the order of learning, so a first name comes before its last name.
      this.standIn(word);
      if (isHan) this.learnHan(word);
      else this.phrases.add(word, (seen) => (this.isName(word, seen) ? this.standIn(seen.value) : undefined));
      for (const other of known.slice(-3)) {
        this.learnPair(other, word);
        this.learnPair(word, other);
      }
      known.push(word);
    }
  }

  private learnPair(first: string, second: string): void {
    this.phrases.add(`${first} ${second}`, ({ value }) => {
      const [, head = '', gap = '', tail = ''] =
        new RegExp(`^((?:\\P{L}*\\p{L}\\p{M}*){${[...first.replace(/\p{M}/gu, '')].length}})(\\P{L}*)(.*)`, 'su').exec(
          value,
        ) ?? [];
      return this.standIn(head) + gap + this.standIn(tail);
    });
    if (second.length < 3) return;
    // A login such as jdoe. Without a digit or the like beside it, S. Hall would be found in "shall".
    this.phrases.add(first.charAt(0) + second, ({ value, before, after }) =>
      /^[\d_@]/.test(after) || /[_/@]$/.test(before) || before + after === '' || second.length > 4
        ? inCaseOf(value, 'A') + this.standIn(value.slice(1))
        : undefined,
    );
  }

  private learnHan(name: string): void {
    const surname = COMPOUND_SURNAME.exec(name)?.[0] ?? name.charAt(0);
    const given = name.slice(surname.length);
    this.phrases.add(name, ({ isKeyed }) => (name.length > 1 || isKeyed ? this.standIn(name) : undefined));
    if (given.length > 1) this.phrases.add(given, () => this.standIn(name).slice(surname.length));
    if (given) this.phrases.add(surname, ({ after, isKeyed }) => (isKeyed || HONORIFIC.test(after) ? '某' : undefined));
  }

  private standIn(word: string): string {
    if (/\p{sc=Han}/u.test(word)) return lettersOf(this.hanSerials.of(word), STEMS).padStart(word.length, '某');
    return inCaseOf(word, `Anon${lettersOf(this.serials.of(folded(word)))}`);
  }

  private isName(name: string, { value, before, after, isKeyed }: Sighting): boolean {
    if (isKeyed) return true;
    const word = folded(name);
    if (word.length <= 3) {
      // Short names turn up by chance in airport codes and random ids.
      if (value !== name && value === value.toUpperCase() && !/^\s[A-Z]{2}/.test(after)) return false;
      if (/[A-Za-z\d]$/.test(before) || /^\d*[A-Za-z]/.test(after)) return false;
    }
    if (!ORDINARY.has(word) && !this.keyWords.has(word)) return true;
    if (MONTH.test(word) && (/^\.? \d/.test(after) || /(?:\d(?:st|nd|rd|th)?|\b(?:in|of))[ -]$/.test(before)))
      return false;
    const startsSentence = /(?:^|(?<!\b(?:Mr|Ms|Mrs|Dr))[.!?:\n])\W*$/.test(before);
    return /^\p{Lu}\p{Ll}/u.test(value) && (!startsSentence || after.startsWith(','));
  }
}
