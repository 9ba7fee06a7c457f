//! Finds the VDM in a LaTeX or Markdown document.

use std::borrow::Cow;

const LATEX_BEGIN: &str = "\\begin{vdm_al}";
const LATEX_PROSE: [&str; 6] = ["%", "\\end{vdm_al}", "\\document", "\\section", "\\subsection", "\\subsubsection"];
const MARKDOWN_MARK: &str = "<!-- vdm -->";

/// The text with its prose blanked out, so that every offset stays what it was.
pub fn without_prose(text: &str) -> Cow<'_, str> {
    let lines = || text.split_inclusive(['\n', '\r']);
    let has = |mark: &str| text.contains(mark) && lines().any(|line| line.trim_start().starts_with(mark));
    let is_markdown = has(MARKDOWN_MARK);
    if !is_markdown && !has(LATEX_BEGIN) && !has("\\document") && !has("\\section") {
        return Cow::Borrowed(text);
    }
    let mut is_code = !is_markdown;
    let mut result = String::with_capacity(text.len());
    for line in lines() {
        let start = line.trim_start();
        let is_mark = if is_markdown {
            is_code ^= start.starts_with(MARKDOWN_MARK);
            [MARKDOWN_MARK, "```", "~~~"].iter().any(|mark| start.starts_with(mark))
        } else {
            let begins = start.starts_with(LATEX_BEGIN);
            is_code = begins || is_code && !LATEX_PROSE.iter().any(|mark| start.starts_with(mark));
            begins
        };
        if is_code && !is_mark {
            result.push_str(line);
        } else {
            result.extend(std::iter::repeat_n(' ', line.len() - 1));
            result.push('\n');
        }
    }
    Cow::Owned(result)
}
