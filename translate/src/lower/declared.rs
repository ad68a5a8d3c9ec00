//! From declared types to shapes. Only the signature is believed: the types inside a body are inferred.

use std::{
    cell::RefCell,
    collections::{BTreeMap, HashMap},
    rc::Rc,
};

use faithful_ir::{Kind, Overload, Parameter, Signature, Type, Value};

use super::{
    kinds::Kinds,
    shape::{Inner, Member, Shape, position},
};

/// One declared type of object, or `any`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DeclaredId(usize);

pub struct Declared {
    definitions: Vec<Type>,
    types: RefCell<Vec<Rc<Type>>>,
    inners: RefCell<HashMap<(DeclaredId, Kind), Inner>>,
}

impl Declared {
    pub fn new(definitions: Vec<Type>) -> Self {
        Self { definitions, types: RefCell::default(), inners: RefCell::default() }
    }

    pub fn get(&self, id: DeclaredId) -> Rc<Type> {
        self.types.borrow()[id.0].clone()
    }

    pub fn kinds(&self, id: DeclaredId) -> Kinds {
        object_kinds(&self.get(id))
    }

    pub fn shape(&self, ty: &Type) -> Shape {
        match ty {
            Type::Never => Shape::default(),
            Type::Undefined => Shape::of(Kinds::UNDEFINED),
            Type::Null => Shape::of(Kinds::NULL),
            Type::Boolean => Shape::of(Kinds::BOOL),
            Type::Number => Shape::of(Kinds::NUM),
            Type::BigInt => Shape::of(Kinds::BIGINT),
            Type::String | Type::Template { .. } => Shape::of(Kinds::STR),
            Type::Symbol => Shape::of(Kinds::SYMBOL),
            Type::Literal { value: Value::Str(text) } => Shape::text(text.clone()),
            Type::Literal { value } => Shape::of(value.kind().into()),
            Type::Union { members } => members.iter().fold(Shape::default(), |all, ty| all.join(&self.shape(ty))),
            Type::Generic { constraint, .. } => self.shape(constraint),
            Type::Named { definition } => self.shape(self.definitions.get(*definition).unwrap_or(&Type::Any)),
            _ => {
                let mut types = self.types.borrow_mut();
                let at = types.iter().position(|known| **known == *ty).unwrap_or_else(|| {
                    types.push(Rc::new(ty.clone()));
                    types.len() - 1
                });
                Shape { declared: [DeclaredId(at)].into(), ..Shape::of(object_kinds(ty)) }
            }
        }
    }

    /// What an object of this type and kind holds before the call.
    pub fn inner(&self, id: DeclaredId, kind: Kind) -> Inner {
        if let Some(known) = self.inners.borrow().get(&(id, kind)) {
            return known.clone();
        }
        let any = || self.shape(&Type::Any);
        let inner = match &*self.get(id) {
            _ if matches!(kind, Kind::Typed(_)) => Inner::of(Shape::of(Kinds::NUM)),
            Type::Array { element } | Type::Set { element } => Inner::of(self.shape(element)),
            Type::Map { key, value } => Inner { keys: self.shape(key), ..Inner::of(self.shape(value)) },
            Type::Tuple { elements, required, rest } => {
                let member = |(at, ty)| (position(at), Member { shape: self.shape(ty), always: at < *required });
                Inner {
                    members: elements.iter().enumerate().map(member).collect(),
                    length: (rest.is_none() && *required == elements.len()).then_some(*required),
                    ..Inner::of(rest.as_ref().map(|ty| self.shape(ty)).unwrap_or_default())
                }
            }
            Type::Object { properties, index } => {
                let indexed = |key: Type| index.as_ref().filter(|i| *i.key == key).map(|i| self.shape(&i.value));
                let members: BTreeMap<_, _> = properties
                    .iter()
                    .map(|p| (p.name.as_str().into(), Member { shape: self.shape(&p.ty), always: !p.optional }))
                    .collect();
                let numbered = indexed(Type::Number);
                Inner { members, numbered, ..Inner::of(indexed(Type::String).unwrap_or_else(any)) }
            }
            _ => Inner { keys: any(), ..Inner::of(any()) },
        };
        self.inners.borrow_mut().insert((id, kind), inner.clone());
        inner
    }
}

fn object_kinds(ty: &Type) -> Kinds {
    match ty {
        Type::Array { .. } | Type::Tuple { .. } => Kinds::ARRAY,
        Type::TypedArray { element } => Kind::Typed(*element).into(),
        Type::Object { .. } => Kinds::OBJECT,
        Type::Map { .. } => Kinds::MAP,
        Type::Set { .. } => Kinds::SET,
        Type::Date | Type::RegExp => Kinds::EXOTIC,
        Type::Function { .. } => Kinds::FUNCTION,
        _ => Kinds::ANY,
    }
}

/// One overload that admits the arguments of all. With `packed`, it has one rest parameter, a union of tuples,
/// so that the number of arguments is part of the input.
pub fn merge_overloads(signature: &Signature, packed: bool) -> Overload {
    let overloads = &signature.overloads;
    let result = union(overloads.iter().map(|overload| overload.result.clone()));
    let has_rest = overloads.iter().flat_map(|overload| &overload.parameters).any(|parameter| parameter.rest);
    let parameters = if packed || (has_rest && overloads.len() > 1) {
        let ty = union(overloads.iter().map(|overload| as_tuple(&overload.parameters)));
        vec![Parameter { name: "arguments".into(), ty, optional: false, rest: true }]
    } else {
        let longest = overloads.iter().map(|overload| &overload.parameters[..]).max_by_key(|all| all.len());
        let merged = |(at, parameter): (usize, &Parameter)| {
            let each = || overloads.iter().map(|overload| overload.parameters.get(at));
            let ty = union(each().map(|parameter| parameter.map_or(Type::Undefined, |known| known.ty.clone())));
            Parameter { ty, optional: each().any(|known| known.is_none_or(|p| p.optional)), ..parameter.clone() }
        };
        longest.unwrap_or_default().iter().enumerate().map(merged).collect()
    };
    Overload { parameters, result }
}

fn as_tuple(parameters: &[Parameter]) -> Type {
    let fixed = parameters.iter().filter(|parameter| !parameter.rest);
    let rest = parameters.iter().find(|parameter| parameter.rest).map(|parameter| match &parameter.ty {
        Type::Array { element } => element.clone(),
        _ => Box::new(Type::Any),
    });
    let required = fixed.clone().take_while(|parameter| !parameter.optional).count();
    Type::Tuple { elements: fixed.map(|parameter| parameter.ty.clone()).collect(), required, rest }
}

pub fn union(types: impl IntoIterator<Item = Type>) -> Type {
    let mut members = Vec::new();
    for ty in types {
        if !members.contains(&ty) {
            members.push(ty);
        }
    }
    if members.len() == 1 { members.remove(0) } else { Type::Union { members } }
}

/// Whether an object of the arguments may be declared with a method that converting it would call.
pub fn has_conversion(signature: &Signature) -> bool {
    fn within(ty: &Type, is_hook: bool) -> bool {
        match ty {
            Type::Function { call } => is_hook || within(&call.result, false),
            Type::Union { members } => members.iter().any(|member| within(member, is_hook)),
            Type::Generic { constraint, .. } => within(constraint, is_hook),
            Type::Array { element } | Type::Set { element } => within(element, false),
            Type::Map { key, value } => within(key, false) || within(value, false),
            Type::Tuple { elements, rest, .. } => elements.iter().chain(rest.as_deref()).any(|ty| within(ty, false)),
            Type::Object { properties, index } => {
                let is_hook = |name: &str| matches!(name, "toString" | "valueOf" | "toJSON");
                properties.iter().any(|property| within(&property.ty, is_hook(&property.name)))
                    || index.as_ref().is_some_and(|index| within(&index.value, true))
            }
            _ => false,
        }
    }
    let parameters = signature.overloads.iter().flat_map(|overload| &overload.parameters);
    parameters.map(|parameter| &parameter.ty).chain(&signature.definitions).any(|ty| within(ty, false))
}
