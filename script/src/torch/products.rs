//! Matrix products, and distances between vectors.

use lockstep_core::{Operation, Scalar, Tensor, binding};
use lockstep_python::{Exception, Result, Value};

use super::argument::{Spread, parameter_groups};
use super::autocast::{Full, FullOnCuda, Low};
use super::call::bindings;

bindings! {
    static SHARED;
    matmul(input: Low, other: Low) => input.matmul(&other);
    dot(input: Tensor, tensor: Tensor) => product("dot", [&input, &tensor], [1, 1]);
    mv(input: Low, vec: Low) => product("mv", [&input, &vec], [2, 1]);
    mm(input: Low, mat2: Low) => product("mm", [&input, &mat2], [2, 2]);
    bmm(input: Low, mat2: Low) =>
        binding::named(product("bmm", [&input, &mat2], [3, 3])?, "BmmBackward0");
}

bindings! {
    static SUMS, SUMS_IN_PLACE;
    addmv(input: Low, mat: Low, vec: Low, scales: Scales) =>
        scales.add(("addmv", "AddmvBackward0"), &input, [&mat, &vec], [2, 1]);
    addmm(input: Low, mat1: Low, mat2: Low, scales: Scales) =>
        scales.add(("addmm", "AddmmBackward0"), &input, [&mat1, &mat2], [2, 2]);
    baddbmm(input: Low, batch1: Low, batch2: Low, scales: Scales) =>
        scales.add(("baddbmm", "BaddbmmBackward0"), &input, [&batch1, &batch2], [3, 3]);
}

bindings! {
    static PAIRS, PAIRS_IN_PLACE: Elementwise;
    addcmul(input: Tensor, value: Factor, tensor1: Tensor, tensor2: Tensor) =>
        add_pairs(("addcmul", "AddcmulBackward0"), &input, value, || tensor1.mul(&tensor2));
    addcdiv(input: Tensor, value: Factor, tensor1: Tensor, tensor2: Tensor) =>
        add_pairs(("addcdiv", "AddcdivBackward0"), &input, value, || tensor1.div(&tensor2));
}

bindings! {
    static FUNCTIONS;
    einsum(equation: String, operands: Spread<Low>) => Tensor::einsum(&equation, &operands);
    cdist(x1: Full, x2: Full, p: f64 = 2.0, compute_mode: Option<String>) =>
        binding::cdist(&x1, &x2, p, by_product(compute_mode.as_deref())?);
}

/// Whether `cdist` is to use a matrix product, unless that is left to it.
fn by_product(mode: Option<&str>) -> Result<Option<bool>> {
    match mode {
        None | Some("use_mm_for_euclid_dist_if_necessary") => Ok(None),
        Some("use_mm_for_euclid_dist") => Ok(Some(true)),
        Some("donot_use_mm_for_euclid_dist") => Ok(Some(false)),
        Some(mode) => Err(Exception::value_error(format!(
            "{mode} is not a valid value for compute_mode"
        ))),
    }
}

bindings! {
    /// In both `torch` and `torch.nn.functional`.
    static DISTANCES;
    cosine_similarity(x1: FullOnCuda, x2: FullOnCuda, dim: isize = 1, eps: f64 = 1e-8) =>
        x1.cosine_similarity(&x2, dim, eps);
    pairwise_distance(x1: Tensor, x2: Tensor, p: f64 = 2.0, eps: f64 = 1e-6, keepdim: bool = false)
        => binding::pairwise_distance(&x1, &x2, p, eps, keepdim);
}

bindings! {
    static METHODS;
    __matmul__(input: Low, other: Low) => input.matmul(&other);
}

/// A matrix product that takes only these ranks, and does not broadcast.
fn product(name: &'static str, [a, b]: [&Tensor; 2], ranks: [usize; 2]) -> Result<Tensor> {
    let _op = Operation::enter(name);
    if [a.rank(), b.rank()] != ranks || (a.rank() == 3 && a.shape()[0] != b.shape()[0]) {
        let (a, b) = (a.shape(), b.shape());
        let problem = format!("{name}: shapes {a} and {b} do not fit; it takes ranks {ranks:?}");
        return Err(Exception::runtime_error(problem));
    }
    Ok(a.matmul(b)?)
}

/// A function's name, and that of its `grad_fn`.
type Names = (&'static str, &'static str);

/// The keywords `beta`, for the input, and `alpha`, for the product that is added to it.
struct Scales {
    beta: f64,
    alpha: f64,
}

/// The parameter `value`.
struct Factor(Option<Scalar>);

parameter_groups! {
    Factor => |call| Self(call.factor("value")?);
    Scales => |call| Self {
        beta: call.keyword_argument("beta")?.unwrap_or(1.0),
        alpha: call.keyword_argument("alpha")?.unwrap_or(1.0),
    };
}

impl Scales {
    fn add(
        &self,
        names: Names,
        input: &Tensor,
        factors: [&Tensor; 2],
        ranks: [usize; 2],
    ) -> Result<Tensor> {
        let _op = Operation::enter(names.0);
        let product = product(names.0, factors, ranks)?;
        let sum = binding::accumulate(input, self.beta, &product, self.alpha)?;
        Ok(binding::named(sum, names.1))
    }
}

fn add_pairs(
    names: Names,
    input: &Tensor,
    value: Factor,
    term: impl Fn() -> lockstep_core::Result<Tensor>,
) -> lockstep_core::Result<Tensor> {
    let _op = Operation::enter(names.0);
    let term = value.0.map_or_else(&term, |value| term()?.mul(value))?;
    Ok(binding::named(input.add(term)?, names.1))
}
