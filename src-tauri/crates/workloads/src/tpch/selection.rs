//! Which of the 22 queries run: "all", or numbers and ranges such as "Q1 Q6 Q17-Q22".

use std::collections::BTreeSet;

use dbdyno_model::{Problem, Result};

pub(super) const ALL: &str = "all";
pub(super) const QUERIES: u8 = 22;

/// In ascending order, each once.
pub(super) fn parse(text: &str) -> Result<Vec<u8>> {
    let text = text.trim().to_lowercase();
    if text == ALL {
        return Ok((1..=QUERIES).collect());
    }
    let refusal = |what: String| {
        Problem::invalid(format!("\"queries\" {what}.")).advise(
            "Write \"all\", or queries from Q1 to Q22 and ranges, such as \"Q1 Q6 Q17-Q22\".",
        )
    };
    let number = |word: &str| {
        let digits = word.strip_prefix('q').unwrap_or(word);
        digits.parse().ok().filter(|number| (1..=QUERIES).contains(number))
    };
    let mut chosen = BTreeSet::new();
    for word in text.split([' ', ',']).filter(|word| !word.is_empty()) {
        let (first, last) = word.split_once('-').unwrap_or((word, word));
        match (number(first), number(last)) {
            (Some(first), Some(last)) if first <= last => chosen.extend(first..=last),
            _ => return Err(refusal(format!("has \"{word:.20}\", which names no query"))),
        }
    }
    if chosen.is_empty() {
        return Err(refusal("names no query".into()));
    }
    Ok(chosen.into_iter().collect())
}

/// One spelling for each selection, so that equal runs have equal params.
pub(super) fn spell(chosen: &[u8]) -> String {
    if chosen.len() == usize::from(QUERIES) {
        return ALL.into();
    }
    let stretch = |numbers: &[u8]| match numbers {
        [first, .., last] => format!("Q{first}-Q{last}"),
        _ => format!("Q{}", numbers[0]),
    };
    chosen.chunk_by(|one, next| one + 1 == *next).map(stretch).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{below, seeded};

    #[test]
    fn any_text_is_refused_or_reads_back_from_its_spelling() {
        let pieces = ["1", "2", "7", "22", "0", "-", " ", ", ", "Q", "all", "中", "999"];
        let mut random = seeded(1, &[]);
        let mut accepted = 0;
        for _ in 0..5000 {
            let text: String = (0..below(&mut random, 7))
                .map(|_| pieces[below(&mut random, pieces.len() as u64) as usize])
                .collect();
            let Ok(chosen) = parse(&text) else { continue };
            assert!(chosen.iter().all(|number| (1..=22).contains(number)), "{text}");
            assert_eq!(parse(&spell(&chosen)).unwrap(), chosen, "{text}");
            accepted += 1;
        }
        assert!(accepted > 100);
        assert_eq!(spell(&parse("Q6, 1 q19-Q22 18 1").unwrap()), "Q1 Q6 Q18-Q22");
    }
}
