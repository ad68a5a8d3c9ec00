//! A total over a stretch of an array, in a loop, becomes the difference of two entries in a table of running totals.
//!
//! Faster because: each element is added once, however many stretches hold it.
//! Applies when: the stretch starts at 0, so that the same numbers are added in the same order, or the terms are whole
//! numbers whose sums are exact. What is not known of the terms and the bounds is checked at run time. A running
//! `Math.max` or `Math.min` is exact from either end, and over any other stretch it is that of two spans which cover it.
//! Invariant: entry `i` is what the original gives on the first `i` elements.

mod size;
mod sliding;
mod stretch;

use swc_common::Spanned;
use swc_ecma_ast::*;

use self::stretch::{INDEX, Stretch};
use super::{Editable, Rule};
use crate::code::facts::{Amount, Facts, LONGEST};
use crate::code::shapes::*;
use crate::code::{Code, Node, Shape, capitalised};
use crate::patch::{END, Edit, FALLBACK, Patch, block};

pub const RULE: Rule =
    Rule { name: "running-sum", why: "running totals are computed once, and not again for each range", apply: rewrite };

/// So many terms of this size still add up exactly.
const LARGEST_TERM: f64 = 9_007_199_254_740_992.0 / LONGEST;

const EXACT_TOTALS: &str =
    "/** The total of each prefix of `terms`. Empty if rounding could make differences of them wrong. */
function NAME(terms«: readonly number[]»)«: Float64Array» {
\tconst totals = new Float64Array(terms.length + 1);
\tfor (let i = 0; i < terms.length; i++) {
\t\ttotals[i + 1] = totals[i] + terms[i];
\t\tif (!Number.isInteger(terms[i]) || Math.abs(totals[i + 1]) > 2 ** 52) return new Float64Array(0);
\t}
\treturn totals;
}";

const RANGE_TOTAL: &str = "/** The total from `start` up to `end`, if the running `totals` cover that range. */
function NAME(totals«: Float64Array», start«: number», end«: number»)«: number | undefined» {
\tif (!Number.isInteger(start) || !Number.isInteger(end)) return undefined;
\treturn 0 <= start && start <= end && end < totals.length ? totals[end] - totals[start] : undefined;
}";

/// `PICK` is `max` or `min`.
const RANGE_EXTREME: &str =
    "/** `Math.PICK` from `start` up to `end`, if that is a range. `spans[n][i]` covers 2 ** n values from `i` on. */
function NAME(spans«: Float64Array[]», start«: number», end«: number»)«: number | undefined» {
\tif (!Number.isInteger(start) || !Number.isInteger(end)) return undefined;
\tif (start < 0 || end <= start || end > spans[0].length) return undefined;
\tconst level = 31 - Math.clz32(end - start);
\twhile (spans.length <= level) {
\t\tconst halves = spans[spans.length - 1];
\t\tconst half = 1 << (spans.length - 1);
\t\tconst whole = new Float64Array(halves.length - half);
\t\tfor (let i = 0; i < whole.length; i++) whole[i] = Math.PICK(halves[i], halves[i + half]);
\t\tspans.push(whole);
\t}
\treturn Math.PICK(spans[level][start], spans[level][end - (1 << level)]);
}";

fn rewrite<'a>(code: &Code<'a>, editable: &Editable<'a>) -> Option<Patch<'a>> {
    let tabulated = editable.nodes.iter().find_map(|&node| tabulate(code, editable, &Stretch::of(code, node)?));
    tabulated.or_else(|| editable.stmts().find_map(|stmt| size::from_bounds(code, &editable.functions, stmt)))
}

/// Whether `node` is what an earlier step left to fall back on.
fn is_fallback<'a>(code: &Code<'a>, node: Node<'a>) -> bool {
    let choice = node.expr().and_then(|expr| code.tree.user(expr)?.expr()?.as_bin());
    choice.is_some_and(|choice| choice.op == BinaryOp::NullishCoalescing)
}

fn tabulate<'a>(code: &Code<'a>, editable: &Editable<'a>, stretch: &Stretch<'a>) -> Option<Patch<'a>> {
    let (term, span) = (&stretch.term, stretch.node.span());
    let start = stretch.start.filter(|start| number(start) != Some(0.0));
    let bounds: Vec<_> = start.into_iter().chain(stretch.end.map(|(end, _)| end)).collect();
    if is_fallback(code, stretch.node) || !bounds.iter().all(|bound| is_steady(code, stretch, bound)) {
        return None;
    }
    // Only from the start are several terms added in the original's order.
    (start.is_none() || !term.is_several).then_some(())?;
    let anchor = code.table_place(stretch.taken, stretch.array, &term.sources)?;
    // A stretch that is the same on every pass wants hoisting, not a table.
    let varies = |bound: &&'a Expr| {
        code.free_variables(*bound)
            .iter()
            .any(|id| code.is_reassigned(id) || !code.exists_before(std::slice::from_ref(id), anchor))
    };
    bounds.iter().any(varies).then_some(())?;

    let facts = Facts::of(code, &editable.functions);
    let (low, length) = (start.map_or(Amount::Constant(0.0), Amount::Of), Amount::Length(stretch.array));
    let (high, past) =
        stretch.end.map_or((length, 0.0), |(end, is_inclusive)| (Amount::Of(end), f64::from(is_inclusive)));
    let high = match (start, stretch.end) {
        (Some(start), Some((size, _))) if stretch.is_relative => Amount::Sum(start, size),
        _ => high,
    };
    let chain = [(Amount::Constant(0.0), 0.0, low), (low, -past, high), (high, past, length)];
    let is_inside = chain.into_iter().all(|(low, gap, high)| facts.is_ordered(low, gap, high, stretch.taken));

    let (array, index) = (code.operand(stretch.array, Tightness::Atom), code.fresh("k", span));
    let from = start.map_or("0".into(), |start| code.operand(start, Tightness::Loose));
    let to = match stretch.end {
        None => format!("{array}.length"),
        Some((size, _)) if stretch.is_relative => {
            let whole = if facts.is_integer(size) {
                code.operand(size, Tightness::Unary)
            } else {
                format!("Math.ceil({})", code.text(size))
            };
            format!("{} + {whole}", code.operand(stretch.start?, Tightness::Unary))
        }
        Some((end, false)) => code.operand(end, Tightness::Loose),
        Some((end, true)) if facts.is_integer(end) => format!("{} + 1", code.operand(end, Tightness::Comparison)),
        Some((end, true)) => format!("Math.floor({}) + 1", code.text(end)),
    };
    let size = is_inside.then(|| match start {
        None => to.clone(),
        Some(start) => format!("{to} - {}", code.operand(start, Tightness::Unary)),
    });
    let value = term.value.clone().unwrap_or_else(|| "1".into());
    let neutral = stretch.extreme.as_ref().map_or("0", |(_, seed)| seed);
    let value = if term.conditions.is_empty() {
        value
    } else {
        format!("({} ? {value} : {neutral})", term.conditions.join(" && "))
    };
    let (added, forward) =
        (value.replace(INDEX, &index), format!("for (let {index} = 0; {index} < {array}.length; {index}++)"));
    let table = code.fresh(
        stretch.extreme.as_ref().map_or("totals", |(name, _)| if *name == "max" { "highs" } else { "lows" }),
        span,
    );
    let empty = format!("const {table} = new Float64Array({array}.length + 1)");
    let mut patch = Patch::default();

    let is_anchored = is_inside && (start.is_none() || stretch.end.is_none());
    let (statements, result) = if let Some((name, seed)) = stretch.extreme.as_ref().filter(|_| !is_anchored) {
        seed.ends_with("Infinity").then_some(()).filter(|()| seed.starts_with('-') == (*name == "max"))?;
        let wish = format!("range{}", capitalised(name));
        let helper = patch.helper(code, &wish, &RANGE_EXTREME.replace("PICK", name), span);
        let values = match value == format!("{array}[{INDEX}]") {
            true => array,
            false => format!("{array}.map(({}, {index}) => {added})", code.fresh("_", span)),
        };
        (format!("const {table} = [new Float64Array({values})]{END}"), Err(format!("{helper}({table}, {from}, {to})")))
    } else if let Some((name, seed)) = &stretch.extreme {
        let (head, filled, known, read) = match (start, stretch.end) {
            (None, _) => (forward, format!("{index} + 1"), index.clone(), &to),
            _ => (
                format!("for (let {index} = {array}.length - 1; {index} >= 0; {index}--)"),
                index.clone(),
                format!("{index} + 1"),
                &from,
            ),
        };
        let step = block(&format!("{table}[{filled}] = Math.{name}({table}[{known}], {added}){END}"));
        (format!("{empty}.fill({seed}){END}\n{head} {step}"), Ok((format!("{table}[{read}]"), Tightness::Atom)))
    } else {
        let is_exact = start.is_none() || is_small_integer(code, &facts, stretch);
        let running = code.fresh("windowTotal", span);
        let slid = (is_exact && is_inside && stretch.seed.is_none() && !term.is_several && !editable.alternative)
            .then(|| sliding::slide(code, &facts, stretch, &value, &running));
        if let Some(patch) = slid.flatten() {
            return replace(code, stretch, patch, Ok((running, Tightness::Atom)), size);
        }
        if stretch.seed.is_some()
            && (start.is_some()
                || !is_inside
                || !term.conditions.is_empty()
                || !stretch.seed.is_some_and(|seed| is_fixed(code, seed, anchor)))
        {
            return None;
        }
        (is_exact || code.is_array(stretch.array)).then_some(())?;
        let seeding = stretch.seed.map(|seed| format!("{table}[0] = {}{END}\n", code.text(seed))).unwrap_or_default();
        let statements = match is_exact {
            true => format!(
                "{empty}{END}\n{seeding}{forward} {}",
                block(&format!("{table}[{index} + 1] = {table}[{index}] + {added}{END}"))
            ),
            false if value == format!("{array}[{INDEX}]") => {
                format!("const {table} = {}({array}){END}", patch.helper(code, "exactTotals", EXACT_TOTALS, span))
            }
            false => format!(
                "const {table} = {}({array}.map(({}, {index}) => {added})){END}",
                patch.helper(code, "exactTotals", EXACT_TOTALS, span),
                code.fresh("_", span)
            ),
        };
        let result = match (is_exact && is_inside, start) {
            (true, None) => Ok((format!("{table}[{to}]"), Tightness::Atom)),
            (true, _) => Ok((format!("{table}[{to}] - {table}[{from}]"), Tightness::Comparison)),
            _ => Err(format!("{}({table}, {from}, {to})", patch.helper(code, "rangeTotal", RANGE_TOTAL, span))),
        };
        (statements, result)
    };
    patch.before(anchor, statements);
    replace(code, stretch, patch, result, size)
}

/// Whether `seed` is a number that is the same throughout the loop after `anchor`.
fn is_fixed<'a>(code: &Code<'a>, seed: &'a Expr, anchor: Node<'a>) -> bool {
    (seed.is_ident() || seed.is_lit())
        && code.shapes_of(seed) == [Shape::Number]
        && code.exists_before(&code.free_variables(seed), anchor)
        && !code.free_variables(seed).iter().any(|id| code.is_reassigned(id))
}

/// Whether `bound` can be computed again where the result is wanted.
fn is_steady<'a>(code: &Code<'a>, stretch: &Stretch<'a>, bound: &'a Expr) -> bool {
    let function = |node: Node<'a>| code.tree.enclosing_function(node).map(Node::from);
    let is_undisturbed =
        |taken| function(taken) == function(stretch.node) && !code.disturbs(&code.onward(taken), &[bound.into()], &[]);
    code.is_quiet(bound)
        && (stretch.node.expr().is_some_and(|expr| expr.span().contains(bound.span()))
            || code.anchor(stretch.taken).is_some_and(is_undisturbed))
}

fn is_small_integer<'a>(code: &Code<'a>, facts: &Facts<'a, '_>, stretch: &Stretch<'a>) -> bool {
    let Some(value) = &stretch.term.value else { return true };
    let steps = value.strip_prefix(&format!("{}[{INDEX}]", code.operand(stretch.array, Tightness::Atom)));
    let path =
        facts.element_path(stretch.array).zip(steps).map(|(element, steps)| element + steps.trim_end_matches('!'));
    path.is_some_and(|path| facts.is_integer_at(&path) && facts.is_within(&path, LARGEST_TERM))
}

/// Puts the result in the place of the scan. One that may be `undefined` (`Err`) leaves the scan to fall back on.
fn replace<'a>(
    code: &Code<'a>,
    stretch: &Stretch<'a>,
    mut patch: Patch<'a>,
    result: Result<(String, Tightness), String>,
    size: Option<String>,
) -> Option<Patch<'a>> {
    let (span, mut inlined) = (stretch.node.span(), Vec::new());
    if let Some((slice, (_, name))) = stretch.taken.expr().and_then(|slice| Some((slice, code.named(slice)?))) {
        let uses = code.uses(&name.to_id()).iter().filter_map(|found| found.expr());
        let (own, others): (Vec<_>, Vec<_>) = uses.partition(|found| span.contains(found.span()));
        let sized =
            |found: &'a Expr| Some(code.replacing(code.length_of(found)?, size.clone()?, Tightness::Comparison));
        let declaration = code.anchor(slice).filter(|anchor| code.declared_by(slice, *anchor).is_some());
        if let Some((sizes, declaration)) = others.into_iter().map(sized).collect::<Option<Vec<_>>>().zip(declaration) {
            patch.edits.extend(sizes.into_iter().chain([code.removing(declaration.span())]));
            inlined.extend(own.iter().map(|found| Edit::new(found.span(), code.text(slice))));
        }
    }
    let original = code.render(span, inlined);
    let Some((stmt, total)) = stretch.node.stmt().zip(stretch.total) else {
        let (text, has) = result.unwrap_or_else(|known| (format!("{known} ?? {original}"), Tightness::Loose));
        patch.edits.push(code.replacing(stretch.node.expr()?, text, has));
        return Some(patch);
    };
    patch.edits.push(match result {
        Ok((value, _)) => code.totalled(stmt, total, &value)?,
        Err(known) => {
            let (name, start) = (&total.sym, code.zeroed_before(stmt, total)?.span().lo);
            let fallback =
                block(&format!("{FALLBACK} the totals cannot give this exactly.\n{name} = 0{END}\n{original}"));
            Edit::new(span.with_lo(start), format!("let {name} = {known}{END}\nif ({name} === undefined) {fallback}"))
        }
    });
    Some(patch)
}
