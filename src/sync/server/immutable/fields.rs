//! What the rules about immutable fields are written with.

use serde_json::Value;

/// Both versions of a stored object, and the fields found so far that may not differ as they do.
pub struct Fields<'a> {
    pub old: &'a Value,
    pub new: &'a Value,
    pub refused: Vec<String>,
}

impl<'a> Fields<'a> {
    /// The old and new value at a dotted path; null where absent.
    pub fn at(&self, path: &str) -> [&'a Value; 2] {
        [self.old, self.new].map(|object| path.split('.').fold(object, |value, name| &value[name]))
    }

    pub fn refuse_if(&mut self, path: &str, refused: bool) {
        if refused {
            self.refused.push(path.to_owned());
        }
    }

    /// The field may not differ once `counted` has reduced both values to what counts.
    pub fn fixed_as<T: PartialEq>(&mut self, path: &str, counted: impl Fn(&'a Value) -> T) {
        let [old, new] = self.at(path).map(counted);
        self.refuse_if(path, old != new);
    }

    pub fn fixed(&mut self, path: &str) {
        self.fixed_as(path, |value| value);
    }

    /// An absent field may have been filled in by the cluster, with a value that is not known here.
    pub fn fixed_once_set(&mut self, path: &str) {
        let [old, new] = self.at(path);
        self.refuse_if(path, !old.is_null() && old != new);
    }
}

/// A copy of `value` without the fields at these dotted paths, and the maps that held only them.
pub fn without(value: &Value, paths: &[&str]) -> Value {
    let mut value = value.clone();
    paths.iter().for_each(|path| remove(&mut value, path));
    value
}

fn remove(value: &mut Value, path: &str) {
    let Value::Object(fields) = value else { return };
    let Some((first, rest)) = path.split_once('.') else {
        fields.remove(path);
        return;
    };
    if let Some(inner) = fields.get_mut(first) {
        remove(inner, rest);
        if inner.as_object().is_some_and(|inner| inner.is_empty()) {
            fields.remove(first);
        }
    }
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
