//! Operations that a type may lack. Mutants are made without types, yet all must compile together.
//!
//! Rust prefers an inherent method whose bounds hold, and otherwise takes that of [`Fallback`].

use std::marker::PhantomData;
use std::ops;

/// The payload with which a mutant unwinds if its types lack the operation.
pub(crate) struct IllTyped;

pub struct ValueOf<T>(PhantomData<T>);

impl<T> ValueOf<T> {
    pub const TYPE: Self = Self(PhantomData);
}

impl<T: Default> ValueOf<T> {
    pub fn by_default(self) -> T {
        T::default()
    }
}

pub struct Operands<L, R>(pub L, pub R);

macro_rules! operations {
    ($($name:ident $Op:ident $op:tt, $assign_name:ident $Assign:ident $assign:tt;)*) => {
        $(
            impl<L: ops::$Op<R>, R> Operands<L, R> {
                pub fn $name(self) -> L::Output {
                    self.0 $op self.1
                }
            }

            impl<L: ops::$Assign<R>, R> Operands<&mut L, R> {
                pub fn $assign_name(self) {
                    *self.0 $assign self.1;
                }
            }
        )*

        pub trait Fallback: Sized {
            fn by_default(self) -> ! {
                std::panic::panic_any(IllTyped)
            }
            $(
                fn $name(self) -> ! {
                    std::panic::panic_any(IllTyped)
                }

                fn $assign_name(self) -> ! {
                    std::panic::panic_any(IllTyped)
                }
            )*
        }
    };
}

operations! {
    plus Add +, plus_assign AddAssign +=;
    minus Sub -, minus_assign SubAssign -=;
    times Mul *, times_assign MulAssign *=;
    over Div /, over_assign DivAssign /=;
    modulo Rem %, modulo_assign RemAssign %=;
    and BitAnd &, and_assign BitAndAssign &=;
    or BitOr |, or_assign BitOrAssign |=;
    xor BitXor ^, xor_assign BitXorAssign ^=;
    left Shl <<, left_assign ShlAssign <<=;
    right Shr >>, right_assign ShrAssign >>=;
}

impl<T> Fallback for ValueOf<T> {}
impl<L, R> Fallback for Operands<L, R> {}
