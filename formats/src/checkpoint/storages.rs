//! The storages that a checkpoint's pickle refers to, and the file keeps outside it.

use std::collections::{BTreeMap, HashMap};

use lockstep_core::{DType, Device, Tensor};

use crate::pickle::{Pickle, unexpected};
use crate::{Document, Element, Error, Id, Layout, Node, Result, Role, Saved, Source};

pub(super) struct Storages {
    pub by_key: BTreeMap<String, Storage>,
    /// The type in which a tensor views each storage of bytes, by that storage's place.
    viewed_as: HashMap<Id, Element>,
}

pub(super) struct Storage {
    layout: Layout,
    /// Once it has been read.
    elements: Option<Tensor>,
}

/// What `("storage", class, key, device, length)` says. The legacy format may add
/// `(key, offset, length)` for a part of that storage.
struct Reference<'a> {
    key: &'a str,
    element: Element,
    len: usize,
    on_cuda: bool,
    part: Option<(usize, usize)>,
}

impl Storages {
    pub fn of(pickle: &Pickle) -> Result<Self> {
        // Such are the arguments of `_rebuild_tensor_v3`.
        let viewed = |node: &Node| match node {
            Node::Tuple(arguments) if let [storage, _, _, _, _, _, dtype, ..] = arguments[..] => {
                Some((storage, Element::named(pickle.global(dtype).1)?))
            }
            _ => None,
        };
        let mut storages = Self {
            by_key: BTreeMap::new(),
            viewed_as: pickle.nodes().iter().filter_map(viewed).collect(),
        };
        for &(id, description) in &pickle.persistent {
            if let Some(it) = storages.reference(pickle, id, description)? {
                let storage = Storage::new(it.element, it.len);
                storages.by_key.entry(it.key.into()).or_insert(storage);
            }
        }
        Ok(storages)
    }

    /// Nothing for `("module", class, path, source)`, with which the legacy format names a layer.
    fn reference<'a>(
        &self,
        pickle: &'a Pickle,
        id: Id,
        description: Id,
    ) -> Result<Option<Reference<'a>>> {
        let (class, key, location, len, rest) = match *pickle.items(description)? {
            [_, _, _, _] => return Ok(None),
            [_, class, key, location, len, ref rest @ ..] => (class, key, location, len, rest),
            _ => return Err(unexpected("a storage's description")),
        };
        let (element, len) = match (pickle.global(class).1, pickle.size(len)?) {
            ("UntypedStorage", bytes) => {
                let viewed = self.viewed_as.get(&id).filter(|it| !it.is_string());
                let element = viewed.cloned().unwrap_or(DType::U8.into());
                let len = bytes / element.size();
                (element, len)
            }
            (class, len) => (element_of(class)?, len),
        };
        let part = match rest.first().map(|&part| pickle.node(part)).transpose()? {
            Some(Node::Tuple(part)) if let [_, offset, len] = part[..] => {
                Some((pickle.size(offset)?, pickle.size(len)?))
            }
            _ => None,
        };
        Ok(Some(Reference {
            key: pickle.text(key)?,
            element,
            len,
            on_cuda: pickle.text(location)?.starts_with("cuda"),
            part,
        }))
    }

    /// Every storage must have been read.
    pub fn into_document(self, mut pickle: Pickle, device: &Device) -> Result<Document> {
        pickle.resolve(|pickle, id, description| {
            let Some(reference) = self.reference(pickle, id, description)? else {
                return class_at(pickle, pickle.items(description)?[1]);
            };
            let (element, storage) = (&reference.element, &self.by_key[reference.key]);
            let mut tensor = match &storage.elements {
                // PyTorch lets empty storages of several types share a key.
                _ if reference.len == 0 => {
                    Tensor::zeros(element.held_shape(&[0]), element.word(), device)?
                }
                _ if (element, reference.len) != (&storage.layout.element, storage.len()) => {
                    return Err(Error::malformed("one storage has two types or lengths"));
                }
                Some(elements) => elements.clone(),
                None => return Err(Error::malformed("a storage is missing")),
            };
            if let Some((offset, len)) = reference.part {
                tensor = tensor.narrow(0, offset as i64, len)?;
            }
            Ok(Node::from(Saved {
                role: Role::Storage,
                on_cuda: reference.on_cuda,
                ..Saved::holding(tensor, element)
            }))
        })?;
        pickle.into_document()
    }
}

impl Storage {
    pub fn new(element: Element, len: usize) -> Self {
        let (layout, elements) = (Layout::new(element, [len].into()), None);
        Self { layout, elements }
    }

    pub fn len(&self) -> usize {
        self.layout.shape[0]
    }

    pub fn read(&mut self, source: &mut Source, big_endian: bool, device: &Device) -> Result<()> {
        self.layout.big_endian = big_endian;
        self.elements = Some(self.layout.read(source, device)?.tensor);
        Ok(())
    }
}

pub(super) fn element_of(storage_class: &str) -> Result<Element> {
    let unsupported = || Error::UnsupportedType(format!("of a {storage_class:?}"));
    Element::of_storage(storage_class).ok_or_else(unsupported)
}

pub(super) fn class_at(pickle: &Pickle, id: Id) -> Result<Node> {
    match pickle.node(id)? {
        class @ Node::Global(..) => Ok(class.clone()),
        _ => Err(unexpected("a class")),
    }
}
