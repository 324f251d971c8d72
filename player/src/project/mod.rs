//! A project: its settings, scenes, bitmaps and fonts, all read and checked before anything runs.

pub mod files;
pub mod reader;

use crate::scene::{Assets, Context, Scene};
use files::Files;
use reader::{Mistakes, Source, Table};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const LARGEST_STAGE: u32 = 8192;

/// A game's folder, read and checked. Its scripts are not compiled until it is played.
#[derive(Clone)]
pub struct Project(pub(crate) Arc<Content>);

pub struct Content {
    pub files: Files,
    pub settings: Settings,
    pub assets: Assets,
    pub scenes: Vec<Arc<Scene>>,
}

pub struct Settings {
    /// Names the folder of its storage.
    pub name: String,
    pub title: String,
    pub width: u32,
    pub height: u32,
    pub fps: u32,
    pub start: usize,
    pub icon: Option<usize>,
}

/// Why a project cannot be opened. It prints as one `error:` line for each mistake.
#[derive(Clone, Debug)]
pub struct ProjectError {
    pub(crate) mistakes: Vec<String>,
    /// Writing one of these would mend a mistake.
    pub(crate) missing_scripts: Vec<PathBuf>,
}

impl std::fmt::Display for ProjectError {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "error: {}", self.mistakes.join("\nerror: "))
    }
}

impl std::error::Error for ProjectError {}

impl ProjectError {
    /// Each starts with its file and line, if it has them.
    pub fn mistakes(&self) -> &[String] {
        &self.mistakes
    }

    fn one(message: String) -> ProjectError {
        ProjectError::all(vec![message])
    }

    fn all(mistakes: Vec<String>) -> ProjectError {
        ProjectError { mistakes, missing_scripts: Vec::new() }
    }

    pub(crate) fn check(mut mistakes: Vec<(String, usize, String)>) -> Result<(), ProjectError> {
        // A file that several scenes include is read for each.
        mistakes.sort();
        mistakes.dedup();
        let lines: Vec<_> = mistakes.iter().map(|(file, line, message)| format!("{file}:{line}: {message}")).collect();
        if lines.is_empty() { Ok(()) } else { Err(ProjectError::all(lines)) }
    }
}

impl std::fmt::Debug for Project {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_tuple("Project").field(&self.0.files.root).finish()
    }
}

impl Project {
    /// Reads the project in the folder that holds its `cog.toml`.
    pub fn open(folder: impl AsRef<Path>) -> Result<Project, ProjectError> {
        Project::of(Files::read(folder.as_ref()).map_err(ProjectError::one)?)
    }

    /// Whether the folder is a game's: it has a `cog.toml` and a scene file.
    pub fn is_in(folder: impl AsRef<Path>) -> bool {
        let folder = folder.as_ref();
        folder.join(files::SETTINGS).is_file() && !files::list(folder, files::SCENES, &["toml"]).is_empty()
    }

    /// The scripts that its scenes name, by the paths that the player loads them by.
    pub fn scripts(&self) -> Vec<PathBuf> {
        self.0.script_names().into_iter().map(|name| self.0.files.root.join(name)).collect()
    }

    /// What the player declares to its scripts, object names included, as the text of a declarations file.
    pub fn declarations(&self) -> String {
        crate::host::declarations(self)
    }

    /// The files that it was read from.
    #[doc(hidden)]
    pub fn sources(&self) -> Vec<String> {
        self.0.files.contents.keys().map(|name| self.0.files.shown(name)).collect()
    }

    /// Those files, as a shipped game holds them.
    #[doc(hidden)]
    pub fn pack(&self) -> Vec<u8> {
        self.0.files.pack()
    }

    pub(crate) fn of(files: Files) -> Result<Project, ProjectError> {
        let (mistakes, assets) = (Mistakes::default(), Assets::read(&files).map_err(ProjectError::all)?);
        let is_text = |name: &&String| *name == files::SETTINGS || name.starts_with(files::SCENES);
        let mut sources = Vec::new();
        for name in files.contents.keys().filter(is_text) {
            let text = files::decode(&files.shown(name), &files.contents[name]).map_err(ProjectError::one)?;
            sources.push((name.as_str(), Source { shown: files.shown(name), text, mistakes: &mistakes }));
        }
        let parsed: Vec<_> =
            sources.iter().filter_map(|(name, source)| Some((*name, source, source.parse()?))).collect();
        ProjectError::check(mistakes.take())?;
        let table_of = |wanted: &str| {
            parsed
                .iter()
                .find(|(name, ..)| *name == wanted)
                .map(|(_, source, entries)| Table::new(source, entries, "a scene"))
        };

        let context = Context::new(&files, &assets);
        let scene_files = files.under(files::SCENES).filter(|(name, ..)| !name.contains('/'));
        let scenes: Vec<_> = scene_files
            .filter_map(|(name, path, _)| Some(Arc::new(Scene::read(name, table_of(path)?, &table_of, &context))))
            .collect();
        let settings = table_of(files::SETTINGS).map(|table| Settings::read(table, &files, &scenes, &assets));
        let (Some(settings), false) = (settings, scenes.is_empty()) else {
            let example = files.shown("scenes/main.toml");
            return Err(ProjectError::one(format!("the project has no scene file, such as {example}")));
        };
        let missing_scripts = context.missing_scripts.into_inner();
        ProjectError::check(mistakes.take()).map_err(|error| ProjectError { missing_scripts, ..error })?;
        drop(parsed);
        let project = Project(Arc::new(Content { files, settings, assets, scenes }));
        crate::host::check_names(&project).map(|()| project)
    }
}

impl Content {
    /// From the root, and each once.
    pub fn script_names(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.scenes.iter().flat_map(|scene| scene.scripts()).collect();
        names.sort_unstable();
        names.dedup();
        names
    }
}

impl Settings {
    fn read(mut top: Table, files: &Files, scenes: &[Arc<Scene>], assets: &Assets) -> Settings {
        let name = top.text("name").unwrap_or(&files.folder_name).to_owned();
        let game = top.get("game").and_then(|game| game.table("[game]"));
        // The compiler judges the other keys.
        top.allow_the_rest();
        let get = |key| game.as_ref()?.get(key);
        let whole = |key, most, default| get(key).and_then(|item| item.whole(1..=most)).unwrap_or(default);
        let scene_names = scenes.iter().map(|scene| scene.name.as_str());
        let main = scene_names.clone().position(|name| name == "main");
        Settings {
            title: get("title").and_then(|title| title.text()).unwrap_or(&name).to_owned(),
            width: whole("width", LARGEST_STAGE, 960),
            height: whole("height", LARGEST_STAGE, 540),
            fps: whole("fps", 240, 60),
            start: get("start").and_then(|start| start.one_of("scene", scene_names)).or(main).unwrap_or(0),
            icon: get("icon").and_then(|icon| icon.one_of("bitmap", assets.bitmap_names())),
            name,
        }
    }
}
