// One row for each built-in. Its note names what it runs.

export const convert = (x: number | string | boolean | null | undefined | bigint | symbol | number[]) => [String(x), String()]; // String
export const fromCodes = (a: number, b: number) => [String.fromCharCode(a, b), String.fromCodePoint(a)]; // String.fromCharCode, String.fromCodePoint
export const units = (s: string, i: number) => [s.charCodeAt(i), s.charAt(i), s.at(i), s.toString()]; // String#charCodeAt, String#charAt, String#at, String#toString
export const codePoints = (s: string, i: number) => [s.codePointAt(i), `\u{1f600}${s}\ud83d`.codePointAt(i)]; // String#codePointAt
export const parts = (s: string, a: number, b?: number) => [s.slice(a, b), s.substring(a, b), s.substr(a, b), s.slice()]; // String#slice, String#substring, String#substr
export const concat = (s: string, more: string[]) => s.concat("-", ...more); // String#concat
export const indexOf = (s: string, part: string, from?: number) => [(s + part + s).indexOf(part, from), s.indexOf(part, from), s.includes(part, from)]; // String#indexOf, String#includes
export const lastIndexOf = (s: string, part: string, from?: number) => [(s + part + s).lastIndexOf(part, from), s.lastIndexOf(part, from)]; // String#lastIndexOf
export const affixes = (s: string, part: string, at?: number) => [(part + s).startsWith(part, at), (s + part).endsWith(part, at), s.startsWith(part), s.endsWith(part)]; // String#startsWith, String#endsWith
export const split = (s: string, by: string, limit?: number) => [(s + by + s).split(by, limit), s.split(by), s.split(/(a)|b/, limit)]; // String#split
export const cases = (s: string) => [s.toLowerCase(), s.toUpperCase(), s.toLocaleLowerCase("tr"), s.toLocaleUpperCase("tr"), s.normalize("NFD")]; // String#toLowerCase, String#toUpperCase, String#toLocaleLowerCase, String#toLocaleUpperCase, String#normalize
export const trim = (s: string) => [s.trim(), s.trimStart(), s.trimEnd()]; // String#trim, String#trimStart, String#trimEnd
export const pad = (s: string, n: number) => [s.padStart(4, "0"), s.padEnd(n % 9), s.repeat(n % 9)]; // String#padStart, String#padEnd, String#repeat
export const replace = (s: string, a: string, b: string) => [s.replace(/a+/g, b), s.replace(a, b), s.replaceAll(a, b)]; // String#replace, String#replaceAll
export const match = (s: string) => [s.match(/(a)|(b)/)?.slice(), s.match(/./g)?.length, s.search(/b/)]; // String#match, String#search
export const regexes = (s: string, pattern: string) => [/^a/i.test(s), /(a)?b/.exec(s)?.[1], new RegExp(pattern, "u").test(s)]; // RegExp#test, RegExp#exec, new RegExp
export const collate = (a: string, b: string) => [a.localeCompare(b), new Intl.Collator("en").compare(a, b)]; // String#localeCompare, new Intl.Collator, Intl.Collator#compare
export const encode = (s: string) => [encodeURI(s), encodeURIComponent(s)]; // encodeURI, encodeURIComponent
export const decode = (s: string) => [decodeURI(s), decodeURIComponent(s)]; // decodeURI, decodeURIComponent
