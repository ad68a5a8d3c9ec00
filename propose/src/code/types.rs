//! Types, as text that can be written into a patch: the compiler's where it is at hand, else from the annotations.

use faithful_ir::Named;
use faithful_translate::syntax::{Callable, Source, bare, declaration, is_javascript, static_key};
use itertools::Itertools;
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::shapes::*;
use super::{Code, Node};

/// Stops the search through aliases and initialisers, which may be circular.
const DEPTH: usize = 12;

/// One member of a union.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    String,
    /// A string literal, with its quotes.
    Word(String),
    Number,
    Boolean,
    Nullish,
    Array(String),
    Fields(Vec<(String, String)>),
    /// A `Map`, `Set`, `Date` or function.
    Other,
    Unknown,
}

impl<'a> Code<'a> {
    pub fn type_of(&self, expr: &'a Expr) -> Option<String> {
        self.compiler_type(expr.span()).or_else(|| self.infer(expr, DEPTH))
    }

    fn compiler_type(&self, span: swc_common::Span) -> Option<String> {
        (self.setting.compiler)(self.source.text.range(span))
            .filter(|text| !text.contains("import(") && !text.contains("..."))
            .map(|text| text.replace("; }", " }"))
    }

    pub fn shapes_of(&self, expr: &'a Expr) -> Vec<Shape> {
        self.type_of(expr).map_or(vec![Shape::Unknown], |text| self.shapes(&text))
    }

    /// Whether `expr` is known to be an array, where it is not `undefined` or `null`.
    pub fn is_array(&self, expr: &'a Expr) -> bool {
        let shapes = self.shapes_of(expr);
        let is_array = |shape: &Shape| matches!(shape, Shape::Array(_));
        shapes.iter().any(is_array) && shapes.iter().all(|shape| is_array(shape) || *shape == Shape::Nullish)
    }

    pub fn is_primitive(&self, expr: &'a Expr) -> bool {
        let is_primitive = |shape: &Shape| {
            matches!(shape, Shape::String | Shape::Word(_) | Shape::Number | Shape::Boolean | Shape::Nullish)
        };
        self.shapes_of(expr).iter().all(is_primitive)
    }

    /// A type for the elements of `array`, which is always right for a path even when nothing is known.
    pub fn element_type(&self, array: &'a Expr) -> Option<String> {
        let queried = || {
            (is_path(array) && !self.slice(array).contains(['[', '?', '!', '(']))
                .then(|| format!("(typeof {})[number]", self.slice(array)))
        };
        self.type_of(array).and_then(|text| self.element(&text)).or_else(queried)
    }

    pub fn may_be_nan(&self, expr: &'a Expr) -> bool {
        let is_input = is_path(expr) && self.is_input(expr);
        !(is_input && (self.assumes(Named::Finite) || self.assumes(Named::Integers)))
            && field_of(expr, "length").is_none()
            && self.shapes_of(expr).iter().any(|shape| matches!(shape, Shape::Number | Shape::Unknown))
    }

    /// Whether `probe` may be NaN, and `array` may hold it.
    pub fn may_find_nan(&self, array: &'a Expr, probe: &'a Expr) -> bool {
        let is_numeric =
            |element: String| self.shapes(&element).iter().any(|shape| matches!(shape, Shape::Number | Shape::Unknown));
        self.may_be_nan(probe) && self.element_type(array).is_none_or(is_numeric)
    }

    /// `text`, unless the file is JavaScript.
    pub fn typed(&self, text: String) -> String {
        if is_javascript(&self.source.text.name) { String::new() } else { text }
    }

    pub fn shapes(&self, text: &str) -> Vec<Shape> {
        self.parse_shapes(text, DEPTH)
    }

    fn parse_shapes(&self, text: &str, depth: usize) -> Vec<Shape> {
        let parsed = Source::parse("type.ts", &format!("type _ = {text};")).ok();
        let alias = parsed
            .as_ref()
            .and_then(|source| Some((source, declaration(source.module.body.first()?)?.as_ts_type_alias()?)));
        alias.map_or(vec![Shape::Unknown], |(source, alias)| self.written_shapes(source, &alias.type_ann, depth))
    }

    fn written_shapes(&self, source: &Source, written: &TsType, depth: usize) -> Vec<Shape> {
        let Some(depth) = depth.checked_sub(1) else { return vec![Shape::Unknown] };
        let text = |inner: &TsType| source.text.slice(inner.span()).to_string();
        let inner = |inner: &TsType| self.written_shapes(source, inner, depth);
        vec![match written {
            TsType::TsKeywordType(keyword) => match keyword.kind {
                TsKeywordTypeKind::TsStringKeyword => Shape::String,
                TsKeywordTypeKind::TsNumberKeyword => Shape::Number,
                TsKeywordTypeKind::TsBooleanKeyword => Shape::Boolean,
                TsKeywordTypeKind::TsNullKeyword | TsKeywordTypeKind::TsUndefinedKeyword => Shape::Nullish,
                _ => Shape::Unknown,
            },
            TsType::TsLitType(literal) => match literal.lit {
                TsLit::Str(_) => Shape::Word(text(written)),
                TsLit::Tpl(_) => Shape::String,
                _ => Shape::Other,
            },
            TsType::TsArrayType(array) => Shape::Array(text(
                array.elem_type.as_ts_parenthesized_type().map_or(&array.elem_type, |inner| &inner.type_ann),
            )),
            TsType::TsTupleType(tuple) => {
                Shape::Array(tuple.elem_types.iter().map(|element| text(&element.ty)).collect::<Vec<_>>().join(" | "))
            }
            TsType::TsTypeOperator(TsTypeOperator { op: TsTypeOperatorOp::ReadOnly, type_ann, .. })
            | TsType::TsParenthesizedType(TsParenthesizedType { type_ann, .. }) => return inner(type_ann),
            TsType::TsUnionOrIntersectionType(TsUnionOrIntersectionType::TsUnionType(union)) => {
                return union.types.iter().flat_map(|member| inner(member)).collect();
            }
            TsType::TsUnionOrIntersectionType(TsUnionOrIntersectionType::TsIntersectionType(all)) => {
                merged(all.types.iter().flat_map(|member| inner(member)))
            }
            TsType::TsTypeLit(literal) => fields(source, &literal.members),
            TsType::TsFnOrConstructorType(_) => Shape::Other,
            TsType::TsTypeRef(reference) => {
                let first = reference.type_params.as_ref().and_then(|arguments| arguments.params.first());
                match (source.text.slice(reference.type_name.span()), first) {
                    ("Array" | "ReadonlyArray", Some(element)) => Shape::Array(text(element)),
                    ("Readonly", Some(same)) => return inner(same),
                    ("Map" | "Set" | "ReadonlyMap" | "ReadonlySet" | "Date" | "Record", _) => Shape::Other,
                    (name, None) => return self.declared_shapes(name, depth),
                    _ => Shape::Unknown,
                }
            }
            _ => Shape::Unknown,
        }]
    }

    fn declared_shapes(&self, name: &str, depth: usize) -> Vec<Shape> {
        for decl in self.source.module.body.iter().filter_map(declaration) {
            match decl {
                Decl::TsTypeAlias(alias) if alias.id.sym == name => {
                    return self.written_shapes(self.source, &alias.type_ann, depth);
                }
                Decl::TsEnum(decl) if decl.id.sym == name => return vec![Shape::Other],
                Decl::TsInterface(interface) if interface.id.sym == name => {
                    let inherited =
                        interface.extends.iter().flat_map(|parent| self.parse_shapes(self.slice(parent), depth));
                    return vec![merged(std::iter::once(fields(self.source, &interface.body.body)).chain(inherited))];
                }
                _ => {}
            }
        }
        // A type parameter is at least its constraint, if all of that name agree on one.
        let generic = self.tree.nodes.iter().filter_map(|node| {
            let (Callable::Function(Function { type_params, .. }) | Callable::Arrow(ArrowExpr { type_params, .. })) =
                node.function()?;
            type_params.as_ref()?.params.iter().find(|parameter| parameter.name.sym == name)
        });
        match generic.map(|parameter| parameter.constraint.as_ref().map(|bound| self.slice(bound))).all_equal_value() {
            Ok(Some(constraint)) => self.parse_shapes(constraint, depth),
            _ => vec![Shape::Unknown],
        }
    }

    /// Joins what `pick` finds in each member of a union, apart from `undefined` and `null`.
    fn part(&self, text: &str, pick: impl Fn(Shape) -> Option<String>) -> Option<String> {
        let mut parts = self
            .shapes(text)
            .into_iter()
            .filter(|shape| *shape != Shape::Nullish)
            .map(pick)
            .collect::<Option<Vec<_>>>()?;
        parts.dedup();
        (!parts.is_empty()).then(|| parts.join(" | "))
    }

    pub fn element(&self, text: &str) -> Option<String> {
        self.part(text, |shape| if let Shape::Array(element) = shape { Some(element) } else { None })
    }

    fn field(&self, text: &str, name: &str) -> Option<String> {
        self.part(text, |shape| match shape {
            Shape::Fields(fields) => fields.into_iter().find(|(known, _)| known == name).map(|(_, found)| found),
            Shape::Array(_) | Shape::String if name == "length" => Some("number".into()),
            _ => None,
        })
    }

    fn infer(&self, expr: &'a Expr, depth: usize) -> Option<String> {
        let depth = depth.checked_sub(1)?;
        if let Some(method) = method_call(expr).filter(|method| std::ptr::eq(method.expr, expr)) {
            return self.infer_method(&method, depth);
        }
        match expr {
            Expr::TsAs(cast) => Some(self.slice(&cast.type_ann).into()),
            Expr::Paren(ParenExpr { expr, .. })
            | Expr::TsNonNull(TsNonNullExpr { expr, .. })
            | Expr::TsConstAssertion(TsConstAssertion { expr, .. }) => self.infer(expr, depth),
            Expr::Lit(Lit::Str(_)) | Expr::Tpl(_) => Some("string".into()),
            Expr::Lit(Lit::Num(_)) => Some("number".into()),
            Expr::New(new) if global_name(&new.callee) == Some("Date") => Some("Date".into()),
            Expr::Unary(UnaryExpr { op: UnaryOp::Bang, .. }) => Some("boolean".into()),
            Expr::Ident(name) => self.infer_variable(&name.to_id(), depth),
            Expr::Array(array) => {
                let first = array.elems.first()?.as_ref()?;
                let source = construction(&first.expr)
                    .and_then(|(_, arguments)| arguments.first().copied())
                    .unwrap_or(&first.expr);
                let found = self.infer(source, depth)?;
                Some(array_of(&if first.spread.is_some() { self.element(&found)? } else { found }))
            }
            Expr::Object(object) => {
                let field = |property: &'a PropOrSpread| match &**property.as_prop()? {
                    Prop::KeyValue(pair) => {
                        Some(format!("{}: {}", pair.key.as_ident()?.sym, self.infer(&pair.value, depth)?))
                    }
                    Prop::Shorthand(name) => {
                        Some(format!("{}: {}", name.sym, self.infer_variable(&name.to_id(), depth)?))
                    }
                    _ => None,
                };
                let fields =
                    object.props.iter().map(field).collect::<Option<Vec<_>>>().filter(|fields| !fields.is_empty())?;
                Some(format!("{{ {} }}", fields.join("; ")))
            }
            Expr::Bin(binary) => match binary.op {
                BinaryOp::NullishCoalescing | BinaryOp::LogicalOr if is_empty_array(&binary.right) => {
                    self.infer(&binary.left, depth)
                }
                BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div | BinaryOp::Mod => Some("number".into()),
                BinaryOp::NullishCoalescing => {
                    let fallback = self.infer(&binary.right, depth)?;
                    let mut shapes = self.shapes(&self.infer(&binary.left, depth)?);
                    shapes.retain(|shape| *shape != Shape::Nullish);
                    (shapes == self.shapes(&fallback)).then_some(fallback)
                }
                BinaryOp::LogicalAnd | BinaryOp::LogicalOr => self
                    .infer(&binary.left, depth)
                    .filter(|left| self.infer(&binary.right, depth).as_ref() == Some(left)),
                _ if comparison(expr, expr).is_some() => Some("boolean".into()),
                BinaryOp::Add => {
                    [&binary.left, &binary.right].into_iter().filter_map(|side| self.infer(side, depth / 2)).max()
                }
                _ => None,
            },
            Expr::Call(call) => {
                let callee = call.callee.as_expr()?;
                match (global_name(callee), self.function(callee)) {
                    (Some("String"), _) => Some("string".into()),
                    (_, Some(function)) => self.result_type(function, depth),
                    _ => self.infer(callee, depth)?.rsplit_once("=> ").map(|(_, result)| result.into()),
                }
            }
            _ => {
                let access = access(expr)?;
                let object = self.infer(&access.obj, depth)?;
                let found = static_key(&access.prop)
                    .map_or_else(|| self.element(&object), |name| self.field(&object, &name))?;
                Some(if expr.is_opt_chain() { format!("{found} | undefined") } else { found })
            }
        }
    }

    pub fn declared_result(&self, function: Callable<'a>) -> Option<String> {
        let (Callable::Function(Function { return_type, .. }) | Callable::Arrow(ArrowExpr { return_type, .. })) =
            function;
        return_type.as_ref().map(|written| self.slice(&written.type_ann).into())
    }

    /// The declared result of the function that returns `expr`.
    pub fn returned_type(&self, expr: &'a Expr) -> Option<String> {
        let is_returned = matches!(self.tree.user(expr), Some(Node::Stmt(Stmt::Return(_)) | Node::Function(_)));
        self.declared_result(self.tree.enclosing_function(expr).filter(|function| is_returned && !function.is_async())?)
    }

    fn result_type(&self, function: Callable<'a>, depth: usize) -> Option<String> {
        let (Callable::Function(Function { type_params, .. }) | Callable::Arrow(ArrowExpr { type_params, .. })) =
            function;
        self.declared_result(function)
            .or_else(|| self.infer(function.expression()?, depth))
            .filter(|_| type_params.is_none())
    }

    fn infer_method(&self, method: &MethodCall<'a>, depth: usize) -> Option<String> {
        match (global_name(method.receiver), method.name) {
            (Some("Object"), "keys") | (_, "split") => Some("string[]".into()),
            (Some("Math"), _) | (_, "getTime" | "indexOf" | "findIndex") => Some("number".into()),
            (_, "some" | "every" | "includes" | "startsWith" | "endsWith" | "test" | "has") => Some("boolean".into()),
            (Some("Array"), "from") if method.arguments.len() == 1 => {
                let first = method.arguments[0];
                self.infer(
                    construction(first).and_then(|(_, arguments)| arguments.first().copied()).unwrap_or(first),
                    depth,
                )
            }
            (
                _,
                "toLowerCase" | "toUpperCase" | "trim" | "join" | "replace" | "replaceAll" | "toString" | "substring"
                | "normalize",
            ) => Some("string".into()),
            (_, "filter" | "slice" | "concat" | "sort" | "toSorted" | "reverse" | "toReversed") => {
                self.infer(method.receiver, depth)
            }
            (_, "map" | "flatMap") => {
                let result =
                    self.function(method.arguments.first()?).and_then(|function| self.result_type(function, depth));
                let result = result.unwrap_or_else(|| "unknown".into());
                Some(array_of(&self.element(&result).filter(|_| method.name == "flatMap").unwrap_or(result)))
            }
            _ => None,
        }
    }

    fn infer_variable(&self, id: &Id, depth: usize) -> Option<String> {
        let binding = self.binding(id)?;
        let pattern = binding.pattern?;
        let iterated = |array: &'a Expr| self.element(&self.infer(array, depth)?);
        let whole = match (annotation(pattern), binding.owner) {
            (Some(written), _) if pattern.as_ident().is_some_and(|name| name.optional) => {
                format!("{} | undefined", self.slice(&written.type_ann))
            }
            (Some(written), _) => self.slice(&written.type_ann).into(),
            (_, Node::Declarator(VarDeclarator { init: Some(value), .. })) => self.infer(value, depth)?,
            (_, Node::Declarator(_)) => iterated(&self.tree.parent(binding.owner)?.stmt()?.as_for_of()?.right)?,
            (_, Node::Function(_)) if pattern.is_assign() => self.infer(&pattern.as_assign()?.right, depth)?,
            (_, Node::Function(function)) => {
                let method = self.iteration(function)?;
                let position = function.parameters().iter().position(|known| std::ptr::eq(*known, pattern))?;
                match (method.name, position) {
                    ("reduce" | "reduceRight", 0) => self.infer(method.arguments.get(1)?, depth)?,
                    ("reduce" | "reduceRight" | "sort" | "toSorted", 1) | (_, 0) => iterated(method.receiver)?,
                    ("reduce" | "reduceRight", 2) | (_, 1) => "number".into(),
                    _ => self.infer(method.receiver, depth)?,
                }
            }
            _ => return None,
        };
        let path = super::lambda::paths(pattern.as_assign().map_or(pattern, |default| &default.left))
            .into_iter()
            .find(|path| path.id == *id)?;
        path.steps.iter().try_fold(whole, |outer, step| self.field(&outer, step).or_else(|| self.element(&outer)))
    }

    /// Whether a path starts at an argument or an element of one, so that assumptions about the inputs hold of it.
    pub fn is_input(&self, expr: &'a Expr) -> bool {
        let inner = access(expr).map(|access| &*access.obj);
        let kept = || {
            method_call(expr).filter(|method| matches!(method.name, "filter" | "slice")).map(|method| method.receiver)
        };
        if let Some(inner) = inner.or_else(kept) {
            return self.is_input(inner);
        }
        let Some(id) = bare(expr).as_ident().map(Ident::to_id).filter(|id| !self.is_reassigned(id)) else {
            return false;
        };
        match self.binding(&id).map(|binding| binding.owner) {
            Some(Node::Function(function)) => match self.iteration(function) {
                Some(method) => self.is_input(method.receiver),
                None => self.tree.enclosing_function(function).is_none(),
            },
            Some(owner @ Node::Declarator(declarator)) => {
                let iterated =
                    self.tree.parent(owner).and_then(|node| node.stmt()?.as_for_of()).map(|stmt| &*stmt.right);
                declarator
                    .init
                    .as_deref()
                    .or(iterated)
                    .is_some_and(|source| source.span().hi <= expr.span().lo && self.is_input(source))
            }
            _ => false,
        }
    }
}

pub fn array_of(element: &str) -> String {
    let is_simple = !element.contains(['|', '&'])
        && !element.contains("=>")
        && !element.starts_with("readonly ")
        && !element.starts_with("keyof ");
    if is_simple || element.starts_with('{') && element.matches('}').count() == 1 && element.ends_with('}') {
        format!("{element}[]")
    } else {
        format!("({element})[]")
    }
}

fn fields(source: &Source, members: &[TsTypeElement]) -> Shape {
    let field = |member: &TsTypeElement| {
        let property = member.as_ts_property_signature()?;
        let written = source.text.slice(property.type_ann.as_ref()?.type_ann.span());
        Some((
            property.key.as_ident()?.sym.to_string(),
            format!("{written}{}", if property.optional { " | undefined" } else { "" }),
        ))
    };
    Shape::Fields(members.iter().filter_map(field).collect())
}

/// An intersection. A primitive with a brand is still that primitive.
fn merged(parts: impl Iterator<Item = Shape>) -> Shape {
    parts.fold(Shape::Unknown, |all, part| match (all, part) {
        (Shape::Fields(first), Shape::Fields(second)) => Shape::Fields([first, second].concat()),
        (Shape::Unknown | Shape::Fields(_), other) if other != Shape::Unknown => other,
        (all, _) => all,
    })
}
