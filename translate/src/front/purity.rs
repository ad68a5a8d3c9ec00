//! Whether a function is pure, and which top-level statements build the tables that it reads.
//!
//! The reached code runs on an abstract heap, first its initialisation and then a call of the target. If the target
//! reads module state, the rest of the code that could get hold of that state runs too, to see who writes it.

mod calls;
mod definitions;
mod expressions;
mod findings;
mod globals;
mod heap;
mod methods;
mod properties;
mod statements;
mod suspects;

use std::collections::{BTreeSet, HashMap};

use swc_common::{Span, Spanned};
use swc_ecma_ast::Id;

use self::findings::{Finding, Findings, objection, place};
pub(crate) use self::globals::is_standard_global;
use self::heap::{Event, Key, Phase};
use self::suspects::{Suspects, names_of};
use super::error::{Error, Impurity};
use super::link::{ItemId, Linker};

pub(crate) struct Verdict {
    /// In execution order.
    pub items: Vec<ItemId>,
    pub impurity: Option<Impurity>,
    /// The first use, during a call, of a package that is not installed.
    pub absent: Option<(Span, Error)>,
    /// Each top-level statement that writes to what another made, with that other.
    pub initial_writes: Vec<(Span, Span)>,
}

pub(crate) fn judge(linker: &mut Linker, target: &Id) -> Result<Verdict, Error> {
    let mut roots = linker.declaring(target);
    let (mut others, mut helpers) = (BTreeSet::new(), BTreeSet::new());
    let mut suspects: Option<Suspects> = None;
    loop {
        let items = linker.reach(roots.clone());
        let own: BTreeSet<_> = items.iter().copied().collect();
        let is_own = |finding: &&Finding| match finding.phase {
            Phase::Init(item) => own.contains(&item),
            phase => phase == Phase::Call,
        };
        let public: Vec<_> = (others.iter())
            .flat_map(|&item| names_of(linker, item).into_iter().map(move |id| (item, id)))
            .filter(|(item, id)| suspects.as_ref().is_some_and(|suspects| suspects.is_public(linker, *item, id)))
            .map(|(_, id)| id)
            .collect();
        let running = own.iter().chain(&others).chain(&helpers).copied().collect();
        let findings = Findings::of(linker, &running, target, &public);

        let (mut impurity, mut absent) = (None, None);
        let mut reads = Reads::new();
        let (mut owners, mut initial_writes) = (BTreeSet::new(), Vec::new());
        for finding in findings.all.iter().filter(is_own) {
            match findings.objection(linker, finding) {
                // A call may not get that far. Loading the module always does, and a missing file is a mistake.
                Err(error) if finding.phase == Phase::Call && error.is_absent_package() => {
                    absent.get_or_insert((finding.span, error));
                }
                objection => impurity = impurity.or(objection?),
            }
            match (&finding.event, finding.phase) {
                (Event::Read(object, key), _) => {
                    reads.entry(*object).or_default().push((key, finding));
                    owners.insert(findings.states[object].owner);
                }
                (Event::Write(object, _), Phase::Init(writer)) => {
                    let owner = findings.states[object].owner;
                    owners.insert(owner);
                    initial_writes.push((linker.item(writer).span(), linker.item(owner).span()));
                }
                _ => {}
            }
        }
        // Where the other code is too much to run, its text can still show that nothing patches a class or a function.
        let is_unpatched = |(object, reads): (&usize, &Vec<(&Key, &Finding)>)| {
            let (state, names) = (&findings.states[object], names_of(linker, findings.states[object].owner));
            let is_assigned = |key: &Key| suspects.as_ref().is_none_or(|all| all.may_assign(&others, &names, key));
            state.is_code && !reads.iter().any(|(key, _)| is_assigned(key))
        };
        if findings.is_partial || findings.may_miss_writes && !reads.iter().all(is_unpatched) {
            let message = "this reaches too much interlinked module state to tell whether it is pure".into();
            let help = "move the computation to a function that takes and returns plain data, and name that";
            let span = linker.item(roots[0]).span();
            impurity.get_or_insert_with(|| objection(linker, span, "purity_unknown", message, help));
        }
        if impurity.is_some() || owners.is_empty() {
            return Ok(Verdict { items, impurity, absent, initial_writes });
        }

        let before = (roots.len(), others.len(), helpers.len());
        others.extend(suspects.get_or_insert_with(|| Suspects::new(linker)).of(linker, &owners));
        for finding in &findings.all {
            match (&finding.event, finding.phase) {
                (Event::Write(object, key), Phase::Init(writer))
                    if !own.contains(&writer) && !roots.contains(&writer) =>
                {
                    roots.extend(conflicts(&reads, *object, key).next().map(|_| writer));
                }
                (Event::Write(object, key), Phase::Other) | (Event::Disturb(object, key), _) => {
                    // A file's own initialisation is over before any other code can call into it.
                    let home = findings.states[object].owner.module;
                    let is_exposed =
                        |read: &&Finding| !matches!(read.phase, Phase::Init(reader) if reader.module == home);
                    if let Some(read) = conflicts(&reads, *object, key).find(is_exposed) {
                        impurity.get_or_insert_with(|| stale(linker, &findings, *object, read, finding, "writes"));
                    }
                }
                (Event::Hand { object, to }, _) if !findings.states[object].is_inert => {
                    let Some(read) = conflicts(&reads, *object, &Key::Any).next() else { continue };
                    let declarations = linker.declaring(&findings.unread[*to]);
                    if declarations.is_empty() && !is_read_only(linker, findings.states[object].owner) {
                        impurity.get_or_insert_with(|| {
                            stale(linker, &findings, *object, read, finding, "gives to an import that cannot be read")
                        });
                    }
                    helpers.extend(declarations);
                }
                _ => {}
            }
        }
        if impurity.is_some() || before == (roots.len(), others.len(), helpers.len()) {
            return Ok(Verdict { items, impurity, absent, initial_writes });
        }
    }
}

type Reads<'a> = HashMap<usize, Vec<(&'a Key, &'a Finding)>>;

fn conflicts<'a>(reads: &Reads<'a>, object: usize, written: &Key) -> impl Iterator<Item = &'a Finding> {
    let overlaps = move |key: &Key| key == written || *key == Key::Any || *written == Key::Any;
    reads.get(&object).into_iter().flatten().filter(move |(key, _)| overlaps(key)).map(|(_, read)| *read)
}

fn stale(linker: &Linker, findings: &Findings, object: usize, read: &Finding, write: &Finding, verb: &str) -> Impurity {
    let (file, line) = place(linker, write.span);
    let message = format!("this reads {}, which {file}:{line} {verb}", findings.describe(linker, object));
    let help =
        "pass it as a parameter; or, if it never changes, declare it `readonly` or `as const` and remove the write";
    objection(linker, read.span, "reads_module_state", message, help)
}

/// Whether the declaration itself says that nothing changes it, which is all there is to go by for unreadable code.
fn is_read_only(linker: &Linker, item: ItemId) -> bool {
    let module = &linker.modules[item.module];
    let text = module.text.slice(module.items[item.index].span());
    ["as const", "readonly ", "Readonly", "Object.freeze(", "enum "].iter().any(|sign| text.contains(sign))
}
