//! The grammar, which the specification gives only as prose.
//!
//! ```text
//! or        = and { OR and }
//! and       = not { AND not }
//! not       = { NOT } predicate
//! predicate = sum [ comparison sum | [NOT] BETWEEN sum AND sum ]
//!           | name [NOT] IN "(" string { "," string } ")"
//!           | name [NOT] LIKE string [ ESCAPE string ]
//!           | name IS [NOT] NULL
//! sum       = product { ( "+" | "-" ) product }
//! product   = signed { ( "*" | "/" ) signed }
//! signed    = { "+" | "-" } ( name | literal | "(" or ")" )
//! ```

use super::numeral::Numeral;
use super::token::{KEYWORDS, Lexer, Token};
use super::*;
use jms_specs::Rule::*;

/// Words that some dialect puts before a string.
const FOREIGN_PREFIXES: [&str; 8] = ["XPATH", "XQUERY", "DATE", "TIME", "TIMESTAMP", "N", "X", "B"];

/// A name longer than this tests that there is no limit.
const LONG_NAME: usize = 32;

type Parsed<T = Expr> = Result<T, SelectorError>;

struct Parser<'a> {
    tokens: Vec<(&'a str, Token<'a>)>,
    next: usize,
    open_brackets: usize,
    spelling: Spelling,
}

pub fn parse(text: &str) -> Parsed<(Expr, Spelling)> {
    let tokens = Lexer::new(text).map(|(word, token)| Ok((word, token?)));
    let tokens: Vec<_> = tokens.collect::<Parsed<_>>()?;
    if tokens.is_empty() {
        return contested("it is blank");
    }
    let spelling = spelling(text, &tokens);
    let mut parser = Parser { tokens, next: 0, open_brackets: 0, spelling };
    let expression = parser.or()?;
    match parser.peek() {
        None => Ok((expression, parser.spelling)),
        Some(_) => parser.expected("an operator or the end"),
    }
}

fn spelling(text: &str, tokens: &[(&str, Token)]) -> Spelling {
    let Spelling { mut rules, mut subtle, stacks_prefixes } = Spelling::default();
    let mut rest = text;
    for (word, token) in tokens {
        let trimmed = rest.trim_ascii_start();
        if !matches!(&rest[..rest.len() - trimmed.len()], "" | " ") {
            rules |= SEL_006;
        }
        rest = &trimmed[word.len()..];
        match token {
            Token::Fixed(fixed) if fixed != word => rules |= SEL_005,
            Token::Name(name) if is_unusual(name) => rules |= SEL_010,
            Token::String(text) if text.contains(['\'', '\\']) => subtle |= SEL_007,
            Token::String(text) if text.is_empty() || !text.is_ascii() => rules |= SEL_007,
            Token::Number(Numeral::Exact { radix: 8 | 16, .. }) => subtle |= SEL_008,
            Token::Number(Numeral::Exact { long: true, .. }) => rules |= SEL_008,
            Token::Number(Numeral::Approximate { .. }) if word.contains(char::is_alphabetic) => {
                subtle |= SEL_009;
            }
            Token::Number(Numeral::Approximate { .. }) => rules |= SEL_009,
            _ => {}
        }
    }
    if !rest.is_empty() {
        rules |= SEL_006;
    }
    Spelling { rules, subtle, stacks_prefixes }
}

fn is_unusual(name: &str) -> bool {
    let begins_with =
        |word: &str| name.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word));
    name.len() > LONG_NAME
        || name.contains(|it: char| !it.is_ascii_alphanumeric())
        || KEYWORDS.into_iter().any(begins_with)
}

/// Every node passes through here, so no tree is ever too deep to walk or to drop.
fn node(expr: Expr) -> Parsed {
    if expr.depth() > MAX_DEPTH { Err(SelectorError::TooDeep) } else { Ok(expr) }
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Option<&Token<'a>> {
        self.tokens.get(self.next).map(|(_, token)| token)
    }

    fn sees(&self, any: &[&str]) -> bool {
        matches!(self.peek(), Some(Token::Fixed(fixed)) if any.contains(fixed))
    }

    fn eat(&mut self, fixed: &str) -> bool {
        let seen = self.sees(&[fixed]);
        self.next += usize::from(seen);
        seen
    }

    fn eat_one_of<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        choices.iter().find(|(fixed, _)| self.eat(fixed)).map(|&(_, choice)| choice)
    }

    fn expect(&mut self, fixed: &str) -> Parsed<()> {
        if self.eat(fixed) { Ok(()) } else { self.expected(fixed) }
    }

    fn expected<T>(&self, what: &str) -> Parsed<T> {
        let found = self.tokens.get(self.next).map_or("the end", |(word, _)| word);
        Err(SelectorError::Syntax(format!("expected {what}, found {found:.40}")))
    }

    fn or(&mut self) -> Parsed {
        self.chain("OR", Self::and, Expr::Or)
    }

    fn and(&mut self) -> Parsed {
        self.chain("AND", Self::not, Expr::And)
    }

    fn chain(
        &mut self,
        keyword: &str,
        operand: fn(&mut Self) -> Parsed,
        join: fn(Vec<Expr>) -> Expr,
    ) -> Parsed {
        let first = operand(self)?;
        if !self.sees(&[keyword]) {
            return Ok(first);
        }
        let mut operands = vec![first];
        while self.eat(keyword) {
            operands.push(operand(self)?);
        }
        node(join(operands))
    }

    fn not(&mut self) -> Parsed {
        let count = std::iter::from_fn(|| self.eat("NOT").then_some(())).count();
        self.spelling.stacks_prefixes |= count > 1;
        let left = self.sum()?;
        let after_left = self.next;
        let predicate = self.predicate(left)?;
        if self.next > after_left {
            if self.sees(&["=", "<>", "<", "<=", ">", ">=", "IS", "BETWEEN", "IN", "LIKE"]) {
                return contested("one comparison follows another");
            }
            if count > 0 {
                self.spelling.subtle |= SEL_015;
            }
        }
        (0..count).try_fold(predicate, |operand, _| node(Expr::Not(operand.into())))
    }

    fn predicate(&mut self, left: Expr) -> Parsed {
        if let Some(Token::Fixed(symbol)) = self.peek()
            && let Ok(comparison) = symbol.parse()
        {
            self.next += 1;
            return node(Expr::Compare(left.into(), comparison, self.sum()?.into()));
        }
        let name = match (&left, &self.tokens[self.next - 1].1) {
            (Expr::Name(_), Token::Name(name)) => Some(*name),
            _ => None,
        };
        let negated = self.eat("NOT");
        if self.eat("BETWEEN") {
            let low = self.sum()?.into();
            self.expect("AND")?;
            return node(Expr::Between {
                value: left.into(),
                negated,
                low,
                high: self.sum()?.into(),
            });
        }
        if negated && self.sees(&["NULL"]) {
            return contested("NOT NULL has no IS");
        }
        if negated && !self.sees(&["IN", "LIKE"]) {
            return self.expected("BETWEEN, IN or LIKE");
        }
        if !self.sees(&["IN", "LIKE", "IS"]) {
            return Ok(left);
        }
        let Some(name) = name.map(str::to_owned) else {
            return contested("IN, LIKE or IS follows something other than a name");
        };
        if self.eat("IN") {
            self.expect("(")?;
            let mut list = vec![self.string()?];
            while self.eat(",") {
                list.push(self.string()?);
            }
            self.expect(")")?;
            Ok(Expr::In { name, negated, list })
        } else if self.eat("LIKE") {
            let pattern = self.string()?;
            let escape = self.eat("ESCAPE").then(|| self.escape()).transpose()?;
            Ok(Expr::Like { name, negated, pattern, escape })
        } else {
            self.expect("IS")?;
            let negated = self.eat("NOT");
            if self.sees(&["TRUE", "FALSE"])
                || matches!(self.peek(), Some(Token::Name(it)) if it.eq_ignore_ascii_case("UNKNOWN"))
            {
                return contested("IS is followed by a truth value");
            }
            self.expect("NULL")?;
            Ok(Expr::IsNull { name, negated })
        }
    }

    /// SQL takes any expression where a selector takes a string.
    fn string(&mut self) -> Parsed<String> {
        let start = self.next;
        match self.sum()? {
            Expr::Literal(Literal::String(text)) if self.next == start + 1 => Ok(text),
            _ => contested("IN, LIKE or ESCAPE is given something other than a string"),
        }
    }

    fn escape(&mut self) -> Parsed<char> {
        let escape = self.string()?.parse::<char>().ok().filter(|it| it.len_utf16() == 1);
        escape.map_or_else(|| contested("ESCAPE is not given exactly one character"), Ok)
    }

    fn sum(&mut self) -> Parsed {
        self.arithmetic(&[("+", Operator::Add), ("-", Operator::Subtract)], Self::product)
    }

    fn product(&mut self) -> Parsed {
        self.arithmetic(&[("*", Operator::Multiply), ("/", Operator::Divide)], Self::signed)
    }

    fn arithmetic(
        &mut self,
        operators: &[(&str, Operator)],
        operand: fn(&mut Self) -> Parsed,
    ) -> Parsed {
        let mut left = operand(self)?;
        while let Some(operator) = self.eat_one_of(operators) {
            left = node(Expr::Arithmetic(left.into(), operator, operand(self)?.into()))?;
        }
        Ok(left)
    }

    fn signed(&mut self) -> Parsed {
        let choices = [("+", Sign::Plus), ("-", Sign::Minus)];
        let mut signs: Vec<_> = std::iter::from_fn(|| self.eat_one_of(&choices)).collect();
        self.spelling.stacks_prefixes |= signs.len() > 1;
        let atom = if let Some(&Token::Number(numeral)) = self.peek() {
            self.next += 1;
            let sign = signs.pop();
            let literal = numeral.literal(sign == Some(Sign::Minus))?;
            if let (Literal::Long(_), _) | (Literal::Int(_), Some(_)) = (&literal, sign) {
                self.spelling.rules |= SEL_008;
            }
            Expr::Literal(literal)
        } else {
            self.atom()?
        };
        signs.into_iter().try_rfold(atom, |operand, sign| node(Expr::Signed(sign, operand.into())))
    }

    fn atom(&mut self) -> Parsed {
        if self.eat("(") {
            return self.bracketed();
        }
        let following = self.tokens.get(self.next + 1).map(|(_, token)| token);
        let atom = match (self.peek(), following) {
            (Some(Token::Name(name)), Some(Token::Fixed("("))) => {
                return Err(SelectorError::Foreign(format!(
                    "{name:.40} is called like a function"
                )));
            }
            (Some(Token::Name(name)), Some(Token::String(_)))
                if FOREIGN_PREFIXES.iter().any(|it| it.eq_ignore_ascii_case(name)) =>
            {
                return contested(format!("{name} before a string belongs to other dialects"));
            }
            (Some(Token::String(_)), Some(Token::String(_))) => {
                return contested("one string follows another");
            }
            (Some(Token::Fixed(keyword @ ("NULL" | "NOT"))), Some(_))
            | (Some(Token::Fixed(keyword @ "NULL")), None) => {
                return contested(format!("{keyword} is used as an operand"));
            }
            (Some(Token::Name(name)), _) => Expr::Name((*name).to_owned()),
            (Some(Token::String(text)), _) => Expr::Literal(Literal::String(text.clone())),
            (Some(Token::Fixed("TRUE")), _) => Expr::Literal(Literal::Boolean(true)),
            (Some(Token::Fixed("FALSE")), _) => Expr::Literal(Literal::Boolean(false)),
            _ => return self.expected("a name, a literal or ("),
        };
        self.next += 1;
        Ok(atom)
    }

    fn bracketed(&mut self) -> Parsed {
        self.open_brackets += 1;
        if self.open_brackets > MAX_DEPTH {
            return Err(SelectorError::TooDeep);
        }
        let inside = self.or()?;
        self.expect(")")?;
        self.open_brackets -= 1;
        Ok(inside)
    }
}
