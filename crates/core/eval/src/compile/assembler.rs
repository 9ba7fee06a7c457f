//! Collects instructions, labels and registers.

use verif_ir::Value;

use crate::bytecode::{Event, Instruction, Register, Target, Test};

#[derive(Default)]
pub(super) struct Assembler {
    instructions: Vec<Instruction>,
    size: usize,
    presets: Vec<(Register, Value)>,
    labels: Vec<Target>,
}

impl Assembler {
    pub fn emit(&mut self, instruction: Instruction) {
        self.instructions.push(instruction);
    }

    pub fn pause(&mut self, event: Event) {
        self.emit(Instruction::Pause(Box::new(event)));
    }

    /// The place of the next instruction.
    pub fn here(&self) -> usize {
        self.instructions.len()
    }

    pub fn label(&mut self) -> Target {
        self.labels.push(0);
        self.labels.len() as Target - 1
    }

    pub fn place(&mut self, label: Target) {
        self.labels[label as usize] = self.here() as Target;
    }

    pub fn register(&mut self, initial: Option<Value>) -> Register {
        self.presets.extend(initial.map(|value| (self.size as Register, value)));
        self.size += 1;
        self.size as Register - 1
    }

    /// Turns labels into places, skips jumps to jumps, and makes a jump to a test that test.
    pub fn link(self) -> (Vec<Instruction>, usize, Vec<(Register, Value)>) {
        let Assembler { instructions: unlinked, size, presets, labels } = self;
        let resolve = |label: Target| {
            let next = |&place: &Target| match unlinked[place as usize] {
                Instruction::Jump(label) => Some(labels[label as usize]),
                _ => None,
            };
            // An empty endless loop is a cycle of jumps.
            std::iter::successors(Some(labels[label as usize]), next).take(8).last().expect("the first place")
        };
        let linked = |test: &Test| Test { then: resolve(test.then), otherwise: resolve(test.otherwise), ..*test };
        let instructions = unlinked.iter().map(|instruction| {
            let target = if let Instruction::Jump(label) = instruction { Some(resolve(*label)) } else { None };
            match (target.map_or(instruction, |place| &unlinked[place as usize]), target) {
                (Instruction::IfAtMost(test), _) => Instruction::IfAtMost(linked(test)),
                (Instruction::IfEqual(test), _) => Instruction::IfEqual(linked(test)),
                (Instruction::IfMember(test), _) => Instruction::IfMember(linked(test)),
                (Instruction::IfHas(test, tag), _) => Instruction::IfHas(linked(test), tag.clone()),
                (&Instruction::IfTrue(value, then, otherwise), _) => {
                    Instruction::IfTrue(value, resolve(then), resolve(otherwise))
                }
                (_, Some(place)) => Instruction::Jump(place),
                (&Instruction::Next(binary, end), None) => Instruction::Next(binary, resolve(end)),
                (other, None) => other.clone(),
            }
        });
        (instructions.collect(), size, presets)
    }
}
