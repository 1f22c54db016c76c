//! A tile of a product, by ordinary multiply-adds.

use super::Workgroup;
use crate::ir::{Builder, Expr, Memory};
use crate::kernels::grid::in_this_run;
use crate::kernels::tiles::{Accumulator, ThreadCoords, Tile, TileLoader};
use crate::kernels::tree_sum;

/// The vectors of workgroup memory, which holds the operands' tiles and afterwards sliced-K's sums.
pub(super) fn shared_vectors(tile: &Tile) -> u32 {
    let joined = match tile.sliced_k {
        1 => 0,
        sliced_k => sliced_k * tile.block[0] * tile.block[1] / 4,
    };
    joined.max(tile.operand_vectors(0) + tile.operand_vectors(1))
}

pub(super) fn multiply(b: &mut Builder, mut group: Workgroup, tile: Tile) {
    let (product, coords) = (group.product, ThreadCoords::new(b, &tile));
    let shared = b.shared("tiles", product.number().times(4), shared_vectors(&tile));
    Tile::set_occupancy(b, shared_vectors(&tile));
    let sums = Accumulator::new(b, "sum", product.number(), tile, &coords);
    let loaders = [
        TileLoader::new(b, "a", (&product.a, 0), &tile, &group.batch, true),
        TileLoader::new(b, "b", (&product.b, 1), &tile, &group.batch, true),
    ];
    let iterators = [0, 1].map(|side| loaders[side].at(b, &group.first[side]));
    let has_terms = in_this_run(b, [(&group.start, product.k())]);
    b.when_all(has_terms, |b| {
        (iterators.iter()).for_each(|iterator| iterator.load_global(b, &group.start));
    });
    let range = (group.start.clone(), group.end.clone());
    tile.main_loop(b, iterators.each_ref(), shared, range, |b, _, starts| {
        sums.add(b, starts.map(|start| (shared, start)));
    });
    match tile.sliced_k {
        1 => (sums.vectors()).for_each(|(row, at, four)| group.deliver(b, &row, &at, four)),
        _ => reduce_sliced_k(b, (&sums, &coords, tile), shared, &mut group),
    }
}

/// Adds up the slices' sums in workgroup memory, and shares out the results among all threads.
fn reduce_sliced_k(
    b: &mut Builder,
    (sums, coords, tile): (&Accumulator, &ThreadCoords, Tile),
    shared: Memory,
    workgroup: &mut Workgroup,
) {
    let across = tile.block[1] / 4;
    let vectors = tile.block[0] * across;
    for (row, group, four) in sums.vectors() {
        let slot = &coords.slice * vectors + row * across + group;
        b.store(shared, slot, Expr::vector(four));
    }
    b.barrier();
    let range = (Expr::thread(), Expr::word(vectors), tile.threads().into());
    b.repeat("slot", range, |b, slot| {
        let parts: Vec<_> = (0..tile.sliced_k)
            .map(|slice| b.define("part", b.load(shared, &slot + slice * vectors)))
            .collect();
        let four = [0, 1, 2, 3].map(|lane| b.define("total", tree_sum(&parts, lane)));
        workgroup.deliver(b, &(&slot / across), &(&slot % across), &four);
    });
}
