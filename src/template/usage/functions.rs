//! What each function does with the data that it is given. One that is not listed reads all of it.

use super::keys::{ANY, Keys};
use super::shapes::{HOLE, Shapes};

/// `is_first_new` says that nothing else can see the first argument being changed.
pub fn call(name: &str, arguments: &[Shapes], is_first_new: bool, keys: &mut Keys) -> Shapes {
    let all = || Shapes::any_of(arguments.iter().cloned());
    let name = name
        .strip_prefix("must")
        .unwrap_or(name)
        .to_ascii_lowercase();
    match (name.as_str(), arguments) {
        ("not" | "empty" | "all" | "any" | "kindis" | "kindof", _) => Shapes::other(),
        ("typeis" | "typeislike" | "typeof", _) => Shapes::other(),
        ("default" | "coalesce" | "and" | "or", _) => all(),
        ("ternary", [yes, no, _]) => Shapes::any_of([yes.clone(), no.clone()]),
        ("required", [_, value]) | ("deepcopy" | "omit" | "unset", [value, ..]) => value.clone(),
        ("merge" | "mergeoverwrite", [_, sources @ ..]) => {
            let visible = sources.iter().filter(|_| !is_first_new);
            visible.for_each(|it| it.pass_on(keys));
            all()
        }
        ("set", [map, _, value]) => {
            value.pass_on(keys);
            map.clone()
        }
        ("dict", _) => Shapes::map(arguments.chunks_exact(2).flat_map(|pair| {
            pair[0].pass_on(keys);
            pair[0].keys().into_iter().map(|key| (key, pair[1].clone()))
        })),
        ("list" | "tuple", _) => {
            let items = arguments.iter().cloned().enumerate();
            Shapes::map(items.map(|(index, it)| (index.to_string(), it)))
        }
        ("index" | "get", [map, path @ ..]) => dig(map, path, keys),
        ("dig", [path @ .., default, map]) => {
            Shapes::any_of([dig(map, path, keys), default.clone()])
        }
        ("haskey", [map, key]) => {
            map.get_any(key, keys);
            Shapes::other()
        }
        ("pick", [map, names @ ..]) => {
            let names = names.iter().flat_map(Shapes::keys);
            Shapes::map(names.map(|name| (name.clone(), map.get(&name, keys))))
        }
        ("pluck", [key, maps @ ..]) => {
            Shapes::bag(Shapes::any_of(maps.iter().map(|it| it.get_any(key, keys))))
        }
        ("keys" | "len", _) => {
            all().get(ANY, keys);
            Shapes::other()
        }
        ("first", [list]) => list.get("0", keys),
        ("last", [list]) => list.get(ANY, keys),
        ("concat", _) => Shapes::bag(all().get(ANY, keys)),
        ("values" | "compact" | "uniq" | "reverse" | "rest" | "initial" | "slice", [list, ..]) => {
            Shapes::bag(list.get(ANY, keys))
        }
        ("append" | "prepend" | "push", [list, item]) => {
            Shapes::bag(Shapes::any_of([list.get(ANY, keys), item.clone()]))
        }
        _ => {
            arguments.iter().for_each(|it| it.pass_on(keys));
            text(&name, arguments).unwrap_or_else(Shapes::other)
        }
    }
}

fn dig(map: &Shapes, path: &[Shapes], keys: &mut Keys) -> Shapes {
    path.iter()
        .fold(map.clone(), |map, key| map.get_any(key, keys))
}

/// Enough of a text to tell which template or which key it may name.
fn text(name: &str, arguments: &[Shapes]) -> Option<Shapes> {
    let known = |shapes: &Shapes| match Vec::from_iter(shapes.texts()).as_slice() {
        [only] => only.to_string(),
        _ => HOLE.to_string(),
    };
    match (name, arguments) {
        ("print", _) => Some(Shapes::text(&String::from_iter(
            arguments.iter().map(known),
        ))),
        ("printf", [format, values @ ..]) => {
            let (format, mut values) = (known(format), values.iter().map(known));
            let mut pieces = format.split('%');
            let mut text = pieces.next()?.to_owned();
            for piece in pieces {
                let rest = piece.strip_prefix(['s', 'v', 'd'])?;
                text.extend([&values.next()?, rest]);
            }
            Some(Shapes::text(&text))
        }
        ("splitlist", [separator, text]) => {
            let (separator, texts) = (known(separator), text.texts());
            let parts = texts.iter().flat_map(|it| it.split(&separator));
            (!separator.contains(HOLE))
                .then(|| Shapes::bag(Shapes::any_of(parts.map(Shapes::text))))
        }
        _ => None,
    }
}
