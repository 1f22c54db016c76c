//! The steps that random programs are made of.

use lockstep::{Attention, Axes, Conv, DType, Result, Tensor, scaled_dot_product_attention};

use super::machine::{MAX_ELEMENTS, Machine, Register, SMALL};

type Instruction = fn(&mut Machine) -> Result<()>;

/// The likelier ones appear twice.
pub const INSTRUCTIONS: &[Instruction] = &[
    view,
    view,
    arithmetic,
    arithmetic,
    arithmetic,
    choose,
    cast,
    reduce,
    reduce,
    centre,
    write,
    write,
    gather,
    scatter,
    concatenate,
    multiply,
    multiply_halves,
    convolve,
    attend,
    attend_with_halves,
    order,
    smooth,
    differentiate,
    flush,
    forget,
];

fn view(m: &mut Machine) -> Result<()> {
    let x = m.any()?;
    let (text, tensor) = random_view(m, &x, true)?;
    m.define(text, tensor, x.bound).map(drop)
}

fn random_view(m: &mut Machine, x: &Register, may_repeat: bool) -> Result<(String, Tensor)> {
    let t = &x.tensor;
    let (axis, other) = (m.axis(t), m.axis(t));
    let size = t.shape().get(axis as usize).copied().unwrap_or(1);
    let start = m.rng.below(size) & m.rng.pick(&[usize::MAX, !3]);
    let length = (1 + m.rng.below(size - start)).min(size - start);
    let (text, tensor) = match m.rng.below(if may_repeat { 8 } else { 5 }) {
        0 => (
            format!("transpose({axis}, {other})"),
            t.transpose(axis, other)?,
        ),
        1 | 2 => (
            format!("narrow({axis}, {start}, {length})"),
            t.narrow(axis, start as i64, length)?,
        ),
        3 => (
            format!("select({axis}, {start})"),
            t.select(axis, start as i64)?,
        ),
        4 => (
            format!("every third along {axis}"),
            t.unfold(axis, 1, 3)?.select(-1, 0)?,
        ),
        5 => (format!("flatten({axis}, -1)"), t.flatten(axis, -1)?),
        6 => (format!("unfold({axis}, 2, 1)"), t.unfold(axis, 2, 1)?),
        _ => {
            let mut shape = t.shape().to_vec();
            shape.insert(axis as usize, m.rng.pick(&[2, 3, 4]));
            let shape = lockstep::Shape::from(&shape[..]);
            (
                format!("expand({axis})"),
                t.unsqueeze(axis)?.expand(&shape)?,
            )
        }
    };
    Ok((format!("{}.{text}", x.name), tensor))
}

fn arithmetic(m: &mut Machine) -> Result<()> {
    let x = m.any()?;
    let x = if m.rng.one_in(2) { m.small(x)? } else { x };
    let y = m.partner(&x.tensor)?;
    // A narrower float may be the promoted type, so both must be exact in it.
    let (x, y) = match x.tensor.dtype() == y.tensor.dtype() {
        true => (x, y),
        false => (m.small(x)?, m.small(y)?),
    };
    let (a, b, number) = (&x.tensor, &y.tensor, 1 + m.rng.below(3) as i64);
    let (name, tensor, bound) = match m.rng.below(9) {
        0 | 1 => ("+", a.add(b)?, x.bound + y.bound),
        2 => ("-", a.sub(b)?, x.bound + y.bound),
        3 | 4 => ("*", a.mul(b)?, x.bound * y.bound),
        5 => ("max", a.maximum(b)?, x.bound.max(y.bound)),
        6 => ("<", a.lt(b)?, 1.0),
        7 => ("% number, ignoring", a.remainder(number)?, 3.0),
        _ => (
            "* number -",
            a.mul(number)?.sub(b)?,
            3.0 * x.bound + y.bound,
        ),
    };
    let wraps = tensor.dtype() == DType::U8;
    m.define(
        format!("{} {name} {}", x.name, y.name),
        tensor,
        if wraps { 256.0 } else { bound },
    )
    .map(drop)
}

fn choose(m: &mut Machine) -> Result<()> {
    let x = m.any()?;
    let (test, y) = (m.partner(&x.tensor)?, m.partner(&x.tensor)?);
    let (x, y) = (m.small(x)?, m.small(y)?);
    let tensor = test.tensor.gt(0)?.if_else(&x.tensor, &y.tensor)?;
    m.define(
        format!("where({} > 0, {}, {})", test.name, x.name, y.name),
        tensor,
        SMALL,
    )
    .map(drop)
}

fn cast(m: &mut Machine) -> Result<()> {
    let (x, dtype) = (m.any()?, m.rng.pick(DType::ALL));
    let bound = if dtype == DType::U8 { 256.0 } else { x.bound };
    m.define(x.name, x.tensor.to_dtype(dtype)?, bound).map(drop)
}

fn reduce(m: &mut Machine) -> Result<()> {
    let x = m.any()?;
    let x = m.small(x)?;
    let axes: Vec<_> = (0..x.tensor.rank() as isize)
        .filter(|_| m.rng.one_in(2))
        .collect();
    let over = match (axes.is_empty(), m.rng.one_in(2)) {
        (true, _) => Axes::from(..),
        (_, true) => Axes::keep(&axes[..]),
        (_, false) => Axes::from(&axes[..]),
    };
    let (t, count) = (&x.tensor, x.tensor.numel() as f64);
    let (name, tensor, bound) = match m.rng.below(6) {
        0..3 => ("sum", t.sum(over)?, SMALL * count),
        3 => ("max", t.max(over)?, SMALL),
        4 => ("argmin", t.argmin(m.axis(t))?, count),
        _ => ("all", t.all(over)?, 1.0),
    };
    m.define(format!("{}.{name}({axes:?})", x.name), tensor, bound)
        .map(drop)
}

/// A reduction that is broadcast back over its own rows, as in a norm or a softmax.
fn centre(m: &mut Machine) -> Result<()> {
    let x = m.any()?;
    let (x, axis) = (m.small(x.clone())?, m.axis(&x.tensor));
    let top = m.define(
        format!("{}.max({axis})", x.name),
        x.tensor.max(Axes::keep(axis))?,
        SMALL,
    )?;
    let bound = if x.tensor.dtype() == DType::U8 {
        256.0
    } else {
        2.0 * SMALL
    };
    m.define(
        format!("{} - {}", top.name, x.name),
        top.tensor.sub(&x.tensor)?,
        bound,
    )
    .map(drop)
}

fn write(m: &mut Machine) -> Result<()> {
    let x = m.any()?;
    let (place, target) = match m.rng.one_in(4) {
        true => (x.name.clone(), x.tensor.clone()),
        false => random_view(m, &x, false)?,
    };
    let source = m.partner(&target)?;
    let source = m.small(source)?;
    // Negative numbers would wrap to large ones in a uint8.
    let mut values = source.tensor.to_dtype(DType::F32)?.abs()?;
    if m.rng.one_in(2) {
        values = values.sub(target.to_dtype(DType::F32)?)?.abs()?.fmod(7)?;
    }
    m.note(format!(
        "{place} = a function of {}, and perhaps of itself",
        source.name
    ));
    match target.dtype() {
        DType::F32 => target.copy_(&values).map(drop),
        _ => target.copy_(&values.detach()).map(drop),
    }
}

/// Indices into an axis of `size`: host data, or computed on the device.
fn indices(m: &mut Machine, shape: &[usize], size: usize) -> Result<Tensor> {
    let index = m.numbers(shape, 0, size)?;
    match m.rng.below(3) {
        0 => Ok(index),
        1 => index.to_dtype(DType::I32),
        _ => index.mul(3)?.remainder(size.max(1) as i64),
    }
}

fn gather(m: &mut Machine) -> Result<()> {
    let x = m.any()?;
    let (t, axis) = (&x.tensor, m.axis(&x.tensor));
    let size = t.size(axis)?;
    let count = m.size().min(MAX_ELEMENTS * size / t.numel().max(1));
    let tensor = match m.rng.one_in(3) {
        true => t.gather(axis, &indices(m, t.shape(), size)?.to_dtype(DType::I64)?)?,
        false => t.index_select(axis, &indices(m, &[count], size)?)?,
    };
    m.define(format!("{}.gather({axis})", x.name), tensor, x.bound)
        .map(drop)
}

fn scatter(m: &mut Machine) -> Result<()> {
    let x = m.any()?;
    let (x, axis) = (m.small(x.clone())?, m.axis(&x.tensor));
    let (t, size) = (&x.tensor, x.tensor.size(axis)?);
    let count = m.size().min(MAX_ELEMENTS * size / t.numel().max(1));
    let index = indices(m, &[count], size)?;
    let mut shape = t.shape().to_vec();
    shape[axis as usize] = count;
    let source = m.fresh(&shape, t.dtype())?;
    let (name, tensor) = match m.rng.one_in(3) {
        true => ("index_copy", t.index_copy(axis, &index, &source.tensor)?),
        false => ("index_add", t.index_add(axis, &index, &source.tensor)?),
    };
    let text = format!("{}.{name}({axis}, {})", x.name, source.name);
    m.define(text, tensor, SMALL * (count + 1) as f64).map(drop)
}

fn concatenate(m: &mut Machine) -> Result<()> {
    let x = m.any()?;
    let (x, axis) = (m.small(x.clone())?, m.axis(&x.tensor));
    let (mut parts, mut names) = (vec![x.tensor.clone()], vec![x.name]);
    for _ in 0..m.rng.pick(&[1, 1, 2, 9]) {
        let part = m.partner(&x.tensor)?;
        let part = m.small(part)?;
        parts.push(part.tensor.expand(x.tensor.shape())?);
        names.push(part.name);
    }
    m.define(
        format!("cat({names:?}, {axis})"),
        Tensor::cat(&parts, axis)?,
        SMALL,
    )
    .map(drop)
}

fn multiply(m: &mut Machine) -> Result<()> {
    let x = m.any()?;
    let x = m.small(x)?;
    let inner = x.tensor.size(-1)?;
    let columns = m
        .size()
        .min(MAX_ELEMENTS / x.tensor.numel().max(1) * 8)
        .min(MAX_ELEMENTS / inner.max(1));
    let right = match m.rng.below(3) {
        0 if x.tensor.numel() <= 300 * inner && x.tensor.rank() > 1 => {
            x.tensor.transpose(-1, -2)?
        }
        1 => m.fresh(&[columns, inner], x.tensor.dtype())?.tensor.t()?,
        _ => m.fresh(&[inner, columns], x.tensor.dtype())?.tensor,
    };
    let text = format!("{} @ {} by {:?}", x.name, right.shape(), right.strides());
    m.define(text, x.tensor.matmul(&right)?, SMALL * SMALL * inner as f64)
        .map(drop)
}

/// With columns enough for a tile on tensor cores. The sums are exact, and are rounded once.
fn multiply_halves(m: &mut Machine) -> Result<()> {
    let x = m.any()?;
    let (x, dtype) = (m.small(x)?, m.rng.pick(&[DType::F16, DType::BF16]));
    let (inner, columns) = (x.tensor.size(-1)?, m.rng.pick(&[24, 64, 77, 136]));
    if inner > 300 || x.tensor.numel() / inner.max(1) * columns > MAX_ELEMENTS {
        return Ok(());
    }
    let right = match m.rng.one_in(2) {
        true => m.fresh(&[columns, inner], dtype)?.tensor.t()?,
        false => m.fresh(&[inner, columns], dtype)?.tensor,
    };
    let text = format!(
        "{}.to({dtype}) @ {} by {:?}",
        x.name,
        right.shape(),
        right.strides()
    );
    let product = x.tensor.to_dtype(dtype)?.matmul(&right)?;
    m.define(text, product, SMALL * SMALL * inner as f64)
        .map(drop)
}

/// Over the last two axes, with all the others as channels.
fn convolve(m: &mut Machine) -> Result<()> {
    let x = m.any()?;
    let x = m.small(x)?;
    let image = match x.tensor.rank() {
        ..3 => x.tensor.unsqueeze(0)?,
        _ => x.tensor.flatten(0, -3)?,
    };
    let mut pair = |least| [(); 2].map(|()| least + m.rng.below(3));
    let options = Conv::default().stride(pair(1)).padding(pair(0));
    let (options, [height, width]) = (options.dilation(pair(1)), pair(1));
    let (channels, outputs) = (image.size(0)?, m.rng.pick(&[1, 2, 5]));
    let transposed = m.rng.one_in(3);
    let [first, second] = if transposed {
        [channels, outputs]
    } else {
        [outputs, channels]
    };
    let weight = m.fresh(&[first, second, height, width], image.dtype())?;
    let tensor = match transposed {
        true => image.conv_transpose2d(&weight.tensor, None, &options)?,
        false => image.conv2d(&weight.tensor, None, &options)?,
    };
    let text = format!(
        "{}.convolve({}, {transposed}, {options:?})",
        x.name, weight.name
    );
    let terms = channels * height * width;
    m.define(text, tensor, SMALL * SMALL * terms as f64)
        .map(drop)
}

fn attend(m: &mut Machine) -> Result<()> {
    let x = m.any()?;
    let x = m.small(x)?;
    let mut query = x.tensor.to_dtype(DType::F32)?;
    // The longer side counts the queries, so that there are often enough for the fused kernel.
    if query.size(-1)? > query.size(-2)? {
        query = query.transpose(-1, -2)?;
    }
    let ([queries, depth], keys) = (
        [query.size(-2)?, query.size(-1)?],
        m.rng.pick(&[3, 16, 33, 70]),
    );
    let (width, masked) = (m.rng.pick(&[1, 4, 7, 68]), m.rng.one_in(3));
    if query.numel() / depth.max(1) > MAX_ELEMENTS / 16 {
        return Ok(());
    }
    let key = m.fresh(&[keys, depth], DType::F32)?;
    let value = m.fresh(&[keys, width], DType::F32)?;
    let mut options = Attention::default().causal(m.rng.one_in(2));
    options = options.scale(0.25 / depth.max(1) as f64);
    if masked {
        options = options.mask(m.numbers(&[queries, keys], 0, 3)?.gt(0)?);
    }
    let tensor = scaled_dot_product_attention(&query, &key.tensor, &value.tensor, &options, None)?;
    let (names, causal) = ([x.name, key.name, value.name], options.causal);
    inexact(
        m,
        format!("attend({names:?}, causal: {causal}, masked: {masked})"),
        tensor,
    )
}

/// With grouped heads, laid out as a model has them, and perhaps with its gradients.
fn attend_with_halves(m: &mut Machine) -> Result<()> {
    let dtype = m.rng.pick(&[DType::F16, DType::BF16]);
    let (queries, keys) = (m.size().clamp(1, 150), m.rng.pick(&[5, 16, 70, 130]));
    let (heads, depth) = (m.rng.pick(&[2, 4]), m.rng.pick(&[8, 20, 32, 64]));
    let (masked, causal, trains) = (m.rng.one_in(3), m.rng.one_in(2), m.rng.one_in(2));
    let mut leaf = |tokens, heads| {
        let leaf = m.numbers(&[tokens, heads, depth], -2, 5)?.to_dtype(dtype)?;
        if trains { leaf.with_grad() } else { Ok(leaf) }
    };
    let leaves = [leaf(queries, heads)?, leaf(keys, 2)?, leaf(keys, 2)?];
    let mut options = Attention::default()
        .causal(causal)
        .grouped_heads(true)
        .scale(0.5 / depth as f64);
    if masked {
        options = options.mask(m.numbers(&[queries, keys], 0, 3)?.gt(0)?);
    }
    let [query, key, value] = leaves.each_ref().map(|leaf| leaf.transpose(0, 1));
    let result = scaled_dot_product_attention(&query?, &key?, &value?, &options, None)?;
    let text = format!("attend(to {keys} keys, causal: {causal}, masked: {masked})");
    if trains {
        let upstream = m.numbers(result.shape(), -2, 5)?.to_dtype(dtype)?;
        let found = lockstep::grad(&[(&result, Some(&upstream))], &leaves.each_ref(), false)?;
        (found.into_iter().flatten()).for_each(|gradient| m.look_at(format!("d {text}"), gradient));
    }
    m.look_at(text, result);
    Ok(())
}

fn order(m: &mut Machine) -> Result<()> {
    let x = m.any()?;
    let (x, axis) = (m.small(x.clone())?, m.axis(&x.tensor));
    let (t, count) = (&x.tensor, x.tensor.numel() as f64);
    let (name, tensor, bound) = match m.rng.below(3) {
        0 => ("cumsum", t.cumsum(axis)?, SMALL * count),
        1 => (
            "topk",
            t.topk(t.size(axis)?.min(1 + m.rng.below(9)), axis, m.rng.one_in(2))?
                .1,
            count,
        ),
        _ => ("argsort", t.argsort(axis, m.rng.one_in(2))?, count),
    };
    m.define(format!("{}.{name}({axis})", x.name), tensor, bound)
        .map(drop)
}

fn smooth(m: &mut Machine) -> Result<()> {
    let x = m.any()?;
    let (t, axis) = (x.tensor.to_dtype(DType::F32)?, m.axis(&x.tensor));
    let (name, tensor) = match m.rng.below(4) {
        0 => ("softmax", t.softmax(axis)?),
        1 => ("log_softmax", t.log_softmax(axis)?),
        2 => ("var", t.var(axis, 0.0)?),
        _ => ("tanh * sigmoid", t.tanh()?.mul(t.sigmoid()?)?),
    };
    inexact(m, format!("{}.{name}({axis})", x.name), tensor)
}

/// Looks at a result that rounding has touched, and perhaps at its gradients.
fn inexact(m: &mut Machine, text: String, tensor: Tensor) -> Result<()> {
    if tensor.requires_grad() && m.rng.one_in(2) {
        gradients(m, &text, &tensor)?;
    }
    m.look_at(text, tensor);
    Ok(())
}

fn differentiate(m: &mut Machine) -> Result<()> {
    let mut results = m
        .registers
        .iter()
        .rev()
        .filter(|register| !register.tensor.is_leaf());
    match results.next().cloned() {
        Some(result) => gradients(m, &result.name, &result.tensor),
        None => Ok(()),
    }
}

fn gradients(m: &mut Machine, name: &str, result: &Tensor) -> Result<()> {
    let upstream = m.numbers(result.shape(), -2, 5)?.to_dtype(result.dtype())?;
    let mut leaves = m.registers.clone();
    leaves.retain(|register| register.tensor.is_leaf() && register.tensor.requires_grad());
    let inputs: Vec<_> = leaves.iter().map(|leaf| &leaf.tensor).collect();
    let found = lockstep::grad(&[(result, Some(&upstream))], &inputs, true)?;
    for (leaf, gradient) in leaves.iter().zip(found) {
        if let Some(gradient) = gradient {
            m.look_at(format!("d {name} / d {}", leaf.name), gradient);
        }
    }
    Ok(())
}

fn flush(m: &mut Machine) -> Result<()> {
    let x = m.any()?;
    m.note(format!("read {}", x.name));
    m.read(&x.name, &x.tensor, true);
    Ok(())
}

/// Lets the older tensors go, which frees their buffers to be overwritten.
fn forget(m: &mut Machine) -> Result<()> {
    let older = m.registers.len().saturating_sub(1 + m.rng.below(3));
    let names: Vec<_> = m
        .registers
        .drain(..older)
        .map(|register| register.name)
        .collect();
    m.note(format!("del {}", names.join(", ")));
    Ok(())
}
