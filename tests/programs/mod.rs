//! Random programs give the same results compiled as on the CPU interpreter, which shares nothing
//! with the compiler.
//!
//! `LOCKSTEP_PROGRAMS=5000` runs that many, and `LOCKSTEP_PROGRAMS=17..18` those seeds.

mod instructions;
mod machine;
mod rng;

use std::ops::Range;

use lockstep::Device;
use machine::{Machine, Observation};
use rng::Rng;

use crate::support::{Backend, Outcome, Spy, Test, test};

const QUICK: Range<u64> = 0..48;
/// Seeds are dealt out to this many tests, so that they run in parallel.
const SHARES: u64 = 8;

pub fn tests() -> Vec<Test> {
    let shares = Backend::GPUS
        .into_iter()
        .flat_map(|backend| (0..SHARES).map(move |share| (backend, share)));
    let named = |(backend, share)| {
        let name = format!("programs::match_the_interpreter::{backend}::{share}");
        test(&name, move || match_the_interpreter(backend, share))
    };
    let in_chunks = Backend::NATIVE.into_iter().map(|backend| {
        let name = format!("programs::match_it_in_chunks::{backend}");
        test(&name, move || match_it_in_chunks(backend))
    });
    shares.map(named).chain(in_chunks).collect()
}

fn match_the_interpreter(backend: Backend, share: u64) -> Outcome {
    let open = || match backend {
        Backend::WebGpu if share % 2 == 1 => backend.open_at_default_limits(),
        // Even a small product is then worth our own kernel on tensor cores, where there are any.
        _ if share % 4 == 2 => {
            Ok(Spy::claiming(backend, |it| (it.multiprocessors, it.library) = (1, None))?.1)
        }
        _ => backend.open(),
    };
    hold(
        seeds()?.filter(|seed| seed % SHARES == share),
        open,
        |_, _| (),
    )
}

/// With buffers so small that a program's larger tensors take several.
fn match_it_in_chunks(backend: Backend) -> Outcome {
    let seeds = seeds()?;
    let (open, end): (&dyn Fn() -> _, _) = match backend {
        Backend::Cpu => (
            &|| Ok(Device::separate_cpu()),
            seeds.end + 8 * (seeds.end - seeds.start),
        ),
        _ => (
            &|| backend.open(),
            seeds.start + (seeds.end - seeds.start).div_ceil(SHARES),
        ),
    };
    hold(seeds.start..end, open, |device, program| {
        let mut sizes = program.sizes;
        sizes.sort_unstable();
        device.limit_buffers((sizes[2] * (2 + sizes[1] * sizes[0] / 8)).max(512));
    })
}

fn hold(
    seeds: impl Iterator<Item = u64>,
    open: impl Fn() -> Outcome<Device>,
    prepare: fn(&Device, &Program),
) -> Outcome {
    let difference = |program: &Program, device: &Device| {
        prepare(device, program);
        program.difference(device)
    };
    let device = open()?;
    for seed in seeds {
        let mut program = Program::new(seed);
        let Some(mut problem) = difference(&program, &device) else {
            continue;
        };
        // Any subset of the instructions is a program too.
        for position in (0..program.instructions.len()).rev() {
            let removed = program.instructions.remove(position);
            match difference(&program, &open()?) {
                Some(smaller) => problem = smaller,
                None => program.instructions.insert(position, removed),
            }
        }
        return Err(format!("seed {seed}: {problem}").into());
    }
    Ok(())
}

fn seeds() -> Outcome<Range<u64>> {
    let Ok(setting) = std::env::var("LOCKSTEP_PROGRAMS") else {
        return Ok(QUICK);
    };
    let (start, end) = setting.split_once("..").unwrap_or(("0", &setting));
    Ok(start.parse()?..end.parse()?)
}

struct Program {
    /// The sizes that its tensors are made of.
    sizes: [usize; 3],
    /// How often it runs, with the first size one larger each time, which makes that a parameter.
    rounds: usize,
    /// The seed of each.
    instructions: Vec<u64>,
}

impl Program {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::new(seed);
        let long = rng.pick(&[1, 2, 3, 4, 7, 16, 33, 64, 257, 300, 1030, 20001]);
        let other = |rng: &mut Rng| rng.pick(&[1, 2, 3, 4, 4, 5, 8, 12, 31, 36]);
        let mut sizes = [long, other(&mut rng), other(&mut rng)];
        if rng.one_in(16) {
            sizes[2] = 0;
        }
        sizes.rotate_left(rng.below(3));
        Self {
            sizes,
            rounds: if rng.one_in(4) { 3 } else { 1 },
            instructions: (0..4 + rng.below(20)).map(|_| rng.next_u64()).collect(),
        }
    }

    /// The first result that differs, with the program as it ran.
    fn difference(&self, device: &Device) -> Option<String> {
        (0..self.rounds).find_map(|round| {
            let [first, second, third] = self.sizes;
            let run =
                |device| Machine::run(device, [first + round, second, third], &self.instructions);
            let cpu = Device::cpu();
            let ((wanted, listing), (got, _)) = (run(&cpu), run(device));
            let mut pairs = wanted.iter().zip(&got);
            let problem = pairs.find_map(|(want, got)| Observation::difference(want, got));
            let uneven =
                (wanted.len() != got.len()).then(|| "the runs took different paths".into());
            Some(format!(
                "{}, in round {round} of\n{listing}",
                problem.or(uneven)?
            ))
        })
    }
}
