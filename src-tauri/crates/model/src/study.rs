//! The published studies that are built in, and how a user's targets take their contenders' places.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Profile, Standby};

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Study {
    pub letter: String,
    pub title: String,
    pub question: String,
    pub credit: String,
    pub laptop: StudySize,
    pub published: StudySize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Scale {
    Laptop,
    Published,
}

/// A study at one scale, with all its contenders.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct StudySize {
    pub description: Option<String>,
    pub runs: u32,
    /// As a plan's: loading, and runs that end by their work, come on top.
    pub run_seconds: u64,
    /// It limits a server's CPU or disk, which takes root.
    pub has_limits: bool,
    pub targets: Vec<StudyTarget>,
}

/// A deployment that a study asks for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct StudyTarget {
    pub name: String,
    /// An engine's id.
    pub engine: String,
    /// A sentence, or nothing.
    #[serde(default)]
    pub needs: String,
    #[serde(default)]
    pub standbys: Vec<Standby>,
    /// The names of those that run on it.
    #[serde(default)]
    pub contenders: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Deserialize, TS)]
pub struct StudyOrder {
    /// Its letter.
    pub study: String,
    pub scale: Scale,
    /// By contender: its target, or null to leave it out. One that is not listed gets the target
    /// that fits it best, and is left out if none does.
    pub targets: BTreeMap<String, Option<String>>,
    /// By target: the engine that a test of it found.
    pub engines: BTreeMap<String, String>,
    #[serde(default)]
    pub without_limits: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct MappedStudy {
    /// Absent if every contender is left out.
    pub profile: Option<Profile>,
    /// By the contender's name in the study.
    pub mappings: BTreeMap<String, Mapping>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct Mapping {
    /// Absent if it is left out.
    pub target: Option<String>,
    /// How the target differs from what the study asks for.
    pub warning: Option<String>,
}

impl Study {
    pub fn size(&self, scale: Scale) -> &StudySize {
        match scale {
            Scale::Laptop => &self.laptop,
            Scale::Published => &self.published,
        }
    }
}
