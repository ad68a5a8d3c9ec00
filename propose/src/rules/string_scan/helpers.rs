//! The functions that a patch may add. Most give what some use of `text.split(separator)` gives.

pub type Helper = (&'static str, &'static str);

pub const BEFORE_FIRST: Helper = (
    "beforeFirst",
    "function NAME(text«: string», separator«: string»)«: string» {
\tconst at = text.indexOf(separator);
\treturn at === -1 ? text : text.slice(0, at);
}",
);

pub const AFTER_FIRST: Helper = (
    "afterFirst",
    "function NAME(text«: string», separator«: string»)«: string» {
\tconst at = text.indexOf(separator);
\treturn at === -1 ? \"\" : text.slice(at + separator.length);
}",
);

pub const BEFORE_LAST: Helper = (
    "beforeLast",
    "function NAME(text«: string», separator«: string»)«: string» {
\treturn text.slice(0, Math.max(text.lastIndexOf(separator), 0));
}",
);

pub const AFTER_LAST: Helper = (
    "afterLast",
    "function NAME(text«: string», separator«: string»)«: string» {
\tconst at = text.lastIndexOf(separator);
\treturn at === -1 ? text : text.slice(at + separator.length);
}",
);

/// For one code unit, where a short loop beats the call of `lastIndexOf`.
pub const AFTER_LAST_UNIT: Helper = (
    "afterLastChar",
    "function NAME(text«: string», char«: string»)«: string» {
\tconst code = char.charCodeAt(0);
\tlet start = text.length;
\twhile (start > 0 && text.charCodeAt(start - 1) !== code) start--;
\treturn text.slice(start);
}",
);

pub const PIECE_AT: Helper = (
    "pieceAt",
    "function NAME(text«: string», separator«: string», index«: number»)«: string | undefined» {
\tif (!Number.isInteger(index) || index < 0) return undefined;
\tlet start = 0;
\tfor (let passed = 0; passed < index; passed++) {
\t\tconst at = text.indexOf(separator, start);
\t\tif (at === -1) return undefined;
\t\tstart = at + separator.length;
\t}
\tconst end = text.indexOf(separator, start);
\treturn text.slice(start, end === -1 ? text.length : end);
}",
);

pub const COUNT_PIECES: Helper = (
    "countPieces",
    "function NAME(text«: string», separator«: string»)«: number» {
\tlet count = 1;
\tlet at = text.indexOf(separator);
\twhile (at !== -1) {
\t\tcount++;
\t\tat = text.indexOf(separator, at + separator.length);
\t}
\treturn count;
}",
);

pub const FIND_PIECE: Helper = (
    "findPiece",
    "function NAME(text«: string», separator«: string», test«: (piece: string) => unknown»)«: string | undefined» {
\tfor (let start = 0, end = -1; end < text.length; start = end + separator.length) {
\t\tend = text.indexOf(separator, start);
\t\tif (end === -1) end = text.length;
\t\tconst piece = text.slice(start, end);
\t\tif (test(piece)) return piece;
\t}
\treturn undefined;
}",
);

pub const FIND_CONVERTED: Helper = (
    "findConverted",
    "function NAME«<T>»(
\ttext«: string»,
\tseparator«: string»,
\tconvert«: (piece: string) => T»,
\ttest«: (value: T) => unknown»,
)«: T | undefined» {
\tfor (let start = 0, end = -1; end < text.length; start = end + separator.length) {
\t\tend = text.indexOf(separator, start);
\t\tif (end === -1) end = text.length;
\t\tconst value = convert(text.slice(start, end));
\t\tif (test(value)) return value;
\t}
\treturn undefined;
}",
);

pub const FIND_LAST_PIECE: Helper = (
    "findLastPiece",
    "function NAME(text«: string», char«: string», test«: (piece: string) => unknown»)«: string | undefined» {
\tconst code = char.charCodeAt(0);
\tfor (let end = text.length, start = end; end >= 0; end = --start) {
\t\twhile (start > 0 && text.charCodeAt(start - 1) !== code) start--;
\t\tconst piece = text.slice(start, end);
\t\tif (test(piece)) return piece;
\t}
\treturn undefined;
}",
);

pub const LAST_PIECES: Helper = (
    "lastPieces",
    "function NAME(text«: string», char«: string», count«: number»)«: string[]» {
\tif (!(count >= 1)) {
\t\t// Fallback: `slice` then counts from the front.
\t\treturn text.split(char).slice(-count);
\t}
\tconst pieces«: string[]» = [];
\tfor (let end = text.length; end >= 0 && pieces.length + 1 <= count; ) {
\t\tconst at = end === 0 ? -1 : text.lastIndexOf(char, end - 1);
\t\tpieces.push(text.slice(at + 1, end));
\t\tend = at;
\t}
\treturn pieces.reverse();
}",
);

pub const COUNT_FILLED: Helper = (
    "countNonEmpty",
    "function NAME(text«: string», separator«: string»)«: number» {
\tlet count = 0;
\tfor (let start = 0, end = 0; start < text.length; start = end + separator.length) {
\t\tend = text.indexOf(separator, start);
\t\tif (end === -1) end = text.length;
\t\tif (end > start) count++;
\t}
\treturn count;
}",
);

pub const COUNT_WORDS: Helper = (
    "countWords",
    "function NAME(text«: string»)«: number» {
\tlet count = 0;
\tlet afterSpace = true;
\tfor (let i = 0; i < text.length; i++) {
\t\tconst code = text.charCodeAt(i);
\t\tconst isSpace = code < 128 ? code === 32 || (code >= 9 && code <= 13) : /\\s/.test(text.charAt(i));
\t\tif (afterSpace && !isSpace) count++;
\t\tafterSpace = isSpace;
\t}
\treturn count;
}",
);

pub const COUNT_CODE_POINTS: Helper = (
    "countCodePoints",
    "function NAME(text«: string»)«: number» {
\tlet count = 0;
\tfor (let i = 0; i < text.length; i += text.codePointAt(i)«!» > 0xffff ? 2 : 1) count++;
\treturn count;
}",
);

pub const EVERY_CHAR: Helper = (
    "everyChar",
    "function NAME(text«: string», test«: (char: string, index: number) => unknown»)«: boolean» {
\tfor (let i = 0; i < text.length; i++) {
\t\tif (!test(text.charAt(i), i)) return false;
\t}
\treturn true;
}",
);

pub const SOME_CHAR: Helper = (
    "someChar",
    "function NAME(text«: string», test«: (char: string, index: number) => unknown»)«: boolean» {
\tfor (let i = 0; i < text.length; i++) {
\t\tif (test(text.charAt(i), i)) return true;
\t}
\treturn false;
}",
);

pub const TRIM_START: Helper = (
    "trimLeading",
    "function NAME(text«: string», char«: string»)«: string» {
\tlet start = 0;
\twhile (start < text.length && text[start] === char) start++;
\treturn text.slice(start);
}",
);

pub const TRIM_END: Helper = (
    "trimTrailing",
    "function NAME(text«: string», char«: string»)«: string» {
\tlet end = text.length;
\twhile (end > 0 && text[end - 1] === char) end--;
\treturn text.slice(0, end);
}",
);

pub const TAKE_CODE_POINTS: Helper = (
    "takeCodePoints",
    "function NAME(text«: string», count«: number»)«: string» {
\tif (count < 0) {
\t\t// Fallback: `slice` then counts from the back.
\t\treturn [...text].slice(0, count).join(\"\");
\t}
\tlet end = 0;
\tfor (let taken = 1; taken <= count && end < text.length; taken++) {
\t\tend += text.codePointAt(end)«!» > 0xffff ? 2 : 1;
\t}
\treturn text.slice(0, end);
}",
);
