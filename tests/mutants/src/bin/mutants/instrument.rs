//! Rewrites a source file so that each of its mutants sits behind a switch.
//!
//! The kinds of mutant are those of cargo-mutants. Like it, this leaves macro calls as they are.

use crate::{operators, values};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use std::path::{Path, PathBuf};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr, ExprMatch, ExprStruct, Item, Pat, Signature, parse_quote};

pub struct Mutant {
    pub file: PathBuf,
    pub line: usize,
    pub column: usize,
    pub change: String,
}

/// Gives the new text, and adds its mutants to the list. A mutant's number is its place there.
pub fn instrument(file: &Path, text: &str, mutants: &mut Vec<Mutant>) -> syn::Result<String> {
    let mut syntax = syn::parse_file(text)?;
    Switches { file, mutants }.visit_file_mut(&mut syntax);
    syntax.items.push(parse_quote! { use ::jmscheck_mutants::typed::Fallback as _; });
    Ok(syntax.into_token_stream().to_string())
}

pub struct Switches<'a> {
    file: &'a Path,
    mutants: &'a mut Vec<Mutant>,
}

impl Switches<'_> {
    /// Lists a mutant, and gives the condition under which it is on.
    pub fn add(&mut self, at: Span, change: String) -> TokenStream {
        let (number, start) = (self.mutants.len(), at.start());
        let (file, line, column) = (self.file.to_owned(), start.line, start.column + 1);
        self.mutants.push(Mutant { file, line, column, change });
        quote!(::jmscheck_mutants::on(#number))
    }

    fn function(&mut self, signature: &Signature, body: &mut Block) {
        if signature.constness.is_none() && !body.stmts.is_empty() {
            self.visit_block_mut(body);
            values::replace_body(self, signature, body);
        }
    }

    fn arms(&mut self, it: &mut ExprMatch) {
        let is_wild = |arm: &syn::Arm| matches!(arm.pat, Pat::Wild(_));
        let has_wildcard = it.arms.iter().any(|arm| is_wild(arm) && arm.guard.is_none());
        for arm in &mut it.arms {
            let guard = match &arm.guard {
                Some((_, guard)) if binds(guard) => continue,
                Some((keyword, guard)) => {
                    let always = self.add(keyword.span, "replace the guard with true".into());
                    let never = self.add(keyword.span, "replace the guard with false".into());
                    parse_quote!(#always || (!#never && (#guard)))
                }
                None if has_wildcard && !is_wild(arm) => {
                    let deleted = self.add(arm.pat.span(), "delete the match arm".into());
                    parse_quote!(!#deleted)
                }
                None => continue,
            };
            arm.guard = Some((Default::default(), guard));
        }
    }

    /// A field that is deleted comes from the base instead, unless the base is only borrowed.
    fn fields(&mut self, it: &ExprStruct) -> Option<Expr> {
        it.rest.as_deref().filter(|base| !matches!(base, Expr::Unary(_)))?;
        let mut choices = TokenStream::new();
        for (place, field) in it.fields.iter().enumerate() {
            let change = format!("delete the field {}", field.member.to_token_stream());
            let deleted = self.add(field.member.span(), change);
            let others = it.fields.iter().enumerate().filter(|(other, _)| *other != place);
            let (path, others, base) = (&it.path, others.map(|it| it.1), &it.rest);
            choices.extend(quote!(if #deleted { #path { #(#others,)* ..#base } } else));
        }
        Some(Expr::Verbatim(quote!((#choices { #it }))))
    }
}

impl VisitMut for Switches<'_> {
    fn visit_item_mut(&mut self, item: &mut Item) {
        match item {
            // No switch can be read at compile time.
            Item::Const(_) | Item::Static(_) | Item::Enum(_) => {}
            Item::Mod(it) if it.attrs.iter().any(is_for_tests) => {}
            Item::Fn(it) => self.function(&it.sig, &mut it.block),
            _ => visit_mut::visit_item_mut(self, item),
        }
    }

    fn visit_impl_item_mut(&mut self, item: &mut syn::ImplItem) {
        if let syn::ImplItem::Fn(it) = item {
            self.function(&it.sig, &mut it.block);
        }
    }

    fn visit_trait_item_mut(&mut self, item: &mut syn::TraitItem) {
        if let syn::TraitItem::Fn(syn::TraitItemFn { sig, default: Some(body), .. }) = item {
            self.function(sig, body);
        }
    }

    fn visit_type_mut(&mut self, _: &mut syn::Type) {}

    fn visit_pat_mut(&mut self, _: &mut Pat) {}

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        let switched = match expr {
            _ if binds(expr) => None,
            Expr::Binary(it) => operators::binary(self, it),
            Expr::Unary(it) => operators::unary(self, it),
            Expr::Struct(it) => self.fields(it),
            Expr::Match(it) => return self.arms(it),
            Expr::Loop(syn::ExprLoop { body, .. })
            | Expr::While(syn::ExprWhile { body, .. })
            | Expr::ForLoop(syn::ExprForLoop { body, .. }) => {
                return body.stmts.insert(0, parse_quote!(::jmscheck_mutants::step();));
            }
            _ => None,
        };
        if let Some(switched) = switched {
            *expr = switched;
        }
    }
}

/// Whether it is a chain with a `let` in it, whose bindings would not survive a change.
fn binds(expr: &Expr) -> bool {
    match expr {
        Expr::Binary(it) => binds(&it.left) || binds(&it.right),
        _ => matches!(expr, Expr::Let(_)),
    }
}

fn is_for_tests(attribute: &Attribute) -> bool {
    attribute.path().is_ident("cfg")
        && attribute.parse_args::<syn::Ident>().is_ok_and(|it| it == "test")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changes(text: &str) -> Vec<String> {
        let mut mutants = Vec::new();
        syn::parse_file(&instrument(Path::new("a.rs"), text, &mut mutants).unwrap()).unwrap();
        mutants.into_iter().map(|it| format!("{}: {}", it.line, it.change)).collect()
    }

    #[test]
    fn each_kind_of_mutant_is_listed_with_its_line() {
        let text = "fn f(a: u8, b: bool) -> Option<bool> {
            match a {
                0 => g(S { b, ..S::new() }),
                1 if !b => Some(a >= 2 && b),
                _ => None,
            }
        }";
        let expected = [
            "3: delete the field b",
            "4: delete !",
            "4: replace >= with <",
            "4: replace && with ||",
            "3: delete the match arm",
            "4: replace the guard with true",
            "4: replace the guard with false",
            "1: replace f with None",
            "1: replace f with Some(true)",
            "1: replace f with Some(false)",
        ];
        assert_eq!(changes(text), expected);
    }

    #[test]
    fn constants_tests_and_let_chains_are_left_alone() {
        let text = "const A: u8 = 1 + 1;
            #[cfg(test)] mod tests { fn t() { g() } }
            fn f() { if let Some(a) = g() && a {} }";
        assert_eq!(changes(text), ["3: replace f with ()"]);
    }
}
