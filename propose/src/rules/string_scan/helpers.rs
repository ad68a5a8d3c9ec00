//! The functions that a patch may add. Each gives what some use of `text.split(separator)` gives.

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
