//! Launches, order and failures.

use lockstep_core::backend::{BufferId, Command, Failure, KernelId, Usage};
use lockstep_core::ir::{
    Access, Array, Builtin, Expr, ExprKind, Kernel, Memory, Number, Stmt, Storage, Unary, legalize,
};
use lockstep_webgpu::{portable_capabilities, print};
use pollster::block_on;

use super::runner::*;
use crate::support::{Backend, Outcome, Test};

pub fn tests() -> Vec<Test> {
    let mut tests = tests![
        a_bound_is_checked_only_if_there_are_spare_threads,
        a_shader_grows_in_proportion_to_its_kernel,
        a_comment_cannot_become_code,
    ];
    tests.extend(on_backends!(Backend::GPUS =>
        a_split_launch_runs_each_workgroup_once_with_its_barriers,
        parameters_are_read_at_their_offset,
        uploads_and_frees_do_not_overtake_launches,
        an_abandoned_read_leaves_its_staging_usable,
    ));
    tests.extend(on_backends!([Backend::WebGpu] =>
        failures_name_their_step_and_leave_the_device_usable,
    ));
    tests
}

/// `data[1][i] += data[0][i]`.
fn accumulate() -> Kernel {
    let [addend, sum] = [0, 1].map(|buffer| load(buffer, Number::U32, position()));
    let buffers = [(Storage::U32, Access::Read), (Storage::U32, Access::Write)];
    kernel(&buffers, vec![store(1, position(), sum + addend)])
}

fn words(value: u32) -> Vec<u8> {
    value.to_le_bytes().repeat(THREADS as usize)
}

fn a_split_launch_runs_each_workgroup_once_with_its_barriers(backend: Backend) -> Outcome {
    let workgroups = 65_537;
    let (group, thread) = (builtin(Builtin::WorkgroupX), builtin(Builtin::Thread));
    let at = &group * word(2) + &thread;
    let neighbours = ExprKind::Load(Memory::Shared(0), &thread ^ word(1));
    let sum = load(0, Number::U32, at.clone()) + Expr::new(Number::U32, neighbours);
    let share = Stmt::Store {
        memory: Memory::Shared(0),
        index: thread,
        value: at.clone(),
    };
    let body = vec![share, Stmt::Barrier, store(0, at, sum)];
    let mut kernel = kernel(&[(Storage::U32, Access::Write)], body);
    kernel.threads = 2;
    kernel.shared.push(Array {
        name: "shared".into(),
        ty: Number::U32.into(),
        length: 2,
        atomic: false,
    });

    let mut runner = Runner::open(backend)?;
    let count = 2 * workgroups as usize + 4;
    let out = runner.upload(Usage::Storage, &vec![0; 4 * count]);
    let compiled = runner.compile(kernel, workgroups.into());
    if backend == Backend::WebGpu {
        assert_eq!(compiled.1, [32_769, 2]);
    }
    runner.launch(compiled, &[out]);
    let expected = Vec::from_iter((0..2 * workgroups).map(|at| at ^ 1).chain([0; 4]));
    assert!(runner.read::<u32>(out, count) == expected);
    Ok(())
}

fn a_bound_is_checked_only_if_there_are_spare_threads() -> Outcome {
    let checks = |threads| {
        let (kernel, _) = legalize(
            kernel(&[], vec![bound(threads)]),
            2,
            &portable_capabilities(),
        );
        print(&kernel).matches("return;").count()
    };
    assert_eq!([checks(2 * THREADS), checks(2 * THREADS - 1)], [0, 1]);
    Ok(())
}

fn a_shader_grows_in_proportion_to_its_kernel() -> Outcome {
    let length = |depth| {
        let mut at = cast(&position(), Number::I64);
        for _ in 0..depth {
            let x = unary(Unary::Tanh, &load(0, Number::F32, at));
            at = unary(Unary::Abs, &cast(&x, Number::I64));
        }
        let buffers = [(Storage::F16, Access::Read), (Storage::U8, Access::Write)];
        let body = vec![store(1, at, literal(Number::I32, 1))];
        print(&legalize(kernel(&buffers, body), 1, &portable_capabilities()).0).len()
    };
    assert!(length(20) < 2 * length(10));
    Ok(())
}

fn a_comment_cannot_become_code() -> Outcome {
    let mut kernel = accumulate();
    kernel.comment = "one\ntwo\rthree\u{2028}four\u{85}five\0".into();
    assert!(print(&kernel).starts_with("// one two three four five \n"));
    Ok(())
}

fn parameters_are_read_at_their_offset(backend: Backend) -> Outcome {
    let parameter = |number, at| cast(&Expr::new(number, ExprKind::Parameter(at)), Number::I64);
    let sum = parameter(Number::F32, 0)
        + parameter(Number::Bool, 1)
        + parameter(Number::I32, 2)
        + parameter(Number::I64, 4);
    let buffers = [(Storage::F32, Access::Read), (Storage::I64, Access::Write)];
    let mut kernel = kernel(&buffers, vec![store(1, position(), sum)]);
    kernel.parameter_words = 6;

    let mut runner = Runner::open(backend)?;
    let mut values = vec![u32::MAX; 64];
    values.extend([300f32.to_bits(), 1, -20i32 as u32, 0, 4000, 1]);
    let parameters = runner.upload(Usage::Parameters, bytemuck::cast_slice(&values));
    let [unused, out] = [(); 2].map(|()| runner.allocate(Usage::Storage, 512));
    let (kernel, grid) = runner.compile(kernel, 1);
    let command = Command::Kernel {
        kernel,
        grid,
        buffers: &[unused, out],
        parameters: Some((parameters, 256)),
    };
    runner.backend.launch(STREAM, &[command]).unwrap();
    assert_eq!(runner.read::<i64>(out, 1), [(1 << 32) + 4281]);
    Ok(())
}

fn uploads_and_frees_do_not_overtake_launches(backend: Backend) -> Outcome {
    let mut runner = Runner::open(backend)?;
    let compiled = runner.compile(accumulate(), 1);
    let [addend, sum] = [(); 2].map(|()| runner.upload(Usage::Storage, &words(0)));
    for step in 1..=100 {
        runner.backend.upload(STREAM, addend, &words(step)).unwrap();
        runner.launch(compiled, &[addend, sum]);
    }
    runner.backend.upload(STREAM, addend, &words(7)).unwrap();
    runner.backend.free(addend);
    runner.backend.discard(compiled.0);
    assert_eq!(runner.read::<u32>(sum, 2), [5050; 2]);
    Ok(())
}

fn an_abandoned_read_leaves_its_staging_usable(backend: Backend) -> Outcome {
    let mut runner = Runner::open(backend)?;
    let data = runner.upload(Usage::Storage, &[1, 2, 3, 4, 5, 6, 7, 8]);
    let staging = runner.allocate(Usage::ReadBack, 12);
    let from = [(data, 4), (data, 0), (data, 8)];
    drop(runner.backend.read(STREAM, &from, staging));
    let bytes = block_on(runner.backend.read(STREAM, &from, staging));
    assert_eq!(bytes.unwrap(), [1, 2, 3, 4, 1, 2, 3, 4, 5, 6, 7, 8]);
    assert_eq!(
        block_on(runner.backend.read(STREAM, &[], staging)),
        Ok(vec![])
    );
    Ok(())
}

fn failures_name_their_step_and_leave_the_device_usable(backend: Backend) -> Outcome {
    let mut runner = Runner::open(backend)?;
    let ill_typed = store(0, position(), literal(Number::F32, 0));
    let bad = kernel(&[(Storage::U32, Access::Write)], vec![ill_typed]);
    let batch = [(KernelId(100), &accumulate()), (KernelId(101), &bad)];
    let failure = runner.backend.compile(&batch).unwrap_err();
    assert!(
        matches!(failure, Failure::Step { index: 1, .. }),
        "{failure}"
    );

    let huge = runner
        .backend
        .allocate(BufferId(100), Usage::Storage, 1 << 50);
    assert!(huge.is_err());

    let compiled @ (kernel, grid) = runner.compile(accumulate(), 1);
    let [addend, sum] = [(); 2].map(|()| runner.upload(Usage::Storage, &words(3)));
    let (aliased, short) = ([sum, sum], [sum]);
    for buffers in [&aliased[..], &short, &[BufferId(100), sum]] {
        let command = Command::Kernel {
            kernel,
            grid,
            buffers,
            parameters: None,
        };
        assert!(runner.backend.launch(STREAM, &[command]).is_err());
    }
    assert!(runner.backend.upload(STREAM, sum, &[0; 512]).is_err());

    runner.launch(compiled, &[addend, sum]);
    assert_eq!(block_on(runner.backend.fence(STREAM)), Ok(()));
    assert_eq!(runner.read::<u32>(sum, 1), [6]);
    Ok(())
}
