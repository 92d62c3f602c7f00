//! Host patterns, as in the PATTERNS section of ssh_config(5).

/// True if some pattern matches and no negated one does.
pub(super) fn list_matches<'a>(patterns: impl IntoIterator<Item = &'a str>, text: &str) -> bool {
    let mut matched = false;
    for pattern in patterns {
        match pattern.strip_prefix('!') {
            Some(negated) if matches(negated, text) => return false,
            Some(_) => {}
            None => matched |= matches(pattern, text),
        }
    }
    matched
}

/// Only `*` and `?` are special: the brackets of `[db1]:2222` are plain text.
fn matches(pattern: &str, text: &str) -> bool {
    let text: Vec<char> = text.chars().collect();
    // `reached[n]`: the pattern so far can match the first n characters.
    let mut reached = vec![false; text.len() + 1];
    reached[0] = true;
    for wanted in pattern.chars() {
        if wanted == '*' {
            (1..reached.len()).for_each(|n| reached[n] |= reached[n - 1]);
        } else {
            for (n, found) in text.iter().enumerate().rev() {
                reached[n + 1] = reached[n] && (wanted == '?' || wanted == *found);
            }
            reached[0] = false;
        }
    }
    reached[text.len()]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_negation_excludes_but_never_includes() {
        assert!(list_matches(["db*", "!db9"], "db1"));
        assert!(!list_matches(["db*", "!db9"], "db9"));
        assert!(!list_matches(["!db9"], "db1"));
        assert!(list_matches(["[db?]:22*"], "[db1]:2222"));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn wildcards_agree_with_the_glob_crate(
            pattern in r"\*?([ab数?]\*?){0,4}", text in "[ab数]{0,5}",
        ) {
            let expected = glob::Pattern::new(&pattern).unwrap().matches(&text);
            prop_assert_eq!(matches(&pattern, &text), expected);
        }
    }
}
