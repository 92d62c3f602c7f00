//! Reads a script in pgbench's language into steps.

use dbdyno_engines::Dialect;

use super::{
    expression::Expression,
    source::{Flaw, Source},
    statement::Sql,
    value::{Names, Slot, is_name, leading_name},
};

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Step {
    pub line: usize,
    pub action: Action,
}

/// A jump names the step to go on with, which is always a later one.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Action {
    Send(Sql, Option<Capture>),
    Set(Slot, Expression),
    Sleep { amount: Expression, unit_microseconds: u64 },
    JumpUnless(Expression, usize),
    Jump(usize),
}

/// Keeps the columns of a statement's row as variables.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Capture {
    pub prefix: String,
    /// `\gset` insists on one row. `\aset` takes the last of each result, if there is any.
    pub needs_one_row: bool,
}

pub(super) fn parse(text: &str, dialect: Dialect, names: &mut Names) -> Result<Vec<Step>, Flaw> {
    // Text that was pasted into a profile may still have its file's BOM and line ends.
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let mut source = Source { rest: &text, line: 1, dialect };
    let mut script = Builder { steps: Vec::new(), open: Vec::new(), follows_sql: false, names };
    loop {
        source.skip_blanks_and_comments();
        let line = source.line;
        if source.rest.is_empty() {
            break;
        } else if source.rest.starts_with('\\') && !source.rest[1..].starts_with([';', ':']) {
            source.take(1);
            script.meta_command(&source.take_line(), line)?;
        } else if let Some(sql) = Sql::read(&mut source, script.names)? {
            script.steps.push(Step { line, action: Action::Send(sql, None) });
            script.follows_sql = true;
        }
    }
    match script.open.last() {
        Some(block) => Err(Flaw::new(block.line, "this \\if has no \\endif")),
        None => Ok(script.steps),
    }
}

struct Builder<'a> {
    steps: Vec<Step>,
    open: Vec<Conditional>,
    follows_sql: bool,
    names: &'a mut Names,
}

/// An `\if` whose jumps do not know yet where they lead.
struct Conditional {
    line: usize,
    /// The test of the branch being read. The `\else` has none.
    test: Option<usize>,
    exits: Vec<usize>,
}

impl Builder<'_> {
    fn meta_command(&mut self, text: &str, line: usize) -> Result<(), Flaw> {
        let (command, arguments) = text.split_at(leading_name(text).len());
        let (command, arguments) = (command.to_lowercase(), arguments.trim());
        let flaw = |fault: String| Flaw::new(line, fault);
        let unsupported = |advice| flaw(format!("\\{command} is not supported")).advise(advice);
        let follows_sql = std::mem::take(&mut self.follows_sql);
        match command.as_str() {
            "set" => {
                let (name, formula) = arguments.split_once(char::is_whitespace).unwrap_or_default();
                if !is_name(name) {
                    return Err(flaw("\\set needs a name and an expression".into())
                        .advise("For example: \\set id random(1, 1000)"));
                }
                let formula = Expression::parse(formula, self.names).map_err(flaw)?;
                self.steps.push(Step { line, action: Action::Set(self.names.slot(name), formula) });
            }
            "sleep" => {
                let action = self.sleep(arguments).ok_or_else(|| {
                    flaw("\\sleep needs a whole number or a variable, and then us, ms or s".into())
                })?;
                self.steps.push(Step { line, action });
            }
            "gset" | "aset" => match self.steps.last_mut().map(|step| &mut step.action) {
                _ if !arguments.is_empty() && !is_name(arguments) => {
                    return Err(flaw(format!("\\{command} takes at most a prefix for the names")));
                }
                Some(Action::Send(_, capture)) if follows_sql => {
                    *capture = Some(Capture {
                        prefix: arguments.into(),
                        needs_one_row: command == "gset",
                    });
                }
                _ => return Err(flaw(format!("\\{command} must follow a statement"))),
            },
            "if" | "elif" | "else" | "endif" => {
                self.conditional(&command, arguments, line).map_err(flaw)?
            }
            "shell" | "setshell" => {
                return Err(unsupported("A profile runs no shell command. Use \\set or \\gset."));
            }
            "startpipeline" | "syncpipeline" | "endpipeline" => {
                return Err(unsupported("To send statements together, join them with \\;"));
            }
            "setrandom" => return Err(unsupported("Write: \\set name random(min, max)")),
            _ => {
                return Err(unsupported(
                    "These are: \\set, \\sleep, \\gset, \\aset, \\if, \\elif, \\else and \\endif.",
                ));
            }
        }
        Ok(())
    }

    fn sleep(&mut self, arguments: &str) -> Option<Action> {
        let length = match arguments.strip_prefix(':') {
            Some(rest) => 1 + leading_name(rest).len(),
            None => arguments.find(|it: char| !it.is_ascii_digit()).unwrap_or(arguments.len()),
        };
        let (amount, unit) = arguments.split_at(length);
        let unit_microseconds = match unit.trim().to_lowercase().as_str() {
            "us" => 1,
            "ms" => 1000,
            "s" | "" => 1_000_000,
            _ => return None,
        };
        Some(Action::Sleep {
            amount: Expression::parse(amount, self.names).ok()?,
            unit_microseconds,
        })
    }

    fn conditional(&mut self, command: &str, arguments: &str, line: usize) -> Result<(), String> {
        let condition = match command {
            "if" | "elif" => Some(Expression::parse(arguments, self.names)?),
            _ if arguments.is_empty() => None,
            _ => return Err(format!("nothing may follow \\{command} on its line")),
        };
        let mut block = match command {
            "if" => Conditional { line, test: None, exits: Vec::new() },
            _ => self.open.pop().ok_or_else(|| format!("this \\{command} has no \\if"))?,
        };
        if command == "endif" {
            block.test.into_iter().chain(block.exits).for_each(|jump| self.land(jump));
            return Ok(());
        }
        if command != "if" {
            let test = block.test.ok_or_else(|| format!("this \\{command} follows an \\else"))?;
            block.exits.push(self.steps.len());
            self.steps.push(Step { line, action: Action::Jump(0) });
            self.land(test);
        }
        block.test = condition.is_some().then_some(self.steps.len());
        self.steps.extend(condition.map(|it| Step { line, action: Action::JumpUnless(it, 0) }));
        self.open.push(block);
        Ok(())
    }

    /// Has a jump lead to whatever step comes next.
    fn land(&mut self, jump: usize) {
        let next = self.steps.len();
        if let Action::Jump(to) | Action::JumpUnless(_, to) = &mut self.steps[jump].action {
            *to = next;
        }
    }
}
