//! Which thread of a program runs. The order is fixed, so a run can be repeated.

use std::collections::VecDeque;

use crate::Cutoff;
use crate::stack::Stack;

/// How many `Await`s a thread may pass before the next has its turn.
const TURN: usize = 1_000;

const MOST_THREADS: usize = 1 << 16;

#[derive(Default)]
pub(crate) struct Schedule<'a> {
    /// The threads that are not running, the next one first.
    waiting: VecDeque<Stack<'a>>,
    /// The `Await`s that the running thread has come to in its turn.
    passed: usize,
    /// How many threads have found their conditions false since one last did anything.
    blocked: usize,
}

impl<'a> Schedule<'a> {
    pub fn add(&mut self, thread: Stack<'a>) -> Result<(), Cutoff> {
        self.waiting.push_back(thread);
        if self.waiting.len() < MOST_THREADS { Ok(()) } else { Err(Cutoff::Depth) }
    }

    /// The running thread has come to an `Await`.
    pub fn arrive(&mut self, running: &mut Stack<'a>) {
        (self.passed, self.blocked) = (self.passed + 1, 0);
        if self.passed >= TURN {
            self.rotate(running);
        }
    }

    pub fn block(&mut self, running: &mut Stack<'a>) -> Result<(), Cutoff> {
        self.blocked += 1;
        self.rotate(running);
        if self.blocked > self.waiting.len() { Err(Cutoff::Deadlock) } else { Ok(()) }
    }

    /// The running thread, which is not the first, has returned.
    pub fn finish(&mut self, running: &mut Stack<'a>) {
        self.blocked = 0;
        self.rotate(running);
        self.waiting.pop_back();
    }

    fn rotate(&mut self, running: &mut Stack<'a>) {
        self.passed = 0;
        if let Some(mut next) = self.waiting.pop_front() {
            running.hand_globals_to(&mut next);
            self.waiting.push_back(std::mem::replace(running, next));
        }
    }
}
