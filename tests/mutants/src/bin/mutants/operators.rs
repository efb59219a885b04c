//! Swapped and deleted operators. Each operand is evaluated once, as in the original.

use crate::instrument::Switches;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::spanned::Spanned;
use syn::{Expr, ExprBinary, ExprUnary, UnOp};

/// Each operator, what it is swapped for, and its method in `typed::Operands`. An assignment such
/// as `+=` goes by its operator.
const ARITHMETIC: [(&str, &[&str], &str); 10] = [
    ("+", &["-", "*"], "plus"),
    ("-", &["+", "/"], "minus"),
    ("*", &["+", "/"], "times"),
    ("/", &["%", "*"], "over"),
    ("%", &["/", "+"], "modulo"),
    ("&", &["|", "^"], "and"),
    ("|", &["&", "^"], "or"),
    ("^", &["&", "|"], "xor"),
    ("<<", &[">>"], "left"),
    (">>", &["<<"], "right"),
];

pub fn binary(switches: &mut Switches, it: &ExprBinary) -> Option<Expr> {
    let ExprBinary { left, op, right, .. } = it;
    let old = op.to_token_stream().to_string();
    let mut swap = |new: &str| switches.add(op.span(), format!("replace {old} with {new}"));
    let mut compare = |swaps: &[&str]| {
        let choices = swaps.iter().map(|new| {
            let (on, new) = (swap(new), new.parse::<TokenStream>().ok());
            quote!(if #on { *l #new *r } else)
        });
        quote!(match (&(#left), &(#right)) { (l, r) => #(#choices)* { *l #op *r } })
    };
    let switched = match old.as_str() {
        "==" => compare(&["!="]),
        "!=" => compare(&["=="]),
        "<" => compare(&["==", ">", "<="]),
        ">" => compare(&["==", "<", ">="]),
        "<=" => compare(&[">"]),
        ">=" => compare(&["<"]),
        // `||` stops at a true operand, and `&&` at a false one.
        "&&" => short_circuit(it, swap("||")),
        "||" => {
            let on = swap("&&");
            short_circuit(it, quote!(!#on))
        }
        _ => arithmetic(it, &old, swap)?,
    };
    Some(Expr::Verbatim(quote!((#switched))))
}

fn short_circuit(ExprBinary { left, right, .. }: &ExprBinary, stop: TokenStream) -> TokenStream {
    quote!(if (#left) == #stop { #stop } else { #right })
}

fn arithmetic(
    ExprBinary { left, op, right, .. }: &ExprBinary,
    old: &str,
    mut swap: impl FnMut(&str) -> TokenStream,
) -> Option<TokenStream> {
    let row = |operator: &str| ARITHMETIC.iter().find(|it| it.0 == operator);
    let operator = old.trim_end_matches('=');
    let assigns = operator != old;
    let (sign, suffix, place) =
        if assigns { ("=", "_assign", quote!(&mut #left)) } else { ("", "", quote!(__left)) };
    let (mut conditions, mut results) = (Vec::new(), Vec::new());
    for new in row(operator)?.1 {
        let method = format_ident!("{}{suffix}", row(new)?.2);
        conditions.push(swap(&format!("{new}{sign}")));
        results.push(quote!(::jmscheck_mutants::typed::Operands(#place, __right).#method()));
    }
    // The original comes first, since it settles the types by which the others are resolved.
    let arms = |original| {
        quote!(match () { () if #(!#conditions)&&* => #original,
            #(() if #conditions => #results,)* () => unreachable!() })
    };
    Some(if assigns {
        let arms = arms(quote!(#left #op __right));
        quote!(match (#right) { __right => #arms })
    } else {
        let arms = arms(quote!(__left #op __right));
        quote!(match (#left, #right) { (__left, __right) => #arms })
    })
}

/// Applying the operator twice deletes it, and keeps the type even where the operand is a reference.
pub fn unary(switches: &mut Switches, it: &ExprUnary) -> Option<Expr> {
    let op @ (UnOp::Not(_) | UnOp::Neg(_)) = it.op else { return None };
    let on = switches.add(op.span(), format!("delete {}", op.to_token_stream()));
    Some(Expr::Verbatim(quote!((match (#it) { value => if #on { #op value } else { value } }))))
}
