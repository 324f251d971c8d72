//! The style by example, and its properties over every script in the repository.

use super::{Refusal, format, saved_like};
use crate::cog::lex::{Mistakes, Token, lex};
use crate::source::{Source, SourceId};
use crate::tools::corpus::{self, Random};

#[track_caller]
fn check(before: &str, after: &str) {
    assert_eq!(format(before).unwrap(), after);
    assert_eq!(format(after).unwrap(), after);
}

#[test]
fn spacing() {
    check("var  x:int?=-1+f( a,b ) [0] . y*~z", "var x: int? = -1 + f(a, b)[0].y * ~z\n");
    check("x={a:1,[k]:-2,\"b c\":{},-3:[ -1,-2, ],}", "x = { a: 1, [k]: -2, \"b c\": {}, -3: [-1, -2] }\n");
    check("fn f(a,b=2)->int{return(a--b)- - -b}", "fn f(a, b = 2) -> int { return (a - -b) - - -b }\n");
    check("g=(a,b)=>a?.b( ) is Ship?;h(a,(b),[c])", "g = (a, b) => a?.b() is Ship?\nh(a, (b), [c])\n");
    check(
        "q0shell.print!   -1,(2),;print( \"{a+b:5} {  c }\" )",
        "q0shell.print! -1, (2)\nprint(\"{a+b:5} {  c }\")\n",
    );
    check("try{a()}catch(e){}", "try { a() } catch (e) { }\n");
    check("\n\n \n", "");
}

#[test]
fn blocks() {
    check("fn f()\n{\n\n\ta();b();\n\n\n\tc()\n\n}", "fn f() {\n    a()\n    b()\n\n    c()\n}\n");
    check("if a { b() }\nelse\nif c { d() }", "if a {\n    b()\n} else if c {\n    d()\n}\n");
    check("if a { b() } else { c(); d() }", "if a {\n    b()\n} else {\n    c()\n    d()\n}\n");
    check("switch x {case 1,2{a()} default{}}", "switch x {\n    case 1, 2 { a() }\n    default { }\n}\n");
    check("while a and\nb {\nc()\n}", "while a and\n    b {\n    c()\n}\n");
    check("/#a()#/ /#\nb()#/", "/# a() #/\n/#\n    b()\n#/\n");
    check("x=a\n.map(e=>{\nreturn e\n})\n.last()", "x = a\n    .map(e => {\n        return e\n    })\n    .last()\n");
}

#[test]
fn lists() {
    check("f(a,\nb)", "f(\n    a,\n    b,\n)\n");
    check("g = [\n1,2,\n3,4\n]", "g = [\n    1, 2,\n    3, 4,\n]\n");
    check("enum State\n{\nIdle\nChase}", "enum State {\n    Idle,\n    Chase,\n}\n");
    check("x = (\na+\nb)", "x = (\n    a +\n    b\n)\n");
    check("x = { [\nk]: a[\n0] }", "x = { [\n    k\n]: a[\n    0\n] }\n");
}

#[test]
fn long_lines() {
    let word = "w".repeat(50);
    let long = |text: &str| text.replace('W', &word);
    check(&long("f(W(), W(), W())"), &long("f(\n    W(),\n    W(),\n    W(),\n)\n"));
    check(&long("x = [W, W, W]"), &long("x = [\n    W, W,\n    W,\n]\n"));
    check(&long("f(W, { a: W, b: W })"), &long("f(W, {\n    a: W, b: W,\n})\n"));
    check(&long("if W or W or W { a() }"), &long("if W or W or\n    W {\n    a()\n}\n"));
    check(&long("print(\"WWW\")"), &long("print(\"WWW\")\n"));
    check(&long("f(W, W, W) // why"), &long("f(W, W, W)  // why\n"));
}

#[test]
fn comments() {
    check("#!/bin/cogc\n  // a  \nx=1// b\n/* c */ y=2", "#!/bin/cogc\n// a\nx = 1  // b\n/* c */ y = 2\n");
    check("fn f(){a();b()} // both", "fn f() { a(); b() }  // both\n");
    check("if a // why\n{\nb()\n// last\n}", "if a {  // why\n    b()\n    // last\n}\n");
    check("if a { b() } // one\nelse { c() } // two", "if a { b() }  // one\nelse { c() }  // two\n");
    check("a = [1,\n2] // two", "a = [1,\n    2]  // two\n");
    check("f(a/* x */,\nb // y\n)", "f(\n    a /* x */,\n    b,  // y\n)\n");
    check("print(\"{a /* in */}\")", "print(\"{a /* in */}\")\n");
}

#[test]
fn a_syntax_error_is_refused() {
    for text in ["var x = (1", "a && b", "var = 3", "\"open"] {
        assert_eq!(format(text), Err(Refusal::SyntaxError), "{text}");
    }
}

#[test]
fn line_ends_and_the_byte_order_mark_stay() {
    assert_eq!(saved_like("\u{feff}a\r\nb", "a\nb\n"), "\u{feff}a\r\nb\r\n");
    assert_eq!(saved_like("a", "a\n"), "a\n");
}

/// Each comment, with the words and numbers before it on its line.
fn comments_with_their_code(text: &str) -> Vec<(String, String)> {
    let source = Source::new(String::new(), text.to_owned());
    let lexed = lex(&mut Mistakes::new(SourceId(0), &source)).ok().unwrap();
    let describe = |comment: &crate::source::Span| {
        let line = source.line_span(source.line_of(comment.start));
        let ends_line = text[comment.end as usize..].starts_with('\n') && !source.slice(*comment).starts_with("/*");
        let before = &lexed.lexemes[..lexed.lexemes.partition_point(|lexeme| lexeme.span.start < comment.start)];
        let on_line = before.iter().rev().take_while(|lexeme| ends_line && lexeme.span.start >= line.start);
        let words = on_line.filter(|lexeme| matches!(lexeme.token, Token::Name | Token::Int(_)));
        (source.slice(*comment).trim_end().to_owned(), words.map(|word| source.slice(word.span)).collect())
    };
    lexed.comments.iter().map(describe).collect()
}

/// Puts white space, line ends and comments before some tokens. The result may not parse, or mean something else.
fn scrambled(text: &str, random: &mut Random) -> String {
    const FILLERS: [&str; 8] =
        ["\n", "  ", "\t", "\n\n\n", " // note\n", " /* note */ ", "\n// note\n", " /* a\nb */ "];
    let source = Source::new(String::new(), text.to_owned());
    let lexed = lex(&mut Mistakes::new(SourceId(0), &source)).ok().unwrap();
    let (mut result, mut copied, mut strings, mut brackets) = (String::new(), 0, 0, vec![false]);
    for [left, right] in lexed.lexemes.array_windows() {
        match left.token {
            Token::OpenQuote => strings += 1,
            Token::CloseQuote => strings -= 1,
            Token::OpenParen | Token::OpenParameters | Token::OpenBracket | Token::OpenList => brackets.push(true),
            Token::OpenBrace | Token::OpenCases => brackets.push(false),
            Token::CloseParen | Token::CloseBracket | Token::CloseList | Token::CloseBrace => drop(brackets.pop()),
            _ => {}
        }
        let may_end_line = brackets.last() == Some(&true)
            || left.token.continues_onto_next_line()
            || matches!(left.token, Token::End | Token::OpenBrace | Token::OpenCases)
            || right.token.continues_previous_line()
            || matches!(right.token, Token::OpenBrace | Token::End);
        let filler = FILLERS[random.below(FILLERS.len())];
        let at = right.span.start as usize;
        if strings == 0 && random.below(4) == 0 && (may_end_line || !filler.contains('\n')) {
            result += &text[copied..at];
            result += filler;
            copied = at;
        } else if left.token == Token::End && right.starts_line && random.below(4) == 0 {
            let end = (left.span.end as usize).max(copied);
            if text[end..at].trim().is_empty() {
                result += &text[copied..end];
                result += ";";
                copied = at;
            }
        }
    }
    result + &text[copied..]
}

#[test]
fn formatting_is_idempotent_and_keeps_meaning_and_comments() {
    let checked = crate::on_large_stack(|| {
        let (mut random, mut compiled) = (Random::seeded(), 0);
        for (path, original) in corpus::scripts() {
            if format(&original) == Err(Refusal::SyntaxError) {
                continue;
            }
            for text in [scrambled(&original, &mut random), original] {
                let formatted = match format(&text) {
                    Err(Refusal::SyntaxError) => continue,
                    other => other.unwrap_or_else(|_| panic!("{}:\n{text}", path.display())),
                };
                let case = format!("{}:\n{text}\nbecame:\n{formatted}", path.display());
                assert_eq!(format(&formatted).as_ref(), Ok(&formatted), "{case}");
                let (before, after) = (comments_with_their_code(&text), comments_with_their_code(&formatted));
                assert_eq!(before.len(), after.len(), "{case}");
                for (before, after) in before.iter().zip(&after) {
                    assert!(before.0 == after.0 && after.1.starts_with(&before.1), "{before:?} {after:?} in {case}");
                }
                let operations = corpus::operations(&path, &text);
                assert!(operations == corpus::operations(&path, &formatted), "{case}");
                compiled += usize::from(operations.is_some());
            }
        }
        compiled
    });
    assert!(checked.unwrap() > 400, "too few scripts were compared");
}
