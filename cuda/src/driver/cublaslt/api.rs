//! The functions of one copy of cuBLASLt.
//!
//! cudarc loads the library again by name, and so would take a system's copy in place of the one
//! that was chosen. The few functions needed are looked up here.

use std::ffi::{c_int, c_void};
use std::path::Path;
use std::ptr::{from_ref, null_mut};

use cudarc::cublaslt::sys::{
    cublasComputeType_t as Compute, cublasLtHandle_t as Session, cublasLtMatmulAlgo_t as Algorithm,
    cublasLtMatmulDesc_t as Operation, cublasLtMatmulDescAttributes_t as OperationSetting,
    cublasLtMatmulHeuristicResult_t as Heuristic, cublasLtMatmulPreference_t as Preference,
    cublasLtMatmulPreferenceAttributes_t as PreferenceSetting, cublasLtMatrixLayout_t as Layout,
    cublasLtMatrixLayoutAttribute_t as LayoutSetting, cublasStatus_t, cudaDataType_t as DataType,
    cudaStream_t,
};
use lockstep_core::backend::Failure;

use crate::driver::context::Handle;
use crate::driver::libraries;

/// What a function returns. A later version may have values that cudarc's enum lacks.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
#[must_use]
pub(super) struct Status(c_int);

impl Status {
    pub const NOT_SUPPORTED: Self = Self(cublasStatus_t::CUBLAS_STATUS_NOT_SUPPORTED as c_int);
    const SUCCESS: Self = Self(cublasStatus_t::CUBLAS_STATUS_SUCCESS as c_int);
    const ALLOC_FAILED: Self = Self(cublasStatus_t::CUBLAS_STATUS_ALLOC_FAILED as c_int);

    pub fn result(self) -> Result<(), Failure> {
        match self {
            Self::SUCCESS => Ok(()),
            Self::ALLOC_FAILED => Err(Failure::OutOfMemory),
            Self(code) => Err(Failure::Other(format!(
                "cuBLASLt failed with status {code}"
            ))),
        }
    }
}

type Destroy<P> = unsafe extern "C" fn(P) -> Status;
type Set<P, Name> = unsafe extern "C" fn(P, Name, *const c_void, usize) -> Status;

macro_rules! functions {
    ($($field:ident = $symbol:literal: $type:ty;)*) => {
        pub(super) struct Api {
            $(pub $field: $type,)*
        }

        impl Api {
            pub fn load(path: &Path) -> Result<Self, libloading::Error> {
                let library = libraries::load(path)?;
                // SAFETY: each type is the one in cublasLt.h, and the library stays loaded.
                unsafe { Ok(Self { $($field: *library.get($symbol)?,)* }) }
            }
        }
    };
}

functions! {
    create = "cublasLtCreate": unsafe extern "C" fn(*mut Session) -> Status;
    destroy = "cublasLtDestroy": Destroy<Session>;
    create_operation = "cublasLtMatmulDescCreate":
        unsafe extern "C" fn(*mut Operation, Compute, DataType) -> Status;
    set_operation = "cublasLtMatmulDescSetAttribute": Set<Operation, OperationSetting>;
    destroy_operation = "cublasLtMatmulDescDestroy": Destroy<Operation>;
    create_layout = "cublasLtMatrixLayoutCreate":
        unsafe extern "C" fn(*mut Layout, DataType, u64, u64, i64) -> Status;
    set_layout = "cublasLtMatrixLayoutSetAttribute": Set<Layout, LayoutSetting>;
    destroy_layout = "cublasLtMatrixLayoutDestroy": Destroy<Layout>;
    create_preference = "cublasLtMatmulPreferenceCreate":
        unsafe extern "C" fn(*mut Preference) -> Status;
    set_preference = "cublasLtMatmulPreferenceSetAttribute": Set<Preference, PreferenceSetting>;
    destroy_preference = "cublasLtMatmulPreferenceDestroy": Destroy<Preference>;
    heuristic = "cublasLtMatmulAlgoGetHeuristic": unsafe extern "C" fn(
        Session, Operation, Layout, Layout, Layout, Layout, Preference,
        c_int, *mut Heuristic, *mut c_int,
    ) -> Status;
    // After the operation: alpha, A, B, beta, C, D, the algorithm, the workspace and the stream.
    matmul = "cublasLtMatmul": unsafe extern "C" fn(
        Session, Operation,
        *const c_void, *const c_void, Layout, *const c_void, Layout,
        *const c_void, *const c_void, Layout, *mut c_void, Layout,
        *const Algorithm, *mut c_void, usize, cudaStream_t,
    ) -> Status;
}

/// One of the library's objects, with the function that destroys it.
pub(super) struct Owned<T>(Handle<*mut T>, Destroy<*mut T>);

impl<T> Owned<T> {
    /// The object whose address `create` writes.
    pub fn new(
        create: impl FnOnce(*mut *mut T) -> Status,
        destroy: Destroy<*mut T>,
    ) -> Result<Self, Failure> {
        let mut raw = null_mut();
        create(&raw mut raw).result()?;
        Ok(Self(Handle(raw), destroy))
    }

    pub fn raw(&self) -> *mut T {
        self.0.0
    }

    pub fn set<Name, Value>(
        &self,
        setter: Set<*mut T, Name>,
        name: Name,
        value: Value,
    ) -> Result<(), Failure> {
        // SAFETY: the object is alive. The library copies the value, and refuses one of the wrong size.
        unsafe {
            setter(
                self.raw(),
                name,
                from_ref(&value).cast(),
                size_of::<Value>(),
            )
        }
        .result()
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: this is the object's only owner. The library copies what queued work needs.
        let _ = unsafe { (self.1)(self.raw()) };
    }
}
