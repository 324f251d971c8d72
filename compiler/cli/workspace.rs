//! How the tools find a project's scripts, its root and its host, given any one of its files.

use crate::cog::Request;
use crate::project::{Files, Project, read_declarations};
use cog_runtime::declarations::Declarations;
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};

/// How far above a script its root is looked for, when no `cog.toml` marks one.
const MOST_LEVELS: usize = 4;

fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.join(".").read_dir().into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> = entries.map(|entry| folder.join(entry.file_name())).collect();
    paths.sort();
    paths
}

fn is_cog_script(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("cog")) && path.is_file()
}

/// Leaves out hidden folders, links to folders, and what Cargo and npm write.
pub fn cog_scripts(folder: &Path) -> Vec<PathBuf> {
    let mut scripts = Vec::new();
    for path in entries(folder) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_generated = name == "node_modules" || name == "target" && path.with_file_name("Cargo.toml").exists();
        if name.starts_with('.') || is_generated {
            continue;
        } else if is_cog_script(&path) {
            scripts.push(path);
        } else if !path.is_symlink() && path.is_dir() {
            scripts.extend(cog_scripts(&path));
        }
    }
    scripts
}

fn module_path(name: &str) -> String {
    name.replace('.', "/") + ".cog"
}

/// The name by which `use` finds a script, if it has one.
pub fn module_name(root: &Path, script: &Path) -> Option<String> {
    let is_spelt_as_use_does = script.extension().is_some_and(|extension| extension == "cog");
    dotted(&script.strip_prefix(root).ok().filter(|_| is_spelt_as_use_does)?.with_extension(""))
}

fn dotted(path: &Path) -> Option<String> {
    let parts = path.iter().map(|part| part.to_str().filter(|part| !part.contains(['.', '\\', ':'])));
    Some(parts.collect::<Option<Vec<_>>>()?.join("."))
}

/// A folder with its own `cog.toml` is another project.
pub fn is_in_project(root: &Path, script: &Path) -> bool {
    script.strip_prefix(root).is_ok_and(|path| {
        let mut folders = path.ancestors().skip(1).filter(|folder| *folder != Path::new(""));
        !folders.any(|folder| root.join(folder).join("cog.toml").is_file())
    })
}

/// As `Project::of`. But a tool is also given modules, whose root is not their own folder: without a
/// `cog.toml`, it is the folder above that has its modules, or from which some script names its folder.
pub fn project_of(script: &Path) -> Result<Project, String> {
    let project = Project::of(script)?;
    let Some(folder) = project.root.join(".").canonicalize().ok().filter(|_| project.file.is_none()) else {
        return Ok(project);
    };
    let text_of = |path: &Path| crate::project::read_text(path).unwrap_or_default();
    // A pipe can be read only once.
    let own_text = if script.is_file() { text_of(script) } else { String::new() };
    let used = own_text.lines().filter_map(|line| line.strip_prefix("use ")?.split([' ', ';', '/']).next());
    let (beside, missing): (Vec<String>, Vec<String>) =
        used.map(module_path).partition(|module| folder.join(module).is_file());
    for (levels, root) in folder.ancestors().enumerate().skip(1).take(MOST_LEVELS) {
        let Some(prefix) = folder.strip_prefix(root).ok().and_then(dotted) else { break };
        let has = |modules: &[String]| modules.iter().all(|module| root.join(module).is_file());
        if !has(&beside) {
            continue;
        }
        let names_it = |path: &PathBuf| {
            let text = text_of(path);
            text.contains(&format!("use {prefix}.")) || text.contains(&format!("script: \"{prefix}."))
        };
        if !missing.is_empty() && has(&missing) || entries(root).iter().filter(|path| is_cog_script(path)).any(names_it)
        {
            let spelt = project.root.ancestors().nth(levels);
            let spelt = spelt.filter(|spelt| spelt.join(".").canonicalize().is_ok_and(|real| real == root));
            let entry_name = format!("{prefix}.{}", project.entry_name);
            return Ok(Project { root: spelt.unwrap_or(root).to_owned(), entry_name, ..project });
        }
    }
    Ok(project)
}

/// What the script's host declares: the file that a flag gave, or else the one that `cog.toml` names, or in a game, the player's.
pub fn host_of(project: &Project, given: Option<&Path>) -> Result<Declarations, String> {
    #[cfg(feature = "player")]
    if let Some(host) =
        given.or(project.declarations.as_deref()).map_or_else(|| super::game::host_in(&project.root), |_| None)
    {
        return host;
    }
    given.or(project.declarations.as_deref()).map_or_else(|| Ok(Declarations::default()), read_declarations)
}

/// A script, for a tool that takes it through the front end's stages itself.
pub struct Script<'a> {
    pub path: &'a Path,
    pub bytes: &'a [u8],
    pub project: &'a Project,
    pub host: &'a Declarations,
    /// Other scripts to take in, as `use` spells them.
    pub with: &'a [String],
}

impl Script<'_> {
    pub fn load<T>(&self, files: &mut Files, stages: impl FnOnce(Request) -> T) -> T {
        self.load_beside(&[], files, stages)
    }

    /// Also takes in these files. One such as `boss.test.cog` can use modules, although no `use` can name it.
    pub fn load_beside<T>(&self, others: &[PathBuf], files: &mut Files, stages: impl FnOnce(Request) -> T) -> T {
        let name =
            |(index, path): (usize, &PathBuf)| module_name(&self.project.root, path).unwrap_or(format!("<{index}>"));
        let names: Vec<String> = others.iter().enumerate().map(name).collect();
        let paths: FxHashMap<&str, &PathBuf> = names.iter().map(String::as_str).zip(others).collect();
        stages(Request {
            entry_path: &self.path.display().to_string(),
            entry_name: &self.project.entry_name,
            entry_bytes: self.bytes,
            listed_scripts: &[self.with, &names].concat(),
            developer: true,
            host: self.host,
            load: &mut |name| {
                let path = paths
                    .get(name)
                    .map_or_else(|| self.project.root.join(module_path(name)), |path| path.to_path_buf());
                Ok((path.display().to_string(), files.bytes_of(&path)?))
            },
        })
    }
}
