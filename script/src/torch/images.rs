//! Convolution, padding and resizing in `torch.nn.functional`.

use lockstep_core::{Border, Conv, Interpolation, Operation, Resize, Scalar, Tensor, binding};
use lockstep_python::{Exception, Result, Value};

use super::argument::{Few, Unsupported, arguments, invalid, parameter_groups};
use super::autocast::{FullOnCuda, Low, Padded};
use super::call::bindings;
use super::elementwise::fitting;
use super::layout::image_like;

bindings! {
    static FUNCTIONS: Image;
    conv1d(input: Low, weight: Low, bias: Option<Low>, settings: Convolution) => {
        let _op = Operation::enter("conv1d");
        let (input, settings) = settings.resolve(&input, &weight)?;
        input.conv1d(&weight, bias.as_deref(), &settings)
    };
    conv2d(input: Low, weight: Low, bias: Option<Low>, settings: Convolution) => {
        let _op = Operation::enter("conv2d");
        let (input, settings) = settings.resolve(&input, &weight)?;
        input.conv2d(&weight, bias.as_deref(), &settings)
    };
    conv_transpose2d(
        input: Low,
        weight: Low,
        bias: Option<Low>,
        stride: Pair = [1; 2],
        padding: Pair = [0; 2],
        output_padding: Pair = [0; 2],
        groups: usize = 1,
        dilation: Pair = [1; 2],
    ) => {
        let settings = Conv::default().stride(stride).padding(padding).dilation(dilation);
        let settings = settings.output_padding(output_padding).groups(groups);
        input.conv_transpose2d(&weight, bias.as_deref(), &settings)
    };
    interpolate | upsample(
        input: FullOnCuda,
        size: Option<Few<usize>>,
        scale_factor: Option<Few<f64>>,
        mode: String = "nearest".into(),
        align_corners: Option<bool>,
        recompute_scale_factor: bool = false,
        _antialias: Unsupported,
    ) => {
        let (sizes, factors) = resized(&input, size, scale_factor)?;
        let settings = Resize::default().factors(factors.filter(|_| !recompute_scale_factor));
        interpolate(&input, &sizes, &mode, align_corners, settings)
    };
}

bindings! {
    static PADDING;
    pad(input: Padded, pad: Vec<i64>, mode: Option<String>, value: Scalar = Scalar::Int(0)) => {
        let (input, mode) = (input.0, mode.as_deref().unwrap_or("constant"));
        let result = padded(&input, &pad, mode, value)?;
        match mode {
            "constant" if pad.iter().all(|&width| width <= 0) => {
                binding::strided_like(result, &[input])
            }
            "circular" => result,
            _ => image_like(result, &input),
        }
    };
}

/// A number for height and one for width, which may be given as one.
pub(super) type Pair = [usize; 2];

enum Padding {
    Widths(Pair),
    /// As much as keeps the input's size.
    Same,
}

arguments! {
    Pair => |call, value| match Few::convert(call, value)?[..] {
        [both] => Ok([both; 2]),
        [height, width] => Ok([height, width]),
        _ => Err(Exception::type_error("expected one number or two")),
    };
    Padding => |call, value| match value.as_str() {
        None => Pair::convert(call, value).map(Self::Widths),
        Some("valid") => Ok(Self::Widths([0; 2])),
        Some("same") => Ok(Self::Same),
        Some(other) => Err(invalid("padding", other, "'same', 'valid' or numbers")),
    };
}

/// The parameters `stride`, `padding`, `dilation` and `groups`.
struct Convolution(Conv, Padding);

parameter_groups! {
    Convolution => |call| {
        let settings = Conv::default().stride(call.argument("stride")?.unwrap_or([1; 2]));
        let padding = call.argument("padding")?.unwrap_or(Padding::Widths([0; 2]));
        let settings = settings.dilation(call.argument("dilation")?.unwrap_or([1; 2]));
        Self(settings.groups(call.argument::<usize>("groups")?.unwrap_or(1)), padding)
    };
}

impl Convolution {
    /// The settings, and the input with the padding that they cannot express.
    fn resolve(self, input: &Tensor, weight: &Tensor) -> Result<(Tensor, Conv)> {
        let settings = match self {
            Self(settings, Padding::Widths(widths)) => {
                return Ok((input.clone(), settings.padding(widths)));
            }
            Self(settings, _) if settings.stride == [1; 2] => settings,
            _ => {
                return Err(Exception::runtime_error(
                    "padding='same' needs a stride of 1",
                ));
            }
        };
        let (mut widths, mut odd) = ([0; 2], Vec::new());
        for (side, taps) in [1, 0].into_iter().zip(weight.shape().iter().skip(2).rev()) {
            let total = settings.dilation[side].saturating_mul(taps.saturating_sub(1));
            widths[side] = total / 2;
            odd.push((0, i64::from(total % 2 == 1)));
        }
        let input = match odd.contains(&(0, 1)) {
            true => input.pad(&odd, 0)?,
            false => input.clone(),
        };
        Ok((input, settings.padding(widths)))
    }
}

fn padded(input: &Tensor, widths: &[i64], mode: &str, value: Scalar) -> Result<Tensor> {
    let (pairs, []) = widths.as_chunks() else {
        return Err(Exception::runtime_error("pad takes widths in pairs"));
    };
    let widths = Vec::from_iter(pairs.iter().map(|&pair| <(i64, i64)>::from(pair)));
    let (border, name) = match mode {
        "constant" => {
            fitting("pad", value.into(), input.dtype())?;
            return Ok(input.pad(&widths, value)?);
        }
        _ if value.to_f64() != 0.0 => return Err(invalid("mode", mode, "'constant' for a value")),
        "reflect" => (
            Border::Reflect,
            format!("ReflectionPad{}DBackward0", widths.len()),
        ),
        "replicate" => (
            Border::Replicate,
            format!("ReplicationPad{}DBackward0", widths.len()),
        ),
        "circular" => (Border::Circular, "CopySlices".into()),
        _ => {
            return Err(invalid(
                "mode",
                mode,
                "'constant', 'reflect', 'replicate' or 'circular'",
            ));
        }
    };
    Ok(binding::named(input.extend(&widths, border)?, name))
}

/// The sizes of the axes after batch and channel, and the factors that they came from, if any.
fn resized(
    input: &Tensor,
    size: Option<Few<usize>>,
    factors: Option<Few<f64>>,
) -> Result<(Vec<usize>, Option<Vec<f64>>)> {
    fn per_axis<T: Copy>(given: &[T], axes: usize) -> Result<Vec<T>> {
        match given {
            [all] if axes > 0 => Ok(vec![*all; axes]),
            _ if given.len() == axes && axes > 0 => Ok(given.to_vec()),
            _ => Err(Exception::value_error(format!(
                "the input has {axes} axes after batch and channel, but {} sizes were given",
                given.len()
            ))),
        }
    }
    let old = input.shape().get(2..).unwrap_or_default();
    match (size, factors) {
        (Some(size), None) => Ok((per_axis(&size, old.len())?, None)),
        (None, Some(factors)) => {
            let factors = per_axis(&factors, old.len())?;
            let scaled = |(&size, factor): (&usize, &f64)| (size as f64 * factor) as usize;
            Ok((
                old.iter().zip(&factors).map(scaled).collect(),
                Some(factors),
            ))
        }
        _ => Err(Exception::value_error("give one of size and scale_factor")),
    }
}

fn interpolate(
    input: &Tensor,
    sizes: &[usize],
    mode: &str,
    align_corners: Option<bool>,
    settings: Resize,
) -> Result<Tensor> {
    let (kind, name) = match (mode, sizes, align_corners) {
        ("nearest", _, None) => (Interpolation::Floor, "Nearest"),
        ("nearest-exact", _, None) => (Interpolation::Nearest, "NearestExact"),
        ("linear", [_], _) => (Interpolation::Linear, "Linear"),
        ("bilinear", [_, _], _) => (Interpolation::Linear, "Bilinear"),
        ("trilinear", [_, _, _], _) => (Interpolation::Linear, "Trilinear"),
        ("bicubic", [_, _], _) => (Interpolation::Cubic, "Bicubic"),
        ("area", &[height, width], None) => return Ok(input.adaptive_avg_pool2d([height, width])?),
        _ => {
            let (rank, aligned) = (input.rank(), align_corners.map(|_| " with align_corners"));
            let aligned = aligned.unwrap_or_default();
            let problem = format!("interpolate has no mode '{mode}'{aligned} for a {rank}D input");
            return Err(Exception::not_implemented(problem));
        }
    };
    let settings = settings
        .mode(kind)
        .align_corners(align_corners == Some(true));
    let name = format!("Upsample{name}{}DBackward0", sizes.len());
    Ok(binding::named(input.interpolate(sizes, &settings)?, name))
}
