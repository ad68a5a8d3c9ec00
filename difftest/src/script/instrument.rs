//! Puts calls of the guest runtime's hooks into a script: coverage, comparison feedback and fuel.
//!
//! Each hook returns what the wrapped expression would have, and evaluates nothing twice or out of order.

use std::{collections::BTreeSet, ops::Range};

use swc_common::Spanned;
use swc_ecma_ast::{self as ast, BinaryOp, Expr};
use swc_ecma_visit::{Visit, VisitWith};

use super::{excerpt, mine::Constants, range_of};

/// As `js/run/guest.ts` passes them.
const HOOKS: [&str; 11] =
    ["tick", "branch", "nullish", "compare", "scan", "spread", "allocate", "key", "wide", "enter", "leave"];

const COMPARISONS: [BinaryOp; 8] = [
    BinaryOp::EqEqEq,
    BinaryOp::NotEqEq,
    BinaryOp::Lt,
    BinaryOp::LtEq,
    BinaryOp::Gt,
    BinaryOp::GtEq,
    BinaryOp::EqEq,
    BinaryOp::NotEq,
];

/// Methods whose time grows with their receiver, and that call nothing which burns fuel.
const SCANS: [&str; 16] = [
    "concat",
    "copyWithin",
    "fill",
    "flat",
    "includes",
    "indexOf",
    "join",
    "lastIndexOf",
    "reverse",
    "shift",
    "slice",
    "splice",
    "toReversed",
    "toSpliced",
    "unshift",
    "with",
];
/// Methods whose first argument is the length of their result.
const ALLOCATES: [&str; 3] = ["padEnd", "padStart", "repeat"];
/// Methods whose first argument may be a hash, or text that is sought.
const LOOKS_UP: [&str; 11] =
    ["add", "endsWith", "get", "has", "includes", "indexOf", "replace", "replaceAll", "set", "split", "startsWith"];

/// Something that a report mentions if no input hits its slot.
pub(super) struct Site {
    pub slot: usize,
    /// The slot of a test's other outcome.
    pub opposite: Option<usize>,
    pub offset: usize,
    pub text: String,
}

pub(super) struct Hooked {
    /// A function of the hooks, with the script as its body.
    pub function: String,
    pub slots: usize,
    pub sites: Vec<Site>,
}

pub(super) fn instrument(tree: &ast::Script, source: &str, constants: &Constants) -> Hooked {
    let prefix = &constants.unused_prefix();
    let mut pass =
        Pass { source, prefix, functions: &constants.functions, edits: Vec::new(), slots: 0, sites: Vec::new() };
    tree.visit_with(&mut pass);
    // The sort is stable, and what opens or closes at one position was recorded from the outside in and back out.
    pass.edits.sort_by_key(|(range, _)| range.start);
    let mut function = format!("function ({}) {{", HOOKS.map(|hook| format!("{prefix}{hook}")).join(", "));
    let mut copied = 0;
    for (range, text) in &pass.edits {
        function += &source[copied..range.start];
        function += text;
        copied = range.end;
    }
    function += &source[copied..];
    function += "\n}";
    Hooked { function, slots: pass.slots, sites: pass.sites }
}

struct Pass<'a> {
    source: &'a str,
    prefix: &'a str,
    functions: &'a BTreeSet<String>,
    edits: Vec<(Range<usize>, String)>,
    slots: usize,
    sites: Vec<Site>,
}

impl Pass<'_> {
    fn insert(&mut self, at: usize, text: impl Into<String>) {
        self.edits.push((at..at, text.into()));
    }

    fn reserve(&mut self, count: usize) -> usize {
        self.slots += count;
        self.slots - count
    }

    /// Turns `expr` into `hook(leading (expr))`.
    fn wrap(&mut self, hook: &str, leading: &str, expr: &Expr) {
        let range = range_of(expr);
        self.insert(range.start, format!(" {}{hook}({leading}(", self.prefix));
        expr.visit_with(self);
        self.insert(range.end, "))");
    }

    /// The call that records a visit to `owner` and burns fuel.
    fn tick(&mut self, owner: &impl Spanned, never: &str) -> String {
        let (slot, range) = (self.reserve(1), range_of(owner));
        let head = self.source[range.clone()].lines().next().unwrap_or_default().trim_end_matches([' ', '{']);
        self.sites.push(Site {
            slot,
            opposite: None,
            offset: range.start,
            text: format!("`{}` {never}", excerpt(head)),
        });
        format!("{}tick({slot})", self.prefix)
    }

    fn test(&mut self, hook: &str, expr: &Expr, outcomes: [&str; 2]) {
        if matches!(expr, Expr::Lit(_)) {
            return;
        }
        let (first, range) = (self.reserve(2), range_of(expr));
        for (nth, outcome) in outcomes.into_iter().enumerate() {
            let text = format!("`{}` is {outcome}", excerpt(&self.source[range.clone()]));
            self.sites.push(Site { slot: first + nth, opposite: Some(first + 1 - nth), offset: range.start, text });
        }
        self.wrap(hook, &format!("{first}, "), expr);
    }

    fn branch(&mut self, expr: &Expr) {
        self.test("branch", expr, ["never true", "never false"]);
    }

    /// A function that ends by masking or shifting bits may return a hash.
    fn result(&mut self, expr: &Expr) {
        use BinaryOp::{BitAnd, BitOr, BitXor, Mod, ZeroFillRShift};
        if expr.as_bin().is_some_and(|it| matches!(it.op, BitAnd | BitOr | BitXor | Mod | ZeroFillRShift)) {
            let slot = self.reserve(1);
            self.wrap("key", &format!("{slot}, "), expr);
        } else {
            expr.visit_with(self);
        }
    }

    fn loop_body(&mut self, owner: &impl Spanned, body: &ast::Stmt) {
        let (tick, range) = (self.tick(owner, "is never entered"), range_of(body));
        self.insert(range.start, format!("{{ {tick}; "));
        body.visit_with(self);
        self.insert(range.end, "}");
    }

    fn block(&mut self, owner: &impl Spanned, body: &(impl Spanned + VisitWith<Self>), never: &str) {
        let tick = self.tick(owner, never);
        self.insert(range_of(body).start + 1, format!("{tick};"));
        body.visit_with(self);
    }

    /// `hook` goes around the argument at `position`.
    fn arguments(&mut self, args: &[ast::ExprOrSpread], position: usize, hook: Option<(&str, String)>) {
        for (nth, ast::ExprOrSpread { spread, expr }) in args.iter().enumerate() {
            match &hook {
                _ if spread.is_some() => {
                    self.insert(range_of(expr).start, format!("{}wide([...", self.prefix));
                    expr.visit_with(self);
                    self.insert(range_of(expr).end, "])");
                }
                Some((hook, leading)) if nth == position => self.wrap(hook, leading, expr),
                _ => expr.visit_with(self),
            }
        }
    }

    /// Whether it calls one of the script's functions, or hands one on to be called.
    fn may_recur(&self, call: &ast::CallExpr) -> bool {
        let is_own = |expr: &Expr| match expr {
            Expr::Member(access) => access.obj.is_this(),
            _ => expr.as_ident().is_some_and(|name| self.functions.contains(name.sym.as_str())),
        };
        call.callee.as_expr().is_some_and(|callee| is_own(callee)) || call.args.iter().any(|it| is_own(&it.expr))
    }

    fn call(&mut self, call: &ast::CallExpr) {
        let Some(callee) = call.callee.as_expr() else { return call.visit_children_with(self) };
        let Some((receiver, name)) =
            callee.as_member().and_then(|it| Some((&it.obj, it.prop.as_ident()?.sym.as_str())))
        else {
            callee.visit_with(self);
            return self.arguments(&call.args, 0, makes_array(callee));
        };
        // Parentheses would cut an optional chain short.
        if SCANS.contains(&name) && !receiver.is_opt_chain() {
            self.wrap("scan", "", receiver);
        } else {
            receiver.visit_with(self);
        }
        let hook = match name {
            _ if ALLOCATES.contains(&name) => Some(("allocate", String::new())),
            _ if LOOKS_UP.contains(&name) => Some(("key", format!("{}, ", self.reserve(1)))),
            "from" => Some(("allocate", String::new())),
            "apply" => Some(("wide", String::new())),
            _ => None,
        };
        self.arguments(&call.args, usize::from(name == "apply"), hook);
    }
}

fn makes_array(callee: &Expr) -> Option<(&'static str, String)> {
    let name = &callee.as_ident()?.sym;
    (name.ends_with("Array") && name.starts_with(char::is_uppercase) || name == "ArrayBuffer")
        .then(|| ("allocate", String::new()))
}

impl Visit for Pass<'_> {
    fn visit_function(&mut self, function: &ast::Function) {
        function.params.visit_with(self);
        if let Some(body) = &function.body {
            self.block(function, body, "is never called");
        }
    }

    fn visit_arrow_expr(&mut self, arrow: &ast::ArrowExpr) {
        arrow.params.visit_with(self);
        let range = range_of(&arrow.body);
        if self.source[range.clone()].starts_with('{') {
            return self.block(arrow, &*arrow.body, "is never called");
        }
        let tick = self.tick(arrow, "is never called");
        self.insert(range.start, format!("({tick}, "));
        match arrow.body.as_expr() {
            Some(result) => self.result(result),
            None => arrow.body.visit_with(self),
        }
        self.insert(range.end, ")");
    }

    fn visit_return_stmt(&mut self, stmt: &ast::ReturnStmt) {
        stmt.arg.iter().for_each(|result| self.result(result));
    }

    fn visit_catch_clause(&mut self, clause: &ast::CatchClause) {
        clause.param.visit_with(self);
        self.block(clause, &clause.body, "is never entered");
    }

    fn visit_switch_case(&mut self, case: &ast::SwitchCase) {
        case.test.visit_with(self);
        if let Some(first) = case.cons.first() {
            let tick = self.tick(case, "is never entered");
            self.insert(range_of(first).start, format!("{tick}; "));
        }
        case.cons.visit_with(self);
    }

    fn visit_stmt(&mut self, stmt: &ast::Stmt) {
        use ast::Stmt::{DoWhile, For, ForIn, ForOf, If, While};
        match stmt {
            If(ast::IfStmt { test, cons, alt, .. }) => {
                self.branch(test);
                cons.visit_with(self);
                alt.visit_with(self);
            }
            While(ast::WhileStmt { test, body, .. }) | DoWhile(ast::DoWhileStmt { test, body, .. }) => {
                test.visit_with(self);
                self.loop_body(stmt, body);
            }
            For(ast::ForStmt { init, test, update, body, .. }) => {
                init.visit_with(self);
                test.visit_with(self);
                update.visit_with(self);
                self.loop_body(stmt, body);
            }
            ForIn(ast::ForInStmt { left, right, body, .. }) | ForOf(ast::ForOfStmt { left, right, body, .. }) => {
                left.visit_with(self);
                right.visit_with(self);
                self.loop_body(stmt, body);
            }
            _ => stmt.visit_children_with(self),
        }
    }

    fn visit_cond_expr(&mut self, expr: &ast::CondExpr) {
        self.branch(&expr.test);
        expr.cons.visit_with(self);
        expr.alt.visit_with(self);
    }

    fn visit_bin_expr(&mut self, expr: &ast::BinExpr) {
        let ast::BinExpr { op, left, right, .. } = expr;
        if let Some(operator) = COMPARISONS.iter().position(|known| known == op) {
            let (slot, left_range, right_range) = (self.reserve(3), range_of(left), range_of(right));
            self.insert(left_range.start, format!(" {}compare({slot}, {operator}, ", self.prefix));
            left.visit_with(self);
            self.edits.push((left_range.end..right_range.start, ", ".into()));
            right.visit_with(self);
            return self.insert(right_range.end, ")");
        }
        match op {
            BinaryOp::LogicalAnd | BinaryOp::LogicalOr => self.branch(left),
            BinaryOp::NullishCoalescing => self.test("nullish", left, ["never nullish", "always nullish"]),
            _ => left.visit_with(self),
        }
        right.visit_with(self);
    }

    fn visit_call_expr(&mut self, call: &ast::CallExpr) {
        if !self.may_recur(call) {
            return self.call(call);
        }
        self.insert(range_of(call).start, format!(" {0}leave({0}enter(), ", self.prefix));
        self.call(call);
        self.insert(range_of(call).end, ")");
    }

    fn visit_new_expr(&mut self, new: &ast::NewExpr) {
        new.callee.visit_with(self);
        self.arguments(new.args.as_deref().unwrap_or_default(), 0, makes_array(&new.callee));
    }

    fn visit_expr_or_spread(&mut self, item: &ast::ExprOrSpread) {
        match item.spread {
            Some(_) => self.wrap("scan", "", &item.expr),
            None => item.expr.visit_with(self),
        }
    }

    fn visit_var_declarator(&mut self, declarator: &ast::VarDeclarator) {
        let takes_rest = declarator.name.as_array().is_some_and(|it| it.elems.iter().flatten().any(ast::Pat::is_rest));
        match declarator.init.as_ref().filter(|_| takes_rest) {
            Some(list) => {
                declarator.name.visit_with(self);
                self.wrap("scan", "", list);
            }
            None => declarator.visit_children_with(self),
        }
    }

    fn visit_spread_element(&mut self, element: &ast::SpreadElement) {
        self.wrap("spread", "", &element.expr);
    }
}
