//! Builds small kernels and runs them.

use bytemuck::Pod;
use lockstep_core::backend::{Backend, BufferId, Command, KernelId, StreamId, Usage};
use lockstep_core::ir::{
    Access, Binary, Buffer, Builtin, Expr, ExprKind, Kernel, Memory, Number, Stmt, Storage, Type,
    Unary, legalize,
};
use lockstep_webgpu::Options;
use pollster::block_on;

use crate::support::{self, Outcome};

pub const STREAM: StreamId = StreamId(0);
pub const THREADS: u32 = 64;

/// What each byte of an output holds before a kernel runs.
pub const JUNK: u8 = 0xa5;

pub struct Runner {
    pub backend: Box<dyn Backend>,
    next_id: u64,
}

/// A buffer's element type and contents.
pub type Input<'a> = (Storage, &'a [u8]);

pub fn input<T: Pod>(storage: Storage, elements: &[T]) -> Input<'_> {
    (storage, bytemuck::cast_slice(elements))
}

impl Runner {
    /// With only what every device of its kind has.
    pub fn open(backend: support::Backend) -> Outcome<Self> {
        Self::with_options(backend, Options::default().default_limits(true))
    }

    /// With all that this device has.
    pub fn open_with_features(backend: support::Backend) -> Outcome<Self> {
        Self::with_options(backend, Options::default())
    }

    fn with_options(backend: support::Backend, options: Options) -> Outcome<Self> {
        Ok(Self {
            backend: backend.driver(options)?,
            next_id: 0,
        })
    }

    pub fn allocate(&mut self, usage: Usage, bytes: usize) -> BufferId {
        self.next_id += 1;
        let id = BufferId(self.next_id);
        let bytes = bytes.max(1).next_multiple_of(256) as u64;
        self.backend.allocate(id, usage, bytes).unwrap();
        id
    }

    pub fn upload(&mut self, usage: Usage, bytes: &[u8]) -> BufferId {
        let id = self.allocate(usage, bytes.len());
        self.backend.upload(STREAM, id, bytes).unwrap();
        id
    }

    pub fn read<T: Pod>(&mut self, buffer: BufferId, count: usize) -> Vec<T> {
        let length = count * size_of::<T>();
        let staging = self.allocate(Usage::ReadBack, length);
        let from = [(buffer, length.next_multiple_of(4) as u64)];
        let bytes = block_on(self.backend.read(STREAM, &from, staging)).unwrap();
        self.backend.free(staging);
        bytemuck::pod_collect_to_vec(&bytes[..length])
    }

    pub fn compile(&mut self, kernel: Kernel, workgroups: u64) -> (KernelId, [u32; 2]) {
        let (kernel, grid) = legalize(kernel, workgroups, self.backend.capabilities());
        self.next_id += 1;
        let id = KernelId(self.next_id);
        self.backend.compile(&[(id, &kernel)]).unwrap();
        (id, grid)
    }

    pub fn launch(&mut self, (kernel, grid): (KernelId, [u32; 2]), buffers: &[BufferId]) {
        let command = Command::Kernel {
            kernel,
            grid,
            buffers,
            parameters: None,
        };
        self.backend.launch(STREAM, &[command]).unwrap();
    }

    /// `f` of each element of the inputs, stored as `output`.
    pub fn map<T: Pod>(
        &mut self,
        inputs: &[Input],
        output: Storage,
        f: impl Fn(&[Expr]) -> Expr,
    ) -> Vec<T> {
        self.map_lanes(inputs, output, 1, f)
    }

    /// As [`Self::map`], where each thread loads and stores vectors of so many lanes.
    pub fn map_lanes<T: Pod>(
        &mut self,
        inputs: &[Input],
        output: Storage,
        lanes: u8,
        f: impl Fn(&[Expr]) -> Expr,
    ) -> Vec<T> {
        let count = inputs[0].1.len() / inputs[0].0.size() as usize;
        let threads = count.div_ceil(lanes.into()) as u32;
        let mut buffers = Vec::from_iter(inputs.iter().map(|input| (input.0, Access::Read)));
        buffers.push((output, Access::Write));
        let results = (0..lanes).map(|at| {
            let loads = inputs.iter().enumerate().map(|(buffer, (storage, _))| {
                lane(load(buffer, storage.number().times(lanes), position()), at)
            });
            f(&Vec::from_iter(loads))
        });
        let value = vector(results.collect());
        let body = vec![bound(threads), store(inputs.len(), position(), value)];
        let compiled = self.compile(kernel(&buffers, body), threads.div_ceil(THREADS).into());

        let bytes = count * output.size() as usize;
        let junk = vec![JUNK; bytes];
        let contents = inputs.iter().map(|input| input.1).chain([&junk[..]]);
        let ids = Vec::from_iter(contents.map(|bytes| self.upload(Usage::Storage, bytes)));
        self.launch(compiled, &ids);
        let result = self.read(ids[inputs.len()], bytes / size_of::<T>());
        ids.into_iter().for_each(|id| self.backend.free(id));
        result
    }
}

pub fn kernel(buffers: &[(Storage, Access)], body: Vec<Stmt>) -> Kernel {
    let buffer = |&(storage, access)| Buffer {
        name: "data".into(),
        storage,
        access,
    };
    Kernel {
        name: "test".into(),
        threads: THREADS,
        buffers: buffers.iter().map(buffer).collect(),
        body,
        ..Kernel::default()
    }
}

pub fn literal(number: Number, bits: u64) -> Expr {
    Expr::new(number, ExprKind::Literal(bits))
}

pub fn word(value: u32) -> Expr {
    literal(Number::U32, value.into())
}

pub fn builtin(builtin: Builtin) -> Expr {
    Expr::new(Number::U32, ExprKind::Builtin(builtin))
}

/// The thread's position in the launch.
pub fn position() -> Expr {
    builtin(Builtin::WorkgroupX) * word(THREADS) + builtin(Builtin::Thread)
}

pub fn bound(threads: u32) -> Stmt {
    Stmt::Bound {
        index: position(),
        limit: word(threads),
    }
}

pub fn load(buffer: usize, ty: impl Into<Type>, index: Expr) -> Expr {
    Expr::new(ty, ExprKind::Load(Memory::Buffer(buffer), index))
}

pub fn store(buffer: usize, index: Expr, value: Expr) -> Stmt {
    Stmt::Store {
        memory: Memory::Buffer(buffer),
        index,
        value,
    }
}

pub fn lane(vector: Expr, lane: u8) -> Expr {
    match vector.ty().lanes {
        1 => vector,
        _ => Expr::new(vector.number(), ExprKind::Lane(vector, lane)),
    }
}

fn vector(mut lanes: Vec<Expr>) -> Expr {
    match lanes.len() as u8 {
        1 => lanes.remove(0),
        count => Expr::new(lanes[0].number().times(count), ExprKind::Vector(lanes)),
    }
}

pub fn unary(op: Unary, x: &Expr) -> Expr {
    Expr::new(x.ty(), ExprKind::Unary(op, x.clone()))
}

pub fn binary(op: Binary, a: &Expr, b: &Expr) -> Expr {
    let number = match op.compares() {
        true => Number::Bool,
        false => a.number(),
    };
    Expr::new(number, ExprKind::Binary(op, a.clone(), b.clone()))
}

pub fn cast(x: &Expr, number: Number) -> Expr {
    match x.number() == number {
        true => x.clone(),
        false => Expr::new(number, ExprKind::Cast(x.clone())),
    }
}
