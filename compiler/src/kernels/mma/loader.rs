//! Moves an operand's tiles from its buffer to workgroup memory, a chunk of eight elements at a time.

use rustc_hash::FxHashMap;

use super::{Format, Stream};
use crate::ir::{
    Access, Builder, CHUNK, Expr, Memory, Mma, MmaKind, Number, Storage, Tile, TileLayout,
};
use crate::kernels::Matrix;
use crate::kernels::grid::within;
use crate::kernels::matrix::Cursor;

/// How a chunk travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Route {
    /// As it lies, with no register on the way.
    Copy,
    /// As it lies, through registers.
    Words,
    /// In loads of so many elements, which are then split and packed.
    Elements(u32),
}

/// How tiles of one size are loaded from a matrix, and how they then lie.
#[derive(Clone, Copy, Debug)]
pub(in crate::kernels) struct TilePlan {
    format: Format,
    /// The tile's size along each axis of the matrix.
    extent: [u32; 2],
    /// The axis that its lines run along.
    along: usize,
    route: Route,
}

impl TilePlan {
    pub fn new(matrix: &Matrix, extent: [u32; 2], format: Format) -> Self {
        let is_packed =
            Storage::from(matrix.dtype) == format.element && matrix.quantization.is_none();
        let lanes =
            [0, 1].map(|axis| matrix.widest_whole_load(axis, if is_packed { CHUNK } else { 4 }));
        let along = match lanes {
            // Each element is a load, and neighbouring threads take the neighbours in memory.
            [1, 1] => usize::from(matrix.axes[0].locality() >= matrix.axes[1].locality()),
            [down, across] => usize::from(across >= down),
        };
        let route = match (lanes[along], format.cores.kind) {
            (CHUNK, MmaKind::Cooperative) => Route::Words,
            (CHUNK, _) => Route::Copy,
            (lanes, _) => Route::Elements(lanes),
        };
        Self {
            format,
            extent,
            along,
            route,
        }
    }

    fn layout(&self) -> TileLayout {
        TileLayout {
            lines: self.extent[1 - self.along],
            width: self.extent[self.along] / CHUNK,
            swizzled: self.format.cores.kind != MmaKind::Cooperative,
        }
    }

    /// The chunks that one tile takes, in all its parts.
    pub fn chunks(&self) -> u32 {
        self.format.parts * self.layout().chunks()
    }

    pub fn is_async(&self) -> bool {
        self.route == Route::Copy
    }

    /// The registers in which each of so many threads holds its share on the way.
    pub fn registers(&self, threads: u32) -> u32 {
        let chunks = (self.extent[0] * self.extent[1] / CHUNK).div_ceil(threads);
        match self.route {
            Route::Copy => 0,
            Route::Words => 4 * chunks,
            Route::Elements(_) => CHUNK * chunks,
        }
    }

    /// Roughly the cycles that a multiprocessor spends on a tile.
    pub fn cycles(&self) -> f64 {
        let per_element = match self.route {
            Route::Copy | Route::Words => 0.03,
            Route::Elements(lanes) => {
                0.02 + 0.04 * f64::from(self.format.parts) + 0.06 / f64::from(lanes)
            }
        };
        per_element * f64::from(self.extent[0] * self.extent[1])
    }

    fn lanes(&self) -> u32 {
        match self.route {
            Route::Elements(lanes) => lanes,
            _ => CHUNK,
        }
    }
}

/// One of the chunks that a thread moves.
struct Chunk {
    /// Where it is in the tile.
    place: Expr,
    /// Whether this thread has it, where the chunks do not go round evenly.
    exists: Option<Expr>,
    spans: Vec<Span>,
}

/// Elements of a chunk that are evenly spaced in memory, and that exist either all or not at all.
struct Span {
    /// Its position in the tile, along the axis that the tile moves along.
    moving: Expr,
    /// Its position along the other axis, with the conditions for its being inside the matrix.
    fixed: (Cursor, Vec<Expr>),
    /// One for each load.
    registers: Vec<Expr>,
}

/// Loads the tiles that lie one after another along one axis of a matrix.
pub(in crate::kernels) struct Loader<'a> {
    matrix: &'a Matrix,
    plan: TilePlan,
    /// That axis.
    moving: usize,
    buffer: Memory,
    base: Expr,
    /// The array of tiles, and where this loader's first stage is there.
    array: Memory,
    offset: u32,
    chunks: Vec<Chunk>,
}

impl<'a> Loader<'a> {
    /// The tiles start at `origin` along the axis that is not `moving`. Past any edge are zeros.
    pub fn new(
        b: &mut Builder,
        name: &str,
        (matrix, batch): (&'a Matrix, &[Expr]),
        (plan, threads): (TilePlan, u32),
        (moving, origin): (usize, &Expr),
        (array, offset): (Memory, u32),
    ) -> Self {
        let start = matrix.start(b, batch, plan.lanes());
        let mut loader = Self {
            matrix,
            plan,
            moving,
            buffer: match plan.route {
                Route::Elements(_) => matrix.bind(b, name),
                _ => b.buffer(name, matrix.operand, Storage::U32, Access::Read),
            },
            base: b.define(&format!("{name}_base"), start),
            array,
            offset,
            chunks: Vec::new(),
        };
        let layout = plan.layout();
        let is_even = matrix.axes[plan.along]
            .stride_within(CHUNK.into())
            .is_some();
        let span = if is_even { CHUNK } else { plan.lanes() };
        let mut cursors = FxHashMap::default();
        for first in (0..layout.lines * layout.width).step_by(threads as usize) {
            let (line, chunk) = loader.share(first, threads);
            let mut spans = Vec::new();
            for element in (0..CHUNK).step_by(span as usize) {
                let within = |axis: usize| match axis == plan.along {
                    true => (&chunk * CHUNK + element).cast(origin.number()),
                    false => line.cast(origin.number()),
                };
                let fixed = loader.locate(b, 1 - moving, origin + within(1 - moving), &mut cursors);
                let ty = match plan.route {
                    Route::Copy => None,
                    Route::Words => Some(Number::U32.times(4)),
                    Route::Elements(lanes) => Some(Number::F32.times(lanes as u8)),
                };
                let registers = (0..span / plan.lanes())
                    .filter_map(|_| Some(b.mutable(&format!("{name}_next"), Expr::zeros(ty?))));
                spans.push(Span {
                    moving: within(moving),
                    fixed,
                    registers: registers.collect(),
                });
            }
            let left = layout.lines * layout.width - first;
            loader.chunks.push(Chunk {
                place: b.define(&format!("{name}_place"), layout.place(&line, &chunk)),
                exists: (left < threads).then(|| Expr::thread().lt(left)),
                spans,
            });
        }
        loader
    }

    /// This thread's line and chunk of that line, among the chunks from `first` on.
    fn share(&self, first: u32, threads: u32) -> (Expr, Expr) {
        let (layout, thread) = (self.plan.layout(), Expr::thread());
        // Spelt so that a thread's chunks are seen to have one of their coordinates in common.
        let digits = |count: u32| match threads.is_multiple_of(count) {
            true => (&thread / count + first / count, &thread % count),
            false => ((&thread + first) / count, (&thread + first) % count),
        };
        if self.plan.route != Route::Elements(1) {
            return digits(layout.width);
        }
        let (chunk, line) = digits(layout.lines);
        (line, chunk)
    }

    fn locate(
        &self,
        b: &mut Builder,
        axis: usize,
        position: Expr,
        known: &mut FxHashMap<Expr, (Cursor, Vec<Expr>)>,
    ) -> (Cursor, Vec<Expr>) {
        let found = known.entry(position).or_insert_with_key(|position| {
            let (position, lanes) = (b.define("position", position.clone()), self.plan.lanes());
            let exists = within(
                b,
                [(
                    &position,
                    &self.matrix.axes[axis].len,
                    self.plan.extent[axis],
                )],
            );
            let own = if axis == self.plan.along { lanes } else { 1 };
            (self.matrix.locate(b, axis, position, [own, lanes]), exists)
        });
        found.clone()
    }

    fn start(&self, stage: &Expr, part: u32) -> Expr {
        stage * self.plan.chunks() + (self.offset + part * self.plan.layout().chunks())
    }

    /// Each part of the tile in `stage`, as a side of a product whose `k` is this axis of the matrix.
    /// `first` is as in [`Tile`].
    pub fn tiles(&self, stage: &Expr, k: usize, first: &Expr) -> Vec<Tile> {
        let tile = |part| Tile {
            array: self.array,
            start: self.start(stage, part),
            layout: self.plan.layout(),
            transposed: self.plan.along != k,
            first: first.clone(),
        };
        (0..self.plan.format.parts).map(tile).collect()
    }

    fn load(&self, b: &mut Builder, span: &Span, index: Expr, valid: Option<Expr>) {
        if valid.is_some() {
            (span.registers.iter()).for_each(|it| b.assign(it, Expr::zeros(it.ty())));
        }
        let step = match self.matrix.axes[self.plan.along].stride_within(CHUNK.into()) {
            Some(stride) => b.size(stride),
            None => b.index(0),
        };
        b.when_all(valid, |b| {
            let index = b.define("index", index);
            for (nth, register) in span.registers.iter().enumerate() {
                let (index, lanes) = (&index + &step * nth, register.ty().lanes);
                let loaded = self.matrix.load(b, self.buffer, index, lanes);
                b.assign(register, loaded);
            }
        });
    }
}

impl Stream for Loader<'_> {
    fn is_async(&self) -> bool {
        self.plan.is_async()
    }

    fn fetch(&self, b: &mut Builder, origin: &Expr, stage: &Expr) {
        let mut cursors = FxHashMap::default();
        for chunk in &self.chunks {
            for span in &chunk.spans {
                let (moving, exists) =
                    self.locate(b, self.moving, origin + &span.moving, &mut cursors);
                let index = &self.base + &span.fixed.0.distance + &moving.distance;
                let inside = self.matrix.inside(b, [&span.fixed.0, &moving]);
                let valid = (span.fixed.1.iter().cloned().chain(exists).chain(inside))
                    .reduce(|all, next| all & next);
                b.when_all(chunk.exists.clone(), |b| {
                    let valid = valid.map(|valid| b.define("valid", valid));
                    match self.plan.route {
                        Route::Copy => b.mma(Mma::Copy {
                            buffer: self.buffer,
                            index,
                            array: self.array,
                            place: self.start(stage, 0) + &chunk.place,
                            valid,
                        }),
                        _ => self.load(b, span, index, valid),
                    }
                });
            }
        }
    }

    fn store(&self, b: &mut Builder, stage: &Expr) {
        for chunk in self.chunks.iter().filter(|_| !self.is_async()) {
            b.when_all(chunk.exists.clone(), |b| {
                let registers = chunk.spans.iter().flat_map(|span| &span.registers);
                let lanes = registers.flat_map(|it| (0..it.ty().lanes).map(|lane| it.lane(lane)));
                let parts = match self.plan.route {
                    Route::Words => vec![lanes.collect()],
                    _ => self.plan.format.pack(b, &Vec::from_iter(lanes), false),
                };
                for (part, words) in (0..).zip(parts) {
                    b.store(
                        self.array,
                        self.start(stage, part) + &chunk.place,
                        Expr::vector(&words),
                    );
                }
            });
        }
    }
}
