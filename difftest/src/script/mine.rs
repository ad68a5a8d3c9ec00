//! The constants of a script. Code that treats a value specially nearly always spells it out.

use std::collections::BTreeSet;

use faithful_ir::Num;
use itertools::Itertools;
use serde::Serialize;
use swc_ecma_ast::{self as ast, BinaryOp, Expr, Lit, UnaryOp};
use swc_ecma_visit::{Visit, VisitWith};

use super::Prepared;

/// Of each sort. A look-up table has many more, and they say little.
const MAX_CONSTANTS: usize = 120;
const MAX_STRING: usize = 80;

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
struct Regex {
    source: String,
    flags: String,
}

#[derive(Default)]
pub(super) struct Constants {
    numbers: Vec<Num>,
    strings: Vec<String>,
    names: Vec<String>,
    regexes: Vec<Regex>,
    hashes: bool,
    narrows: bool,
    /// Properties that lead from one object to another, as `next` does in `p = p.next` and `p.next.x`.
    links: Vec<String>,
    /// Whether a loop goes on until two variables are the same, as one around a ring does.
    circles: bool,
    pub has_private_fields: bool,
    identifiers: BTreeSet<String>,
    /// The names that the script gives to functions.
    pub functions: BTreeSet<String>,
}

/// See `js/inputs/mined.ts`.
#[derive(Serialize)]
pub(crate) struct Mined {
    numbers: Vec<Num>,
    strings: Vec<String>,
    names: Vec<String>,
    links: Vec<String>,
    regexes: Vec<Regex>,
    hashes: bool,
    narrows: bool,
    remembers: bool,
}

impl Mined {
    pub fn of(original: &Prepared, rewrite: Option<&Prepared>, precondition: Option<&Prepared>) -> Self {
        let all: Vec<_> =
            [Some(original), rewrite, precondition].into_iter().flatten().map(|it| &it.constants).collect();
        Self {
            numbers: weighted(&all, |it| &it.numbers),
            strings: weighted(&all, |it| &it.strings),
            names: all.iter().flat_map(|it| &it.names).unique().take(MAX_CONSTANTS).cloned().collect(),
            links: original.constants.links.iter().filter(|_| original.constants.circles).unique().cloned().collect(),
            regexes: weighted(&all, |it| &it.regexes),
            hashes: rewrite.is_some_and(|it| it.constants.hashes),
            narrows: rewrite.is_some_and(|it| it.constants.narrows),
            remembers: ["Set", "WeakSet", "WeakMap"].iter().any(|name| original.constants.identifiers.contains(*name)),
        }
    }
}

/// What only one script has comes first, and twice.
fn weighted<T: Clone + Eq + std::hash::Hash>(all: &[&Constants], sort: impl Fn(&Constants) -> &Vec<T>) -> Vec<T> {
    let each = || all.iter().flat_map(|constants| sort(constants).iter().unique());
    let owners = each().counts();
    let (own, shared): (Vec<_>, Vec<_>) = each().unique().partition(|item| owners[item] == 1);
    let own = own.into_iter().take(MAX_CONSTANTS / 2).flat_map(|item| [item, item]);
    own.chain(shared.into_iter().take(MAX_CONSTANTS)).cloned().collect()
}

impl Constants {
    pub fn of(tree: &ast::Script) -> Self {
        let mut constants = Self::default();
        tree.visit_with(&mut constants);
        constants
    }

    /// For names that the script can neither shadow nor refer to.
    pub fn unused_prefix(&self) -> String {
        let mut prefix = String::from("$f_");
        while self.identifiers.iter().any(|name| name.starts_with(&prefix)) {
            prefix.push('_');
        }
        prefix
    }

    fn string(&mut self, text: &str) {
        if !text.is_empty() {
            self.strings.push(text.chars().take(MAX_STRING).collect());
        }
    }
}

/// The value of arithmetic on literals, as in `24 * 60 * 60` or `1 << 16`.
fn fold(expr: &Expr, depth: usize) -> Option<f64> {
    let below = |expr| fold(expr, depth.checked_sub(1)?);
    match expr {
        Expr::Lit(Lit::Num(number)) => Some(number.value),
        Expr::Paren(inner) => below(&inner.expr),
        Expr::Unary(unary) if unary.op == UnaryOp::Minus => Some(0.0 - below(&unary.arg)?),
        Expr::Bin(binary) => {
            let (left, right) = (below(&binary.left)?, below(&binary.right)?);
            match binary.op {
                BinaryOp::Add => Some(left + right),
                BinaryOp::Sub => Some(left - right),
                BinaryOp::Mul => Some(left * right),
                BinaryOp::Div => Some(left / right),
                BinaryOp::Exp => Some(left.powf(right)),
                BinaryOp::LShift => Some(left * right.exp2()),
                _ => None,
            }
        }
        _ => None,
    }
}

fn is_bitwise(expr: &Expr) -> bool {
    use BinaryOp::{BitAnd, BitOr, BitXor, LShift, RShift, ZeroFillRShift};
    let operator = expr.as_bin().map(|it| it.op).or_else(|| expr.as_assign()?.op.to_update());
    matches!(operator, Some(BitAnd | BitOr | BitXor | LShift | RShift | ZeroFillRShift))
        || expr.as_unary().is_some_and(|it| it.op == UnaryOp::Tilde)
}

fn property(expr: &Expr) -> Option<String> {
    Some(expr.as_member()?.prop.as_ident()?.sym.to_string())
}

impl Visit for Constants {
    fn visit_expr(&mut self, expr: &Expr) {
        self.numbers.extend(fold(expr, 8).filter(|number| number.is_finite()).map(Num));
        self.narrows |= is_bitwise(expr);
        if let Expr::Bin(binary) = expr {
            let scales = |side| binary.op == BinaryOp::Mul && fold(side, 2).is_some_and(|factor| factor > 16.0);
            self.hashes |= matches!(binary.op, BinaryOp::BitXor | BinaryOp::LShift)
                || scales(&binary.left)
                || scales(&binary.right);
        }
        expr.visit_children_with(self);
    }

    fn visit_stmt(&mut self, stmt: &ast::Stmt) {
        let test = match stmt {
            ast::Stmt::While(ast::WhileStmt { test, .. }) | ast::Stmt::DoWhile(ast::DoWhileStmt { test, .. }) => {
                Some(test)
            }
            ast::Stmt::For(stmt) => stmt.test.as_ref(),
            _ => None,
        };
        self.circles |= test.and_then(|test| test.as_bin()).is_some_and(|test| {
            matches!(test.op, BinaryOp::NotEqEq | BinaryOp::NotEq)
                && test.right.as_ident().is_some_and(|name| name.sym != "undefined")
        });
        stmt.visit_children_with(self);
    }

    fn visit_assign_expr(&mut self, assignment: &ast::AssignExpr) {
        let stepped = assignment.right.as_member().and_then(|access| access.obj.as_ident());
        if stepped.is_some_and(|from| assignment.left.as_ident().is_some_and(|to| to.sym == from.sym)) {
            self.links.extend(property(&assignment.right));
        }
        assignment.visit_children_with(self);
    }

    fn visit_member_expr(&mut self, access: &ast::MemberExpr) {
        self.links.extend(property(&access.obj).filter(|_| access.prop.is_ident()));
        access.visit_children_with(self);
    }

    fn visit_fn_decl(&mut self, decl: &ast::FnDecl) {
        self.functions.insert(decl.ident.sym.to_string());
        decl.visit_children_with(self);
    }

    fn visit_fn_expr(&mut self, expr: &ast::FnExpr) {
        self.functions.extend(expr.ident.as_ref().map(|name| name.sym.to_string()));
        expr.visit_children_with(self);
    }

    fn visit_var_declarator(&mut self, declarator: &ast::VarDeclarator) {
        if declarator.init.as_ref().is_some_and(|value| value.is_arrow() || value.is_fn_expr()) {
            self.functions.extend(declarator.name.as_ident().map(|name| name.sym.to_string()));
        }
        declarator.visit_children_with(self);
    }

    fn visit_str(&mut self, text: &ast::Str) {
        self.string(&text.value.to_string_lossy());
    }

    fn visit_tpl_element(&mut self, element: &ast::TplElement) {
        if let Some(text) = &element.cooked {
            self.string(&text.to_string_lossy());
        }
    }

    fn visit_regex(&mut self, regex: &ast::Regex) {
        self.regexes.push(Regex { source: regex.exp.to_string(), flags: regex.flags.to_string() });
    }

    /// The message of an error is not something that the code looks for.
    fn visit_new_expr(&mut self, new: &ast::NewExpr) {
        let known = self.strings.len();
        new.visit_children_with(self);
        match new.callee.as_ident().map(|name| name.sym.as_str()) {
            Some("RegExp") => {
                let source = self.strings.get(known).cloned();
                self.regexes.extend(source.map(|source| Regex { source, flags: String::new() }));
            }
            Some(name) if name.ends_with("Error") => self.strings.truncate(known),
            _ => {}
        }
    }

    fn visit_ident(&mut self, name: &ast::Ident) {
        // Where a narrow element overflows.
        let limit = match name.sym.as_str() {
            "Int8Array" => Some(128.0),
            "Uint8Array" | "Uint8ClampedArray" => Some(256.0),
            "Int16Array" => Some(32_768.0),
            "Uint16Array" => Some(65_536.0),
            "Float32Array" => Some(16_777_217.0),
            "Int32Array" => Some(2_147_483_648.0),
            "Uint32Array" => Some(4_294_967_296.0),
            _ => None,
        };
        self.narrows |= limit.is_some();
        self.numbers.extend(limit.map(Num));
        if self.identifiers.insert(name.sym.to_string()) && name.sym == "URL" {
            // `new URL` throws on nearly every other string.
            self.strings.extend(["https://a.example/", "http://u:p@b.example:81/a/b?x=1&y#z"].map(String::from));
        }
    }

    fn visit_private_name(&mut self, _: &ast::PrivateName) {
        self.has_private_fields = true;
    }

    /// The name of a method is not a key of the data.
    fn visit_callee(&mut self, callee: &ast::Callee) {
        match callee.as_expr().and_then(|expr| expr.as_member()) {
            Some(ast::MemberExpr { obj, prop: ast::MemberProp::Ident(method), .. }) => {
                self.hashes |= method.sym == "imul";
                self.narrows |= method.sym == "imul" || method.sym == "fround";
                obj.visit_with(self);
            }
            _ => callee.visit_children_with(self),
        }
    }

    fn visit_ident_name(&mut self, name: &ast::IdentName) {
        if name.sym != "length" && name.sym != "prototype" {
            self.names.push(name.sym.to_string());
        }
    }

    fn visit_assign_pat_prop(&mut self, property: &ast::AssignPatProp) {
        self.names.push(property.key.sym.to_string());
        property.visit_children_with(self);
    }
}
