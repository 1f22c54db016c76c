//! Compiles CUDA C to machine code.
//!
//! A machine may hold several NVRTCs, of which only some suit its driver and card. cudarc always
//! takes the first on the loader's path, so the few functions needed are looked up here.

use std::env::consts::DLL_PREFIX;
use std::ffi::{CString, c_char, c_int};
use std::path::Path;
use std::ptr::{null, null_mut};

use cudarc::nvrtc::sys::nvrtcProgram as Program;

use super::Error;
use super::card::{Card, Driver};
use super::libraries::{self, Wanted};

const WANTED: Wanted = Wanted {
    name: "nvrtc",
    variable: "LOCKSTEP_NVRTC",
    package: "cuda_nvrtc",
};

/// Compiles CUDA C to a CUBIN for a compute capability, such as 86. It needs NVRTC, but no driver
/// and no card.
pub fn compile(source: &str, architecture: u32) -> Result<Vec<u8>, Error> {
    Nvrtc::find(u32::MAX, architecture)?.compile(source)
}

type Status = c_int;
type Texts = *const *const c_char;

/// The two functions that fetch one of a program's outputs.
struct Output {
    size: unsafe extern "C" fn(Program, *mut usize) -> Status,
    bytes: unsafe extern "C" fn(Program, *mut u8) -> Status,
}

/// NVRTC, set to compile for one architecture.
pub(super) struct Nvrtc {
    version: (c_int, c_int),
    architecture: u32,
    create: unsafe extern "C" fn(
        *mut Program,
        *const c_char,
        *const c_char,
        c_int,
        Texts,
        Texts,
    ) -> Status,
    compile: unsafe extern "C" fn(Program, c_int, Texts) -> Status,
    destroy: unsafe extern "C" fn(*mut Program) -> Status,
    cubin: Output,
    log: Output,
}

impl Nvrtc {
    pub fn for_card(driver: &Driver, card: &Card) -> Result<Self, Error> {
        Self::find(driver.version.0, card.architecture())
    }

    /// The first NVRTC that knows `architecture` and whose code a driver for CUDA `newest` loads.
    fn find(newest: u32, architecture: u32) -> Result<Self, Error> {
        let mut reason = match WANTED.chosen() {
            Some(path) => format!("{} names {path:?}, which is no NVRTC", WANTED.variable),
            None => "NVRTC, which compiles CUDA kernels, was not found".into(),
        };
        for path in WANTED.candidates(newest) {
            match Self::load(&path, architecture) {
                Ok((nvrtc, true)) if nvrtc.version.0 as u32 <= newest => return Ok(nvrtc),
                Ok((nvrtc, _)) => {
                    let (major, minor) = nvrtc.version;
                    reason = format!("NVRTC {major}.{minor} does not suit this card and driver");
                }
                Err(error) if path.is_file() => {
                    let cause = std::error::Error::source(&error).unwrap_or(&error);
                    reason = format!("{path:?} could not be loaded as NVRTC: {cause}");
                }
                Err(_) => {}
            }
        }
        let remedy = format!(
            "run `pip install nvidia-cuda-nvrtc-cu12` or install the CUDA toolkit, \
             and if it is somewhere unusual, set {} to the library or its folder",
            WANTED.variable
        );
        Err(Error::unavailable(reason, remedy))
    }

    /// Also says whether it knows `architecture`.
    fn load(path: &Path, architecture: u32) -> Result<(Self, bool), libloading::Error> {
        type One = unsafe extern "C" fn(*mut c_int) -> Status;
        type Two = unsafe extern "C" fn(*mut c_int, *mut c_int) -> Status;
        let library = libraries::load(path)?;
        // NVRTC loads its builtins by name, which works off the loader's path once they are open.
        // If they are missing, the first compile says so.
        let builtins = format!("{DLL_PREFIX}nvrtc-builtins");
        for file in (path.parent().iter()).flat_map(|f| libraries::entries_starting(f, &builtins)) {
            libraries::load(&file).ok();
        }
        // SAFETY: each type is the one in nvrtc.h, the library stays loaded, and each pointer is to
        // as many integers as its function writes. These calls fail only on a null pointer.
        unsafe {
            let (mut version, mut count) = ((0, 0), 0);
            library.get::<Two>("nvrtcVersion")?(&mut version.0, &mut version.1);
            library.get::<One>("nvrtcGetNumSupportedArchs")?(&mut count);
            let mut known = vec![0; count as usize];
            library.get::<One>("nvrtcGetSupportedArchs")?(known.as_mut_ptr());
            let nvrtc = Self {
                version,
                architecture,
                create: *library.get("nvrtcCreateProgram")?,
                compile: *library.get("nvrtcCompileProgram")?,
                destroy: *library.get("nvrtcDestroyProgram")?,
                cubin: Output {
                    size: *library.get("nvrtcGetCUBINSize")?,
                    bytes: *library.get("nvrtcGetCUBIN")?,
                },
                log: Output {
                    size: *library.get("nvrtcGetProgramLogSize")?,
                    bytes: *library.get("nvrtcGetProgramLog")?,
                },
            };
            Ok((nvrtc, known.contains(&(architecture as c_int))))
        }
    }

    /// All that decides a CUBIN, apart from its source.
    pub fn settings(&self) -> String {
        format!("NVRTC {:?} {:?}", self.version, self.options())
    }

    /// A real architecture gives a CUBIN; a driver older than NVRTC would reject PTX.
    fn options(&self) -> [String; 3] {
        // `wgmma` is among the instructions that no later card has.
        let specific = if self.architecture == 90 { "a" } else { "" };
        [
            format!("--gpu-architecture=sm_{}{specific}", self.architecture),
            "--std=c++17".into(),
            "--disable-warnings".into(),
        ]
    }

    pub fn compile(&self, source: &str) -> Result<Vec<u8>, Error> {
        let text = |text: &str| {
            CString::new(text).map_err(|_| Error::Compile("its source has a NUL byte".into()))
        };
        let source = text(source)?;
        let options: Vec<_> =
            (self.options().iter().map(|option| text(option))).collect::<Result<_, _>>()?;
        let options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
        let (mut program, name) = (null_mut(), c"kernel.cu".as_ptr());
        // SAFETY: the strings end in NUL and outlive the calls. The program is used only between
        // its creation and its destruction, and only by this thread.
        let cubin = unsafe {
            match (self.create)(&mut program, source.as_ptr(), name, 0, null(), null()) {
                0 => {}
                status => return Err(Error::Compile(format!("it gave status {status}"))),
            }
            let cubin = match (self.compile)(program, options.len() as c_int, options.as_ptr()) {
                0 => self.cubin.fetch(program).ok_or(None),
                _ => Err(self.log.fetch(program)),
            };
            (self.destroy)(&mut program);
            cubin
        };
        cubin.map_err(|log| {
            let log = String::from_utf8_lossy(log.as_deref().unwrap_or(b"it gave no reason"));
            Error::Compile(log.trim_end_matches(['\0', '\n']).into())
        })
    }
}

impl Output {
    /// # Safety
    /// `program` must be alive, and come from the same library.
    unsafe fn fetch(&self, program: Program) -> Option<Vec<u8>> {
        let mut size = 0;
        // SAFETY: the caller vouches for `program`, and `bytes` has the size that NVRTC asked for.
        unsafe {
            ((self.size)(program, &mut size) == 0).then_some(())?;
            let mut bytes = vec![0; size];
            ((self.bytes)(program, bytes.as_mut_ptr()) == 0).then_some(bytes)
        }
    }
}
