//! Values: the immutable nodes of the graph.

use std::fmt;
use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use smallvec::SmallVec;

use super::{Combine, Layout, Operation, Primitive, Reduction};
use crate::runtime::Buffer;
use crate::{DType, Device, HostData, Scalar, Shape};

pub(crate) type Inputs = SmallVec<[Value; 3]>;

/// A shared reference to a node.
///
/// A flush stores exactly the nodes that something outside the flushed graph refers to, so
/// holding a `Value` is what makes a result worth keeping. Views and nodes without inputs are the
/// exception: they stay unevaluated until read, and keep their base instead.
#[derive(Clone)]
pub(crate) struct Value(pub Arc<Node>);

pub(crate) struct Node {
    pub device: Device,
    pub dtype: DType,
    pub shape: Shape,
    pub operation: Arc<Operation>,
    /// Rises with time, so sorting by it puts inputs before their readers.
    pub serial: u64,
    /// The least and greatest of an integer value's host data, found on first use as an index.
    pub range: OnceLock<(i64, i64)>,
    pub state: Mutex<State>,
}

pub(crate) enum State {
    Pending(Primitive, Inputs),
    /// At least one of the two is present.
    Ready {
        host: Option<HostData>,
        device: Option<Resident>,
    },
}

/// A value's elements on its device.
#[derive(Clone)]
pub(crate) enum Resident {
    Buffer(Arc<Buffer>),
    /// The CPU device's results. They are kept apart from host data so that reads and faults
    /// happen at the same places as on a GPU.
    Interpreted(HostData),
}

impl Value {
    /// `data` must have `shape.numel()` elements. It is uploaded on its first use on the device.
    #[track_caller]
    pub fn from_host(device: &Device, data: HostData, shape: Shape) -> Self {
        debug_assert_eq!(data.len(), shape.numel());
        let dtype = data.dtype();
        let state = State::Ready {
            host: Some(data),
            device: None,
        };
        Self::new(device, dtype, shape, state)
    }

    /// Applies `primitive`, as part of this thread's current operation. The caller has checked
    /// the inputs and worked out the result's type and shape.
    ///
    /// Work on empty values is settled here, so no later stage meets one. The caller must refuse
    /// `Max` and `Min` of nothing, and any index into an empty axis.
    #[track_caller]
    pub fn apply(
        device: &Device,
        primitive: Primitive,
        inputs: &[&Self],
        dtype: DType,
        shape: Shape,
    ) -> Self {
        if shape.numel() == 0 {
            return Self::from_host(device, HostData::from_bytes(dtype, &[]), shape);
        }
        if inputs.iter().any(|input| input.shape.numel() == 0) {
            let identity = match primitive {
                Primitive::Write(_) | Primitive::Scatter { .. } => return inputs[0].clone(),
                Primitive::Reduce {
                    op: Reduction::Product | Reduction::Min,
                    ..
                } => 1,
                _ => 0,
            };
            let identity = Primitive::Constant(Scalar::Int(identity));
            return Self::apply(device, identity, &[], dtype, shape);
        }
        let on_demand = primitive.stays_lazy();
        let inputs = inputs.iter().map(|&input| input.clone()).collect();
        let value = Self::new(device, dtype, shape, State::Pending(primitive, inputs));
        if !on_demand {
            device.enqueue(&value);
        }
        value
    }

    #[track_caller]
    fn new(device: &Device, dtype: DType, shape: Shape, state: State) -> Self {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        Self(Arc::new(Node {
            device: device.clone(),
            dtype,
            shape,
            operation: Operation::current(),
            serial: SERIAL.fetch_add(1, Ordering::Relaxed),
            range: OnceLock::new(),
            state: Mutex::new(state),
        }))
    }

    /// Its elements, if they are on the host already.
    pub fn host(&self) -> Option<HostData> {
        match &*self.state.lock() {
            State::Ready { host, .. } => host.clone(),
            State::Pending(..) => None,
        }
    }

    /// Whether both refer to one node.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Primitive {
    /// Whether storing the result would cost more than deriving it again wherever it is used.
    pub fn stays_lazy(&self) -> bool {
        matches!(
            self,
            Self::Constant(_) | Self::Parameter(_) | Self::Iota | Self::View(_)
        )
    }
}

impl Deref for Value {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.0
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} from {}", self.dtype, self.shape, self.operation)
    }
}

impl Drop for Node {
    /// Unlinks the chain behind this node in a loop, since recursion would overflow the stack.
    fn drop(&mut self) {
        let State::Pending(_, inputs) = self.state.get_mut() else {
            return;
        };
        let mut orphans = std::mem::take(inputs);
        while let Some(orphan) = orphans.pop() {
            if let Some(mut node) = Arc::into_inner(orphan.0)
                && let State::Pending(_, inputs) = node.state.get_mut()
            {
                orphans.append(inputs);
            }
        }
    }
}
