//! The table of built-ins. Their meaning is the TypeScript in `prelude/`, which is lowered like the user's.

use std::{collections::BTreeMap, f64::consts, sync::LazyLock};

use faithful_ir::INHERITED_NAMES;
use swc_common::{BytePos, input::StringInput};
use swc_ecma_ast::{Decl, Function, ModuleDecl, ModuleItem, Prop, PropName, Stmt};
use swc_ecma_parser::{Parser, Syntax};

use super::{calls::Closure, kinds::Kinds, opaque::shared_names, state::Val};

const SOURCES: [&str; 6] = [
    include_str!("../../prelude/arrays.ts"),
    include_str!("../../prelude/collections.ts"),
    include_str!("../../prelude/language.ts"),
    include_str!("../../prelude/numbers.ts"),
    include_str!("../../prelude/objects.ts"),
    include_str!("../../prelude/strings.ts"),
];

/// The properties that strings, numbers, arrays, typed arrays, maps and sets inherit.
const CLASS_MEMBERS: &str = include_str!("../../prelude/members.txt");

/// Far above any position in the user's files, so that spans stay distinct.
const FIRST_POSITION: u32 = 0xc000_0000;

#[derive(Default)]
struct Prelude {
    /// The top-level functions.
    helpers: BTreeMap<String, Function>,
    /// The methods of the exported objects.
    builtins: BTreeMap<String, Function>,
}

static PRELUDE: LazyLock<Prelude> = LazyLock::new(|| {
    let (mut prelude, mut start) = (Prelude::default(), FIRST_POSITION);
    for source in SOURCES {
        let end = start + source.len() as u32;
        let input = StringInput::new(source, BytePos(start), BytePos(end));
        let module = Parser::new(Syntax::Typescript(Default::default()), input, None).parse_module();
        module.into_iter().flat_map(|module| module.body).for_each(|item| prelude.add(item));
        start = end + 1;
    }
    prelude
});

impl Prelude {
    fn add(&mut self, item: ModuleItem) {
        let (ModuleItem::Stmt(Stmt::Decl(declaration))
        | ModuleItem::ModuleDecl(ModuleDecl::ExportDecl(swc_ecma_ast::ExportDecl { decl: declaration, .. }))) = item
        else {
            return;
        };
        match declaration {
            Decl::Fn(helper) => drop(self.helpers.insert(helper.ident.sym.to_string(), *helper.function)),
            Decl::Var(tables) => {
                let entries =
                    tables.decls.into_iter().filter_map(|table| table.init?.object()).flat_map(|table| table.props);
                for entry in entries {
                    let Some(Prop::Method(method)) = entry.prop().map(|prop| *prop) else { continue };
                    let name = match method.key {
                        PropName::Ident(name) => name.sym.to_string(),
                        PropName::Str(name) => name.value.to_string_lossy().into_owned(),
                        _ => continue,
                    };
                    self.builtins.insert(name, *method.function);
                }
            }
            _ => {}
        }
    }
}

pub(super) fn helper<'a>(name: &str) -> Option<Val<'a>> {
    PRELUDE.helpers.get(name).map(|function| Val::Function(Closure::builtin(function).into()))
}

pub(super) fn builtin<'a>(name: &str) -> Option<Closure<'a>> {
    PRELUDE.builtins.get(name).map(Closure::builtin)
}

/// Every built-in that can be called, with whether it is modelled. The others are opaque.
/// `A#b` is a method, and `List` stands for both `Array` and `TypedArray`.
pub fn builtins() -> &'static BTreeMap<String, bool> {
    static ALL: LazyLock<BTreeMap<String, bool>> = LazyLock::new(|| {
        shared_names()
            .map(|name| (name, false))
            .chain(PRELUDE.builtins.keys().map(|name| (name.clone(), true)))
            .collect()
    });
    &ALL
}

pub(super) fn is_function(name: &str) -> bool {
    builtins().contains_key(name)
}

/// The key under which every plain object inherits this built-in.
pub(super) fn inherited_as(path: &str) -> Option<&'static str> {
    match path {
        "Object" => Some("constructor"),
        "Object.prototype" => Some("__proto__"),
        _ => None,
    }
}

/// The kinds, other than plain objects, that are sure to have no property of this name.
pub(super) fn kinds_without(name: &str) -> Kinds {
    let is_member = INHERITED_NAMES.contains(&name) || CLASS_MEMBERS.split_whitespace().any(|member| member == name);
    let is_index = name.starts_with(|c: char| c.is_ascii_digit());
    let scalars = Kinds::BOOL | Kinds::NUM | Kinds::BIGINT;
    match name {
        "length" | "size" => scalars,
        _ if is_member || is_index || ["index", "input", "groups", "indices"].contains(&name) => Kinds::NONE,
        _ => scalars | Kinds::STR | Kinds::LIST | Kinds::MAP | Kinds::SET,
    }
}

pub(super) fn constant(name: &str) -> Option<f64> {
    Some(match name {
        "Math.PI" => consts::PI,
        "Math.E" => consts::E,
        "Math.LN2" => consts::LN_2,
        "Math.LN10" => consts::LN_10,
        "Math.LOG2E" => consts::LOG2_E,
        "Math.LOG10E" => consts::LOG10_E,
        "Math.SQRT2" => consts::SQRT_2,
        "Math.SQRT1_2" => consts::FRAC_1_SQRT_2,
        "Number.MAX_SAFE_INTEGER" => 9_007_199_254_740_991.0,
        "Number.MIN_SAFE_INTEGER" => -9_007_199_254_740_991.0,
        "Number.MAX_VALUE" => f64::MAX,
        "Number.MIN_VALUE" => 5e-324,
        "Number.EPSILON" => f64::EPSILON,
        "Number.POSITIVE_INFINITY" => f64::INFINITY,
        "Number.NEGATIVE_INFINITY" => f64::NEG_INFINITY,
        "Number.NaN" => f64::NAN,
        _ => return None,
    })
}
