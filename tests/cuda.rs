//! The CUDA back end: its queues, its memory, its errors and the corners of C.

use lockstep::{DType, Device, HostData, Result, Tensor};
use lockstep_core::backend::{
    Backend as _, BufferId, Failure, LibraryGemm, LibraryMatrix, StreamId, Usage,
};
use lockstep_cuda::{Cuda, Error};

use crate::support::{Backend, Folder, Outcome, Stop, Test, finish, nvrtc};

const DATA: BufferId = BufferId(0);
const STAGING: [BufferId; 2] = [BufferId(1), BufferId(2)];

pub fn tests() -> Vec<Test> {
    tests![
        a_missing_card_has_a_reason_and_a_remedy,
        nvrtc_reports_the_line_of_an_error,
        copies_keep_their_order_across_streams_and_threads,
        small_uploads_reach_their_first_reader_and_later_ones,
        running_out_of_memory_leaves_the_card_usable,
        a_misnamed_library_is_not_passed_over,
        a_system_copy_does_not_replace_the_library_that_was_found,
        the_library_declines_a_product_that_it_cannot_compute,
        a_damaged_cache_is_rebuilt,
        a_card_is_picked_by_its_number,
        auto_says_why_it_passed_over_a_card,
        tensors_may_have_more_than_two_billion_elements,
        arithmetic_that_c_leaves_undefined_follows_the_interpreter,
    ]
}

fn open() -> Outcome<Cuda> {
    Backend::Cuda.require()?;
    Ok(Cuda::open(0)?)
}

fn a_missing_card_has_a_reason_and_a_remedy() -> Outcome {
    let Err(Error::Unavailable { reason, remedy }) = lockstep_cuda::open(usize::MAX) else {
        return Err("there is no such card".into());
    };
    assert!(reason.contains("NVIDIA") && !remedy.is_empty(), "{reason}");
    Ok(())
}

fn nvrtc_reports_the_line_of_an_error() -> Outcome {
    nvrtc::require()?;
    let cubin = lockstep_cuda::compile(
        "__global__ void nothing() {}",
        lockstep_cuda::TYPICAL_ARCHITECTURE,
    )?;
    assert!(cubin.starts_with(b"\x7fELF"));
    let Err(Error::Compile(log)) =
        lockstep_cuda::compile("\n\nint x = missing;", lockstep_cuda::TYPICAL_ARCHITECTURE)
    else {
        return Err("that does not compile".into());
    };
    assert!(log.contains("(3)") && log.contains("missing"), "{log}");
    Ok(())
}

fn copies_keep_their_order_across_streams_and_threads() -> Outcome {
    let mut cuda = open()?;
    cuda.allocate(DATA, Usage::Storage, 40 << 20)?;
    for staging in STAGING {
        cuda.allocate(staging, Usage::ReadBack, 40 << 20)?;
    }
    // An inline upload, one that goes through the ring, and one that laps it.
    for length in [12, (64 << 10) + 4, (40 << 20) - 4] {
        let contents = [251, 241]
            .map(|period| -> Vec<_> { (0..length).map(|byte| (byte % period) as u8).collect() });
        let mut reads = Vec::new();
        for (turn, bytes) in contents.iter().enumerate() {
            let (writer, reader) = (StreamId(turn), StreamId(turn + 1));
            let mut queue = || {
                cuda.upload(writer, DATA, bytes)?;
                cuda.order(writer, reader)?;
                Ok::<_, Failure>(cuda.read(reader, &[(DATA, length)], STAGING[turn]))
            };
            let queued = std::thread::scope(|scope| scope.spawn(&mut queue).join());
            reads.push(queued.expect("queueing does not panic")?);
        }
        for (read, bytes) in reads.into_iter().zip(contents).rev() {
            assert!(pollster::block_on(read)? == bytes, "{length} bytes");
        }
    }
    Ok(())
}

/// Enough of them to lap the ring that first readers use, with nothing waited for on the way.
fn small_uploads_reach_their_first_reader_and_later_ones() -> Outcome {
    let device = Backend::Cuda.open()?;
    device.fill_with_junk(false);
    let mut results = Vec::new();
    for step in 0..1000 {
        let fresh = Tensor::from_vec(vec![step, -step, 7], [3], &device)?;
        for factor in [step, 2].into_iter().take(1 + usize::from(step % 5 == 0)) {
            results.push((fresh.mul(factor)?, [step, -step, 7].map(|x| x * factor)));
            device.submit_blocking()?;
        }
    }
    for (result, wanted) in results {
        assert_eq!(result.to_vec_blocking::<i32>()?, wanted);
    }
    Ok(())
}

fn running_out_of_memory_leaves_the_card_usable() -> Outcome {
    let mut cuda = open()?;
    let most = cuda.capabilities().max_buffer_bytes;
    let refused = cuda.allocate(BufferId(9), Usage::Storage, most);
    assert_eq!(refused, Err(Failure::OutOfMemory));
    cuda.allocate(DATA, Usage::Storage, 256)?;
    cuda.allocate(STAGING[0], Usage::ReadBack, 256)?;
    cuda.upload(StreamId(0), DATA, b"fine")?;
    let read = cuda.read(StreamId(0), &[(DATA, 4)], STAGING[0]);
    cuda.free(DATA);
    cuda.free(STAGING[0]);
    assert_eq!(pollster::block_on(read)?, b"fine");
    Ok(())
}

const SCRIPT: &str = "import torch\nprint((torch.tensor([1.0, 2.0]) * 3).sum().item())\n";
const RUN: &str = "run script.py --backend cuda";

fn a_misnamed_library_is_not_passed_over() -> Outcome {
    Backend::Cuda.require()?;
    let folder = Folder::with_script(SCRIPT)?;
    for variable in ["LOCKSTEP_NVRTC", "LOCKSTEP_CUBLASLT"] {
        let mut command = folder.command(RUN);
        finish(command.env(variable, folder.path("absent")))?
            .exited(2)
            .says(variable);
    }
    Ok(())
}

fn with_library() -> Outcome<Cuda> {
    let cuda = open()?;
    match cuda.capabilities().library {
        Some(_) => Ok(cuda),
        None => Err(Stop::Skipped("skipped: it needs cuBLASLt".into())),
    }
}

/// The impostor is this process's own maths library, under the name that a toolkit's link has.
fn a_system_copy_does_not_replace_the_library_that_was_found() -> Outcome {
    with_library()?;
    let folder = Folder::with_script(
        "import torch\nx = torch.eye(8).double() * 2\nprint((x @ x).sum().item())",
    )?;
    let Ok(maps) = std::fs::read_to_string("/proc/self/maps") else {
        return Err(Stop::Skipped("skipped: it needs Linux".into()));
    };
    let libm = maps
        .split_whitespace()
        .find(|word| word.contains("/libm.so"));
    std::fs::copy(
        libm.ok_or("libm is not loaded")?,
        folder.path("libcublasLt.so"),
    )?;
    let usual = std::env::var("LD_LIBRARY_PATH").unwrap_or_default();
    let mut command = folder.command(&format!("{RUN} --profile"));
    command.env(
        "LD_LIBRARY_PATH",
        format!("{}:{usual}", folder.path("").display()),
    );
    let run = finish(&mut command)?.success();
    let printed = run.stdout + &run.stderr;
    assert!(
        printed.contains("32.0") && printed.contains("cuBLASLt NN"),
        "{printed}"
    );
    Ok(())
}

fn the_library_declines_a_product_that_it_cannot_compute() -> Outcome {
    let mut cuda = with_library()?;
    let product = |leading| {
        let matrix = LibraryMatrix {
            offset: 0,
            transposed: false,
            leading,
            batch_stride: 0,
        };
        LibraryGemm {
            precision: Default::default(),
            dtype: DType::F32,
            batch: 1,
            m: 64,
            n: 64,
            k: 64,
            a: matrix,
            b: matrix,
            epilogue: None,
        }
    };
    assert!(!cuda.accepts(&product(8)), "its rows overlap");
    assert!(cuda.accepts(&product(64)));
    Ok(())
}

fn a_card_is_picked_by_its_number() -> Outcome {
    Backend::Cuda.require()?;
    let folder = Folder::with_script(SCRIPT)?;
    let cards = lockstep_cuda::cards()?.len();
    let on_card = |number| folder.run(&format!("{RUN}:{number}"));
    assert_eq!(on_card(cards - 1)?.success().stdout, "9.0\n");
    let refusal = format!("no NVIDIA card number {cards}");
    on_card(cards)?.exited(2).says(&refusal);
    Ok(())
}

fn auto_says_why_it_passed_over_a_card() -> Outcome {
    Backend::Cuda.require()?;
    let folder = Folder::with_script(SCRIPT)?;
    for words in [
        "run script.py",
        "parity script.py --backend cpu",
        "record script.py --backend auto -o run",
    ] {
        let mut command = folder.command(words);
        let run = finish(command.env("LOCKSTEP_NVRTC", folder.path("absent")))?;
        run.success().says("CUDA is not used").says("pip install");
    }
    Ok(())
}

/// Positions pass 2^32 too. Every expected value follows from the pattern 0, 1, 2, 0, 1, 2...
fn tensors_may_have_more_than_two_billion_elements() -> Outcome {
    const ROWS: i64 = 1_500_000_000;
    const LEN: i64 = 3 * ROWS;
    let device = Backend::Cuda.open()?;
    device.fill_with_junk(false);
    if lockstep_cuda::cards()?[0].memory_bytes < 16 << 30 {
        return Err(Stop::Skipped("skipped: it needs 16 GiB".into()));
    }
    let positions = Tensor::arange(0, LEN, 1, DType::I64, &device)?;
    let pattern = positions.remainder(3)?.to_dtype(DType::I8)?;
    drop(positions);
    device.synchronize_blocking()?;
    let item = |tensor: Result<Tensor>| tensor?.item_blocking::<i64>();
    assert_eq!(item(pattern.sum(..))?, LEN);
    let columns = pattern.reshape([ROWS as usize, 3])?.sum(0)?;
    assert_eq!(columns.to_vec_blocking::<i64>()?, [0, ROWS, 2 * ROWS]);

    let far = (Tensor::from_vec(vec![1 << 31, 1 << 32, LEN - 1], [3], &device)? + 0)?;
    let at_far = |tensor: &Tensor| tensor.index_select(0, &far)?.to_vec_blocking::<i64>();
    assert_eq!(at_far(&pattern)?, [2, 1, 2]);
    assert_eq!(at_far(&pattern.flip([0])?)?, [0, 1, 0]);
    pattern.select(0, LEN - 2)?.add_(6)?;
    assert_eq!(item(pattern.argmax(0))?, LEN - 2);
    let added = pattern.index_add(0, &far, &Tensor::ones([3], DType::I8, &device)?)?;
    assert_eq!(at_far(&added)?, [3, 2, 3]);
    Ok(())
}

fn a_damaged_cache_is_rebuilt() -> Outcome {
    Backend::Cuda.require()?;
    let folder = Folder::with_script(SCRIPT)?;
    let run = || -> Outcome {
        let mut command = folder.command(RUN);
        let finished = finish(command.env("LOCKSTEP_CACHE", folder.path("cache")))?;
        assert_eq!(finished.success().stdout, "9.0\n");
        Ok(())
    };
    run()?;
    let entry = folder.path("cache/cuda").read_dir()?.next();
    let path = entry.ok_or("nothing was cached")??.path();
    let whole = std::fs::read(&path)?;
    std::fs::write(&path, &whole[..whole.len() / 2])?;
    run()?;
    assert_eq!(std::fs::metadata(&path)?.len(), whole.len() as u64);
    Ok(())
}

fn arithmetic_that_c_leaves_undefined_follows_the_interpreter() -> Outcome {
    let want = corners(&Device::cpu())?;
    let got = corners(&Backend::Cuda.open()?)?;
    for ((name, want), (_, got)) in want.iter().zip(&got) {
        // As text, NaN equals NaN and the two zeros differ.
        let text = |data: &HostData| format!("{:?}", Vec::from_iter(data.scalars()));
        assert_eq!(text(got), text(want), "{name}");
    }
    Ok(())
}

/// Conversions and arithmetic on extreme values, with vector accesses and without.
fn corners(device: &Device) -> Result<Vec<(String, HostData)>> {
    let (nan, infinity) = (f64::NAN, f64::INFINITY);
    let floats = [
        nan, infinity, -infinity, 3e9, -1e19, 65520.0, 1.00390625, -1e-7,
    ];
    let integers = [
        i64::MIN,
        i64::MAX,
        i32::MIN.into(),
        i32::MAX.into(),
        -1,
        501,
        -129,
        7,
    ];
    let mut results = Vec::new();
    for &dtype in DType::ALL {
        let length = if dtype.size() == 2 { 7 } else { 8 };
        let x = match dtype.is_float() {
            true => Tensor::from_vec(floats[..length].to_vec(), [length], &Device::cpu())?,
            false => Tensor::from_vec(integers[..length].to_vec(), [length], &Device::cpu())?,
        };
        let x = x.to_dtype(dtype)?.to_device_blocking(device)?;
        let mut outputs = Vec::new();
        for &to in DType::ALL {
            outputs.push((to.name(), x.to_dtype(to)?));
        }
        let column = x.unsqueeze(1)?;
        outputs.push(("maximum", column.maximum(&x)?));
        outputs.push(("minimum", column.minimum(&x)?));
        if matches!(dtype, DType::I32 | DType::I64) {
            let divisor = x.masked_fill(&x.eq(0)?, 1)?;
            outputs.push(("overflow", column.add(&x)?.gt(&column)?));
            outputs.push(("product", column.mul(&x)?));
            outputs.push(("quotient", column.trunc_divide(&divisor)?));
            outputs.push(("remainder", column.fmod(&divisor)?));
            outputs.push(("negative magnitude", x.abs()?.lt(0)?));
        }
        for (name, output) in outputs {
            results.push((format!("{dtype}: {name}"), output.to_data_blocking()?));
        }
    }
    Ok(results)
}
