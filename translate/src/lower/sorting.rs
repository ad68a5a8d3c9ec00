//! `sort`. The engine's algorithm is opaque: a function from the comparator's answers to an order of the indices.
//! That holds for any comparator without effects, consistent or not.

use faithful_ir::{Kind, Primitive as P, Sort, Type, sort_call};

use super::{
    Lowerer,
    calls::Arguments,
    flow::{Step, any_step},
    kinds::Kinds,
    refusal::{Code, Lowered},
    state::{Cell, Val},
    term::Node,
    writes::Edit,
};

impl<'a> Lowerer<'a> {
    /// Runs code that the engine would run only in part, and in an order of its own.
    pub(super) fn quietly(&mut self, compute: &Val<'a>) -> Lowered<Val<'a>> {
        let (before, first_step) = (self.state.clone(), self.code.len());
        let result = self.block(|this, done| {
            this.block(|this, handler| {
                let outer = this.handler.replace(handler);
                let result = this.call(compute, Arguments::default());
                this.handler = outer;
                this.jump(done, result?)
            })?;
            this.stuck("a comparator that throws")
        })?;
        let same_value = |old: &Cell, new: &Cell| match (old, new) {
            (Cell::Root(old), Cell::Root(new)) => self.t.untyped(old.term) == self.t.untyped(new.term),
            _ => old == new,
        };
        let is_quiet = before.observed == self.state.observed
            && before.slots.iter().all(|(id, old)| self.state.slots.get(id) == Some(old))
            && before.cells.iter().all(|(id, old)| self.state.cells.get(id).is_some_and(|new| same_value(old, new)))
            && !any_step(&self.code[first_step..], &mut |step| matches!(step, Step::Loop { .. }));
        let objection = "sorting with a comparator that is a callback, has effects or may not end has no model";
        if is_quiet { Ok(result) } else { Err(self.refusal(Code::Builtin, objection)) }
    }

    pub(super) fn rearrange(&mut self, list: &Val<'a>, table: &Val<'a>) -> Lowered<Val<'a>> {
        let t = self.t;
        self.by_kind(list, "sorting", &Kinds::LIST.singly(), &mut |this, kinds| {
            let sort = |operands: &[String]| sort_call(kinds != Kinds::ARRAY, &operands[0]);
            let indices = Type::Array { element: Box::new(Type::Number) };
            let order = this.call_opaque("sort", &sort, indices, true, std::slice::from_ref(table))?;
            let (order, items) = (this.open(&order, Kinds::ARRAY)?.contents, this.open(list, kinds)?.contents);

            let (var, sorted) = this.new_term("sorted", Sort::List);
            let (item, index) = (this.new_var("item", Sort::Val), this.new_var("index", Sort::Num));
            let at = t.unboxed(Kind::Num, t.intern(Node::Cursor(item, Sort::Val)));
            let longer = t.apply(P::Push, [sorted, t.apply(P::At, [items, at])]);
            let body = vec![Step::Assign(vec![(var, t.choose(t.apply(P::HasIndex, [items, at]), longer, sorted))])];
            this.code.push(Step::Assign(vec![(var, t.initial(Sort::List))]));
            this.code.push(Step::Each { item, index, list: order, body, line: this.here().1 });

            this.write(list, kinds.only().unwrap_or(Kind::Array), &Edit::Keep(sorted)).map(|()| this.undefined())
        })
    }
}
