use super::*;
pub fn around(_: &Specification, _: DefinitionId, _: Span, goal: &str) -> String {
    goal.into()
}
