//! What `jmscheck` exports, so that no change to it goes unseen.

use std::collections::BTreeSet;
use std::path::Path;
use syn::visit::Visit;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Fields, ImplItem, Item, Type, UseTree, Visibility, parse_quote};

/// The items of the Rust files under a path of the workspace.
fn items(path: &str) -> Vec<Item> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path);
    let entries = walkdir::WalkDir::new(root).sort_by_file_name().into_iter().map(Result::unwrap);
    let is_library = |path: &Path| path.iter().all(|it| it != "cli");
    let files = entries.filter(|it| it.path().extension().is_some_and(|it| it == "rs"));
    let files = files.filter(|it| is_library(it.path()));
    let parse = |path: &Path| syn::parse_file(&std::fs::read_to_string(path).unwrap()).unwrap();
    // Some macros only add attributes to the items that they are given.
    let unwrap = |item: Item| match &item {
        Item::Macro(it) => it.mac.parse_body::<syn::File>().map_or(vec![], |it| it.items),
        _ => vec![item],
    };
    files.flat_map(|it| parse(it.path()).items).flat_map(unwrap).collect()
}

fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

/// The name of a public item, or of the type that an `impl` is for.
fn name(item: &Item) -> Option<String> {
    let (visibility, name) = match item {
        Item::Struct(it) => (&it.vis, &it.ident),
        Item::Enum(it) => (&it.vis, &it.ident),
        Item::Trait(it) => (&it.vis, &it.ident),
        Item::Type(it) => (&it.vis, &it.ident),
        Item::Fn(it) => (&it.vis, &it.sig.ident),
        Item::Impl(it) => match &*it.self_ty {
            Type::Path(it) => return Some(it.path.segments.last()?.ident.to_string()),
            _ => return None,
        },
        _ => return None,
    };
    is_public(visibility).then(|| name.to_string())
}

fn leaves(tree: &UseTree) -> Vec<String> {
    match tree {
        UseTree::Path(it) => leaves(&it.tree),
        UseTree::Group(it) => it.items.iter().flat_map(leaves).collect(),
        UseTree::Name(it) => vec![it.ident.to_string()],
        UseTree::Rename(_) | UseTree::Glob(_) => panic!("the root names each export plainly"),
    }
}

/// Each exported name, with the folder of the crate that defines it.
fn exports() -> BTreeSet<(String, &'static str)> {
    let mut exports = BTreeSet::new();
    let with_inner = |item| match item {
        Item::Mod(syn::ItemMod { content: Some((_, items)), .. }) => items,
        item => vec![item],
    };
    for item in items("conformance/src/lib.rs").into_iter().flat_map(with_inner) {
        let Item::Use(syn::ItemUse { attrs, vis, tree: UseTree::Path(from), .. }) = item else {
            continue;
        };
        let folder = match from.ident.to_string().as_str() {
            "jms_harness" => "harness/src",
            "jms_model" if matches!(&*from.tree, UseTree::Path(it) if it.ident == "load") => {
                "model/src/load"
            }
            "jms_model" => "model/src",
            "jms_specs" => "specs/src",
            _ => "conformance/src",
        };
        if is_public(&vis) && attrs.iter().all(|it| !it.path().is_ident("cfg")) {
            exports.extend(leaves(&from.tree).into_iter().map(|it| (it, folder)));
        }
    }
    let vocabulary =
        items("model/src/vocabulary").into_iter().filter(|it| !matches!(it, Item::Impl(_)));
    exports.extend(vocabulary.filter_map(|it| name(&it)).map(|it| (it, "model/src/vocabulary")));
    exports
}

/// Leaves of an item what a caller can rely on.
struct Outline;

impl VisitMut for Outline {
    fn visit_attributes_mut(&mut self, attributes: &mut Vec<Attribute>) {
        attributes
            .retain(|it| it.path().is_ident("non_exhaustive") || it.path().is_ident("derive"));
    }

    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        block.stmts.clear();
    }

    fn visit_item_struct_mut(&mut self, item: &mut syn::ItemStruct) {
        let public = item.fields.iter().filter(|it| is_public(&it.vis)).cloned();
        item.fields = match (&item.fields, Vec::from_iter(public)) {
            (Fields::Named(_), public) => Fields::Named(parse_quote!({ #(#public),* })),
            (_, public) => Fields::Unnamed(parse_quote!((#(#public),*))),
        };
        syn::visit_mut::visit_item_struct_mut(self, item);
    }

    fn visit_item_impl_mut(&mut self, item: &mut syn::ItemImpl) {
        item.items.retain(|it| match it {
            ImplItem::Fn(it) => is_public(&it.vis),
            ImplItem::Const(it) => is_public(&it.vis),
            _ => false,
        });
        syn::visit_mut::visit_item_impl_mut(self, item);
    }
}

/// The exported items that are written out, as against those that macros make.
fn outline() -> syn::File {
    let (exports, mut outline) = (exports(), Vec::new());
    for folder in BTreeSet::from_iter(exports.iter().map(|it| it.1)) {
        let is_exported = |it: &Item| name(it).is_some_and(|it| exports.contains(&(it, folder)));
        outline.extend(items(folder).into_iter().filter(is_exported));
    }
    outline.iter_mut().for_each(|it| Outline.visit_item_mut(it));
    outline
        .retain(|it| !matches!(it, Item::Impl(it) if it.trait_.is_none() && it.items.is_empty()));
    outline.sort_by_cached_key(|it| (name(it), matches!(it, Item::Impl(_))));
    parse_quote!(#(#outline)*)
}

#[test]
fn the_api_is_as_it_was() {
    let names = Vec::from_iter(exports().into_iter().map(|(it, _)| format!("// {it}\n"))).concat();
    insta::assert_snapshot!("api", names + &prettyplease::unparse(&outline()));
}

#[derive(Default)]
struct Mentions(BTreeSet<String>);

impl Visit<'_> for Mentions {
    fn visit_type_path(&mut self, it: &syn::TypePath) {
        self.0.extend(it.path.segments.last().map(|it| it.ident.to_string()));
        syn::visit::visit_type_path(self, it);
    }
}

#[test]
fn every_type_that_the_api_mentions_is_exported() {
    let (mut mentions, exports) = (Mentions::default(), exports());
    mentions.visit_file(&outline());
    let own = ["specs/src", "model/src", "harness/src", "conformance/src"].map(items);
    let own = own.iter().flatten().filter(|it| !matches!(it, Item::Impl(_))).filter_map(name);
    let hidden =
        own.filter(|it| mentions.0.contains(it) && exports.iter().all(|(name, _)| name != it));
    assert_eq!(BTreeSet::from_iter(hidden), BTreeSet::new());
}
