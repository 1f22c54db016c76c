//! Arithmetic, promotion, elementary functions and constructors.

use crate::DType::{BF16, Bool, F16, F32, F64, I8, I32, I64, U8};
use crate::{Fan, Generator, Tensor, highway};

cases!(smooth arithmetic(a, b, p, v, w, s) {
    "a + v" => a + v;
    "a - s" => a - s;
    "2 - a * b" => 2 - (a * b)?;
    "a * a" => a * a;
    "a / w" => a / w;
    "3 / p" => 3.0 / p;
    "-a" => -a;
    "a % 0.7" => a % 0.7;
    "a * 5 % -w" => (a * 5)? % -w;
    "(a * 5).fmod(w)" => (a * 5)?.fmod(w);
    "a.div(p, rounding_mode='floor')" => a.floor_divide(p);
    "a.div(p, rounding_mode='trunc')" => a.trunc_divide(p);
    "a ** 3" => a.pow(3);
    "a ** 0" => a.pow(0);
    "p ** -0.5" => p.pow(-0.5);
    "p ** 2.25" => p.pow(2.25);
    "p ** v" => p.pow(v);
    "2 ** a" => crate::binding::pow(&2.into(), &a.into());
    "a.maximum(v)" => a.maximum(v);
    "a.minimum(b)" => a.minimum(b);
    "a.clamp(-1, 1.5)" => a.clamp(-1, 1.5);
    "a.clamp(min=v)" => a.clamp_min(v);
    "a.lerp(b, p)" => a.lerp(b, p);
    "a.lerp(v, 0.75)" => a.lerp(v, 0.75);
    "b.lerp(a, v.sigmoid())" => highway(a, b, v);
    "torch.where(a > b, a, v)" => a.gt(b)?.if_else(a, v);
    "a.masked_fill(v > 0, s)" => a.masked_fill(&v.gt(0)?, s);
});

cases!(smooth functions(a, p) {
    "a.exp()" => a.exp();
    "a.expm1()" => a.expm1();
    "a.exp2()" => a.exp2();
    "p.log()" => p.log();
    "p.log1p()" => p.log1p();
    "p.log2()" => p.log2();
    "p.log10()" => p.log10();
    "p.sqrt()" => p.sqrt();
    "p.rsqrt()" => p.rsqrt();
    "p.reciprocal()" => p.reciprocal();
    "a.sin()" => a.sin();
    "a.cos()" => a.cos();
    "p.tan()" => p.tan();
    "a.sinh()" => a.sinh();
    "a.cosh()" => a.cosh();
    "a.tanh()" => a.tanh();
    "a.sigmoid()" => a.sigmoid();
    "a.erf()" => a.erf();
    "a.abs()" => a.abs();
    "a.sign()" => a.sign();
    "a.floor() + 3 * a.ceil()" => a.floor()? + 3 * a.ceil()?;
    "a.trunc() + 3 * a.round()" => a.trunc()? + 3 * a.round()?;
    "a.relu()" => a.relu();
    "F.leaky_relu(a, 0.1)" => a.leaky_relu(0.1);
    "F.elu(a, 0.5)" => a.elu(0.5);
    "F.gelu(a)" => a.gelu();
    "F.gelu(a, approximate='tanh')" => a.gelu_tanh();
    "F.silu(a)" => a.silu();
    "F.logsigmoid(a)" => a.log_sigmoid();
    "F.softplus(a, 2, 3)" => a.softplus(2.0, 3.0);
});

cases!(kinked special_values(odd, s) {
    "odd.relu()" => odd.relu();
    "odd.sigmoid()" => odd.sigmoid();
    "odd.tanh()" => odd.tanh();
    "odd.abs()" => odd.abs();
    "odd.rsqrt()" => odd.rsqrt();
    "odd.sinh()" => odd.sinh();
    "odd.clamp(0, 1)" => odd.clamp(0, 1);
    "odd.maximum(odd.flip(0) * 0)" => odd.maximum((odd.flip(0)? * 0)?);
    "odd ** 0.5" => odd.pow(0.5);
    "odd[2:6] ** odd[3:7]" => odd.get(2..6)?.pow(odd.get(3..7)?);
    "F.softplus(odd * 30)" => (odd * 30)?.softplus(1.0, 20.0);
    "odd.detach() // 0.1" => odd.detach().floor_divide(0.1);
    "1 // odd.detach()" => crate::binding::floor_divide(&1.into(), &odd.detach().into());
    "odd.isnan()" => odd.isnan();
    "odd.isinf()" => odd.isinf();
    "odd.isfinite()" => odd.isfinite();
    "odd >= 0" => odd.ge(0);
    "odd.isclose(odd + 1e-6)" => odd.isclose(&(odd + 1e-6)?, 1e-5, 1e-8);
    "odd.logical_and(s)" => odd.logical_and(s);
});

cases!(kinked integers(n, d, i) {
    "n // d" => n.floor_divide(d);
    "n % d" => n % d;
    "n.fmod(d)" => n.fmod(d);
    "n.div(d, rounding_mode='trunc')" => n.trunc_divide(d);
    "n / d" => n / d;
    "n % -4" => n % -4;
    "n[:3] ** 9" => n.get(..3)?.pow(9);
    "(i - 1) ** -(i + 1)" => (i - 1)?.pow((-1 - i)?);
    "n[:3] ** (i + 1)" => n.get(..3)?.pow((i + 1)?);
    "(n ^ d) | (n & 3)" => n.bitwise_xor(d)?.bitwise_or(n.bitwise_and(3)?);
    "~n" => n.bitwise_not();
    "n << d" => n.bitwise_left_shift(d);
    "d >> n" => d.bitwise_right_shift(n);
    "n.byte() + 250" => n.to_dtype(U8)? + 250;
    "n.bool() + (d > 0)" => n.to_dtype(Bool)? + d.gt(0);
    "n.bool() < (d > 0)" => n.to_dtype(Bool)?.lt(d.gt(0)?);
    "n.byte().sign()" => n.to_dtype(U8)?.sign();
    "i.exp()" => i.exp();
});

cases!(kinked promotion(a, v, s, i) {
    "i.byte() + i.char()" => i.to_dtype(U8)? + i.to_dtype(I8);
    "i.int() + i[0]" => i.to_dtype(I32)? + i.get(0);
    "i * 1.5" => i * 1.5;
    "i * s" => i * s;
    "(i > 0) + 1" => i.gt(0)? + 1;
    "v.float() * s" => v.to_dtype(F32)? * s;
    "v.half() * 1e-1" => v.to_dtype(F16)? * 0.1;
    "v.detach().half() + v.detach().bfloat16()" =>
        v.detach().to_dtype(F16)? + v.detach().to_dtype(BF16);
    "a.float() / i.add(1)" => a.to_dtype(F32)? / (i + 1);
    "(i / 20).half() == 0.1" => (i / 20)?.to_dtype(F16)?.eq(0.1);
    "torch.where(i > 0, 1, 0.5)" => i.gt(0)?.if_else(1, 0.5);
    "torch.cat([i, v.float()])" => Tensor::cat(&[i, &v.to_dtype(F32)?], 0);
});

cases!(kinked constructors(a) {
    "torch.arange(5, -4, -2)" => Tensor::arange(5, -4, -2, I64, a.device());
    "torch.arange(4.0)" => Tensor::arange(0, 4.0, 1, F32, a.device());
    "torch.arange(0.5, 2, 0.3)" => Tensor::arange(0.5, 2, 0.3, F32, a.device());
    "torch.arange(0)" => Tensor::arange(0, 0, 1, I64, a.device());
    "torch.linspace(-1, 2, 7)" => Tensor::linspace(-1.0, 2.0, 7, F32, a.device());
    "torch.linspace(3, 9, 1)" => Tensor::linspace(3.0, 9.0, 1, F32, a.device());
    "torch.eye(2, 3)" => Tensor::eye(2, 3, F32, a.device());
    "torch.full((2,), 2.75, dtype=torch.int8)" => Tensor::full([2], 2.75, I8, a.device());
});

fn seeded() -> Generator {
    Generator::new(7)
}

cases!(kinked sampling(a, p, cube) {
    "torch.rand(2, 3)" => Tensor::rand([2, 3], F32, a.device(), &mut seeded());
    "torch.randn(37)" => Tensor::randn([37], F32, a.device(), &mut seeded());
    "torch.randint(-3, 900, (5,))" => Tensor::randint(-3..900, [5], I64, a.device(), &mut seeded());
    "torch.randperm(8)" => Tensor::randperm(8, a.device(), &mut seeded());
    "a.detach().t().uniform_(1, 2)" => a.detach().t()?.uniform_(1.0, 2.0, &mut seeded()).cloned();
    "cube.detach()[..., ::2].normal_()" =>
        cube.detach().unfold(2, 1, 2)?.squeeze(3)?.normal_(0.0, 1.0, &mut seeded()).cloned();
    "torch.nn.init.kaiming_uniform_(cube).detach()" =>
        Ok(cube.init_uniform_(Fan::In, 2.0_f64.sqrt(), &mut seeded())?.detach());
    "torch.nn.init.xavier_normal_(cube).detach()" =>
        Ok(cube.init_normal_(Fan::Mean, 1.0, &mut seeded())?.detach());
    "p.detach().float().bernoulli()" => p.detach().to_dtype(F32)?.bernoulli(&mut seeded());
    "p.multinomial(1)" => p.multinomial(1, false, &mut seeded());
    "p.float().multinomial(3)" => p.to_dtype(F32)?.multinomial(3, false, &mut seeded());
    "p.multinomial(6, True)" => p.multinomial(6, true, &mut seeded());
});

#[test]
fn dropout_masks_are_fair_independent_and_reproducible() -> crate::Result<()> {
    let x = Tensor::ones([200, 200], F64, &crate::Device::cpu())?.with_grad()?;
    let mut generator = seeded();
    let first = x.dropout(0.25, &mut generator)?;
    let second = x.dropout(0.25, &mut generator)?;
    let mean = |x: Tensor| x.mean(..)?.item_blocking::<f64>();
    assert!((mean(first.eq(0)?.to_dtype(F64)?)? - 0.25).abs() < 0.01);
    for other in [second, first.roll(1, 0)?, first.roll(1, 1)?] {
        assert!((mean((&first * other)?)? - 1.0).abs() < 0.03);
    }
    first.sum(..)?.backward()?;
    let mask = first.to_vec_blocking::<f64>()?;
    assert_eq!(x.grad().unwrap().to_vec_blocking::<f64>()?, mask);
    assert_eq!(
        x.dropout(0.25, &mut seeded())?.to_vec_blocking::<f64>()?,
        mask
    );
    assert_eq!(mean(x.dropout(1.0, &mut generator)?)?, 0.0);
    assert_eq!(generator.next_u64(), seeded().next_u64());
    Ok(())
}
