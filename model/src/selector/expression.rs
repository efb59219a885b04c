//! The expression tree, and its plain spelling.

use std::fmt::{self, Display, Formatter};

/// Brackets leave no node of their own. `And` and `Or` have two operands or more.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Or(Vec<Expr>),
    And(Vec<Expr>),
    Not(Box<Expr>),
    Compare(Box<Expr>, Comparison, Box<Expr>),
    Between {
        value: Box<Expr>,
        negated: bool,
        low: Box<Expr>,
        high: Box<Expr>,
    },
    In {
        name: String,
        negated: bool,
        list: Vec<String>,
    },
    Like {
        name: String,
        negated: bool,
        pattern: String,
        escape: Option<char>,
    },
    IsNull {
        name: String,
        negated: bool,
    },
    Arithmetic(Box<Expr>, Operator, Box<Expr>),
    /// A sign before a number is part of the literal instead.
    Signed(Sign, Box<Expr>),
    Name(String),
    Literal(Literal),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    Boolean(bool),
    String(String),
    /// An exact number that fits an `int` and has no `L`.
    Int(i32),
    Long(i64),
    /// A number with an `f`, as the bits of the `f64` that its digits spell.
    Float(u64),
    /// The bits of an `f64`.
    Double(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumString)]
pub enum Comparison {
    #[strum(serialize = "=")]
    Equal,
    #[strum(serialize = "<>")]
    NotEqual,
    #[strum(serialize = "<")]
    Less,
    #[strum(serialize = "<=")]
    LessOrEqual,
    #[strum(serialize = ">")]
    Greater,
    #[strum(serialize = ">=")]
    GreaterOrEqual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
pub enum Operator {
    #[strum(serialize = "+")]
    Add,
    #[strum(serialize = "-")]
    Subtract,
    #[strum(serialize = "*")]
    Multiply,
    #[strum(serialize = "/")]
    Divide,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
pub enum Sign {
    #[strum(serialize = "+")]
    Plus,
    #[strum(serialize = "-")]
    Minus,
}

/// How tightly an expression binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Or,
    And,
    Not,
    Predicate,
    Sum,
    Product,
    Signed,
    Atom,
}

impl Comparison {
    pub(super) fn orders(self) -> bool {
        !matches!(self, Self::Equal | Self::NotEqual)
    }
}

macro_rules! operands {
    ($expr:expr) => {
        match $expr {
            Expr::Or(all) | Expr::And(all) => all.into_iter().collect(),
            Expr::Not(only) | Expr::Signed(_, only) => vec![only],
            Expr::Compare(left, _, right) | Expr::Arithmetic(left, _, right) => vec![left, right],
            Expr::Between { value, low, high, .. } => vec![value, low, high],
            _ => Vec::new(),
        }
    };
}

impl Expr {
    /// The expressions directly under this one, from left to right.
    pub fn operands(&self) -> Vec<&Expr> {
        operands!(self)
    }

    pub fn operands_mut(&mut self) -> Vec<&mut Expr> {
        operands!(self)
    }

    /// Changes every node, each after its operands.
    pub fn rewrite(&mut self, change: &mut impl FnMut(&mut Expr)) {
        for operand in self.operands_mut() {
            operand.rewrite(change);
        }
        change(self);
    }

    pub(super) fn depth(&self) -> usize {
        self.operands().into_iter().map(|operand| operand.depth() + 1).max().unwrap_or(0)
    }

    /// Whether it is a logical operation or a comparison of any kind.
    pub fn is_condition(&self) -> bool {
        self.level() <= Level::Predicate
    }

    fn level(&self) -> Level {
        match self {
            Self::Or(_) => Level::Or,
            Self::And(_) => Level::And,
            Self::Not(_) => Level::Not,
            Self::Arithmetic(_, Operator::Add | Operator::Subtract, _) => Level::Sum,
            Self::Arithmetic(..) => Level::Product,
            Self::Signed(..) => Level::Signed,
            Self::Name(_) | Self::Literal(_) => Level::Atom,
            _ => Level::Predicate,
        }
    }

    /// As an operand in a place that needs at least this level.
    fn at(&self, level: Level) -> Operand<'_> {
        Operand { expr: self, bracketed: self.level() < level }
    }
}

struct Operand<'a> {
    expr: &'a Expr,
    bracketed: bool,
}

impl Display for Operand<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.bracketed { write!(f, "({})", self.expr) } else { self.expr.fmt(f) }
    }
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

fn join(
    f: &mut Formatter<'_>,
    mut items: impl Iterator<Item = impl Display>,
    separator: &str,
) -> fmt::Result {
    items.next().map_or(Ok(()), |first| write!(f, "{first}"))?;
    items.try_for_each(|item| write!(f, "{separator}{item}"))
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        use Level::*;
        let not = |negated: &bool| if *negated { "NOT " } else { "" };
        match self {
            Self::Or(all) => join(f, all.iter().map(|it| it.at(And)), " OR "),
            Self::And(all) => join(f, all.iter().map(|it| it.at(Not)), " AND "),
            Self::Not(operand) => write!(f, "NOT {}", operand.at(Atom)),
            Self::Compare(left, comparison, right) => {
                write!(f, "{} {comparison} {}", left.at(Sum), right.at(Sum))
            }
            Self::Between { value, negated, low, high } => {
                let (value, low, high) = (value.at(Sum), low.at(Sum), high.at(Sum));
                write!(f, "{value} {}BETWEEN {low} AND {high}", not(negated))
            }
            Self::In { name, negated, list } => {
                write!(f, "{name} {}IN (", not(negated))?;
                join(f, list.iter().map(|it| quoted(it)), ", ")?;
                f.write_str(")")
            }
            Self::Like { name, negated, pattern, escape } => {
                write!(f, "{name} {}LIKE {}", not(negated), quoted(pattern))?;
                escape.map_or(Ok(()), |it| write!(f, " ESCAPE {}", quoted(&it.to_string())))
            }
            Self::IsNull { name, negated } => write!(f, "{name} IS {}NULL", not(negated)),
            Self::Arithmetic(left, operator, right) => {
                let tighter = if self.level() == Sum { Product } else { Signed };
                write!(f, "{} {operator} {}", left.at(self.level()), right.at(tighter))
            }
            Self::Signed(sign, expr) => {
                write!(f, "{sign}{}", Operand { expr, bracketed: !matches!(**expr, Self::Name(_)) })
            }
            Self::Name(name) => f.write_str(name),
            Self::Literal(literal) => literal.fmt(f),
        }
    }
}

impl Display for Literal {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Boolean(value) => f.write_str(if *value { "TRUE" } else { "FALSE" }),
            Self::String(text) => f.write_str(&quoted(text)),
            Self::Int(value) => write!(f, "{value}"),
            Self::Long(value) if i32::try_from(*value).is_ok() => write!(f, "{value}L"),
            Self::Long(value) => write!(f, "{value}"),
            Self::Float(bits) => write!(f, "{:?}f", f64::from_bits(*bits)),
            Self::Double(bits) => write!(f, "{:?}", f64::from_bits(*bits)),
        }
    }
}
