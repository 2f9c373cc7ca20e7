//! Telling Jupyter how to start the kernel.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::input::{Error, Result};

pub(crate) enum Location<'a> {
    /// The user's own Jupyter folder.
    User,
    /// The root of a Python environment.
    Prefix(&'a Path),
}

/// Registers this program as the kernel `name`, with `arguments` after its own. Gives the file that it wrote.
pub(crate) fn install(name: &str, location: &Location, arguments: &[String]) -> Result<PathBuf> {
    let data = match location {
        Location::User => {
            user_folder().ok_or_else(|| Error::failed("cannot find your Jupyter folder").with_help("give --prefix"))?
        }
        Location::Prefix(prefix) => prefix.join("share").join("jupyter"),
    };
    let program =
        std::env::current_exe().map_err(|cause| Error::failed(format!("cannot find this program: {cause}")))?;
    let own = [&*program.to_string_lossy(), "kernel", "serve", "{connection_file}"].map(String::from);
    let spec = json!({
        "argv": ([&own, arguments].concat()),
        "display_name": name,
        "language": "toml",
        "interrupt_mode": "message",
    });
    let folder = data.join("kernels").join(name);
    let (path, partial) = (folder.join("kernel.json"), folder.join("kernel.json.partial"));
    let write = || {
        std::fs::create_dir_all(&folder)?;
        std::fs::write(&partial, format!("{spec:#}\n"))?;
        std::fs::rename(&partial, &path)
    };
    write().map_err(|cause| Error::io("write", &path, cause))?;
    Ok(path)
}

/// Where `jupyter --data-dir` points.
fn user_folder() -> Option<PathBuf> {
    let named = |variable: &str| std::env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from);
    named("JUPYTER_DATA_DIR").or_else(|| match std::env::consts::OS {
        "windows" => Some(named("APPDATA")?.join("jupyter")),
        "macos" => Some(std::env::home_dir()?.join("Library/Jupyter")),
        _ => {
            Some(named("XDG_DATA_HOME").or(std::env::home_dir().map(|home| home.join(".local/share")))?.join("jupyter"))
        }
    })
}
