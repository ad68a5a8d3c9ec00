//! Seeded, well-typed TypeScript functions. This file needs only `fastrand`, so that the tests of other crates can
//! take it in with `#[path]`.

use fastrand::Rng;

/// Goes before the functions of a file.
pub const TYPES: &str = "type Rec = { n: number; xs: number[] };\n";

/// In the templates below, a capital letter after `$` is an expression of that type, and after `@` a place that holds
/// one. `%N` declares a variable, in scope up to `^` or the end, that `#` names; `=N` declares one that stays.
/// `$_` is a block, and `$!` a block in a loop.
#[rustfmt::skip]
const KINDS: [Kind; 10] = [
    Kind {
        letter: 'N',
        ty: "number",
        copy: "#",
        leaves: &["0", "1", "2", "(-1)", "(-0)", "0.5", "NaN", "@N", "@N", "@N", "@A.length"],
        places: &["$A[$I]", "$R.n", "$D[$K]"],
        forms: &[
            "($N + $N)", "($N - $N)", "($N * $N)", "($N / $N)", "($N % $N)", "($N | $N)", "($N >>> $I)", "(- $N)",
            "Math.max($N, $N)", "Math.min(...$A)", "Math.round($N)", "(@N++)", "(@N = $N)", "(Number($N) || $N)", "$A.length",
            "$S.length", "$M.size", "$E.size", "$S.charCodeAt($I)", "$A.indexOf($N)", "$A.push($N)", "$A[$N]",
            "($A.pop() ?? $N)", "($A.at(-1) ?? $N)", "($M.get($K)?.length ?? $N)", "($G[$I]?.[$I] ?? $N)",
            "$A.reduce((%N, %N) => $N^, $N as number)", "$L.findIndex((%R) => $B)",
            "($B ? ((%N: number) => $N^) : Math.abs)($N)",
        ],
    },
    Kind {
        letter: 'S',
        ty: "string",
        copy: "#",
        leaves: &["\"\"", "\"a\"", "\"1\"", "@S", "@S"],
        places: &[],
        forms: &[
            "($S + $S)", "($S + $N)", "$S.slice($N, $N)", "$S.charAt($I)", "$A.join($S)", "$S.toUpperCase()",
            "($S[$I] ?? $S)", "String(typeof $D[$S])", "Object.keys($D).join()", "(@S && $S)",
        ],
    },
    Kind {
        letter: 'B',
        ty: "boolean",
        copy: "#",
        leaves: &["@B", "(@N < @N)", "(@A.length > 1)"],
        places: &[],
        forms: &[
            "($N < $N)", "($N >= $N)", "(Number($N) === Number($N))", "($S < $S)", "(!@N)", "(!$B)", "($B && $B)",
            "($B || $B)", "$M.has($K)", "$E.has($N)", "($K in $D)", "$A.includes($N)", "$A.some((%N) => $B)",
            "$E.delete($N)", "$M.delete($K)", "Object.is($N, $N)", "($G[$I] === undefined)",
        ],
    },
    Kind {
        letter: 'A',
        ty: "number[]",
        copy: "[...#]",
        leaves: &["@A", "@A", "@A", "@A", "[@N as number]", "([] as number[])"],
        places: &["$G[$I]", "$R.xs"],
        forms: &[
            "[$N as number, $N]", "[...$A, $N]", "[...$E]", "$A.slice($I)", "$A.concat($A)", "$A.map((%N): number => $N)",
            "$A.filter((%N) => $B)", "$A.reverse()", "$A.splice($I, 1)", "($M.get($K) ?? $A)", "($G.pop() ?? $A)",
            "($G[$I] ?? $A)", "$G.flat()", "Object.values($D)", "(@A = $A)", "$A.toSorted((a, b) => a - b)",
        ],
    },
    Kind {
        letter: 'G',
        ty: "number[][]",
        copy: "#.map((row) => [...row])",
        leaves: &["@G", "@G", "@G", "@G", "[[1], [2, @N]]"],
        places: &[],
        forms: &[
            "[$A, $A]", "[...$G, $A]", "$G.slice($I)", "$G.filter((%A) => $B)", "$A.map((%N) => $A)",
            "[...$M.values()]", "$G.reverse()", "$L.map((%R) => $A)",
        ],
    },
    Kind {
        letter: 'R',
        ty: "Rec",
        copy: "({ n: #.n, xs: [...#.xs] })",
        leaves: &["@R", "@R", "@R", "@R", "({ n: @N, xs: [1] } as Rec)"],
        places: &["$L[$I]"],
        forms: &["({ xs: $A, n: $N } as Rec)", "({ ...$R, n: $N } as Rec)", "($L.find((%R) => $B^) ?? $R)", "($L.shift() ?? $R)"],
    },
    Kind {
        letter: 'L',
        ty: "Rec[]",
        copy: "#.map(({ n, xs }) => ({ n, xs: [...xs] }))",
        leaves: &["@L", "@L", "@L", "@L", "[{ n: 1, xs: [@N as number] }]"],
        places: &[],
        forms: &["[$R, $R]", "$L.concat($L)", "$L.filter((%R) => $B)", "$A.map((%N) => $R)"],
    },
    Kind {
        letter: 'M',
        ty: "Map<string, number[]>",
        copy: "new Map([...#].map(([key, list]) => [key, [...list]]))",
        leaves: &["@M", "@M", "@M", "@M", "new Map<string, number[]>([[\"a\", [1]]])"],
        places: &[],
        forms: &["new Map($M)", "$M.set($K, $A)"],
    },
    Kind {
        letter: 'E',
        ty: "Set<number>",
        copy: "new Set(#)",
        leaves: &["@E", "@E", "new Set<number>([1])"],
        places: &[],
        forms: &["new Set($A)", "$E.add($N)"],
    },
    Kind {
        letter: 'D',
        ty: "Record<string, number>",
        copy: "({ ...# })",
        leaves: &["@D", "@D", "@D", "({ a: 1 } as Record<string, number>)"],
        places: &[],
        forms: &["({ ...$D, [$K]: $N } as Record<string, number>)"],
    },
];

/// They stay small, since V8 takes minutes over an array that a write has made very long.
const INDICES: &[&str] = &["0", "0", "1", "(@N & 1)", "(@N % 4)"];
const KEYS: &[&str] = &["\"a\"", "\"a\"", "\"b\"", "@S"];

/// `$?` is an expression of a type that is drawn once for the template.
#[rustfmt::skip]
const SIMPLE: &[&str] = &[
    "let =?: ~ = $?;", "let =?: ~ = $?;", "let =?: ~ = $?;", "let =A: number[] = @A;", "@? = $?;", "@? = $?;", "@N += $N;",
    "[@?, @?] = [$?, $?];", "let { n: =N, xs: =A } = $R;", "@A.push($N);", "@A.push($N);", "$A.push($N);", "@G.push($A);",
    "@L.push($R);", "@R.n += $N;", "@A.shift();", "@G.reverse();", "@G.pop();", "@L.unshift($R);", "@M.set($K, $A);",
    "@M.get($K)?.push($N);", "@G[$I]?.push($N);", "@E.add($N);", "delete @D[$K];", "@A.fill($N, $I);",
    "if ($B) throw new RangeError($S);",
];
/// Half the functions do little but name, move and write objects.
#[rustfmt::skip]
const ALIASING: &[&str] = &[
    "let =A: number[] = @A;", "let =A: number[] = @G[$I] ?? @A;", "let =R: Rec = @L[$I] ?? @R;", "let =?: ~ = @B ? @? : @?;",
    "let =?: ~ = $?;", "let =A: number[] = @M.get($K) ?? [];", "let =G: number[][] = @B ? @G : [[3]];", "@? = @?;", "@? = $?;",
    "[@?, @?] = [@?, @?];", "@A.push(7);", "@A.push(@A.length);", "@A.pop();", "@R.n++;", "@N += @A.length;", "@N += @R.n;",
    "@G.push(@A);", "@G.push(@A = [5]);", "@G.reverse();", "@G.shift();", "@L.push(@R);", "@L.reverse();", "@M.set($K, @A);",
    "@M.delete($K);", "@G[$I]?.push(8);", "@G.sort((a, b) => b.length - a.length);",
];
#[rustfmt::skip]
const NESTED: &[&str] = &[
    "if ($B) $_", "if ($B) $_ else $_", "if ($B) $_ else $_",
    "switch ($N as number) { case 0: $_ case 1: $_ break; default: $_ }",
    "try { $_ if ($B) throw $N; $_ } catch $_", "try $_ finally $_",
    "for (let %N of $A) $!", "for (let %A of $G) $!", "for (let %R of $L) $!", "for (let [%S, %A] of $M) $!",
    "for (let %S in $D) $!", "for (let %S of $S) $!", "while ($B) $!", "do $! while ($B);",
    "for (let %N = 0; # < @A.length; #++) $!", "for (let %N = 1; # < @G.length; #++) $!",
    "for (let %N = @L.length - 1; # >= 0; #--) $!", "for (let %N = 0; # < 2; #++) $!",
    "$A.forEach((%N) => $_);", "$L.forEach((%R) => $_);",
    "{ const help = (%?: ~) => $_^; help($?); help($?); }",
    "{ const go = (depth: number, %?: ~): void => { if (depth > 0) go(depth - 1, $?); $_ }^; go(2, $?); }",
];

struct Kind {
    letter: char,
    ty: &'static str,
    /// Shares nothing with `#`.
    copy: &'static str,
    /// The last needs no variable of its own type.
    leaves: &'static [&'static str],
    places: &'static [&'static str],
    forms: &'static [&'static str],
}

fn kind(letter: char) -> &'static Kind {
    KINDS.iter().find(|kind| kind.letter == letter).unwrap()
}

struct Writer {
    rng: Rng,
    scope: Vec<(String, char)>,
    names: usize,
    simple: &'static [&'static str],
    /// The types that `$?` is drawn from.
    drawn: &'static [u8],
    /// How a block may leave early here.
    exits: Vec<&'static str>,
}

/// `export function f{seed}`. It ends on every input.
pub fn function(seed: u64) -> String {
    let (simple, drawn): (_, &[u8]) =
        if seed.is_multiple_of(2) { (SIMPLE, b"NSBAAAGRRLMED") } else { (ALIASING, b"AAAGGRRL") };
    let exits = vec!["return result();"];
    let mut writer = Writer { rng: Rng::with_seed(seed), scope: Vec::new(), names: 0, simple, drawn, exits };
    let (mut parameters, mut locals) = (Vec::new(), String::new());
    // A write to what may be an argument or a new object is refused, so most functions work on copies.
    let copies = writer.rng.u8(..3) > 0;
    for kind in &KINDS {
        let value = if "NSBA".contains(kind.letter) || writer.rng.u8(..3) == 0 {
            let name = kind.letter.to_ascii_lowercase().to_string();
            parameters.push(format!("{name}: {}", kind.ty));
            if copies { kind.copy.replace('#', &name) } else { name }
        } else {
            writer.fill(kind.leaves.last().unwrap(), 0)
        };
        locals += &format!("let {}: {} = {value};\n", writer.declare(kind.letter), kind.ty);
    }
    let early = writer.shown();
    let body: Vec<String> = (0..writer.rng.usize(2..8)).map(|_| writer.statement(2)).collect();
    let (parameters, body, last) = (parameters.join(", "), body.join("\n"), writer.shown());
    format!(
        "export function f{seed}({parameters}) {{\nlet steps = 0;\n{locals}const result = () => {early};\n{body}\nreturn {last};\n}}\n"
    )
}

impl Writer {
    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())]
    }

    fn new_name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn declare(&mut self, letter: char) -> String {
        let name = self.new_name();
        self.scope.push((name.clone(), letter));
        name
    }

    /// Some of the variables, mostly as copies: to return all would often be refused.
    fn shown(&mut self) -> String {
        let mut known = self.scope.clone();
        known.retain(|(_, letter)| *letter == 'N' || self.drawn.contains(&(*letter as u8)));
        let count = self.rng.usize(2..6);
        let chosen = self.rng.choose_multiple(known, count);
        let show = |(name, letter): (String, char)| match self.rng.u8(..4) {
            0 => name,
            _ => kind(letter).copy.replace('#', &name),
        };
        format!("[{}]", chosen.into_iter().map(show).collect::<Vec<_>>().join(", "))
    }

    fn statement(&mut self, depth: usize) -> String {
        let template = match self.rng.u8(..10) {
            0..3 if depth > 0 => self.pick(NESTED),
            3 => &format!("if ($B) {}", self.pick(&self.exits.clone())),
            _ => self.pick(self.simple),
        };
        let drawn = kind(self.pick(self.drawn).into());
        let mut template = template.replace('~', drawn.ty);
        for sign in ['$', '@', '%', '='] {
            template = template.replace(&format!("{sign}?"), &format!("{sign}{}", drawn.letter));
        }
        self.fill(&template, depth)
    }

    fn block(&mut self, depth: usize, exits: Vec<&'static str>, first: &str) -> String {
        let (known, outer) = (self.scope.len(), std::mem::replace(&mut self.exits, exits));
        let body: Vec<String> = (0..self.rng.usize(1..3)).map(|_| self.statement(depth - 1)).collect();
        self.scope.truncate(known);
        self.exits = outer;
        format!("{{\n{first}{}\n}}", body.join("\n"))
    }

    fn expression(&mut self, letter: char, depth: usize) -> String {
        let template: String = match (letter, self.rng.u8(..10)) {
            ('I', _) => self.pick(INDICES).into(),
            ('K', _) => self.pick(KEYS).into(),
            (_, roll) if depth == 0 || roll < 4 => self.pick(kind(letter).leaves).into(),
            (_, 4) => format!("($B ? ${letter} : ${letter})"),
            _ => self.pick(kind(letter).forms).into(),
        };
        self.fill(&template, depth.saturating_sub(1))
    }

    /// Newer variables are likelier, so that those of loops and closures are used.
    fn place(&mut self, letter: char, depth: usize) -> String {
        let places = kind(letter).places;
        if !places.is_empty() && self.scope.len() >= KINDS.len() && self.rng.u8(..4) == 0 {
            let template = self.pick(places);
            return self.fill(template, depth.saturating_sub(1));
        }
        let names: Vec<&String> = self.scope.iter().filter(|known| known.1 == letter).map(|known| &known.0).collect();
        names[self.rng.usize(..names.len()).max(self.rng.usize(..names.len()))].clone()
    }

    fn fill(&mut self, template: &str, depth: usize) -> String {
        let (known, mut text, mut lasting, mut last) = (self.scope.len(), String::new(), Vec::new(), String::new());
        // A variable comes into scope only at the body that it belongs to.
        let mut waiting = Vec::new();
        let mut rest = template.chars().peekable();
        while let Some(sign) = rest.next() {
            let letter =
                rest.next_if(|next| "$@%=".contains(sign) && (next.is_ascii_uppercase() || "_!".contains(*next)));
            if text.ends_with("=> ") || matches!(letter, Some('_' | '!')) {
                self.scope.append(&mut waiting);
            }
            text += &match (sign, letter) {
                ('$', Some('_')) if template.contains("=>") => self.block(depth, vec!["return;"], ""),
                ('$', Some('_')) => self.block(depth, self.exits.clone(), ""),
                ('$', Some('!')) => {
                    let exits = vec![self.exits[0], "break;", "continue;"];
                    self.block(depth, exits, "if (++steps > 12) break;\n")
                }
                ('$', Some(letter)) => self.expression(letter, depth.max(usize::from(template.ends_with(';')))),
                ('@', Some(letter)) => self.place(letter, depth),
                (_, Some(letter)) => {
                    last = self.new_name();
                    if sign == '%' { &mut waiting } else { &mut lasting }.push((last.clone(), letter));
                    last.clone()
                }
                ('#', None) => last.clone(),
                ('^', None) => {
                    self.scope.truncate(known);
                    String::new()
                }
                (_, None) => sign.into(),
            };
        }
        self.scope.truncate(known);
        self.scope.append(&mut lasting);
        text
    }
}
