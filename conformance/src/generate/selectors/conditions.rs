//! Expression trees whose literals lie on the pivots.

use super::fields::Kind;
use super::{Author, selectable};
use jms_model::selector::{Comparison, Expr, Literal, Operator, Sign};
use jms_model::vocabulary::Value;

/// Names that no message has.
const ABSENT: [&str; 4] = ["missing", "missing", "missing", "JMSXUnheardOf"];

fn name(name: impl Into<String>) -> Expr {
    Expr::Name(name.into())
}

fn string(text: impl Into<String>) -> Expr {
    Expr::Literal(Literal::String(text.into()))
}

fn exact(value: i64) -> Expr {
    Expr::Literal(value.try_into().map_or(Literal::Long(value), Literal::Int))
}

fn approximate(value: f64) -> Expr {
    Expr::Literal(Literal::Double(value.clamp(f64::MIN, f64::MAX).to_bits()))
}

impl Author {
    pub(super) fn condition(&mut self, predicates: usize) -> Expr {
        let condition = if predicates == 1 {
            self.predicate()
        } else {
            let first = self.rng.usize(1..predicates);
            let sides = [first, predicates - first].map(|size| self.condition(size));
            let is_and = self.rng.bool();
            let operands = sides.into_iter().flat_map(|side| match (side, is_and) {
                (Expr::And(operands), true) | (Expr::Or(operands), false) => operands,
                (side, _) => vec![side],
            });
            (if is_and { Expr::And } else { Expr::Or })(operands.collect())
        };
        let negations = self.pick(&[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 2]);
        (0..negations).fold(condition, |operand, _| Expr::Not(operand.into()))
    }

    fn predicate(&mut self) -> Expr {
        let negated = self.one_in(3);
        match self.rng.u8(..39) {
            0..=2 => self.numeric_comparison(0),
            3..=8 => {
                let operators = self.pick(&[1, 1, 1, 2, 2, 3]);
                self.numeric_comparison(operators)
            }
            9..=13 | 37 | 38 => self.mixed_comparison(),
            14..=16 => self.null_comparison(),
            17 | 18 => self.string_comparison(),
            19 | 20 => self.between(negated),
            21 | 22 => self.list(negated),
            23..=26 => self.like(negated),
            27 | 28 => {
                let kind = self.pick(&[Kind::Any, Kind::String]);
                Expr::IsNull { name: self.field(kind).0, negated: self.rng.bool() }
            }
            29 | 30 => self.boolean(),
            31..=34 => self.whole_comparison(),
            _ => self.delivery_mode(negated),
        }
    }

    pub(super) fn comparison(&mut self) -> Comparison {
        use Comparison::*;
        self.pick(&[Equal, Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual])
    }

    fn equality(&mut self) -> Comparison {
        self.pick(&[Comparison::Equal, Comparison::Equal, Comparison::NotEqual])
    }

    /// With the operands either way round.
    fn compare(&mut self, one: Expr, comparison: Comparison, other: Expr) -> Expr {
        let (left, right) = if self.rng.bool() { (other, one) } else { (one, other) };
        Expr::Compare(left.into(), comparison, right.into())
    }

    fn numeric_comparison(&mut self, operators: usize) -> Expr {
        let value = self.arithmetic(operators);
        let boundary = self.boundary(&value, 0);
        let comparison = self.comparison();
        self.compare(value, comparison, boundary)
    }

    /// Arithmetic on whole numbers, where Java and SQL differ from each other and from a calculator.
    fn whole_comparison(&mut self) -> Expr {
        use Operator::*;
        let (whole, operator) =
            (name(self.field(Kind::Whole).0), self.pick(&[Divide, Divide, Multiply]));
        let value =
            Expr::Arithmetic(whole.into(), operator, exact(self.pick(&[2, 3, 4, -2])).into());
        let (boundary, comparison) = (self.boundary(&value, 0), self.comparison());
        self.compare(value, comparison, boundary)
    }

    fn arithmetic(&mut self, operators: usize) -> Expr {
        use Operator::*;
        let expr = if operators > 0 {
            let in_first = self.rng.usize(..operators);
            let first = self.arithmetic(in_first);
            let second = match (operators - 1 - in_first, self.rng.u8(..8)) {
                (0, 0..=4) => exact(self.pick(&[2, 2, 3, 4, 5, 10, -2, -3])),
                (0, 5) => approximate(self.pick(&[2.0, 0.5, -1.5, 0.1])),
                (in_second, _) => self.arithmetic(in_second),
            };
            let operator = self.pick(&[Add, Subtract, Multiply, Divide, Divide]);
            let (left, right) = if self.one_in(5) { (second, first) } else { (first, second) };
            Expr::Arithmetic(left.into(), operator, right.into())
        } else if self.one_in(12) {
            name("JMSPriority")
        } else {
            name(self.field(Kind::Number).0)
        };
        if self.one_in(10) {
            return Expr::Signed(self.pick(&[Sign::Minus, Sign::Minus, Sign::Plus]), expr.into());
        }
        expr
    }

    /// A literal that is `offset` from the expression's value at the pivots, not always of its type.
    fn boundary(&mut self, expr: &Expr, offset: i64) -> Expr {
        let real = match expr.number(&selectable(&self.pivots())) {
            Some(Value::Int(value)) if !self.one_in(6) => return exact(i64::from(value) + offset),
            Some(Value::Long(value)) if !self.one_in(6) => {
                return exact(value.saturating_add(offset));
            }
            Some(Value::Int(value)) => value.into(),
            Some(Value::Long(value)) => value as f64,
            Some(Value::Float(bits)) => f32::from_bits(bits).into(),
            Some(Value::Double(bits)) => f64::from_bits(bits),
            _ => 0.0,
        };
        let real = if real.is_nan() { 0.0 } else { real + offset as f64 };
        match self.rng.u8(..6) {
            0 => exact(real as i64),
            1 if real.is_finite() && f64::from(real as f32) == real => {
                Expr::Literal(Literal::Float(real.to_bits()))
            }
            _ => approximate(real),
        }
    }

    /// A property of any type against a property or a literal of any type.
    fn mixed_comparison(&mut self) -> Expr {
        let (one, pivot) = self.field(Kind::Any);
        let (other, comparison) = match (self.rng.u8(..7), pivot) {
            (0, _) => (name(self.field(Kind::Any).0), self.equality()),
            (1..=3, _) => {
                let (other, its_pivot) = self.field(Kind::Number);
                self.add_close_call(&one, its_pivot);
                (name(other), self.comparison())
            }
            (_, Value::Boolean(value)) => (Expr::Literal(Literal::Boolean(value)), self.equality()),
            (_, Value::String(text)) => (string(&*text), self.equality()),
            _ => (self.boundary(&name(&one), 0), self.comparison()),
        };
        self.compare(name(one), comparison, other)
    }

    /// A comparison with a property that many messages lack, or all.
    fn null_comparison(&mut self) -> Expr {
        let kind = self.pick(&[Kind::Number, Kind::Number, Kind::Number, Kind::Any]);
        let absent = if self.one_in(3) {
            name(self.pick(&ABSENT))
        } else {
            let field = self.field(kind).0;
            self.add_close_call(&field, Value::Null);
            name(field)
        };
        let (other, comparison) = match self.rng.u8(..8) {
            0 => (absent.clone(), self.equality()),
            1 => (name(self.field(Kind::Any).0), self.equality()),
            2 => (exact(0), self.comparison()),
            _ => (self.arithmetic(0), self.comparison()),
        };
        self.compare(other, comparison, absent)
    }

    fn string_field(&mut self) -> (String, String) {
        match self.field(Kind::String) {
            (name, Value::String(text)) => (name, text.to_string()),
            _ => unreachable!("a string field has a string for its pivot"),
        }
    }

    fn string_comparison(&mut self) -> Expr {
        let (one, text) = self.string_field();
        let other = if self.one_in(4) {
            let other = self.string_field().0;
            self.add_close_call(&other, Value::string(text));
            name(other)
        } else {
            string(text)
        };
        let equality = self.equality();
        self.compare(name(one), equality, other)
    }

    fn between(&mut self, negated: bool) -> Expr {
        let operators = self.pick(&[0, 0, 0, 1]);
        let value = self.arithmetic(operators);
        let (low, high) = self.pick(&[(0, 0), (0, 3), (0, 9), (-3, 0), (-9, 0), (-1, 1), (1, -1)]);
        let [low, high] = [low, high].map(|offset| match self.rng.u8(..12) {
            0 => name(self.pick(&ABSENT)).into(),
            1 => self.arithmetic(0).into(),
            _ => self.boundary(&value, offset).into(),
        });
        Expr::Between { value: value.into(), negated, low, high }
    }

    fn list(&mut self, negated: bool) -> Expr {
        let (name, text) = self.string_field();
        let others = self.pick(&[0, 1, 1, 2, 2, 7]);
        let mut list: Vec<_> = (0..others).map(|_| self.text()).chain([text]).collect();
        self.rng.shuffle(&mut list);
        for text in [&list[0], &list[others]] {
            self.add_close_call(&name, Value::string(text));
        }
        Expr::In { name, negated, list }
    }

    /// A pattern that the pivot fits.
    fn like(&mut self, negated: bool) -> Expr {
        let (name, mut text) = self.string_field();
        let escape = self.rng.bool().then(|| self.pick(&['\\', '\\', '!', '#', '^', 'z', '\'']));
        if escape.is_some() {
            text.insert(self.pick(&[0, text.len()]), self.pick(&['_', '%']));
        }
        let mut pattern = String::new();
        // Another text that fits, and one that would if escaped characters were wild.
        let (mut fitting, mut unescaped) = (String::new(), String::new());
        for character in text.chars() {
            let is_wild = matches!(character, '_' | '%');
            let is_barred = Some(character) == escape;
            let roll = self.rng.u8(..if is_barred { 2 } else { 6 });
            match (escape, roll) {
                (Some(escape), _) if is_wild => pattern.extend([escape, character]),
                (_, 0) if character.len_utf16() == 1 => {
                    pattern.push('_');
                    fitting.push(self.pick(&['x', 'é', '\n']));
                    unescaped.push('x');
                    continue;
                }
                (_, 0 | 1) => {
                    pattern.push('%');
                    fitting.push_str(self.pick(&["", "", "xy", "x\ny"]));
                    continue;
                }
                _ => pattern.push(character),
            }
            fitting.push(character);
            unescaped.push(if is_wild { 'x' } else { character });
        }
        if self.one_in(5) {
            pattern.insert(self.pick(&[0, pattern.len()]), '%');
        }
        let missing = self.near_text(&fitting);
        for text in [text, fitting, unescaped, missing] {
            self.add_close_call(&name, Value::string(text));
        }
        Expr::Like { name, negated, pattern, escape }
    }

    fn boolean(&mut self) -> Expr {
        let literal = Expr::Literal(Literal::Boolean(self.rng.bool()));
        if self.one_in(8) {
            return literal;
        }
        let property = name(self.field(Kind::Boolean).0);
        let other = match self.rng.u8(..6) {
            0 => name(self.field(Kind::Boolean).0),
            1 | 2 => literal,
            _ => return property,
        };
        let equality = self.equality();
        self.compare(property, equality, other)
    }

    /// The other headers stand in for properties of their type.
    fn delivery_mode(&mut self, negated: bool) -> Expr {
        let header = "JMSDeliveryMode".to_owned();
        let mode = self.pick(&["PERSISTENT", "NON_PERSISTENT"]);
        match self.rng.u8(..6) {
            0 => Expr::In { name: header, negated, list: vec![mode.to_owned()] },
            1 => Expr::Like { name: header, negated, pattern: format!("{mode:.3}%"), escape: None },
            _ => {
                let equality = self.equality();
                self.compare(name(header), equality, string(mode))
            }
        }
    }
}
