//! How each primitive passes on the uncertainty of its inputs.

use super::bounds::{Interval, distance, evaluate, magnitude};
use crate::graph::{Binary, Combine, Primitive, Reduction, Unary};
use crate::interpreter::{self, Array};
use crate::{DType, Result, Shape};

/// How far the inputs' radii, and a sum's own rounding, can move each element of the result.
pub(super) fn spread(
    primitive: &Primitive,
    (dtype, shape): (DType, &Shape),
    inputs: &[&Interval],
    error: f64,
) -> Result<Vec<f64>> {
    let same = |arrays| evaluate(primitive, arrays, shape);
    let terms = |input: usize| inputs[input].map(|x, radius| radius + error * magnitude(x));
    let unsure =
        |index: &Interval| index.map(|_, radius| if radius > 0.0 { f64::INFINITY } else { 0.0 });
    Ok(match primitive {
        Primitive::Input | Primitive::Constant(_) | Primitive::Parameter(_) | Primitive::Iota => {
            vec![0.0; shape.numel()]
        }
        // Its blocks are host data.
        Primitive::Dequantize(_) => vec![0.0; shape.numel()],
        Primitive::View(_) | Primitive::Write(_) => same(
            inputs
                .iter()
                .map(|input| input.radii())
                .collect::<Result<_>>()?,
        )?,
        Primitive::Materialize
        | Primitive::Check(_)
        | Primitive::Unary(Unary::Sin | Unary::Cos | Unary::Not) => (0..shape.numel())
            .map(|at| inputs[0].radius_at(at))
            .collect(),
        Primitive::Cast => {
            let reals = inputs[0].reals()?.into_iter().enumerate();
            reals
                .map(|(at, x)| after_cast(x, inputs[0].radius_at(at), dtype))
                .collect()
        }
        Primitive::Bitcast => unsure(inputs[0])?.into_data()?.words::<f64>().to_vec(),
        Primitive::Unary(_) => corners(primitive, inputs)?,
        Primitive::Binary(op) => binary(*op, dtype, inputs, error)?,
        Primitive::Select => {
            let (test, yes, no) = (inputs[0].reals()?, inputs[1].reals()?, inputs[2].reals()?);
            let choose = |at: usize| {
                let [uncertainty, if_true, if_false] =
                    [0, 1, 2].map(|input| inputs[input].radius_at(at));
                match (uncertainty > 0.0, test[at] != 0.0) {
                    (true, _) => distance(yes[at], no[at]) + if_true + if_false,
                    (false, true) => if_true,
                    (false, false) => if_false,
                }
            };
            (0..shape.numel()).map(choose).collect()
        }
        Primitive::Gather { axis } => {
            let mut radius = same(vec![inputs[0].radii()?, inputs[1].array.clone()])?;
            let inner: usize = inputs[0].shape[axis + 1..].iter().product();
            let uncertainties = unsure(inputs[1])?.into_data()?;
            for (slice, uncertainty) in radius
                .chunks_mut(inner)
                .zip(uncertainties.words::<f64>().iter().cycle())
            {
                slice.iter_mut().for_each(|radius| *radius += uncertainty);
            }
            radius
        }
        Primitive::Scatter { .. } if inputs[1].radius.is_some() => {
            vec![f64::INFINITY; shape.numel()]
        }
        Primitive::Scatter { combine, .. } => {
            debug_assert!(*combine == Combine::Add || error == 0.0);
            same(vec![terms(0)?, inputs[1].array.clone(), terms(2)?])?
        }
        Primitive::Reduce { op, axes } => {
            let with = |op| Primitive::Reduce { op, axes: *axes };
            running(*op, with, inputs[0], shape, error)?
        }
        Primitive::Scan(op) => running(*op, Primitive::Scan, inputs[0], shape, error)?,
        Primitive::ArgSort { .. } => ties(primitive, inputs[0], shape)?,
        Primitive::Attention { .. } => unreachable!("its recipe is followed instead"),
        Primitive::Matmul(_) | Primitive::Convolution(_) => {
            let widest = inputs[1].map(|x, radius| magnitude(x) + radius)?;
            let mut radius = same(vec![terms(0)?, widest])?;
            if inputs[1].radius.is_some() {
                let more = same(vec![
                    inputs[0].map(|x, _| magnitude(x))?,
                    inputs[1].radii()?,
                ])?;
                radius
                    .iter_mut()
                    .zip(more)
                    .for_each(|(radius, more)| *radius += more);
            }
            radius
        }
    })
}

fn binary(op: Binary, dtype: DType, inputs: &[&Interval], error: f64) -> Result<Vec<f64>> {
    let (left, right) = (inputs[0].reals()?, inputs[1].reals()?);
    let direct = |at: usize| {
        let (x, y, rx, ry) = (
            left[at],
            right[at],
            inputs[0].radius_at(at),
            inputs[1].radius_at(at),
        );
        let either = |uncertainty: bool| f64::from(u8::from(uncertainty));
        match op {
            // Against the operands and not the result, since a compiler may reassociate.
            Binary::Add | Binary::Sub => rx + ry + error * (magnitude(x) + magnitude(y)),
            // Zero times infinity is NaN, so it matters whether a factor is quite either.
            Binary::Mul if may_be_nan((x, rx), (y, ry)) || may_be_nan((y, ry), (x, rx)) => {
                f64::INFINITY
            }
            Binary::Mul => scaled(rx, magnitude(y) + ry) + scaled(ry, magnitude(x)),
            _ if rx + ry == 0.0 => 0.0,
            Binary::Eq | Binary::Ne | Binary::Lt | Binary::Le => either(distance(x, y) <= rx + ry),
            Binary::And if dtype == DType::Bool => either(x + rx > 0.0 && y + ry > 0.0),
            Binary::Or if dtype == DType::Bool => either(x - rx < 1.0 && y - ry < 1.0),
            Binary::Div | Binary::Rem if y.abs() > ry && dtype.is_float() => 0.0,
            // Its sign, and whether it is a number at all, hang on the exponent's last digit.
            Binary::Pow if x < 0.0 && ry > 0.0 => f64::INFINITY,
            Binary::Max | Binary::Min | Binary::Pow => 0.0,
            _ if dtype == DType::Bool => 1.0,
            _ => f64::INFINITY,
        }
    };
    let mut radius: Vec<_> = (0..left.len()).map(direct).collect();
    if matches!(
        op,
        Binary::Div | Binary::Rem | Binary::Max | Binary::Min | Binary::Pow
    ) {
        let reach = corners(&Primitive::Binary(op), inputs)?;
        radius
            .iter_mut()
            .zip(reach)
            .for_each(|(radius, reach)| *radius += reach);
    }
    Ok(radius)
}

/// Whether rounding decides if a product is NaN. Each factor comes with its radius.
fn may_be_nan((large, large_radius): (f64, f64), (small, small_radius): (f64, f64)) -> bool {
    let unbounded = large.is_infinite() || large_radius.is_infinite();
    unbounded && small.abs() <= small_radius && large_radius + small_radius > 0.0
}

/// How far an elementwise function moves when its inputs go to the ends of their intervals.
fn corners(primitive: &Primitive, inputs: &[&Interval]) -> Result<Vec<f64>> {
    let shape = &inputs[0].shape;
    let mut reach = vec![0.0_f64; shape.numel()];
    if inputs.iter().all(|input| input.radius.is_none()) {
        return Ok(reach);
    }
    let at = |sign: &dyn Fn(usize) -> f64| {
        let moved = |(side, input): (usize, &&Interval)| {
            input.map(|x, radius| x + scaled(sign(side), radius))
        };
        evaluate(
            primitive,
            inputs
                .iter()
                .enumerate()
                .map(moved)
                .collect::<Result<_>>()?,
            shape,
        )
    };
    let centre = at(&|_| 0.0)?;
    for corner in 0..1 << inputs.len() {
        let moved = at(&|side| if corner >> side & 1 == 1 { 1.0 } else { -1.0 })?;
        for ((reach, centre), moved) in reach.iter_mut().zip(&centre).zip(moved) {
            *reach = reach.max(distance(*centre, moved));
        }
    }
    Ok(reach)
}

/// For a reduction or a scan, which `with` builds for any operator.
fn running(
    op: Reduction,
    with: impl Fn(Reduction) -> Primitive,
    input: &Interval,
    shape: &Shape,
    error: f64,
) -> Result<Vec<f64>> {
    let over = |op, terms: Array| evaluate(&with(op), vec![terms], shape);
    match op {
        Reduction::Sum => over(op, input.map(|x, radius| radius + error * magnitude(x))?),
        Reduction::Max | Reduction::Min => {
            let moved = |sign: f64| over(op, input.map(|x, radius| x + sign * radius)?);
            let ends = moved(-1.0)?.into_iter().zip(moved(1.0)?);
            Ok(ends.map(|(low, high)| distance(low, high)).collect())
        }
        Reduction::Product => {
            let widest = over(op, input.map(|x, radius| magnitude(x) + radius)?)?;
            let plain = over(op, input.map(|x, _| magnitude(x))?)?;
            Ok(widest
                .iter()
                .zip(plain)
                .map(|(widest, plain)| widest * (1.0 + error) - plain)
                .collect())
        }
    }
}

/// A place in a sorted row is uncertain if its key is within reach of a neighbour's.
fn ties(sort: &Primitive, keys: &Interval, shape: &Shape) -> Result<Vec<f64>> {
    let order = interpreter::evaluate(sort, vec![keys.array.clone()], DType::I64, &keys.shape)?;
    let (order, reals) = (order.array.into_data()?, keys.reals()?);
    let length = keys.shape.last().copied().unwrap_or(1);
    let mut radius = vec![0.0; reals.len()];
    for (start, order) in (0..)
        .step_by(length)
        .zip(order.words::<i64>().chunks(length))
    {
        let widest = (start..start + length)
            .map(|at| keys.radius_at(at))
            .fold(0.0, f64::max);
        let key = |place: usize| reals[start + order[place] as usize];
        for place in (1..length).filter(|_| widest > 0.0) {
            if distance(key(place - 1), key(place)) <= 2.0 * widest {
                radius[start + place - 1..=start + place].fill(f64::INFINITY);
            }
        }
    }
    let wanted = shape.last().copied().unwrap_or(1);
    Ok(radius
        .chunks(length)
        .flat_map(|row| &row[..wanted])
        .copied()
        .collect())
}

fn after_cast(x: f64, radius: f64, dtype: DType) -> f64 {
    match dtype {
        _ if radius == 0.0 || dtype.is_float() => radius,
        DType::Bool => f64::from(u8::from(x.abs() <= radius)),
        _ if distance((x - radius).trunc(), (x + radius).trunc()) == 0.0 => 0.0,
        // The narrow types wrap, so a step of one can be any distance.
        DType::U8 | DType::I8 | DType::I16 => f64::INFINITY,
        _ => radius + 1.0,
    }
}

/// A product in which zero beats infinity.
fn scaled(x: f64, y: f64) -> f64 {
    if x == 0.0 || y == 0.0 { 0.0 } else { x * y }
}
