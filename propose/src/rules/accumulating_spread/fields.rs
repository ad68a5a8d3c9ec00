//! An accumulator that is a record or a tuple becomes one variable for each field, and each can then grow in place.

use faithful_translate::syntax::{bare, bound, static_key};
use itertools::Itertools;
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::growth::items;
use super::mutable;
use super::reduction::Reduction;
use crate::code::shapes::*;
use crate::code::{Code, Node, Shape, paths};
use crate::patch::{END, Edit, Patch};

struct Field<'a> {
    key: String,
    name: String,
    /// Where the callback reads it.
    reads: Vec<Node<'a>>,
}

type Entry<'a> = (String, Node<'a>);

/// What an object literal starts by spreading, and the named or numbered values of a literal.
fn entries(literal: &Expr) -> Option<(Option<&Expr>, Vec<Entry<'_>>)> {
    if let Some(all) = items(literal) {
        let each =
            all.into_iter().enumerate().map(|(at, (item, spread))| (!spread).then(|| (at.to_string(), item.into())));
        return Some((None, each.collect::<Option<_>>()?));
    }
    let properties = &bare(literal).as_object()?.props;
    let base = properties.first()?.as_spread().map(|spread| &*spread.expr);
    let each = properties[usize::from(base.is_some())..].iter().map(|property| match &**property.as_prop()? {
        Prop::Shorthand(name) => Some((name.sym.to_string(), Node::Shorthand(name))),
        Prop::KeyValue(pair) => Some((pair.key.as_ident()?.sym.to_string(), Node::Expr(&pair.value))),
        _ => None,
    });
    Some((base, each.collect::<Option<_>>()?))
}

/// The one-step variables of a pattern, by key.
fn taken_apart(pattern: &Pat) -> Option<Vec<(String, Id)>> {
    let all = Some(paths(pattern)).filter(|all| all.len() == bound(pattern).len())?;
    all.into_iter()
        .map(|path| Some((path.steps.into_iter().exactly_one().ok().filter(|_| path.is_exact)?, path.id)))
        .collect()
}

pub fn split<'a>(reduction: &Reduction<'a, '_>) -> Option<Patch<'a>> {
    let Reduction { code, expr, start, function, .. } = *reduction;
    // Another's value is the result of no steps. Any step then gives each field its value, so the fields may be copied.
    let is_borrowed = reduction.is_borrowed() && is_path(reduction.array);
    let (base, firsts) = entries(if is_borrowed { sole_result(function)? } else { start })?;
    let anchor = reduction.anchor().filter(|_| !firsts.is_empty() && (is_borrowed || base.is_none()))?;
    let destination = anchor
        .stmt()
        .and_then(sole_declarator)
        .filter(|declarator| !is_borrowed && declarator.init.as_deref().is_some_and(|value| same(value, expr)));
    let given = destination.and_then(|declarator| taken_apart(&declarator.name));
    let mut split = Split::new(reduction, &firsts, given.as_deref().unwrap_or_default())?;
    let repeated = reduction.as_loop(split.edits.clone(), |result| split.step(result))?;
    let accounted = split.wholes + split.fields.iter().map(|field| field.reads.len()).sum::<usize>();
    if accounted != bound(reduction.total).iter().map(|name| code.uses(&name.to_id()).len()).sum::<usize>() {
        return None;
    }
    let shapes = reduction.written_type().map(|written| code.shapes(&written)).unwrap_or_default();
    let declarations = split.fields.iter().zip(&firsts).map(|(field, (_, first))| {
        let declared = match &shapes[..] {
            [Shape::Fields(all)] => all.iter().find(|(key, _)| *key == field.key).map(|(_, written)| written.clone()),
            _ => None,
        };
        let written = declared.or_else(|| code.type_of(field.reads.first()?.expr()?));
        let written = written.filter(|written| !matches!(&**written, "number" | "string" | "boolean"));
        let value = match first.expr().map(bare) {
            Some(next) if is_borrowed => {
                let old = format!("{}.{}", code.text(start), field.key);
                let opening =
                    code.slice(&next.span().with_hi(field.reads.first().map_or(next.span(), |read| read.span()).lo));
                match opening.replace(char::is_whitespace, "").as_str() {
                    "[..." => format!("[...{old}]"),
                    "{..." => format!("{{ ...{old} }}"),
                    _ => old,
                }
            }
            Some(value) if written.is_some() => code.text(value),
            _ => code.text(&first.span()),
        };
        let typing = written.map(|written| code.typed(format!(": {}", mutable(&written)))).unwrap_or_default();
        format!("let {}{typing} = {value}{END}\n", field.name)
    });
    let statements = declarations.collect::<String>() + &repeated;
    if given.is_some_and(|given| given.iter().all(|(_, id)| split.fields.iter().any(|field| id.0 == *field.name))) {
        return Some(Patch::of([code.replacing_statement(anchor.stmt()?, &statements)]));
    }
    let picked = code.tree.user(expr).and_then(Node::expr).filter(|_| !is_borrowed).and_then(|user| {
        let key = key_of(user, expr)?;
        Some((user, split.fields.iter().find(|field| field.key == key)?))
    });
    if let Some((user, field)) = picked {
        return reduction.patch(statements, &field.name, user, field.name.clone());
    }
    let pair = |Field { key, name, .. }: &Field| if key == name { key.clone() } else { format!("{key}: {name}") };
    let mut result = match bare(if is_borrowed { sole_result(function)? } else { start }) {
        Expr::Array(_) if is_borrowed => return None,
        Expr::Array(_) => format!("[{}]", split.fields.iter().map(|field| &field.name).join(", ")),
        _ => {
            let rest = base.map(|_| format!("...{}", code.text(start)));
            format!("{{ {} }}", rest.into_iter().chain(split.fields.iter().map(pair)).join(", "))
        }
    };
    if is_borrowed {
        result = format!("{}.length > 0 ? {result} : {}", code.text(reduction.array), code.text(start));
    }
    reduction.patch(statements, &split.fields[0].name, expr, result)
}

/// The key in `whole.key` or `whole[0]`.
fn key_of(member: &Expr, whole: &Expr) -> Option<String> {
    let key = &access(member).filter(|access| same(&access.obj, whole))?.prop;
    static_key(key).or_else(|| Some(number(&key.as_computed()?.expr)?.to_string()))
}

struct Split<'a, 'c> {
    code: &'c Code<'a>,
    total: Option<Id>,
    fields: Vec<Field<'a>>,
    edits: Vec<Edit>,
    /// How many uses of the accumulator pass it on whole.
    wholes: usize,
}

impl<'a, 'c> Split<'a, 'c> {
    fn new(reduction: &Reduction<'a, 'c>, firsts: &[Entry<'a>], given: &[(String, Id)]) -> Option<Self> {
        let code = reduction.code;
        let total = reduction.total.as_ident().map(|name| name.to_id());
        let aliases = if total.is_some() { Vec::new() } else { taken_apart(reduction.total)? };
        let outermost = code.tree.ancestors(reduction.expr).filter_map(Node::function).last()?;
        let (mut fields, mut edits) = (Vec::<Field>::new(), Vec::new());
        for (key, _) in firsts {
            let own: Vec<_> = given.iter().chain(&aliases).filter(|(own, _)| own == key).map(|(_, id)| id).collect();
            let wish = own.first().map_or(key.clone(), |id| id.0.to_string());
            let wish = if Ident::verify_symbol(&wish).is_ok() { wish } else { format!("part{key}") };
            let mut names = code.tree.inside(outermost).filter_map(Node::ident);
            let is_taken = names.any(|name| name.sym == wish && !own.contains(&&name.to_id()));
            let name = if is_taken { code.fresh(&wish, reduction.expr.span()) } else { wish };
            let members = total.iter().flat_map(|id| code.uses(id)).filter_map(|found| {
                let member = code.tree.user(found.expr()?)?.expr()?;
                (key_of(member, found.expr()?)? == *key).then_some(Node::Expr(member))
            });
            let named = aliases.iter().filter(|(own, _)| own == key).flat_map(|(_, id)| code.uses(id)).copied();
            let reads: Vec<_> = members.chain(named).collect();
            edits.extend(reads.iter().filter(|read| code.slice(&read.span()) != name).map(|read| match read {
                Node::Shorthand(short) => Edit::new(short.span, format!("{}: {name}", short.sym)),
                _ => Edit::new(read.span(), &name),
            }));
            fields.push(Field { key: key.clone(), name, reads });
        }
        Some(Self { code, total, fields, edits, wholes: 0 })
    }

    fn is_whole(&mut self, expr: &Expr) -> bool {
        let is_whole = self.total.as_ref().is_some_and(|id| is_variable(expr, id));
        self.wholes += usize::from(is_whole);
        is_whole
    }

    /// The assignments that give the variables the fields of `result`.
    fn step(&mut self, result: &'a Expr) -> Option<String> {
        let code = self.code;
        if self.is_whole(result) {
            return Some(String::new());
        }
        if let Expr::Cond(choice) = bare(result) {
            let (then, otherwise) = (self.step(&choice.cons)?, self.step(&choice.alt)?);
            return Some(super::growth::chosen(code, &choice.test, &then, &otherwise, |part| {
                code.render(part.span(), self.edits.clone())
            }));
        }
        let (base, values) = entries(result)?;
        // Without the old value first, the order of the keys is this literal's own.
        let is_complete = values.iter().map(|(key, _)| key).eq(self.fields.iter().map(|field| &field.key));
        base.map_or(is_complete, |base| self.is_whole(base)).then_some(())?;
        let fields = values.iter().map(|(key, value)| Some((self.fields.iter().find(|it| it.key == *key)?, *value)));
        let mut left: Vec<_> = fields.collect::<Option<_>>()?;
        left.retain(|(field, value)| !field.reads.contains(value));
        let mut assignments = Vec::new();
        while !left.is_empty() {
            // Each value was computed from the old fields, so a field is assigned after all that read it.
            let is_read = |at: usize| {
                let mut others = left.iter().enumerate().filter(|(other, _)| *other != at);
                others.any(|(_, (_, value))| left[at].0.reads.iter().any(|read| value.span().contains(read.span())))
            };
            let next = (0..left.len()).find(|&at| !is_read(at))?;
            left[..next].iter().all(|(_, value)| code.is_quiet(*value)).then_some(())?;
            let (field, value) = left.remove(next);
            let text = match value {
                Node::Shorthand(_) if self.fields.iter().any(|other| other.reads.contains(&value)) => return None,
                _ => code.render(value.span(), self.edits.clone()),
            };
            assignments.push(format!("{} = {text}{END}", field.name));
        }
        Some(assignments.join("\n"))
    }
}
