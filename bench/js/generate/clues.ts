// What the code says about its inputs, read from its text. A wrong guess makes an input less realistic, never invalid:
// each is checked before it is timed.

export interface Clues {
  /** The names that `name` is compared with, directly or through others, and `name` itself. */
  joined(name: string): string[];
  /** Whether values of this name are compared for equality, or looked up. */
  isKey(name: string): boolean;
  /** The strings that values of this name are compared with. */
  literals(name: string): string[];
  /** Whether an untyped parameter is used as an array. */
  isIterated(name: string): boolean;
  /** What the code splits or searches strings by. */
  separators: string[];
  numbers: number[];
}

/** A chain of members. Only its last name is captured. */
const PATH = String.raw`\b(?:[\w$]+\??\.)*([A-Za-z_$][\w$]*)`;
const STRING = String.raw`["']([^"'\\\n]*)["']`;
const EQUALS = String.raw`\s*[=!]==?\s*`;
const LOOKUP = String.raw`\.(?:includes|indexOf|lastIndexOf|has|get)\(`;

/** `userIds` and `userId` name the same kind of value. */
export function singular(name: string): string {
  return name.replace(/ies$/, "y").replace(/(?<![su])s$/, "");
}

export function read(code: string): Clues {
  const matches = (pattern: string): string[][] =>
    [...code.matchAll(new RegExp(pattern, "g"))].map((match) => match.slice(1));
  const groups = new Map<string, string[]>();
  const joined = (name: string): string[] => groups.get(name) ?? [name];
  for (const pair of [...matches(PATH + EQUALS + PATH), ...matches(PATH + LOOKUP + PATH)]) {
    if (pair.some((name) => ["undefined", "null", "length", "true", "false"].includes(name))) continue;
    const group = [...new Set(pair.map(singular).flatMap(joined))].sort();
    for (const name of group) groups.set(name, group);
  }
  const indexes = new Set(matches(String.raw`\[${PATH}\]`).flat());
  const compared = matches(PATH + EQUALS + STRING);
  const iterated = new Set([
    ...matches(String.raw`\b([\w$]+)(?:\.(?:length|map|filter|reduce|forEach|slice|some|every|find)\b|\[)`).flat(),
    ...matches(String.raw`(?:\bof |\[\s*\.\.\.)([\w$]+)`).flat(),
  ]);
  const searched = matches(String.raw`\.(?:split|indexOf|lastIndexOf)\(${STRING}`)
    .flat()
    .filter(Boolean);
  return {
    joined,
    isKey: (name) => groups.has(name) || indexes.has(name),
    literals: (name) => compared.filter(([left]) => joined(name).includes(left)).map(([, text]) => text),
    isIterated: (name) => iterated.has(name),
    separators: [...new Set([...searched, ...(/\.split\(["']\\n/.test(code) ? ["\n"] : [])])],
    numbers: [
      ...new Set(
        matches(String.raw`\b(\d+(?:\.\d+)?)\b`)
          .flat()
          .map(Number),
      ),
    ],
  };
}
