//! The rounds of challenge and ruling that end in an agreed spec, and its proof.

use faithful_ir::Named;
use faithful_prover as prover;
use serde::{Deserialize, Serialize};

use super::{
    Agreed, Disagreement, Exclusion, Proposal, Ruled, Ruling, Spec, Specified, Study, claim, draft, is_objection,
    store::Store,
};
use crate::{
    Asking, Claim, Event, Problem, Result, Rigour, Verdict,
    engine::{Job, Workers},
    formal::Plan,
    funnel::{Judgement, Passed},
    goal::{self, GivenProof},
    model::Allowance,
    original::Original,
};

/// How often the model may mend its draft before anyone is asked.
const MOST_REDRAFTS: usize = 2;

/// A spec with the rulings on it.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Terms {
    #[serde(flatten)]
    pub spec: Spec,
    pub rulings: Vec<Ruled>,
    /// From an earlier run. It is checked as a stranger's would be.
    pub proof: Option<String>,
    #[serde(skip)]
    pub agreed: bool,
}

impl Terms {
    pub fn new(spec: Spec) -> Self {
        Self { spec, rulings: vec![], proof: None, agreed: false }
    }

    /// With rulings that were given in advance.
    pub fn assuming(mut self, assumptions: &[String]) -> Self {
        for assumption in assumptions.iter().map(|text| text.trim().to_owned()) {
            if !self.assumptions().contains(&assumption) {
                let is_precondition = assumption == Named::NoThrow.name();
                let ruling = if is_precondition { Ruling::Precondition } else { Ruling::CarveOut { assumption } };
                self.rulings.push(Ruled { ruling, on: None });
            }
        }
        self
    }

    pub fn assumptions(&self) -> Vec<String> {
        let assumed = |ruled: &Ruled| match &ruled.ruling {
            Ruling::CarveOut { assumption } => Some(assumption.clone()),
            Ruling::Precondition => Some(Named::NoThrow.name().into()),
            Ruling::Fix { .. } | Ruling::Redraft { .. } | Ruling::Agree => None,
        };
        self.rulings.iter().filter_map(assumed).collect()
    }
}

/// What a challenge came to.
pub(super) enum Standing {
    Survived { study: Box<Study>, passed: Box<Passed>, mutants: Option<Exclusion> },
    Disagreed(Disagreement),
    Unusable { verdict: Verdict, reasons: Vec<Problem> },
}

pub(super) struct Parley<'a> {
    pub job: &'a Job<'a>,
    pub workers: &'a mut Workers,
    pub original: &'a Original,
    pub store: Store,
    pub rigour: &'a Rigour,
    pub asking: Asking,
    pub accept_gaps: bool,
    /// For a stored spec in passing: no mutants are made, and no model is asked for a proof.
    pub brief: bool,
}

impl Parley<'_> {
    /// With the evidence, if the spec was agreed and proved.
    pub fn conclude(&mut self, mut terms: Terms) -> Result<(Specified, Option<Agreed>)> {
        let (mut proposal, mut standing) = self.challenge(&terms)?;
        let mut redrafts = 0;
        loop {
            self.job.go_on()?;
            let (ruling, is_asked) = match self.obvious(&terms, &standing, redrafts) {
                Some(ruling) => (Some(ruling), false),
                None => (self.ask(&proposal, &standing), true),
            };
            let Some(ruling) = ruling else { break };
            if ruling == Ruling::Agree && matches!(standing, Standing::Survived { .. }) {
                let agreed = self.finish(&mut terms, standing)?;
                return self.report(terms, proposal, agreed);
            }
            let is_redraft = matches!(ruling, Ruling::Redraft { .. });
            redrafts = if is_asked { 0 } else { redrafts + usize::from(is_redraft) };
            let next = match self.apply(&terms, &standing, ruling) {
                Ok(next) => next,
                Err(problem) => {
                    self.job.events.emit(Event::Objected { reasons: vec![problem] });
                    continue;
                }
            };
            match self.challenge(&next)? {
                // A slip of the user's is taken back, and the question stands.
                (_, Standing::Unusable { reasons, .. }) if is_asked && !is_redraft => {
                    self.job.events.emit(Event::Objected { reasons });
                }
                both => (terms, (proposal, standing)) = (next, both),
            }
        }
        terms.agreed = false;
        self.report(terms, proposal, standing)
    }

    fn challenge(&mut self, terms: &Terms) -> Result<(Proposal, Standing)> {
        let (job, assumptions) = (self.job, terms.assumptions());
        let study = Study::new(&self.original.function, &terms.spec, &assumptions, self.workers);
        let unread = Proposal { spec: terms.spec.clone(), lean: None, assumptions };
        let proposal = study.as_ref().map_or(unread, Study::proposal);
        job.events.emit(Event::Proposed(Box::new(proposal.clone())));
        let study = match study {
            Ok(study) => study,
            Err(problem) if is_objection(&problem) => {
                return Ok((proposal, Standing::Unusable { verdict: Verdict::Rejected, reasons: vec![problem] }));
            }
            Err(problem) => return Err(problem),
        };
        let standing = match self.judge(&study, terms.proof.as_deref())? {
            Judgement::Passed(passed) => {
                let mutants = (!self.brief).then(|| study.exclusion(job, &mut self.workers.session)).transpose()?;
                Standing::Survived { study: Box::new(study), passed, mutants }
            }
            failed => self.fallen(&study, failed)?,
        };
        Ok((proposal, standing))
    }

    fn judge(&mut self, study: &Study, recorded: Option<&str>) -> Result<Judgement> {
        let Rigour { prove, proof_attempts: attempts, proof_time: time, .. } = *self.rigour;
        let given = self.rigour.proof.as_deref().map(GivenProof::read).transpose()?;
        if let (true, None, Some(proof)) = (prove, &given, recorded) {
            match study.judge(self.job, self.workers, Some(Plan::Recheck { proof, or_search: None }))? {
                Judgement::Passed(passed) if passed.label.proof.is_none() => {}
                settled => return Ok(settled),
            }
        }
        let search = Plan::Search { hints: &[], budget: prover::Budget { attempts, time } };
        study.judge(self.job, self.workers, prove.then_some(given.as_ref().map_or(search, Plan::Given)))
    }

    fn fallen(&mut self, study: &Study, judgement: Judgement) -> Result<Standing> {
        let (verdict, reasons) = match judgement {
            Judgement::Rejected { difference: Some(difference), .. } => {
                let disagreement = study.disagreement(&mut self.workers.session, *difference)?;
                self.job.events.emit(Event::Disagreed(Box::new(disagreement.clone())));
                return Ok(Standing::Disagreed(disagreement));
            }
            Judgement::Rejected { reasons, .. } => (Verdict::Rejected, reasons),
            Judgement::Inconclusive(reason) => (Verdict::Inconclusive, vec![reason]),
            Judgement::Passed(_) => return Err(Problem::our_bug("a spec that passed was taken to have failed")),
        };
        Ok(Standing::Unusable { verdict, reasons: reasons.into_iter().map(|it| study.restate(it)).collect() })
    }

    /// A ruling for which nobody need be asked.
    fn obvious(&self, terms: &Terms, standing: &Standing, redrafts: usize) -> Option<Ruling> {
        let yes = self.asking == Asking::Yes;
        let may_redraft = terms.spec.drafted && !terms.agreed && redrafts < MOST_REDRAFTS;
        let redraft = may_redraft.then(|| Ruling::Redraft { wish: String::new() });
        match standing {
            Standing::Survived { mutants, .. } => {
                let is_tight = self.accept_gaps || mutants.as_ref().is_none_or(|it| it.survivors.is_empty());
                (terms.agreed || yes || !terms.spec.drafted && is_tight).then_some(Ruling::Agree)
            }
            Standing::Disagreed(Disagreement { predicate: None, .. }) => {
                (yes && !terms.assumptions().contains(&Named::NoThrow.name().into())).then_some(Ruling::Precondition)
            }
            Standing::Disagreed(_) => redraft.filter(|_| yes),
            Standing::Unusable { verdict, .. } => redraft.filter(|_| *verdict == Verdict::Rejected),
        }
    }

    fn ask(&self, proposal: &Proposal, standing: &Standing) -> Option<Ruling> {
        let (client, has_model) = (&self.job.client, self.job.model.is_some());
        match standing {
            _ if self.asking != Asking::Client => None,
            Standing::Survived { mutants, .. } => {
                client.agree_to_spec(proposal, &mutants.clone().unwrap_or_default(), has_model)
            }
            Standing::Disagreed(disagreement) => client.rule_on(disagreement, has_model),
            Standing::Unusable { .. } => None,
        }
    }

    fn apply(&mut self, terms: &Terms, standing: &Standing, ruling: Ruling) -> Result<Terms> {
        let on = if let Standing::Disagreed(found) = standing { Some(found.shown.clone()) } else { None };
        let (ruled, mut rulings) = (Ruled { ruling, on }, terms.rulings.clone());
        // Mending a draft that does not even compile is nobody's decision.
        if let Standing::Unusable { reasons, .. } = standing {
            self.job.events.emit(Event::Objected { reasons: reasons.clone() });
        } else {
            self.job.events.emit(Event::Ruled(ruled.clone()));
            rulings.push(ruled.clone());
        }
        let next = match &ruled.ruling {
            Ruling::Fix { predicate, words } => Terms::new(Spec::written(self.original, predicate, words.clone())?),
            Ruling::Redraft { wish } => {
                let (function, compiler) = (self.original.function.clone(), &mut self.workers.compiler);
                let carved = Original::new(function, &terms.assumptions(), compiler)?;
                Terms::new(draft::again(self.job, &carved, &terms.spec, standing, wish)?)
            }
            Ruling::CarveOut { .. } | Ruling::Precondition => Terms { proof: None, ..terms.clone() },
            Ruling::Agree => return Err(Problem::new("not_agreed", "a spec that fails cannot be agreed")),
        };
        Ok(Terms { rulings, ..next })
    }

    /// Stores the spec first, so that it outlasts an interrupt while the model works on a proof.
    fn finish(&mut self, terms: &mut Terms, standing: Standing) -> Result<Standing> {
        let Standing::Survived { study, passed, mutants } = standing else { return Ok(standing) };
        if !std::mem::replace(&mut terms.agreed, true) {
            let ruled = Ruled { ruling: Ruling::Agree, on: None };
            self.job.events.emit(Event::Ruled(ruled.clone()));
            terms.rulings.push(ruled);
        }
        self.keep(terms, &passed)?;
        if self.brief {
            return Ok(Standing::Survived { study, passed, mutants });
        }
        let allowance = Allowance::of(self.rigour);
        match study.funnel(self.job, None).ask_for_proof(self.workers, &study.checks, passed, &allowance)? {
            Judgement::Passed(passed) => {
                self.keep(terms, &passed)?;
                Ok(Standing::Survived { study, passed, mutants })
            }
            failed => self.fallen(&study, failed),
        }
    }

    fn keep(&self, terms: &mut Terms, passed: &Passed) -> Result<()> {
        self.job.go_on()?;
        terms.proof = passed.label.proof.as_ref().map(|it| it.receipt.proof().into()).or(terms.proof.take());
        self.store.write(terms, claim(&passed.label, vec![]).label)
    }

    fn report(&self, terms: Terms, proposal: Proposal, standing: Standing) -> Result<(Specified, Option<Agreed>)> {
        let is_draft = terms.spec.drafted && !terms.agreed && !self.brief;
        let mut report = Specified {
            claim: Claim::none(proposal.assumptions.clone()),
            draft: is_draft.then(|| self.store.write_draft(&terms.spec)).transpose()?,
            spec: Some(proposal),
            rulings: terms.rulings,
            tools: self.job.versions(self.rigour.tools()),
            ..Specified::undecided(self.job, &self.original.function)
        };
        match standing {
            Standing::Disagreed(disagreement) => report.disagreement = Some(disagreement),
            Standing::Unusable { verdict, reasons } => (report.verdict, report.reasons) = (verdict, reasons),
            Standing::Survived { mutants, .. } if !terms.agreed => report.mutants = mutants,
            Standing::Survived { study, passed, mutants } => {
                (report.verdict, report.agreed, report.mutants) = (Verdict::Accepted, true, mutants);
                report.claim = claim(&passed.label, study.subject.assumptions.texts());
                report.stored = Some(self.store.shown());
                report.notes = passed.notes.iter().map(|note| study.restate(note.clone())).collect();
                report.goal = goal::hand_out(self.job, &passed, self.rigour.goal.as_deref())?;
                return Ok((report, passed.label.proof.is_some().then(|| Agreed { study: *study, passed: *passed })));
            }
        }
        Ok((report, None))
    }
}
