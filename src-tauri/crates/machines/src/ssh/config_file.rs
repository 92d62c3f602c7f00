//! The syntax of ssh_config(5): lines, quoting and Include.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use dbdyno_model::{Problem, Result};

use super::destination::is_host_name;
use super::read_text;
use super::route::Account;

/// OpenSSH's own limit.
const DEEPEST_INCLUDE: usize = 16;

#[derive(Debug)]
pub(super) struct Directive {
    /// In lower case.
    pub keyword: String,
    pub arguments: Vec<String>,
    /// "file, line 3".
    pub place: String,
    /// For Include: the directives of each file.
    pub included: Vec<Vec<Directive>>,
}

/// The concrete hosts of ~/.ssh/config, in its order. A file that cannot be read names none.
pub fn ssh_aliases() -> Vec<String> {
    let account = Account::current();
    let folder = account.home.join(".ssh");
    aliases(&read(&folder.join("config"), &folder, &account).unwrap_or_default())
}

pub(super) fn aliases(directives: &[Directive]) -> Vec<String> {
    let mut names = Vec::new();
    for directive in directives {
        let own = directive.arguments.iter().filter(|_| directive.keyword == "host").cloned();
        for name in own.chain(directive.included.iter().flat_map(|file| aliases(file))) {
            if is_host_name(&name) && !names.contains(&name) {
                names.push(name);
            }
        }
    }
    names
}

/// A file that is not there is empty. A relative Include starts from `folder`.
pub(super) fn read(path: &Path, folder: &Path, account: &Account) -> Result<Vec<Directive>> {
    read_nested(path, folder, account, 0)
}

fn read_nested(
    path: &Path,
    folder: &Path,
    account: &Account,
    depth: usize,
) -> Result<Vec<Directive>> {
    let text = match read_text(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        text => text.map_err(|e| Problem::io(format_args!("read {}", path.display()), &e))?,
    };
    let mut directives = Vec::new();
    for (index, line) in text.lines().enumerate() {
        let Some((keyword, arguments)) = split(line) else { continue };
        let place = format!("{}, line {}", path.display(), index + 1);
        let mut included = Vec::new();
        for pattern in arguments.iter().filter(|_| keyword == "include") {
            if depth == DEEPEST_INCLUDE {
                return Err(Problem::invalid("Include goes round in a circle.").about(place));
            }
            for file in files_matching(pattern, folder, account) {
                included.push(read_nested(&file, folder, account, depth + 1)?);
            }
        }
        directives.push(Directive { keyword, arguments, place, included });
    }
    Ok(directives)
}

fn files_matching(pattern: &str, folder: &Path, account: &Account) -> Vec<PathBuf> {
    let (base, pattern) =
        pattern.strip_prefix("~/").map_or((folder, pattern), |rest| (&*account.home, rest));
    let pattern = Path::new(&glob::Pattern::escape(&base.to_string_lossy())).join(pattern);
    let Ok(paths) = glob::glob(&pattern.to_string_lossy()) else { return Vec::new() };
    // As in a shell, a wildcard passes over hidden files, such as an editor's swap file.
    let is_hidden =
        |path: &Path| path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"."));
    paths.flatten().filter(|it| it.is_file() && (is_hidden(&pattern) || !is_hidden(it))).collect()
}

/// `Keyword [=] word "two words" # comment`
fn split(line: &str) -> Option<(String, Vec<String>)> {
    let line = line.trim();
    let (keyword, rest) = line.split_once(|c: char| c.is_whitespace() || c == '=')?;
    if keyword.starts_with('#') {
        return None;
    }
    let mut characters = rest.trim_start().trim_start_matches('=').chars().peekable();
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    while let Some(c) = characters.next() {
        match c {
            '\\' => {
                let escapes =
                    |next: &char| "\"'\\".contains(*next) || (*next == ' ' && quote.is_none());
                word.get_or_insert_default().push(characters.next_if(escapes).unwrap_or(c));
            }
            _ if quote == Some(c) => quote = None,
            _ if quote.is_some() => word.get_or_insert_default().push(c),
            '"' | '\'' => quote = Some(c),
            '#' if word.is_none() => break,
            _ if c.is_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    Some((keyword.to_lowercase(), words))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn quoted_words_survive_any_spacing(
            words in proptest::collection::vec(r#"[a-z钥 #='"\\]{1,8}"#, 1..4),
            indent in "[ \t]{0,3}", between in "[ \t]{1,2}| ?= ?", comment in "( # it's)?",
        ) {
            let quote = |word: &String| format!("\"{}\"", word.replace('\\', r"\\").replace('"', "\\\""));
            let quoted = words.iter().map(quote).collect::<Vec<_>>().join("  ");
            let line = format!("{indent}IdentityFile{between}{quoted}{comment}\r");
            prop_assert_eq!(split(&line), Some(("identityfile".into(), words)));
        }
    }
}
