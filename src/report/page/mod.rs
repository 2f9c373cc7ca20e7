//! A report, described as data: prose, and cells with what they found.

use crate::input::Table;

#[derive(Clone, Debug, Default)]
pub(crate) struct Page {
    /// Shown as the heading, unless the prose opens with one of its own.
    pub title: String,
    /// Said above all else, such as that this is only a preview.
    pub notice: Option<String>,
    pub sections: Vec<Section>,
    pub provenance: Provenance,
}

#[derive(Clone, Debug)]
pub(crate) enum Section {
    /// Markdown. Any HTML in it is shown as text.
    Prose(String),
    /// A block of TOML, and what each of its cells gave. A one-off study has no source.
    Block { source: Option<String>, results: Vec<CellResult> },
}

#[derive(Clone, Debug, Default)]
pub(crate) struct CellResult {
    /// Unique on its page, and safe as an anchor.
    pub name: String,
    /// Empty if the outputs speak for themselves.
    pub title: String,
    pub outputs: Vec<Output>,
}

#[derive(Clone, Debug)]
pub(crate) enum Output {
    Table(Table),
    Sentences(Vec<String>),
    Warnings(Vec<String>),
    /// Text in which columns line up, such as a diagram.
    Diagram(String),
    Figure(Figure),
    Claim(Claim),
    /// The CSV files behind the results, by their paths from the page's folder.
    Files(Vec<String>),
}

#[derive(Clone, Debug)]
pub(crate) struct Figure {
    pub title: String,
    /// The path of its files from the page's folder, without their ending.
    pub path: String,
    pub svg: String,
    pub png: Vec<u8>,
}

#[derive(Clone, Debug)]
pub(crate) struct Claim {
    pub text: String,
    /// Who made the claim, if it is not the author's own.
    pub source: Option<String>,
    pub decision: Decision,
    /// The figures that decided it, as a sentence.
    pub evidence: String,
}

/// How a claim or a sequential test came out. The worst is the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Decision {
    Holds,
    Undecided,
    Fails,
}

impl Decision {
    pub fn word(self) -> &'static str {
        match self {
            Self::Holds => "holds",
            Self::Undecided => "undecided",
            Self::Fails => "fails",
        }
    }
}

/// What it takes to make the page again.
#[derive(Clone, Debug, Default)]
pub(crate) struct Provenance {
    pub version: String,
    pub build: String,
    pub command: String,
    /// Each study's name and seed.
    pub seeds: Vec<(String, u64)>,
}
