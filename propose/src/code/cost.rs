//! A rough price of running code once, to tell work that is worth saving from a few reads and comparisons.

use swc_ecma_ast::*;

use super::shapes::*;
use super::{ITERATING, Node, Scopes, is_host, is_loop};

/// From this price on, code builds a string or a collection, or walks one.
pub const COSTLY: usize = 2;

/// Functions and methods by price. Those that take a callback cost 4, and any other nothing.
const PRICES: [(usize, &str); 3] = [
    (1, "get has sqrt hypot pow exp log log2 log10 slice substring startsWith endsWith Number String"),
    (
        2,
        "toLowerCase toUpperCase trim padStart padEnd repeat includes indexOf lastIndexOf concat parseInt parseFloat test \
         sin cos tan asin acos atan atan2",
    ),
    (
        4,
        "split join replace match matchAll exec search normalize parse stringify format toFixed toISOString toDateString \
         toLocaleString toLocaleDateString toLocaleTimeString toLocaleLowerCase toLocaleUpperCase localeCompare keys values \
         entries fromEntries flat toReversed encodeURIComponent decodeURIComponent structuredClone",
    ),
];

impl<'a> Scopes<'a> {
    /// The price of `node` with the helpers that it uses.
    pub fn cost(&self, node: impl Into<Node<'a>>) -> usize {
        let all = self.with_helpers(&[node.into()]);
        all.into_iter().flat_map(|part| self.tree.inside(part)).map(|inner| self.price(inner)).sum()
    }

    /// Whether `expr` or a helper that it uses makes a regex, a formatter or a collator with `new`.
    pub fn constructs_host(&self, expr: &'a Expr) -> bool {
        let mut all = self.with_helpers(&[expr.into()]).into_iter().flat_map(|part| self.tree.inside(part));
        all.any(|node| node.expr().and_then(Expr::as_new).is_some_and(is_host))
    }

    fn price(&self, node: Node<'a>) -> usize {
        match node {
            Node::Stmt(stmt) if is_loop(stmt) => 4,
            Node::Expr(Expr::New(new)) if is_host(new) => 8,
            Node::Expr(Expr::New(new)) if new.args.as_ref().is_some_and(|given| !given.is_empty()) => 4,
            Node::Expr(Expr::Array(array))
                if array.elems.iter().flatten().any(|one| one.spread.is_some() && !one.expr.is_lit()) =>
            {
                4
            }
            Node::Expr(Expr::Object(object)) if object.props.iter().any(PropOrSpread::is_spread) => 2,
            Node::Expr(Expr::Tpl(template)) => usize::from(!template.exprs.is_empty()),
            Node::Expr(expr @ (Expr::Call(_) | Expr::OptChain(_))) => {
                let Some((callee, arguments)) = call(expr) else { return 0 };
                let method = access(callee).and_then(|access| access.prop.as_ident()).map(|name| &*name.sym);
                match method.or_else(|| global_name(callee)) {
                    Some(name) if ITERATING.contains(&name) || arguments.iter().any(|one| one.spread.is_some()) => 4,
                    Some(name) => {
                        let row = PRICES.iter().find(|(_, names)| names.split_whitespace().any(|known| known == name));
                        row.map_or(0, |(price, _)| *price)
                    }
                    // An import or a callback, whose code is out of sight.
                    None if self.function(callee).is_none() => COSTLY,
                    None => 0,
                }
            }
            _ => 0,
        }
    }
}
