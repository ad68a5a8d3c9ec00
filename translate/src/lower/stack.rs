//! The call stack, which the model lacks. A rewrite that needs more of it than the original can overflow where the
//! original returns, so past a size that any engine takes it is stuck, and a proof must show that size unreachable.

use faithful_ir::Primitive as P;

use super::{Lowerer, Role, refusal::Lowered, term::Term};

/// What can fill the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Demand {
    /// The arguments of `f(...items)`.
    Spread,
    /// The calls of a recursion that have not returned.
    Recursion,
}

impl Lowerer<'_> {
    /// Notes a demand at this place, and says whether it is the rewrite's and more than the original makes.
    pub(super) fn is_new_demand(&self, demand: Demand) -> bool {
        if self.role != Role::Assumption {
            self.effects.borrow_mut().demands.insert((demand, self.role == Role::Rewrite, self.user_at));
        }
        self.role == Role::Rewrite && self.plan.new_demands.contains(&demand)
    }

    /// `list` has one item for each unit of the demand that this place makes.
    pub(super) fn demand_stack(&mut self, demand: Demand, list: Term) -> Lowered<()> {
        if !self.is_new_demand(demand) {
            return Ok(());
        }
        let (safe, what) = match demand {
            Demand::Spread => (10_000.0, "spreading so many arguments that the stack may overflow"),
            Demand::Recursion => (1_000.0, "recursion so deep that the stack may overflow"),
        };
        self.guard(self.t.apply(P::Lt, [self.t.num(safe), self.t.apply(P::Length, [list])]), |this| this.stuck(what))
    }
}
