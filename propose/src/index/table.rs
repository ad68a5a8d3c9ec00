//! Writes the code that builds an index.

use faithful_ir::Invariant;
use itertools::Itertools;
use swc_ecma_ast::{BinaryOp, Expr, Stmt};

use super::{Keys, Lookup};
use crate::code::shapes::*;
use crate::code::{Code, Node, Shape, array_of, capitalised, singular, uncapitalised};
use crate::patch::{END, Edit, Patch, block};

/// What an index holds for each key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Table {
    /// Nothing: it is a `Set`.
    Keys,
    First,
    Last,
    FirstPosition,
    LastPosition,
    /// How many elements have it, or the sum of their terms.
    Count,
    Groups,
    Positions,
}

/// Edits that use an index, given its name.
type Rewrite<'a, 'c> = Box<dyn Fn(&Lookup<'a>, &str) -> Vec<Edit> + 'c>;

/// A scan, the index that it needs, and how it reads with that.
pub struct Request<'a, 'c> {
    pub lookup: Lookup<'a>,
    table: Table,
    rewrite: Rewrite<'a, 'c>,
}

impl<'a, 'c> Request<'a, 'c> {
    pub fn new(lookup: Lookup<'a>, table: Table, rewrite: impl Fn(&Lookup<'a>, &str) -> Vec<Edit> + 'c) -> Self {
        Self { lookup, table, rewrite: Box::new(rewrite) }
    }
}

/// Builds the index of the first request, and uses it for all requests that need the same one.
pub fn indexed<'a: 'c, 'c>(code: &Code<'a>, mut requests: impl Iterator<Item = Request<'a, 'c>>) -> Option<Patch<'a>> {
    let (first, builder) =
        requests.find_map(|request| Builder::new(code, &request).map(|builder| (request, builder)))?;
    let mut patch = Patch::default();
    patch.hint(&builder.name, if first.table == Table::Keys { Invariant::Members } else { Invariant::Index });
    patch.edits.extend((first.rewrite)(&first.lookup, &builder.name));
    let owner = || super::owner::instead(code, &first.lookup, &builder.name, &builder.declaration());
    if let Some(edits) = (first.table == Table::First).then(owner).flatten() {
        patch.edits.extend(edits);
        return Some(patch);
    }
    patch.before(first.lookup.anchor, builder.declaration());
    for &(stmt, added) in &first.lookup.pushes {
        patch.edits.push(code.replacing_statement(stmt, &builder.push(stmt, added)));
    }
    let mut sites = vec![first.lookup.site.span()];
    for request in requests {
        let span = request.lookup.site.span();
        let is_same = request.lookup.anchor == first.lookup.anchor
            && Builder::new(code, &request).is_some_and(|other| other.identity() == builder.identity());
        if is_same && !sites.iter().any(|known| known.contains(span) || span.contains(*known)) {
            patch.edits.extend((request.rewrite)(&request.lookup, &builder.name));
            sites.push(span);
        }
    }
    Some(patch)
}

struct Builder<'a, 'c> {
    code: &'c Code<'a>,
    lookup: Lookup<'a>,
    table: Table,
    name: String,
    /// `<Key, Value>`, or nothing in JavaScript.
    type_arguments: String,
    element_type: Option<String>,
}

impl<'a, 'c> Builder<'a, 'c> {
    fn new(code: &'c Code<'a>, request: &Request<'a, '_>) -> Option<Self> {
        let (lookup, table) = (request.lookup.clone(), request.table);
        let element_type = code.element_type(lookup.array);
        let own = lookup.key.map_or_else(
            || element_type.clone(),
            |key| match &lookup.keys {
                Keys::One => code.type_of(key),
                Keys::Either(other) => {
                    let (own, other) = (code.type_of(key)?, code.type_of(other)?);
                    Some(own.split(" | ").chain(other.split(" | ")).unique().join(" | "))
                }
                Keys::Members(None) => code.element_type(key),
                Keys::Members(Some((_, inner))) => code.type_of(inner),
            },
        );
        let key = match own.zip(code.type_of(lookup.probe)) {
            Some((own, asked)) if own.split(" | ").any(|member| member == asked) || own == asked => own,
            Some((own, asked)) if asked.split(" | ").any(|member| member == own) => asked,
            Some((own, asked)) if !own.contains("=>") => format!("{own} | {asked}"),
            _ => "unknown".into(),
        };
        let needs_types = !code.typed(key.clone()).is_empty();
        let value = match table {
            Table::Keys => String::new(),
            _ if !needs_types => String::new(),
            Table::First | Table::Last => format!(", {}", element_type.clone()?),
            Table::Groups => format!(", {}", array_of(element_type.as_ref()?)),
            Table::FirstPosition | Table::LastPosition | Table::Count => ", number".into(),
            Table::Positions => ", number[]".into(),
        };
        let name = code.fresh(&name(code, &lookup, table), lookup.site.span());
        Some(Self { code, lookup, table, name, type_arguments: code.typed(format!("<{key}{value}>")), element_type })
    }

    /// Equal for two builders of one index, whatever they call the element.
    fn identity(&self) -> (Table, &str, String, &str) {
        (self.table, self.code.slice(self.lookup.array), self.entry("_", "_"), &self.type_arguments)
    }

    fn fresh(&self, wish: &str) -> String {
        // The loop that builds the index is a scope of its own, so only what the scan itself mentions can clash.
        let mentioned = || self.code.tree.inside(self.lookup.site).filter_map(Node::ident).any(|name| name.sym == wish);
        if self.lookup.pushes.is_empty() && !mentioned() {
            wish.into()
        } else {
            self.code.fresh(wish, self.lookup.site.span())
        }
    }

    fn key(&self, element: &str) -> String {
        let written = self.lookup.lambda.as_ref().zip(self.lookup.key);
        written.map_or(element.into(), |(lambda, key)| lambda.text(self.code, key, element, Tightness::Loose))
    }

    fn declaration(&self) -> String {
        let Self { code, lookup, name, type_arguments, .. } = self;
        let class = if self.table == Table::Keys { "Set" } else { "Map" };
        let empty = format!("const {name} = new {class}{type_arguments}(){END}");
        if !lookup.pushes.is_empty() && is_empty_array(code.resolved(lookup.array)) {
            return empty;
        }
        let element = lookup.element(code);
        let array = |needs| {
            let absent = || {
                parenthesised(
                    format!("{} ?? []", code.operand(lookup.array, Tightness::Comparison)),
                    Tightness::Loose,
                    needs,
                )
            };
            if lookup.may_be_absent { absent() } else { code.operand(lookup.array, needs) }
        };
        match self.table {
            Table::Keys if lookup.fixed.is_empty() && !lookup.skips_nan && matches!(lookup.keys, Keys::One) => {
                let key = self.key(&element);
                let keys = if key == element {
                    array(Tightness::Loose)
                } else {
                    format!("{}.map({} {key})", array(Tightness::Atom), code.style.arrow(&element))
                };
                let is_inferred = lookup.key.is_none() && !lookup.may_be_absent
                    || lookup
                        .key
                        .is_some_and(|key| code.type_of(key).is_some_and(|own| *type_arguments == format!("<{own}>")));
                format!("const {name} = new Set{}({keys}){END}", if is_inferred { "" } else { type_arguments })
            }
            Table::FirstPosition | Table::LastPosition | Table::Positions => {
                let position = self.fresh("position");
                let (array, body) = (array(Tightness::Atom), block(&self.entry(&element, &position)));
                let guard = if array.starts_with(['(', '[']) { code.style.guard() } else { "" };
                format!("{empty}\n{guard}{array}.forEach(({element}, {position}) => {body}){END}")
            }
            _ => format!(
                "{empty}\nfor (const {element} of {}) {}",
                array(Tightness::Loose),
                block(&self.entry(&element, ""))
            ),
        }
    }

    /// The statements that enter one element.
    fn entry(&self, element: &str, position: &str) -> String {
        let Self { code, lookup, .. } = self;
        let fixed = lookup.lambda.iter().flat_map(|lambda| {
            lookup.fixed.iter().map(|&condition| lambda.condition(code, condition, element, Tightness::And))
        });
        let (fixed, key): (Vec<_>, _) = (fixed.collect(), self.key(element));
        let (Some(lambda), Some(own)) = (&lookup.lambda, lookup.key) else {
            return self.filed(key, element, position, fixed, "");
        };
        // An element that has one key twice still matches once.
        let counts = matches!(self.table, Table::Count | Table::Groups | Table::Positions);
        let body = match &lookup.keys {
            Keys::One => return self.filed(key, element, position, fixed, ""),
            Keys::Either(other) => {
                let [left, right] = [*other, own].map(|key| lambda.text(code, key, element, Tightness::Unary));
                let differs = counts.then(|| format!("{left} !== {right}")).into_iter().collect();
                let second = self.filed(left, element, position, differs, "other");
                format!("{}\n{second}", self.filed(key, element, position, Vec::new(), ""))
            }
            Keys::Members(member) => {
                let mut list = lambda.text(code, own, element, Tightness::Atom);
                if code.shapes_of(own).contains(&Shape::Nullish) {
                    list = if member.is_some() { format!("({list} ?? [])") } else { format!("{list} ?? []") };
                }
                if let Some((inner, key)) = member {
                    let each = inner.name().unwrap_or("member");
                    list +=
                        &format!(".map({} {})", code.style.arrow(each), inner.text(code, key, each, Tightness::Loose));
                }
                let wish = code.noun(member.as_ref().map_or(own, |(_, key)| key));
                let wish = wish.and_then(|noun| if member.is_some() { Some(noun) } else { singular(&noun) });
                let key = wish.filter(|wish| wish != element && *wish == self.fresh(wish));
                let key = key.unwrap_or_else(|| self.fresh("key"));
                let head = format!("for (const {key} of {})", if counts { format!("new Set({list})") } else { list });
                code.style.clause(&head, &self.filed(key, element, position, Vec::new(), ""))
            }
        };
        code.style.when(&fixed, &body)
    }

    /// The statements that enter an element under one key, on the conditions `outer`. Their names start with `prefix`.
    fn filed(&self, mut key: String, element: &str, position: &str, mut outer: Vec<String>, prefix: &str) -> String {
        let Self { code, lookup, name, .. } = self;
        let local = |word: &str| self.fresh(&uncapitalised(&format!("{prefix}{}", capitalised(word))));
        let mut naming = String::new();
        let is_used_once = matches!(self.table, Table::Keys | Table::Last | Table::LastPosition) && !lookup.skips_nan;
        if !is_used_once && !key.chars().all(|c| c.is_alphanumeric() || "_$.?".contains(c)) {
            let own = local("key");
            naming = format!("const {own} = {}{END}\n", std::mem::replace(&mut key, own.clone()));
        }
        let mut inner = if naming.is_empty() { std::mem::take(&mut outer) } else { Vec::new() };
        inner.extend(lookup.skips_nan.then(|| format!("!Number.isNaN({key})")));
        inner.extend(matches!(self.table, Table::First | Table::FirstPosition).then(|| format!("!{name}.has({key})")));
        let store = match self.table {
            Table::Keys => format!("{name}.add({key}){END}"),
            Table::First | Table::Last => format!("{name}.set({key}, {element}){END}"),
            Table::FirstPosition | Table::LastPosition => format!("{name}.set({key}, {position}){END}"),
            Table::Count => {
                let term = lookup.term.as_ref().map_or("1".into(), |(lambda, term)| {
                    let is_product = term.as_bin().is_some_and(|term| matches!(term.op, BinaryOp::Mul | BinaryOp::Div));
                    lambda.text(code, term, element, if is_product { Tightness::Loose } else { Tightness::Unary })
                });
                format!("{name}.set({key}, ({name}.get({key}) ?? 0) + {term}){END}")
            }
            Table::Groups | Table::Positions => {
                let (group, member) = (local("group"), if self.table == Table::Groups { element } else { position });
                let add = code.style.either(
                    &group,
                    &format!("{group}.push({member}){END}"),
                    &format!("{name}.set({key}, [{member}]){END}"),
                );
                format!("const {group} = {name}.get({key}){END}\n{add}")
            }
        };
        code.style.when(&outer, &(naming + &code.style.when(&inner, &store)))
    }

    /// A `push` statement, followed by the entry of what it adds.
    fn push(&self, stmt: &'a Stmt, added: &'a Expr) -> String {
        let (code, array) = (self.code, self.code.text(self.lookup.array));
        let position = format!("{array}.length - 1");
        let is_one_of_several = self.lookup.pushes.len() > 1;
        let all = if is_path(added) {
            format!("{}\n{}", code.text(stmt), self.entry(&code.text(added), &position))
        } else {
            let own =
                code.noun(self.lookup.array).and_then(|noun| singular(&noun)).filter(|name| *name == self.fresh(name));
            let element = own.unwrap_or_else(|| self.fresh("added"));
            let written = self.element_type.as_ref().map(|text| code.typed(format!(": {text}"))).unwrap_or_default();
            format!(
                "const {element}{written} = {}{END}\n{array}.push({element}){END}\n{}",
                code.text(added),
                self.entry(&element, &position)
            )
        };
        // Two pushes in one block would declare the same names.
        if is_one_of_several && all.contains("const ") && code.is_in_block(stmt.into()) { block(&all) } else { all }
    }
}

fn name<'a>(code: &Code<'a>, lookup: &Lookup<'a>, table: Table) -> String {
    let mut many = code.noun(lookup.array).unwrap_or_else(|| "items".into());
    // `fallbackCatalogByKey`, for the entries whose locale is `fallback`.
    let chosen = lookup.fixed.iter().filter_map(|condition| condition.equality()).flatten().find(|side| {
        ident(side).is_some()
            && lookup.lambda.as_ref().is_some_and(|lambda| !lambda.uses_element(code, side))
            && global_name(side).is_none()
    });
    if let Some(word) = chosen.and_then(|side| code.noun(side)) {
        many = word + &capitalised(&many);
    }
    let one = singular(&many).unwrap_or_else(|| many.clone());
    let is_element = |key: &&Expr| code.noun(key).as_deref() == lookup.lambda.as_ref().and_then(|lambda| lambda.name());
    let noun = |key| match &lookup.keys {
        Keys::One => code.noun(key),
        Keys::Either(_) => code.noun(lookup.probe),
        Keys::Members(_) => code.noun(key).map(|list| singular(&list).unwrap_or(list)),
    };
    let key =
        lookup.key.filter(|key| !is_element(key)).map(|key| capitalised(&noun(key).unwrap_or_else(|| "key".into())));
    let total = lookup.term.as_ref().map(|(_, term)| code.noun(term).unwrap_or_else(|| "total".into()));
    match (table, key) {
        (Table::Keys, Some(key)) => format!("{one}{key}{}", if key.ends_with(['s', 'y']) { "Set" } else { "s" }),
        (Table::Keys, None) => format!("{one}Set"),
        (Table::Count, Some(key)) => format!("{}By{key}", total.as_deref().unwrap_or("count")),
        (Table::Positions, Some(key)) => format!("{one}PositionsBy{key}"),
        (Table::Count, None) => format!("{one}Counts"),
        (Table::FirstPosition | Table::LastPosition, Some(key)) => format!("{one}PositionBy{key}"),
        (Table::FirstPosition | Table::LastPosition | Table::Positions, None) => format!("{one}Positions"),
        (_, key) => format!("{many}By{}", key.unwrap_or_else(|| "Key".into())),
    }
}
