//! Declared types and named assumptions, as tests on values.
//!
//! A test may let through more than its type does, which only makes the theorem stronger. It never lets through less.

use faithful_ir::{INHERITED_NAMES, Kind, Named, Num, Type, Value};
use itertools::Itertools;

use super::syntax;

/// Collects the definitions `type1`, `type2` and so on.
pub struct TypeTests<'a> {
    recursive: &'a [Type],
    /// Those being expanded. Inside itself, a recursive type is any value.
    entered: Vec<usize>,
    /// The clauses that each test joins by `&&`.
    tests: Vec<Vec<String>>,
}

/// Recursive types are expanded this far.
const DEPTH: usize = 2;

impl<'a> TypeTests<'a> {
    pub fn new(recursive: &'a [Type]) -> Self {
        Self { recursive, entered: Vec::new(), tests: Vec::new() }
    }

    pub fn names(&self) -> Vec<String> {
        (1..=self.tests.len()).map(|number| format!("type{number}")).collect()
    }

    pub fn definitions(&self) -> String {
        let define = |(name, test): (String, &Vec<String>)| {
            format!("def {name} (v : Val) : Bool :=\n  {}\n\n", test.join(" &&\n  "))
        };
        self.names().into_iter().zip(&self.tests).map(define).collect()
    }

    pub fn name(&mut self, ty: &Type, named: &[Named]) -> String {
        let clauses = self.clauses(ty, "v", named);
        let position = self.tests.iter().position(|known| *known == clauses).unwrap_or_else(|| {
            self.tests.push(clauses);
            self.tests.len() - 1
        });
        format!("type{}", position + 1)
    }

    /// A test of `v` that needs no further brackets. An object's has a name, so that it is written once.
    fn test(&mut self, ty: &Type, v: &str, named: &[Named]) -> String {
        match ty {
            Type::Object { .. } | Type::Tuple { .. } => format!("{} {v}", self.name(ty, named)),
            _ => match &self.clauses(ty, v, named)[..] {
                [only] => only.clone(),
                clauses => format!("({})", clauses.join(" && ")),
            },
        }
    }

    fn clauses(&mut self, ty: &Type, v: &str, named: &[Named]) -> Vec<String> {
        let is = |kind| format!("is {} {v}", syntax::kind(kind));
        match ty {
            Type::Never => vec!["false".into()],
            Type::Undefined => vec![is(Kind::Undefined)],
            Type::Null => vec![is(Kind::Null)],
            Type::Boolean => vec![is(Kind::Bool)],
            Type::Number => [vec![is(Kind::Num)], number_clauses(v, named)].concat(),
            Type::BigInt => vec![is(Kind::BigInt)],
            Type::String | Type::Template { .. } => [vec![is(Kind::Str)], string_clauses(v, named)].concat(),
            Type::Symbol => vec![is(Kind::Symbol)],
            Type::Function { .. } => vec![is(Kind::Function)],
            Type::Date | Type::RegExp => vec![is(Kind::Exotic)],
            Type::TypedArray { element } => {
                vec![is(Kind::Typed(*element)), self.all(&Type::Number, format!("asItems {v}"), named)]
            }
            Type::Literal { value } => match value {
                Value::Bool(value) => vec![format!("same {v} (Val.bool {value})")],
                Value::Num(Num(value)) => vec![format!("same {v} (Val.num {})", syntax::number(Num(*value)))],
                Value::Str(text) => vec![is(Kind::Str), format!("strEq (asStr {v}) {}", syntax::string(text))],
                _ => vec![is(value.kind())],
            },
            Type::Union { members } if members.is_empty() => vec!["false".into()],
            Type::Union { members } => {
                vec![format!("({})", members.iter().map(|member| self.test(member, v, named)).join(" || "))]
            }
            Type::Array { element } => vec![is(Kind::Array), self.all(element, format!("asItems {v}"), named)],
            Type::Set { element } => vec![is(Kind::Set), self.all(element, format!("asItems {v}"), named)],
            Type::Map { key, value } => {
                let keys = format!("mapKeys (asEntries {v})");
                // The model cannot tell apart two objects that shared code made, so it speaks only of primitives.
                let distinct = matches!(**key, Type::String | Type::Number).then(|| format!("distinctKeys ({keys})"));
                let values = format!("mapValues (asEntries {v})");
                let clauses = [is(Kind::Map), self.all(key, keys, named), self.all(value, values, named)];
                clauses.into_iter().chain(distinct).collect()
            }
            Type::Tuple { elements, required, rest } => {
                let mut clauses = vec![is(Kind::Array), format!("Nat.ble {required} (asItems {v}).length")];
                clauses.extend(rest.is_none().then(|| format!("Nat.ble (asItems {v}).length {}", elements.len())));
                for (index, element) in elements.iter().enumerate().take(*required) {
                    clauses.push(self.test(element, &format!("(itemAt (asItems {v}) (Num.ofNat {index}))"), named));
                }
                clauses
            }
            // `{}` and `object` admit arrays and more.
            Type::Object { properties, index: None } if properties.is_empty() => {
                [Kind::Hole, Kind::Undefined, Kind::Null].map(|kind| format!("!({})", is(kind))).into()
            }
            Type::Object { properties, index } => {
                let mut clauses = vec![is(Kind::Object)];
                for property in properties.iter().filter(|property| !INHERITED_NAMES.contains(&&*property.name)) {
                    let field = format!("(fieldGet (asFields {v}) {})", syntax::string(&property.name.as_str().into()));
                    clauses.push(self.test(&property.ty, &field, named));
                }
                if let Some(index) = index.as_ref().filter(|index| properties.is_empty() && *index.key == Type::String)
                {
                    clauses.push(self.all(&index.value, format!("fieldValues (asFields {v})"), named));
                    clauses.push(format!("distinctKeys (fieldKeys (asFields {v}))"));
                }
                clauses
            }
            Type::Generic { constraint, .. } => self.clauses(constraint, v, named),
            Type::Named { definition } if !self.entered.contains(definition) && self.entered.len() < DEPTH => {
                self.entered.push(*definition);
                let clauses = self.clauses(self.recursive.get(*definition).unwrap_or(&Type::Any), v, named);
                self.entered.pop();
                clauses
            }
            Type::Any | Type::Named { .. } | Type::Unsupported { .. } => {
                let when = |kind, clauses: Vec<String>| {
                    clauses.into_iter().map(move |it| format!("(!({}) || {it})", is(kind)))
                };
                let assumed =
                    when(Kind::Num, number_clauses(v, named)).chain(when(Kind::Str, string_clauses(v, named)));
                [format!("!({})", is(Kind::Hole))].into_iter().chain(assumed).collect()
            }
        }
    }

    fn all(&mut self, ty: &Type, items: String, named: &[Named]) -> String {
        format!("allItems {} ({items})", self.name(ty, named))
    }
}

fn number_clauses(v: &str, named: &[Named]) -> Vec<String> {
    let clause = |named: &Named| match named {
        Named::Finite => Some(format!("Num.isFinite (asNum {v})")),
        Named::Integers => Some(format!("Num.isInteger (asNum {v})")),
        Named::NoNegativeZero => Some(format!("!(Num.isNegZero (asNum {v}))")),
        Named::PlainKeys | Named::NoThrow | Named::PureCallbacks => None,
    };
    named.iter().filter_map(clause).collect()
}

fn string_clauses(v: &str, named: &[Named]) -> Vec<String> {
    named.contains(&Named::PlainKeys).then(|| format!("!(isInheritedName (asStr {v}))")).into_iter().collect()
}
