//! The `[gsc]` table of `cog.toml`, which stands in for flags, so that an editor checks a mod as the command line does.

use super::settings::beside;
use cog_runtime::builtins::gsc::GscDialect;
use cog_runtime::guess::did_you_mean;
use std::path::{Path, PathBuf};
use toml::Spanned;
use toml::de::DeValue;

#[derive(Clone, Default)]
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub struct GscTable {
    pub dialect: GscDialect,
    pub roots: Vec<PathBuf>,
    pub late_externs: bool,
}

impl GscTable {
    /// A mistake comes with its offset in the file.
    pub(super) fn read(table: &Spanned<DeValue>, file: &Path) -> Result<GscTable, (usize, String)> {
        let entries = table.get_ref().as_table().ok_or((table.span().start, "'gsc' must be a table".to_owned()))?;
        let mut read = GscTable::default();
        for (key, value) in entries {
            let (name, text) = (&**key.get_ref(), value.get_ref().as_str().map(str::to_ascii_lowercase));
            let must_be = |wanted: &str| (value.span().start, format!("'{name}' must be {wanted}"));
            match (name, text.as_deref()) {
                ("dialect", Some("cod1")) => read.dialect = GscDialect::Cod1,
                ("dialect", Some("cod2")) => read.dialect = GscDialect::Cod2,
                ("dialect", Some("cod4")) => read.dialect = GscDialect::Cod4,
                ("dialect", _) => return Err(must_be("\"cod1\", \"cod2\" or \"cod4\"")),
                ("externs", Some("late")) => read.late_externs = true,
                ("externs", _) => return Err(must_be("\"late\", or left out")),
                ("roots", _) => {
                    let root = |root: &Spanned<DeValue>| Some(beside(file, root.get_ref().as_str()?));
                    let roots = value.get_ref().as_array().and_then(|roots| roots.iter().map(root).collect());
                    read.roots = roots.ok_or_else(|| must_be("a list of folders, such as [\"raw\"]"))?;
                }
                _ => {
                    let guess = did_you_mean(name, ["dialect", "roots", "externs"]);
                    return Err((key.span().start, format!("'{name}' is not a setting of [gsc]{guess}")));
                }
            }
        }
        Ok(read)
    }
}
