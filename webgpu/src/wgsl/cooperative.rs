//! Prints the tensor cores' statements as wgpu's cooperative matrices.
//!
//! A fragment is one matrix for each 16 of its columns. WGSL hides which thread has which element
//! of a matrix, so loading and storing a fragment go through workgroup memory, where each warp has a
//! block of its own. The tiles are declared as vectors of `f16`, of which a chunk is two.

use lockstep_core::ir::{
    CHUNK, COOPERATIVE_SUMS_BYTES, Expr, Kernel, Left, Mma, Product, Tile, WARP,
};

use super::{Module, Scope};

/// The elements from one row to the next, in the block through which a warp exchanges a matrix. It
/// puts the rows that are read at once in different banks.
const PITCH: u32 = COOPERATIVE_SUMS_BYTES / (16 * 4);

impl Module<'_> {
    /// The tiles, the blocks for exchanges, and the functions that load and store a chunk.
    pub(super) fn cooperative_declarations(&self) -> String {
        let (tiles, entries) = (&self.shared[0], 2 * self.kernel.shared[0].length);
        let pairs = self.kernel.threads / WARP * 16 * PITCH / 2;
        format!(
            "var<workgroup> {tiles}: array<vec4<f16>, {entries}>;
var<workgroup> coop_blocks: array<vec2<f32>, {pairs}>;
var<workgroup> coop_halves: array<vec2<f16>, {pairs}>;

fn coop_chunk(at: u32) -> vec4<u32> {{
    return vec4<u32>(bitcast<vec2<u32>>({tiles}[2u * at]), bitcast<vec2<u32>>({tiles}[2u * at + 1u]));
}}

fn coop_set_chunk(at: u32, chunk: vec4<u32>) {{
    {tiles}[2u * at] = bitcast<vec4<f16>>(chunk.xy);
    {tiles}[2u * at + 1u] = bitcast<vec4<f16>>(chunk.zw);
}}
"
        )
    }
}

/// What starts the entry point of a kernel with fragments.
pub(super) fn preamble(kernel: &Kernel) -> String {
    let mut text = format!(
        "    let coop_block = subgroup_id * {}u;
    let coop_own = coop_block + (subgroup_lane / 4u) * {}u + (subgroup_lane % 4u);
    var coop_zeros: coop_mat16x16<f32, C>;\n",
        16 * PITCH / 2,
        PITCH / 2
    );
    for (at, fragment) in kernel.fragments.iter().enumerate() {
        for block in 0..fragment.columns() / 16 {
            text += &format!("    var {}: coop_mat16x16<f32, C>;\n", matrix(at, block));
        }
    }
    text
}

/// From the first of a thread's four pairs of elements in a block to this one, in pairs.
fn offset_of(pair: u32) -> u32 {
    pair % 2 * 8 * PITCH / 2 + pair / 2 * 4
}

fn matrix(fragment: usize, block: u32) -> String {
    format!("coop_sums{fragment}_{block}")
}

impl Scope<'_> {
    pub(super) fn mma(&self, mma: &Mma) -> Vec<String> {
        let block = format!("&coop_blocks[coop_block], {}u", PITCH / 2);
        let mut lines = Vec::new();
        match mma {
            Mma::Load(fragment) => {
                for (matrix, pairs) in self.blocks(*fragment) {
                    lines.extend(
                        pairs.map(|(place, [x, y])| format!("{place} = vec2<f32>({x}, {y});")),
                    );
                    lines.push("subgroupBarrier();".into());
                    lines.push(format!(
                        "{matrix} = coopLoadT<coop_mat16x16<f32, C>>({block});"
                    ));
                    lines.push("subgroupBarrier();".into());
                }
            }
            Mma::Store(fragment) => {
                for (matrix, pairs) in self.blocks(*fragment) {
                    lines.push(format!("coopStoreT({matrix}, {block});"));
                    lines.push("subgroupBarrier();".into());
                    lines.extend(
                        pairs.map(|(place, [x, y])| format!("{x} = {place}.x; {y} = {place}.y;")),
                    );
                    lines.push("subgroupBarrier();".into());
                }
            }
            Mma::Multiply { products, .. } => {
                (products.iter()).for_each(|product| self.multiply(product, &mut lines));
            }
            Mma::Publish | Mma::Wait { .. } => {}
            Mma::Copy { .. } | Mma::CommitCopies | Mma::WaitForCopies { .. } => {
                unreachable!("cooperative matrices have no asynchronous copies")
            }
        }
        lines
    }

    /// Each of a fragment's matrices, with this thread's pairs of elements and their places in a block.
    fn blocks(&self, fragment: usize) -> impl Iterator<Item = (String, [(String, [&str; 2]); 4])> {
        let elements = self.module.kernel.fragments[fragment].elements.chunks(8);
        (0..).zip(elements).map(move |(block, eight)| {
            let pairs = [0, 1, 2, 3].map(|pair: u32| {
                let offset = offset_of(pair);
                let names = [0, 1].map(|half| &*self.names[eight[2 * pair as usize + half].0]);
                (format!("coop_blocks[coop_own + {offset}u]"), names)
            });
            (matrix(fragment, block), pairs)
        })
    }

    fn multiply(&self, product: &Product, lines: &mut Vec<String>) {
        let first_row = Expr::thread() / WARP % 4 * 16;
        let blocks = self.module.kernel.fragments[product.bands[0].0].columns() / 16;
        for k in (0..product.depth).step_by(16) {
            lines.push("{".into());
            for (band, (_, left)) in product.bands.iter().enumerate() {
                match left {
                    Left::Tile(tile) => {
                        let left = self.operand_of('A', tile, &first_row, k);
                        lines.push(format!("    let coop_a{band} = {left};"));
                    }
                    Left::Registers(words) => {
                        self.share(band, &words[k as usize / 4..][..4], lines)
                    }
                }
            }
            for block in 0..blocks {
                let right = self.operand_of('B', &product.right, &Expr::word(16 * block), k);
                lines.push(format!("    let coop_b{block} = {right};"));
                for (band, (fragment, _)) in product.bands.iter().enumerate() {
                    let sums = matrix(*fragment, block);
                    let before = if product.accumulates || k > 0 {
                        &sums
                    } else {
                        "coop_zeros"
                    };
                    lines.push(format!(
                        "    {sums} = coopMultiplyAdd(coop_a{band}, coop_b{block}, {before});"
                    ));
                }
            }
            lines.push("}".into());
        }
    }

    /// Makes a band's left side of 16 × 16 from each thread's four `words`.
    fn share(&self, band: usize, words: &[Expr], lines: &mut Vec<String>) {
        lines.push("    subgroupBarrier();".into());
        for (pair, word) in (0..).zip(words) {
            let (offset, word) = (offset_of(pair), self.value(word));
            lines.push(format!(
                "    coop_halves[coop_own + {offset}u] = bitcast<vec2<f16>>({word});"
            ));
        }
        lines.push("    subgroupBarrier();".into());
        let block = format!("&coop_halves[coop_block], {}u", PITCH / 2);
        lines.push(format!(
            "    let coop_a{band} = coopLoadT<coop_mat16x16<f16, A>>({block});"
        ));
    }

    fn operand_of(&self, role: char, tile: &Tile, outer: &Expr, k: u32) -> String {
        let [line, along] = tile.coordinates(outer, &Expr::word(k));
        let corner = (&tile.start + tile.layout.corner(&line, &(along / CHUNK))) * 2;
        let by_rows = if tile.transposed == (role == 'B') {
            "T"
        } else {
            ""
        };
        let (corner, stride) = (self.place(tile.array, &corner), 2 * tile.layout.pitch());
        format!("coopLoad{by_rows}<coop_mat16x16<f16, {role}>>(&{corner}, {stride}u)")
    }
}
