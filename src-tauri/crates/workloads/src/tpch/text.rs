//! The text from which TPC-H cuts its comments, in a fifth of its size.
//!
//! It is 300 MiB of sentences from a grammar of about 220 words (specification, clause 4.2.2.14).
//! Here each word takes one byte, and a comment is spelled out when it is asked for.

use tpchgen::{
    distribution::{Distribution, Distributions},
    random::RowRandomInt,
};

pub(super) const FULL_SIZE: usize = 300 << 20;
const SEED: i64 = 933_588_178;
/// Bytes of text from one landmark to the next.
const STRIDE: usize = 128;
/// The low bits of a landmark, which count bytes into its word. No word is longer than they allow.
const INTO_WORD_BITS: u32 = 5;

pub(super) struct Text {
    size: usize,
    /// Each with the space before it, unless it is punctuation.
    vocabulary: Vec<String>,
    words: Vec<u8>,
    /// Where in `words` every `STRIDE`th byte of the text lies.
    landmarks: Vec<u32>,
}

impl Text {
    pub fn new(size: usize) -> Self {
        let mut vocabulary = Vec::new();
        let grammar = Grammar::new(&mut vocabulary);
        let mut random = RowRandomInt::new(SEED, i32::MAX);
        let mut words = Vec::with_capacity(size / 5);
        let mut landmarks = Vec::with_capacity(size / STRIDE + 8);
        // Positions count from the space before the first word, which is no part of the text.
        let (mut spelled, mut next_landmark) = (0, 1);
        while spelled <= size {
            let first = words.len();
            grammar.sentence.expand(&grammar, &mut random, &mut words);
            for (place, word) in (first..).zip(&words[first..]) {
                let end = spelled + vocabulary[usize::from(*word)].len();
                if next_landmark < end {
                    landmarks.push(((place << INTO_WORD_BITS) + next_landmark - spelled) as u32);
                    next_landmark += STRIDE;
                }
                spelled = end;
            }
        }
        Self { size, vocabulary, words, landmarks }
    }

    /// `buffer` is scratch space.
    pub fn cut<'b>(&self, offset: usize, length: usize, buffer: &'b mut String) -> &'b str {
        let landmark = self.landmarks[offset / STRIDE] as usize;
        let mut skip = landmark % (1 << INTO_WORD_BITS) + offset % STRIDE;
        buffer.clear();
        for word in &self.words[landmark >> INTO_WORD_BITS..] {
            let word = &self.vocabulary[usize::from(*word)];
            if buffer.is_empty() && word.len() <= skip {
                skip -= word.len();
                continue;
            }
            buffer.push_str(word);
            if buffer.len() >= skip + length {
                break;
            }
        }
        &buffer[skip..skip + length]
    }
}

/// How one table's comments are drawn.
#[derive(Clone, Copy)]
pub(super) struct CommentRule {
    pub seed: i64,
    pub mean_length: f64,
    /// The most that one unit can have: an order has up to seven lines.
    pub per_unit: i32,
}

/// One table's comments, from some unit on.
pub(super) struct Comments<'t> {
    text: &'t Text,
    random: RowRandomInt,
    shortest: i32,
    longest: i32,
    buffer: String,
}

impl<'t> Comments<'t> {
    pub fn new(text: &'t Text, rule: CommentRule, first_unit: i64) -> Self {
        let mut random = RowRandomInt::new(rule.seed, 2 * rule.per_unit);
        random.advance_rows(first_unit);
        let [shortest, longest] = [0.4, 1.6].map(|factor| (rule.mean_length * factor) as i32);
        Self { text, random, shortest, longest, buffer: String::new() }
    }

    /// `opens_unit` is false for the second and later rows of a unit.
    pub fn draw(&mut self, opens_unit: bool) -> &str {
        if opens_unit {
            // Passes over the draws that the last unit left unused.
            self.random.advance_rows(0);
        }
        let offset = self.random.next_int(0, self.text.size as i32 - self.longest);
        let length = self.random.next_int(self.shortest, self.longest);
        self.text.cut(offset as usize, length as usize, &mut self.buffer)
    }
}

#[derive(Clone)]
enum Symbol {
    Word(u8),
    OneOf(Vec<u8>),
    NounPhrase,
    VerbPhrase,
}

/// A choice between sequences of symbols.
struct Rule {
    lots: Vec<u8>,
    forms: Vec<Vec<Symbol>>,
}

impl Rule {
    fn new(forms: &Distribution, symbols_of: &dyn Fn(char) -> Vec<Symbol>) -> Self {
        let parse = |form: &&str| form.chars().flat_map(symbols_of).collect();
        Self { lots: lots(forms, 0), forms: forms.get_values().iter().map(parse).collect() }
    }

    fn expand(&self, grammar: &Grammar, random: &mut RowRandomInt, words: &mut Vec<u8>) {
        for symbol in &self.forms[usize::from(draw(&self.lots, random))] {
            match symbol {
                Symbol::Word(word) => words.push(*word),
                Symbol::OneOf(lots) => words.push(draw(lots, random)),
                Symbol::NounPhrase => grammar.noun_phrase.expand(grammar, random, words),
                Symbol::VerbPhrase => grammar.verb_phrase.expand(grammar, random, words),
            }
        }
    }
}

struct Grammar {
    sentence: Rule,
    noun_phrase: Rule,
    verb_phrase: Rule,
}

impl Grammar {
    fn new(vocabulary: &mut Vec<String>) -> Self {
        let source = Distributions::static_default();
        vocabulary.extend([",".into(), " the".into()]);
        let (comma, the) = (Symbol::Word(0), Symbol::Word(1));
        let mut learn = |words: &Distribution, space: &str| {
            let symbol = Symbol::OneOf(lots(words, vocabulary.len()));
            vocabulary.extend(words.get_values().iter().map(|word| format!("{space}{word}")));
            symbol
        };
        let in_phrases = [
            ('A', learn(source.articles(), " ")),
            ('D', learn(source.adverbs(), " ")),
            ('J', learn(source.adjectives(), " ")),
            ('N', learn(source.nouns(), " ")),
            ('V', learn(source.verbs(), " ")),
            ('X', learn(source.auxiliaries(), " ")),
            (',', comma),
        ];
        let in_sentences = [
            ('N', Symbol::NounPhrase),
            ('V', Symbol::VerbPhrase),
            ('P', learn(source.prepositions(), " ")),
            ('P', the),
            ('P', Symbol::NounPhrase),
            ('T', learn(source.terminators(), "")),
        ];
        let rule = |forms: &Distribution, meanings: &[(char, Symbol)]| {
            Rule::new(forms, &|letter| {
                let meant = meanings.iter().filter(|(own, _)| *own == letter);
                meant.map(|(_, symbol)| symbol.clone()).collect()
            })
        };
        Self {
            sentence: rule(source.grammar(), &in_sentences),
            noun_phrase: rule(source.noun_phrase(), &in_phrases),
            verb_phrase: rule(source.verb_phrase(), &in_phrases),
        }
    }
}

/// The values' numbers, counted from `first`, each as many times as its weight.
fn lots(distribution: &Distribution, first: usize) -> Vec<u8> {
    let mut lots = Vec::new();
    for index in 0..distribution.size() {
        let number = u8::try_from(first + index).expect("the grammar has under 256 words");
        // Its weights are running totals.
        lots.resize(distribution.get_weight(index) as usize, number);
    }
    lots
}

fn draw(lots: &[u8], random: &mut RowRandomInt) -> u8 {
    lots[random.next_int(0, lots.len() as i32 - 1) as usize]
}

#[cfg(test)]
mod tests {
    use tpchgen::text::TextPool;

    use super::*;

    #[test]
    fn every_cut_is_that_of_the_text_spelled_out_whole() {
        let size = 50_000;
        let (ours, whole) =
            (Text::new(size), TextPool::new(size as i32, Distributions::static_default()));
        let mut buffer = String::new();
        for offset in 0..size {
            let length = (1 + offset % 199).min(size - offset);
            let expected = whole.text(offset as i32, (offset + length) as i32);
            assert_eq!(ours.cut(offset, length, &mut buffer), expected, "at {offset}");
        }
        assert!(ours.vocabulary.iter().all(|word| word.len() <= 1 << INTO_WORD_BITS));
    }
}
