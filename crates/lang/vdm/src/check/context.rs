//! What the text at one place can see and do.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::checked::{DefinitionId, ModuleId, Resolution};
use crate::types::Type;

#[derive(Clone)]
pub struct Context {
    pub module: ModuleId,
    /// The definition around, unless that is local.
    pub definition: Option<DefinitionId>,
    pub type_parameters: Vec<SmolStr>,
    pub state: State,
    /// There is a `self`.
    pub has_object: bool,
    pub effects: Effects,
    pub returns: Returns,
    /// The variables of the `ext` clause, each with whether it is `wr`.
    pub externals: Vec<(DefinitionId, bool)>,
    /// The type of `RESULT`.
    pub result: Option<Type>,
    /// Text from the command line, to which nothing is hidden.
    pub is_script: bool,
}

impl Context {
    pub fn of_module(module: ModuleId) -> Self {
        Context {
            module,
            definition: None,
            type_parameters: Vec::new(),
            state: State::Hidden,
            has_object: false,
            effects: Effects::Any,
            returns: Returns::Anything,
            externals: Vec::new(),
            result: None,
            is_script: false,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Hidden,
    Current,
    CurrentAndOld,
}

/// What VDM-10 allows beyond computing a value.
#[derive(Clone, Copy, PartialEq)]
pub enum Effects {
    Any,
    PureOperation,
    /// A function, a lambda or an assertion.
    Functional,
    /// A permission predicate, where an effect gets only a warning.
    Guard,
}

#[derive(Clone, PartialEq)]
pub enum Returns {
    /// Which is `Void` in a thread and in an operation without a result.
    Type(Type),
    /// In a constructor.
    Object,
    Anything,
}

/// The local names in scope.
#[derive(Default)]
pub struct Locals {
    /// The innermost meaning is the last.
    meanings: FxHashMap<SmolStr, Vec<Resolution>>,
    order: Vec<SmolStr>,
}

impl Locals {
    pub fn add(&mut self, name: SmolStr, meaning: Resolution) {
        self.meanings.entry(name.clone()).or_default().push(meaning);
        self.order.push(name);
    }

    pub fn get(&self, name: &str) -> Option<Resolution> {
        self.meanings.get(name)?.last().copied()
    }

    pub fn names(&self) -> &[SmolStr] {
        &self.order
    }

    pub fn mark(&self) -> usize {
        self.order.len()
    }

    pub fn release(&mut self, mark: usize) {
        for name in self.order.drain(mark..) {
            self.meanings.get_mut(&name).and_then(Vec::pop);
        }
    }
}
