//! Stands in for tensor cores with plain loads and multiply-adds, so that a software adapter can
//! test the very kernels that a card runs: their tiles, swizzles, fragments and barriers.

use super::halves::{from_bf16, from_f16};
use super::rewrite::{Pass, real, rewrite, word};
use crate::ir::{
    Builder, CHUNK, Expr, ExprKind, Intrinsic, Kernel, Left, Memory, Mma, Number, Product, Stmt,
    Storage, Tile, WARP,
};

pub(super) fn emulate(mut kernel: Kernel) -> Kernel {
    let (fragments, body) = (
        std::mem::take(&mut kernel.fragments),
        std::mem::take(&mut kernel.body),
    );
    kernel.mma = None;
    let mut b = Builder::new("", "", Number::U32);
    b.kernel = kernel;
    let fragments = fragments.iter().map(|fragment| {
        let pair = |&element| Sum {
            held: b.mutable(&fragment.name, real(0.0)),
            element: Expr::new(Number::F32, ExprKind::Variable(element)),
        };
        fragment.elements.iter().map(pair).collect()
    });
    let pass = Emulation {
        fragments: fragments.collect(),
        exchange: None,
    };
    b.kernel.body.extend(body);
    rewrite(b.kernel, pass)
}

/// One of a thread's sums.
struct Sum {
    /// What the tensor cores would hold. It is apart from `element`, so that a kernel which forgets
    /// to hand it over goes wrong here too.
    held: Expr,
    element: Expr,
}

struct Emulation {
    fragments: Vec<Vec<Sum>>,
    /// Where the threads of a row show one another their registers.
    exchange: Option<Memory>,
}

impl Pass for Emulation {
    /// A software adapter's subgroups are no warps.
    fn expression(&mut self, b: &mut Builder, _: &Expr, new: Expr) -> Expr {
        let ExprKind::Intrinsic(Intrinsic::ShuffleXor, arguments) = new.kind() else {
            return new;
        };
        let (exchange, own) = (self.exchange(b), arguments[0].bitcast(Number::U32));
        b.barrier();
        b.store(exchange, Expr::thread(), Expr::vector(&vec![own; 4]));
        b.barrier();
        let other = b.load(exchange, Expr::thread() ^ &arguments[1]).lane(0);
        b.define("other", other.bitcast(new.number()))
    }

    fn statement(&mut self, b: &mut Builder, statement: Stmt) {
        let Stmt::Mma(mma) = statement else {
            return b.push(statement);
        };
        match mma {
            Mma::Copy {
                buffer,
                index,
                array,
                place,
                valid,
            } => b.either(
                valid.unwrap_or(Expr::int(Number::Bool, 1)),
                |b| b.store(array, place.clone(), b.load_lanes(buffer, index, 4)),
                |b| b.store(array, place.clone(), Expr::zeros(Number::U32.times(4))),
            ),
            Mma::Load(at) => {
                (self.fragments[at].iter()).for_each(|sum| b.assign(&sum.held, sum.element.clone()))
            }
            Mma::Store(at) => self.fragments[at].iter().for_each(|sum| {
                b.assign(&sum.element, sum.held.clone());
                b.assign(&sum.held, real(f64::NAN));
            }),
            Mma::Multiply { element, products } => {
                for product in &products {
                    for (fragment, left) in &product.bands {
                        self.multiply(b, element, product, (*fragment, left));
                    }
                }
            }
            Mma::CommitCopies | Mma::WaitForCopies { .. } | Mma::Publish | Mma::Wait { .. } => {}
        }
    }
}

impl Emulation {
    fn exchange(&mut self, b: &mut Builder) -> Memory {
        let threads = b.kernel.threads;
        *(self.exchange).get_or_insert_with(|| b.shared("exchange", Number::U32.times(4), threads))
    }

    fn multiply(
        &mut self,
        b: &mut Builder,
        element: Storage,
        product: &Product,
        (fragment, left): (usize, &Left),
    ) {
        let (thread, exchange) = (Expr::thread(), self.exchange(b));
        let sums = &self.fragments[fragment];
        if !product.accumulates {
            sums.iter().for_each(|sum| b.assign(&sum.held, real(0.0)));
        }
        let row = b.define("row", &thread / WARP % 4 * 16 + &thread % WARP / 4);
        let column = b.define("column", &thread % 4 * 2);
        b.repeat("k", (word(0), word(product.depth), 1), |b, k| {
            let rows = match left {
                Left::Tile(tile) => {
                    [0, 8].map(|down| from_tile(b, element, tile, &(&row + down), &k))
                }
                Left::Registers(words) => {
                    b.barrier();
                    for (step, four) in words.chunks(4).enumerate() {
                        let due = k.equals(16 * step);
                        b.when(due, |b| {
                            b.store(exchange, thread.clone(), Expr::vector(four))
                        });
                    }
                    b.barrier();
                    let holder = b.load(exchange, &thread / 4 * 4 + &k % 8 / 2);
                    [0, 2].map(|down| {
                        from_chunk(b, element, &holder, &(&k % 16 / 8 * 4 + down + &k % 2))
                    })
                }
            };
            for (block, four) in sums.chunks(4).enumerate() {
                for across in 0..2 {
                    let column = &column + (8 * block + across);
                    let right = from_tile(b, element, &product.right, &column, &k);
                    for (left, sum) in rows.iter().zip([&four[across], &four[2 + across]]) {
                        b.assign(&sum.held, left.fma(&right, &sum.held));
                    }
                }
            }
        });
    }
}

fn from_tile(b: &mut Builder, element: Storage, tile: &Tile, outer: &Expr, k: &Expr) -> Expr {
    let [line, along] = tile.coordinates(outer, k);
    let place = &tile.start + tile.layout.place(&line, &(&along / CHUNK));
    let chunk = b.load(tile.array, place);
    from_chunk(b, element, &chunk, &(along % CHUNK))
}

fn from_chunk(b: &mut Builder, element: Storage, chunk: &Expr, nth: &Expr) -> Expr {
    let half = b.call(
        "half_of",
        [("chunk", chunk), ("nth", nth)],
        |_, [chunk, nth]| {
            let pick = |later: Expr, lane: u8| {
                (&nth / 2)
                    .equals(u32::from(lane))
                    .select(&chunk.lane(lane), later)
            };
            (0..3).fold(chunk.lane(3), pick) >> (nth % 2 * 16)
        },
    );
    let value = match element {
        Storage::F16 => from_f16(b, &half),
        _ => from_bf16(&half),
    };
    b.define("element", value)
}
