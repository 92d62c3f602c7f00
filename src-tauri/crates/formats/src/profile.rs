//! Reads a profile's syntax and keys. Whether its values make a matrix is the planner's question.

use dbdyno_model::{PROFILE_VERSION, Profile, Result};

use crate::Document;

pub fn parse_profile(document: &Document) -> Result<Profile> {
    document.read(PROFILE_VERSION)
}
