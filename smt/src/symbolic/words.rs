//! Constants that a program looks for in strings too short to hold them.
//!
//! Inputs are then allowed to be these as well, or `role === "admin"` would never be true.

use std::collections::BTreeSet;

use faithful_ir::{Primitive, Str};

use super::{Symbolic, Text, Val};
use crate::term::Terms;

const LENGTHS: std::ops::RangeInclusive<usize> = 3..=32;
const MOST: usize = 8;

#[derive(Clone, Debug, Default)]
pub(crate) struct Words {
    pub strings: BTreeSet<Str>,
    /// Those that were compared with undeclared keys.
    pub keys: BTreeSet<Str>,
}

impl Words {
    pub fn watch(&mut self, t: &Terms, primitive: Primitive, operands: &[Symbolic]) {
        use Primitive as P;
        let (a, b) = match (primitive, operands) {
            (P::IsInheritedName, [Symbolic::Str(text)]) => {
                // One of them is a setter and the others are alike.
                return ["__proto__", "toString"]
                    .iter()
                    .for_each(|&name| self.note(t, text, &Text::constant(t, &name.into())));
            }
            (P::StrEq | P::StrIndexOf | P::StrLastIndexOf | P::StrSplit | P::Same, [a, b, ..])
            | (P::SetHas | P::MapHas | P::MapGet | P::FieldHas | P::FieldGet | P::FieldSet, [a, b, ..])
            | (P::FieldDelete | P::FieldMerge, [a, b]) => (texts(a), texts(b)),
            _ => return,
        };
        for (a, b) in itertools::iproduct!(&a, &b) {
            self.note(t, a, b);
            self.note(t, b, a);
        }
    }

    fn note(&mut self, t: &Terms, text: &Text, sought: &Text) {
        if text.capacity() < sought.capacity() && text.is_free(t) && !text.excludes(t, sought) {
            let words = if text.is_undeclared() { &mut self.keys } else { &mut self.strings };
            words.extend(
                sought.as_constant(t).filter(|word| LENGTHS.contains(&word.0.len())).filter(|_| words.len() < MOST),
            );
        }
    }
}

/// The strings that a lookup in this compares.
fn texts(operand: &Symbolic) -> Vec<&Text> {
    match operand {
        Symbolic::Str(text) => vec![text],
        Symbolic::Val(value) => value.text().into_iter().collect(),
        Symbolic::List(items) => items.slots().iter().map(|(_, item)| item).filter_map(Val::text).collect(),
        Symbolic::Entries(entries) => entries.slots().iter().filter_map(|(_, entry)| entry.0.text()).collect(),
        Symbolic::Fields(fields) => fields.slots().iter().map(|(_, field)| &field.key).collect(),
        _ => vec![],
    }
}
