//! The strategies that propose values.

use super::{Proposal, Question, Strategy};
use crate::goals::goals;

/// Every input, if there are at most `size`.
pub struct Finite {
    pub size: usize,
}

impl Strategy for Finite {
    fn name(&self) -> &'static str {
        "finite"
    }

    fn propose<'q, 'a: 'q>(&'q self, question: Question<'q, 'a>) -> Option<Proposal<'q>> {
        let scripts = question.binds.every(question.share(self.size).end)?;
        Some(Proposal { scripts: Box::new(scripts), is_complete: true })
    }
}

/// The first `size` combinations of the simplest values. The seed plays no part in their order.
pub struct Fixed {
    pub size: usize,
}

impl Strategy for Fixed {
    fn name(&self) -> &'static str {
        "fixed"
    }

    fn propose<'q, 'a: 'q>(&'q self, question: Question<'q, 'a>) -> Option<Proposal<'q>> {
        let share = Some(question.share(self.size)).filter(|share| !share.is_empty())?;
        Some(Proposal::sample(question.binds.simplest(share.end)))
    }
}

/// `size` random inputs.
pub struct Random {
    pub size: usize,
}

impl Strategy for Random {
    fn name(&self) -> &'static str {
        "random"
    }

    fn propose<'q, 'a: 'q>(&'q self, question: Question<'q, 'a>) -> Option<Proposal<'q>> {
        let attempts = question.share(self.size).take_while(move |_| question.binds.can_go_on());
        Some(Proposal::sample(attempts.filter_map(move |_| question.binds.draw(None))))
    }
}

/// For each obligation, `size` inputs that are changed to reach it and break it: `x = 0` for `x <> 0`.
pub struct Search {
    pub size: usize,
}

impl Strategy for Search {
    fn name(&self) -> &'static str {
        "search"
    }

    fn propose<'q, 'a: 'q>(&'q self, question: Question<'q, 'a>) -> Option<Proposal<'q>> {
        let Question { binds, is_open, .. } = question;
        binds.iter().next()?;
        let goals = goals(binds.machine().procedure(), binds.machine().procedures(), is_open);
        let attempts = (0..question.share(self.size).len() * goals.len()).take_while(move |_| binds.can_go_on());
        Some(Proposal::sample(attempts.filter_map(move |attempt| {
            let (obligation, goal) = &goals[attempt % goals.len()];
            is_open(*obligation).then(|| binds.draw(Some(goal)))?
        })))
    }
}
