//! An engine's command: its words, and the files among them, whose contents are its identity.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::input::{Error, Result};

/// A command that has been split into words, and whose program has been found.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Command {
    pub text: String,
    /// Absolute, so that it means the same inside `folder`.
    pub program: PathBuf,
    pub arguments: Vec<String>,
    /// Where it runs.
    pub folder: PathBuf,
    /// For each word, the file that it names.
    files: Vec<Option<NamedFile>>,
}

#[derive(Clone, Debug, PartialEq)]
struct NamedFile {
    path: PathBuf,
    /// Its length and its time of change, which tell cheaply that it is as it was.
    stamp: (u64, Option<SystemTime>),
}

impl NamedFile {
    fn at(path: PathBuf) -> Option<Self> {
        let found = path.metadata().ok().filter(|found| found.is_file())?;
        Some(Self { path, stamp: (found.len(), found.modified().ok()) })
    }
}

impl Command {
    /// Relative paths in `text` are found from `folder`.
    pub fn find(text: &str, folder: &Path) -> Result<Self> {
        let mut arguments = words(text)?;
        if arguments.is_empty() {
            return Err(Error::bad_input("the command is empty"));
        }
        let absolute = std::path::absolute(folder).ok().filter(|folder| folder.is_dir());
        let folder = absolute.ok_or_else(|| Error::bad_input(format!("there is no folder {}", folder.display())))?;
        let program = find_program(&arguments.remove(0), &folder)?;
        let paths = std::iter::once(program.clone()).chain(arguments.iter().map(|word| folder.join(word)));
        Ok(Self { text: text.into(), files: paths.map(NamedFile::at).collect(), program, arguments, folder })
    }

    /// A hash of its words. One that names a file counts by the file's name and contents, wherever it lies.
    pub fn identity(&self) -> Result<String> {
        let mut hasher = blake3::Hasher::new();
        for (file, word) in self.files.iter().zip(std::iter::once(&String::new()).chain(&self.arguments)) {
            let part = match file {
                None => format!("{word:?}"),
                Some(NamedFile { path, .. }) => {
                    let read = || Ok(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize());
                    let contents = read().map_err(|cause: std::io::Error| Error::io("read", path, cause))?;
                    format!("{:?}{contents}", path.file_name())
                }
            };
            hasher.update(part.as_bytes());
        }
        Ok(hasher.finalize().to_string())
    }

    /// One of its files that has been written to or removed since the command was found.
    pub fn touched_file(&self) -> Option<&Path> {
        let touched = self.files.iter().flatten().find(|&file| NamedFile::at(file.path.clone()).as_ref() != Some(file));
        touched.map(|file| &*file.path)
    }
}

/// Splits at spaces outside quotes. A backslash is never special, and nothing is expanded.
fn words(text: &str) -> Result<Vec<String>> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    for c in text.chars() {
        match quote {
            Some(open) if c == open => quote = None,
            None if matches!(c, '\'' | '"') => (quote, word) = (Some(c), word.or(Some(String::new()))),
            None if c.is_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(c),
        }
    }
    match quote {
        Some(open) => Err(Error::bad_input(format!("the closing {open} is missing from the command"))),
        None => Ok(words.into_iter().chain(word).collect()),
    }
}

fn find_program(name: &str, folder: &Path) -> Result<PathBuf> {
    let spellings = |path: PathBuf| {
        let mut suffixed = path.clone().into_os_string();
        suffixed.push(std::env::consts::EXE_SUFFIX);
        [path, suffixed.into()]
    };
    let missing =
        |place: &str| Error::bad_input(format!("cannot start the engine: there is no program `{name}` {place}"));
    if name.contains(std::path::is_separator) {
        let found = spellings(folder.join(name)).into_iter().find(|path| path.is_file());
        return found.ok_or_else(|| match name {
            _ if name.starts_with('~') => missing("here").with_help("no shell runs, so write the path in full"),
            _ if Path::new(name).is_absolute() => missing("on this machine"),
            _ => missing(&format!("in {}", folder.display())),
        });
    }
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    let mut candidates = std::env::split_paths(&search_path).flat_map(|entry| spellings(folder.join(entry).join(name)));
    candidates.find(|path| can_run(path)).ok_or_else(|| {
        missing("on the PATH").with_help(match folder.join(name).is_file() {
            true => format!("write `./{name}`, or put its interpreter first, as in `python3 {name}`"),
            false => "the command is split at spaces, and no shell runs; quote a word that holds a space".into(),
        })
    })
}

fn can_run(path: &Path) -> bool {
    #[cfg(unix)]
    let is_executable = |found: &std::fs::Metadata| std::os::unix::fs::MetadataExt::mode(found) & 0o111 != 0;
    #[cfg(not(unix))]
    let is_executable = |_: &std::fs::Metadata| true;
    path.metadata().is_ok_and(|found| found.is_file() && is_executable(&found))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_split_at_spaces_outside_quotes_and_nothing_is_expanded() {
        let split = words(r#" C:\e.exe  'a b' --x="it's" '' $HOME;* "#).unwrap();
        assert_eq!(split, [r"C:\e.exe", "a b", "--x=it's", "", "$HOME;*"]);
        assert!(words("e 'a").unwrap_err().message().contains("closing '"));
    }

    #[test]
    fn identity_follows_the_words_and_the_contents_of_files_but_not_their_place() {
        let identity = |text: &str, weights: &str| {
            let folder = tempfile::tempdir().unwrap();
            ["engine", "net"].iter().for_each(|name| std::fs::write(folder.path().join(name), weights).unwrap());
            Command::find(text, folder.path()).unwrap().identity().unwrap()
        };
        assert_eq!(identity("./engine net -x", "1"), identity("./engine  ./net '-x'", "1"));
        assert_ne!(identity("./engine net -x", "1"), identity("./engine net -x", "2"));
        assert_ne!(identity("./engine net -x", "1"), identity("./engine net -y", "1"));
    }
}
