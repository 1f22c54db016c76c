//! Runs a random program, and notes all that it reads.
//!
//! Floats that feed later instructions hold small whole numbers, on which arithmetic is exact in
//! any order. So results must be equal, and a comparison or an index can never flip by rounding.
//! Inexact results, such as a softmax or a gradient, are only looked at.

use std::fmt::Write;

use lockstep::{DType, Device, HostData, Result, Scalar, Shape, Tensor};

use super::instructions::INSTRUCTIONS;
use super::rng::Rng;

/// No element that is written in place, and none of a fresh tensor, is further from zero.
pub const SMALL: f64 = 8.0;
pub const MAX_ELEMENTS: usize = 100_000;

/// A tensor, and a bound on its magnitudes.
#[derive(Clone)]
pub struct Register {
    pub name: String,
    pub tensor: Tensor,
    pub bound: f64,
}

pub struct Machine<'a> {
    pub device: &'a Device,
    pub rng: Rng,
    pub registers: Vec<Register>,
    sizes: [usize; 3],
    names: usize,
    inexact: Vec<(String, Tensor)>,
    observations: Vec<Observation>,
    listing: String,
}

impl<'a> Machine<'a> {
    /// What the program read, and its text.
    pub fn run(device: &'a Device, sizes: [usize; 3], seeds: &[u64]) -> (Vec<Observation>, String) {
        let mut machine = Self {
            device,
            rng: Rng::new(0),
            registers: Vec::new(),
            sizes,
            names: 0,
            inexact: Vec::new(),
            observations: Vec::new(),
            listing: String::new(),
        };
        for &seed in seeds {
            machine.rng = Rng::new(seed);
            // A refused instruction does nothing, and must be refused alike everywhere.
            if let Err(error) = machine.rng.pick(INSTRUCTIONS)(&mut machine) {
                machine
                    .observations
                    .push(Observation::Refusal(error.to_string()));
            }
        }
        // Only some results stay alive, so that the others can fuse away or be overwritten.
        let mut kept = std::mem::take(&mut machine.registers);
        let mut rng = Rng::new(sizes.iter().sum::<usize>() as u64);
        let last = kept.pop();
        kept.retain(|_| rng.one_in(2));
        kept.extend(last);
        for register in kept {
            machine.read(&register.name, &register.tensor, true);
        }
        for (name, tensor) in std::mem::take(&mut machine.inexact) {
            machine.read(&name, &tensor, false);
        }
        (machine.observations, machine.listing)
    }

    pub fn note(&mut self, line: String) {
        writeln!(self.listing, "    {line}").expect("a string takes any text");
    }

    pub fn read(&mut self, name: &str, tensor: &Tensor, exact: bool) {
        self.observations.push(match tensor.to_data_blocking() {
            Ok(data) => Observation::Elements(name.into(), data, exact),
            Err(error) => Observation::Refusal(error.to_string()),
        });
    }

    pub fn size(&mut self) -> usize {
        self.rng.pick(&self.sizes)
    }

    pub fn axis(&mut self, tensor: &Tensor) -> isize {
        self.rng.below(tensor.rank()) as isize
    }

    pub fn dtype(&mut self) -> DType {
        match self.rng.one_in(2) {
            true => DType::F32,
            false => self.rng.pick(DType::ALL),
        }
    }

    /// A new tensor of whole numbers in `low..low + count`.
    pub fn numbers(&mut self, shape: &[usize], low: i64, count: usize) -> Result<Tensor> {
        let mut rng = Rng::new(self.rng.next_u64());
        let numbers = (0..shape.iter().product()).map(|_: usize| low + rng.below(count) as i64);
        Tensor::from_vec(numbers.collect(), shape, self.device)
    }

    pub fn fresh(&mut self, shape: &[usize], dtype: DType) -> Result<Register> {
        let numbers = self.numbers(shape, if dtype == DType::U8 { 0 } else { -4 }, 9)?;
        let mut tensor = numbers.to_dtype(dtype)?;
        if dtype == DType::F32 && self.rng.one_in(2) {
            tensor = tensor.with_grad()?;
        }
        self.define("fresh".into(), tensor, SMALL)
    }

    /// A recent tensor, or a new one.
    pub fn any(&mut self) -> Result<Register> {
        if !self.registers.is_empty() && !self.rng.one_in(8) {
            let back = self.rng.below(self.registers.len()).min(self.rng.below(6));
            return Ok(self.registers[self.registers.len() - 1 - back].clone());
        }
        let mut shape = self.sizes.to_vec();
        shape.rotate_left(self.rng.below(3));
        shape.truncate(self.rng.pick(&[0, 1, 2, 2, 2, 3, 3]));
        while Shape::from(&shape[..]).numel() > MAX_ELEMENTS {
            shape.pop();
        }
        let dtype = self.dtype();
        self.fresh(&shape, dtype)
    }

    /// A tensor that broadcasts to `like`.
    pub fn partner(&mut self, like: &Tensor) -> Result<Register> {
        let fits = |register: &&Register| register.tensor.expand(like.shape()).is_ok();
        let fitting: Vec<_> = self.registers.iter().filter(fits).cloned().collect();
        if !fitting.is_empty() && !self.rng.one_in(3) {
            return Ok(self.rng.pick(&fitting));
        }
        let narrowed = |&size: &usize| if self.rng.one_in(3) { 1 } else { size };
        let shape: Vec<_> = like.shape().iter().map(narrowed).collect();
        self.fresh(&shape, like.dtype())
    }

    /// `register` with elements no larger than [`SMALL`].
    pub fn small(&mut self, register: Register) -> Result<Register> {
        if register.bound <= SMALL || register.tensor.dtype() == DType::Bool {
            return Ok(register);
        }
        let dtype = register.tensor.dtype();
        let tensor = match dtype {
            DType::F16 | DType::BF16 => register.tensor.to_dtype(DType::F32)?.clamp(-1e4, 1e4)?,
            _ => register.tensor,
        };
        self.define(
            format!("{} % 7", register.name),
            tensor.fmod(7)?.to_dtype(dtype)?,
            SMALL,
        )
    }

    /// Names an exact result, brought back into the range where its type is exact if need be.
    pub fn define(&mut self, text: String, mut tensor: Tensor, bound: f64) -> Result<Register> {
        let half = matches!(tensor.dtype(), DType::F16 | DType::BF16);
        if half {
            tensor = tensor.detach();
        }
        let register = Register {
            name: self.declare(text, &tensor),
            tensor,
            bound: bound.max(SMALL),
        };
        if register.bound > if half { 16.0 } else { 256.0 }
            && register.tensor.dtype() != DType::Bool
        {
            return self.small(register);
        }
        if register.tensor.numel() <= MAX_ELEMENTS {
            self.registers.push(register.clone());
        }
        Ok(register)
    }

    /// Names a result that is compared within a tolerance, and never used.
    pub fn look_at(&mut self, text: String, tensor: Tensor) {
        let name = self.declare(text, &tensor);
        self.inexact.push((name, tensor.detach()));
    }

    fn declare(&mut self, text: String, tensor: &Tensor) -> String {
        self.names += 1;
        let name = format!("t{}", self.names);
        self.note(format!(
            "{name}: {} {} = {text}",
            tensor.dtype(),
            tensor.shape()
        ));
        name
    }
}

#[derive(Debug)]
pub enum Observation {
    /// A tensor's name and elements, and whether they are exact.
    Elements(String, HostData, bool),
    Refusal(String),
}

impl Observation {
    pub fn difference(want: &Self, got: &Self) -> Option<String> {
        let (name, want, got, exact) = match (want, got) {
            (Self::Elements(name, want, exact), Self::Elements(_, got, _))
                if want.len() == got.len() =>
            {
                (name, want, got, *exact)
            }
            (Self::Refusal(want), Self::Refusal(got)) if want == got => return None,
            _ => return Some(format!("wanted {want:?}, got {got:?}")),
        };
        let magnitudes = want.scalars().map(|number| number.to_f64().abs());
        let scale = magnitudes
            .filter(|number| number.is_finite())
            .fold(1.0, f64::max);
        // The only inexact results of half types are attention's, which is allowed two of their ulps.
        let slack = match want.dtype() {
            _ if exact => 0.0,
            DType::F16 => scale / 512.0,
            DType::BF16 => scale / 64.0,
            _ => 1e-4 * scale,
        };
        let agree = |(want, got): (Scalar, Scalar)| match (want, got) {
            (Scalar::Float(want), Scalar::Float(got)) => {
                want == got || (want - got).abs() <= slack || (want.is_nan() && got.is_nan())
            }
            _ => want == got,
        };
        let at = want
            .scalars()
            .zip(got.scalars())
            .position(|pair| !agree(pair))?;
        Some(format!(
            "{name}[{at}] is {:?}, not {:?}",
            got.get(at)?,
            want.get(at)?
        ))
    }
}
