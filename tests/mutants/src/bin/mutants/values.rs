//! Function bodies that are replaced by a plain value of the return type, as that type is spelt.

use crate::instrument::Switches;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Block, Expr, GenericArgument, PathArguments, ReturnType, Signature, Stmt, Type};

/// How a value reads in the report, and the code that makes it.
#[derive(Clone)]
struct Value(String, TokenStream);

pub fn replace_body(switches: &mut Switches, signature: &Signature, body: &mut Block) {
    let name = &signature.ident;
    let output = match &signature.output {
        ReturnType::Default => &syn::parse_quote!(()),
        ReturnType::Type(_, output) => &**output,
    };
    let item = iterator_item(output);
    let (mut conditions, mut results) = (Vec::new(), Vec::new());
    for Value(text, code) in item.map_or_else(|| values(output), collections) {
        conditions.push(switches.add(name.span(), format!("replace {name} with {text}")));
        results.push(code);
    }
    let switched = match item {
        None => quote!(#(if #conditions { return #results; })* #body),
        // An opaque iterator has one type, so it chains both, of which one is empty.
        Some(item) => quote! {
            let replaced: Option<Vec<#item>> = #(if #conditions { Some(#results) } else)* { None };
            let original = if replaced.is_none() { Some(#body) } else { None };
            original.into_iter().flatten().chain(replaced.into_iter().flatten())
        },
    };
    body.stmts = vec![Stmt::Expr(Expr::Verbatim(switched), None)];
}

fn values(of: &Type) -> Vec<Value> {
    let segment = match of {
        Type::Path(it) => it.path.segments.last(),
        Type::Reference(it) => return references(it),
        Type::Tuple(it) => return tuples(it),
        Type::ImplTrait(_) | Type::Never(_) => return Vec::new(),
        _ => None,
    };
    let name = segment.map(|it| it.ident.to_string()).unwrap_or_default();
    let inner = segment.and_then(|it| first_argument(&it.arguments));
    match (name.as_str(), inner) {
        ("bool", _) => literals(&["true", "false"]),
        ("u8" | "u16" | "u32" | "u64" | "usize", _) => literals(&["0", "1"]),
        ("i8" | "i16" | "i32" | "i64" | "isize", _) => literals(&["0", "1", "-1"]),
        ("String", _) => literals(&["String::new()", "\"xyzzy\".into()"]),
        ("Option", Some(inner)) => [literals(&["None"]), wrapped("Some(", inner, ")")].concat(),
        ("Result", Some(inner)) => wrapped("Ok(", inner, ")"),
        ("Vec", Some(inner)) => collections(inner),
        _ => {
            let code = quote!(::jmscheck_mutants::typed::ValueOf::<#of>::TYPE.by_default());
            vec![Value("Default::default()".into(), code)]
        }
    }
}

fn literals(texts: &[&str]) -> Vec<Value> {
    texts.iter().map(|&text| Value(text.into(), tokens(text))).collect()
}

fn wrapped(before: &str, inner: &Type, after: &str) -> Vec<Value> {
    let wrap = |Value(text, code)| {
        Value(format!("{before}{text}{after}"), tokens(&format!("{before}{code}{after}")))
    };
    values(inner).into_iter().map(wrap).collect()
}

fn tokens(text: &str) -> TokenStream {
    text.parse().expect("the brackets of a value are balanced")
}

fn collections(item: &Type) -> Vec<Value> {
    [literals(&["vec![]"]), wrapped("vec![", item, "]")].concat()
}

fn references(of: &syn::TypeReference) -> Vec<Value> {
    let mutability = of.mutability;
    let leak = |Value(text, code)| {
        Value(format!("&{text}"), quote!(&#mutability *Box::leak(Box::new(#code))))
    };
    match &*of.elem {
        Type::Path(it) if it.path.is_ident("str") => literals(&["\"\"", "\"xyzzy\""]),
        Type::Slice(it) => collections(&it.elem).into_iter().map(leak).collect(),
        inner => values(inner).into_iter().map(leak).collect(),
    }
}

/// Every combination of the values of its elements.
fn tuples(of: &syn::TypeTuple) -> Vec<Value> {
    let mut rows = vec![Vec::new()];
    for element in &of.elems {
        let extended = |row: Vec<Value>| {
            values(element).into_iter().map(move |value| [row.clone(), vec![value]].concat())
        };
        rows = rows.into_iter().flat_map(extended).collect();
    }
    let tuple = |row: Vec<Value>| {
        let (texts, codes): (Vec<_>, Vec<_>) = row.into_iter().map(|it| (it.0, it.1)).unzip();
        Value(format!("({})", texts.join(", ")), quote!((#(#codes,)*)))
    };
    rows.into_iter().map(tuple).collect()
}

fn iterator_item(of: &Type) -> Option<&Type> {
    let Type::ImplTrait(it) = of else { return None };
    let syn::TypeParamBound::Trait(bound) = it.bounds.first()? else { return None };
    first_argument(&bound.path.segments.last().filter(|it| it.ident == "Iterator")?.arguments)
}

fn first_argument(arguments: &PathArguments) -> Option<&Type> {
    let PathArguments::AngleBracketed(arguments) = arguments else { return None };
    match arguments.args.first()? {
        GenericArgument::Type(it) => Some(it),
        GenericArgument::AssocType(it) => Some(&it.ty),
        _ => None,
    }
}
