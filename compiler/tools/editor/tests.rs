//! Holds the editor to the checker over every script in the repository, whole and cut short.

use super::{Analysis, Place};
use crate::cli::workspace;
use crate::cog::lex::Token;
use crate::project::Files;
use crate::tools::corpus::{self, Random};
use cog_runtime::declarations::Declarations;
use std::collections::BTreeSet;
use std::path::Path;

fn analyse(path: &Path, text: &str) -> Analysis {
    let project = &crate::project::Project::of(path).unwrap_or_default();
    let script = workspace::Script { path, bytes: text.as_bytes(), project, host: &Declarations::default(), with: &[] };
    script.load(&mut Files::default(), Analysis::new)
}

/// The registers that a script's operations use, which no choice of names changes.
fn registers(path: &Path, text: &str) -> Option<Vec<String>> {
    let is_register = |word: &&str| word.strip_prefix('r').is_some_and(|number| number.parse::<u32>().is_ok());
    let operations = corpus::operations(path, text)?;
    Some(operations.split([' ', ',']).filter(is_register).map(str::to_owned).collect())
}

#[test]
fn locals_are_those_of_the_checker_and_renaming_them_changes_nothing() {
    let compared = crate::on_large_stack(|| {
        let mut compared = 0;
        for (path, text) in corpus::scripts() {
            let Some(before) = registers(&path, &text) else { continue };
            let analysis = analyse(&path, &text);
            let (file, place) = (analysis.file(Analysis::ENTRY), |token| Place { source: Analysis::ENTRY, token });
            let locals =
                || file.declarations.iter().filter(|declared| declared.scope.is_some()).map(|local| local.token);
            // The checker declares `self` at the name of its class or method.
            let is_self = |token: &usize| file.declaration(*token).is_some_and(|declared| declared.scope.is_none());
            let checked = analysis.checked.variables.iter().filter(|variable| variable.place.0 == Analysis::ENTRY);
            let checked = checked.filter_map(|variable| file.starting_at(variable.place.1.start));
            let checked: BTreeSet<usize> = checked.filter(|token| !is_self(token)).collect();
            assert_eq!(locals().collect::<BTreeSet<_>>(), checked, "{}", path.display());

            let named = locals().flat_map(|local| {
                analysis.references(place(local)).places.into_iter().map(move |at| (at.token, local))
            });
            let mut renamed = text.clone();
            for (token, local) in named.collect::<BTreeSet<_>>().into_iter().rev() {
                renamed.replace_range(file.lexemes[token].span.range(), &format!("local_{local}"));
                compared += 1;
            }
            assert!(registers(&path, &renamed) == Some(before), "{}:\n{renamed}", path.display());
        }
        compared
    });
    assert!(compared.unwrap() > 1000, "too few names were compared");
}

#[test]
fn half_typed_code_gets_answers() {
    const TYPED: [&str; 16] =
        ["", "", ".", "(", ",", "{", "}", ")", "\"", " => ", "fn ", "var ", "self.", "\n", "use ", "é"];
    let answers = crate::on_large_stack(|| {
        let (mut random, mut answers) = (Random::seeded(), 0);
        for (path, mut text) in corpus::scripts() {
            let lexemes = super::File::new(crate::source::Source::new(String::new(), text.clone())).lexemes;
            let Some(cut) = lexemes.get(random.below(lexemes.len() + 1)).map(|lexeme| lexeme.span) else { continue };
            let (start, typed) = (cut.start as usize, TYPED[random.below(TYPED.len())]);
            let ends =
                [start, cut.end as usize, text[start..].find('\n').map_or(text.len(), |end| start + end), text.len()];
            text.replace_range(start..ends[random.below(ends.len())], typed);
            println!("{} at {start}, typing {typed:?}", path.display());

            let (analysis, offset) = (analyse(&path, &text), (start + typed.len()) as u32);
            let mended = super::mended_for_completion(&text, offset).map(|mended| analyse(&path, &mended));
            answers += mended.as_ref().unwrap_or(&analysis).completions(offset, Vec::new).len().min(1);
            analysis.signatures(offset);
            let file = analysis.file(Analysis::ENTRY);
            let index = file.index_at(offset);
            for token in (index.saturating_sub(12)..index + 12).filter(|token| file.token(*token) == Token::Name) {
                let place = Place { source: Analysis::ENTRY, token };
                analysis.hover(place);
                let is_named = analysis.references(place).places.contains(&place);
                assert!(is_named || analysis.definitions(place).is_empty(), "'{}' in:\n{text}", analysis.text(place));
            }
        }
        answers
    });
    assert!(answers.unwrap() > 100, "too few places had completions");
}
