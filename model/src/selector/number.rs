//! Java's arithmetic, with its numeric promotion.

use super::{Literal, Operator};
use std::cmp::Ordering;
use std::mem::discriminant;

/// A `byte` or a `short` is an `int` before anything is done with it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
}

/// The specification takes the syntax of literals from Java, but gives them only the ranges of
/// `long` and `double`. So their types have two readings.
#[derive(Clone, Copy, PartialEq)]
pub enum Width {
    AsInJava,
    Widest,
}

use Number::*;

impl Number {
    pub fn of(literal: &Literal, width: Width) -> Option<Self> {
        Some(match (literal, width) {
            (&Literal::Int(value), Width::AsInJava) => Int(value),
            (&Literal::Int(value), Width::Widest) => Long(value.into()),
            (&Literal::Long(value), _) => Long(value),
            (&Literal::Float(bits), Width::AsInJava) => Float(f64::from_bits(bits) as f32),
            (&Literal::Float(bits) | &Literal::Double(bits), _) => Double(f64::from_bits(bits)),
            (Literal::Boolean(_) | Literal::String(_), _) => return None,
        })
    }

    /// This number, widened to the other's type if that is wider.
    fn promoted(self, other: Self) -> Self {
        match (self, other) {
            (Int(value), Long(_)) => Long(value.into()),
            (Int(value), Float(_)) => Float(value as f32),
            (Int(value), Double(_)) => Double(value.into()),
            (Long(value), Float(_)) => Float(value as f32),
            (Long(value), Double(_)) => Double(value as f64),
            (Float(value), Double(_)) => Double(value.into()),
            _ => self,
        }
    }

    pub fn to_double(self) -> Self {
        self.promoted(Double(0.0))
    }

    pub fn has_type_of(self, other: Self) -> bool {
        discriminant(&self) == discriminant(&other)
    }

    pub fn is_zero(self) -> bool {
        self.compare(Int(0)) == Some(Ordering::Equal)
    }

    /// `None` if either is NaN.
    pub fn compare(self, other: Self) -> Option<Ordering> {
        match (self.promoted(other), other.promoted(self)) {
            (Int(left), Int(right)) => left.partial_cmp(&right),
            (Long(left), Long(right)) => left.partial_cmp(&right),
            (Float(left), Float(right)) => left.partial_cmp(&right),
            (Double(left), Double(right)) => left.partial_cmp(&right),
            _ => unreachable!("promotion gives both one type"),
        }
    }

    pub fn negated(self) -> Self {
        match self {
            Int(value) => Int(value.wrapping_neg()),
            Long(value) => Long(value.wrapping_neg()),
            Float(value) => Float(-value),
            Double(value) => Double(-value),
        }
    }

    /// `None` for a division by zero.
    pub fn apply(self, operator: Operator, other: Self) -> Option<Self> {
        use std::num::Wrapping;
        if operator == Operator::Divide && other.is_zero() {
            return None;
        }
        macro_rules! apply {
            ($left:expr, $right:expr) => {
                match operator {
                    Operator::Add => $left + $right,
                    Operator::Subtract => $left - $right,
                    Operator::Multiply => $left * $right,
                    Operator::Divide => $left / $right,
                }
            };
        }
        Some(match (self.promoted(other), other.promoted(self)) {
            (Int(left), Int(right)) => Int(apply!(Wrapping(left), Wrapping(right)).0),
            (Long(left), Long(right)) => Long(apply!(Wrapping(left), Wrapping(right)).0),
            (Float(left), Float(right)) => Float(apply!(left, right)),
            (Double(left), Double(right)) => Double(apply!(left, right)),
            _ => unreachable!("promotion gives both one type"),
        })
    }
}
