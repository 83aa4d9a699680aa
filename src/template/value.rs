//! The values that templates work on, with the Go types that templates can tell apart.

use std::collections::BTreeMap;
use std::mem;
use std::sync::{Arc, OnceLock, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::object::{IntType, NamedType, Object};

/// Cheap to clone. A clone of a map is the same map, as in Go; see [`Value::deep_copy`].
///
/// `==` is Go's `reflect.DeepEqual`, and `Display` is its `%v`.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// What an absent key gives. Its fields are missing too, where those of `Nil` are errors.
    Missing,
    Nil,
    Bool(bool),
    /// Go's `int`.
    Int(i64),
    /// An integer of any other Go type.
    OtherInt(IntType, i64),
    /// Go's `float64`, the type of every number parsed from JSON or YAML.
    Float(f64),
    String(Arc<str>),
    /// A Go string that is not UTF-8, such as a binary file or half a character.
    Raw(Arc<[u8]>),
    List(List),
    Map(Map),
    Object(Arc<Object>),
}

/// The Go type of the items in a list or map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Any,
    String,
    Int,
    /// `[]any`
    List,
    /// `map[string]any`
    Map,
    /// `[]byte`
    Bytes,
    /// Any other, by its name.
    Other(&'static str),
}

impl Value {
    /// A `[]any`.
    pub fn list(items: impl IntoIterator<Item = Value>) -> Self {
        List::new(Element::Any, items).into()
    }

    /// A `[]string`.
    pub fn string_list<S: Into<Arc<str>>>(items: impl IntoIterator<Item = S>) -> Self {
        let items = items.into_iter().map(|item| Self::String(item.into()));
        List::new(Element::String, items).into()
    }

    /// A `map[string]any`.
    pub fn map<K: Into<Arc<str>>>(entries: impl IntoIterator<Item = (K, Value)>) -> Self {
        Map::new(Element::Any, entries).into()
    }

    /// A `map[string]string`, which Sprig's dictionary functions refuse.
    pub fn string_map<K: Into<Arc<str>>, S: Into<Arc<str>>>(
        entries: impl IntoIterator<Item = (K, S)>,
    ) -> Self {
        let entries = entries
            .into_iter()
            .map(|(key, text)| (key, Self::String(text.into())));
        Map::new(Element::String, entries).into()
    }

    /// A Go string, whatever its bytes.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        str::from_utf8(bytes).map_or_else(|_| Self::Raw(bytes.into()), Self::from)
    }

    /// The bytes of any Go string.
    pub fn as_bytes(&self) -> Option<&[u8]> {
        match self {
            Self::String(text) => Some(text.as_bytes()),
            Self::Raw(bytes) => Some(bytes),
            _ => None,
        }
    }

    pub fn int64(number: i64) -> Self {
        Self::OtherInt(IntType::Int64, number)
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_list(&self) -> Option<&List> {
        match self {
            Self::List(list) => Some(list),
            _ => None,
        }
    }

    pub fn as_map(&self) -> Option<&Map> {
        match self {
            Self::Map(map) => Some(map),
            _ => None,
        }
    }

    /// The value of an integer of any type.
    pub fn as_integer(&self) -> Option<i64> {
        match self {
            Self::Int(number) | Self::OtherInt(_, number) => Some(*number),
            _ => None,
        }
    }

    pub fn as_object(&self) -> Option<&Object> {
        match self {
            Self::Object(object) => Some(object),
            _ => None,
        }
    }

    /// Whether this is `Nil` or `Missing`.
    pub fn is_nil(&self) -> bool {
        matches!(self, Self::Nil | Self::Missing)
    }

    /// Whether this is nil, or a list or map that Go has not allocated.
    pub fn is_null(&self) -> bool {
        match self {
            Self::List(list) => list.0.is_nil,
            Self::Map(map) => map.is_nil(),
            other => other.is_nil(),
        }
    }

    /// What `if` makes of it: false for nil, zero and anything empty.
    pub fn is_true(&self) -> bool {
        match self {
            Self::Missing | Self::Nil => false,
            Self::Bool(value) => *value,
            Self::Int(number) | Self::OtherInt(_, number) => *number != 0,
            Self::Float(number) => *number != 0.0,
            Self::String(text) => !text.is_empty(),
            Self::List(list) => !list.items().is_empty(),
            Self::Map(map) => !map.read().is_empty(),
            Self::Raw(_) => true,
            Self::Object(object) => object.as_bytes().is_none_or(|bytes| !bytes.is_empty()),
        }
    }

    /// A copy that shares no map with the original.
    pub fn deep_copy(&self) -> Self {
        match self {
            _ if self.is_null() => self.clone(),
            Self::List(list) if !list.items().is_empty() => {
                let items = list.items().iter().map(Self::deep_copy).collect();
                List::of_type(list.named_type(), list.element(), items).into()
            }
            Self::Map(map) => map.deep_copy().into(),
            other => other.clone(),
        }
    }

    fn is_collection(&self) -> bool {
        matches!(self, Self::List(_) | Self::Map(_))
    }

    /// Whether anything else holds this same string, list or map.
    pub(super) fn is_shared(&self) -> bool {
        match self {
            Self::String(text) => Arc::strong_count(text) > 1,
            Self::Raw(bytes) => Arc::strong_count(bytes) > 1,
            Self::Object(object) => Arc::strong_count(object) > 1,
            Self::List(list) => Arc::strong_count(&list.0) > 1,
            Self::Map(map) => Arc::strong_count(&map.0) > 1,
            _ => false,
        }
    }
}

macro_rules! value_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Value {
            fn from(source: $source) -> Self {
                Self::$variant(source.into())
            }
        }
    )*};
}

value_from! {
    bool => Bool, i64 => Int, f64 => Float, &str => String, String => String, Arc<str> => String,
    List => List, Map => Map, Object => Object
}

/// A Go slice. Only `sortAlpha` changes one.
#[derive(Clone, Debug)]
pub struct List(Arc<ListData>);

#[derive(Debug)]
struct ListData {
    element: Element,
    items: Vec<Value>,
    is_nil: bool,
    named: Option<&'static NamedType>,
    /// What `sortAlpha` has made of the items.
    sorted: OnceLock<Vec<Value>>,
}

impl List {
    pub fn new(element: Element, items: impl IntoIterator<Item = Value>) -> Self {
        Self::of_type(None, element, items.into_iter().collect())
    }

    pub fn of_type(named: Option<&'static NamedType>, element: Element, items: Vec<Value>) -> Self {
        Self(Arc::new(ListData {
            element,
            items,
            is_nil: false,
            named,
            sorted: OnceLock::new(),
        }))
    }

    pub(super) fn named_type(&self) -> Option<&'static NamedType> {
        self.0.named
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(super) fn holders(&self) -> usize {
        Arc::strong_count(&self.0)
    }

    /// A list that is `null` in JSON when it has no items, like a Go slice never appended to.
    pub fn nil_if_empty(element: Element, items: Vec<Value>) -> Self {
        Self(Arc::new(ListData {
            element,
            is_nil: items.is_empty(),
            items,
            named: None,
            sorted: OnceLock::new(),
        }))
    }

    pub fn element(&self) -> Element {
        self.0.element
    }

    pub fn items(&self) -> &[Value] {
        self.0.sorted.get().unwrap_or(&self.0.items)
    }

    /// Sorts a list of strings for all who hold it.
    pub(super) fn sort_in_place(&self) {
        self.0.sorted.get_or_init(|| {
            let mut items = self.0.items.clone();
            items.sort_unstable_by(|a, b| a.as_bytes().cmp(&b.as_bytes()));
            items
        });
    }
}

impl PartialEq for List {
    fn eq(&self, other: &Self) -> bool {
        let go_type = |list: &Self| (list.element(), list.0.named, list.0.is_nil);
        go_type(self) == go_type(other) && self.items() == other.items()
    }
}

/// A Go map with string keys, kept in key order. Its clones share their entries.
#[derive(Clone, Debug)]
pub struct Map(Arc<MapData>, Option<&'static NamedType>);

type Entries = BTreeMap<Arc<str>, Value>;

#[derive(Debug)]
struct MapData {
    element: Element,
    entries: RwLock<Entries>,
    is_nil: bool,
}

impl Map {
    pub fn new<K: Into<Arc<str>>>(
        element: Element,
        entries: impl IntoIterator<Item = (K, Value)>,
    ) -> Self {
        let entries = entries.into_iter().map(|(key, value)| (key.into(), value));
        Self::from_parts(element, entries.collect(), false)
    }

    fn from_parts(element: Element, entries: Entries, is_nil: bool) -> Self {
        let data = MapData {
            element,
            entries: RwLock::new(entries),
            is_nil,
        };
        Self(Arc::new(data), None)
    }

    /// The same map under another Go type. Without one, it is a plain map again.
    pub fn as_type(&self, named: Option<&'static NamedType>) -> Self {
        Self(Arc::clone(&self.0), named)
    }

    pub(super) fn named_type(&self) -> Option<&'static NamedType> {
        self.1
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// A copy that shares no map with the original, other than those that nothing can change.
    pub fn deep_copy(&self) -> Self {
        if self.element() == Element::Bytes {
            return self.clone();
        }
        let mut entries = self.read().clone();
        for value in entries.values_mut().filter(|value| value.is_collection()) {
            *value = value.deep_copy();
        }
        Self::from_parts(self.element(), entries, self.is_nil()).as_type(self.1)
    }

    /// What a function is handed for a missing map. It is `null` in JSON, and must stay empty.
    pub fn nil(element: Element) -> Self {
        Self::from_parts(element, Entries::new(), true)
    }

    pub(super) fn is_nil(&self) -> bool {
        self.0.is_nil
    }

    pub fn element(&self) -> Element {
        self.0.element
    }

    pub fn len(&self) -> usize {
        self.read().len()
    }

    pub fn is_empty(&self) -> bool {
        self.read().is_empty()
    }

    pub fn get(&self, key: &str) -> Option<Value> {
        self.read().get(key).cloned()
    }

    pub fn insert(&self, key: impl Into<Arc<str>>, value: Value) {
        self.write().insert(key.into(), value);
    }

    pub fn remove(&self, key: &str) -> Option<Value> {
        self.write().remove(key)
    }

    /// A snapshot, so that the map may change while the caller walks it.
    pub fn entries(&self) -> Vec<(Arc<str>, Value)> {
        let entries = self.read();
        let copies = entries.iter().map(|(k, v)| (Arc::clone(k), v.clone()));
        copies.collect()
    }

    /// What Go's indexing gives for an absent key.
    pub(super) fn zero(&self) -> Value {
        match self.element() {
            Element::String => "".into(),
            Element::Bytes => Object::Bytes(Arc::default()).into(),
            _ => Value::Nil,
        }
    }

    pub(super) fn read(&self) -> RwLockReadGuard<'_, Entries> {
        let entries = self.0.entries.read();
        entries.unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, Entries> {
        let entries = self.0.entries.write();
        entries.unwrap_or_else(PoisonError::into_inner)
    }
}

/// An empty `map[string]any`.
impl Default for Map {
    fn default() -> Self {
        Self::new::<&str>(Element::Any, [])
    }
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        self.element() == other.element()
            && (self.1, self.is_nil()) == (other.1, other.is_nil())
            && *self.read() == *other.read()
    }
}

impl MapData {
    fn take_collections(&mut self) -> impl Iterator<Item = Value> + use<> {
        let entries = self.entries.get_mut();
        let values = mem::take(entries.unwrap_or_else(PoisonError::into_inner)).into_values();
        values.filter(Value::is_collection)
    }
}

impl Drop for ListData {
    fn drop(&mut self) {
        drop_without_recursion(mem::take(&mut self.items));
    }
}

impl Drop for MapData {
    fn drop(&mut self) {
        drop_without_recursion(self.take_collections().collect());
    }
}

/// A loop in a template can nest values far deeper than the stack could follow.
fn drop_without_recursion(mut pending: Vec<Value>) {
    while let Some(value) = pending.pop() {
        match value {
            Value::List(List(data)) => {
                if let Some(mut data) = Arc::into_inner(data) {
                    pending.append(&mut data.items);
                }
            }
            Value::Map(Map(data, _)) => {
                if let Some(mut data) = Arc::into_inner(data) {
                    pending.extend(data.take_collections());
                }
            }
            _ => {}
        }
    }
}
