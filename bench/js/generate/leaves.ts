// Numbers and strings that suit their names.
//
// All keys come from one numbering, so any two that the code compares can match: ids take each number once, and
// references draw from a range a tenth larger, so that some repeat and some dangle.

import type { Clues } from "./clues.ts";

/** Where a value goes. */
export interface Place {
  /** The property or parameter, in the singular. */
  name: string;
  /** The position in the outermost collection, and its length. Absent outside any collection. */
  row?: { index: number; of: number };
  /** It is a key of a dictionary, Map or Set. */
  unique?: boolean;
  /** How many recursive types enclose it. */
  depth: number;
}

export interface Setting {
  size: number;
  clues: Clues;
  random: () => number;
  /** Whole numbers, no repeats, ascending order and nothing missing: what assumptions usually ask for. */
  tidy: boolean;
  /** Lone numbers come from the constants in the code. */
  fromConstants: boolean;
  /** No argument is a collection, so the numbers and strings carry the size. */
  scalarsOnly: boolean;
}

const WORDS = "amber basil cedar delta ember fjord grove harbor iris juniper kelp lumen maple north olive pine".split(
  " ",
);
const CATEGORIES = 24;
const DAY_MS = 86_400_000;
const EPOCH = Date.UTC(2024, 0, 1);

const IDENTIFIER = /^(_?id|uuid|guid)$/;
const REFERENCE = /^(id|key|code|sku|ref)$/;
const CATEGORY =
  /^(type|kind|status|state|category|group|region|country|city|role|level|tag|team|department|vendor|color|locale|lang|language|currency)$/;
const PROSE = /^(title|text|body|message|description|label|content|summary|comment|note|memo|line|sentence|name)$/;
const QUERY = /^(query|search|needle|term|prefix|input|filter|pattern|keyword|q)$/;
const TIME = /^(at|date|time|timestamp|now|created|updated)$/;
const MONEY = /^(price|amount|total|cost|balance|revenue|salary)$/;
const FRACTION = /^(rate|ratio|probability|weight|factor|alpha)$/;
const FEW = /^(size|limit|count|window|k|n|top|take|page|depth|width|quantity|qty|step|radius|max)$/;
const LOWER = /^(start|from|min|lo|low|lower|begin|left)$/;
const UPPER = /^(end|to|max|hi|high|upper|until|right)$/;

const wordsOf = (name: string): string[] =>
  name
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/(?<=.)[\s_-]+/);
const lastWord = (name: string): string => wordsOf(name).at(-1) ?? "";

export class Leaves {
  private readonly setting: Setting;

  constructor(setting: Setting) {
    this.setting = setting;
  }

  below(limit: number): number {
    return Math.floor(this.setting.random() * limit);
  }

  pick<T>(items: T[]): T {
    return items[this.below(items.length)];
  }

  /** Whether the place, or one that the code compares it with, has such a name. */
  private is(kind: RegExp, place: Place): boolean {
    return this.setting.clues.joined(place.name).some((name) => kind.test(lastWord(name)));
  }

  private key(place: Place): number {
    const { size, tidy } = this.setting;
    if (place.row && (place.unique || tidy || IDENTIFIER.test(place.name))) return place.row.index + 1;
    if (this.is(CATEGORY, place)) return 1 + this.below(Math.min(CATEGORIES, Math.ceil(size / 2)));
    // A lone key is found halfway.
    return place.row ? 1 + this.below(size * 1.1) : Math.ceil(size / 2);
  }

  number(place: Place): number {
    const { size, clues, tidy, fromConstants, scalarsOnly, random } = this.setting;
    const words = wordsOf(place.name);
    if (!place.row && fromConstants) return this.pick([0, 1, 2, ...clues.numbers]) + this.below(3) - 1 || 0;
    if (place.unique || this.is(REFERENCE, place) || this.is(CATEGORY, place)) return this.key(place);
    if (this.is(TIME, place)) return this.time(place);
    if (words.some((word) => LOWER.test(word))) return this.below(size / 2);
    if (!place.row && scalarsOnly) return size;
    if (!place.row && FEW.test(lastWord(place.name))) return Math.min(10, Math.ceil(size / 2));
    if (words.some((word) => UPPER.test(word))) return Math.floor(size / 2) + this.below(size / 2);
    if (tidy || clues.isKey(place.name)) return this.key(place);
    if (this.is(MONEY, place)) return (1 + this.below(50_000)) / 100;
    if (this.is(FRACTION, place)) return Math.round(random() * 100) / 100;
    return FEW.test(lastWord(place.name)) ? 1 + this.below(10) : this.key(place);
  }

  time(place: Place): number {
    return EPOCH + (this.setting.tidy ? this.key(place) : this.below(365)) * DAY_MS;
  }

  string(place: Place): string {
    const { size, clues, scalarsOnly, random } = this.setting;
    const literals = clues.literals(place.name);
    if (literals.length > 0 && !place.unique && random() < 0.5) return this.pick(literals);
    if (
      !place.row &&
      scalarsOnly &&
      clues.separators.length > 0 &&
      !this.is(QUERY, place) &&
      !clues.isKey(place.name)
    ) {
      return this.text(Math.ceil(size / 10), clues.separators);
    }
    if (!place.row && QUERY.test(lastWord(place.name))) return WORDS[0];
    if (this.is(/^email$/, place)) return `user${this.key(place)}@example.com`;
    if (this.is(/^(url|href|link)$/, place)) return `https://example.com/docs/page-${this.key(place)}.html?ref=home`;
    if (this.is(/^(path|file|filename)$/, place)) return `src/modules/file-${this.key(place)}.ts`;
    if (this.is(/^(locale|lang|language)$/, place) && !place.unique) return this.pick(["en", "de", "fr", "ja"]);
    if (this.is(/^currency$/, place) && !place.unique) return this.pick(["USD", "EUR", "JPY"]);
    if (this.is(TIME, place) && !place.unique) return new Date(this.time(place)).toISOString();
    if (place.unique || clues.isKey(place.name)) return `key-${this.key(place)}`;
    if (!place.row && scalarsOnly) return this.text(Math.ceil(size / 6), [" "]);
    return this.is(PROSE, place) ? this.text(2 + this.below(4), [" "]) : `key-${this.key(place)}`;
  }

  private text(words: number, separators: string[]): string {
    return Array.from(
      { length: words },
      (_, index) => (index > 0 ? this.pick(separators) : "") + this.pick(WORDS),
    ).join("");
  }
}
