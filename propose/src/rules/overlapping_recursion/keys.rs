//! How a parameter that changes from call to call picks an entry of the table.

use faithful_translate::syntax::{bare, static_key};
use itertools::Itertools;
use swc_common::{Span, Spanned};
use swc_ecma_ast::*;

use crate::code::shapes::*;
use crate::code::{Code, Node, Shape, array_of};

type Call<'a> = (&'a Expr, Vec<&'a Expr>);

/// Fields that lead down a tree, in which no node is reached twice.
const BRANCHES: [&str; 6] = ["child", "left", "right", "items", "replies", "sub"];

pub struct Key {
    pub text: String,
    written_type: String,
    /// A number, which indexes an array. Any number can: the array then works as a dictionary.
    pub is_index: bool,
    /// The length of a list that only ever loses elements at one end.
    pub is_length: bool,
    /// Whether the result for -0 might differ from that for 0.
    pub shows_sign: bool,
    /// Whether it moves by constants, so that it takes few values.
    pub is_dense: bool,
}

pub fn is_primitive(shapes: &[Shape]) -> bool {
    shapes
        .iter()
        .all(|shape| matches!(shape, Shape::String | Shape::Word(_) | Shape::Number | Shape::Boolean | Shape::Nullish))
}

/// Whether one value of this type cannot hold two results, so that sharing them inside one call does not show.
pub fn is_flat(code: &Code, written: &str) -> bool {
    let is_list = |shape: &Shape| match shape {
        Shape::Array(element) => is_primitive(&code.shapes(element)),
        other => is_primitive(std::slice::from_ref(other)),
    };
    code.shapes(written).iter().all(|shape| match shape {
        Shape::Fields(fields) => {
            let others = fields.iter().map(|(_, field)| code.shapes(field)).filter(|shapes| !is_primitive(shapes));
            others.at_most_one().is_ok_and(|only| only.iter().flatten().all(is_list))
        }
        other => is_list(other),
    })
}

pub fn variable(parameter: &Pat) -> Option<&Ident> {
    Some(&parameter.as_assign().map_or(parameter, |default| &default.left).as_ident()?.id)
}

impl Key {
    /// `rest` is the code after the table is read.
    pub fn of<'a>(
        code: &Code<'a>,
        parameter: &'a Pat,
        position: usize,
        calls: &[Call<'a>],
        rest: Span,
    ) -> Option<Self> {
        let name = variable(parameter).filter(|name| !code.is_reassigned(&name.to_id()))?;
        let (id, text) = (name.to_id(), name.sym.to_string());
        let uses: Vec<_> = code.uses(&id).iter().filter(|found| rest.contains(found.span())).copied().collect();
        let written = annotation(parameter).map(|written| code.slice(&written.type_ann).to_string());
        let written_type = written.or_else(|| code.type_of(code.uses(&id).first()?.expr()?))?;
        let arguments: Vec<_> = calls.iter().filter_map(|(_, arguments)| arguments.get(position).copied()).collect();
        let is_optional = parameter.as_ident().is_some_and(|name| name.optional);
        let shapes = Some(code.shapes(&written_type)).filter(|_| !is_optional)?;
        let is_step = |argument: &&'a Expr| {
            let moved = bare(argument).as_bin().filter(|moved| number(&moved.right).is_some());
            is_variable(moved.map_or(argument, |moved| &moved.left), &id)
        };
        let (is_index, is_dense) = (shapes == [Shape::Number], arguments.iter().all(is_step));
        let key = Self { text, written_type, is_index, is_length: false, shows_sign: false, is_dense };
        let mut ends = arguments
            .iter()
            .filter(|argument| !is_variable(argument, &id))
            .map(|argument| shortened(code, argument, &id));
        let is_part = matches!(ends.all_equal_value(), Ok(Some(_))) && arguments.len() == calls.len();
        let by_length = |key: Self| Self {
            text: format!("{}.length", key.text),
            is_index: true,
            is_length: true,
            is_dense: true,
            ..key
        };
        if is_part && shapes == [Shape::String] {
            return Some(by_length(key));
        }
        if is_primitive(&shapes) {
            let are_blind = |uses: &[Node<'a>], arguments: &[&'a Expr]| {
                uses.iter().all(|found| found.expr().is_some_and(|expr| hides_sign(code, expr, arguments)))
            };
            // A sign that is passed on may still show in a base case.
            let shows_sign =
                shapes.contains(&Shape::Number) && !are_blind(&uses, &[]) && !are_blind(code.uses(&id), &arguments);
            return arguments
                .iter()
                .all(|argument| !never_repeats(code, argument, &shapes))
                .then_some(Self { shows_sign, ..key });
        }
        if let [Shape::Array(_)] = shapes[..] {
            let is_passed = |found: &Node| arguments.iter().any(|argument| argument.span() == found.span());
            let is_read = uses.iter().all(|found| is_passed(found) || code.only_reads(*found));
            return (is_part && is_read).then(|| by_length(key));
        }
        let is_node = shapes.iter().all(|shape| matches!(shape, Shape::Fields(_) | Shape::Nullish));
        let mut fields =
            uses.iter().filter_map(|found| static_key(&access(code.tree.user(found.expr()?)?.expr()?)?.prop));
        let is_tree = fields.any(|field| BRANCHES.iter().any(|word| field.to_lowercase().contains(word)));
        (is_node && !is_tree && !arguments.iter().any(|argument| code.is_fresh(code.resolved(argument)))).then_some(key)
    }

    pub fn table_type(&self, entry: &str) -> String {
        if self.is_index { array_of(entry) } else { format!("Map<{}, {entry}>", self.written_type) }
    }

    pub fn read(&self, table: &str) -> String {
        if self.is_index { format!("{table}[{}]", self.text) } else { format!("{table}.get({})", self.text) }
    }

    pub fn write(&self, table: &str, value: &str) -> String {
        if self.is_index {
            format!("{table}[{}] = {value}", self.text)
        } else {
            format!("{table}.set({}, {value})", self.text)
        }
    }
}

/// Whether `argument` is `list` without elements at the front (`true`) or at the back.
fn shortened<'a>(code: &Code<'a>, argument: &'a Expr, list: &Id) -> Option<bool> {
    if let Some(slice) = method_call(code.resolved(argument))
        .filter(|slice| matches!(slice.name, "slice" | "substring") && is_variable(slice.receiver, list))
    {
        return match slice.arguments[..] {
            [_] => Some(true),
            [start, _] => (number(start)? == 0.0).then_some(false),
            _ => None,
        };
    }
    let id = ident(argument).map(Ident::to_id).filter(|id| !code.is_reassigned(id))?;
    let Node::Declarator(VarDeclarator { name: Pat::Array(pattern), init: Some(whole), .. }) = code.binding(&id)?.owner
    else {
        return None;
    };
    let rest = pattern.elems.last()?.as_ref()?.as_rest()?.arg.as_ident()?;
    (rest.to_id() == id && is_variable(whole, list)).then_some(true)
}

/// Halving a range, building up a path, or going down to each child by its own id gives each call an argument of its own.
fn never_repeats<'a>(code: &Code<'a>, argument: &'a Expr, shapes: &[Shape]) -> bool {
    let value = code.resolved(argument);
    let is_middle = ident(argument).is_some_and(|name| name.sym.starts_with("mid"));
    let is_child = ["id", "name"].iter().any(|field| field_of(value, field).is_some_and(Expr::is_ident));
    is_middle
        || is_child
        || shapes == [Shape::String] && (value.is_tpl() || value.as_bin().is_some_and(|sum| sum.op == BinaryOp::Add))
}

/// Whether what uses `expr` does the same for 0 and -0. So does the recursion, for `arguments`, by induction.
fn hides_sign<'a>(code: &Code<'a>, expr: &'a Expr, arguments: &[&'a Expr]) -> bool {
    use BinaryOp::*;
    let user = match code.tree.user(expr) {
        _ if arguments.iter().any(|argument| same(argument, expr)) => return true,
        Some(Node::Expr(user)) => bare(user),
        Some(Node::Declarator(VarDeclarator { name: Pat::Ident(name), .. })) => {
            return code.uses(&name.to_id()).iter().all(|found| {
                let is_step = |user: Node| user.expr().is_some_and(Expr::is_update);
                found.span().lo > expr.span().hi
                    && found.expr().is_some_and(|alias| {
                        code.tree.user(alias).is_some_and(is_step) || hides_sign(code, alias, arguments)
                    })
            });
        }
        _ => return false,
    };
    match user {
        Expr::Bin(binary) => match binary.op {
            Lt | LtEq | Gt | GtEq | EqEq | EqEqEq | NotEq | NotEqEq => true,
            Add | Sub
                if [&binary.left, &binary.right].iter().any(|side| number(side).is_some_and(|value| value != 0.0)) =>
            {
                true
            }
            Add | Sub | Mul => hides_sign(code, user, arguments),
            _ => false,
        },
        Expr::Tpl(_) => true,
        _ if access(user).is_some() => access(user).is_some_and(|access| !same(&access.obj, expr)),
        _ => method_call(user).is_some_and(|method| {
            matches!(method.name, "slice" | "substring" | "charAt" | "charCodeAt" | "at" | "startsWith" | "get" | "has")
        }),
    }
}
