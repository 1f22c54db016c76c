//! Matrix products by cuBLASLt, at the full precision of their type.
//!
//! The library is column-major, so a row-major `out = left · right` is asked for as
//! `outᵀ = rightᵀ · leftᵀ`: its first factor is our second.

use std::collections::hash_map::Entry;
use std::ffi::c_void;
use std::ptr::from_ref;
use std::sync::Arc;

use cudarc::cublaslt::result::{self, CublasError};
use cudarc::cublaslt::sys::{
    self, cublasComputeType_t as Compute, cublasLtEpilogue_t as Epilogue,
    cublasLtMatmulDescAttributes_t as Setting, cublasLtMatmulPreferenceAttributes_t as Preference,
    cublasLtMatrixLayoutAttribute_t as LayoutSetting, cudaDataType_t as DataType,
};
use lockstep_core::DType;
use lockstep_core::backend::{BufferId, Failure, Finish, LibraryMatmul, Matrix};
use rustc_hash::FxHashMap;

use super::Error;
use super::context::{Context, Handle, Stream};
use super::libraries::{self, Wanted};

/// What NVIDIA recommends for its recent cards.
pub(super) const WORKSPACE_BYTES: u64 = 32 << 20;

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
    handle: Owned<sys::cublasLtContext>,
    prepared: FxHashMap<LibraryMatmul, Prepared>,
    context: Arc<Context>,
}

impl Library {
    /// Starts the library if there is one for a driver of CUDA `newest`. Its absence is an error
    /// only if the user named it.
    pub fn open(context: &Arc<Context>, newest: u32) -> Result<Option<Self>, Error> {
        if Self::is_declined() {
            return Ok(None);
        }
        // cudarc takes no path, but finds by name a library that is already open.
        let found = (WANTED.candidates(newest).iter()).any(|path| libraries::load(path).is_ok());
        // SAFETY: this only loads the library again.
        let present = found && unsafe { sys::is_culib_present() };
        match (present.then(result::create_handle), WANTED.chosen()) {
            (Some(Ok(handle)), _) => Ok(Some(Self {
                handle: Owned(Handle(handle), result::destroy_handle),
                prepared: FxHashMap::default(),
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

    /// Queues `product`, given the addresses of its left, right, result and workspace buffers, and of
    /// its bias if it has one.
    pub fn multiply(
        &mut self,
        stream: &Stream,
        product: &LibraryMatmul,
        [left, right, out, workspace]: [u64; 4],
        bias: Option<u64>,
    ) -> Result<(), Failure> {
        let (handle, problem) = (self.handle.0.0, problem(product));
        if self.prepared.len() >= MAX_PREPARED {
            self.prepared.clear();
        }
        let prepared = match self.prepared.entry(problem) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let prepared = Prepared::new(handle, new.key()).map_err(failure)?;
                new.insert(prepared)
            }
        };
        if let Some(address) = bias {
            let (setter, name) = (
                result::set_matmul_desc_attribute,
                Setting::CUBLASLT_MATMUL_DESC_BIAS_POINTER,
            );
            set(setter, &prepared.operation, name, address).map_err(failure)?;
        }
        let (one, zero): (*const c_void, *const c_void) = match product.dtype {
            DType::F64 => (from_ref(&1f64).cast(), from_ref(&0f64).cast()),
            _ => (from_ref(&1f32).cast(), from_ref(&0f32).cast()),
        };
        let start = |address: u64, matrix: &Matrix| {
            (address + matrix.offset * product.dtype.size() as u64) as *const c_void
        };
        let [right_layout, left_layout, out_layout] = prepared.layouts.each_ref().map(|l| l.0.0);
        // SAFETY: the descriptions are alive and are this product's, whose matrices the scheduler
        // keeps inside their buffers. A beta of zero means that the result is not read.
        let status = unsafe {
            result::matmul(
                handle,
                prepared.operation.0.0,
                one,
                zero,
                start(right, &product.right),
                right_layout,
                start(left, &product.left),
                left_layout,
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
        status.map_err(failure)
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        // The handle, which is dropped next, must not have work in flight.
        self.context.retire(|| Ok(()));
    }
}

/// All of `product` that decides its algorithm: no buffers, and of each offset only its alignment.
fn problem(product: &LibraryMatmul) -> LibraryMatmul {
    let matrix = |matrix: &Matrix| Matrix {
        buffer: BufferId(0),
        offset: 1 << (matrix.offset | FULL_ALIGNMENT).trailing_zeros(),
        ..*matrix
    };
    LibraryMatmul {
        left: matrix(&product.left),
        right: matrix(&product.right),
        finish: (product.finish).map(|finish| Finish {
            bias: BufferId(0),
            ..finish
        }),
        out: BufferId(0),
        workspace: BufferId(0),
        ..*product
    }
}

/// One of the library's objects, with the function that destroys it.
struct Owned<T>(Handle<*mut T>, unsafe fn(*mut T) -> Result<(), CublasError>);

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: this is the object's only owner. The library copies what queued work needs.
        unsafe { (self.1)(self.0.0) }.ok();
    }
}

/// A product as the library describes it, with the algorithm that it chose.
struct Prepared {
    operation: Owned<sys::cublasLtMatmulDescOpaque_t>,
    /// Those of the right factor, the left factor and the result.
    layouts: [Owned<sys::cublasLtMatrixLayoutOpaque_t>; 3],
    algorithm: sys::cublasLtMatmulAlgo_t,
}

impl Prepared {
    fn new(handle: sys::cublasLtHandle_t, product: &LibraryMatmul) -> Result<Self, CublasError> {
        let LibraryMatmul { m, n, k, .. } = *product;
        let (compute, scale) = match product.dtype {
            DType::F64 => (Compute::CUBLAS_COMPUTE_64F, DataType::CUDA_R_64F),
            _ => (Compute::CUBLAS_COMPUTE_32F, DataType::CUDA_R_32F),
        };
        let raw = result::create_matmul_desc(compute, scale)?;
        let operation = Owned(Handle(raw), result::destroy_matmul_desc);
        for (setting, matrix) in [
            (Setting::CUBLASLT_MATMUL_DESC_TRANSA, &product.right),
            (Setting::CUBLASLT_MATMUL_DESC_TRANSB, &product.left),
        ] {
            let transposed = i32::from(matrix.transposed);
            set(
                result::set_matmul_desc_attribute,
                &operation,
                setting,
                transposed,
            )?;
        }
        if let Some(finish) = product.finish {
            let epilogue = match finish.gelu {
                true => Epilogue::CUBLASLT_EPILOGUE_GELU_BIAS,
                false => Epilogue::CUBLASLT_EPILOGUE_BIAS,
            };
            let (setter, name) = (
                result::set_matmul_desc_attribute,
                Setting::CUBLASLT_MATMUL_DESC_EPILOGUE,
            );
            set(setter, &operation, name, epilogue as u32)?;
        }
        let out = Matrix {
            buffer: product.out,
            offset: 0,
            transposed: false,
            leading: n,
            batch_stride: m * n,
        };
        let matrices = [(&product.right, k, n), (&product.left, m, k), (&out, m, n)];
        let [right, left, out] = matrices.map(|matrix| layout(product, matrix));
        let layouts = [right?, left?, out?];
        let preference = preference(product, matrices.map(|(matrix, ..)| matrix))?;
        let [a, b, c] = layouts.each_ref().map(|layout| layout.0.0);
        // SAFETY: the handle and all these descriptions are alive.
        let best =
            unsafe { result::get_matmul_algo_heuristic(handle, raw, a, b, c, c, preference.0.0) }?;
        Ok(Self {
            operation,
            layouts,
            algorithm: best.algo,
        })
    }
}

fn layout(
    product: &LibraryMatmul,
    (matrix, rows, columns): (&Matrix, u64, u64),
) -> Result<Owned<sys::cublasLtMatrixLayoutOpaque_t>, CublasError> {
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
    let raw = result::create_matrix_layout(data_type, contiguous, other, matrix.leading as i64)?;
    let layout = Owned(Handle(raw), result::destroy_matrix_layout);
    if product.batch > 1 {
        let setter = result::set_matrix_layout_attribute;
        let count = LayoutSetting::CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT;
        set(setter, &layout, count, product.batch as i32)?;
        let stride = LayoutSetting::CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET;
        set(setter, &layout, stride, matrix.batch_stride as i64)?;
    }
    Ok(layout)
}

/// What an algorithm may assume of the right factor, the left factor and the result.
fn preference(
    product: &LibraryMatmul,
    [right, left, out]: [&Matrix; 3],
) -> Result<Owned<sys::cublasLtMatmulPreferenceOpaque_t>, CublasError> {
    let raw = result::create_matmul_pref()?;
    let preference = Owned(Handle(raw), result::destroy_matmul_pref);
    let setter = result::set_matmul_pref_attribute;
    let workspace = Preference::CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES;
    set(setter, &preference, workspace, WORKSPACE_BYTES)?;
    // The other ways to join partial sums round them to the result's type first.
    let full = sys::cublasLtReductionScheme_t::CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE;
    let schemes = Preference::CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK;
    set(setter, &preference, schemes, full as u32)?;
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
        set(setter, &preference, setting, alignment)?;
    }
    Ok(preference)
}

fn set<T, Name, Value>(
    setter: unsafe fn(*mut T, Name, *const c_void, usize) -> Result<(), CublasError>,
    object: &Owned<T>,
    name: Name,
    value: Value,
) -> Result<(), CublasError> {
    // SAFETY: the object is alive. The library copies the value, and refuses one of the wrong size.
    unsafe {
        setter(
            object.0.0,
            name,
            from_ref(&value).cast(),
            size_of::<Value>(),
        )
    }
}

fn failure(error: CublasError) -> Failure {
    match error.0 {
        sys::cublasStatus_t::CUBLAS_STATUS_ALLOC_FAILED => Failure::OutOfMemory,
        status => Failure::Other(format!("cuBLASLt failed: {status:?}")),
    }
}
