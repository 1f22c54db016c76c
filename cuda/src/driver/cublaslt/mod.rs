//! Matrix products by cuBLASLt.
//!
//! The library is column-major, so a row-major `out = a · b` is asked for as
//! `outᵀ = bᵀ · aᵀ`: its first operand is our second.

mod api;

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::from_ref;
use std::sync::Arc;

use cudarc::cublaslt::sys::{
    self, cublasComputeType_t as Compute, cublasLtEpilogue_t as Epilogue,
    cublasLtMatmulDescAttributes_t as Setting, cublasLtMatmulPreferenceAttributes_t as Preference,
    cublasLtMatrixLayoutAttribute_t as LayoutSetting, cudaDataType_t as DataType,
};
use hashlink::LruCache;
use hashlink::lru_cache::Entry;
use lockstep_core::DType;
use lockstep_core::backend::{Failure, LibraryGemm, LibraryMatrix as Matrix, Precision};
use rustc_hash::FxBuildHasher;

use super::Error;
use super::context::{Context, Stream};
use super::libraries::Wanted;
use crate::capabilities::WORKSPACE_BYTES;
use api::{Api, Owned, Status};

/// The epilogue for each activation that [`crate::cublaslt`] lists.
const ACTIVATIONS: [Epilogue; 1] = [Epilogue::CUBLASLT_EPILOGUE_GELU_BIAS];

pub(super) const IF_MISSING: &str = "no usable cuBLASLt was found, so products use Lockstep's own kernels, \
    which are slower for half types; run `pip install nvidia-cublas-cu12` or install the CUDA \
    toolkit, or set LOCKSTEP_CUBLASLT to the library, its folder or `none`";

/// The most products whose descriptions are kept.
const MAX_PREPARED: usize = 4096;

/// No algorithm asks more of a pointer than this, and whole buffers have it.
const FULL_ALIGNMENT: u64 = 256;

const WANTED: Wanted = Wanted {
    name: "cublasLt",
    variable: "LOCKSTEP_CUBLASLT",
    package: "cublas",
};

pub(super) struct Library {
    api: Api,
    handle: Owned<sys::cublasLtContext>,
    prepared: LruCache<LibraryGemm, Prepared, FxBuildHasher>,
    context: Arc<Context>,
}

impl Library {
    /// Starts the library if there is one for a driver of CUDA `newest`. Its absence is an error
    /// only if the user named it.
    pub fn open(context: &Arc<Context>, newest: u32) -> Result<Option<Self>, Error> {
        if Self::is_declined() {
            return Ok(None);
        }
        let started = WANTED.candidates(newest).into_iter().find_map(|path| {
            let api = Api::load(&path).ok()?;
            // SAFETY: it writes one pointer.
            let handle = Owned::new(|raw| unsafe { (api.create)(raw) }, api.destroy);
            Some((api, handle.ok()?))
        });
        match (started, WANTED.chosen()) {
            (Some((api, handle)), _) => Ok(Some(Self {
                api,
                handle,
                prepared: LruCache::with_hasher(MAX_PREPARED, FxBuildHasher),
                context: context.clone(),
            })),
            (_, None) => Ok(None),
            (_, Some(path)) => Err(Error::unavailable(
                format!(
                    "{} names {path:?}, which is no usable cuBLASLt",
                    WANTED.variable
                ),
                "correct it, unset it, or set it to `none`",
            )),
        }
    }

    /// Whether the user has asked to do without it.
    pub fn is_declined() -> bool {
        WANTED
            .chosen()
            .is_some_and(|path| path.as_os_str() == "none")
    }

    /// Whether it has an algorithm for `product`.
    pub fn accepts(&mut self, product: &LibraryGemm) -> bool {
        self.prepare(product).is_ok()
    }

    fn prepare(&mut self, product: &LibraryGemm) -> Result<&Prepared, Failure> {
        Ok(match self.prepared.entry(problem(product)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let prepared = Prepared::new(&self.api, self.handle.raw(), new.key())?;
                new.insert(prepared)
            }
        })
    }

    /// Queues `product`, given the addresses of its command's buffers.
    pub fn multiply(
        &mut self,
        stream: &Stream,
        product: &LibraryGemm,
        addresses: &[u64],
    ) -> Result<(), Failure> {
        let &[left, right, out, workspace, ref bias @ ..] = addresses else {
            return Err(Failure::Other("the product lacks a buffer".into()));
        };
        let (handle, matmul, setter) = (self.handle.raw(), self.api.matmul, self.api.set_operation);
        let prepared = self.prepare(product)?;
        if let &[address] = bias {
            let name = Setting::CUBLASLT_MATMUL_DESC_BIAS_POINTER;
            prepared.operation.set(setter, name, address)?;
        }
        let (one, zero): (*const c_void, *const c_void) = match product.dtype {
            DType::F64 => (from_ref(&1f64).cast(), from_ref(&0f64).cast()),
            _ => (from_ref(&1f32).cast(), from_ref(&0f32).cast()),
        };
        let start = |address: u64, matrix: &Matrix| {
            (address + matrix.offset * product.dtype.size() as u64) as *const c_void
        };
        let [right_layout, left_layout, out_layout] = prepared.layouts.each_ref().map(Owned::raw);
        // SAFETY: the descriptions are alive and are this product's, whose matrices the scheduler
        // keeps inside their buffers. A beta of zero means that the result is not read.
        let status = unsafe {
            matmul(
                handle,
                prepared.operation.raw(),
                one,
                start(right, &product.b),
                right_layout,
                start(left, &product.a),
                left_layout,
                zero,
                out as *const c_void,
                out_layout,
                out as *mut c_void,
                out_layout,
                &prepared.algorithm,
                workspace as *mut c_void,
                WORKSPACE_BYTES as usize,
                stream.raw.0.cast(),
            )
        };
        status.result()
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        // The handle, which is dropped next, must not have work in flight.
        self.context.retire(|| Ok(()));
    }
}

/// All of `product` that decides its algorithm: of each offset, only its alignment.
fn problem(product: &LibraryGemm) -> LibraryGemm {
    let matrix = |matrix: &Matrix| Matrix {
        offset: 1 << (matrix.offset | FULL_ALIGNMENT).trailing_zeros(),
        ..*matrix
    };
    LibraryGemm {
        a: matrix(&product.a),
        b: matrix(&product.b),
        ..*product
    }
}

/// A product as the library describes it, with the algorithm that it chose.
struct Prepared {
    operation: Owned<sys::cublasLtMatmulDescOpaque_t>,
    /// Those of B, A and the result.
    layouts: [Owned<sys::cublasLtMatrixLayoutOpaque_t>; 3],
    algorithm: sys::cublasLtMatmulAlgo_t,
}

impl Prepared {
    fn new(
        api: &Api,
        handle: sys::cublasLtHandle_t,
        product: &LibraryGemm,
    ) -> Result<Self, Failure> {
        let LibraryGemm { m, n, k, .. } = *product;
        let (compute, scale) = match product.dtype {
            DType::F64 => (Compute::CUBLAS_COMPUTE_64F, DataType::CUDA_R_64F),
            DType::F32 if product.precision == Precision::Reduced => {
                (Compute::CUBLAS_COMPUTE_32F_FAST_TF32, DataType::CUDA_R_32F)
            }
            _ => (Compute::CUBLAS_COMPUTE_32F, DataType::CUDA_R_32F),
        };
        // SAFETY: it writes one pointer.
        let create = |raw| unsafe { (api.create_operation)(raw, compute, scale) };
        let operation = Owned::new(create, api.destroy_operation)?;
        for (setting, matrix) in [
            (Setting::CUBLASLT_MATMUL_DESC_TRANSA, &product.b),
            (Setting::CUBLASLT_MATMUL_DESC_TRANSB, &product.a),
        ] {
            operation.set(api.set_operation, setting, i32::from(matrix.transposed))?;
        }
        if let Some(epilogue) = product.epilogue {
            let activation = epilogue.activation.map(|at| ACTIVATIONS[at]);
            let epilogue = activation.unwrap_or(Epilogue::CUBLASLT_EPILOGUE_BIAS);
            let name = Setting::CUBLASLT_MATMUL_DESC_EPILOGUE;
            operation.set(api.set_operation, name, epilogue as u32)?;
        }
        let out = Matrix {
            offset: 0,
            transposed: false,
            leading: n,
            batch_stride: m * n,
        };
        let matrices = [(&product.b, k, n), (&product.a, m, k), (&out, m, n)];
        let [right, left, out] = matrices.map(|matrix| layout(api, product, matrix));
        let layouts = [right?, left?, out?];
        let preference = preference(api, product, matrices.map(|(matrix, ..)| matrix))?;
        let [a, b, c] = layouts.each_ref().map(Owned::raw);
        let (raw, wishes) = (operation.raw(), preference.raw());
        let (mut best, mut found) = (MaybeUninit::zeroed(), 0);
        // SAFETY: the handle and all these descriptions are alive, and there is room for one answer.
        unsafe {
            (api.heuristic)(
                handle,
                raw,
                a,
                b,
                c,
                c,
                wishes,
                1,
                best.as_mut_ptr(),
                &mut found,
            )
        }
        .result()?;
        if found == 0 {
            Status::NOT_SUPPORTED.result()?;
        }
        // SAFETY: the library has filled it in.
        let best = unsafe { best.assume_init() };
        Ok(Self {
            operation,
            layouts,
            algorithm: best.algo,
        })
    }
}

fn layout(
    api: &Api,
    product: &LibraryGemm,
    (matrix, rows, columns): (&Matrix, u64, u64),
) -> Result<Owned<sys::cublasLtMatrixLayoutOpaque_t>, Failure> {
    let data_type = match product.dtype {
        DType::F16 => DataType::CUDA_R_16F,
        DType::BF16 => DataType::CUDA_R_16BF,
        DType::F64 => DataType::CUDA_R_64F,
        _ => DataType::CUDA_R_32F,
    };
    let (contiguous, other) = match matrix.transposed {
        true => (rows, columns),
        false => (columns, rows),
    };
    // SAFETY: it writes one pointer.
    let create = |raw| unsafe {
        (api.create_layout)(raw, data_type, contiguous, other, matrix.leading as i64)
    };
    let layout = Owned::new(create, api.destroy_layout)?;
    if product.batch > 1 {
        let count = LayoutSetting::CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT;
        layout.set(api.set_layout, count, product.batch as i32)?;
        let stride = LayoutSetting::CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET;
        layout.set(api.set_layout, stride, matrix.batch_stride as i64)?;
    }
    Ok(layout)
}

/// What an algorithm may assume of B, A and the result.
fn preference(
    api: &Api,
    product: &LibraryGemm,
    [right, left, out]: [&Matrix; 3],
) -> Result<Owned<sys::cublasLtMatmulPreferenceOpaque_t>, Failure> {
    // SAFETY: it writes one pointer.
    let create = |raw| unsafe { (api.create_preference)(raw) };
    let (preference, setter) = (
        Owned::new(create, api.destroy_preference)?,
        api.set_preference,
    );
    let workspace = Preference::CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES;
    preference.set(setter, workspace, WORKSPACE_BYTES)?;
    // The other ways to join partial sums round them to the result's type first.
    let full = sys::cublasLtReductionScheme_t::CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE;
    let schemes = Preference::CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK;
    preference.set(setter, schemes, full as u32)?;
    for (setting, matrix) in [
        (
            Preference::CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES,
            right,
        ),
        (Preference::CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, left),
        (Preference::CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, out),
        (Preference::CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, out),
    ] {
        let stride = if product.batch > 1 {
            matrix.batch_stride
        } else {
            0
        };
        let bytes = (matrix.offset | stride) * product.dtype.size() as u64;
        let alignment = 1u32 << (bytes | FULL_ALIGNMENT).trailing_zeros();
        preference.set(setter, setting, alignment)?;
    }
    Ok(preference)
}
