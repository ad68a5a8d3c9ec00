//! What a walk computes from each element is kept in an array, if the same elements are walked again.
//!
//! `rows.filter((row) => words.some((word) => row.includes(word.trim())))` trims each word once.

use faithful_translate::syntax::{Callable, bound};
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::{can_share, is_worth_keeping, name, subject};
use crate::code::shapes::*;
use crate::code::{Code, Lambda, Node, array_of};
use crate::patch::{END, Edit, Patch};

/// A `for…of` or the callback of an array method.
struct Walk<'a> {
    array: &'a Expr,
    lambda: Lambda<'a>,
    /// The loop or the call.
    site: Node<'a>,
    /// Whether its result holds elements, so that it must go on walking the same array.
    picks: bool,
}

pub fn hoist<'a>(code: &Code<'a>, expr: &'a Expr) -> Option<Patch<'a>> {
    let walk = Walk::around(code, expr).filter(|_| is_worth_keeping(code, expr))?;
    let outer: Vec<_> = [code.free_variables(walk.array), walk.lambda.captures(code, expr)].concat();
    let is_steady = |anchor: Node<'a>, region: &[Node<'a>]| {
        code.exists_before(&outer, anchor) && !code.disturbs(region, &[walk.array.into(), expr.into()], &[])
    };
    let own = || (&walk, walk.twins(code, expr, &walk));
    if let Some(repeat) = code.loops(walk.site).iter().find(|repeat| is_steady(repeat.anchor, &repeat.region)) {
        return walk.keep(code, expr, repeat.anchor, &[own()]);
    }
    let anchor = code.anchor(walk.site)?;
    let later = code.onward(anchor);
    let (at, other) = later.iter().enumerate().skip(1).find_map(|(at, stmt)| {
        let other = Walk::of_statement(code, stmt.stmt()?).filter(|other| code.alike(other.array, walk.array))?;
        (!other.twins(code, expr, &walk).is_empty()).then_some((at, other))
    })?;
    // The callback that fills such an array is not worth a second one.
    let is_filling = walk.lambda.node.function().and_then(sole_result).is_some_and(|result| same(result, expr));
    (!is_filling && code.is_quiet(expr) && is_steady(anchor, &later[..=at]))
        .then(|| walk.keep(code, expr, anchor, &[own(), (&other, other.twins(code, expr, &walk))]))?
}

impl<'a> Walk<'a> {
    /// The innermost walk around `expr`, if `expr` uses its element.
    fn around(code: &Code<'a>, expr: &'a Expr) -> Option<Self> {
        let inner = code
            .tree
            .ancestors(expr)
            .find(|outer| outer.function().is_some() || outer.stmt().is_some_and(crate::code::is_loop))?;
        let walk = match inner {
            Node::Function(function) => Self::of_callback(code, function)?,
            other => Self::of_statement(code, other.stmt()?)?,
        };
        walk.lambda.uses_element(code, expr).then_some(walk)
    }

    fn of_callback(code: &Code<'a>, function: Callable<'a>) -> Option<Self> {
        let method = code.iteration(function).filter(|method| !method.is_optional && is_path(method.receiver))?;
        let picks = match method.name {
            "map" | "flatMap" | "forEach" | "some" | "every" | "findIndex" => false,
            "filter" | "find" | "findLast" => true,
            _ => return None,
        };
        let [element] = function.parameters()[..] else { return None };
        let (lambda, _) = code.lambda_of(element, &[], function.into())?;
        Some(Self { array: method.receiver, lambda, site: method.expr.into(), picks })
    }

    fn of_statement(code: &Code<'a>, stmt: &'a Stmt) -> Option<Self> {
        let scan = stmt.as_for_of().filter(|scan| !scan.is_await && is_path(&scan.right))?;
        let (lambda, _) = code.lambda_of(&scan.left.as_var_decl()?.decls.first()?.name, &[], stmt.into())?;
        Some(Self { array: &scan.right, lambda, site: stmt.into(), picks: false })
    }

    /// The places in this walk that compute what `expr` does in `first`.
    fn twins(&self, code: &Code<'a>, expr: &'a Expr, first: &Self) -> Vec<&'a Expr> {
        let wanted = first.lambda.text(code, expr, "_", Tightness::Loose);
        let is_twin = |other: &&'a Expr| {
            std::mem::discriminant(*other) == std::mem::discriminant(expr)
                && self.lambda.captures(code, other) == first.lambda.captures(code, expr)
                && self.lambda.text(code, other, "_", Tightness::Loose) == wanted
        };
        code.tree.inside(self.lambda.node).filter_map(Node::expr).filter(is_twin).collect()
    }

    /// Declares the array of values before `anchor`, and reads it in each walk.
    fn keep(
        &self,
        code: &Code<'a>,
        expr: &'a Expr,
        anchor: Node<'a>,
        walks: &[(&Self, Vec<&'a Expr>)],
    ) -> Option<Patch<'a>> {
        let is_shareable = walks.iter().flat_map(|(_, twins)| twins.iter()).all(|twin| can_share(code, twin, anchor));
        if !is_shareable || !code.is_array(self.array) || code.is_tested_before(self.array, expr, anchor) {
            return None;
        }
        let element = self.lambda.name().map_or_else(|| code.element_name(self.array, expr.span()), str::to_string);
        let one = name(code, expr, subject(code, expr));
        let values =
            code.fresh(&if one.ends_with('s') { format!("{one}List") } else { format!("{one}s") }, expr.span());
        let mut paths = code.tree.inside(expr).filter_map(Node::expr).filter(|part| is_path(part));
        let is_eager = code.is_quiet(expr) && !paths.any(|path| code.is_tested_before(path, expr, anchor));
        let mut patch = Patch::default();
        if is_eager {
            let value = self.lambda.text(code, expr, &element, Tightness::Loose);
            patch.before(
                anchor,
                format!("const {values} = {}.map({} {value}){END}", code.text(self.array), code.style.arrow(&element)),
            );
        } else {
            let written = expr.as_new().filter(|new| crate::code::is_host(new)).map(|new| code.text(&new.callee));
            let written = code.typed(format!(": {}", array_of(&written.or_else(|| code.type_of(expr))?)));
            patch.before(anchor, format!("const {values}{written} = []{END}"));
        }
        for (walk, twins) in walks {
            patch.edits.extend(walk.reading(code, &values, twins, is_eager));
        }
        Some(patch)
    }

    fn reading(&self, code: &Code<'a>, values: &str, twins: &[&'a Expr], is_eager: bool) -> Vec<Edit> {
        let pattern = self.lambda.parameter;
        let mut uses = bound(pattern).into_iter().flat_map(|name| code.uses(&name.to_id()));
        let needs_element =
            self.picks || uses.any(|found| !twins.iter().any(|twin| twin.span().contains(found.span())));
        if let Some(own) = self.lambda.name().filter(|_| is_eager && !needs_element && annotation(pattern).is_none()) {
            // A constant that only names the value becomes the loop's variable.
            let naming = twins
                .first()
                .and_then(|twin| Some((code.anchor(*twin)?, code.declared_by(twin, code.anchor(*twin)?)?.1)));
            if let Some((stmt, name)) = naming.filter(|(stmt, _)| twins.len() == 1 && code.is_in_block(*stmt)) {
                let head = [Edit::new(pattern.span(), &*name.sym), Edit::new(self.array.span(), values)];
                return head.into_iter().chain([code.removing(stmt.span())]).collect();
            }
            let reads = twins.iter().map(|twin| Edit::new(twin.span(), own));
            return reads.chain([Edit::new(self.array.span(), values)]).collect();
        }
        let index = code.fresh("index", pattern.span());
        let read = |twin: &&'a Expr| {
            let text = if is_eager {
                format!("{values}[{index}]")
            } else {
                format!("({values}[{index}] ??= {})", code.text(*twin))
            };
            Edit::new(twin.span(), text)
        };
        let mut edits: Vec<_> = twins.iter().map(read).collect();
        let both = format!("{}, {index}", code.text(pattern));
        if self.site.stmt().is_some() {
            edits.push(Edit::new(pattern.span(), format!("[{index}, {}]", code.text(pattern))));
            edits.push(Edit::new(self.array.span(), format!("{}.entries()", code.text(self.array))));
        } else {
            edits.push(Edit::new(
                pattern.span(),
                if pattern.span().lo == self.lambda.node.span().lo { format!("({both})") } else { both },
            ));
        }
        edits
    }
}
