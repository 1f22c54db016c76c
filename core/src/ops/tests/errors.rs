//! What is refused, when, and in what words.

use super::oracle::Inputs;
use crate::graph::{Primitive, State, Value};
use crate::{ClassLoss, Conv, DType, Error, Generator, Index, Pool, Reduce, Result, Tensor, hinge};

/// Asserts that `result` is an error of the operation `name` on the caller's line.
#[track_caller]
fn refused<T>(result: Result<T>, name: &str, problem: &str) {
    let Err(error) = result else {
        panic!("{name} was not refused");
    };
    let message = error.to_string();
    assert!(
        message.starts_with(&format!("{name} at {}:", file!())),
        "{message}"
    );
    assert!(message.contains(problem), "{message}");
}

#[test]
fn an_error_has_the_operation_its_line_and_the_shapes() -> Result<()> {
    let Inputs { a, m, .. } = Inputs::new()?;
    let (error, line) = ((&a + &m).unwrap_err(), line!());
    let problem = "the shapes do not broadcast (shapes [[2, 3], [3, 4]])";
    assert_eq!(
        error.to_string(),
        format!("add at {}:{line}: {problem}", file!())
    );
    Ok(())
}

#[test]
fn bad_shapes_are_refused_at_once() -> Result<()> {
    let Inputs {
        a,
        v,
        m,
        cube,
        image,
        kernel,
        i,
        ..
    } = Inputs::new()?;
    refused(m.matmul(&a), "matmul", "[[3, 4], [2, 3]]");
    refused(a.linear(&m, None), "linear", "the weight's columns");
    refused(a.view([4, -1]), "view", "cannot arrange");
    refused(a.reshape([-1, -1]), "reshape", "cannot arrange");
    refused(a.t()?.view([6]), "view", "use reshape");
    refused(a.expand([3, 3]), "expand", "cannot expand to [3, 3]");
    refused(
        a.sum(2),
        "sum",
        "axis 2 is out of range for a tensor of rank 2",
    );
    refused(a.sum([1, -1]), "sum", "named twice");
    refused(a.permute(&[0, 0]), "permute", "named twice");
    refused(a.narrow(1, 2, 2), "narrow", "past the end");
    refused(a.get(..0)?.max(0), "amax", "empty axis");
    refused(a.topk(4, 1, true), "topk", "does not have 4");
    refused(Tensor::cat(&[&a, &m], 0), "cat", "must agree");
    refused(Tensor::stack(&[&a, &m], 0), "stack", "must be equal");
    refused(a.get((0, 0, 0)), "index", "more indices than axes");
    refused(a.set(&m.gt(0)?, 1), "index_put_", "mask does not match");
    refused(a.get(&a.gt(0)?), "index", "unmask");
    refused(
        a.cross_entropy(&i, Reduce::Mean),
        "cross_entropy",
        "without axis 1",
    );
    refused(
        cube.layer_norm(&[3], None, None, 0.1),
        "layer_norm",
        "last axes",
    );
    let single = v.unsqueeze(0)?.batch_norm(None, None, None, true, 0.1, 0.1);
    refused(single, "batch_norm", "more than one value");
    let wide = Conv::default().dilation([1, 3]);
    refused(
        image.conv2d(&kernel, None, &wide),
        "conv2d",
        "smaller than the kernel",
    );
    refused(
        image.max_pool2d([0, 1], &Pool::default()),
        "max_pool2d",
        "must be positive",
    );
    refused(a.item_blocking::<f64>(), "item", "one element");
    Ok(())
}

#[test]
fn bad_types_are_refused_at_once() -> Result<()> {
    let Inputs { a, v, i, .. } = Inputs::new()?;
    refused(a.matmul(&i), "matmul", "not float64 and int64");
    refused(i.mean(..), "mean", "not int64");
    refused(i.div_(2), "div_", "a float32 result cannot be stored");
    refused(i.pow(-1), "pow", "negative powers");
    refused(i.gt(0)? - &i, "sub", "bools cannot be subtracted");
    refused(a.bitwise_and(1), "bitwise_and", "not float64");
    refused(a.index_select(1, &v), "index_select", "int32 or int64");
    refused(i.if_else(1, 2), "where", "bools");
    refused(i.expand([2, 3])?.add_(1), "add_", "share one place");
    refused(i.requires_grad_(true), "requires_grad_", "floating-point");
    Ok(())
}

#[test]
fn absurd_sizes_are_errors() -> Result<()> {
    let Inputs { a, s, .. } = Inputs::new()?;
    let (device, huge) = (a.device(), usize::MAX);
    refused(
        Tensor::zeros([huge, 0, huge], DType::F32, device),
        "zeros",
        "too many",
    );
    refused(
        Tensor::ones([1; 65], DType::F32, device),
        "ones",
        "at most 64 axes",
    );
    refused(
        s.reshape([1; 64])?.unsqueeze(0),
        "unsqueeze",
        "at most 64 axes",
    );
    refused(a.repeat(&[huge, huge]), "repeat", "too many");
    refused(a.pad(&[(i64::MAX, i64::MAX)], 0), "pad", "too many");
    refused(a.pad(&[(i64::MIN, 0)], 0), "pad", "cannot pad");
    refused(a.chunk(huge, 0), "chunk", "number of pieces");
    refused(a.select(0, i64::MIN), "select", "out of range");
    refused(a.transpose(isize::MIN, 0), "transpose", "out of range");
    refused(
        Tensor::arange(0, 5, 0, DType::I64, device),
        "arange",
        "do not lead",
    );
    refused(
        Tensor::arange(i64::MIN, i64::MAX, 1, DType::I64, device),
        "arange",
        "too many",
    );
    let (start, end, step) = (Some(i64::MIN), Some(i64::MAX), i64::MAX);
    assert_eq!(*a.get(Index::Slice { start, end, step })?.shape(), [1, 3]);
    assert_eq!(*a.diagonal(i64::MIN, 0, 1)?.shape(), [0]);
    let unfit = Tensor::randperm(huge, device, &mut Generator::default());
    assert!(matches!(unfit, Err(Error::OutOfMemory { .. })));
    Ok(())
}

#[test]
fn a_bad_index_fails_at_once_on_the_host_and_at_the_read_on_the_device() -> Result<()> {
    let table = Inputs::new()?.m.detach();
    type Access = fn(&Tensor, &Tensor) -> Result<Tensor>;
    let accesses: [(&str, Access); 8] = [
        ("index_select", |x, i| x.index_select(0, i)),
        ("embedding", |x, i| x.embedding(i, None)),
        ("index_add", |x, i| x.index_add(0, i, &x.get(..2)?)),
        ("gather", |x, i| x.gather(0, &i.unsqueeze(0)?)),
        ("scatter", |x, i| x.scatter(0, &i.unsqueeze(0)?, 1)),
        ("one_hot", |_, i| i.one_hot(3)),
        ("cross_entropy", |x, i| {
            x.t()?.get(..2)?.cross_entropy(i, Reduce::Sum)
        }),
        ("hinge", |x, i| hinge(&x.get((.., ..2))?, i, 1.0, 0)),
    ];
    for (name, access) in accesses {
        for bad in [3, -1, 1 << 32, (1 << 32) + 1] {
            let problem = format!("index {bad} is out of range for an axis of size 3");
            let host = Tensor::from_vec(vec![1_i64, bad], [2], table.device())?;
            refused(access(&table, &host), name, &problem);
            refused(
                access(&table, &host.add(0)?)?.to_data_blocking(),
                name,
                &problem,
            );
        }
    }
    Ok(())
}

#[test]
fn each_index_is_checked_against_its_own_axis() -> Result<()> {
    let Inputs { m, k, .. } = Inputs::new()?;
    let past = m.get((&(&k * 0)?, &(&k * 2)?))?;
    refused(
        past.to_data_blocking(),
        "index",
        "index 4 is out of range for an axis of size 4",
    );
    let mixed = Tensor::from_vec(vec![2_i64, 9, -3, -4], [4], m.device())?;
    assert_eq!(*m.get(&mixed.get(2..3)?)?.shape(), [1, 4]);
    refused(m.get(&mixed.get(2..)?), "index", "index -4");
    m.get(..2)?
        .cross_entropy(&mixed.get(..2)?, ClassLoss::default().ignore_index(9))?;
    refused(m.get(..0)?.get(&(&k * 0)?), "index", "empty axis");
    Ok(())
}

#[test]
fn a_valid_host_index_needs_no_check_on_the_device() -> Result<()> {
    let Inputs { m, i, .. } = Inputs::new()?;
    let is_checked = |index: &Tensor| -> Result<bool> {
        let result = m.index_select(0, index)?.value();
        let index: Value = match &*result.state.lock() {
            State::Pending(_, inputs) => inputs[1].clone(),
            _ => panic!("the gather has run"),
        };
        Ok(matches!(
            *index.state.lock(),
            State::Pending(Primitive::Check(_), _)
        ))
    };
    assert!(!is_checked(&i)?);
    assert!(!is_checked(&i.get(1..)?)?);
    assert!(is_checked(&i.add(0)?)?);
    Ok(())
}

#[test]
fn integer_division_by_zero_is_raised() -> Result<()> {
    let Inputs { n, .. } = Inputs::new()?;
    refused(n.floor_divide(0), "floor_divide", "division by zero");
    refused(
        (&n % &n)?.to_data_blocking(),
        "remainder",
        "division by zero",
    );
    assert_eq!((&n % 2)?.to_vec_blocking::<i64>()?, [1, 1, 0, 1]);
    Ok(())
}

#[test]
fn bad_spatial_arguments_are_refused_at_once() -> Result<()> {
    let inputs = Inputs::new()?;
    let (cube, image, kernel) = (inputs.cube, inputs.image, inputs.kernel);
    let volume = image.conv(&kernel, None, &Conv::<3>::default());
    refused(volume, "conv3d", "a weight of 5");
    let pooled = inputs.a.max_pool([1; 3], &Pool::default());
    refused(pooled, "max_pool3d", "3 spatial axes");
    refused(image.pixel_shuffle(0), "pixel_shuffle", "does not divide");
    let folded = cube.col2im([2, 2], [1, 1], &Conv::default().stride([2; 2]));
    refused(folded, "fold", "expected 1 patches");
    let sampled = image.grid_sample(&kernel, &Default::default());
    refused(sampled, "grid_sample", "in as many axes");
    refused(
        cube.affine_grid(&[2, 2], true),
        "affine_grid",
        "do not suit",
    );
    refused(
        cube.searchsorted(&image, true),
        "searchsorted",
        "sorted row",
    );
    Ok(())
}
