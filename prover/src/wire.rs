//! Values as natural numbers, as `Js/Wire.lean` reads and writes them.

use std::collections::BTreeSet;

use faithful_ir::{Contents, Datum, Element, Ending, Kind, OpaqueCall, Origin, Str, Value};

#[derive(Default)]
pub struct Writer {
    pub words: Vec<String>,
    /// Those that have been written.
    pub origins: BTreeSet<Origin>,
}

pub trait Wire {
    fn write(&self, to: &mut Writer);
}

impl Writer {
    pub fn put(&mut self, value: &(impl Wire + ?Sized)) -> &mut Self {
        value.write(self);
        self
    }

    pub fn word(&mut self, word: impl ToString) -> &mut Self {
        self.words.push(word.to_string());
        self
    }
}

impl Wire for bool {
    fn write(&self, to: &mut Writer) {
        to.word(u8::from(*self));
    }
}

impl Wire for Str {
    fn write(&self, to: &mut Writer) {
        to.word(self.0.len()).words.extend(self.0.iter().map(u16::to_string));
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn write(&self, to: &mut Writer) {
        to.word(self.len());
        self.iter().for_each(|item| item.write(to));
    }
}

impl<A: Wire, B: Wire> Wire for (A, B) {
    fn write(&self, to: &mut Writer) {
        to.put(&self.0).put(&self.1);
    }
}

impl Wire for Origin {
    fn write(&self, to: &mut Writer) {
        to.origins.insert(*self);
        to.word(if let Self::Input(id) = self { u64::from(*id) + 1 } else { 0 });
    }
}

/// The kind of an object.
impl Wire for Kind {
    fn write(&self, to: &mut Writer) {
        use Kind::{Array, BareObject, Error, Exotic, Function, Map, Object, Set, Symbol};
        let plain = [Symbol, Function, Array, Set, Map, Object, BareObject, Error, Exotic];
        to.word(plain.into_iter().chain(Element::ALL.map(Self::Typed)).take_while(|kind| kind != self).count());
    }
}

impl Wire for Value {
    fn write(&self, to: &mut Writer) {
        match self {
            Self::Undefined => to.word(0),
            Self::Null => to.word(1),
            Self::Hole => to.word(2),
            Self::Bool(value) => to.word(3).put(value),
            Self::Num(number) => to.word(4).word(number.bits()),
            Self::BigInt(digits) => to.word(5).put(&digits.starts_with('-')).word(digits.trim_start_matches('-')),
            Self::Str(text) => to.word(6).put(text),
            Self::Inherited(name) => to.word(7).put(name),
            Self::Object(object) => {
                let head = (object.kind, object.origin);
                match &object.contents {
                    Contents::Items(items) => to.word(8).put(&head).put(items),
                    Contents::Fields(fields) => to.word(9).put(&head).put(fields),
                    Contents::Entries(entries) => to.word(10).put(&head).put(entries),
                    Contents::Hidden => to.word(11).put(&head),
                }
            }
        };
    }
}

impl Wire for Datum {
    fn write(&self, to: &mut Writer) {
        match self {
            Self::Bool(value) => to.put(value),
            Self::Num(number) => to.word(number.bits()),
            Self::Str(text) => to.put(text),
            Self::Val(value) => to.put(value),
            Self::List(items) => to.put(items),
            Self::Fields(fields) => to.put(fields),
            Self::Entries(entries) => to.put(entries),
            Self::Store(store) => to.put(&Vec::from_iter(store.clone())),
        };
    }
}

impl Wire for Ending {
    fn write(&self, to: &mut Writer) {
        let (Self::Return(value) | Self::Throw(value)) = self;
        to.put(&matches!(self, Self::Throw(_))).put(value);
    }
}

impl Wire for OpaqueCall {
    fn write(&self, to: &mut Writer) {
        to.word(self.opaque.0).put(&self.operands).put(&self.ending);
    }
}
