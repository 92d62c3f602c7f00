//! Reads the expressions of pgbench's `\set` and `\if`.

use super::{
    functions::Function,
    value::{Fault, Names, Slot, Value, leading_name},
};

/// Together these bound the depth of a tree, and so the stack that reading and evaluating take.
const MAX_TOKENS: usize = 500;
const MAX_NESTING: usize = 50;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Expression {
    Constant(Value),
    Variable(Slot),
    Call(Function, Vec<Expression>),
}

impl Expression {
    pub fn parse(text: &str, names: &mut Names) -> Result<Self, Fault> {
        let mut parser = Parser { tokens: tokens(text)?, next: 0, nesting: 0, names };
        let expression = parser.above(0)?;
        match parser.peek() {
            "" => Ok(expression),
            _ => Err(parser.unexpected()),
        }
    }

    pub fn variables(&self) -> Vec<Slot> {
        match self {
            Self::Constant(_) => Vec::new(),
            Self::Variable(slot) => vec![*slot],
            Self::Call(_, arguments) => arguments.iter().flat_map(Self::variables).collect(),
        }
    }
}

/// Words are in lower case; a variable keeps its colon and its case.
fn tokens(text: &str) -> Result<Vec<String>, Fault> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let length = match first {
            ':' => 1 + leading_name(&rest[1..]).len(),
            '0'..='9' | '.' => number_length(rest),
            _ if ["<=", ">=", "<>", "!=", "<<", ">>"].iter().any(|it| rest.starts_with(it)) => 2,
            _ => leading_name(rest).len().max(1),
        };
        let (token, after) = rest.split_at(length);
        tokens.push(if first == ':' { token.into() } else { token.to_ascii_lowercase() });
        if tokens.len() > MAX_TOKENS {
            return Err(format!("the expression has more than the limit of {MAX_TOKENS} parts"));
        }
        rest = after.trim_start();
    }
    Ok(tokens)
}

fn number_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let belongs = |at: usize| match bytes[at] {
        b'0'..=b'9' | b'.' | b'e' | b'E' => true,
        b'+' | b'-' => bytes[at - 1].eq_ignore_ascii_case(&b'e'),
        _ => false,
    };
    (1..bytes.len()).find(|at| !belongs(*at)).unwrap_or(bytes.len())
}

// How tightly operators bind, as in pgbench's grammar.
const OR: u8 = 1;
const AND: u8 = 2;
const NOT: u8 = 3;
const IS: u8 = 4;
const COMPARISON: u8 = 5;
const BITS: u8 = 6;
const SUM: u8 = 7;
const PRODUCT: u8 = 8;

fn infix(token: &str) -> Option<(u8, Function)> {
    use Function::*;
    Some(match token {
        "or" => (OR, Or),
        "and" => (AND, And),
        "is" | "isnull" | "notnull" => (IS, Is),
        "=" => (COMPARISON, Equal),
        "<>" | "!=" => (COMPARISON, Unequal),
        "<" => (COMPARISON, Less),
        "<=" => (COMPARISON, AtMost),
        ">" => (COMPARISON, Greater),
        ">=" => (COMPARISON, AtLeast),
        "|" => (BITS, BitOr),
        "#" => (BITS, BitXor),
        "&" => (BITS, BitAnd),
        "<<" => (BITS, ShiftLeft),
        ">>" => (BITS, ShiftRight),
        "+" => (SUM, Add),
        "-" => (SUM, Subtract),
        "*" => (PRODUCT, Multiply),
        "/" => (PRODUCT, Divide),
        "%" => (PRODUCT, Modulo),
        _ => return None,
    })
}

struct Parser<'a> {
    tokens: Vec<String>,
    next: usize,
    nesting: usize,
    names: &'a mut Names,
}

impl Parser<'_> {
    /// Empty at the end.
    fn peek(&self) -> &str {
        self.tokens.get(self.next).map_or("", String::as_str)
    }

    fn accept(&mut self, token: &str) -> bool {
        let found = self.peek() == token;
        self.next += usize::from(found);
        found
    }

    fn expect(&mut self, token: &str) -> Result<(), Fault> {
        match (self.accept(token), self.peek()) {
            (true, _) => Ok(()),
            (_, "") => Err(format!("\"{token}\" is missing at the end of the expression")),
            (_, found) => Err(format!("the expression has \"{found}\" where \"{token}\" belongs")),
        }
    }

    fn unexpected(&self) -> Fault {
        match self.peek() {
            "" => "the expression ends too early".into(),
            ";" => "a meta-command ends with its line, not with a semicolon".into(),
            "'" | "\"" => "an expression cannot hold text".into(),
            found => format!("\"{found}\" is out of place in the expression"),
        }
    }

    /// Reads for as long as operators bind more tightly than `floor`.
    fn above(&mut self, floor: u8) -> Result<Expression, Fault> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return Err(format!("the expression is nested more than {MAX_NESTING} deep"));
        }
        let mut left = self.operand()?;
        while let Some((level, function)) = infix(self.peek()).filter(|(level, _)| *level > floor) {
            left = if level == IS {
                self.test_of(left)?
            } else {
                self.next += 1;
                Expression::Call(function, vec![left, self.above(level)?])
            };
        }
        self.nesting -= 1;
        Ok(left)
    }

    fn test_of(&mut self, subject: Expression) -> Result<Expression, Fault> {
        let (negated, value) = if self.accept("is") {
            (self.accept("not"), self.keyword_constant().ok_or_else(|| self.unexpected())?)
        } else {
            (!self.accept("isnull") && self.accept("notnull"), Value::Null)
        };
        let test = Expression::Call(Function::Is, vec![subject, Expression::Constant(value)]);
        Ok(if negated { Expression::Call(Function::Not, vec![test]) } else { test })
    }

    fn keyword_constant(&mut self) -> Option<Value> {
        [("null", Value::Null), ("true", Value::Flag(true)), ("false", Value::Flag(false))]
            .into_iter()
            .find_map(|(word, value)| self.accept(word).then_some(value))
    }

    fn operand(&mut self) -> Result<Expression, Fault> {
        use Expression::{Call, Constant, Variable};
        if let Some(value) = self.keyword_constant() {
            return Ok(Constant(value));
        }
        let (token, unexpected) = (self.peek().to_owned(), self.unexpected());
        self.next += 1;
        Ok(match token.as_str() {
            "(" => {
                let inner = self.above(0)?;
                self.expect(")")?;
                inner
            }
            "+" => self.above(PRODUCT)?,
            "-" if self.accept("9223372036854775808") => Constant(Value::Integer(i64::MIN)),
            "-" => {
                Call(Function::Subtract, vec![Constant(Value::Integer(0)), self.above(PRODUCT)?])
            }
            "~" => Call(Function::BitXor, vec![Constant(Value::Integer(-1)), self.above(BITS)?]),
            "not" => Call(Function::Not, vec![self.above(NOT)?]),
            "case" => self.case()?,
            _ if token.len() > 1 && token.starts_with(':') => {
                Variable(self.names.slot(&token[1..]))
            }
            _ if token.starts_with(|it: char| it.is_ascii_digit() || it == '.') => {
                Constant(number(&token)?)
            }
            _ if leading_name(&token).is_empty() => return Err(unexpected),
            name if self.accept("(") => self.call(name)?,
            name => return Err(format!("\"{name}\" means nothing here; a variable is :{name}")),
        })
    }

    /// Its arguments are each condition and its result, and last the result for no condition.
    fn case(&mut self) -> Result<Expression, Fault> {
        let mut parts = Vec::new();
        self.expect("when")?;
        while parts.is_empty() || self.accept("when") {
            parts.push(self.above(0)?);
            self.expect("then")?;
            parts.push(self.above(0)?);
        }
        let otherwise = self.accept("else").then(|| self.above(0)).transpose()?;
        parts.push(otherwise.unwrap_or(Expression::Constant(Value::Null)));
        self.expect("end")?;
        Ok(Expression::Call(Function::Case, parts))
    }

    fn call(&mut self, name: &str) -> Result<Expression, Fault> {
        let (function, counts) = Function::named(name)?;
        let mut arguments = Vec::new();
        if !self.accept(")") {
            while arguments.is_empty() || self.accept(",") {
                arguments.push(self.above(0)?);
            }
            self.expect(")")?;
        }
        if !counts.contains(&arguments.len()) {
            let wanted = match (counts.start(), counts.end()) {
                (1, 1) => "1 argument".to_owned(),
                (least, most) if least == most => format!("{least} arguments"),
                (least, most) => format!("{least} to {most} arguments"),
            };
            return Err(format!("{name}() takes {wanted}, not {}", arguments.len()));
        }
        if function.is_seeded() && arguments.len() < *counts.end() {
            arguments.push(Expression::Variable(self.names.slot("default_seed")));
        }
        Ok(Expression::Call(function, arguments))
    }
}

fn number(token: &str) -> Result<Value, Fault> {
    if token.bytes().all(|byte| byte.is_ascii_digit()) {
        let too_large = |_| format!("{token} does not fit a 64-bit integer");
        return token.parse().map(Value::Integer).map_err(too_large);
    }
    let number = token.parse().ok().filter(|number: &f64| number.is_finite());
    number.map(Value::Double).ok_or_else(|| format!("{token} is not a number"))
}
