//! Names and the variables that they stand for.

use std::{collections::HashMap, rc::Rc};

use swc_ecma_ast::{ArrowExpr, Class, Decl, Function, Id, Ident, Pat, Stmt, VarDecl, VarDeclKind};
use swc_ecma_visit::{Visit, VisitWith};

use super::{
    Lowerer,
    calls::Closure,
    kinds::Kinds,
    prelude,
    refusal::{Code, Lowered},
    state::{SlotId, Val},
};

#[derive(Debug, Default)]
pub struct Scope {
    /// The variable, and whether it is a constant.
    names: HashMap<Id, (SlotId, bool)>,
    parent: Option<Rc<Scope>>,
}

impl Scope {
    pub fn holds(&self, slot: SlotId) -> bool {
        self.names.values().any(|(own, _)| *own == slot) || self.parent.as_ref().is_some_and(|outer| outer.holds(slot))
    }

    fn find(&self, id: &Id) -> Option<(SlotId, bool)> {
        self.names.get(id).copied().or_else(|| self.parent.as_ref()?.find(id))
    }
}

pub fn bound(pattern: &Pat) -> Vec<Id> {
    crate::syntax::bound(pattern).into_iter().map(Ident::to_id).collect()
}

/// The names that a declaration makes in its block, each with whether it is a constant.
pub fn lexical(declaration: &VarDecl) -> Vec<(Id, bool)> {
    let names = declaration.decls.iter().flat_map(|declarator| bound(&declarator.name));
    let is_const = declaration.kind == VarDeclKind::Const;
    names.filter(|_| declaration.kind != VarDeclKind::Var).map(|id| (id, is_const)).collect()
}

/// Finds the `var`s of one function.
#[derive(Default)]
struct Hoisted(Vec<Id>);

impl Visit for Hoisted {
    fn visit_var_decl(&mut self, declaration: &VarDecl) {
        if declaration.kind == VarDeclKind::Var {
            self.0.extend(declaration.decls.iter().flat_map(|declarator| bound(&declarator.name)));
        }
    }

    fn visit_function(&mut self, _: &Function) {}

    fn visit_arrow_expr(&mut self, _: &ArrowExpr) {}

    fn visit_class(&mut self, _: &Class) {}
}

impl<'a> Lowerer<'a> {
    pub(super) fn new_slot(&mut self, name: &str) -> SlotId {
        let slot = SlotId(self.made.slots);
        self.made.slots += 1;
        self.slot_names.insert(slot, name.into());
        slot
    }

    /// Opens a scope, which the caller closes by putting the old one back.
    pub(super) fn open_scope(&mut self, names: impl IntoIterator<Item = (Id, bool)>) {
        let mut scope = Scope { names: HashMap::new(), parent: Some(self.frame.scope.clone()) };
        for (id, is_const) in names {
            let slot = self.new_slot(&id.0);
            scope.names.insert(id, (slot, is_const));
        }
        self.frame.scope = Rc::new(scope);
    }

    pub(super) fn scoped<T>(
        &mut self,
        names: impl IntoIterator<Item = (Id, bool)>,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.frame.scope.clone();
        self.open_scope(names);
        let result = lower(self);
        self.frame.scope = outer;
        result
    }

    /// Opens the scope of the `var`s of a function. One that has the name of a parameter is that parameter.
    pub(super) fn hoist_vars(&mut self, body: &'a [Stmt], parameters: &[Id]) {
        let mut hoisted = Hoisted::default();
        body.visit_with(&mut hoisted);
        hoisted.0.retain(|id| !parameters.contains(id));
        self.open_scope(hoisted.0.iter().map(|id| (id.clone(), false)));
        hoisted.0.iter().for_each(|id| self.initialize(id, self.undefined()));
    }

    /// Opens the scope of a block, with its functions already defined.
    pub(super) fn hoist_block(&mut self, body: impl Iterator<Item = &'a Stmt> + Clone) {
        let declarations = body.filter_map(Stmt::as_decl);
        self.open_scope(declarations.clone().flat_map(|declaration| match declaration {
            Decl::Var(variables) => lexical(variables),
            Decl::Fn(function) => vec![(function.ident.to_id(), false)],
            Decl::Class(class) => vec![(class.ident.to_id(), false)],
            _ => Vec::new(),
        }));
        for function in declarations.filter_map(Decl::as_fn_decl) {
            let closure = Closure::of(&function.function, &self.frame);
            self.initialize(&function.ident.to_id(), Val::Function(closure.into()));
        }
    }

    pub(super) fn slot(&self, id: &Id) -> Option<SlotId> {
        self.frame.scope.find(id).map(|(slot, _)| slot)
    }

    pub(super) fn initialize(&mut self, id: &Id, value: Val<'a>) {
        if let Val::Cell(cell) = value
            && (!self.frame.in_prelude || !self.cell_names.contains_key(&cell))
        {
            self.cell_names.insert(cell, id.0.to_string());
        }
        if let Some(slot) = self.slot(id) {
            self.state.slots.insert(slot, value);
        }
    }

    pub(super) fn assign(&mut self, id: &Id, value: Val<'a>) -> Lowered<()> {
        match self.frame.scope.find(id) {
            Some((slot, false)) if slot.0 >= self.module.slots && self.state.slots.contains_key(&slot) => {
                let value = self.storable(value)?;
                self.state.slots.insert(slot, value);
                Ok(())
            }
            _ => self.unsupported(&format!("this assignment to `{}`", id.0)),
        }
    }

    pub(super) fn variable(&self, id: &Id) -> Lowered<Val<'a>> {
        let name = id.0.as_str();
        if let Some(slot) = self.slot(id) {
            let unset = || self.refusal(Code::Syntax, format!("`{name}` may be used outside the time that it exists"));
            return match self.state.slots.get(&slot).ok_or_else(unset)? {
                unusable @ Val::Unusable(_) => self.read(unusable).map(Val::Plain),
                value => Ok(value.clone()),
            };
        }
        Ok(match name {
            "undefined" => self.undefined(),
            "NaN" => self.number(self.t.num(f64::NAN)),
            "Infinity" => self.number(self.t.num(f64::INFINITY)),
            "arguments" => return self.unsupported("`arguments`"),
            _ if self.frame.in_prelude
                && let Some(helper) = prelude::helper(name) =>
            {
                helper
            }
            _ => Val::Builtin(name.into()),
        })
    }

    /// The value as the user's variables may hold it. An iterator can be consumed only once, so it cannot be kept.
    pub(super) fn storable(&mut self, value: Val<'a>) -> Lowered<Val<'a>> {
        match value {
            Val::Iterator(_) if !self.frame.in_prelude => {
                Ok(Val::Unusable(self.objection(Code::FunctionValue, "an iterator is kept in a variable").into()))
            }
            Val::Pack(items) if !self.frame.in_prelude => self.array_of(&items),
            Val::Plain(data) if data.shape.kinds == Kinds::NONE => self.stuck("this cannot be reached"),
            _ => Ok(value),
        }
    }
}
