//! What an expression may be, as far as the text of a template tells.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::keys::{ANY, Keys};

/// Stands for the unknown parts of a text.
pub const HOLE: char = '\0';
/// Past these, a value counts as passed on whole.
const MOST_STEPS: usize = 16;
const MOST_SHAPES: usize = 64;
const MOST_PARTS: usize = 2000;

type Path = Rc<[Rc<str>]>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Shape {
    /// A part of the data.
    Data(Path),
    Text(Rc<str>),
    /// A map or a list that the template made, with how many shapes it holds in all.
    Made(Rc<BTreeMap<Rc<str>, Shapes>>, usize),
    Other,
}

/// The alternatives.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shapes(BTreeSet<Shape>);

impl Shapes {
    pub fn data(path: &[&str]) -> Self {
        Self([Shape::Data(path.iter().map(|it| Rc::from(*it)).collect())].into())
    }

    pub fn text(text: &str) -> Self {
        Self([Shape::Text(text.into())].into())
    }

    pub fn other() -> Self {
        Self([Shape::Other].into())
    }

    pub fn map<K: Into<Rc<str>>>(entries: impl IntoIterator<Item = (K, Self)>) -> Self {
        let mut map = BTreeMap::<_, Self>::new();
        for (key, shapes) in entries {
            map.entry(key.into()).or_default().0.extend(shapes.0);
        }
        let parts = map.values().map(Self::parts).sum();
        Self([Shape::Made(Rc::new(map), parts)].into())
    }

    /// A list in no known order.
    pub fn bag(items: Self) -> Self {
        Self::map([(ANY, items)])
    }

    pub fn any_of(all: impl IntoIterator<Item = Self>) -> Self {
        Self(all.into_iter().flat_map(|it| it.0).collect())
    }

    fn parts(&self) -> usize {
        let of = |shape: &Shape| match shape {
            Shape::Made(_, parts) => 1 + parts,
            _ => 1,
        };
        self.0.iter().map(of).sum()
    }

    /// Keeps the analysis small, at the price of knowing less.
    pub fn bounded(self, keys: &mut Keys) -> Self {
        if self.0.len() <= MOST_SHAPES && self.parts() <= MOST_PARTS {
            return self;
        }
        self.pass_on(keys);
        Self::other()
    }

    /// Whether it may be a part of the data, or the map that all templates get it in.
    pub fn is_shared(&self) -> bool {
        self.0.iter().any(|shape| match shape {
            Shape::Data(_) => true,
            Shape::Made(map, _) => map.contains_key("Values"),
            Shape::Text(_) | Shape::Other => false,
        })
    }

    pub fn less(&self, other: &Self) -> Self {
        Self(&self.0 - &other.0)
    }

    /// Each text that it may be, with holes for what is unknown.
    pub fn texts(&self) -> BTreeSet<Rc<str>> {
        let text = |shape: &Shape| match shape {
            Shape::Text(text) => Rc::clone(text),
            _ => HOLE.to_string().into(),
        };
        self.0.iter().map(text).collect()
    }

    /// Each key that it may be.
    pub fn keys(&self) -> BTreeSet<Rc<str>> {
        let key = |text: Rc<str>| {
            if text.contains(HOLE) {
                ANY.into()
            } else {
                text
            }
        };
        self.texts().into_iter().map(key).collect()
    }

    pub fn get(&self, key: &str, keys: &mut Keys) -> Self {
        let mut found = BTreeSet::new();
        for shape in &self.0 {
            match shape {
                Shape::Data(path) if path.len() >= MOST_STEPS => {
                    keys.add_whole(path);
                    found.insert(Shape::Other);
                }
                Shape::Data(path) => {
                    let is_index = key.parse::<usize>().is_ok();
                    let key = Rc::from(if is_index { ANY } else { key });
                    let path = Path::from_iter(path.iter().cloned().chain([key]));
                    keys.add(&path);
                    found.insert(Shape::Data(path));
                }
                Shape::Made(map, _) => {
                    let fits = map
                        .iter()
                        .filter(|(own, _)| key == ANY || [key, ANY].contains(&&***own));
                    found.extend(fits.flat_map(|(_, it)| it.0.iter().cloned()));
                    // `set` may have added it.
                    found.extend((key != ANY && !map.contains_key(key)).then_some(Shape::Other));
                }
                Shape::Text(_) | Shape::Other => _ = found.insert(Shape::Other),
            }
        }
        found.extend(found.is_empty().then_some(Shape::Other));
        Self(found).bounded(keys)
    }

    pub fn get_any(&self, key: &Self, keys: &mut Keys) -> Self {
        Self::any_of(key.keys().iter().map(|it| self.get(it, keys))).bounded(keys)
    }

    /// Notes that all of the data in it may be read.
    pub fn pass_on(&self, keys: &mut Keys) {
        self.each_path(&mut |path| keys.add_whole(path));
    }

    /// The same, but not for the data that `earlier` has too.
    pub fn pass_on_beyond(&self, earlier: &Self, keys: &mut Keys) {
        let mut known = BTreeSet::new();
        earlier.each_path(&mut |path| _ = known.insert(Rc::clone(path)));
        self.each_path(&mut |path| {
            if !known.contains(path) {
                keys.add_whole(path);
            }
        });
    }

    fn each_path(&self, visit: &mut dyn FnMut(&Path)) {
        for shape in &self.0 {
            match shape {
                Shape::Data(path) => visit(path),
                Shape::Made(map, _) => map.values().for_each(|it| it.each_path(visit)),
                Shape::Text(_) | Shape::Other => {}
            }
        }
    }
}
