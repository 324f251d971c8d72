//! Reads TOML key by key, and notes each mistake with its file, its line and a guess.
//!
//! A reader goes on after a mistake, with a default in its place, so that one run lists them all.
//! The keys that a table knows are those that it was asked for: dropping it reports the others.

use crate::geometry::{Color, FARTHEST};
use cog_runtime::did_you_mean;
use kurbo::Point;
use std::cell::RefCell;
use std::fmt::Display;
use std::ops::RangeInclusive;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// Each is a file, a line and what is wrong there.
pub type Mistakes = RefCell<Vec<(String, usize, String)>>;

pub struct Source<'a> {
    pub shown: String,
    pub text: String,
    pub mistakes: &'a Mistakes,
}

impl Source<'_> {
    fn line_of(&self, offset: usize) -> usize {
        self.text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1
    }

    fn report(&self, offset: usize, message: impl Display) {
        self.mistakes.borrow_mut().push((self.shown.clone(), self.line_of(offset), message.to_string()));
    }

    pub fn parse(&self) -> Option<DeTable<'_>> {
        let report = |error: toml::de::Error| {
            let offset = error.span().map_or(0, |span| span.start);
            let line = self.text.split('\n').nth(self.line_of(offset) - 1).unwrap_or_default();
            // Text that was pasted from a page or a word processor looks right, and is not.
            let cause = line.chars().take_while(|letter| !"\"'#".contains(*letter)).find_map(|letter| match letter {
                '“' | '”' | '‘' | '’' => Some("; the line has a curly quote, where TOML needs a straight one"),
                _ if letter.is_whitespace() && !letter.is_ascii() => {
                    Some("; the line has a no-break or other special space, where TOML needs a plain one")
                }
                _ => None,
            });
            let cause = cause.or(line.contains('\\').then_some("; in a path, write / for \\"));
            self.report(offset, format_args!("{}{}", error.message(), cause.unwrap_or_default()));
        };
        DeTable::parse(&self.text).map_err(report).ok().map(Spanned::into_inner)
    }
}

#[derive(Clone, Copy)]
pub struct Layer<'a> {
    source: &'a Source<'a>,
    entries: &'a DeTable<'a>,
}

pub struct Table<'a> {
    /// Its own keys, then those of the tables that it is `like`.
    pub layers: Vec<Layer<'a>>,
    offset: usize,
    /// "an object", for messages.
    what: &'static str,
    asked: RefCell<Vec<&'static str>>,
}

impl<'a> Table<'a> {
    pub fn new(source: &'a Source<'a>, entries: &'a DeTable<'a>, what: &'static str) -> Table<'a> {
        Table { layers: vec![Layer { source, entries }], offset: 0, what, asked: RefCell::default() }
    }

    fn find(&self, layers: usize, key: &'static str) -> Option<Item<'a>> {
        self.asked.borrow_mut().push(key);
        let in_layer = |layer: &Layer<'a>| Some(Item { source: layer.source, key, value: layer.entries.get(key)? });
        self.layers.iter().take(layers).find_map(in_layer)
    }

    pub fn get(&self, key: &'static str) -> Option<Item<'a>> {
        self.find(usize::MAX, key)
    }

    /// A key that is not taken from a table that this one is like.
    pub fn own(&self, key: &'static str) -> Option<Item<'a>> {
        self.find(1, key)
    }

    pub fn need(&self, key: &'static str) -> Option<Item<'a>> {
        self.get(key).or_else(|| self.report(format_args!("{} needs '{key}'", self.what)))
    }

    /// Gives none, for the caller to pass on.
    pub fn report<T>(&self, message: impl Display) -> Option<T> {
        self.layers[0].source.report(self.offset, message);
        None
    }

    pub fn number(&self, key: &'static str, default: f64) -> f64 {
        self.get(key).and_then(Item::number).unwrap_or(default)
    }

    pub fn within(&self, key: &'static str, range: RangeInclusive<f64>, default: f64) -> f64 {
        self.get(key).and_then(|item| item.within(range)).unwrap_or(default)
    }

    pub fn flag(&self, key: &'static str, default: bool) -> bool {
        self.get(key).and_then(Item::flag).unwrap_or(default)
    }

    pub fn point(&self, key: &'static str) -> Point {
        self.get(key).and_then(Item::point).unwrap_or_default()
    }

    pub fn text(&self, key: &'static str) -> Option<&'a str> {
        self.get(key)?.text()
    }

    pub fn color(&self, key: &'static str) -> Option<Color> {
        self.get(key)?.color()
    }

    /// The first of the choices is the default.
    pub fn choice<T: Copy>(&self, key: &'static str, choices: &[(&str, T)]) -> T {
        self.get(key).and_then(|item| item.choice(choices)).unwrap_or(choices[0].1)
    }

    pub fn list(&self, key: &'static str) -> Vec<Item<'a>> {
        self.get(key).map(Item::list).unwrap_or_default()
    }

    /// The tables of `[[key]]`.
    pub fn tables(&self, key: &'static str, what: &'static str) -> Vec<Table<'a>> {
        match self.get(key) {
            Some(item) if item.is_table() => {
                item.report::<()>(format_args!("there can be many of '{key}', so it takes double brackets: [[{key}]]"));
                Vec::new()
            }
            _ => self.list(key).into_iter().filter_map(|item| item.table(what)).collect(),
        }
    }

    /// For a table whose other keys are someone else's to judge.
    pub fn allow_the_rest(&mut self) {
        self.layers.clear();
    }
}

impl Drop for Table<'_> {
    fn drop(&mut self) {
        let (Some(own), asked) = (self.layers.first(), self.asked.get_mut()) else { return };
        for key in own.entries.keys().filter(|key| !asked.contains(&&**key.get_ref())) {
            let (name, guess) = (key.get_ref(), did_you_mean(key.get_ref(), asked.iter().copied()));
            own.source.report(key.span().start, format_args!("{} has no setting '{name}'{guess}", self.what));
        }
    }
}

/// A value, with the key that it is under.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    source: &'a Source<'a>,
    pub key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Item<'a> {
    /// Gives none, for the caller to pass on.
    pub fn report<T>(self, message: impl Display) -> Option<T> {
        self.source.report(self.value.span().start, message);
        None
    }

    /// The file and the line.
    pub fn place(self) -> (String, usize) {
        (self.source.shown.clone(), self.source.line_of(self.value.span().start))
    }

    pub fn needs<T>(self, wanted: impl Display) -> Option<T> {
        const LONGEST: usize = 40;
        let written = self.source.text.get(self.value.span()).unwrap_or_default();
        let got: String = written.lines().next().unwrap_or_default().chars().take(LONGEST).collect();
        self.report(format_args!("'{}' must be {wanted}, not {got}", self.key))
    }

    pub fn is_table(self) -> bool {
        self.value.get_ref().is_table()
    }

    pub fn is_text(self) -> bool {
        self.value.get_ref().is_str()
    }

    pub fn is_list(self) -> bool {
        self.value.get_ref().is_array()
    }

    pub fn within(self, range: RangeInclusive<f64>) -> Option<f64> {
        let number = match self.value.get_ref() {
            DeValue::Integer(int) => i64::from_str_radix(int.as_str(), int.radix()).ok().map(|int| int as f64),
            DeValue::Float(float) => float.as_str().parse().ok(),
            _ => return self.needs("a number"),
        };
        let fitting = number.filter(|number| range.contains(number));
        fitting.or_else(|| self.needs(format_args!("from {} to {}", range.start(), range.end())))
    }

    pub fn number(self) -> Option<f64> {
        self.within(-FARTHEST..=FARTHEST)
    }

    pub fn whole(self, range: RangeInclusive<u32>) -> Option<u32> {
        let number = self.within(f64::from(*range.start())..=f64::from(*range.end()))?;
        if number.fract() == 0.0 { Some(number as u32) } else { self.needs("a whole number") }
    }

    pub fn flag(self) -> Option<bool> {
        self.value.get_ref().as_bool().or_else(|| self.needs("true or false"))
    }

    pub fn text(self) -> Option<&'a str> {
        self.value.get_ref().as_str().or_else(|| self.needs("text in quotes"))
    }

    pub fn color(self) -> Option<Color> {
        self.value.get_ref().as_str().and_then(Color::parse).or_else(|| self.needs(Color::WANTED))
    }

    pub fn list(self) -> Vec<Item<'a>> {
        let items = self.value.get_ref().as_array().or_else(|| self.needs("a list in [ ]"));
        items.into_iter().flatten().map(|value| Item { value, ..self }).collect()
    }

    pub fn pair(self) -> Option<[Item<'a>; 2]> {
        let pair = self.is_list().then(|| self.list().try_into().ok()).flatten();
        pair.or_else(|| self.needs("two numbers, such as [0, 10]"))
    }

    pub fn point(self) -> Option<Point> {
        let [x, y] = self.pair()?.map(Item::number);
        Some(Point::new(x?, y?))
    }

    /// Two numbers, or one that stands for both.
    pub fn span(self, range: RangeInclusive<f64>) -> Option<[f64; 2]> {
        let [first, second] = if self.is_list() { self.pair()? } else { [self; 2] };
        Some([first.within(range.clone())?, second.within(range)?])
    }

    /// Its position among the names of some `kind` of thing.
    pub fn one_of<'n>(self, kind: &str, names: impl Iterator<Item = &'n str> + Clone) -> Option<usize> {
        crate::position_of(kind, self.text()?, names).map_or_else(|message| self.report(message), Some)
    }

    pub fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Option<T> {
        self.one_of(self.key, choices.iter().map(|(name, _)| *name)).map(|index| choices[index].1)
    }

    pub fn table(self, what: &'static str) -> Option<Table<'a>> {
        let entries = self.value.get_ref().as_table().or_else(|| self.needs("a table"))?;
        let mut table = Table::new(self.source, entries, what);
        table.offset = self.value.span().start;
        Some(table)
    }

    /// The values of a table whose keys are the user's own names.
    pub fn entries(self) -> Vec<Item<'a>> {
        let entries = self.value.get_ref().as_table().or_else(|| self.needs("a table"));
        entries.into_iter().flatten().map(|(key, value)| Item { key: key.get_ref(), value, ..self }).collect()
    }
}
