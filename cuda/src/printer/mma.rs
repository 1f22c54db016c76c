//! Prints the tensor cores' statements as inline PTX. A fragment is an array of floats, which its
//! elements' variables stand for, so loading and storing one moves nothing.

use lockstep_core::ir::{CHUNK, Expr, Left, Mma, MmaKind, Product, Storage, Tile, WARP};

use super::Printer;

const SHARED_ADDRESS: &str = "\
static __device__ unsigned mma_address(const uint4* chunk) {
    return (unsigned)__cvta_generic_to_shared(chunk);
}";

const COPY: &str = "\
static __device__ void mma_copy(uint4* to, const uint4* from, bool valid) {
    asm volatile(\"cp.async.cg.shared.global [%0], [%1], 16, %2;\"
        :: \"r\"(mma_address(to)), \"l\"(from), \"r\"(valid ? 16 : 0) : \"memory\");
}";

const DESCRIPTOR: &str = "\
// Where a tile starts, beneath the strides and the swizzle of its layout.
static __device__ unsigned long long mma_descriptor(const uint4* start, unsigned offset, unsigned long long layout) {
    return layout >> 32 << 32 | (mma_address(start) / 16 + offset + (unsigned)layout);
}";

const PIN: &str = "\
// Keeps the compiler from moving other uses of a fragment past the asynchronous instructions.
template <int N>
static __device__ void mma_pin(float (&fragment)[N]) {
#pragma unroll
    for (int i = 0; i < N; i++) asm volatile(\"\" : \"+f\"(fragment[i]) :: \"memory\");
}";

impl Printer<'_> {
    pub(super) fn mma(&mut self, mma: &Mma) {
        self.prelude.define(SHARED_ADDRESS.into());
        let is_async = self.kernel.mma == Some(MmaKind::Warpgroup);
        match mma {
            Mma::Copy {
                buffer,
                index,
                array,
                place,
                valid,
            } => {
                self.prelude.define(COPY.into());
                let index = valid
                    .iter()
                    .fold(index.clone(), |index, valid| valid.select(&index, 0));
                let (to, from) = (self.place(*array, place, 4), self.place(*buffer, &index, 4));
                let valid = valid.as_ref().map_or("true".into(), |it| self.expr(it));
                self.line(&format!("mma_copy(&{to}, &{from}, {valid});"));
            }
            Mma::CommitCopies => self.ptx("cp.async.commit_group"),
            Mma::WaitForCopies { pending } => self.ptx(&format!("cp.async.wait_group {pending}")),
            // `wgmma` reads shared memory by another path than the one that wrote it.
            Mma::Publish if is_async => self.ptx("fence.proxy.async.shared::cta"),
            Mma::Multiply { element, products } if is_async => {
                // All that the products read from registers must be there before the fence.
                for word in products.iter().flat_map(words_in_registers) {
                    let word = self.expr(word);
                    self.line(&format!("asm volatile(\"\" :: \"r\"({word}));"));
                }
                self.ptx("wgmma.fence.sync.aligned");
                (products.iter()).for_each(|product| self.by_warpgroup(*element, product));
                self.ptx("wgmma.commit_group.sync.aligned");
            }
            Mma::Multiply { element, products } => {
                (products.iter()).for_each(|product| self.by_warp(*element, product));
            }
            Mma::Wait { pending } if is_async => {
                self.ptx(&format!("wgmma.wait_group.sync.aligned {pending}"));
            }
            Mma::Load(fragment) | Mma::Store(fragment) if is_async => {
                self.prelude.define(PIN.into());
                self.line(&format!("mma_pin({});", self.fragments[*fragment]));
            }
            Mma::Publish | Mma::Wait { .. } | Mma::Load(_) | Mma::Store(_) => {}
        }
    }

    fn ptx(&mut self, instruction: &str) {
        self.line(&format!("asm volatile(\"{instruction};\" ::: \"memory\");"));
    }

    /// One `wgmma` for each band and each 16 of `k`.
    fn by_warpgroup(&mut self, element: Storage, product: &Product) {
        for k in (0..product.depth).step_by(16) {
            for (fragment, left) in &product.bands {
                let instruction = Wgmma {
                    element,
                    columns: self.kernel.fragments[*fragment].columns(),
                    left_transposed: match left {
                        Left::Tile(tile) => Some(tile.transposed),
                        Left::Registers(_) => None,
                    },
                    right_transposed: product.right.transposed,
                    accumulates: product.accumulates || k > 0,
                };
                self.prelude.define(instruction.definition());
                let left = match left {
                    Left::Tile(tile) => self.descriptor(tile, k),
                    Left::Registers(words) => self.expr(&four_words(words, k)),
                };
                let right = self.descriptor(&product.right, k);
                let (name, fragment) = (instruction.name(), &self.fragments[*fragment]);
                self.line(&format!("{name}({fragment}, {left}, {right});"));
            }
        }
    }

    fn descriptor(&mut self, tile: &Tile, k: u32) -> String {
        self.prelude.define(DESCRIPTOR.into());
        let pitch = u64::from(tile.layout.pitch());
        let (to_next_panel, to_next_eight_lines) =
            (u64::from(tile.layout.lines) * pitch, 8 * pitch);
        // The modes 1, 2 and 3 are swizzles of 128, 64 and 32 bytes.
        let mode = u64::from(4 - pitch.ilog2());
        let layout = mode << 62 | to_next_eight_lines << 32 | to_next_panel << 16;
        let [line, along] = tile.coordinates(&Expr::word(0), &Expr::word(k));
        let offset = self.expr(&(&tile.start + tile.layout.corner(&line, &(along / CHUNK))));
        let array = self.place(tile.array, &Expr::word(0), 4);
        format!("mma_descriptor(&{array}, {offset}, {layout:#x}ull)")
    }

    /// For each 16 of `k`, the left sides stay in registers while the right goes by, 16 columns at a time.
    fn by_warp(&mut self, element: Storage, product: &Product) {
        let name = self.define_mma_sync(element);
        if !product.accumulates {
            for (fragment, _) in &product.bands {
                let fragment = &self.fragments[*fragment];
                self.line(&format!("for (float& mma_sum : {fragment}) mma_sum = 0;"));
            }
        }
        let first_row = Expr::thread() / WARP % 4 * 16;
        let columns = self.kernel.fragments[product.bands[0].0].columns();
        for k in (0..product.depth).step_by(16) {
            self.line("{");
            self.depth += 1;
            for (band, (_, left)) in product.bands.iter().enumerate() {
                let left = match left {
                    Left::Tile(tile) => self.ldmatrix(tile, &first_row, k, [1, 2]),
                    Left::Registers(words) => self.expr(&four_words(words, k)),
                };
                self.line(&format!("const uint4 mma_a{band} = {left};"));
            }
            for column in (0..columns).step_by(16) {
                let right = self.ldmatrix(&product.right, &Expr::word(column), k, [2, 1]);
                self.line(&format!("const uint4 mma_b{column} = {right};"));
                for (band, (fragment, _)) in product.bands.iter().enumerate() {
                    let sums = format!("&{}[{}]", self.fragments[*fragment], column / 2);
                    self.line(&format!("{name}({sums}, mma_a{band}, mma_b{column});"));
                }
            }
            self.depth -= 1;
            self.line("}");
        }
    }

    /// Loads 16 × 16 elements as four blocks of 8 × 8, for each of which eight threads name a line.
    /// `steps` say how many blocks go by before the one that is 8 further along `outer`, and along `k`.
    fn ldmatrix(&mut self, tile: &Tile, outer: &Expr, k: u32, steps: [u32; 2]) -> String {
        let (name, transpose) = match tile.transposed {
            true => ("mma_load_transposed", ".trans"),
            false => ("mma_load", ""),
        };
        self.prelude.define(format!(
            "static __device__ uint4 {name}(const uint4* line) {{
    uint4 r;
    asm volatile(\"ldmatrix.sync.aligned.m8n8.x4{transpose}.shared.b16 {{%0, %1, %2, %3}}, [%4];\"
        : \"=r\"(r.x), \"=r\"(r.y), \"=r\"(r.z), \"=r\"(r.w) : \"r\"(mma_address(line)) : \"memory\");
    return r;
}}"
        ));
        let [further, deeper] = steps.map(|step| Expr::thread() / (8 * step) % 2 * 8);
        let [line, along] = tile.coordinates(&(outer + further), &(deeper + k));
        let place = tile
            .layout
            .place(&(line + Expr::thread() % 8), &(along / CHUNK));
        format!(
            "{name}(&{})",
            self.place(tile.array, &(&tile.start + place), 4)
        )
    }

    /// A function for 16 × 16 × 16, which is two instructions. Returns its name.
    fn define_mma_sync(&mut self, element: Storage) -> String {
        let ty = type_name(element);
        let instruction = |first: usize, [low, high]: [&str; 2]| {
            let sums = list(first..first + 4, |at| format!("\"+f\"(d[{at}])"));
            format!(
                "    asm(\"mma.sync.aligned.m16n8k16.row.col.f32.{ty}.{ty}.f32 \"
        \"{{%0, %1, %2, %3}}, {{%4, %5, %6, %7}}, {{%8, %9}}, {{%0, %1, %2, %3}};\"
        : {sums}
        : {WORDS_OF_A}, \"r\"(b.{low}), \"r\"(b.{high}));\n"
            )
        };
        let body = instruction(0, ["x", "y"]) + &instruction(4, ["z", "w"]);
        let name = format!("mma_sync_{ty}");
        (self.prelude).define(format!(
            "static __device__ void {name}(float* d, uint4 a, uint4 b) {{\n{body}}}"
        ));
        name
    }
}

const WORDS_OF_A: &str = r#""r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w)"#;

/// One form of `wgmma`.
struct Wgmma {
    element: Storage,
    columns: u32,
    /// Absent if the left side is in registers.
    left_transposed: Option<bool>,
    right_transposed: bool,
    accumulates: bool,
}

impl Wgmma {
    fn name(&self) -> String {
        let letter = |transposed| if transposed { 't' } else { 'n' };
        format!(
            "mma_{}_{}_{}_{}{}",
            if self.accumulates { "add" } else { "set" },
            type_name(self.element),
            self.columns,
            self.left_transposed.map_or('r', letter),
            letter(self.right_transposed)
        )
    }

    fn definition(&self) -> String {
        let (name, ty, columns) = (self.name(), type_name(self.element), self.columns);
        let count = columns as usize / 2;
        let numbered = |operands| list(operands, |at| format!("%{at}"));
        let (declared, given, operands) = match self.left_transposed {
            None => {
                let words = numbered(count..count + 4);
                ("uint4", WORDS_OF_A, format!("{{{words}}}, %{}", count + 4))
            }
            Some(_) => ("unsigned long long", "\"l\"(a)", numbered(count..count + 2)),
        };
        let transposed = self
            .left_transposed
            .into_iter()
            .chain([self.right_transposed]);
        let transposed = list(transposed, |it| u8::from(it).to_string());
        let (access, keeps) = if self.accumulates { ('+', 1) } else { ('=', 0) };
        let (sums, outputs) = (
            numbered(0..count),
            list(0..count, |at| format!("\"{access}f\"(d[{at}])")),
        );
        format!(
            "static __device__ void {name}(float (&d)[{count}], {declared} a, unsigned long long b) {{
    asm volatile(\"wgmma.mma_async.sync.aligned.m64n{columns}k16.f32.{ty}.{ty} \"
        \"{{{sums}}}, \"
        \"{operands}, {keeps}, 1, 1, {transposed};\"
        : {outputs}
        : {given}, \"l\"(b));
}}"
        )
    }
}

fn words_in_registers(product: &Product) -> impl Iterator<Item = &Expr> {
    product.bands.iter().flat_map(|(_, left)| match left {
        Left::Registers(words) => &words[..],
        Left::Tile(_) => &[],
    })
}

/// The words of a left side that hold the 16 elements from `k` on.
fn four_words(words: &[Expr], k: u32) -> Expr {
    Expr::vector(&words[k as usize / 4..][..4])
}

fn type_name(element: Storage) -> &'static str {
    match element {
        Storage::F16 => "f16",
        _ => "bf16",
    }
}

fn list<T>(items: impl IntoIterator<Item = T>, each: impl Fn(T) -> String) -> String {
    Vec::from_iter(items.into_iter().map(each)).join(", ")
}
