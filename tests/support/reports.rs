//! Reads standard error as a series of reports.
//!
//! A report is a line that starts with `error:` or `warning:`, plus the lines after it that are empty, indented or
//! start with a gutter (`12 |`). Its first `FILE:LINE` says where it belongs.

pub struct Report {
    pub is_warning: bool,
    /// The file's name without its folders, and the line.
    pub place: Option<(String, usize)>,
    pub text: String,
}

impl Report {
    pub fn is_at(&self, file_name: &str, line: usize) -> bool {
        self.place.as_ref().is_some_and(|place| place.0 == file_name && place.1 == line)
    }
}

pub fn read_reports(stderr: &str) -> Vec<Report> {
    let mut texts: Vec<String> = Vec::new();
    for line in stderr.lines() {
        match texts.last_mut() {
            Some(text) if continues_a_report(line) => text.extend(["\n", line]),
            _ => texts.push(line.to_owned()),
        }
    }
    texts
        .into_iter()
        .filter(|text| text.starts_with("error:") || text.starts_with("warning:"))
        .map(|text| Report { is_warning: text.starts_with("warning:"), place: first_place(&text), text })
        .collect()
}

fn continues_a_report(line: &str) -> bool {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit()).trim_start_matches(' ');
    line.is_empty() || line.starts_with(char::is_whitespace) || after_number.starts_with('|')
}

fn first_place(text: &str) -> Option<(String, usize)> {
    text.match_indices(':').find_map(|(colon, _)| {
        let name = text[..colon].rsplit(|c: char| c.is_whitespace() || ":()/\\".contains(c)).next()?;
        super::comment_opener(name.as_ref())?;
        let digits = text[colon + 1..].split(|c: char| !c.is_ascii_digit()).next()?;
        Some((name.to_owned(), digits.parse().ok()?))
    })
}
