//! Reading and moving new objects.
//!
//! The model has values where JavaScript has references. That is faithful as long as no copy is read after a write to
//! another, and no object leaves the function twice: then equal values mean equal heaps. [`Hold`] tracks both.

use std::rc::Rc;

use faithful_ir::{Kind, Primitive as P, Type, Value};

use super::{
    Lowerer,
    kinds::Kinds,
    refusal::{Code, Lowered},
    shape::{Hold, Inner, Shape},
    state::{Cell, CellId, Data, ESCAPED, Key, Val, View},
    term::Term,
};

/// The way from a root down to an object: what each container is, and the key into it.
pub type Path = Vec<(Kind, Key)>;

impl<'a> Lowerer<'a> {
    pub(super) fn new_cell(&mut self, cell: Cell) -> CellId {
        let id = CellId(self.made.cells);
        self.made.cells += 1;
        self.state.cells.insert(id, cell);
        id
    }

    /// A value of its own for data that was just made or taken.
    pub(super) fn hold(&mut self, data: Data) -> Val<'a> {
        if data.shape.fresh.is_empty() { Val::Plain(data) } else { Val::Cell(self.new_cell(Cell::Root(data))) }
    }

    pub(super) fn allocate(&mut self, kind: Kind, contents: Term, inner: Inner) -> Val<'a> {
        let shape = Shape::owned(kind, self.site(), inner);
        self.hold(Data { term: self.t.boxed(kind, contents), shape })
    }

    pub(super) fn cell(&self, id: CellId) -> Lowered<&Cell> {
        let missing = || self.refusal(Code::FunctionValue, "a closure uses an object that belongs to another branch");
        self.state.cells.get(&id).ok_or_else(missing)
    }

    /// The cell itself, after the choices that the path so far has made.
    pub(super) fn chosen(&self, id: CellId) -> CellId {
        match self.state.cells.get(&id) {
            Some(&Cell::Either(when, yes, no)) if let Some(known) = self.state.facts.decide(self.t, when) => {
                self.chosen(if known { yes } else { no })
            }
            _ => id,
        }
    }

    /// The present value, narrowed by the facts. It must not be kept across a write.
    pub(super) fn read(&self, val: &Val<'a>) -> Lowered<Data> {
        let what = match val {
            Val::Plain(data) => return Ok(self.narrowed(data.clone())),
            Val::Cell(id) => return self.read_cell(*id),
            Val::Unusable(refusal) => return Err(super::refusal::Stop::Refused(Box::new((**refusal).clone()))),
            Val::Builtin(path) if let Some(name) = super::prelude::inherited_as(path) => {
                let term = self.t.apply(P::OfInherited, [self.t.str(name)]);
                return Ok(Data { term, shape: Shape::of(Kinds::INHERITED) });
            }
            Val::Builtin(name) => return Err(self.refusal(Code::Builtin, format!("`{name}` has no model as a value"))),
            Val::Function(_) | Val::OneOf(..) => "a function",
            Val::Host(host) => &format!("a `{}`", host.class),
            Val::Pack(_) | Val::Iterator(_) => "an iterator",
        };
        Err(self.refusal(Code::FunctionValue, format!("{what} is used as data")))
    }

    pub(super) fn read_cell(&self, id: CellId) -> Lowered<Data> {
        let data = match self.cell(self.chosen(id))? {
            Cell::Root(data) => data.clone(),
            Cell::View(View { parent, kind, key, present }) => {
                let opened = self.open_data(&self.read_cell(*parent)?, (*kind).into());
                let mut data = self.load(&opened, key, *present);
                if opened.stale {
                    data.shape = data.shape.weakened(Hold::Stale);
                }
                data
            }
            &Cell::Either(when, yes, no) => {
                let (yes, no) = (self.read_cell(yes)?, self.read_cell(no)?);
                Data { term: self.t.choose(when, yes.term, no.term), shape: yes.shape.join(&no.shape) }
            }
        };
        Ok(self.narrowed(data))
    }

    fn narrowed(&self, data: Data) -> Data {
        let facts = &self.state.facts;
        let term = facts.resolve(self.t, data.term);
        let kinds = facts.kinds(self.t, data.term) & facts.kinds(self.t, term);
        let mut shape = data.shape.only(kinds);
        if shape.declared.len() > 1 {
            let kinds = shape.kinds;
            shape.declared.retain(|&id| self.declared.kinds(id).meets(kinds) && !self.ruled_out(term, id));
            let objects = shape.declared.iter().fold(Kinds::NONE, |all, &id| all | self.declared.kinds(id));
            shape.kinds = kinds - (Kinds::OBJECT - objects);
        }
        Data { term: self.t.typed(shape.all_kinds(), term), shape }
    }

    /// Whether a test of a tag, as in `shape.kind === "circle"`, has excluded a member of a union.
    fn ruled_out(&self, object: Term, id: super::declared::DeclaredId) -> bool {
        use faithful_ir::Primitive::{AsFields, AsStr, FieldGet, StrEq};
        let (t, Type::Object { properties, .. }) = (self.t, &*self.declared.get(id)) else { return false };
        properties.iter().any(|property| {
            let Type::Literal { value: Value::Str(tag) } = &property.ty else { return false };
            let field = t.apply(FieldGet, [t.apply(AsFields, [object]), t.str(property.name.as_str())]);
            let test = t.apply(StrEq, [t.apply(AsStr, [field]), t.str(tag.clone())]);
            self.state.facts.decide(t, test) == Some(false)
        })
    }

    /// Each root and path at which a cell may be.
    pub(super) fn places(&self, id: CellId) -> Vec<(CellId, Path)> {
        let id = self.chosen(id);
        match self.state.cells.get(&id) {
            Some(Cell::View(view)) => {
                let mut places = self.places(view.parent);
                places.iter_mut().for_each(|(_, path)| path.push((view.kind, view.key.clone())));
                places
            }
            Some(&Cell::Either(_, yes, no)) => [self.places(yes), self.places(no)].concat(),
            _ => vec![(id, Path::new())],
        }
    }

    /// A snapshot that leaves the ownership where it is.
    pub(super) fn copy(&self, val: &Val<'a>) -> Lowered<Data> {
        let data = self.read(val)?;
        Ok(Data { shape: data.shape.weakened(Hold::Borrowed).alone(), ..data })
    }

    /// Moves a value. Its old place keeps a borrowed copy.
    pub(super) fn take(&mut self, val: &Val<'a>) -> Lowered<Data> {
        let data = self.read(val)?;
        if !data.shape.fresh.is_empty() {
            self.reshape(val, &|shape| shape.weaken(&|_| Hold::Borrowed));
        }
        Ok(Data { shape: data.shape.alone(), ..data })
    }

    /// Moves all that a container holds, but not the container.
    pub(super) fn take_contents(&mut self, val: &Val<'a>, kinds: Kinds) -> Lowered<(Term, Inner)> {
        let opened = self.open(val, kinds)?;
        self.reshape(val, &|shape| {
            for fresh in shape.fresh.values_mut() {
                Rc::make_mut(fresh).inner.shapes_mut().for_each(|child| child.weaken(&|_| Hold::Borrowed));
            }
        });
        Ok((opened.contents, opened.inner))
    }

    /// Weakens the hold on all that a value contains, under any name.
    pub(super) fn limit(&mut self, val: &Val<'a>, hold: Hold) -> Lowered<()> {
        let mut sites = std::collections::BTreeSet::<usize>::new();
        self.read(val)?.shape.walk(&mut |fresh| sites.extend(&fresh.sites));
        for cell in self.state.cells.values_mut() {
            if let Cell::Root(data) = cell {
                data.shape.weaken(&|fresh| if fresh.sites.is_disjoint(&sites) { Hold::Owned } else { hold });
            }
        }
        Ok(())
    }

    /// Weakens the shape of a value in each place where it may be.
    fn reshape(&mut self, val: &Val<'a>, change: &dyn Fn(&mut Shape)) {
        fn descend(shape: &mut Shape, path: &[(Kind, Key)], change: &dyn Fn(&mut Shape)) {
            let Some(((kind, key), deeper)) = path.split_first() else { return change(shape) };
            let Some(fresh) = shape.fresh.get_mut(kind) else { return };
            let inner = &mut Rc::make_mut(fresh).inner;
            match key.name().and_then(|name| inner.members.get_mut(name)) {
                Some(member) => descend(&mut member.shape, deeper, change),
                None => inner.shapes_mut().for_each(|child| descend(child, deeper, change)),
            }
        }
        let Val::Cell(id) = val else { return };
        for (root, path) in self.places(*id) {
            if let Some(Cell::Root(data)) = self.state.cells.get_mut(&root) {
                descend(&mut data.shape, &path, change);
            }
        }
    }

    /// Hands a value to the outside: to the caller, a callback or an argument.
    pub(super) fn release(&mut self, val: &Val<'a>) -> Lowered<Data> {
        let data = self.take(val)?;
        self.escape(data.shape.clone())?;
        Ok(data)
    }

    /// Also fails if something that escaped earlier has been written since.
    pub(super) fn escape(&mut self, mut shape: Shape) -> Lowered<()> {
        let Some(Cell::Root(escaped)) = self.state.cells.get_mut(&ESCAPED) else { return Ok(()) };
        escaped.shape.meet(&mut shape);
        escaped.shape = shape.join(&escaped.shape);
        let weakest = escaped.shape.weakest_hold();
        self.require_sole(weakest, "leaves the function")
    }

    pub(super) fn require_sole(&self, hold: Hold, action: &str) -> Lowered<()> {
        let (code, what) = match hold {
            Hold::Owned | Hold::Borrowed => return Ok(()),
            Hold::Shared => (Code::SharedObject, "a new object that may be in two places"),
            Hold::Pinned => (Code::ConstantEscapes, "a module constant, or an object that a built-in made,"),
            Hold::Stale => (Code::StaleAlias, "an object that may have been written under another name"),
        };
        Err(self.refusal(code, format!("{what} {action}")))
    }

    /// A value that is compared by identity, which new objects lack in the model.
    pub(super) fn identity(&self, val: &Val<'a>) -> Lowered<Data> {
        let data = self.read(val)?;
        match data.shape.fresh.is_empty() {
            true => Ok(data),
            false => Err(self.refusal(Code::FreshIdentity, "an object that the function made is used as a key")),
        }
    }
}
