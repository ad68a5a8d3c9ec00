//! Moves that keep the meaning and gain nothing themselves. One is kept only if a rule applies after it.

mod for_each;
mod for_of;
mod helpers;
mod locals;
pub mod recursion;
mod searches;

use crate::code::Code;
use crate::patch::Patch;
use crate::rules::Editable;

/// Every move that is possible now, the smallest first.
pub fn moves<'a>(code: &Code<'a>, editable: &Editable<'a>) -> Vec<Patch<'a>> {
    let mut moves = Vec::new();
    moves.extend(editable.stmts().filter_map(|stmt| locals::inline(code, stmt)));
    moves.extend(editable.calls().filter_map(|method| locals::name_the_array(code, &method)));
    moves.extend(
        editable
            .stmts()
            .filter_map(|stmt| for_of::from_counter(code, stmt).or_else(|| searches::from_counter(code, stmt))),
    );
    moves.extend(editable.stmts().filter_map(|stmt| locals::split_return(code, stmt)));
    moves.extend(editable.calls().filter_map(|method| helpers::spell_out(code, &method)));
    moves.extend(crate::rules::unrolled(code, editable));
    moves.extend(editable.stmts().filter_map(|stmt| for_each::into_loop(code, stmt)));
    let helpers = helpers::called_by(code, editable);
    moves.extend(helpers.iter().filter_map(|helper| helper.inline().or_else(|| helper.inline_body())));
    moves.extend(helpers.iter().filter_map(|helper| helper.move_inside(editable)));
    moves.extend(recursion::into_local(code, editable));
    moves
}
