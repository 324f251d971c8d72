//! The results as JUnit XML: a suite for each file. One that does not load has a single case, with an `error`.

use super::{Case, Suite};
use crate::xml::escaped;

fn totals(suites: &[Suite]) -> String {
    let cases = || suites.iter().filter_map(|suite| suite.cases.as_ref().ok()).flatten();
    let errors = suites.iter().filter(|suite| suite.cases.is_err()).count();
    let failures = cases().filter(|case| case.run.failure.is_some()).count();
    let time = cases().map(|case| case.time).sum::<std::time::Duration>().as_secs_f64();
    format!(r#"tests="{}" failures="{failures}" errors="{errors}" time="{time:.3}""#, cases().count() + errors)
}

fn problem(element: &str, message: &str, details: &str) -> String {
    let message = escaped(message).replace('\n', "&#10;");
    format!("      <{element} message=\"{message}\">{}</{element}>\n", escaped(details))
}

fn case(path: &str, Case { name, line, run, time }: &Case) -> String {
    let mut inside =
        run.failure.as_ref().map_or_else(String::new, |error| problem("failure", error.message(), &error.to_string()));
    if !run.output.is_empty() {
        inside += &format!("      <system-out>{}</system-out>\n", escaped(&run.output));
    }
    let (name, time) = (escaped(name), time.as_secs_f64());
    let opening =
        format!(r#"    <testcase name="{name}" classname="{path}" file="{path}" line="{line}" time="{time:.3}""#);
    if inside.is_empty() { format!("{opening}/>\n") } else { format!("{opening}>\n{inside}    </testcase>\n") }
}

pub(super) fn report(suites: &[Suite]) -> String {
    let mut xml =
        format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"cogc test\" {}>\n", totals(suites));
    for suite in suites {
        let path = escaped(&suite.path);
        xml += &format!("  <testsuite name=\"{path}\" {}>\n", totals(std::slice::from_ref(suite)));
        match &suite.cases {
            Ok(cases) => xml.extend(cases.iter().map(|each| case(&path, each))),
            Err(why) => {
                let error = problem("error", "the file does not load", why);
                xml += &format!(
                    "    <testcase name=\"(load)\" classname=\"{path}\" file=\"{path}\">\n{error}    </testcase>\n"
                );
            }
        }
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}
