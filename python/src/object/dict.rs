//! The insertion-ordered table behind `dict`, `set` and every namespace.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use hashbrown::HashTable;

use super::{Key, Name, Result, Str, Trashcan, Value, reserve};
use crate::vm::Vm;

/// A map that keeps its keys in the order of their insertion. A set's values are all `None`.
#[derive(Default)]
pub struct Dict(Trashcan<RefCell<Table>>);

#[derive(Clone, Default)]
struct Table {
    /// A removed entry stays, with an unbound key, until an insertion finds too many of them.
    entries: Vec<Entry>,
    positions: HashTable<usize>,
    /// Every entry before this one has been removed.
    first: usize,
    /// Whether a key is or was an instance that is no string, though it may equal one.
    has_instance_keys: bool,
}

#[derive(Clone)]
struct Entry {
    hash: u64,
    key: Value,
    value: Value,
}

impl Entry {
    #[inline]
    fn is_named(&self, name: Key) -> bool {
        self.hash == name.hash && self.key.as_str().is_some_and(|text| name.matches(text))
    }
}

impl Table {
    fn live(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|it| !it.key.is_unbound())
    }

    #[inline]
    fn find_name(&self, name: Key) -> Option<usize> {
        let is_it = |&position: &usize| self.entries[position].is_named(name);
        self.positions.find(name.hash, is_it).copied()
    }

    #[inline(always)]
    fn find_hinted(&self, name: &Name, hint: &Cell<usize>) -> Option<usize> {
        if let Some(entry) = self.entries.get(hint.get())
            && matches!(&entry.key, Value::Str(key) if Name::ptr_eq(key, name))
        {
            return Some(hint.get());
        }
        self.find_anew(name, hint)
    }

    #[inline(never)]
    fn find_anew(&self, name: &Name, hint: &Cell<usize>) -> Option<usize> {
        self.find_name(name.key()).inspect(|&found| hint.set(found))
    }

    fn find(&self, vm: &Vm, hash: u64, key: &Value) -> Result<Option<usize>> {
        for &position in self.positions.iter_hash(hash) {
            let entry = &self.entries[position];
            if entry.hash == hash && vm.same(&entry.key, key)? {
                return Ok(Some(position));
            }
        }
        Ok(None)
    }

    fn push(&mut self, entry: Entry) {
        if self.entries.len() > 2 * self.positions.len() + 8 {
            let entries = std::mem::take(self).entries;
            for entry in entries.into_iter().filter(|it| !it.key.is_unbound()) {
                self.push(entry);
            }
        }
        self.has_instance_keys |= matches!(entry.key.plain(), Value::Object(_));
        let hash_at = |&position: &usize| self.entries[position].hash;
        self.positions
            .insert_unique(entry.hash, self.entries.len(), hash_at);
        self.entries.push(entry);
    }

    fn remove(&mut self, position: usize) -> (Value, Value) {
        let entry = &mut self.entries[position];
        if let Ok(found) = self.positions.find_entry(entry.hash, |&it| it == position) {
            found.remove();
        }
        let key = std::mem::replace(&mut entry.key, Value::Unbound);
        let value = std::mem::take(&mut entry.value);
        while self.entries.pop_if(|it| it.key.is_unbound()).is_some() {}
        self.first = self.first.min(self.entries.len());
        while (self.entries.get(self.first)).is_some_and(|it| it.key.is_unbound()) {
            self.first += 1;
        }
        (key, value)
    }
}

/// Whether finding a key's hash runs Python, as far as a glance tells.
fn calls_back(vm: &Vm, key: &Value) -> bool {
    let has_method = |it: &Value| matches!(vm.special(it, "__hash__"), Some(Value::Function(_)));
    match key {
        Value::Tuple(items) => items.iter().any(has_method),
        _ => has_method(key),
    }
}

impl Dict {
    /// A table of these entries. It makes one request for all the keys that call back.
    pub(crate) fn of(vm: &Vm, items: Vec<(Value, Value)>) -> Result<Self> {
        if items.iter().any(|(key, _)| calls_back(vm, key)) {
            let pairs = items.into_iter().map(|(a, b)| Value::tuple([a, b]));
            return match vm.call_runtime("pairs_to_dict", &[Value::list(pairs)])? {
                Value::Dict(dict) => Ok(dict.copy()),
                other => Err(other.expected("dict")),
            };
        }
        let dict = Self::default();
        for (key, value) in items {
            dict.insert(vm, key, value)?;
        }
        Ok(dict)
    }

    /// How many entries it has.
    pub fn len(&self) -> usize {
        self.0.borrow().positions.len()
    }

    /// Whether it has no entries.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// If not, a string can be looked up as a name.
    #[inline(always)]
    pub(crate) fn has_instance_keys(&self) -> bool {
        self.0.borrow().has_instance_keys
    }

    /// The value for any key, whose `__hash__` and `__eq__` may be called.
    pub fn get(&self, vm: &Vm, key: &Value) -> Result<Option<Value>> {
        if let Value::Str(name) = key
            && !self.has_instance_keys()
        {
            return Ok(self.get_name(name));
        }
        let table = self.0.borrow();
        let found = table.find(vm, vm.hash(key)?, key)?;
        Ok(found.map(|position| table.entries[position].value.clone()))
    }

    pub(crate) fn contains(&self, vm: &Vm, key: &Value) -> Result<bool> {
        Ok(self.get(vm, key)?.is_some())
    }

    /// Sets the value for any key.
    pub fn insert(&self, vm: &Vm, key: Value, value: Value) -> Result<()> {
        let hash = vm.hash(&key)?;
        let found = self.0.borrow().find(vm, hash, &key)?;
        let mut table = self.0.borrow_mut();
        match found {
            Some(position) => table.entries[position].value = value,
            None => {
                reserve(&mut table.entries, 1)?;
                table.push(Entry { hash, key, value });
            }
        }
        Ok(())
    }

    /// Inserts several entries. Keys that call back into Python do so before anything changes.
    pub(crate) fn extend(&self, vm: &Vm, items: Vec<(Value, Value)>) -> Result<()> {
        let more = Self::of(vm, items)?;
        if self.is_empty() {
            self.replace(more);
            return Ok(());
        }
        let mut entries = more.0.take().entries;
        let find = |entry: &Entry| self.0.borrow().find(vm, entry.hash, &entry.key);
        let found = entries.iter().map(find).collect::<Result<Vec<_>>>()?;
        let mut table = self.0.borrow_mut();
        reserve(&mut table.entries, entries.len())?;
        // Those that are there go first, since a new entry may move them.
        for (entry, position) in entries.iter_mut().zip(&found) {
            if let &Some(position) = position {
                table.entries[position].value = std::mem::take(&mut entry.value);
            }
        }
        for (entry, position) in entries.into_iter().zip(found) {
            if position.is_none() {
                table.push(entry);
            }
        }
        Ok(())
    }

    /// The entries whose keys are in `other`, or those whose keys are not. It makes one request
    /// for all the keys that call back.
    pub(crate) fn select(&self, vm: &Vm, other: &Rc<Self>, is_in: bool) -> Result<Self> {
        let keys = self.keys();
        let found = if keys.iter().any(|key| calls_back(vm, key)) {
            let arguments = [Value::list(keys), Value::Dict(other.clone())];
            vm.collect(&vm.call_runtime("find_each", &arguments)?)?
        } else {
            let find = |key| other.contains(vm, key).map(Value::Bool);
            keys.iter().map(find).collect::<Result<_>>()?
        };
        let selected = Self::default();
        for (entry, found) in self.0.borrow().live().zip(found) {
            if found.is(&is_in.into()) {
                selected.0.borrow_mut().push(entry.clone());
            }
        }
        Ok(selected)
    }

    /// These entries and then those of `other`, which has none of the same keys.
    pub(crate) fn followed_by(self, other: &Self) -> Self {
        for entry in other.0.borrow().live() {
            self.0.borrow_mut().push(entry.clone());
        }
        self
    }

    pub(crate) fn remove(&self, vm: &Vm, key: &Value) -> Result<Option<Value>> {
        let found = self.0.borrow().find(vm, vm.hash(key)?, key)?;
        Ok(found.map(|position| self.0.borrow_mut().remove(position).1))
    }

    /// Removes the newest entry, or the oldest.
    pub(crate) fn pop(&self, newest: bool) -> Option<(Value, Value)> {
        let mut table = self.0.borrow_mut();
        let last = table.entries.len().checked_sub(1)?;
        let position = if newest { last } else { table.first };
        Some(table.remove(position))
    }

    /// The value for a key that is a string. It calls no Python.
    #[inline]
    pub fn get_name<'a>(&self, name: impl Into<Key<'a>>) -> Option<Value> {
        let table = self.0.borrow();
        let position = table.find_name(name.into())?;
        Some(table.entries[position].value.clone())
    }

    /// Sets the value for a key that is a string. It calls no Python.
    pub fn set_name<'a>(&self, name: impl Into<Key<'a>>, value: impl Into<Value>) {
        let name = name.into();
        let mut table = self.0.borrow_mut();
        match table.find_name(name) {
            Some(position) => table.entries[position].value = value.into(),
            None => table.push(Entry {
                hash: name.hash,
                key: Value::Str(Str::new(name.text)),
                value: value.into(),
            }),
        }
    }

    pub(crate) fn remove_name<'a>(&self, name: impl Into<Key<'a>>) -> Option<Value> {
        let mut table = self.0.borrow_mut();
        let position = table.find_name(name.into())?;
        Some(table.remove(position).1)
    }

    /// Looks first where `hint` says that the name was last time.
    #[inline(always)]
    pub(crate) fn get_hinted(&self, name: &Name, hint: &Cell<usize>) -> Option<Value> {
        let table = self.0.borrow();
        let position = table.find_hinted(name, hint)?;
        Some(table.entries[position].value.copy())
    }

    #[inline(always)]
    pub(crate) fn read_hinted<T>(
        &self,
        name: &Name,
        hint: &Cell<usize>,
        read: impl FnOnce(&Value) -> T,
    ) -> Option<T> {
        let table = self.0.borrow();
        let position = table.find_hinted(name, hint)?;
        Some(read(&table.entries[position].value))
    }

    #[inline]
    pub(crate) fn set_hinted(&self, name: &Name, hint: &Cell<usize>, value: Value) {
        let mut table = self.0.borrow_mut();
        match table.find_hinted(name, hint) {
            Some(position) => table.entries[position].value.assign(value),
            None => table.push(Entry {
                hash: name.key().hash,
                key: Value::Str(name.clone()),
                value,
            }),
        }
    }

    /// The first entry at or after `position`, which is moved past it.
    pub(crate) fn next_entry(&self, position: &mut usize) -> Option<(Value, Value)> {
        let table = self.0.borrow();
        *position = table.first.max(*position);
        loop {
            let entry = table.entries.get(*position)?;
            *position += 1;
            if !entry.key.is_unbound() {
                return Some((entry.key.clone(), entry.value.clone()));
            }
        }
    }

    /// A copy of its keys and values, in order.
    pub fn items(&self) -> Vec<(Value, Value)> {
        let mut position = 0;
        std::iter::from_fn(|| self.next_entry(&mut position)).collect()
    }

    pub(crate) fn keys(&self) -> Vec<Value> {
        self.items().into_iter().map(|(key, _)| key).collect()
    }

    /// Shows `visit` every key and value, without copying them.
    pub(crate) fn visit(&self, mut visit: impl FnMut(&Value)) {
        for entry in &self.0.borrow().entries {
            visit(&entry.key);
            visit(&entry.value);
        }
    }

    /// A hash of the keys that does not depend on their order.
    pub(crate) fn members_hash(&self) -> u64 {
        let table = self.0.borrow();
        let hashes = table.positions.iter().map(|&it| table.entries[it].hash);
        hashes.fold(0, u64::wrapping_add)
    }

    pub(crate) fn copy(&self) -> Self {
        Self(Trashcan(self.0.0.clone()))
    }

    /// Takes the contents of `other` in place of its own.
    pub(crate) fn replace(&self, other: Self) {
        self.0.swap(&other.0);
    }

    pub(crate) fn clear(&self) {
        self.replace(Self::default());
    }
}
